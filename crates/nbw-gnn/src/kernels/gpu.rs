//! The kernels for CubeCL backends: CUDA, and wgpu.
//!
//! No kernel uses atomics or tensor cores, so results are reproducible and in full `f32`. Each launch is unchecked:
//! the sizes that a kernel gets are those of its arrays, and a batch's matrices name only rows that exist.
#![expect(unsafe_code)]

mod matmul;
mod rows;
mod sparse;

use burn::tensor::{DType, Tensor, TensorPrimitive};
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{BoolElement, CubeBackend, CubeRuntime};
use cubecl::bytes::Bytes;
use cubecl::prelude::*;

use self::matmul::Product;
use super::{AdamStep, Kernels};
use crate::batch::Csr;
use crate::ops::Activation;

type Gpu<R, Bool> = CubeBackend<R, f32, i32, Bool>;

/// A matrix on the device whose rows follow each other without padding.
#[derive(Clone)]
struct Dense<R: CubeRuntime> {
    tensor: CubeTensor<R>,
    rows: usize,
    columns: usize,
}

impl<R: CubeRuntime> Dense<R> {
    fn of<Bool: BoolElement>(tensor: Tensor<Gpu<R, Bool>, 2>) -> Self {
        let [rows, columns] = tensor.dims();
        Self { tensor: into_contiguous(tensor.into_primitive().tensor()), rows, columns }
    }

    /// An uninitialised matrix on the same device.
    fn beside(&self, rows: usize, columns: usize) -> Self {
        let CubeTensor { client, device, .. } = &self.tensor;
        let handle = client.empty(rows * columns * size_of::<f32>());
        Self {
            tensor: CubeTensor::new_contiguous(
                client.clone(),
                device.clone(),
                [rows, columns].into(),
                handle,
                DType::F32,
            ),
            rows,
            columns,
        }
    }

    fn like(&self) -> Self {
        self.beside(self.rows, self.columns)
    }

    fn size(&self) -> usize {
        self.rows * self.columns
    }

    fn client(&self) -> &ComputeClient<R> {
        &self.tensor.client
    }

    fn argument(&self) -> ArrayArg<R> {
        // SAFETY: the handle holds this many values.
        unsafe { ArrayArg::from_raw_parts(self.tensor.handle.clone(), self.size()) }
    }

    /// A grid with a unit for each value.
    fn grid(&self) -> (CubeCount, CubeDim) {
        grid(self.client(), self.size())
    }

    fn into_tensor<Bool: BoolElement>(self) -> Tensor<Gpu<R, Bool>, 2> {
        Tensor::from_primitive(TensorPrimitive::Float(self.tensor))
    }
}

const CUBE_UNITS: usize = 256;

fn grid<R: CubeRuntime>(client: &ComputeClient<R>, units: usize) -> (CubeCount, CubeDim) {
    let dimensions = CubeDim::new_1d(CUBE_UNITS as u32);
    (cubecl::calculate_cube_count_elemwise(client, units, dimensions), dimensions)
}

impl<R: CubeRuntime, Bool: BoolElement> Kernels for Gpu<R, Bool> {
    const IS_HOST: bool = false;
    type Buffer = CubeTensor<R>;

    fn upload(buffer: Vec<u32>, device: &R::Device) -> CubeTensor<R> {
        let (client, length) = (R::client(device), buffer.len());
        let handle = client.create(Bytes::from_elems(buffer));
        CubeTensor::new_contiguous(client, device.clone(), [length].into(), handle, DType::U32)
    }

    fn sparse_product(
        x: Tensor<Self, 2>,
        buffer: &CubeTensor<R>,
        matrix: Csr,
        width: usize,
        activation: Activation,
    ) -> Tensor<Self, 2> {
        sparse::product(&Dense::of(x), buffer, matrix, width, activation.floor()).into_tensor()
    }

    fn sparse_max(
        x: Tensor<Self, 2>,
        buffer: &CubeTensor<R>,
        matrix: Csr,
        slots: usize,
        with_sources: bool,
    ) -> (Tensor<Self, 2>, Option<Tensor<Self, 2>>) {
        let [output, sources] = sparse::max(&Dense::of(x), buffer, matrix, slots, with_sources);
        (output.into_tensor(), with_sources.then(|| sources.into_tensor()))
    }

    fn sparse_max_backward(
        gradient: Tensor<Self, 2>,
        sources: Tensor<Self, 2>,
        buffer: &CubeTensor<R>,
        transposed: Csr,
        width: usize,
    ) -> Tensor<Self, 2> {
        sparse::max_backward(&Dense::of(gradient), &Dense::of(sources), buffer, transposed, width).into_tensor()
    }

    fn affine(x: Tensor<Self, 2>, weights: Tensor<Self, 2>, _: usize, activation: Activation) -> Tensor<Self, 2> {
        Product::Affine { floor: activation.floor() }.of(&Dense::of(x), &Dense::of(weights)).into_tensor()
    }

    fn affine_input_gradient(gradient: Tensor<Self, 2>, weights: Tensor<Self, 2>) -> Tensor<Self, 2> {
        Product::InputGradient.of(&Dense::of(gradient), &Dense::of(weights)).into_tensor()
    }

    fn affine_weight_gradient(gradient: Tensor<Self, 2>, x: Tensor<Self, 2>, biases: usize) -> Tensor<Self, 2> {
        Product::WeightGradient { biases }.of(&Dense::of(x), &Dense::of(gradient)).into_tensor()
    }

    fn relu_gradient(gradient: Tensor<Self, 2>, output: Tensor<Self, 2>) -> Tensor<Self, 2> {
        rows::relu_gradient(&Dense::of(gradient), &Dense::of(output)).into_tensor()
    }

    fn normalise(terms: [Tensor<Self, 2>; 3]) -> (Tensor<Self, 2>, Tensor<Self, 2>) {
        rows::normalise(terms.map(Dense::of)).map(Dense::into_tensor).into()
    }

    fn normalise_backward(
        gradient: Tensor<Self, 2>,
        output: Tensor<Self, 2>,
        scales: Tensor<Self, 2>,
    ) -> Tensor<Self, 2> {
        rows::normalise_backward([gradient, output, scales].map(Dense::of)).into_tensor()
    }

    fn loss_gradient(logits: Tensor<Self, 2>, buffer: &CubeTensor<R>, targets: usize) -> Tensor<Self, 2> {
        rows::loss_gradient(&Dense::of(logits), buffer, targets).into_tensor()
    }

    fn adam(state: [Tensor<Self, 2>; 3], gradient: Tensor<Self, 2>, step: AdamStep) -> [Tensor<Self, 2>; 3] {
        rows::adam(state.map(Dense::of), &Dense::of(gradient), step).map(Dense::into_tensor)
    }
}
