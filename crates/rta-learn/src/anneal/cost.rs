//! The description length that the search minimises, in nats.

use crate::{Example, Rta};

/// That of the Krichevsky-Trofimov code.
const PSEUDO_COUNT: f64 = 0.5;

/// The lengths of the labels of one state and of an automaton's structure, for a sample of a given size.
pub struct Coder {
    /// ln of the rising factorials of the prior's pseudo-count, and of twice it.
    one_label: Vec<f64>,
    both_labels: Vec<f64>,
    ln_factorial: Vec<f64>,
    /// The cost of saying where a split lies.
    position: f64,
}

impl Coder {
    pub fn new(strings: usize) -> Self {
        Self {
            one_label: ln_rising(PSEUDO_COUNT, strings + 1),
            both_labels: ln_rising(2.0 * PSEUDO_COUNT, strings + 1),
            ln_factorial: ln_rising(1.0, super::lanes::STATES),
            position: (strings.max(2) as f64).ln() / 2.0,
        }
    }

    /// The Beta-Bernoulli code of the labels that end in one state.
    pub fn labels(&self, [negative, positive]: [u32; 2]) -> f64 {
        let (negative, positive) = (negative as usize, positive as usize);
        self.both_labels[negative + positive] - self.one_label[negative] - self.one_label[positive]
    }

    /// What one more negative or positive label would add to a state's code.
    pub fn prices(&self, [negative, positive]: [u32; 2]) -> [f64; 2] {
        [[negative + 1, positive], [negative, positive + 1]]
            .map(|more| self.labels(more) - self.labels([negative, positive]))
    }

    /// Names a target for each row that the sample uses and each split, up to the numbering of the states.
    pub fn structure(&self, states: usize, rows: usize, splits: usize) -> f64 {
        (rows + splits) as f64 * (states as f64).ln() - self.ln_factorial[states - 1] + splits as f64 * self.position
    }
}

/// How many negative and positive strings end in each state.
pub fn final_counts(model: &Rta, examples: &[Example]) -> Vec<[u32; 2]> {
    let mut counts = vec![[0; 2]; model.states().len()];
    for example in examples {
        counts[model.walk(0, example.events) as usize][usize::from(example.label == Some(true))] += 1;
    }
    counts
}

/// An automaton, measured by running every string.
#[derive(Clone)]
pub struct Candidate {
    pub rta: Rta,
    pub cost: f64,
    pub errors: usize,
}

impl Candidate {
    /// Gives each state of `model` the label of its majority.
    pub fn new(model: &Rta, examples: &[Example], coder: &Coder) -> Self {
        let (mut states, symbols) = (model.states().to_vec(), model.symbols().len());
        let (mut counts, mut is_live) = (vec![[0; 2]; states.len()], vec![false; states.len()]);
        let mut is_used = vec![false; states.len() * symbols];
        for example in examples {
            let last = example.events.iter().fold(0, |state, &event| {
                is_live[state as usize] = true;
                is_used[state as usize * symbols + event.symbol as usize] = true;
                model.step(state, event)
            });
            is_live[last as usize] = true;
            counts[last as usize][usize::from(example.label == Some(true))] += 1;
        }
        let used = || model.states().iter().flat_map(|state| &state.rows).zip(&is_used).filter(|row| *row.1);
        let splits = used().map(|(row, _)| row.bounds.len()).sum();
        let structure = coder.structure(is_live.iter().filter(|&&is_live| is_live).count(), used().count(), splits);
        states.iter_mut().zip(&counts).for_each(|(state, [negative, positive])| state.accepting = positive > negative);
        Self {
            rta: Rta::assemble(model.symbols(), states),
            cost: structure + counts.iter().map(|&counts| coder.labels(counts)).sum::<f64>(),
            errors: counts.iter().map(|&[negative, positive]| negative.min(positive) as usize).sum(),
        }
    }
}

fn ln_rising(base: f64, count: usize) -> Vec<f64> {
    let mut sums = vec![0.0];
    (0..count).for_each(|index| sums.push(sums[index] + (base + index as f64).ln()));
    sums
}
