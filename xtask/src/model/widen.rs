//! A fixpoint network of twice the width that computes the same (Chen, Goodfellow and Shlens, "Net2Net", 2016).

use nbw_gnn::{Fixpoint, Matrix, Model};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// How unevenly two twins share a weight. They would never part if they shared it evenly.
const UNEVENNESS: f32 = 0.05;

/// `narrow` as a network of the shape `wide`. Each feature gets a twin, which leaves means, variances and maxima alone.
pub fn widened(narrow: &Model, wide: Fixpoint) -> anyhow::Result<Model> {
    let (width, last) = (narrow.architecture().width(), narrow.weights().len() - 1);
    anyhow::ensure!(wide.width == 2 * width, "the width can only double");
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let widen = |(layer, matrix): (usize, &Matrix)| {
        let copies = if layer == last { 1 } else { 2 };
        let rows: Vec<Vec<f32>> = matrix.values.chunks(matrix.columns).map(|row| row.repeat(copies)).collect();
        let (biases, weights) = rows.split_last().expect("a layer has biases");
        let values = if layer == 0 {
            weights.concat()
        } else {
            weights.chunks(width).flat_map(|of_one_input| shared_by_twins(&of_one_input.concat(), &mut rng)).collect()
        };
        Matrix { columns: copies * matrix.columns, values: [&values[..], biases].concat() }
    };
    let weights = narrow.weights().iter().enumerate().map(widen).collect();
    Ok(Model::new(nbw_gnn::Architecture::Fixpoint(wide), 0)?.with_weights(weights)?)
}

/// Two lists, one after the other, that add up to `weights`.
fn shared_by_twins(weights: &[f32], rng: &mut ChaCha8Rng) -> Vec<f32> {
    let first: Vec<f32> =
        weights.iter().map(|weight| weight / 2.0 + rng.random_range(-UNEVENNESS..UNEVENNESS)).collect();
    let second = weights.iter().zip(&first).map(|(weight, first)| weight - first);
    first.iter().copied().chain(second).collect()
}

#[cfg(test)]
mod tests {
    use nbw_datasets::{Dataset, Preset, Recipe};
    use nbw_gnn::{Architecture, Device};

    use super::*;

    #[test]
    fn widening_keeps_the_predictions() {
        let shape = Fixpoint { width: 8, ..Fixpoint::default() };
        let narrow = Model::new(Architecture::Fixpoint(shape), 1).unwrap();
        let dataset = Dataset::build(&Recipe::new(Preset::Er, 20)).unwrap();
        let automata: Vec<_> = dataset.items().iter().map(|item| &item.automaton).collect();
        let [before, after] = [&narrow, &widened(&narrow, Fixpoint { width: 16, ..shape }).unwrap()]
            .map(|model| model.predictor(Device::Cpu).unwrap().predict(&automata).unwrap());
        for (before, after) in before.iter().zip(after) {
            assert!((before.probability_universal - after.probability_universal).abs() < 1e-4);
        }
    }
}
