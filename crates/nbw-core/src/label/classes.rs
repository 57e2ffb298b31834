//! A partition of the valuations into letters.

use rustc_hash::FxHashSet;

use super::diagram::{Label, Node, Nodes, View};
use crate::Letter;

/// A decision diagram whose leaves are letters, first met in their order by a low-first walk.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Classes {
    pub(super) nodes: Vec<Node>,
    pub(super) root: Label,
    /// For each node and each letter, the last step of the least path to it: a node, and the branch taken.
    node_parents: Vec<Option<(u32, bool)>>,
    letter_parents: Vec<Option<(u32, bool)>>,
}

impl Classes {
    /// `None` unless the letters are met in order.
    pub(super) fn new(nodes: Vec<Node>, root: Label) -> Option<Self> {
        let mut node_parents = vec![None; nodes.len()];
        let mut letter_parents = Vec::new();
        let mut stack = vec![(root, None)];
        while let Some((label, parent)) = stack.pop() {
            match label.view() {
                View::Leaf(letter) if letter > letter_parents.len() => return None,
                View::Leaf(letter) if letter == letter_parents.len() => letter_parents.push(parent),
                View::Node(index) if node_parents[index].is_none() => {
                    node_parents[index] = parent;
                    let [low, high] = nodes[index].branches;
                    stack.extend([(high, Some((label.0, true))), (low, Some((label.0, false)))]);
                }
                _ => {}
            }
        }
        Some(Self { nodes, root, node_parents, letter_parents })
    }

    /// Valuation `i` is letter `i`, and those past the last letter are the last letter.
    pub(crate) fn counting(letters: usize) -> Self {
        fn block(nodes: &mut Nodes, first: usize, bits: u32, last_letter: usize) -> Label {
            if bits == 0 || first >= last_letter {
                return Label::leaf(first.min(last_letter));
            }
            let branches = [first, first + (1 << (bits - 1))].map(|first| block(nodes, first, bits - 1, last_letter));
            nodes.test(bits - 1, branches)
        }
        let mut nodes = Nodes::default();
        let root = block(&mut nodes, 0, letters.next_power_of_two().ilog2(), letters - 1);
        Self::new(nodes.0.into_iter().collect(), root).expect("counting meets the letters in order")
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.letter_parents.len()
    }

    pub(crate) fn least_valuation(&self, letter: Letter, propositions: usize) -> Option<Vec<bool>> {
        let mut valuation = vec![false; propositions];
        let mut step = *self.letter_parents.get(letter.index())?;
        while let Some((node, branch)) = step {
            valuation[self.nodes[node as usize].proposition as usize] = branch;
            step = self.node_parents[node as usize];
        }
        Some(valuation)
    }

    /// The one letter of all valuations that agree with `value`, or a proposition that `value` leaves open.
    pub(crate) fn letter_of(&self, value: impl Fn(usize) -> Option<bool>) -> Result<Letter, usize> {
        let mut seen = FxHashSet::default();
        let mut found = None;
        let mut stack = vec![(self.root, 0)];
        while let Some((label, open)) = stack.pop() {
            match label.view() {
                View::Leaf(letter) if *found.get_or_insert(letter) != letter => return Err(open),
                View::Node(index) if seen.insert(label) => {
                    let Node { proposition, branches } = self.nodes[index];
                    match value(proposition as usize) {
                        Some(truth) => stack.push((branches[usize::from(truth)], open)),
                        None => stack.extend(branches.map(|branch| (branch, proposition as usize))),
                    }
                }
                _ => {}
            }
        }
        Ok(Letter::new(found.unwrap_or(0)))
    }

    pub(crate) fn to_stored(&self) -> (Vec<[u32; 3]>, u32) {
        (
            self.nodes.iter().map(|node| [node.proposition, node.branches[0].0, node.branches[1].0]).collect(),
            self.root.0,
        )
    }

    pub(crate) fn from_stored(propositions: usize, stored: &[[u32; 3]], root: u32) -> Option<Self> {
        let mut nodes: Vec<Node> = Vec::with_capacity(stored.len());
        let is_below = |nodes: &[Node], label: Label, bound: usize| match label.view() {
            View::Leaf(_) => true,
            View::Node(index) => nodes.get(index).is_some_and(|node| (node.proposition as usize) < bound),
        };
        for &[proposition, low, high] in stored {
            let branches = [Label(low), Label(high)];
            let ordered = branches.iter().all(|&branch| is_below(&nodes, branch, proposition as usize));
            if !ordered || proposition as usize >= propositions {
                return None;
            }
            nodes.push(Node { proposition, branches });
        }
        is_below(&nodes, Label(root), propositions).then(|| Self::new(nodes, Label(root)))?
    }
}
