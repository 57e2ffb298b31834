//! The layers, with and without their backward passes.

use burn::backend::Autodiff;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{self as autodiff, Backward, OpsKind};
use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorPrimitive};

use crate::Kernels;
use crate::batch::Sparse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    None,
    Relu,
}

impl Activation {
    /// The least value that it lets through.
    pub(crate) fn floor(self) -> f32 {
        if self == Self::Relu { 0.0 } else { f32::MIN }
    }

    fn backward<B: Kernels>(self, output: &Tensor<B, 2>) -> impl Fn(Tensor<B, 2>) -> Tensor<B, 2> + use<B> {
        let output = (self == Self::Relu).then(|| output.clone());
        move |gradient| match &output {
            Some(output) => B::relu_gradient(gradient, output.clone()),
            None => gradient,
        }
    }
}

/// What the architectures are written in. `B` predicts, and `Autodiff<B>` trains.
pub(crate) trait Ops: Backend {
    type Buffer;

    /// `activation([x 1] · weights)`, from `[n, inputs]` and `[inputs + 1, outputs]`. Only the first `biases` learn.
    fn dense(x: Tensor<Self, 2>, weights: Tensor<Self, 2>, biases: usize, activation: Activation) -> Tensor<Self, 2>;

    /// `activation(matrix · x)`, where `x` is read as having one row for each column of `matrix`.
    fn gather(x: Tensor<Self, 2>, buffer: &Self::Buffer, matrix: Sparse, activation: Activation) -> Tensor<Self, 2>;

    /// See [`Kernels::sparse_max`].
    fn gather_max(x: Tensor<Self, 2>, buffer: &Self::Buffer, matrix: Sparse, slots: usize) -> Tensor<Self, 2>;

    /// The layer normalisation, without gain and bias, of a sum.
    fn normalised_sum(terms: [Tensor<Self, 2>; 3]) -> Tensor<Self, 2>;
}

impl<B: Kernels> Ops for B {
    type Buffer = B::Buffer;

    fn dense(x: Tensor<B, 2>, weights: Tensor<B, 2>, biases: usize, activation: Activation) -> Tensor<B, 2> {
        B::affine(x, weights, biases, activation)
    }

    fn gather(x: Tensor<B, 2>, buffer: &Self::Buffer, matrix: Sparse, activation: Activation) -> Tensor<B, 2> {
        let width = x.shape().num_elements() / matrix.transposed.rows;
        B::sparse_product(x, buffer, matrix.forward, width, activation)
    }

    fn gather_max(x: Tensor<B, 2>, buffer: &Self::Buffer, matrix: Sparse, slots: usize) -> Tensor<B, 2> {
        B::sparse_max(x, buffer, matrix.forward, slots, false).0
    }

    fn normalised_sum(terms: [Tensor<B, 2>; 3]) -> Tensor<B, 2> {
        B::normalise(terms).0
    }
}

impl<B: Kernels> Ops for Autodiff<B> {
    type Buffer = B::Buffer;

    fn dense(x: Tensor<Self, 2>, weights: Tensor<Self, 2>, biases: usize, activation: Activation) -> Tensor<Self, 2> {
        let x_learns = x.clone().into_primitive().tensor().is_tracked();
        tracked([x, weights], |[x, weights]| {
            let output = B::affine(x.clone(), weights.clone(), biases, activation);
            let through_activation = activation.backward(&output);
            let backward = move |gradient| {
                let gradient = through_activation(gradient);
                let of_weights = B::affine_weight_gradient(gradient.clone(), x, biases);
                [x_learns.then(|| B::affine_input_gradient(gradient, weights)), Some(of_weights)]
            };
            (output, backward)
        })
    }

