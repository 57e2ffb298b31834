//! From any acceptance condition to accepting states.
//!
//! A run satisfies a term of the condition by staying, from some point, in a component of the graph without the term's
//! `Fin` edges. So each term gets a layer that copies those components, with a counter of the `Inf` sets seen. Runs
//! start in a base layer with all edges, and may jump to another. A term without `Fin` needs no guess and uses the base
//! layer, which keeps a deterministic generalised Büchi automaton deterministic.

use std::ops::Range;

use indexmap::IndexSet;
use nbw_core::{Components, Meter, StateId};
use rustc_hash::FxBuildHasher;

use super::acceptance::{Sets, Term, sets_of};
use super::syntax::{LabelledEdge, Syntax};
use crate::error::Fault;
use crate::limits::{MAX_EDGES, MAX_STATES};

/// A Büchi automaton whose edges still have labels.
#[derive(Default)]
pub(super) struct Buchi {
    pub initial: Vec<StateId>,
    pub accepting: Vec<bool>,
    pub edges: Vec<LabelledEdge>,
    pub names: Vec<(StateId, String)>,
}

/// If accepting states can be chosen among the given ones, they keep their numbers and names.
pub(super) fn to_buchi(syntax: Syntax, terms: &[Term], meter: &Meter) -> Result<Buchi, Fault> {
    match accepting_states(&syntax, terms) {
        Some(accepting) => {
            Ok(Buchi { initial: syntax.initial, accepting, edges: syntax.edges, names: syntax.state_names })
        }
        None => layered(&syntax, terms, meter),
    }
}

/// The sets that each edge is in, by its own marks or its source's.
fn edge_sets(syntax: &Syntax) -> Vec<Sets> {
    let mut state_marks = vec![0; syntax.state_count];
    syntax.state_marks.iter().for_each(|&(state, marks)| state_marks[state.index()] = marks);
    let own_marks = syntax.edge_marks.iter().copied().chain(std::iter::repeat(0));
    syntax.edges.iter().zip(own_marks).map(|(edge, own)| sets_of(own | state_marks[edge.source.index()])).collect()
}

fn accepting_states(syntax: &Syntax, terms: &[Term]) -> Option<Vec<bool>> {
    let wanted = match *terms {
        [] => return Some(vec![false; syntax.state_count]),
        [Term { fin: 0, inf }] if inf.count_ones() <= 1 => inf,
        _ => return None,
    };
    let mut accepting = vec![wanted == 0; syntax.state_count];
    syntax.state_marks.iter().for_each(|&(state, marks)| accepting[state.index()] = wanted & !sets_of(marks) == 0);
    if !syntax.edge_marks.is_empty() {
        let mut previous = None;
        for (edge, sets) in syntax.edges.iter().zip(edge_sets(syntax)) {
            let accepts = wanted & !sets == 0;
            if previous.replace(edge.source) == Some(edge.source) && accepting[edge.source.index()] != accepts {
                return None;
            }
            accepting[edge.source.index()] = accepts;
        }
    }
    Some(accepting)
}

/// Where runs can satisfy one term.
struct Layer {
    fin: Sets,
    components: Components,
    /// For each component that can satisfy the term, the `Inf` sets that some of its edges miss.
    awaited: Vec<Option<Sets>>,
}

impl Layer {
    fn new(term: Term, syntax: &Syntax, edge_sets: &[Sets]) -> Self {
        let allowed = || syntax.edges.iter().zip(edge_sets).filter(|&(_, sets)| sets & term.fin == 0);
        let components =
            Components::of_graph(syntax.state_count, allowed().map(|(edge, _)| (edge.source, edge.target)));
        let mut on_some_and_all = vec![(0, Sets::MAX); components.count()];
        for (edge, sets) in allowed().filter(|(edge, _)| components.of(edge.source) == components.of(edge.target)) {
            let (on_some, on_all) = &mut on_some_and_all[components.of(edge.source)];
            (*on_some, *on_all) = (*on_some | sets, *on_all & sets);
        }
        let awaited =
            |(on_some, on_all): (Sets, Sets)| (on_some != 0 && term.inf & !on_some == 0).then_some(term.inf & !on_all);
        Self { fin: term.fin, components, awaited: on_some_and_all.into_iter().map(awaited).collect() }
    }

