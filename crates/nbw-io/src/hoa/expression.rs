//! The Boolean expressions of labels and acceptance conditions, in postfix form so that nothing recurses.

use nbw_core::{Meter, Reservation};
use smallvec::SmallVec;

use super::lexer::Lexer;
use crate::error::Fault;
use crate::limits::MAX_NESTING;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op<Atom> {
    Atom(Atom),
    Constant(bool),
    Not,
    And,
    Or,
}

/// Appends one expression to `output`, by the shunting-yard algorithm.
pub(super) fn parse<'t, Atom: Copy>(
    lexer: &mut Lexer<'t>,
    output: &mut Vec<Op<Atom>>,
    meter: &Meter,
    memory: &mut Reservation,
    mut atom: impl FnMut(&mut Lexer<'t>) -> Result<Atom, Fault>,
) -> Result<(), Fault> {
    // `None` is an open parenthesis.
    let mut waiting = SmallVec::<[Option<Op<Atom>>; 8]>::new();
    let mut open = 0usize;
    loop {
        meter.spend(20)?;
        // An operand and an operator, in vectors that may be half empty.
        memory.grow(4 * size_of::<Op<Atom>>())?;
        if waiting.len() > MAX_NESTING {
            return Err(Fault::too_many(lexer.position, "levels of nesting", MAX_NESTING));
        }
        match lexer.peek()? {
            b'!' => waiting.push(Some(Op::Not)),
            b'(' => {
                waiting.push(None);
                open += 1;
            }
            first => {
                let is_alone = || !lexer.rest().get(1).is_some_and(u8::is_ascii_alphabetic);
                if matches!(first, b't' | b'f' | b'T' | b'F') && is_alone() {
                    lexer.position += 1;
                    output.push(Op::Constant(first.eq_ignore_ascii_case(&b't')));
                } else {
                    output.push(Op::Atom(atom(lexer)?));
                }
                while open > 0 && lexer.eat(b')')? {
                    output.extend(std::iter::from_fn(|| waiting.pop().flatten()));
                    open -= 1;
                }
                let operator = match lexer.peek()? {
                    b'&' => Op::And,
                    b'|' => Op::Or,
                    _ if open > 0 => return Err(lexer.expected("`&`, `|` or `)`")),
                    _ => break,
                };
                while let Some(&Some(earlier)) = waiting.last()
                    && !matches!((earlier, operator), (Op::Or, Op::And))
                {
                    output.push(earlier);
                    waiting.pop();
                }
                waiting.push(Some(operator));
            }
        }
        lexer.position += 1;
    }
    output.extend(waiting.into_iter().rev().flatten());
    Ok(())
}

/// An operation with its operands evaluated.
pub(super) enum Step<Atom, Value> {
    Atom(Atom),
    Constant(bool),
    Not(Value),
    And(Value, Value),
    Or(Value, Value),
}

/// The value of an expression that [`parse`] made.
pub(super) fn evaluate<Atom: Copy, Value>(
    expression: &[Op<Atom>],
    mut apply: impl FnMut(Step<Atom, Value>) -> Result<Value, Fault>,
) -> Result<Value, Fault> {
    let mut values = SmallVec::<[Value; 8]>::new();
    for &op in expression {
        let mut pop = || values.pop().expect("operands come before their operator");
        let step = match op {
            Op::Atom(atom) => Step::Atom(atom),
            Op::Constant(truth) => Step::Constant(truth),
            Op::Not => Step::Not(pop()),
            Op::And | Op::Or => {
                let (right, left) = (pop(), pop());
                if matches!(op, Op::And) { Step::And(left, right) } else { Step::Or(left, right) }
            }
        };
        values.push(apply(step)?);
    }
    Ok(values.pop().expect("an expression is not empty"))
}