    fn gather(x: Tensor<Self, 2>, buffer: &Self::Buffer, matrix: Sparse, activation: Activation) -> Tensor<Self, 2> {
        tracked([x], |[x]| {
            let (buffer, shape) = (buffer.clone(), x.dims());
            let output = <B as Ops>::gather(x, &buffer, matrix, activation);
            let (width, through_activation) = (output.dims()[1], activation.backward(&output));
            let backward = move |gradient| {
                [Some(
                    B::sparse_product(
                        through_activation(gradient),
                        &buffer,
                        matrix.transposed,
                        width,
                        Activation::None,
                    )
                    .reshape(shape),
                )]
            };
            (output, backward)
        })
    }

    fn gather_max(x: Tensor<Self, 2>, buffer: &Self::Buffer, matrix: Sparse, slots: usize) -> Tensor<Self, 2> {
        tracked([x], |[x]| {
            let (buffer, width) = (buffer.clone(), x.dims()[1]);
            let (output, sources) = B::sparse_max(x, &buffer, matrix.forward, slots, true);
            (output, move |gradient| {
                [sources.map(|sources| B::sparse_max_backward(gradient, sources, &buffer, matrix.transposed, width))]
            })
        })
    }

    fn normalised_sum(terms: [Tensor<Self, 2>; 3]) -> Tensor<Self, 2> {
        tracked(terms, |terms| {
            let (output, scales) = B::normalise(terms);
            (output.clone(), move |gradient| {
                let gradient = Some(B::normalise_backward(gradient, output, scales));
                [gradient.clone(), gradient.clone(), gradient]
            })
        })
    }
}

/// A stand-in for the weighted cross-entropy of `logits`, which has its gradient. The loss itself is not needed on
/// the device.
pub(crate) fn loss<B: Kernels>(
    logits: Tensor<Autodiff<B>, 2>,
    buffer: &B::Buffer,
    targets: usize,
) -> Tensor<Autodiff<B>, 2> {
    tracked([logits], |[logits]| {
        let gradient = B::loss_gradient(logits.clone(), buffer, targets);
        (logits, move |_| [Some(gradient)])
    })
}

/// Records in Burn's graph an operation that returns its output and a function from its gradient to its inputs'.
fn tracked<B: Kernels, const N: usize, Reverse>(
    inputs: [Tensor<Autodiff<B>, 2>; N],
    forward: impl FnOnce([Tensor<B, 2>; N]) -> (Tensor<B, 2>, Reverse),
) -> Tensor<Autodiff<B>, 2>
where
    Reverse: FnOnce(Tensor<B, 2>) -> [Option<Tensor<B, 2>>; N] + Send + 'static,
{
    let inputs = inputs.map(|input| input.into_primitive().tensor());
    let nodes = inputs.each_ref().map(|input| input.node.clone());
    let (output, reverse) = forward(inputs.map(|input| tensor(input.primitive)));
    let output = output.into_primitive().tensor();
    tensor(match Reversal(reverse).prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
        OpsKind::Tracked(operation) => operation.finish((), output),
        OpsKind::UnTracked(operation) => operation.finish(output),
    })
}

fn tensor<B: Backend>(primitive: B::FloatTensorPrimitive) -> Tensor<B, 2> {
    Tensor::from_primitive(TensorPrimitive::Float(primitive))
}

struct Reversal<Reverse>(Reverse);

impl<Reverse> std::fmt::Debug for Reversal<Reverse> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Reversal")
    }
}

impl<B: Backend, const N: usize, Reverse> Backward<B, N> for Reversal<Reverse>
where
    Reverse: FnOnce(Tensor<B, 2>) -> [Option<Tensor<B, 2>>; N] + Send + 'static,
{
    type State = ();

    fn backward(self, operation: autodiff::Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let of_inputs = self.0(tensor(gradients.consume::<B>(&operation.node)));
        for (parent, gradient) in operation.parents.into_iter().zip(of_inputs) {
            if let Some((parent, gradient)) = parent.zip(gradient) {
                gradients.register::<B>(parent.id, gradient.into_primitive().tensor());
            }
        }
    }
}
