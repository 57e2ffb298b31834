//! The settings of a run of training.

use serde::{Deserialize, Serialize};

use crate::error::check_range;
use crate::kernels::AdamStep;
use crate::{Architecture, GnnError};

/// How the learning rate changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Schedule {
    /// Not at all.
    Constant,
    /// Up from 0 over the first twentieth of all steps, then linearly down to 0.
    WarmUpAndDecay,
}

/// How a network is trained, with Adam on the cross-entropy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The passes over the data.
    pub epochs: usize,
    /// The automata of one step.
    pub batch_size: usize,
    /// The highest learning rate.
    pub learning_rate: f32,
    /// How it changes.
    pub schedule: Schedule,
    /// The decay of Adam's two moments.
    pub betas: (f32, f32),
    /// The best model is that of the epoch with the highest mean validation accuracy over this many epochs.
    pub window: usize,
    /// The seed of the order of the data.
    pub seed: u64,
}

impl Settings {
    /// The paper's settings for its networks, and for a fixpoint network a decaying rate over 20 epochs.
    pub fn for_architecture(architecture: &Architecture) -> Self {
        let paper = Self {
            epochs: 100,
            batch_size: 128,
            learning_rate: 0.001,
            schedule: Schedule::Constant,
            betas: (0.9, 0.999),
            window: 5,
            seed: 0,
        };
        match architecture {
            Architecture::Rgcn { .. } | Architecture::Gcn { .. } => paper,
            Architecture::Fixpoint(_) => Self {
                epochs: 20,
                learning_rate: 0.003,
                schedule: Schedule::WarmUpAndDecay,
                betas: (0.9, 0.98),
                window: 1,
                ..paper
            },
        }
    }

    pub(crate) fn check(&self) -> Result<(), GnnError> {
        check_range("the number of epochs", self.epochs, 1_000_000)?;
        check_range("the batch size", self.batch_size, 1 << 16)?;
        check_range("the window", self.window, 1_000_000)?;
        if self.learning_rate > 0.0
            && self.learning_rate <= 1.0
            && [self.betas.0, self.betas.1].iter().all(|beta| (0.0..1.0).contains(beta))
        {
            return Ok(());
        }
        Err(GnnError::Invalid("the learning rate and Adam's betas must lie between 0 and 1".into()))
    }

    /// Step `number`, from 1, of `total`.
    pub(crate) fn adam_step(&self, number: usize, total: usize) -> AdamStep {
        let share = match self.schedule {
            Schedule::Constant => 1.0,
            Schedule::WarmUpAndDecay => {
                (20.0 * number as f64 / total as f64).min((total + 1 - number) as f64 / (0.95 * total as f64)).min(1.0)
            }
        };
        let correction = |beta: f32| 1.0 - f64::from(beta).powf(number as f64);
        let rate = share * f64::from(self.learning_rate) / correction(self.betas.0);
        AdamStep { betas: self.betas, rate: rate as f32, correction: correction(self.betas.1).sqrt().recip() as f32 }
    }
}
