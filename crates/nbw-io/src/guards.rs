//! Parallel edges as one edge with a set of letters, for the writers.

use std::ops::Range;

use nbw_core::{Alphabet, AlphabetError, Letter, Nbw, StateId};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::WriteError;

/// Spells each set of letters once.
pub(crate) struct Guards<Spell> {
    spell: Spell,
    /// Where in `texts` each set is spelled. Most sets are one letter, and those need no hashing.
    of_letter: Vec<Option<Range<usize>>>,
    of_set: FxHashMap<SmallVec<[Letter; 6]>, Option<Range<usize>>>,
    texts: String,
    moves: Vec<(StateId, Letter)>,
}

impl<Spell: FnMut(&[Letter], &mut String) -> Result<(), AlphabetError>> Guards<Spell> {
    /// `spell` appends the text for some letters of `alphabet`.
    pub fn new(alphabet: &Alphabet, spell: Spell) -> Self {
        Self {
            spell,
            of_letter: vec![None; alphabet.letter_count()],
            of_set: FxHashMap::with_capacity_and_hasher(14, FxBuildHasher),
            texts: String::with_capacity(256),
            moves: Vec::with_capacity(64),
        }
    }

    /// Calls `write` with each successor of `source`, in order, and the text of the letters that lead there.
    pub fn each(
        &mut self,
        automaton: &Nbw,
        source: StateId,
        mut write: impl FnMut(StateId, &str),
    ) -> Result<(), WriteError> {
        self.moves.clear();
        self.moves.extend(automaton.moves(source).iter().map(|step| (step.target, step.letter)));
        self.moves.sort_unstable_by_key(|(target, letter)| (target.index() as u64) << 32 | letter.index() as u64);
        for parallel in self.moves.chunk_by(|left, right| left.0 == right.0) {
            let letters = || parallel.iter().map(|&(_, letter)| letter).collect::<SmallVec<_>>();
            let known = match parallel {
                [(_, letter)] => &mut self.of_letter[letter.index()],
                _ => self.of_set.entry(letters()).or_default(),
            };
            let span = match known {
                Some(span) => span,
                None => {
                    let start = self.texts.len();
                    (self.spell)(&letters(), &mut self.texts)?;
                    known.insert(start..self.texts.len())
                }
            };
            write(parallel[0].0, &self.texts[span.clone()]);
        }
        Ok(())
    }
}
