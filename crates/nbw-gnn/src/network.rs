//! A model on a backend.

use burn::backend::Autodiff;
use burn::tensor::{Tensor, TensorData};

use crate::architecture::Pass;
use crate::batch::Batch;
use crate::{Architecture, GnnError, Kernels, Matrix, Model, ops};

pub(crate) struct Network<B: Kernels> {
    pub architecture: Architecture,
    pub weights: Vec<Tensor<B, 2>>,
    identity: Tensor<B, 2>,
    device: B::Device,
}

pub(crate) fn upload<B: Kernels>(matrices: &[Matrix], device: &B::Device) -> Vec<Tensor<B, 2>> {
    let data =
        |Matrix { columns, values }: &Matrix| TensorData::new(values.clone(), [values.len() / columns, *columns]);
    // As one row first, since a GPU backend pads the rows of a matrix, which the kernels would have to undo.
    let tensor = |data: TensorData| {
        let shape = data.shape.clone();
        Tensor::<B, 1>::from_data(TensorData { shape: [data.num_elements()].into(), ..data }, device).reshape(shape)
    };
    matrices.iter().map(data).map(tensor).collect()
}

/// Waits for the device.
pub(crate) fn download<B: Kernels>(tensor: Tensor<B, 2>) -> Result<Matrix, GnnError> {
    let columns = tensor.dims()[1];
    let data = tensor.try_into_data().map_err(|error| GnnError::Device(format!("the device failed: {error}")))?;
    Ok(Matrix { columns, values: data.into_vec().expect("the backend's elements are f32") })
}

impl<B: Kernels> Network<B> {
    pub fn new(model: &Model, device: &B::Device) -> Self {
        let columns = model.architecture.features();
        let identity = Matrix {
            columns,
            values: (0..columns * columns).map(|index| f32::from(index % (columns + 1) == 0)).collect(),
        };
        let identity = upload(&[identity], device).remove(0);
        Self {
            architecture: model.architecture,
            weights: upload(&model.weights, device),
            identity,
            device: device.clone(),
        }
    }

    /// The embeddings and the logits.
    pub fn forward(&self, batch: Batch) -> (Tensor<B, 2>, Tensor<B, 2>) {
        let buffer = B::upload(batch.buffer, &self.device);
        self.architecture.forward(
            &Pass::<B> {
                weights: &self.weights,
                buffer: &buffer,
                layout: &batch.layout,
                identity: self.identity.clone(),
            },
            None,
        )
    }

    /// The graphs' logits, and the gradient of the loss for each weight matrix that took part.
    pub fn backward(&self, batch: Batch, rounds: Option<usize>) -> (Tensor<B, 2>, Vec<Option<Tensor<B, 2>>>) {
        let (buffer, layout) = (B::upload(batch.buffer, &self.device), &batch.layout);
        let weights: Vec<_> = self
            .weights
            .iter()
            .map(|weights| Tensor::<Autodiff<B>, 2>::from_inner(weights.clone()).require_grad())
            .collect();
        let pass =
            Pass { weights: &weights, buffer: &buffer, layout, identity: Tensor::from_inner(self.identity.clone()) };
        let (_, logits) = self.architecture.forward(&pass, rounds);
        let mut gradients = ops::loss(logits.clone(), &buffer, layout.targets).backward();
        (
            logits.inner().narrow(0, 0, layout.graphs),
            weights.iter().map(|weights| weights.grad_remove(&mut gradients)).collect(),
        )
    }
}
