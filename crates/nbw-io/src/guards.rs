//! Parallel edges as one edge with a set of letters, for the writers.

use std::io::{BufWriter, Write};

use nbw_core::label::Cube;
use nbw_core::{AlphabetError, Letter, Nbw, StateId};
use rustc_hash::FxHashMap;

use crate::WriteError;

/// Runs `write` on a buffer in front of `output`, and reports a failure to empty it.
pub(crate) fn buffered<W: Write>(
    output: W,
    write: impl FnOnce(&mut BufWriter<W>) -> Result<(), WriteError>,
) -> Result<(), WriteError> {
    let mut buffer = BufWriter::new(output);
    write(&mut buffer)?;
    buffer.into_inner().map_err(|error| error.into_error())?;
    Ok(())
}

/// Spells each set of letters once.
pub(crate) struct Guards<Spell> {
    spell: Spell,
    known: FxHashMap<Vec<Letter>, String>,
    moves: Vec<(StateId, Letter)>,
    letters: Vec<Letter>,
}

impl<Spell: FnMut(&[Letter]) -> Result<String, AlphabetError>> Guards<Spell> {
    pub fn new(spell: Spell) -> Self {
        Self { spell, known: FxHashMap::default(), moves: Vec::new(), letters: Vec::new() }
    }

    /// Calls `write` with each successor of `source`, in order, and the text of the letters that lead there.
    pub fn each(
        &mut self,
        automaton: &Nbw,
        source: StateId,
        mut write: impl FnMut(StateId, &str) -> std::io::Result<()>,
    ) -> Result<(), WriteError> {
        self.moves.clear();
        self.moves.extend(automaton.moves(source).iter().map(|step| (step.target, step.letter)));
        self.moves.sort_unstable();
        for parallel in self.moves.chunk_by(|left, right| left.0 == right.0) {
            self.letters.clear();
            self.letters.extend(parallel.iter().map(|&(_, letter)| letter));
            let text = match self.known.get(&self.letters) {
                Some(text) => text,
                None => self.known.entry(self.letters.clone()).or_insert((self.spell)(&self.letters)?),
            };
            write(parallel[0].0, text)?;
        }
        Ok(())
    }
}

/// How a format writes a sum of products.
pub(crate) struct Notation<'a> {
    pub propositions: Vec<String>,
    pub and: &'a str,
    pub truth: &'a str,
}

impl Notation<'_> {
    pub fn cube(&self, cube: &Cube) -> String {
        let literal =
            |&(index, value): &(usize, bool)| format!("{}{}", if value { "" } else { "!" }, self.propositions[index]);
        if cube.is_empty() {
            self.truth.to_owned()
        } else {
            cube.iter().map(literal).collect::<Vec<_>>().join(self.and)
        }
    }

    pub fn cubes(&self, cubes: &[Cube]) -> String {
        cubes.iter().map(|cube| self.cube(cube)).collect::<Vec<_>>().join(" | ")
    }
}

/// `text` in double quotes, with a backslash before each quote and backslash, as HOA and Spot's words have it.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
