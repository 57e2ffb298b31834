//! The one entry to all learners.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Budget, Exhausted, Rta, Sample, anneal, merge};

/// A learning algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Method {
    /// Simulated annealing towards the shortest description of the labels, with at most 64 states. Tolerates wrong
    /// labels. Unless the budget ends it, the result depends only on the sample, the seed and the number of threads.
    Anneal {
        /// The seed of the search.
        seed: u64,
    },
    /// Red-blue state merging with transition splits and timed evidence. The result agrees with every label.
    Paper,
    /// The paper's baseline: each event becomes its symbol, repeated `delay / step` times (rounded, halves down), and
    /// [`Method::Edsm`] learns from that. Strings that this makes equal take the label of their majority.
    Sampled {
        /// The time that one repetition stands for.
        step: f64,
    },
    /// Evidence-driven state merging on the symbols alone. The result has no splits, and agrees with every label.
    Edsm,
}

impl Default for Method {
    fn default() -> Self {
        Self::Anneal { seed: 0 }
    }
}

/// Where a learner stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The time since the call began.
    pub elapsed: Duration,
    /// The states of the best automaton so far, or of the finished part.
    pub states: usize,
    /// The share of the strings in use that this automaton gets right.
    pub explained: f64,
}

/// The result of [`learn`].
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    /// A minimal automaton over the sample's symbols.
    pub rta: Rta,
    /// What ended annealing before it converged, if anything did.
    pub stopped: Option<Exhausted>,
}

/// Why nothing was learned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LearnError {
    /// The sample has no strings.
    #[error("the sample has no strings")]
    Empty,
    /// A string has no label.
    #[error("line {line}: the string has no label, and learning needs one")]
    Unlabelled {
        /// Where the string starts.
        line: u64,
    },
    /// State merging met one string with both labels.
    #[error("lines {first} and {second} give one string opposite labels; only the default method tolerates that")]
    Contradiction {
        /// Where the earlier string starts.
        first: u64,
        /// Where the later string starts.
        second: u64,
    },
    /// The step of [`Method::Sampled`] is unusable.
    #[error("the step must be finite and above 0, but is {0}")]
    Step(f64),
    /// State merging would pass a size limit.
    #[error("this method allows at most {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// The budget ended state merging, which has no automaton until it is done.
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// Learns an automaton that accepts the strings labelled `true` and rejects the others.
///
/// Where the sample never has a symbol in some state, the automaton stays in that state. `progress` is called on the
/// calling thread, after each round of annealing or step of state merging.
pub fn learn(
    sample: &Sample,
    method: Method,
    budget: &Budget,
    mut progress: impl FnMut(Progress),
) -> Result<Learned, LearnError> {
    let clock = budget.start();
    if sample.is_empty() {
        return Err(LearnError::Empty);
    }
    if let Some(example) = sample.examples().find(|example| example.label.is_none()) {
        return Err(LearnError::Unlabelled { line: example.line });
    }
    let rta = match method {
        Method::Anneal { seed } => return Ok(anneal::learn(sample, seed, clock, &mut progress)),
        Method::Paper => merge::timed(sample, clock, &mut progress),
        Method::Sampled { step } => merge::sampled(sample, step, clock, &mut progress),
        Method::Edsm => merge::untimed(sample, clock, &mut progress),
    };
    Ok(Learned { rta: rta?.minimised(), stopped: None })
}
