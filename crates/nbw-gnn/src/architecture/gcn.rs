//! The paper's baseline, a graph convolution in which each edge adds a learnt vector for its letter to its message.

use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::{Node, Nodes, Pass, Shape, flag_row};
use crate::batch::{Layout, Packer};
use crate::ops::{Activation, Ops};

/// For each layer, the matrix for states and the one for letters, which has the bias.
pub(super) fn shapes(layers: usize, width: usize) -> Vec<Shape> {
    let for_states = |layer| Shape::glorot(if layer == 0 { 2 } else { width }, width, 1);
    (0..layers).flat_map(|layer| [for_states(layer), Shape::glorot(2, width, 1)]).collect()
}

pub(super) fn encode(nodes: &Nodes, packer: &mut Packer, layout: &mut Layout) -> (Vec<u32>, usize) {
    nodes.iter().for_each(|node| flag_row(packer, node.flags()));
    layout.features = packer.finish_constant(2);
    let scales: Vec<f32> =
        nodes.iter().map(|node| (1.0 + node.graph.moves(node.state).len() as f32).sqrt().recip()).collect();
    let weight = |node: Node, other: usize| scales[node.number()] * scales[other];
    for node in nodes.iter() {
        let neighbours = std::iter::once(node.number()).chain(node.successors().into_iter().flatten());
        packer.row(neighbours.map(|other| (other, weight(node, other))));
    }
    layout.layers.push(packer.finish(nodes.count));
    for node in nodes.iter() {
        packer.row(
            node.successors()
                .into_iter()
                .map(|successors| successors.map(|other| weight(node, other)).sum())
                .enumerate(),
        );
    }
    layout.layers.push(packer.finish_constant(2));
    nodes.own_rows()
}

pub(super) fn forward<B: Ops>(pass: &Pass<B>, features: Tensor<B, 2>, width: usize) -> Tensor<B, 2> {
    let letters = B::gather(pass.identity.clone(), pass.buffer, pass.layout.layers[1], Activation::None);
    pass.weights.as_chunks().0.iter().fold(features, |h, [for_states, for_letters]| {
        let messages = B::dense(h, for_states.clone(), 0, Activation::None);
        let from_states = B::gather(messages, pass.buffer, pass.layout.layers[0], Activation::None);
        relu(from_states + B::dense(letters.clone(), for_letters.clone(), width, Activation::None))
    })
}
