//! What each epoch came to, as a table and as curves.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::chart::{Chart, Series, svg};

/// The figures of one epoch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// Its number, from 1.
    pub epoch: usize,
    /// The wall-clock time of the training pass, with batching and without validation.
    pub seconds: f64,
    /// The mean cross-entropy of the automata as they were trained on.
    pub loss: f64,
    /// The share of them that were guessed right.
    pub train_accuracy: f64,
    /// The accuracy on the validation data after the epoch.
    pub validation_accuracy: f64,
}

/// Writes a CSV table with a row for each epoch.
pub fn write_history(output: impl Write, history: &[Epoch]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(output);
    history.iter().try_for_each(|epoch| table.serialize(epoch))?;
    table.flush()
}

/// Draws the accuracies and the loss against the epoch, as SVG.
pub fn write_curves(mut output: impl Write, history: &[Epoch]) -> io::Result<()> {
    output.write_all(svg(&Epoch::charts("Training", history), 2)?.as_bytes())
}

impl Epoch {
    /// The accuracies and the loss of a run.
    pub fn charts(run: &str, history: &[Self]) -> [Chart; 2] {
        let line = |name: &str, value: fn(&Self) -> f64| {
            Series::line(name, history.iter().map(|epoch| (epoch.epoch as f64, value(epoch))))
        };
        let accuracies = vec![
            line("training", |epoch| 100.0 * epoch.train_accuracy),
            line("validation", |epoch| 100.0 * epoch.validation_accuracy),
        ];
        [
            Chart::new(format!("{run}: accuracy"), "epoch", "accuracy (%)", accuracies),
            Chart::new(format!("{run}: loss"), "epoch", "cross-entropy", vec![line("training", |epoch| epoch.loss)]),
        ]
    }
}
