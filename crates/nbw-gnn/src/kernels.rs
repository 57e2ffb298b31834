//! The few operations that the networks spend their time in, once for host memory and once for GPUs.

#[cfg(any(feature = "cuda", feature = "wgpu"))]
mod gpu;
mod host;
mod loops;

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;

pub use self::host::Host;
use crate::batch::Csr;
use crate::ops::Activation;

pub(crate) const NORM_EPSILON: f32 = 1e-5;
/// PyTorch's value. Burn's Adam has 1e-5.
pub(crate) const ADAM_EPSILON: f32 = 1e-8;

/// One step of Adam, with its bias corrections folded in.
#[derive(Clone, Copy)]
pub struct AdamStep {
    pub betas: (f32, f32),
    /// The learning rate, divided by `1 − β₁ᵗ`.
    pub rate: f32,
    /// `1 / √(1 − β₂ᵗ)`.
    pub correction: f32,
}

/// A Burn backend that the networks run on: a CubeCL backend, or any other that is marked as a [`Host`].
///
/// The methods are the crate's own business.
pub trait Kernels: Backend<FloatElem = f32> {
    #[doc(hidden)]
    /// Whether work is divided among threads, rather than queued by one.
    const IS_HOST: bool;

    #[doc(hidden)]
    /// A batch's buffer, on the device.
    type Buffer: Clone + Send + Sync + std::fmt::Debug + 'static;

    #[doc(hidden)]
    fn upload(buffer: Vec<u32>, device: &Self::Device) -> Self::Buffer;

    #[doc(hidden)]
    /// `matrix · x`, with the values of `x` read as rows of `width`.
    fn sparse_product(
        x: Tensor<Self, 2>,
        buffer: &Self::Buffer,
        matrix: Csr,
        width: usize,
        activation: Activation,
    ) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// For each row of `matrix`, the maximum of the rows of `x` that it names, and if `with_sources` which row each
    /// value is from, or −1. `slots` rows make one row of the result, and all but the first of them are at least 0.
    fn sparse_max(
        x: Tensor<Self, 2>,
        buffer: &Self::Buffer,
        matrix: Csr,
        slots: usize,
        with_sources: bool,
    ) -> (Tensor<Self, 2>, Option<Tensor<Self, 2>>);

    #[doc(hidden)]
    fn sparse_max_backward(
        gradient: Tensor<Self, 2>,
        sources: Tensor<Self, 2>,
        buffer: &Self::Buffer,
        transposed: Csr,
        width: usize,
    ) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// `[x 1] · weights`, whose last row is 0 past the first `biases`.
    fn affine(x: Tensor<Self, 2>, weights: Tensor<Self, 2>, biases: usize, activation: Activation) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// `gradient · weightsᵀ`, without the biases.
    fn affine_input_gradient(gradient: Tensor<Self, 2>, weights: Tensor<Self, 2>) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// `[x 1]ᵀ · gradient`, with zeros past the first `biases` of the last row.
    fn affine_weight_gradient(gradient: Tensor<Self, 2>, x: Tensor<Self, 2>, biases: usize) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// `gradient` where `output` is positive, and else 0.
    fn relu_gradient(gradient: Tensor<Self, 2>, output: Tensor<Self, 2>) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// The sum with each row scaled to mean 0 and variance 1, and each row's scale.
    fn normalise(terms: [Tensor<Self, 2>; 3]) -> (Tensor<Self, 2>, Tensor<Self, 2>);

    #[doc(hidden)]
    fn normalise_backward(
        gradient: Tensor<Self, 2>,
        output: Tensor<Self, 2>,
        scales: Tensor<Self, 2>,
    ) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// The gradient of the weighted cross-entropy, with each row's class and weight from `targets` on in the buffer.
    fn loss_gradient(logits: Tensor<Self, 2>, buffer: &Self::Buffer, targets: usize) -> Tensor<Self, 2>;

    #[doc(hidden)]
    /// The next weights, first moments and second moments.
    fn adam(state: [Tensor<Self, 2>; 3], gradient: Tensor<Self, 2>, step: AdamStep) -> [Tensor<Self, 2>; 3];
}
