//! The paper's relational network.
//!
//! A layer multiplies first, `h · [W₀ Wₐ W_b]`, and aggregates after, because the layer before has fewer classes.

use burn::tensor::Tensor;

use super::classes::{Classes, Refiner};
use super::{Nodes, Pass, Shape, flag_row};
use crate::batch::{Layout, Packer};
use crate::ops::{Activation, Ops};

/// The state itself, and each letter.
const RELATIONS: usize = 3;

pub(super) fn shapes(layers: usize, width: usize) -> Vec<Shape> {
    (0..layers).map(|layer| Shape::glorot(if layer == 0 { 2 } else { width }, width, RELATIONS)).collect()
}

/// Returns the last layer's rows.
pub(super) fn encode(nodes: &Nodes, layers: usize, packer: &mut Packer, layout: &mut Layout) -> Classes {
    let by_flags = Classes { of_node: nodes.iter().map(|node| node.flags() as u32).collect(), count: 4 };
    (0..by_flags.count).for_each(|flags| flag_row(packer, flags));
    layout.features = packer.finish_constant(2);
    let mut refiner = Refiner::new(nodes);
    (0..layers).fold(by_flags, |classes, _| {
        let column = |node: usize, relation: usize| RELATIONS * classes.of_node[node] as usize + relation;
        let refined = refiner.refine(&classes, |node| {
            packer.row([(column(node.number(), 0), 1.0)]);
            for (letter, successors) in node.successors().into_iter().enumerate() {
                let weight = (successors.len() as f32).recip();
                successors.for_each(|successor| packer.push(column(successor, 1 + letter), weight));
            }
        });
        layout.layers.push(packer.finish(RELATIONS * classes.count));
        refined
    })
}

pub(super) fn forward<B: Ops>(pass: &Pass<B>, features: Tensor<B, 2>, width: usize) -> Tensor<B, 2> {
    pass.weights.iter().zip(&pass.layout.layers).fold(features, |h, (weights, &layer)| {
        let messages = B::dense(h, weights.clone(), width, Activation::None);
        B::gather(messages, pass.buffer, layer, Activation::Relu)
    })
}
