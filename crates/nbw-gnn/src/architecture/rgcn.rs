//! The paper's relational network.
//!
//! States of one colour-refinement class have equal features, in whichever graph of the batch they are, so a layer has
//! one row for each class. It multiplies first, `h · [W₀ Wₐ W_b]`, and aggregates after, because the layer before has
//! fewer classes.

use burn::tensor::Tensor;
use rustc_hash::FxHashMap;

use super::{Nodes, Pass, Shape, flag_row};
use crate::batch::{Layout, Packer};
use crate::ops::{Activation, Ops};

/// The state itself, and each letter.
const RELATIONS: usize = 3;

pub(super) fn shapes(layers: usize, width: usize) -> Vec<Shape> {
    (0..layers).map(|layer| Shape::glorot(if layer == 0 { 2 } else { width }, width, RELATIONS)).collect()
}

/// Returns the last layer's row for each node, and its number of rows.
pub(super) fn encode(nodes: &Nodes, layers: usize, packer: &mut Packer, layout: &mut Layout) -> (Vec<u32>, usize) {
    let mut classes: Vec<u32> = nodes.iter().map(|node| node.flags() as u32).collect();
    let mut class_count = 4;
    (0..class_count).for_each(|flags| flag_row(packer, flags));
    layout.features = packer.finish_constant(2);
    let mut known = FxHashMap::with_capacity_and_hasher(nodes.count, Default::default());
    let (mut refined, mut keys) = (Vec::with_capacity(nodes.count), Vec::new());
    for _ in 0..layers {
        // A sum of random keys names a multiset of columns; two of a batch collide about once in 10^12 batches.
        keys.extend((keys.len()..RELATIONS * class_count).map(|column| nbw_datasets::mix(column as u64 + 1)));
        let column = |node: usize, relation: usize| RELATIONS * classes[node] as usize + relation;
        nodes.iter().for_each(|node| {
            let moves = node.graph.moves(node.state).iter();
            let columns = moves.map(|step| column(node.first + step.target.index(), 1 + step.letter.index()));
            let colour = columns.fold(keys[column(node.number(), 0)], |sum, column| sum.wrapping_add(keys[column]));
            let next_class = known.len() as u32;
            refined.push(*known.entry(colour).or_insert_with(|| {
                packer.row([(column(node.number(), 0), 1.0)]);
                for (letter, successors) in node.successors().into_iter().enumerate() {
                    let weight = (successors.len() as f32).recip();
                    successors.for_each(|successor| packer.push(column(successor, 1 + letter), weight));
                }
                next_class
            }));
        });
        layout.layers.push(packer.finish(RELATIONS * class_count));
        class_count = known.len();
        known.clear();
        std::mem::swap(&mut classes, &mut refined);
        refined.clear();
    }
    (classes, class_count)
}

pub(super) fn forward<B: Ops>(pass: &Pass<B>, features: Tensor<B, 2>, width: usize) -> Tensor<B, 2> {
    pass.weights.iter().zip(&pass.layout.layers).fold(features, |h, (weights, &layer)| {
        let messages = B::dense(h, weights.clone(), width, Activation::None);
        B::gather(messages, pass.buffer, layer, Activation::Relu)
    })
}
