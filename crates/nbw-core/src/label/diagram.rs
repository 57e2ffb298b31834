//! Reduced, ordered decision diagrams with shared nodes (Bryant, 1986) and numbered leaves.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{MAX_DIAGRAM_SIZE, MAX_PROPOSITIONS};
use crate::alphabet::{Names, distinct_names};
use crate::{AlphabetError, Meter, Reservation};

/// A Boolean function, valid in the [`Labels`] that made it. Equal functions are equal labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(super) u32);

const LEAF: u32 = 1 << 31;
/// Tables start with this room, since growing them from nothing is most of the work on a small automaton.
pub(super) const USUAL_SIZE: usize = 28;

impl Label {
    /// Holds for no valuation.
    pub const FALSE: Self = Self::leaf(0);
    /// Holds for every valuation.
    pub const TRUE: Self = Self::leaf(1);

    pub(super) const fn leaf(value: usize) -> Self {
        Self(LEAF | value as u32)
    }

    #[inline]
    pub(super) fn view(self) -> View {
        if self.0 & LEAF != 0 { View::Leaf((self.0 & !LEAF) as usize) } else { View::Node(self.0 as usize) }
    }
}

/// A [`Label`] unpacked: the value of a leaf, or the index of a node.
pub(super) enum View {
    Leaf(usize),
    Node(usize),
}

/// A test of one proposition. Later propositions are nearer the root, so that low-first order is numeric order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub proposition: u32,
    pub branches: [Label; 2],
}

/// Nodes in which each comes after its branches.
pub(super) struct Nodes(pub IndexSet<Node, FxBuildHasher>);

impl Default for Nodes {
    fn default() -> Self {
        Self(IndexSet::with_capacity_and_hasher(USUAL_SIZE, FxBuildHasher))
    }
}

impl Nodes {
    #[inline]
    pub fn test(&mut self, proposition: u32, branches: [Label; 2]) -> Label {
        if branches[0] == branches[1] {
            branches[0]
        } else {
            Label(self.0.insert_full(Node { proposition, branches }).0 as u32)
        }
    }

    /// The proposition that `label` tests first.
    #[inline]
    pub fn top(&self, label: Label) -> Option<u32> {
        if let View::Node(index) = label.view() { Some(self.0[index].proposition) } else { None }
    }

    /// `label` with `proposition` false and true. No later proposition may occur in it.
    #[inline]
    pub fn cofactors(&self, label: Label, proposition: u32) -> [Label; 2] {
        match label.view() {
            View::Node(index) if self.0[index].proposition == proposition => self.0[index].branches,
            _ => [label; 2],
        }
    }
}

/// A store of Boolean functions over a list of propositions.
pub struct Labels<'m> {
    pub(super) propositions: Names,
    pub(super) nodes: Nodes,
    choices: FxHashMap<[Label; 3], Label>,
    pub(super) size: usize,
    pub(super) meter: &'m Meter,
    pub(super) memory: Reservation<'m>,
}

impl<'m> Labels<'m> {
    /// An empty store over these propositions.
    pub fn new(
        propositions: impl IntoIterator<Item = impl Into<String>>,
        meter: &'m Meter,
    ) -> Result<Self, AlphabetError> {
        Ok(Self {
            propositions: distinct_names(propositions, "propositions", MAX_PROPOSITIONS)?,
            nodes: Nodes::default(),
            choices: FxHashMap::with_capacity_and_hasher(USUAL_SIZE, FxBuildHasher),
            size: 0,
            meter,
            memory: meter.reserve(0)?,
        })
    }

    /// The proposition with this number, if there is one.
    pub fn proposition(&mut self, index: usize) -> Option<Label> {
        (index < self.propositions.len()).then(|| self.nodes.test(index as u32, [Label::FALSE, Label::TRUE]))
    }

    /// Negation.
    pub fn not(&mut self, label: Label) -> Result<Label, AlphabetError> {
        self.choose(label, Label::FALSE, Label::TRUE)
    }

    /// Conjunction.
    pub fn and(&mut self, left: Label, right: Label) -> Result<Label, AlphabetError> {
        self.choose(right, left, Label::FALSE)
    }

    /// Disjunction.
    pub fn or(&mut self, left: Label, right: Label) -> Result<Label, AlphabetError> {
        self.choose(right, Label::TRUE, left)
    }

    /// The diagram that is `then` where `condition` holds and `otherwise` elsewhere.
    pub(super) fn choose(&mut self, condition: Label, then: Label, otherwise: Label) -> Result<Label, AlphabetError> {
        let View::Node(index) = condition.view() else {
            return Ok(if condition == Label::TRUE { then } else { otherwise });
        };
        if then == otherwise {
            return Ok(then);
        }
        if [then, otherwise] == [Label::TRUE, Label::FALSE] {
            return Ok(condition);
        }
        let Node { proposition, branches } = self.nodes.0[index];
        let below = self.nodes.top(then).max(self.nodes.top(otherwise));
        // A literal above both sides, as when a cube is read from left to right, needs no recursion and no memo.
        if below < Some(proposition) && branches.iter().all(|branch| matches!(branch.view(), View::Leaf(_))) {
            let known = self.nodes.0.len();
            let label =
                self.nodes.test(proposition, branches.map(|leaf| if leaf == Label::TRUE { then } else { otherwise }));
            self.grow(self.nodes.0.len() - known)?;
            return Ok(label);
        }
        let arguments = [condition, then, otherwise];
        if let Some(&known) = self.choices.get(&arguments) {
            return Ok(known);
        }
        self.grow(1)?;
        let top = below.map_or(proposition, |below| below.max(proposition));
        let [condition, then, otherwise] = arguments.map(|label| self.nodes.cofactors(label, top));
        let low = self.choose(condition[0], then[0], otherwise[0])?;
        let high = self.choose(condition[1], then[1], otherwise[1])?;
        let label = self.nodes.test(top, [low, high]);
        self.choices.insert(arguments, label);
        Ok(label)
    }

    /// Accounts for `count` more nodes, each with its memo.
    #[inline]
    pub(super) fn grow(&mut self, count: usize) -> Result<(), AlphabetError> {
        self.size += count;
        if self.size > MAX_DIAGRAM_SIZE {
            return Err(AlphabetError::TooLarge {
                what: "decision-diagram nodes for the labels",
                limit: MAX_DIAGRAM_SIZE,
            });
        }
        self.meter.spend(40 * count)?;
        Ok(self.memory.grow(96 * count)?)
    }
}
