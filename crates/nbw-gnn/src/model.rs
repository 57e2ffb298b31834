//! A network's weights as plain numbers, and model files.

use std::io;
use std::path::Path;

use nbw_datasets::Provenance;
use nbw_datasets::container::{Format, RecordReader, invalid};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Architecture, GnnError, Settings};

const MODEL: Format = Format { name: "model", magic: b"NBWMODEL", version: 1 };

/// The weights of one layer: a row for each input, then a row of biases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    /// The length of a row.
    pub columns: usize,
    /// The rows, one after another.
    pub values: Vec<f32>,
}

/// One run of training that a model has had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The settings.
    pub settings: Settings,
    /// The datasets, as far as the caller named them.
    pub data: Vec<Provenance>,
    /// The epoch after which the weights were taken.
    pub epoch: usize,
}

/// An architecture with its weights, independent of any device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(crate) architecture: Architecture,
    pub(crate) seed: u64,
    pub(crate) origins: Vec<Origin>,
    pub(crate) weights: Vec<Matrix>,
}

impl Model {
    /// An untrained model with random weights, the same for one seed on every platform.
    pub fn new(architecture: Architecture, seed: u64) -> Result<Self, GnnError> {
        architecture.check()?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let matrices = architecture.shapes().into_iter().map(|shape| {
            let random_rows = shape.inputs + usize::from(shape.has_random_biases);
            let mut values: Vec<_> =
                (0..random_rows * shape.outputs).map(|_| rng.random_range(-shape.bound..shape.bound)).collect();
            values.resize((shape.inputs + 1) * shape.outputs, 0.0);
            Matrix { columns: shape.outputs, values }
        });
        Ok(Self { architecture, seed, origins: Vec::new(), weights: matrices.collect() })
    }

    /// The trained [`Fixpoint`](crate::Fixpoint) network that ships with the crate.
    pub fn built_in() -> Self {
        MODEL.decode(include_bytes!("../built-in.model"), Self::read).expect("the built-in model is whole")
    }

    /// The architecture.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// The runs of training that it has had, in order.
    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }

    /// The layers' weights, in order. An RGCN layer has `W₀`, `Wₐ` and `W_b` side by side, with the bias under `W₀`.
    pub fn weights(&self) -> &[Matrix] {
        &self.weights
    }

    /// The same model with other weights of the same shapes.
    pub fn with_weights(&self, weights: Vec<Matrix>) -> Result<Self, GnnError> {
        let model = Self { architecture: self.architecture, seed: self.seed, origins: self.origins.clone(), weights };
        model.check().map(|()| model)
    }

    /// Writes the model. A failure leaves an earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), GnnError> {
        Ok(MODEL.save(path.as_ref(), |writer| writer.write(self))?)
    }

    /// Reads a model, and refuses a damaged one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, GnnError> {
        Ok(MODEL.load(path.as_ref(), Self::read)?)
    }

    pub(crate) fn read(reader: &mut RecordReader) -> io::Result<Self> {
        let model: Self = reader.read()?;
        model.check().map_err(invalid)?;
        Ok(model)
    }

    /// Deserialising can make any value, so this runs before each use.
    pub(crate) fn check(&self) -> Result<(), GnnError> {
        self.architecture.check()?;
        if self.fits(&self.weights) {
            Ok(())
        } else {
            Err(GnnError::Invalid("the weights do not fit the architecture".into()))
        }
    }

    pub(crate) fn fits(&self, matrices: &[Matrix]) -> bool {
        let expected =
            self.architecture.shapes().into_iter().map(|shape| (shape.outputs, (shape.inputs + 1) * shape.outputs));
        expected.eq(matrices.iter().map(|matrix| (matrix.columns, matrix.values.len())))
            && matrices.iter().flat_map(|matrix| &matrix.values).all(|value| value.is_finite())
    }
}
