//! Lasso words in Spot's syntax: `p & !q; cycle{!p & q; p & q}`, or `a; cycle{b; a}` over named letters.

use nbw_core::{Alphabet, Lasso, Letter};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::{Notation, quoted};

/// Why text is not a word over an alphabet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WordError {
    /// The text is malformed, or does not single out one word.
    #[error("column {column} of the word: {cause}")]
    Invalid {
        /// The character, from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The word is well formed but has a letter that the alphabet lacks, so no automaton over the alphabet accepts it.
    #[error("the letter {0:?} is not in the alphabet")]
    UnknownLetter(String),
}

/// `name` as it is if Spot reads that as one proposition, and else in quotes.
fn spelled(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !["true", "false", "xor", "first_match", "cycle"].iter().any(|keyword| name.eq_ignore_ascii_case(keyword));
    if is_plain { name.to_owned() } else { quoted(name).replace('\n', "\\n") }
}

pub(crate) fn notation(alphabet: &Alphabet) -> Notation<'static> {
    Notation {
        propositions: alphabet.propositions().into_iter().flatten().map(spelled).collect(),
        and: " & ",
        truth: "1",
    }
}

/// A class of valuations is written as its least one.
pub(crate) fn format_letter(letter: Letter, alphabet: &Alphabet, notation: &Notation) -> String {
    match alphabet.valuation(letter) {
        Some(valuation) => {
            let mut text = String::new();
            notation.write(&[valuation.into_iter().enumerate().collect()], &mut text);
            text
        }
        None => alphabet.letter_name(letter).map_or_else(|| "0".to_owned(), spelled),
    }
}

/// The text of `word`, with a value for every proposition at every position.
pub fn format_word(word: &Lasso, alphabet: &Alphabet) -> String {
    let notation = notation(alphabet);
    let text = |&letter: &Letter| format_letter(letter, alphabet, &notation);
    let cycle: Vec<_> = word.cycle().iter().map(text).collect();
    let parts: Vec<_> = word.prefix().iter().map(text).chain([format!("cycle{{{}}}", cycle.join("; "))]).collect();
    parts.join("; ")
}

/// Reads a word over `alphabet`.
///
/// A position is a letter's name, or literals joined by `&`. A proposition that it leaves out is false, and one that the
/// alphabet lacks is ignored; both at once are refused where they change the letter.
pub fn parse_word(text: &str, alphabet: &Alphabet) -> Result<Lasso, WordError> {
    let mut cursor = Cursor { text, rest: text };
    let (mut prefix, mut cycle) = (Vec::new(), Vec::new());
    while !cursor.eat_cycle() {
        prefix.push(cursor.position()?);
        if !cursor.eat(';') {
            return Err(cursor.invalid("expected `;`: a word ends with its cycle, as in `a; cycle{b}`"));
        }
    }
    loop {
        cycle.push(cursor.position()?);
        let goes_on = cursor.eat(';');
        if cursor.eat('}') {
            break;
        } else if !goes_on {
            return Err(cursor.invalid("expected `;` or `}`"));
        }
    }
    if !cursor.rest.trim().is_empty() {
        return Err(cursor.invalid("expected nothing after the cycle"));
    }
    let letters =
        |positions: Vec<Position>| positions.iter().map(|position| position.letter(alphabet)).collect::<Result<_, _>>();
    Lasso::new(letters(prefix)?, letters(cycle)?).map_err(|empty| cursor.invalid(empty.to_string()))
}

struct Literal {
    name: String,
    is_quoted: bool,
    value: bool,
}

/// The literals of one position of a word.
struct Position<'t> {
    start: Cursor<'t>,
    literals: Vec<Literal>,
}

impl Position<'_> {
    fn letter(&self, alphabet: &Alphabet) -> Result<Letter, WordError> {
        if alphabet.propositions().is_none() {
            let [Literal { name, value: true, .. }] = &self.literals[..] else {
                return Err(self.start.invalid("this automaton has named letters, so a position is one name"));
            };
            return alphabet.letter_named(name).ok_or_else(|| WordError::UnknownLetter(name.clone()));
        }
        let mut values = FxHashMap::default();
        for Literal { name, is_quoted, value } in &self.literals {
            let holds = match name.to_ascii_lowercase().as_str() {
                "1" | "true" if !is_quoted => *value,
                "0" | "false" if !is_quoted => !value,
                _ => values.entry(name.as_str()).or_insert(value) == &value,
            };
            if !holds {
                return Err(self.start.invalid("no valuation satisfies this position"));
            }
        }
        let known: FxHashSet<_> = alphabet.propositions().into_iter().flatten().collect();
        // Beside a name that the alphabet lacks, a missing one looks like a typing error.
        let stranger = values.keys().filter(|name| !known.contains(*name)).min();
        let value = |name: &str| values.get(name).map(|&&value| value).or(stranger.is_none().then_some(false));
        alphabet.letter_of(value).map_err(|open| {
            let [stranger, open] = [stranger.copied(), open].map(|name| spelled(name.unwrap_or_default()));
            self.start.invalid(format!(
                "the automaton has no proposition {stranger}, and this position lacks a value for {open}"
            ))
        })
    }
}

#[derive(Clone, Copy)]
struct Cursor<'t> {
    text: &'t str,
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    fn invalid(&self, cause: impl Into<String>) -> WordError {
        let before = &self.text[..self.text.len() - self.rest.trim_start().len()];
        WordError::Invalid { column: before.chars().count() + 1, cause: cause.into() }
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn eat_cycle(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.bare_name().eq_ignore_ascii_case("cycle") && ahead.eat('{');
        *self = if found { ahead } else { *self };
        found
    }

    fn bare_name(&mut self) -> &'t str {
        let rest = self.rest.trim_start();
        let name;
        (name, self.rest) =
            rest.split_at(rest.find(|c: char| c.is_whitespace() || ";,{}&|!\"()".contains(c)).unwrap_or(rest.len()));
        name
    }

    fn rest_of_quoted_name(&mut self) -> Result<String, WordError> {
        let mut name = String::new();
        let mut characters = self.rest.chars();
        loop {
            match characters.next().ok_or_else(|| self.invalid("this quoted name is never closed"))? {
                '"' => break,
                '\\' => name.extend(characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped })),
                character => name.push(character),
            }
        }
        self.rest = characters.as_str();
        Ok(name)
    }

    fn position(&mut self) -> Result<Position<'t>, WordError> {
        let mut position = Position { start: *self, literals: Vec::new() };
        let is_parenthesised = self.eat('(');
        loop {
            let value = !self.eat('!');
            let is_quoted = self.eat('"');
            let name = if is_quoted { self.rest_of_quoted_name()? } else { self.bare_name().to_owned() };
            if name.is_empty() && !is_quoted {
                return Err(self.invalid("expected a name"));
            }
            position.literals.push(Literal { name, is_quoted, value });
            if !self.eat('&') {
                break;
            }
            self.eat('&');
        }
        if self.eat('|') {
            return Err(position.start.invalid("`|` describes several words; give one, with `&` and `!` only"));
        }
        if is_parenthesised && !self.eat(')') { Err(self.invalid("expected `)`")) } else { Ok(position) }
    }
}
