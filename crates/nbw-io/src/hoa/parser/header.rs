//! The header of an automaton, up to `--BODY--`.

use std::collections::hash_map::Entry;

use super::Parser;
use crate::error::{Fault, excerpt};
use crate::hoa::acceptance::parse_condition;
use crate::limits::{MAX_ACCEPTANCE_SETS, MAX_PROPOSITIONS, MAX_STATES};

impl Parser<'_> {
    pub(super) fn header(&mut self, name: &mut Option<String>) -> Result<(), Fault> {
        self.version()?;
        let mut starts = Vec::new();
        while !(self.lexer.peek()? == b'-' && self.lexer.take("--BODY--")) {
            let at = self.lexer.position;
            let key = self.lexer.word();
            if key.is_empty() || !self.lexer.take(":") {
                self.lexer.position = at;
                return Err(self.lexer.expected("a header such as `States:`, or --BODY--"));
            }
            // Were `start:` skipped as an unknown lower-case header, the language would silently be empty.
            let is = |known: &str| key.eq_ignore_ascii_case(known.as_bytes());
            let is_repeated = match () {
                () if is("States") => {
                    let count = self.count("states", MAX_STATES)?;
                    self.declared_states.replace(count).is_some()
                }
                () if is("AP") => self.propositions()?,
                () if is("Acceptance") => {
                    let sets = self.count("acceptance sets", MAX_ACCEPTANCE_SETS)?;
                    self.syntax.condition = parse_condition(&mut self.lexer, sets, self.meter)?;
                    self.acceptance_sets.replace(sets).is_some()
                }
                () if is("Start") => {
                    starts.push(self.single_state()?);
                    false
                }
                () if is("Alias") => self.alias().map(|()| false)?,
                () if is("name") => {
                    *name = self.lexer.string()?;
                    self.skip_values().map(|()| false)?
                }
                () if is("letters") => {
                    self.syntax.letter_names =
                        std::iter::from_fn(|| self.lexer.string().transpose()).collect::<Result<_, _>>()?;
                    self.skip_values().map(|()| false)?
                }
                () if is("HOA") => return Err(Fault::at(at, "a new automaton starts before the last one's --BODY--")),
                () if is("State") => return Err(Fault::at(at, "--BODY-- is missing before the first `State:`")),
                () if key[0].is_ascii_uppercase() && !["acc-name", "properties", "tool"].into_iter().any(is) => {
                    return Err(Fault::at(
                        at,
                        format!("the header {} is unknown, and its capital says that it matters", excerpt(key)),
                    ));
                }
                () => self.skip_values().map(|()| false)?,
            };
            if is_repeated {
                return Err(Fault::at(at, format!("the header {} is given twice", excerpt(key))));
            }
        }
        if self.acceptance_sets.is_none() {
            return Err(Fault::at(self.lexer.position - "--BODY--".len(), "the header `Acceptance:` is missing"));
        }
        self.syntax.state_count = self.declared_states.unwrap_or(0);
        self.syntax.initial = starts.into_iter().map(|start| self.checked_state(start)).collect::<Result<_, _>>()?;
        self.check_propositions()
    }

    fn version(&mut self) -> Result<(), Fault> {
        self.lexer.peek()?;
        if !self.lexer.take("HOA:") {
            return Err(self.lexer.expected("`HOA:`"));
        }
        self.lexer.peek()?;
        let at = self.lexer.position;
        match self.lexer.word() {
            [b'v' | b'V', b'1'] | [b'v' | b'V', b'1', b'.', ..] => Ok(()),
            version => Err(Fault::at(at, format!("HOA version {} is not supported; v1 is", excerpt(version)))),
        }
    }

    fn count(&mut self, what: &'static str, limit: usize) -> Result<usize, Fault> {
        let (count, at) = self.lexer.number("a number")?;
        if count > limit { Err(Fault::too_many(at, what, limit)) } else { Ok(count) }
    }

    /// Tells whether there was an `AP:` before.
    fn propositions(&mut self) -> Result<bool, Fault> {
        let at = self.lexer.position;
        let count = self.count("propositions", MAX_PROPOSITIONS)?;
        let mut names = Vec::with_capacity(count);
        while names.len() <= count
            && let Some(name) = self.lexer.string()?
        {
            if names.contains(&name) {
                return Err(Fault::at(at, format!("the proposition {} is given twice", excerpt(name.as_bytes()))));
            }
            names.push(name);
        }
        if names.len() != count {
            return Err(Fault::at(
                at,
                format!("`AP: {count}` must be followed by exactly {count} names in double quotes"),
            ));
        }
        self.syntax.propositions = names;
        Ok(std::mem::replace(&mut self.has_propositions, true))
    }

    fn alias(&mut self) -> Result<(), Fault> {
        self.lexer.expect(b'@')?;
        let at = self.lexer.position;
        let name = self.lexer.word();
        let expression = self.expression()?;
        match self.aliases.entry(name) {
            Entry::Occupied(_) => Err(Fault::at(at, format!("the alias {} is defined twice", excerpt(name)))),
            Entry::Vacant(entry) => {
                entry.insert(expression);
                Ok(())
            }
        }
    }

    /// Skips the values of a header that does not change the language.
    fn skip_values(&mut self) -> Result<(), Fault> {
        while self.lexer.peek()? != b'-' {
            let at = self.lexer.position;
            if self.lexer.string()?.is_none()
                && !self.lexer.eat(b'!')?
                && (self.lexer.word().is_empty() || self.lexer.take(":"))
            {
                self.lexer.position = at;
                break;
            }
        }
        Ok(())
    }
}
