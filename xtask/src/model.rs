//! The model that ships in nbw-gnn: training it from seeds, and measuring it.

mod data;
mod evaluate;
mod logic;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use nbw_datasets::{Provenance, Split};
use nbw_gnn::{Architecture, Device, Event, Fixpoint, Model, Settings, Training};

use crate::report::percent;

#[derive(clap::Subcommand)]
pub enum ModelTask {
    /// Train it from seeds alone. A killed run goes on from its last epoch
    Train(Train),
    /// Its accuracy, calibration and time, beside baselines and the exact check
    Evaluate(evaluate::Evaluate),
}

#[derive(clap::Args)]
pub struct Train {
    /// Where the network runs
    #[arg(long, default_value_t)]
    device: Device,
    /// The model file; its checkpoint lies beside it until training ends
    #[arg(long, default_value = "crates/nbw-gnn/built-in.model")]
    out: PathBuf,
    /// The number of automata, roughly
    #[arg(long, default_value_t = 1_200_000)]
    size: usize,
    /// Passes over them
    #[arg(long, default_value_t = 6)]
    epochs: usize,
    /// Automata in one step
    #[arg(long, default_value_t = 128)]
    batch_size: usize,
    /// The features of a state
    #[arg(long, default_value_t = 64)]
    width: usize,
}

impl ModelTask {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Train(task) => task.run(),
            Self::Evaluate(task) => task.run(),
        }
    }
}

impl Train {
    fn run(self) -> anyhow::Result<()> {
        self.device.check()?;
        let architecture = Architecture::Fixpoint(Fixpoint {
            width: self.width,
            training_rounds: (14, 26),
            rounds: 32,
            ..Fixpoint::default()
        });
        let settings = Settings {
            epochs: self.epochs,
            batch_size: self.batch_size,
            learning_rate: 0.002,
            ..Settings::for_architecture(&architecture)
        };
        let checkpoint = self.out.with_extension("checkpoint");
        let mut training = if checkpoint.exists() {
            Training::load(&checkpoint)?
        } else {
            Training::new(Model::new(architecture, 0)?, settings)?
        };
        anyhow::ensure!(*training.settings() == settings, "{} has other settings", checkpoint.display());
        training = training.with_provenance(vec![Provenance::Collected(vec![format!(
            "cargo xtask model train --size {}",
            self.size
        )])]);

        let began = Instant::now();
        let (train, validation) =
            (data::examples(self.size, Split::Train)?, data::examples(self.size / 200, Split::Validation)?);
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
                saved = training.save(&checkpoint);
            }
            if saved.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        saved.and(trained)?;
        training.best().save(&self.out)?;
        Ok(std::fs::remove_file(checkpoint)?)
    }
}
