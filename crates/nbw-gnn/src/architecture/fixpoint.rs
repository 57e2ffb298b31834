//! A network shaped like the fixpoint iteration that decides universality.

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::classes::Classes;
use super::{FEATURES, Nodes, Pass, Shape, flag_row};
use crate::batch::{Layout, Packer};
use crate::ops::{Activation, Ops};

/// How a state combines its successors on one letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aggregation {
    /// The maximum of `ReLU(h)`, which is how nondeterministic choice combines languages.
    Max,
    /// The mean.
    Mean,
    /// A mean weighted, feature by feature, by a softmax of learnt scores.
    Attention,
}

/// Where the answer is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Readout {
    /// At the initial state, so that being initial need not be an input.
    Initial,
    /// From the mean of all states, with being initial as an input.
    Mean,
    /// Like `Initial`, but an automaton with more than two letters is also read on [parts](crate::restricted_to) of its
    /// alphabet, and the odds against universality are averaged. The network must have learnt from such parts.
    InitialOnFewLetters,
}

/// Repeats `h ← LayerNorm(h + input + MLP([h, maxₐ h, max_b h]))`, where `input` embeds whether a state accepts.
///
/// With the defaults, bisimilar automata get the same prediction. It is the mean of the logits for both orders of the
/// two letters, so swapping them changes nothing either. The other choices are for ablations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixpoint {
    /// The features of a state, and the hidden units of the MLP.
    pub width: usize,
    /// Each training step repeats the block a random number of times between these.
    pub training_rounds: (usize, usize),
    /// How often a prediction repeats it.
    pub rounds: usize,
    /// How successors are combined.
    pub aggregation: Aggregation,
    /// Where the answer is read.
    pub readout: Readout,
    /// Whether having a self-loop, and lying on a cycle, are inputs too.
    pub structure: bool,
    /// Whether all rounds have the same weights.
    pub shared: bool,
}

impl Default for Fixpoint {
    fn default() -> Self {
        Self {
            width: 64,
            training_rounds: (8, 14),
            rounds: 24,
            aggregation: Aggregation::Max,
            readout: Readout::Initial,
            structure: false,
            shared: true,
        }
    }
}

/// The state itself, and each letter.
const SLOTS: usize = 3;

impl Fixpoint {
    pub(super) fn is_blind_to_copies(&self) -> bool {
        self.aggregation == Aggregation::Max && self.readout != Readout::Mean && !self.structure
    }

    fn block(&self) -> Vec<Shape> {
        let scores = (self.aggregation == Aggregation::Attention).then(|| Shape::linear(self.width, self.width));
        [Shape::linear(SLOTS * self.width, self.width), Shape::linear(self.width, self.width)]
            .into_iter()
            .chain(scores)
            .collect()
    }

    pub(super) fn shapes(&self) -> Vec<Shape> {
        [vec![Shape::linear(FEATURES, self.width)], self.block().repeat(if self.shared { 1 } else { self.rounds })]
            .concat()
    }

    pub(super) fn encode(&self, nodes: &Nodes, packer: &mut Packer, layout: &mut Layout) -> Classes {
        let mut components = None;
        for node in nodes.iter() {
            let mut flags = node.flags() & if self.readout == Readout::Mean { 0b11 } else { 0b10 };
            if self.structure {
                components.take_if(|_| node.state.index() == 0);
                let has_loop = node.graph.moves(node.state).iter().any(|step| step.target == node.state);
                let is_on_cycle = components.get_or_insert_with(|| node.graph.components()).is_on_cycle(node.state);
                flags |= usize::from(has_loop) << 2 | usize::from(is_on_cycle) << 3;
            }
            flag_row(packer, flags);
        }
        layout.features = packer.finish_constant(FEATURES);
        for node in nodes.iter() {
            packer.row([(node.number(), 1.0)]);
            for successors in node.successors() {
                let weight = (successors.len() as f32).recip();
                packer.row(successors.map(|successor| (successor, weight)));
            }
        }
        layout.layers.push(packer.finish(nodes.count));
        Classes { of_node: (0..nodes.count as u32).collect(), count: nodes.count }
    }

    pub(super) fn forward<B: Ops>(&self, pass: &Pass<B>, features: Tensor<B, 2>, rounds: usize) -> Tensor<B, 2> {
        let dense = |x, weights: &Tensor<B, 2>, activation| B::dense(x, weights.clone(), self.width, activation);
        let mean = |x| B::gather(x, pass.buffer, pass.layout.layers[0], Activation::None);
        let input = dense(features, &pass.weights[0], Activation::None);
        let blocks = pass.weights[1..].chunks(self.block().len()).cycle().take(rounds);
        blocks.fold(input.clone(), |h, block| {
            let side_by_side = [h.dims()[0], SLOTS * self.width];
            let gathered = match self.aggregation {
                Aggregation::Max => B::gather_max(h.clone(), pass.buffer, pass.layout.layers[0], SLOTS),
                Aggregation::Mean => mean(h.clone()).reshape(side_by_side),
                Aggregation::Attention => {
                    let weights = dense(h.clone(), &block[2], Activation::None).clamp(-8.0, 8.0).exp();
                    (mean(weights.clone() * h.clone()) / (mean(weights) + 1e-9)).reshape(side_by_side)
                }
            };
            let update = dense(dense(gathered, &block[0], Activation::Relu), &block[1], Activation::None);
            B::normalised_sum([h, input.clone(), update])
        })
    }
}
