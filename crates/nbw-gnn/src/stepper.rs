//! The steps of training on one backend.

use burn::tensor::Tensor;
use nbw_core::Nbw;
use rayon::prelude::*;

use crate::architecture::Target;
use crate::batch::Batch;
use crate::device::on_backend;
use crate::error::check_range;
use crate::kernels::AdamStep;
use crate::network::{Network, download, upload};
use crate::{Architecture, Device, Example, GnnError, Kernels, Matrix, Model};

/// A thread's share of a batch is not worth less than this many graphs.
const SMALLEST_SHARE: usize = 16;

/// A batch in the shares that threads work on. Their gradients add up to the batch's.
pub(crate) fn shares<B: Kernels>(architecture: &Architecture, batch: &[&Example]) -> Vec<Batch> {
    let threads = if B::IS_HOST { rayon::current_num_threads() } else { 1 };
    let size = batch.len().div_ceil(threads).max(SMALLEST_SHARE);
    batch.chunks(size).map(|share| encode(architecture, share, (batch.len() as f32).recip())).collect()
}

/// Each graph has `weight` in the loss, and its labelled states together have as much again.
fn encode(architecture: &Architecture, examples: &[&Example], weight: f32) -> Batch {
    let mut targets: Vec<_> =
        examples.iter().map(|example| Target { state: None, is_universal: example.is_universal, weight }).collect();
    for (graph, example) in examples.iter().enumerate() {
        let weight = weight / example.states.len() as f32;
        let labelled = example.graph.states().zip(&example.states);
        targets.extend(
            labelled.filter_map(|(state, &label)| {
                Some(Target { state: Some((graph, state)), is_universal: label?, weight })
            }),
        );
    }
    let graphs: Vec<&Nbw> = examples.iter().map(|example| &*example.graph).collect();
    architecture.encode(&graphs, Some(&targets))
}

/// A network with Adam's moments.
pub(crate) struct Stepper<B: Kernels> {
    network: Network<B>,
    moments: [Vec<Tensor<B, 2>>; 2],
    /// They stay on the device until the epoch ends, so that no step waits for it.
    logits: Vec<Tensor<B, 2>>,
}

impl<B: Kernels> Stepper<B> {
    pub fn new(model: &Model, moments: &[Vec<Matrix>; 2], device: &B::Device) -> Self {
        Self {
            network: Network::new(model, device),
            moments: moments.each_ref().map(|moments| upload(moments, device)),
            logits: Vec::new(),
        }
    }

    pub fn step(&mut self, shares: Vec<Batch>, rounds: Option<usize>, step: AdamStep) {
        let results: Vec<_> = shares.into_par_iter().map(|share| self.network.backward(share, rounds)).collect();
        let (logits, mut gradients): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        self.logits.extend(logits);
        let [firsts, seconds] = std::mem::take(&mut self.moments);
        for (index, ((weights, first), second)) in
            std::mem::take(&mut self.network.weights).into_iter().zip(firsts).zip(seconds).enumerate()
        {
            let state = [weights, first, second];
            let [weights, first, second] =
                match gradients.iter_mut().filter_map(|share| share[index].take()).reduce(Tensor::add) {
                    Some(gradient) => B::adam(state, gradient, step),
                    None => state,
                };
            self.network.weights.push(weights);
            self.moments[0].push(first);
            self.moments[1].push(second);
        }
    }

    /// The two logits of each graph since the last call. Waits for the device.
    pub fn take_logits(&mut self) -> Result<Vec<f32>, GnnError> {
        Ok(download(Tensor::cat(std::mem::take(&mut self.logits), 0))?.values)
    }

    /// The weights and the moments.
    pub fn download(&self) -> Result<(Vec<Matrix>, [Vec<Matrix>; 2]), GnnError> {
        let all = |tensors: &[Tensor<B, 2>]| tensors.iter().cloned().map(download).collect::<Result<Vec<_>, _>>();
        Ok((all(&self.network.weights)?, [all(&self.moments[0])?, all(&self.moments[1])?]))
    }
}

impl Model {
    /// The two logits of each example, and the gradient of their mean loss in the shape of [`Self::weights`], for
    /// comparing devices and other implementations.
    pub fn gradients(&self, examples: &[Example], device: Device) -> Result<(Matrix, Vec<Matrix>), GnnError> {
        self.check()?;
        check_range("the number of examples", examples.len(), 1 << 16)?;
        let batch = encode(&self.architecture, &Vec::from_iter(examples), (examples.len() as f32).recip());
        on_backend!(device, B => {
            let (logits, gradients) = Network::<B>::new(self, &Default::default()).backward(batch, None);
            Ok((download(logits)?, gradients.into_iter().flatten().map(download).collect::<Result<_, _>>()?))
        })
    }
}
