//! The kernels for backends whose tensors the CPU reads. Matrix products are the backend's own.

use std::borrow::Cow;
use std::sync::Arc;

use burn::backend::{Flex, NdArray};
use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData, TensorPrimitive};

use super::{AdamStep, Kernels, loops};
use crate::batch::Csr;
use crate::ops::Activation;

/// Marks a backend whose sparse operations run on the CPU. `impl Host for MyBackend {}` is enough.
pub trait Host: Backend<FloatElem = f32> {
    /// The values of a tensor, row by row, if they can be had without a copy.
    fn borrow(_tensor: &Self::FloatTensorPrimitive) -> Option<&[f32]> {
        None
    }
}

impl Host for NdArray {}

impl Host for Flex {
    fn borrow(tensor: &Self::FloatTensorPrimitive) -> Option<&[f32]> {
        tensor.as_slice()
    }
}

/// Keeps a tensor's storage at hand.
struct Values<B: Host>(B::FloatTensorPrimitive);

impl<B: Host> Values<B> {
    fn of(tensor: Tensor<B, 2>) -> Self {
        Self(tensor.into_primitive().tensor())
    }

    fn get(&self) -> Cow<'_, [f32]> {
        B::borrow(&self.0).map_or_else(
            || into_vec(Tensor::<B, 2>::from_primitive(TensorPrimitive::Float(self.0.clone()))).into(),
            Cow::from,
        )
    }
}

/// Takes the storage over if nothing else shares it.
fn into_vec<B: Host>(tensor: Tensor<B, 2>) -> Vec<f32> {
    tensor.into_data().into_vec().expect("the backend's elements are f32")
}

fn from_vec<B: Host>(values: Vec<f32>, width: usize, device: &B::Device) -> Tensor<B, 2> {
    let shape = [values.len() / width, width];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Changes a tensor's values, in place if nothing else shares them.
fn edited<B: Host>(tensor: Tensor<B, 2>, edit: impl FnOnce(&mut [f32])) -> Tensor<B, 2> {
    let device = tensor.device();
    let mut data = tensor.into_data();
    edit(data.as_mut_slice().expect("the backend's elements are f32"));
    Tensor::from_data(data, &device)
}

fn without_biases<B: Host>(weights: Tensor<B, 2>) -> Tensor<B, 2> {
    let inputs = weights.dims()[0] - 1;
    weights.narrow(0, 0, inputs)
}

impl<B: Host> Kernels for B {
    const IS_HOST: bool = true;
    type Buffer = Arc<Vec<u32>>;

    fn upload(buffer: Vec<u32>, _: &B::Device) -> Self::Buffer {
        Arc::new(buffer)
    }

    fn sparse_product(
        x: Tensor<B, 2>,
        buffer: &Self::Buffer,
        matrix: Csr,
        width: usize,
        activation: Activation,
    ) -> Tensor<B, 2> {
        let device = x.device();
        from_vec(loops::sparse_product(&Values::of(x).get(), buffer, matrix, width, activation.floor()), width, &device)
    }

    fn sparse_max(
        x: Tensor<B, 2>,
        buffer: &Self::Buffer,
        matrix: Csr,
        slots: usize,
        with_sources: bool,
    ) -> (Tensor<B, 2>, Option<Tensor<B, 2>>) {
        let (device, width) = (x.device(), x.dims()[1]);
        let kernel = if with_sources { loops::sparse_max::<true> } else { loops::sparse_max::<false> };
        let [output, sources] = kernel(&Values::of(x).get(), buffer, matrix, width, slots);
        (from_vec(output, slots * width, &device), with_sources.then(|| from_vec(sources, slots * width, &device)))
    }

    fn sparse_max_backward(
        gradient: Tensor<B, 2>,
        sources: Tensor<B, 2>,
        buffer: &Self::Buffer,
        transposed: Csr,
        width: usize,
    ) -> Tensor<B, 2> {
        let device = gradient.device();
        from_vec(
            loops::sparse_max_backward(
                &Values::of(gradient).get(),
                &Values::of(sources).get(),
                buffer,
                transposed,
                width,
            ),
            width,
            &device,
        )
    }

    fn affine(x: Tensor<B, 2>, weights: Tensor<B, 2>, biases: usize, activation: Activation) -> Tensor<B, 2> {
        let [inputs, outputs] = [x.dims()[1], weights.dims()[1]];
        let changed = if activation == Activation::None { biases } else { outputs };
        let product = x.matmul(without_biases(weights.clone()));
        edited(product, |values| {
            loops::add_biases(
                values,
                outputs,
                &Values::of(weights).get()[inputs * outputs..][..changed],
                activation.floor(),
            )
        })
    }

    fn affine_input_gradient(gradient: Tensor<B, 2>, weights: Tensor<B, 2>) -> Tensor<B, 2> {
        gradient.matmul(without_biases(weights).transpose())
    }

    fn affine_weight_gradient(gradient: Tensor<B, 2>, x: Tensor<B, 2>, biases: usize) -> Tensor<B, 2> {
        let (device, outputs) = (x.device(), gradient.dims()[1]);
        let mut sums = vec![0.0; outputs];
        loops::add_rows(&mut sums[..biases], &Values::of(gradient.clone()).get(), outputs);
        from_vec([&*Values::of(x.transpose().matmul(gradient)).get(), &sums].concat(), outputs, &device)
    }

    fn relu_gradient(gradient: Tensor<B, 2>, output: Tensor<B, 2>) -> Tensor<B, 2> {
        edited(gradient, |gradient| loops::mask(gradient, &Values::of(output).get()))
    }

    fn normalise([first, second, last]: [Tensor<B, 2>; 3]) -> (Tensor<B, 2>, Tensor<B, 2>) {
        let (device, width, mut scales) = (last.device(), last.dims()[1], Vec::new());
        let output = edited(last, |values| {
            scales = loops::normalise(values, [&Values::of(first).get(), &Values::of(second).get()], width)
        });
        (output, from_vec(scales, 1, &device))
    }

    fn normalise_backward(gradient: Tensor<B, 2>, output: Tensor<B, 2>, scales: Tensor<B, 2>) -> Tensor<B, 2> {
        let width = gradient.dims()[1];
        edited(gradient, |gradient| {
            loops::normalise_backward(gradient, &Values::of(output).get(), &Values::of(scales).get(), width)
        })
    }

    fn loss_gradient(logits: Tensor<B, 2>, buffer: &Self::Buffer, targets: usize) -> Tensor<B, 2> {
        edited(logits, |logits| {
            for (row, &[class, weight]) in logits.as_chunks_mut::<2>().0.iter_mut().zip(buffer[targets..].as_chunks().0)
            {
                // Bounded so that a sure answer's gradient is no subnormal number.
                let error = f32::from_bits(weight)
                    * ((1.0 + (row[0] - row[1]).clamp(-20.0, 20.0).exp()).recip() - class as f32);
                *row = [-error, error];
            }
        })
    }

    fn adam(state: [Tensor<B, 2>; 3], gradient: Tensor<B, 2>, step: AdamStep) -> [Tensor<B, 2>; 3] {
        let device = gradient.device();
        let mut state = state.map(Tensor::into_data);
        loops::adam(
            state.each_mut().map(|data| data.as_mut_slice().expect("the backend's elements are f32")),
            &Values::of(gradient).get(),
            step,
        );
        state.map(|data| Tensor::from_data(data, &device))
    }
}
