//! An automaton between its text and its meaning.

use nbw_core::{Alphabet, StateId};

use super::acceptance::{Condition, Marks};
use super::expression::Op;

#[derive(Clone, Copy, Debug)]
pub(super) enum LabelAtom {
    Proposition(u32),
    /// An earlier expression, by number.
    Alias(u32),
}

/// An edge whose label is an expression, by number.
#[derive(Clone, Copy, Debug)]
pub(super) struct LabelledEdge {
    pub source: StateId,
    pub label: u32,
    pub target: StateId,
}

/// An automaton as its file has it.
#[derive(Debug, Default)]
pub(crate) struct Syntax {
    pub(super) propositions: Vec<String>,
    /// What our writer's `letters:` header calls valuation 0, 1, ….
    pub(super) letter_names: Vec<String>,
    pub(super) condition: Condition,
    pub(super) initial: Vec<StateId>,
    /// The expressions of all aliases and labels, one after another, and where each ends.
    pub(super) ops: Vec<Op<LabelAtom>>,
    pub(super) expression_ends: Vec<usize>,
    /// The edges of a state stand together.
    pub(super) edges: Vec<LabelledEdge>,
    /// Each edge's own marks. Those past the end have none.
    pub(super) edge_marks: Vec<Marks>,
    pub(super) state_count: usize,
    /// The marks of each state that the body lists.
    pub(super) state_marks: Vec<(StateId, Marks)>,
    pub(super) state_names: Vec<(StateId, String)>,
}

impl Syntax {
    /// The named letters that our writer spelled with these propositions, if it did.
    pub(crate) fn named_letters(&self) -> Option<Alphabet> {
        let spelled = Alphabet::numbered(self.letter_names.len()).ok()?;
        spelled.propositions()?.eq(&self.propositions).then(|| Alphabet::named(&self.letter_names).ok())?
    }
}
