//! From letters to formulas: irredundant sums of products (Minato, 1992; Morreale, 1970).

use super::diagram::{Label, Labels};
use crate::{Alphabet, AlphabetError, Letter};

/// A conjunction of literals: propositions by number, in order, each with its value.
pub type Cube = Vec<(usize, bool)>;

impl Labels<'_> {
    /// Cubes whose union is the valuations of the sorted `letters`, and from which no cube or literal can be dropped.
    pub fn cover(&mut self, alphabet: &Alphabet, letters: &[Letter]) -> Result<Vec<Cube>, AlphabetError> {
        let is_member = |letter| letters.binary_search(&Letter::new(letter)).is_ok();
        let label = self.import(alphabet, |letter| Label::leaf(usize::from(is_member(letter))))?;
        let mut cubes = Vec::new();
        self.cover_between(label, label, &mut Cube::new(), &mut cubes)?;
        Ok(cubes)
    }

    /// Covers all of `lower` and nothing outside `upper`, pushes each cube with `path` added, and returns what it covered.
    fn cover_between(
        &mut self,
        lower: Label,
        upper: Label,
        path: &mut Cube,
        cubes: &mut Vec<Cube>,
    ) -> Result<Label, AlphabetError> {
        if lower == Label::FALSE {
            return Ok(Label::FALSE);
        }
        let Some(top) = self.nodes.top(upper).map(|top| top.max(self.nodes.top(lower).unwrap_or(0))) else {
            self.grow(1 + path.len() / 6)?;
            cubes.push(path.iter().rev().copied().collect());
            return Ok(Label::TRUE);
        };
        let [lower, upper] = [lower, upper].map(|label| self.nodes.cofactors(label, top));
        let mut covered = [Label::FALSE; 2];
        let mut left_over = Label::FALSE;
        for side in 0..2 {
            let needs_literal = self.choose(upper[1 - side], Label::FALSE, lower[side])?;
            path.push((top as usize, side == 1));
            covered[side] = self.cover_between(needs_literal, upper[side], path, cubes)?;
            path.pop();
            let missed = self.choose(covered[side], Label::FALSE, lower[side])?;
            left_over = self.or(left_over, missed)?;
        }
        let either_side = self.and(upper[0], upper[1])?;
        let shared = self.cover_between(left_over, either_side, path, cubes)?;
        let branches = [self.or(covered[0], shared)?, self.or(covered[1], shared)?];
        Ok(self.nodes.test(top, branches))
    }
}
