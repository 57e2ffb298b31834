//! Union and intersection, and the change of alphabet that they need.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Alphabet, AlphabetError, Budget, Builder, Edge, Exhausted, Join, Letter, Meter, Nbw, StateId};

/// Bytes for an edge in a growing builder and in the finished automaton.
const EDGE_BYTES: usize = 32;

/// An automaton for the words that `left` or `right` accepts, over their [`Join`]: the two side by side, in that order.
pub fn union(left: &Nbw, right: &Nbw, budget: &Budget) -> Result<Nbw, AlphabetError> {
    let meter = budget.meter();
    let join = Join::new(left.alphabet(), right.alphabet(), &meter)?;
    let left = left.relabelled(join.alphabet(), &join.parts_of_left(), &meter)?;
    Ok(left.beside(&right.relabelled(join.alphabet(), &join.parts_of_right(), &meter)?))
}

/// A trimmed automaton for the words that both accept, over their [`Join`], with at most `2·m·n` states.
pub fn intersection(left: &Nbw, right: &Nbw, budget: &Budget) -> Result<Nbw, AlphabetError> {
    let meter = budget.meter();
    let join = Join::new(left.alphabet(), right.alphabet(), &meter)?;
    let parts = join.parts_of_left();
    let mut builder = Builder::new(join.alphabet().clone());
    let mut memory = meter.reserve(0)?;
    // The flag says that the left run has accepted since the pair last did.
    let mut pairs = IndexSet::<(StateId, StateId, bool), FxBuildHasher>::default();
    for &first in left.initial() {
        memory.grow(2 * EDGE_BYTES * right.initial().len())?;
        for &second in right.initial() {
            builder.add_initial(StateId::new(pairs.insert_full((first, second, false)).0));
        }
    }
    let mut explored = 0;
    while let Some(&(first, second, left_accepted)) = pairs.get_index(explored) {
        explored += 1;
        let left_accepted = left_accepted || left.is_accepting(first);
        let accepting = left_accepted && right.is_accepting(second);
        let source = builder.add_state(accepting);
        for step in left.moves(first) {
            meter.spend(8 * parts[step.letter.index()].len())?;
            let in_right = |&letter: &Letter| Some((letter, join.in_right(letter)?));
            for (letter, right_letter) in parts[step.letter.index()].iter().filter_map(in_right) {
                for other in right.successors(second, right_letter) {
                    let (target, is_new) = pairs.insert_full((step.target, other, left_accepted && !accepting));
                    meter.spend(20)?;
                    memory.grow(2 * EDGE_BYTES + usize::from(is_new) * 128)?;
                    builder.add_edge(source, letter, StateId::new(target));
                }
            }
        }
    }
    Ok(builder.assemble().trimmed())
}

impl Nbw {
    /// The [`union`] of two automata with the same alphabet. Panics if the alphabets differ in size.
    pub fn beside(&self, other: &Self) -> Self {
        assert_eq!(self.alphabet.letter_count(), other.alphabet.letter_count());
        let mut builder = self.to_builder();
        let shifted = |state: StateId| StateId::new(state.index() + self.state_count());
        builder.add_states(other.states().map(|state| other.is_accepting(state)));
        other.initial().iter().for_each(|&state| builder.add_initial(shifted(state)));
        other.edges().for_each(|edge| builder.add_edge(shifted(edge.source), edge.letter, shifted(edge.target)));
        builder.assemble()
    }

    /// The same states over another alphabet, where an edge on letter `i` becomes one on each of `letters[i]`.
    ///
    /// Panics if a letter has no entry, or an entry is not of `alphabet`.
    pub fn relabelled(&self, alphabet: &Alphabet, letters: &[Vec<Letter>], meter: &Meter) -> Result<Self, Exhausted> {
        assert!(letters.len() >= self.alphabet.letter_count());
        assert!(letters.iter().flatten().all(|letter| letter.index() < alphabet.letter_count()));
        if self.alphabet.letters().zip(letters).all(|(letter, new)| *new == [letter]) {
            return Ok(Self { alphabet: alphabet.clone(), ..self.clone() });
        }
        let count: usize = self.moves.iter().map(|step| letters[step.letter.index()].len()).sum();
        let _memory = meter.reserve(if count < u32::MAX as usize { EDGE_BYTES * count } else { usize::MAX })?;
        meter.spend(8 * count)?;
        let edges = self
            .edges()
            .flat_map(|edge| letters[edge.letter.index()].iter().map(move |&letter| Edge { letter, ..edge }));
        Ok(Self { alphabet: alphabet.clone(), ..self.with_edges(edges) })
    }
}
