//! The labels of edges and states. Each text is parsed once.

use super::Parser;
use crate::error::{Fault, excerpt};
use crate::hoa::expression::{self, Op};
use crate::hoa::syntax::LabelAtom;
use crate::limits::MAX_IMPLICIT_PROPOSITIONS;

impl Parser<'_> {
    pub(super) fn check_propositions(&self) -> Result<(), Fault> {
        let count = self.syntax.propositions.len();
        match self.last_proposition {
            Some((index, at)) if index >= count => {
                Err(Fault::at(at, format!("proposition {index} is out of range: `AP:` declares {count}")))
            }
            _ => Ok(()),
        }
    }

    /// Parses a label expression and gives its number.
    pub(super) fn expression(&mut self) -> Result<u32, Fault> {
        expression::parse(&mut self.lexer, &mut self.syntax.ops, self.meter, &mut self.memory, |lexer| {
            let at = lexer.position;
            if lexer.eat(b'@')? {
                let name = lexer.word();
                let unknown = || Fault::at(at, format!("the alias {} is not defined above", excerpt(name)));
                return self.aliases.get(name).map(|&alias| LabelAtom::Alias(alias)).ok_or_else(unknown);
            }
            let found = lexer.number("the number of a proposition, an alias, `t` or `f`")?;
            self.last_proposition = self.last_proposition.max(Some(found));
            Ok(LabelAtom::Proposition(found.0 as u32))
        })?;
        Ok(self.end_expression())
    }

    fn end_expression(&mut self) -> u32 {
        self.syntax.expression_ends.push(self.syntax.ops.len());
        self.syntax.expression_ends.len() as u32 - 1
    }

    #[inline(always)]
    pub(super) fn label(&mut self) -> Result<Option<u32>, Fault> {
        if !self.lexer.eat(b'[')? {
            return Ok(None);
        }
        let Some(word) = self.lexer.rest().first_chunk().map(|&bytes| u64::from_le_bytes(bytes)) else {
            return self.long_label().map(Some);
        };
        // The lowest flagged byte is the first `]`: the usual test for a zero byte.
        const ONES: u64 = u64::MAX / 0xff;
        let difference = word ^ (ONES * u64::from(b']'));
        let brackets = difference.wrapping_sub(ONES) & !difference & (ONES << 7);
        if brackets == 0 {
            return self.long_label().map(Some);
        }
        let (key, length) = (word & (brackets ^ (brackets - 1)), brackets.trailing_zeros() as usize / 8 + 1);
        let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as usize;
        let end = self.lexer.position + length;
        if self.short_labels[slot].0 == key {
            self.lexer.position = end;
            return Ok(Some(self.short_labels[slot].1));
        }
        let label = self.long_label()?;
        if self.lexer.position == end {
            self.short_labels[slot] = (key, label);
        }
        Ok(Some(label))
    }

    fn long_label(&mut self) -> Result<u32, Fault> {
        let rest = self.lexer.rest();
        let text = &rest[..memchr::memchr(b']', rest).map_or(0, |bracket| bracket + 1)];
        if let Some(&known) = self.labels.get(text) {
            self.lexer.position += text.len();
            return Ok(known);
        }
        let label = self.expression()?;
        self.lexer.expect(b']')?;
        self.check_propositions()?;
        // With a `]` in a comment, the label is longer than `text`, and is stored under a key that is never asked for.
        self.labels.insert(&rest[..rest.len() - self.lexer.rest().len()], label);
        Ok(label)
    }

    /// The label of a state's edge number `index` when none has one written.
    pub(super) fn implicit_label(&mut self, index: usize, at: usize) -> Result<u32, Fault> {
        let propositions = self.syntax.propositions.len();
        if propositions > MAX_IMPLICIT_PROPOSITIONS {
            return Err(Fault::at(
                at,
                format!("this edge has no label, and {propositions} propositions are too many for implicit ones"),
            ));
        }
        if self.implicit_labels.is_none() {
            // Each valuation takes an edge, so a short text cannot ask for much.
            if self.lexer.rest().len() < 1 << propositions {
                return Err(Fault::Truncated {
                    at,
                    cause: "this edge has no label, and too few follow for implicit ones",
                });
            }
            self.implicit_labels = Some(self.syntax.expression_ends.len() as u32);
            for valuation in 0..1usize << propositions {
                self.meter.spend(4 * propositions)?;
                self.syntax.ops.push(Op::Constant(true));
                for bit in 0..propositions as u32 {
                    self.syntax.ops.push(Op::Atom(LabelAtom::Proposition(bit)));
                    self.syntax.ops.extend((valuation >> bit & 1 == 0).then_some(Op::Not).into_iter().chain([Op::And]));
                }
                self.end_expression();
            }
        }
        Ok(self.implicit_labels.unwrap_or_default() + index as u32)
    }
}
