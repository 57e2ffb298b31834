//! `model train`: a narrow network learns first, and then goes on at twice the width on other data.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use nbw_datasets::{Provenance, Split};
use nbw_gnn::{Architecture, Device, Event, Fixpoint, Model, Readout, Settings, Training};

use super::data::{self, Mixture};
use super::widen::widened;
use crate::report::percent;

#[derive(clap::Args)]
pub struct Train {
    /// Where the network runs
    #[arg(long, default_value_t)]
    device: Device,
    /// The model file; the checkpoints of the two stages lie beside it until training ends
    #[arg(long, default_value = "crates/nbw-gnn/built-in.model")]
    out: PathBuf,
    /// The number of automata in the first stage, roughly; the second has half as many again
    #[arg(long, default_value_t = 1_200_000)]
    size: usize,
    /// Passes over them in the first stage; the second has a third as many
    #[arg(long, default_value_t = 6)]
    epochs: usize,
    /// Automata in one step
    #[arg(long, default_value_t = 128)]
    batch_size: usize,
    /// The features of a state in the first stage; the second has twice as many
    #[arg(long, default_value_t = 64)]
    width: usize,
}

struct Stage {
    mixture: Mixture,
    size: usize,
    epochs: usize,
    learning_rate: f32,
}

impl Train {
    pub fn run(self) -> anyhow::Result<()> {
        self.device.check()?;
        let checkpoints = ["1.checkpoint", "2.checkpoint"].map(|ending| self.out.with_extension(ending));
        let narrow = Fixpoint { width: self.width, training_rounds: (14, 26), rounds: 32, ..Fixpoint::default() };
        let first = Stage { mixture: data::FIRST, size: self.size, epochs: self.epochs, learning_rate: 0.002 };
        let model = self.stage(first, Model::new(Architecture::Fixpoint(narrow), 0)?, &checkpoints[0])?;

        let wide = Fixpoint { width: 2 * self.width, readout: Readout::InitialOnFewLetters, ..narrow };
        let (size, epochs) = (self.size * 3 / 2, self.epochs.div_ceil(3));
        let second = Stage { mixture: data::SECOND, size, epochs, learning_rate: 0.001 };
        self.stage(second, widened(&model, wide)?, &checkpoints[1])?.save(&self.out)?;
        Ok(checkpoints.iter().try_for_each(std::fs::remove_file)?)
    }

    fn stage(&self, stage: Stage, start: Model, checkpoint: &Path) -> anyhow::Result<Model> {
        let Stage { mixture, size, epochs, learning_rate } = stage;
        let defaults = Settings::for_architecture(start.architecture());
        let settings = Settings { epochs, batch_size: self.batch_size, learning_rate, ..defaults };
        let training =
            if checkpoint.exists() { Training::load(checkpoint)? } else { Training::new(start.clone(), settings)? };
        let is_same_run = *training.settings() == settings && training.began_with(&start);
        anyhow::ensure!(is_same_run, "{} has other settings", checkpoint.display());
        if training.history().len() == epochs {
            return Ok(training.best().clone());
        }
        let command = format!("cargo xtask model train --size {}", self.size);
        let mut training = training.with_provenance(vec![Provenance::Collected(vec![command])]);

        let began = Instant::now();
        let (train, validation) =
            (mixture.examples(size, Split::Train)?, mixture.examples(size / 200, Split::Validation)?);
        let states: usize = train.iter().map(|example| example.automaton().state_count()).sum();
        eprintln!("{} automata with {states} states in {:.0?}", train.len(), began.elapsed());
        let mut saved = Ok(());
        let trained = training.run_with_progress(&train, &validation, self.device, |event| {
            if let Event::Epoch(training) = event
                && let Some(epoch) = training.history().last()
            {
                let (train, validation) = (percent(epoch.train_accuracy), percent(epoch.validation_accuracy));
                eprintln!(
                    "epoch {}: loss {:.4}, training {train}%, validation {validation}%, {:.1} s",
                    epoch.epoch, epoch.loss, epoch.seconds
                );
                saved = training.save(checkpoint);
            }
            if saved.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        saved.and(trained)?;
        Ok(training.best().clone())
    }
}
