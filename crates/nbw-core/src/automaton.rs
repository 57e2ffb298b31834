//! The immutable automaton.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Alphabet, Builder, Exhausted, Letter, Meter, Reservation, StateId};

/// A transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Edge {
    /// The state that it leaves.
    pub source: StateId,
    /// The letter that it reads.
    pub letter: Letter,
    /// The state that it enters.
    pub target: StateId,
}

/// A transition, seen from its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    /// The letter that it reads.
    pub letter: Letter,
    /// The state that it enters.
    pub target: StateId,
}

/// A nondeterministic Büchi automaton with accepting states and any number of initial states.
///
/// Transitions lie sorted by source, letter and target, without repeats. Methods that take a [`StateId`] panic, like
/// a slice, on one that is not this automaton's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Builder", into = "Builder")]
pub struct Nbw {
    pub(crate) alphabet: Alphabet,
    pub(crate) initial: Box<[StateId]>,
    pub(crate) accepting: Box<[bool]>,
    /// State `q` has `moves[offsets[q]..offsets[q + 1]]`.
    pub(crate) offsets: Box<[u32]>,
    pub(crate) moves: Box<[Move]>,
    /// Empty, or one for each state.
    pub(crate) names: Arc<[Option<String>]>,
}

impl Nbw {
    /// The automaton of one state that accepts every word.
    pub fn universal(alphabet: Alphabet) -> Self {
        let mut builder = Builder::new(alphabet.clone());
        let state = builder.add_state(true);
        builder.add_initial(state);
        for letter in alphabet.letters() {
            builder.add_edge(state, letter, state);
        }
        builder.assemble()
    }

    /// The letters that its words are made of, including those on no edge.
    #[inline]
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of states.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.accepting.len()
    }

    /// The number of transitions.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.moves.len()
    }

    /// All states, in order.
    #[inline]
    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + Clone + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    /// The initial states, in order.
    #[inline]
    pub fn initial(&self) -> &[StateId] {
        &self.initial
    }

    /// Whether runs may start in `state`.
    #[inline]
    pub fn is_initial(&self, state: StateId) -> bool {
        self.initial.binary_search(&state).is_ok()
    }

    /// Whether `state` is accepting.
    #[inline]
    pub fn is_accepting(&self, state: StateId) -> bool {
        self.accepting[state.index()]
    }

    /// The name of `state`, if it has one.
    pub fn state_name(&self, state: StateId) -> Option<&str> {
        self.names.get(state.index())?.as_deref()
    }

    /// The transitions that leave `state`, sorted by letter and target.
    #[inline]
    pub fn moves(&self, state: StateId) -> &[Move] {
        &self.moves[self.offsets[state.index()] as usize..self.offsets[state.index() + 1] as usize]
    }

    /// The transitions that leave `state`, in one non-empty slice for each letter.
    #[inline]
    pub fn moves_by_letter(&self, state: StateId) -> impl Iterator<Item = &[Move]> {
        self.moves(state).chunk_by(|left, right| left.letter == right.letter)
    }

    /// The states that `letter` leads to from `state`, in order.
    #[inline]
    pub fn successors(&self, state: StateId, letter: Letter) -> impl Iterator<Item = StateId> + Clone {
        let moves = self.moves(state);
        let first = moves.partition_point(|step| step.letter < letter);
        moves[first..].iter().take_while(move |step| step.letter == letter).map(|step| step.target)
    }

    /// All transitions, sorted by source, letter and target.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = Edge> + Clone {
        self.states().flat_map(|source| {
            self.moves(source).iter().map(move |&Move { letter, target }| Edge { source, letter, target })
        })
    }

    /// Whether this is one of its transitions.
    pub fn has_edge(&self, Edge { source, letter, target }: Edge) -> bool {
        source.index() < self.state_count() && self.moves(source).binary_search(&Move { letter, target }).is_ok()
    }

    /// Whether there is at most one initial state, and no state has two edges on one letter.
    pub fn is_deterministic(&self) -> bool {
        self.initial.len() <= 1 && self.states().all(|state| self.moves_by_letter(state).all(|moves| moves.len() == 1))
    }

    /// The same states with every transition turned round.
    pub(crate) fn reversed(&self) -> Self {
        self.with_edges(self.edges().map(|edge| Edge { source: edge.target, target: edge.source, ..edge }))
    }

    /// The same graph with other accepting states.
    pub fn with_accepting(&self, is_accepting: impl FnMut(StateId) -> bool) -> Self {
        Self { accepting: self.states().map(is_accepting).collect(), ..self.clone() }
    }

    /// The same graph with `state` as its only initial state.
    pub fn starting_at(&self, state: StateId) -> Self {
        assert!(state.index() < self.state_count());
        Self { initial: [state].into(), ..self.clone() }
    }

    /// Charges `meter` for a few linear passes that report nothing themselves, such as trimming.
    pub fn charge<'m>(&self, meter: &'m Meter) -> Result<Reservation<'m>, Exhausted> {
        meter.spend(20 * self.edge_count() + 200 * self.state_count())?;
        meter.reserve(40 * self.edge_count() + 140 * self.state_count())
    }

    /// The bytes that it takes, roughly.
    pub fn memory(&self) -> usize {
        size_of_val(&*self.moves) + 5 * self.state_count()
    }
}
