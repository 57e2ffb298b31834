//! Making an automaton smaller without changing its language.
//!
//! Merging states that simulate each other, and dropping an edge beside one to a strictly stronger state, are sound for
//! direct and for backward simulation (Clemente and Mayr, "Efficient reduction of nondeterministic automata with
//! application to language inclusion testing", 2019).

use crate::{Budget, Edge, Exhausted, Meter, Nbw, Simulation, bisimulation_quotient};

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
    let _memory = automaton.charge(meter)?;
    let mut best = bisimulation_quotient(&automaton.trimmed(), meter)?;
    let last_step = meter.steps() + Simulation::allowance(&best);
    loop {
        let before = size(&best);
        // Off the cycles acceptance is free to choose, and each choice lets other states merge.
        for choose_acceptance in [Nbw::saturated, Nbw::desaturated] {
            best.charge(meter)?;
            best = bisimulation_quotient(&choose_acceptance(&best), meter)?;
            for pass in [by_direct_simulation, by_backward_simulation] {
                let steps = last_step.saturating_sub(meter.steps());
                best = meter.optional(steps, || pass(&best, meter))?.unwrap_or(best);
            }
        }
        if size(&best) == before || meter.steps() > last_step {
            return Ok(best);
        }
    }
}

/// One round of [`reduce`] with direct simulation alone, which keeps a deterministic automaton deterministic.
pub fn reduce_forward(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    by_direct_simulation(&bisimulation_quotient(automaton, meter)?, meter)
}

fn by_direct_simulation(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    if automaton.state_count() > Simulation::MAX_STATES {
        return Ok(automaton.clone());
    }
    let simulation = Simulation::direct(automaton, meter)?;
    let mut pruned = without_little_brothers(automaton, &simulation, meter)?;
    let initial = automaton.initial();
    meter.spend(initial.len() * initial.len())?;
    pruned.initial = initial
        .iter()
        .copied()
        .filter(|&state| !initial.iter().any(|&other| simulation.is_strictly_below(state, other)))
        .collect();
    Ok(merged(&pruned, &simulation))
}

fn by_backward_simulation(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    if automaton.state_count() > Simulation::MAX_STATES {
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
