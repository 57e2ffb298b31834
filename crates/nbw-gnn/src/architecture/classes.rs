//! Colour refinement. States of one class have equal features, in whichever graph of the batch they are, so a layer
//! needs one row for each class.

use nbw_datasets::mix;
use rustc_hash::FxHashMap;

use super::{Node, Nodes};

/// The class of each node.
pub(super) struct Classes {
    pub of_node: Vec<u32>,
    pub count: usize,
}

/// What refining needs, kept from one layer to the next.
pub(super) struct Refiner<'a> {
    nodes: &'a Nodes<'a>,
    known: FxHashMap<u64, u32>,
    /// For each class, a random key for a node itself and one for a successor on each letter.
    keys: Vec<[u64; 3]>,
}

impl<'a> Refiner<'a> {
    pub fn new(nodes: &'a Nodes<'a>) -> Self {
        Self { nodes, known: FxHashMap::with_capacity_and_hasher(nodes.count, Default::default()), keys: Vec::new() }
    }

    /// Splits `classes` by the classes of each letter's successors, and visits the first node of each new class.
    pub fn refine(&mut self, classes: &Classes, visit: impl FnMut(Node)) -> Classes {
        let mut keys = std::mem::take(&mut self.keys);
        keys.extend((keys.len() as u64..classes.count as u64).map(|class| [1, 2, 3].map(|role| mix(3 * class + role))));
        // A sum of random keys names a multiset; two of a batch collide about once in 10^12 batches.
        let key = |node: usize, role: usize| keys[classes.of_node[node] as usize][role];
        let colour = |node: Node| {
            let moves = node.graph.moves(node.state).iter();
            let of_successors = moves.map(|step| key(node.first + step.target.index(), 1 + step.letter.index()));
            of_successors.fold(key(node.number(), 0), u64::wrapping_add)
        };
        let refined = self.classes_by(colour, visit);
        self.keys = keys;
        refined
    }

    /// The classes of equal `colour`. Visits the first node of each.
    pub fn classes_by(&mut self, colour: impl Fn(Node) -> u64, mut visit: impl FnMut(Node)) -> Classes {
        self.known.clear();
        let mut of_node = Vec::with_capacity(self.nodes.count);
        self.nodes.iter().for_each(|node| {
            let next_class = self.known.len() as u32;
            of_node.push(*self.known.entry(colour(node)).or_insert_with(|| {
                visit(node);
                next_class
            }));
        });
        Classes { of_node, count: self.known.len() }
    }
}
