//! Graph neural networks that predict whether a Büchi automaton is universal.
//!
//! A prediction is a guess. For a verdict, use `nbw-complement`.
//!
//! ```
//! use nbw_gnn::nbw_datasets::{Dataset, Preset, Recipe, Split};
//! use nbw_gnn::{Architecture, Device, Example, Model, Settings, Training};
//!
//! let train = Dataset::build(&Recipe::new(Preset::Er, 1000))?;
//! let validation = Dataset::build(&Recipe::new(Preset::Er, 200).with_split(Split::Validation))?;
//!
//! let architecture = Architecture::RGCN;
//! let settings = Settings { epochs: 3, ..Settings::for_architecture(&architecture) };
//! let mut training = Training::new(Model::new(architecture, 0)?, settings)?;
//! let examples = Example::for_training(train.items(), &architecture);
//! training.run(&examples, &Example::all(validation.items()), Device::Cpu)?;
//!
//! let predictor = training.best().predictor(Device::Cpu)?;
//! let guesses = predictor.predict(&[&validation.items()[0].automaton])?;
//! assert!((0.0..=1.0).contains(&guesses[0].probability_universal));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Model`] is plain numbers and runs on any [`Device`]. Networks and the training loop are generic over Burn's
//! `Backend`: see [`Kernels`].

mod architecture;
mod batch;
pub mod chart;
mod confusion;
mod device;
mod error;
mod example;
mod history;
mod kernels;
mod model;
mod network;
mod ops;
mod predictor;
mod restriction;
mod settings;
mod spelling;
mod stepper;
mod training;

pub use architecture::{Aggregation, Architecture, Fixpoint, Readout};
pub use confusion::Confusion;
pub use device::Device;
pub use error::GnnError;
pub use example::Example;
pub use history::{Epoch, write_curves, write_history};
pub use kernels::{Host, Kernels};
pub use model::{Matrix, Model, Origin};
pub use predictor::{Prediction, Predictor};
pub use restriction::restricted_to;
pub use settings::{Schedule, Settings};
pub use spelling::spelled_in_binary;
pub use training::{Event, Training};
pub use {nbw_core, nbw_datasets};
