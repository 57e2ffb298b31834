//! Counting right and wrong guesses.

/// How guesses compare with labels. Universal is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Confusion {
    /// Universal, and guessed so.
    pub true_positives: usize,
    /// Not universal, but guessed universal.
    pub false_positives: usize,
    /// Not universal, and guessed so.
    pub true_negatives: usize,
    /// Universal, but guessed not to be.
    pub false_negatives: usize,
}

impl Confusion {
    /// Counts pairs of whether an automaton is universal and whether it was guessed to be.
    pub fn of(truths_and_guesses: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut counts = Self::default();
        for pair in truths_and_guesses {
            *match pair {
                (true, true) => &mut counts.true_positives,
                (false, true) => &mut counts.false_positives,
                (false, false) => &mut counts.true_negatives,
                (true, false) => &mut counts.false_negatives,
            } += 1;
        }
        counts
    }

    /// The number of automata.
    pub fn total(&self) -> usize {
        self.true_positives + self.false_positives + self.true_negatives + self.false_negatives
    }

    /// The share of right guesses, from 0 to 1.
    pub fn accuracy(&self) -> f64 {
        (self.true_positives + self.true_negatives) as f64 / self.total().max(1) as f64
    }

    /// The mean of the accuracies on the classes that occur.
    pub fn balanced_accuracy(&self) -> f64 {
        let classes = [(self.true_positives, self.false_negatives), (self.true_negatives, self.false_positives)];
        let recalls: Vec<f64> = classes
            .iter()
            .filter(|&&class| class != (0, 0))
            .map(|&(right, wrong)| right as f64 / (right + wrong) as f64)
            .collect();
        recalls.iter().sum::<f64>() / recalls.len().max(1) as f64
    }
}
