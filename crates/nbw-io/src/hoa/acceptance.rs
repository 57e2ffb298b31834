//! Acceptance conditions, and their disjunctive normal form.

use nbw_core::Meter;

use super::expression::{self, Op, Step};
use super::lexer::Lexer;
use crate::error::Fault;
use crate::limits::MAX_ACCEPTANCE_TERMS;

/// A bit for each acceptance set that a state or an edge is in.
pub(super) type Marks = u64;

/// A bit for each acceptance set, and above those a bit for the complement of each.
pub(super) type Sets = u128;

/// The sets and complements that an edge with these marks is in.
pub(super) fn sets_of(marks: Marks) -> Sets {
    Sets::from(marks) | Sets::from(!marks) << Marks::BITS
}

/// A run satisfies a term if it visits each of `fin` finitely often and each of `inf` infinitely often.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Term {
    pub fin: Sets,
    pub inf: Sets,
}

impl Term {
    fn is_implied_by(self, stronger: Self) -> bool {
        self.fin & !stronger.fin == 0 && self.inf & !stronger.inf == 0
    }
}

/// `Fin` or `Inf` of one bit of [`Sets`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Atom {
    is_fin: bool,
    bit: u8,
}

pub(super) type Condition = Vec<Op<Atom>>;

pub(super) fn parse_set(lexer: &mut Lexer, sets: usize) -> Result<u8, Fault> {
    match lexer.number("the number of an acceptance set")? {
        (set, _) if set < sets => Ok(set as u8),
        (set, at) => Err(Fault::at(at, format!("acceptance set {set} is out of range: `Acceptance:` declares {sets}"))),
    }
}

pub(super) fn parse_condition(lexer: &mut Lexer, sets: usize, meter: &Meter) -> Result<Condition, Fault> {
    let at = lexer.position;
    let mut condition = Condition::new();
    expression::parse(lexer, &mut condition, meter, &mut meter.reserve(0)?, |lexer| {
        let is_fin = lexer.take("Fin");
        if !is_fin && !lexer.take("Inf") {
            return Err(lexer.expected("`Inf`, `Fin`, `t` or `f`"));
        }
        lexer.expect(b'(')?;
        let offset = if lexer.eat(b'!')? { Marks::BITS as u8 } else { 0 };
        let bit = offset + parse_set(lexer, sets)?;
        lexer.expect(b')').map(|()| Atom { is_fin, bit })
    })?;
    if condition.contains(&Op::Not) {
        return Err(Fault::at(at, "an acceptance condition has `!` only inside `Inf(…)` or `Fin(…)`"));
    }
    Ok(condition)
}

/// Terms of which a run must satisfy one, none implying another.
pub(super) fn terms(condition: &Condition, meter: &Meter) -> Result<Vec<Term>, Fault> {
    let add = |mut terms: Vec<Term>, term: Term| {
        meter.spend(4 + 2 * terms.len())?;
        if term.fin & term.inf == 0 && !terms.iter().any(|weaker| weaker.is_implied_by(term)) {
            terms.retain(|&stronger| !term.is_implied_by(stronger));
            terms.push(term);
        }
        if terms.len() > MAX_ACCEPTANCE_TERMS {
            return Err(Fault::too_many(
                0,
                "terms in the normal form of the acceptance condition",
                MAX_ACCEPTANCE_TERMS,
            ));
        }
        Ok(terms)
    };
    expression::evaluate(condition, |step: Step<Atom, Vec<Term>>| match step {
        Step::Atom(Atom { is_fin: true, bit }) => Ok(vec![Term { fin: 1 << bit, inf: 0 }]),
        Step::Atom(Atom { is_fin: false, bit }) => Ok(vec![Term { fin: 0, inf: 1 << bit }]),
        Step::Constant(truth) => Ok(Vec::from_iter(truth.then(Term::default))),
        Step::Or(left, right) => right.into_iter().try_fold(left, add),
        Step::And(left, right) => {
            let both = |first: Term| {
                right.iter().map(move |second| Term { fin: first.fin | second.fin, inf: first.inf | second.inf })
            };
            left.into_iter().flat_map(both).try_fold(Vec::new(), add)
        }
        Step::Not(_) => unreachable!("the parser refuses negation"),
    })
}
