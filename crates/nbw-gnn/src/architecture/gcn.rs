//! The paper's baseline, a graph convolution in which each edge adds a learnt vector for its letter to its message.

use burn::tensor::Tensor;

use super::classes::{Classes, Refiner};
use super::{Node, Nodes, Pass, Shape, flag_row};
use crate::batch::{Layout, Packer};
use crate::ops::{Activation, Ops};

/// For each layer, the matrix for states and the one for letters, which has the bias.
pub(super) fn shapes(layers: usize, width: usize) -> Vec<Shape> {
    let for_states = |layer| Shape::glorot(if layer == 0 { 2 } else { width }, width, 1);
    (0..layers).flat_map(|layer| [for_states(layer), Shape::glorot(2, width, 1)]).collect()
}

/// A layer's columns are the classes of the layer before, then the two letters and the bias. Returns the last one's rows.
pub(super) fn encode(nodes: &Nodes, layers: usize, packer: &mut Packer, layout: &mut Layout) -> Classes {
    let degree = |node: Node| 1 + node.graph.moves(node.state).len();
    let scales: Vec<f32> = nodes.iter().map(|node| (degree(node) as f32).sqrt().recip()).collect();
    let mut refiner = Refiner::new(nodes);
    let by_flags_and_degree =
        refiner.classes_by(|node| (4 * degree(node) + node.flags()) as u64, |node| flag_row(packer, node.flags()));
    layout.features = packer.finish_constant(2);
    (0..layers).fold(by_flags_and_degree, |classes, _| {
        let refined = refiner.refine(&classes, |node| {
            let weight = |other: usize| scales[node.number()] * scales[other];
            let neighbours = std::iter::once(node.number()).chain(node.successors().into_iter().flatten());
            packer.row(neighbours.map(|other| (classes.of_node[other] as usize, weight(other))));
            for (letter, successors) in node.successors().into_iter().enumerate() {
                packer.push(classes.count + letter, successors.map(weight).sum());
            }
            packer.push(classes.count + 2, 1.0);
        });
        layout.layers.push(packer.finish(classes.count + 3));
        refined
    })
}

pub(super) fn forward<B: Ops>(pass: &Pass<B>, features: Tensor<B, 2>) -> Tensor<B, 2> {
    let layers = pass.weights.as_chunks().0.iter().zip(&pass.layout.layers);
    layers.fold(features, |h, ([for_states, for_letters], &layer)| {
        let messages = B::dense(h, for_states.clone(), 0, Activation::None);
        B::gather(Tensor::cat(vec![messages, for_letters.clone()], 0), pass.buffer, layer, Activation::Relu)
    })
}
