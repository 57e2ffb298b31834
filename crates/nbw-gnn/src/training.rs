//! The state of a run of training between epochs, and checkpoints.

mod run;

use std::path::Path;

use nbw_datasets::Provenance;
use nbw_datasets::container::{Format, invalid};
use serde::{Deserialize, Serialize};

pub use self::run::Event;
use crate::{Epoch, GnnError, Matrix, Model, Schedule, Settings};

const CHECKPOINT: Format = Format { name: "checkpoint", magic: b"NBW-CKPT", version: 1 };

/// A run of training. It is whole after each epoch, so it can be saved and resumed with the same result.
///
/// One seed gives one model on a given backend, kind of CPU and number of threads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training {
    settings: Settings,
    data: Vec<Provenance>,
    /// A hash of the examples, once training has begun.
    examples: Option<u64>,
    current: Model,
    moments: [Vec<Matrix>; 2],
    best: Model,
    best_score: f64,
    history: Vec<Epoch>,
}

impl Training {
    /// Prepares to train `model`, which may be trained already.
    pub fn new(model: Model, settings: Settings) -> Result<Self, GnnError> {
        let zeros: Vec<_> = model
            .weights
            .iter()
            .map(|matrix| Matrix { columns: matrix.columns, values: vec![0.0; matrix.values.len()] })
            .collect();
        let moments = [zeros.clone(), zeros];
        let training = Self {
            settings,
            data: Vec::new(),
            examples: None,
            best: model.clone(),
            current: model,
            moments,
            best_score: -1.0,
            history: Vec::new(),
        };
        training.check().map(|()| training)
    }

    /// Records in the model where the examples come from.
    pub fn with_provenance(self, data: Vec<Provenance>) -> Self {
        Self { data, ..self }
    }

    /// Moves the end of the run. That needs a constant learning rate, since a decaying one was planned for the old end.
    pub fn set_epochs(&mut self, epochs: usize) -> Result<(), GnnError> {
        if epochs != self.settings.epochs && self.settings.schedule != Schedule::Constant {
            return Err(GnnError::Invalid(format!(
                "this run's learning rate decays over {} epochs, which cannot change",
                self.settings.epochs
            )));
        }
        if epochs < self.history.len() {
            return Err(GnnError::Invalid(format!("this run has had {} epochs already", self.history.len())));
        }
        Settings { epochs, ..self.settings }.check()?;
        self.settings.epochs = epochs;
        self.best
            .origins
            .iter_mut()
            .skip(self.current.origins.len())
            .for_each(|origin| origin.settings.epochs = epochs);
        Ok(())
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the run began with `model`, judged by its architecture, seed and earlier training.
    pub fn began_with(&self, model: &Model) -> bool {
        (model.architecture, model.seed, &model.origins)
            == (self.current.architecture, self.current.seed, &self.current.origins)
    }

    /// The finished epochs.
    pub fn history(&self) -> &[Epoch] {
        &self.history
    }

    /// The model of the best epoch so far, or before the first the one that was given.
    pub fn best(&self) -> &Model {
        &self.best
    }

    /// Writes a checkpoint. A failure leaves an earlier one whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), GnnError> {
        Ok(CHECKPOINT.save(path.as_ref(), |writer| writer.write(self))?)
    }

    /// Reads a checkpoint.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, GnnError> {
        Ok(CHECKPOINT.load(path.as_ref(), |reader| {
            let training: Self = reader.read()?;
            training.check().map(|()| training).map_err(invalid)
        })?)
    }

    fn check(&self) -> Result<(), GnnError> {
        self.settings.check()?;
        self.current.check()?;
        let fits = self.moments.iter().all(|moments| self.current.fits(moments));
        if fits {
            self.best.check()
        } else {
            Err(GnnError::Invalid("Adam's moments do not fit the architecture".into()))
        }
    }
}
