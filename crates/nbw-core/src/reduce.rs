//! Making an automaton smaller without changing its language.
//!
//! Merging states that simulate each other, and dropping an edge beside one to a strictly stronger state, are sound for
//! direct and for backward simulation (Clemente and Mayr, "Efficient reduction of nondeterministic automata with
//! application to language inclusion testing", 2019).

use crate::{Budget, Edge, Exhausted, Meter, Nbw, Simulation, bisimulation_quotient};

/// Simulation needs time and memory for each pair of states, so larger automata get bisimulation only.
const MAX_SIMULATED_STATES: usize = 20_000;

/// Simulation can take cubic time, so a pass that needs this much more than linear time is left out.
const STEPS_FOR_A_PASS: u64 = 100_000_000;

/// An automaton for the same language, over the same alphabet, with at most as many states.
///
/// It is not minimal in general. Where simulation would be slow, as it is past some thousands of states, it only trims
/// and merges bisimilar states.
pub fn reduce(automaton: &Nbw, budget: &Budget) -> Result<Nbw, Exhausted> {
    reduce_within(automaton, &budget.meter())
}

/// [`reduce`], as part of a computation with a budget.
pub fn reduce_within(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let size = |automaton: &Nbw| (automaton.state_count(), automaton.edge_count());
    let mut best = bisimulation_quotient(&automaton.trimmed(), meter)?;
    loop {
        // Off the cycles acceptance is free to choose, and each choice lets other states merge.
        let mut next = best.clone();
        for choose_acceptance in [Nbw::saturated, Nbw::desaturated] {
            meter.spend(40 * next.edge_count() + 400 * next.state_count())?;
            next = choose_acceptance(&next);
            for pass in [reduce_forward, reduce_backward] {
                next = meter
                    .attempt(STEPS_FOR_A_PASS + 1000 * next.edge_count() as u64, || pass(&next, meter))?
                    .unwrap_or(next);
            }
        }
        if size(&next) == size(&best) {
            return Ok(next);
        }
        best = next;
    }
}

/// One round of [`reduce`] with direct simulation alone, which keeps a deterministic automaton deterministic.
pub fn reduce_forward(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let automaton = bisimulation_quotient(automaton, meter)?;
    if automaton.state_count() > MAX_SIMULATED_STATES {
        return Ok(automaton);
    }
    let simulation = Simulation::direct(&automaton, meter)?;
    let mut pruned = without_little_brothers(&automaton, &simulation, meter)?;
    let initial = automaton.initial();
    meter.spend(initial.len() * initial.len())?;
    pruned.initial = initial
        .iter()
        .copied()
        .filter(|&state| !initial.iter().any(|&other| simulation.is_strictly_below(state, other)))
        .collect();
    Ok(merged(&pruned, &simulation))
}

fn reduce_backward(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    if automaton.state_count() > MAX_SIMULATED_STATES {
        return Ok(automaton.clone());
    }
    let reversed = automaton.reversed();
    let simulation = Simulation::backward(automaton, &reversed, meter)?;
    Ok(merged(&without_little_brothers(&reversed, &simulation, meter)?.reversed(), &simulation))
}

fn merged(automaton: &Nbw, simulation: &Simulation) -> Nbw {
    automaton.quotient(|state| simulation.representative(state).index()).trimmed()
}

/// Drops each edge that has a sibling, with the same source and letter, to a strictly stronger state.
fn without_little_brothers(automaton: &Nbw, simulation: &Simulation, meter: &Meter) -> Result<Nbw, Exhausted> {
    let mut edges = Vec::with_capacity(automaton.edge_count());
    for source in automaton.states() {
        for siblings in automaton.moves_by_letter(source) {
            meter.spend(siblings.len() * (siblings.len() + 40))?;
            for step in siblings {
                if !siblings.iter().any(|other| simulation.is_strictly_below(step.target, other.target)) {
                    edges.push(Edge { source, letter: step.letter, target: step.target });
                }
            }
        }
    }
    Ok(automaton.with_edges(edges.iter().copied()))
}
