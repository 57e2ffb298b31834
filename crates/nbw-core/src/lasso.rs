//! Ultimately periodic words.

use serde::{Deserialize, Serialize};

use crate::Letter;

/// The infinite word `prefix · cycle^ω`, kept in its shortest form, so that equal words compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "(Vec<Letter>, Vec<Letter>)", into = "(Vec<Letter>, Vec<Letter>)")]
pub struct Lasso {
    prefix: Vec<Letter>,
    cycle: Vec<Letter>,
}

/// The cycle of a [`Lasso`] had no letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the cycle of a word needs at least one letter")]
pub struct EmptyCycle;

impl Lasso {
    /// The word that starts with `prefix` and then repeats `cycle` for ever.
    pub fn new(mut prefix: Vec<Letter>, mut cycle: Vec<Letter>) -> Result<Self, EmptyCycle> {
        let length = cycle.len();
        let is_period = |&period: &usize| length.is_multiple_of(period) && cycle[period..] == cycle[..length - period];
        let period = (1..=length).find(is_period).ok_or(EmptyCycle)?;
        cycle.truncate(period);
        let unrolled =
            prefix.iter().rev().zip(cycle.iter().rev().cycle()).take_while(|(left, right)| left == right).count();
        prefix.truncate(prefix.len() - unrolled);
        cycle.rotate_right(unrolled % period);
        Ok(Self { prefix, cycle })
    }

    /// The letters before the cycle.
    pub fn prefix(&self) -> &[Letter] {
        &self.prefix
    }

    /// The letters that repeat. Never empty.
    pub fn cycle(&self) -> &[Letter] {
        &self.cycle
    }

    /// The word with each letter replaced, or `None` if one has no replacement.
    pub fn map(&self, replace: impl Fn(Letter) -> Option<Letter>) -> Option<Self> {
        let replace_all = |letters: &[Letter]| letters.iter().map(|&letter| replace(letter)).collect::<Option<_>>();
        Self::new(replace_all(&self.prefix)?, replace_all(&self.cycle)?).ok()
    }
}

impl TryFrom<(Vec<Letter>, Vec<Letter>)> for Lasso {
    type Error = EmptyCycle;

    fn try_from((prefix, cycle): (Vec<Letter>, Vec<Letter>)) -> Result<Self, EmptyCycle> {
        Self::new(prefix, cycle)
    }
}

impl From<Lasso> for (Vec<Letter>, Vec<Letter>) {
    fn from(word: Lasso) -> Self {
        (word.prefix, word.cycle)
    }
}
