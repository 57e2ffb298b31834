//! What can be guessed without looking at an automaton's structure.

use nbw_core::Nbw;
use nbw_gnn::Confusion;

const MAX_EXAMPLES: usize = 30_000;
const STEPS: usize = 300;

type Counts = [f64; 4];

/// The states, the edges for each state and letter, the accepting share, and the share of missing letters.
fn counts(automaton: &Nbw) -> Counts {
    let states = automaton.state_count().max(1) as f64;
    let slots = states * automaton.alphabet().letter_count() as f64;
    let accepting = automaton.states().filter(|&state| automaton.is_accepting(state)).count();
    let read: usize = automaton.states().map(|state| automaton.moves_by_letter(state).count()).sum();
    [states.ln(), (automaton.edge_count() as f64 / slots).ln_1p(), accepting as f64 / states, 1.0 - read as f64 / slots]
}

/// The class that is commoner in training, and logistic regression on [`counts`].
pub struct Baselines {
    majority: bool,
    /// The mean and the deviation of each count.
    scales: [(f64, f64); 4],
    /// The last is the bias.
    weights: [f64; 5],
}

impl Baselines {
    pub fn fit<'a>(labelled: impl ExactSizeIterator<Item = (&'a Nbw, bool)>) -> Self {
        let stride = labelled.len().div_ceil(MAX_EXAMPLES).max(1);
        let examples: Vec<_> = labelled.step_by(stride).map(|(automaton, label)| (counts(automaton), label)).collect();
        let scales = std::array::from_fn(|column| {
            let values: Vec<_> = examples.iter().map(|(counts, _)| counts[column]).collect();
            (crate::report::mean(&values), crate::report::deviation(&values).max(1e-9))
        });
        let mut fitted = Self {
            majority: 2 * examples.iter().filter(|(_, label)| *label).count() > examples.len(),
            scales,
            weights: [0.0; 5],
        };
        let examples: Vec<_> =
            examples.into_iter().map(|(counts, label)| (fitted.inputs(counts), f64::from(label))).collect();
        for _ in 0..STEPS {
            let mut gradient = [0.0; 5];
            for (inputs, label) in &examples {
                let error = fitted.probability(inputs) - label;
                gradient.iter_mut().zip(inputs).for_each(|(sum, input)| *sum += error * input);
            }
            fitted
                .weights
                .iter_mut()
                .zip(gradient)
                .for_each(|(weight, sum)| *weight -= 1.5 * sum / examples.len() as f64);
        }
        fitted
    }

    fn inputs(&self, counts: Counts) -> [f64; 5] {
        std::array::from_fn(|column| {
            self.scales.get(column).map_or(1.0, |(mean, deviation)| (counts[column] - mean) / deviation)
        })
    }

    fn probability(&self, inputs: &[f64; 5]) -> f64 {
        (1.0 + (-inputs.iter().zip(self.weights).map(|(input, weight)| input * weight).sum::<f64>()).exp()).recip()
    }

    /// How the majority class does, and how the regression does.
    pub fn evaluate<'a>(&self, labelled: impl Iterator<Item = (&'a Nbw, bool)> + Clone) -> [Confusion; 2] {
        [
            Confusion::of(labelled.clone().map(|(_, label)| (label, self.majority))),
            Confusion::of(
                labelled.map(|(automaton, label)| (label, self.probability(&self.inputs(counts(automaton))) > 0.5)),
            ),
        ]
    }
}

pub fn labelled(items: &[nbw_datasets::Item]) -> impl ExactSizeIterator<Item = (&Nbw, bool)> + Clone {
    items.iter().map(|item| (&item.automaton, item.is_universal()))
}
