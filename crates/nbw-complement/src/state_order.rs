//! Inclusions between the languages of one automaton's states, beyond those that simulation shows.
//!
//! Translations from logic leave many states with equal or nested languages that differ in when they accept. A
//! construction that ranks its runs needs only the first of them (Löding and Pirogov, ATVA 2019).

use nbw_core::{Exhausted, Meter, Nbw, Simulation, StateId};

use crate::product::{Order, by_complement};
use crate::sets::StateSet;
use crate::turns::take_turns;
use crate::windows::{Layout, Rule, Windows};

/// A pair that takes longer counts as not included.
const STEPS_FOR_A_PAIR: u64 = 100_000;

/// Pairs of states of which the second accepts all that the first does. `simulation` is the automaton's.
pub(crate) fn included_states<S: StateSet>(
    automaton: &Nbw,
    simulation: &Simulation,
    meter: &Meter,
) -> Result<Vec<(StateId, StateId)>, Exhausted> {
    let cycles = Windows::solve(automaton, Layout::first(automaton).longer(), Rule::Cycle, meter)?;
    let components = automaton.components();
    let mut found = Vec::new();
    let mut above = vec![S::default(); automaton.state_count()];
    // Later states first, so that the search for a pair can stop at the pairs after it.
    for low in (0..components.count()).flat_map(|component| components.members(component)) {
        above[low.index()] = S::of(simulation.simulators(low));
        let sub = automaton.starting_at(low);
        for high in automaton.states().filter(|&high| !simulation.is_simulated_by(low, high)) {
            if !cycles.are_among(low, high)? {
                continue;
            }
            let covered = |state: StateId, states: &S| Ok(above[state.index()].intersects(states));
            let search = || {
                meter.spend(10 * automaton.edge_count())?;
                let order = Order { simulation: Some(simulation), inclusions: &[] };
                let mut methods = by_complement(&sub, &automaton.starting_at(high), order, covered, meter)?;
                methods.truncate(1);
                take_turns(methods, &mut { STEPS_FOR_A_PAIR }, meter)
            };
            if meter.attempt(STEPS_FOR_A_PAIR + 20 * automaton.edge_count() as u64, search)? == Some(None) {
                above[low.index()].insert(high);
                found.push((low, high));
            }
        }
    }
    Ok(found)
}
