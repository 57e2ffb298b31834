//! Putting an automaton together.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Alphabet, Edge, Letter, Move, Nbw, StateId};

/// Collects the parts of an [`Nbw`] in any order. Repeated edges and initial states count once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Builder {
    alphabet: Alphabet,
    initial: Vec<StateId>,
    accepting: Vec<bool>,
    edges: Vec<Edge>,
    names: Vec<(StateId, String)>,
}

/// Why the parts in a [`Builder`] are no automaton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// A state was used but never added.
    #[error("state {0} does not exist")]
    UnknownState(StateId),
    /// An edge reads a letter that is not in the alphabet.
    #[error("letter {0} is not in the alphabet")]
    UnknownLetter(Letter),
    /// States and edges are numbered with 32 bits.
    #[error("an automaton has fewer than {} states and edges", u32::MAX)]
    TooLarge,
}

impl Builder {
    /// Starts an automaton with no states.
    pub fn new(alphabet: Alphabet) -> Self {
        Self { alphabet, initial: Vec::new(), accepting: Vec::new(), edges: Vec::new(), names: Vec::new() }
    }

    /// Adds a state. States are numbered from 0 as they are added.
    #[inline]
    pub fn add_state(&mut self, accepting: bool) -> StateId {
        self.accepting.push(accepting);
        StateId::new(self.accepting.len() - 1)
    }

    /// Adds one state for each flag, accepting where it is true.
    pub fn add_states(&mut self, accepting: impl IntoIterator<Item = bool>) {
        self.accepting.extend(accepting);
    }

    /// Lets runs start in `state`.
    pub fn add_initial(&mut self, state: StateId) {
        self.initial.push(state);
    }

    /// Adds a transition.
    #[inline]
    pub fn add_edge(&mut self, source: StateId, letter: Letter, target: StateId) {
        self.edges.push(Edge { source, letter, target });
    }

    /// Adds transitions.
    pub fn add_edges(&mut self, edges: impl IntoIterator<Item = Edge>) {
        edges.into_iter().for_each(|edge| self.edges.push(edge));
    }

    /// Makes room for `count` more transitions.
    pub fn reserve_edges(&mut self, count: usize) {
        self.edges.reserve(count);
    }

    /// Removes the transitions for which `keep` is false.
    pub fn retain_edges(&mut self, keep: impl FnMut(&Edge) -> bool) {
        self.edges.retain(keep);
    }

    /// Gives `state` a name, which writers show and algorithms ignore.
    pub fn name_state(&mut self, state: StateId, name: impl Into<String>) {
        self.names.push((state, name.into()));
    }

    /// Checks the parts and makes the automaton, in time about linear in their size.
    pub fn build(self) -> Result<Nbw, BuildError> {
        if self.accepting.len().max(self.edges.len()) >= u32::MAX as usize {
            return Err(BuildError::TooLarge);
        }
        let ends = self.edges.iter().map(|edge| edge.source.max(edge.target));
        let used = ends.chain(self.initial.iter().copied()).chain(self.names.iter().map(|&(state, _)| state));
        if let Some(state) = used.max().filter(|state| state.index() >= self.accepting.len()) {
            return Err(BuildError::UnknownState(state));
        }
        let last_letter = self.edges.iter().map(|edge| edge.letter).max();
        if let Some(letter) = last_letter.filter(|letter| letter.index() >= self.alphabet.letter_count()) {
            return Err(BuildError::UnknownLetter(letter));
        }
        Ok(self.assemble())
    }

    /// [`Self::build`] for parts that are known to fit together.
    pub(crate) fn assemble(mut self) -> Nbw {
        self.initial.sort_unstable();
        self.initial.dedup();
        let (offsets, moves) = sorted_rows(self.accepting.len(), self.edges.iter().copied());
        let names = if self.names.is_empty() {
            Arc::default()
        } else {
            let mut names = vec![None; self.accepting.len()];
            for (state, name) in self.names {
                names[state.index()] = Some(name);
            }
            names.into()
        };
        Nbw {
            alphabet: self.alphabet,
            initial: self.initial.into(),
            accepting: self.accepting.into(),
            offsets,
            moves,
            names,
        }
    }
}

