//! An automaton between the two stages of reading, and where it came from.

use std::sync::Arc;
use std::time::Duration;

use nbw_core::{Alphabet, Budget, Exhausted, Nbw};

use crate::error::Fault;
use crate::{ReadError, hoa};

/// A point in an input.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn advance(&mut self, text: &[u8]) {
        let last_line = memchr::memrchr2(b'\n', b'\r', text).map_or(text, |end| {
            let lone_returns = memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
            self.line += memchr::memchr_iter(b'\n', text).count() + lone_returns.count();
            self.column = 1;
            &text[end + 1..]
        });
        self.column += last_line.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        ReadError::Invalid { file: self.file.to_string(), line: self.line, column: self.column, cause: cause.into() }
    }
}

/// An automaton whose syntax is checked. The rest of reading, which may be slow, can run on another thread.
#[derive(Debug)]
pub struct Parsed {
    pub(crate) name: Option<String>,
    pub(crate) content: Result<Content, Exhausted>,
    pub(crate) start: Place,
    pub(crate) time: Duration,
}

#[derive(Debug)]
pub(crate) enum Content {
    Hoa(hoa::Syntax),
    Ba(Nbw),
}

impl Parsed {
    /// The automaton's `name:`.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// How long parsing took, without waiting for input.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Its named letters, if it is BA, or HOA that [`write_hoa`](crate::write_hoa) made of named letters.
    pub fn letter_names(&self) -> Option<Alphabet> {
        match self.content.as_ref().ok()? {
            Content::Hoa(syntax) => syntax.named_letters(),
            Content::Ba(automaton) => Some(automaton.alphabet().clone()),
        }
    }

    /// Whether it has [`Self::letter_names`].
    pub fn has_letter_names(&self) -> bool {
        self.letter_names().is_some()
    }

    /// Finds the letters and converts the acceptance condition.
    pub fn into_nbw(self, budget: &Budget) -> Result<Nbw, ReadError> {
        self.convert(false, budget)
    }

    /// [`Self::into_nbw`], but over the named letters if it [has them](Self::has_letter_names). Use this to compare two
    /// such automata, since each spells its letters in its own way.
    pub fn into_nbw_by_letter_names(self, budget: &Budget) -> Result<Nbw, ReadError> {
        self.convert(true, budget)
    }

    fn convert(self, by_names: bool, budget: &Budget) -> Result<Nbw, ReadError> {
        match self.content? {
            Content::Ba(automaton) => Ok(automaton),
            Content::Hoa(syntax) => hoa::convert(syntax, by_names, &budget.meter()).map_err(|fault| match fault {
                Fault::Exhausted(exhausted) => exhausted.into(),
                Fault::Invalid { cause, .. } => self.start.error(cause),
                Fault::Truncated { .. } | Fault::Aborted { .. } => unreachable!("conversion reads no text"),
            }),
        }
    }
}
