//! The tokens of HOA. The parser asks for the kind that it expects, so no token is stored.

use crate::error::{Fault, excerpt};

pub(super) struct Lexer<'t> {
    pub text: &'t [u8],
    pub position: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self { text, position: 0 }
    }

    #[inline]
    pub fn rest(&self) -> &'t [u8] {
        &self.text[self.position..]
    }

    /// Skips space, nested comments, and the byte order marks that joining files leaves behind.
    pub fn skip_blank(&mut self) -> Result<(), Fault> {
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\n' | b'\r' | 0x0c, ..] => self.position += 1,
                [0xef, 0xbb, 0xbf, ..] => self.position += 3,
                [b'/', b'*', ..] => self.skip_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_comment(&mut self) -> Result<(), Fault> {
        let (mut position, mut depth) = (self.position + 2, 1usize);
        while depth > 0 {
            match self.text[position..] {
                [b'/', b'*', ..] => (position, depth) = (position + 2, depth + 1),
                [b'*', b'/', ..] => (position, depth) = (position + 2, depth - 1),
                [_, ..] => position += 1,
                [] => return Err(Fault::Truncated { at: self.position, cause: "this comment is never closed" }),
            }
        }
        self.position = position;
        Ok(())
    }

    /// Moves to the next token and gives its first byte.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<u8, Fault> {
        loop {
            match self.text.get(self.position) {
                Some(b' ' | b'\n') => self.position += 1,
                Some(&byte @ b'0'..=b'~') => return Ok(byte),
                _ => return self.peek_slowly(),
            }
        }
    }

    fn peek_slowly(&mut self) -> Result<u8, Fault> {
        self.skip_blank()?;
        if self.take("--ABORT--") {
            return Err(Fault::Aborted { resume: self.position });
        }
        self.rest()
            .first()
            .copied()
            .ok_or(Fault::Truncated { at: self.position, cause: "the input ends before --END--" })
    }

    /// Takes `keyword`, in either case, if it stands at the position.
    #[inline]
    pub fn take(&mut self, keyword: &str) -> bool {
        let found =
            self.rest().get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()));
        self.position += if found { keyword.len() } else { 0 };
        found
    }

    /// Takes the next token if it is `symbol`.
    #[inline(always)]
    pub fn eat(&mut self, symbol: u8) -> Result<bool, Fault> {
        let found = self.peek()? == symbol;
        self.position += usize::from(found);
        Ok(found)
    }

    pub fn expect(&mut self, symbol: u8) -> Result<(), Fault> {
        if self.eat(symbol)? { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(symbol)))) }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        let found = self.rest().split(u8::is_ascii_whitespace).next().unwrap_or_default();
        Fault::at(self.position, format!("expected {what}, found {}", excerpt(found)))
    }

    /// A number and where it starts. One too large for `usize` comes as its maximum, which every limit refuses.
    #[inline(always)]
    pub fn number(&mut self, what: &str) -> Result<(usize, usize), Fault> {
        if !self.peek()?.is_ascii_digit() {
            return Err(self.expected(what));
        }
        let (start, mut value) = (self.position, 0usize);
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.position) {
            value = value.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
            self.position += 1;
        }
        Ok((value, start))
    }

    /// The identifier at the position, which may be empty.
    pub fn word(&mut self) -> &'t [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    /// The next token, if it is a string.
    #[inline]
    pub fn string(&mut self) -> Result<Option<String>, Fault> {
        if self.eat(b'"')? { self.rest_of_string().map(Some) } else { Ok(None) }
    }

    fn rest_of_string(&mut self) -> Result<String, Fault> {
        let start = self.position - 1;
        let mut bytes = Vec::new();
        loop {
            let rest = self.rest();
            let stop = memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len());
            bytes.extend_from_slice(&rest[..stop]);
            match rest[stop..] {
                [b'"', ..] => {
                    self.position += stop + 1;
                    return String::from_utf8(bytes).map_err(|_| Fault::at(start, "this string is not UTF-8"));
                }
                [_, escaped, ..] => bytes.push(escaped),
                _ => return Err(Fault::Truncated { at: start, cause: "this string is never closed" }),
            }
            self.position += stop + 2;
        }
    }
}
