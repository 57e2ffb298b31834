//! Running an automaton on a sample.

use crate::{Event, Rta, Sample};

/// What an automaton makes of one string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<'s> {
    /// The string ends in this accepting state.
    Accepted(u32),
    /// The string ends in this rejecting state.
    Rejected(u32),
    /// The string is rejected because the automaton does not know this symbol.
    UnknownSymbol(&'s str),
}

impl Outcome<'_> {
    /// Whether the string is accepted.
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::Accepted(_))
    }
}

/// How often predictions and labels agree. Positive means accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Confusion {
    /// Positive strings that are accepted.
    pub true_positives: usize,
    /// Negative strings that are accepted.
    pub false_positives: usize,
    /// Negative strings that are rejected.
    pub true_negatives: usize,
    /// Positive strings that are rejected.
    pub false_negatives: usize,
}

impl Confusion {
    /// Counts each prediction against the label of its string. Strings without a label are left out.
    pub(crate) fn of(sample: &Sample, predictions: impl IntoIterator<Item = bool>) -> Self {
        let mut confusion = Self::default();
        for (example, is_accepted) in sample.examples().zip(predictions) {
            match (example.label, is_accepted) {
                (Some(true), true) => confusion.true_positives += 1,
                (Some(false), true) => confusion.false_positives += 1,
                (Some(false), false) => confusion.true_negatives += 1,
                (Some(true), false) => confusion.false_negatives += 1,
                (None, _) => {}
            }
        }
        confusion
    }

    /// The number of wrong predictions.
    pub fn errors(&self) -> usize {
        self.false_positives + self.false_negatives
    }

    /// The number of labelled strings.
    pub fn total(&self) -> usize {
        self.errors() + self.true_positives + self.true_negatives
    }

    /// The share of right predictions; not a number if there are no labelled strings.
    pub fn accuracy(&self) -> f64 {
        (self.total() - self.errors()) as f64 / self.total() as f64
    }
}

impl Rta {
    /// The outcome of each string, in order. Symbols are matched by their text.
    pub fn classify<'s>(&self, sample: &'s Sample) -> impl Iterator<Item = Outcome<'s>> {
        let symbols: Vec<_> = sample.symbols().map(|name| self.symbol_index(name).ok_or(name)).collect();
        sample.examples().map(move |example| {
            let step = |state, event: &Event| {
                Ok(self.step(state, Event { symbol: symbols[event.symbol as usize]?, ..*event }))
            };
            match example.events.iter().try_fold(0, step) {
                Ok(state) if self.is_accepting(state) => Outcome::Accepted(state),
                Ok(state) => Outcome::Rejected(state),
                Err(name) => Outcome::UnknownSymbol(name),
            }
        })
    }

    /// Compares the outcomes with the sample's labels.
    pub fn evaluate(&self, sample: &Sample) -> Confusion {
        Confusion::of(sample, self.classify(sample).map(Outcome::is_accepted))
    }
}