/// Sorts `edges` by source with a counting sort, then each row on its own, and drops repeats.
fn sorted_rows(state_count: usize, edges: impl Iterator<Item = Edge> + Clone) -> (Box<[u32]>, Box<[Move]>) {
    let mut offsets = vec![0u32; state_count + 1];
    edges.clone().for_each(|edge| offsets[edge.source.index()] += 1);
    let mut total = 0;
    for offset in &mut offsets {
        total += std::mem::replace(offset, total);
    }
    let mut moves = vec![Move { letter: Letter::new(0), target: StateId::new(0) }; total as usize];
    edges.for_each(|Edge { source, letter, target }| {
        let next = &mut offsets[source.index()];
        moves[*next as usize] = Move { letter, target };
        *next += 1;
    });
    let key = |step: &Move| (step.letter.index() as u64) << 32 | step.target.index() as u64;
    let (mut start, mut kept) = (0, 0);
    for offset in &mut offsets {
        let end = std::mem::replace(offset, kept as u32) as usize;
        // A long row comes as one sorted run for each label, which the stable sort merges.
        if end - start > 64 {
            moves[start..end].sort_by_key(key)
        } else {
            moves[start..end].sort_unstable_by_key(key)
        }
        for index in start..end {
            if index == start || moves[index] != moves[kept - 1] {
                moves[kept] = moves[index];
                kept += 1;
            }
        }
        start = end;
    }
    moves.truncate(kept);
    (offsets.into(), moves.into())
}

impl Nbw {
    /// A builder that holds this automaton, to make a changed copy.
    pub fn to_builder(&self) -> Builder {
        let named = |state| Some((state, self.state_name(state)?.to_owned()));
        let mut builder = Builder {
            alphabet: self.alphabet.clone(),
            initial: self.initial.to_vec(),
            accepting: self.accepting.to_vec(),
            edges: Vec::with_capacity(2 * self.edge_count()),
            names: self.states().filter_map(named).collect(),
        };
        builder.add_edges(self.edges());
        builder
    }

    /// The same states with other edges between them.
    pub(crate) fn with_edges(&self, edges: impl Iterator<Item = Edge> + Clone) -> Self {
        let (offsets, moves) = sorted_rows(self.state_count(), edges);
        let Self { alphabet, initial, accepting, names, .. } = self;
        Self {
            alphabet: alphabet.clone(),
            initial: initial.clone(),
            accepting: accepting.clone(),
            offsets,
            moves,
            names: names.clone(),
        }
    }

    /// Maps each state to one of `count` new states, or drops it. States with one image merge: the image is initial
    /// or accepting if one of them is, and has the name of the first.
    pub(crate) fn image(&self, count: usize, image: &[Option<StateId>]) -> Self {
        let mut builder = Builder::new(self.alphabet.clone());
        builder.accepting = vec![false; count];
        builder.initial = self.initial.iter().filter_map(|state| image[state.index()]).collect();
        builder.reserve_edges(self.edge_count());
        for state in self.states().rev() {
            let Some(source) = image[state.index()] else { continue };
            builder.accepting[source.index()] |= self.is_accepting(state);
            builder.names.extend(self.state_name(state).map(|name| (source, name.to_owned())));
            for step in self.moves(state) {
                if let Some(target) = image[step.target.index()] {
                    builder.add_edge(source, step.letter, target);
                }
            }
        }
        builder.assemble()
    }

    /// Merges the states that have the same class, which is a number below the state count.
    pub(crate) fn quotient(&self, class: impl Fn(StateId) -> usize) -> Self {
        let mut numbers = vec![None; self.state_count()];
        let mut count = 0;
        let mut number = |state| {
            *numbers[class(state)].get_or_insert_with(|| {
                count += 1;
                StateId::new(count - 1)
            })
        };
        let image: Vec<_> = self.states().map(|state| Some(number(state))).collect();
        if count == self.state_count() { self.clone() } else { self.image(count, &image) }
    }
}

impl From<Nbw> for Builder {
    fn from(automaton: Nbw) -> Self {
        automaton.to_builder()
    }
}

impl TryFrom<Builder> for Nbw {
    type Error = BuildError;

    fn try_from(builder: Builder) -> Result<Self, BuildError> {
        builder.build()
    }
}
