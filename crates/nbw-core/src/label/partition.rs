//! From labels to letters: Shannon expansion of all labels at once.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::diagram::{Label, Labels, Nodes, USUAL_SIZE, View};
use super::{Classes, MAX_LETTERS};
use crate::join::Origins;
use crate::{Alphabet, AlphabetError, Letter};

/// The diagrams that are not yet constantly 0 on the current path: each one's position, and what is left of it.
type Residue = Vec<(u32, Label)>;

struct Expansion {
    nodes: Nodes,
    known: FxHashMap<Residue, Label>,
    /// For each class, the leaves that the diagrams reach on it.
    classes: Vec<Residue>,
}

impl Labels<'_> {
    /// The classes of valuations that no label tells apart, and for each label the letters on which it holds.
    ///
    /// A single proposition always gives two letters, so that what reads as two letters is written as two.
    pub fn into_alphabet(mut self, labels: &[Label]) -> Result<(Alphabet, Vec<Vec<Letter>>), AlphabetError> {
        let forced = self.proposition(0).filter(|_| self.propositions.len() == 1);
        let (alphabet, classes) = self.expand_all(labels.iter().copied().chain(forced))?;
        let mut letters = vec![Vec::new(); labels.len() + 1];
        for (letter, holding) in alphabet.letters().zip(classes) {
            holding.iter().for_each(|&(label, _)| letters[label as usize].push(letter));
        }
        letters.pop();
        Ok((alphabet, letters))
    }

    /// The common refinement of two alphabets over some of these propositions, with each letter's two origins.
    pub(crate) fn join(mut self, alphabets: [&Alphabet; 2]) -> Result<(Alphabet, Vec<Origins>), AlphabetError> {
        let diagrams = [self.import(alphabets[0])?, self.import(alphabets[1])?];
        let (alphabet, classes) = self.expand_all(diagrams.into_iter())?;
        let origins = |leaves: Residue| {
            let mut origins = [Some(Letter::new(0)); 2];
            for (side, leaf) in leaves {
                if let View::Leaf(letter) = leaf.view() {
                    origins[side as usize] = Some(Letter::new(letter));
                }
            }
            origins
        };
        Ok((alphabet, classes.into_iter().map(origins).collect()))
    }

    /// The diagram of `alphabet` in this store's order of propositions.
    fn import(&mut self, alphabet: &Alphabet) -> Result<Label, AlphabetError> {
        let (classes, names) = alphabet.classes().zip(alphabet.propositions()).ok_or(AlphabetError::Mismatch)?;
        let tests: Option<Vec<Label>> =
            names.map(|name| self.proposition(self.propositions.get_index_of(name)?)).collect();
        let tests = tests.ok_or(AlphabetError::Mismatch)?;
        self.meter.spend(4 * classes.nodes.len())?;
        let mut imported: Vec<Label> = Vec::with_capacity(classes.nodes.len());
        let translate = |imported: &[Label], label: Label| {
            if let View::Node(index) = label.view() { imported[index] } else { label }
        };
        for node in &classes.nodes {
            let [low, high] = node.branches.map(|branch| translate(&imported, branch));
            imported.push(self.choose(tests[node.proposition as usize], high, low)?);
        }
        Ok(translate(&imported, classes.root))
    }

    fn expand_all(mut self, diagrams: impl Iterator<Item = Label>) -> Result<(Alphabet, Vec<Residue>), AlphabetError> {
        let known = FxHashMap::with_capacity_and_hasher(USUAL_SIZE, FxBuildHasher);
        let mut expansion = Expansion { nodes: Nodes::default(), known, classes: Vec::with_capacity(USUAL_SIZE) };
        let root =
            self.expand((0..).zip(diagrams).filter(|&(_, label)| label != Label::FALSE).collect(), &mut expansion)?;
        let classes =
            Classes::new(expansion.nodes.0.into_iter().collect(), root).expect("the expansion goes low first");
        Ok((Alphabet::of_classes(self.propositions, classes), expansion.classes))
    }

    fn expand(&mut self, residue: Residue, expansion: &mut Expansion) -> Result<Label, AlphabetError> {
        self.meter.spend(4 * residue.len())?;
        if let Some(&known) = expansion.known.get(&residue) {
            return Ok(known);
        }
        self.grow(1 + residue.len() / 6)?;
        let result = match residue.iter().filter_map(|&(_, label)| self.nodes.top(label)).max() {
            Some(top) => {
                let mut halves = [(); 2].map(|()| Residue::with_capacity(residue.len()));
                for &(position, label) in &residue {
                    for (half, rest) in halves.iter_mut().zip(self.nodes.cofactors(label, top)) {
                        half.extend((rest != Label::FALSE).then_some((position, rest)));
                    }
                }
                let [low, high] = halves;
                let branches = [self.expand(low, expansion)?, self.expand(high, expansion)?];
                expansion.nodes.test(top, branches)
            }
            None if expansion.classes.len() == MAX_LETTERS => {
                return Err(AlphabetError::TooLarge { what: "letters", limit: MAX_LETTERS });
            }
            None => {
                expansion.classes.push(residue.clone());
                Label::leaf(expansion.classes.len() - 1)
            }
        };
        expansion.known.insert(residue, result);
        Ok(result)
    }
}