    fn awaited(&self, state: StateId) -> Option<Sets> {
        self.awaited[self.components.of(state)]
    }

    /// The sets still missing after `edge`, or `None` if the layer lacks the edge. With none missing a round starts anew.
    fn step(&self, edge: &LabelledEdge, sets: Sets, missing: Sets) -> Option<Sets> {
        let is_inside = sets & self.fin == 0 && self.components.of(edge.source) == self.components.of(edge.target);
        let awaited = self.awaited(edge.source).filter(|_| is_inside)?;
        let mut missing = if missing == 0 { awaited } else { missing };
        // Crossing them off in order keeps the counter linear in the number of sets.
        while missing != 0 && sets >> missing.trailing_zeros() & 1 == 1 {
            missing &= missing - 1;
        }
        Some(missing)
    }
}

fn layered(syntax: &Syntax, terms: &[Term], meter: &Meter) -> Result<Buchi, Fault> {
    let mut memory = meter.reserve(size_of::<Sets>() * syntax.edges.len())?;
    let edge_sets = edge_sets(syntax);
    let unsatisfiable = Term { fin: Sets::MAX, inf: 0 };
    let base = terms.iter().copied().find(|term| term.fin == 0).unwrap_or(unsatisfiable);
    let mut layers = Vec::new();
    for term in std::iter::once(base).chain(terms.iter().copied().filter(|&term| term != base)) {
        meter.spend(10 * syntax.edges.len() + 100 * syntax.state_count)?;
        let scratch = meter.reserve(200 * syntax.state_count + 32 * syntax.edges.len())?;
        let layer = Layer::new(term, syntax, &edge_sets);
        drop(scratch);
        if layers.is_empty() || layer.awaited.iter().any(Option::is_some) {
            memory.grow(48 * syntax.state_count)?;
            layers.push(layer);
        }
    }
    let mut rows: Vec<Range<usize>> = vec![0..0; syntax.state_count];
    for (index, edge) in syntax.edges.iter().enumerate() {
        let row = &mut rows[edge.source.index()];
        *row = if row.end == index { row.start } else { index }..index + 1;
    }

    let mut buchi = Buchi::default();
    let mut states = IndexSet::<(usize, StateId, Sets), FxBuildHasher>::default();
    let entered = |state| (0, state, layers[0].awaited(state).unwrap_or(0));
    buchi.initial = syntax.initial.iter().map(|&state| StateId::new(states.insert_full(entered(state)).0)).collect();
    while let Some(&(layer, state, missing)) = states.get_index(buchi.accepting.len()) {
        let source = StateId::new(buchi.accepting.len());
        buchi.accepting.push(missing == 0 && layers[layer].awaited(state).is_some());
        let edges_before = buchi.edges.len();
        for index in rows[state.index()].clone() {
            let edge = &syntax.edges[index];
            let step = |layer: usize, missing| {
                Some((layer, edge.target, layers[layer].step(edge, edge_sets[index], missing)?))
            };
            let stay = step(layer, missing).or_else(|| (layer == 0).then(|| entered(edge.target)));
            let others = if layer == 0 { 1..layers.len() } else { 0..0 };
            meter.spend(20 + 10 * others.len())?;
            for target in stay.into_iter().chain(others.filter_map(|other| step(other, 0))) {
                buchi.edges.push(LabelledEdge {
                    source,
                    label: edge.label,
                    target: StateId::new(states.insert_full(target).0),
                });
            }
            if states.len() > MAX_STATES {
                return Err(Fault::too_many(0, "states with Büchi acceptance", MAX_STATES));
            }
            if buchi.edges.len() > MAX_EDGES {
                return Err(Fault::too_many(0, "edges with Büchi acceptance", MAX_EDGES));
            }
        }
        memory.grow(128 + 24 * (buchi.edges.len() - edges_before))?;
    }
    Ok(buchi)
}
