//! One alphabet for two automata.

use crate::label::Labels;
use crate::{Alphabet, AlphabetError, Letter, Meter};

/// The left and the right letter that a joint letter is part of.
pub(crate) type Origins = [Option<Letter>; 2];

/// The coarsest alphabet that refines two others. Letters and propositions are matched by name.
#[derive(Clone, Debug)]
pub struct Join {
    alphabet: Alphabet,
    origins: Vec<Origins>,
    letter_counts: [usize; 2],
}

impl Join {
    /// Joins two alphabets of the same kind.
    pub fn new(left: &Alphabet, right: &Alphabet, meter: &Meter) -> Result<Self, AlphabetError> {
        let letter_counts = [left, right].map(Alphabet::letter_count);
        if left == right {
            let origins = left.letters().map(|letter| [Some(letter); 2]).collect();
            return Ok(Self { alphabet: left.clone(), origins, letter_counts });
        }
        let names = left.names().union(right.names()).cloned();
        let (alphabet, origins) = match (left.classes(), right.classes()) {
            (None, None) => {
                let alphabet = Alphabet::named(names)?;
                let origins =
                    alphabet.names().iter().map(|name| [left, right].map(|side| side.letter_named(name))).collect();
                (alphabet, origins)
            }
            (Some(_), Some(_)) => Labels::new(names, meter)?.join([left, right])?,
            _ => return Err(AlphabetError::Mismatch),
        };
        Ok(Self { alphabet, origins, letter_counts })
    }

    /// The joint alphabet.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The left letter that a joint letter is part of. A name that the left alphabet lacks has none.
    #[inline]
    pub fn in_left(&self, joint: Letter) -> Option<Letter> {
        self.origins.get(joint.index())?[0]
    }

    /// The right letter that a joint letter is part of.
    #[inline]
    pub fn in_right(&self, joint: Letter) -> Option<Letter> {
        self.origins.get(joint.index())?[1]
    }

    /// For each left letter, the joint letters that it falls into.
    pub fn parts_of_left(&self) -> Vec<Vec<Letter>> {
        self.parts(0)
    }

    /// For each right letter, the joint letters that it falls into.
    pub fn parts_of_right(&self) -> Vec<Vec<Letter>> {
        self.parts(1)
    }

    fn parts(&self, side: usize) -> Vec<Vec<Letter>> {
        let mut parts = vec![Vec::new(); self.letter_counts[side]];
        for (joint, origins) in self.alphabet.letters().zip(&self.origins) {
            if let Some(letter) = origins[side] {
                parts[letter.index()].push(joint);
            }
        }
        parts
    }
}
