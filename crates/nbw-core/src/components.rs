//! Strongly connected components.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Nbw, StateId};

/// The strongly connected components of a graph, numbered so that no edge leads to a higher number.
#[derive(Clone, Debug)]
pub struct Components {
    /// Component `c` has `members[offsets[c]..offsets[c + 1]]`.
    members: Vec<StateId>,
    offsets: Vec<u32>,
    component: Vec<u32>,
    cyclic: Vec<bool>,
}

impl Components {
    /// The components of the graph with these edges, in linear time. Panics on a state past `state_count`.
    pub fn of_graph(state_count: usize, edges: impl Iterator<Item = (StateId, StateId)>) -> Self {
        let mut graph = DiGraph::<(), ()>::with_capacity(state_count, 2 * state_count);
        for _ in 0..state_count {
            graph.add_node(());
        }
        // Edges mostly come grouped by source, so this drops the parallel ones, which are most in a large alphabet.
        let mut last_source = vec![None; state_count];
        let mut self_loop = vec![false; state_count];
        edges.for_each(|(source, target)| {
            if source == target {
                self_loop[source.index()] = true;
            } else if last_source[target.index()].replace(source) != Some(source) {
                graph.add_edge(NodeIndex::new(source.index()), NodeIndex::new(target.index()), ());
            }
        });
        // Unlike `tarjan_scc`, this does not recurse, so long chains are safe.
        let found = kosaraju_scc(&graph);
        let cyclic = found.iter().map(|nodes| nodes.len() > 1 || self_loop[nodes[0].index()]).collect();
        let (mut members, mut offsets, mut component) =
            (Vec::with_capacity(state_count), vec![0], vec![0; state_count]);
        for (number, nodes) in (0..).zip(found) {
            nodes.iter().for_each(|node| component[node.index()] = number);
            members.extend(nodes.iter().map(|node| StateId::new(node.index())));
            offsets.push(members.len() as u32);
        }
        Self { members, offsets, component, cyclic }
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.cyclic.len()
    }

    /// The number of the component of `state`.
    #[inline]
    pub fn of(&self, state: StateId) -> usize {
        self.component[state.index()] as usize
    }

    /// The states of a component, in depth-first order.
    pub fn members(&self, component: usize) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + Clone {
        self.members[self.offsets[component] as usize..self.offsets[component + 1] as usize].iter().copied()
    }

    /// Whether a path of at least one edge leads from `state` back to it.
    #[inline]
    pub fn is_on_cycle(&self, state: StateId) -> bool {
        self.cyclic[self.of(state)]
    }
}

impl Nbw {
    /// Its strongly connected components.
    pub fn components(&self) -> Components {
        Components::of_graph(self.state_count(), self.edges().map(|edge| (edge.source, edge.target)))
    }
}
