//! Inclusions between the languages of one automaton's states, beyond those that simulation shows.
//!
//! Translations from logic leave many states with equal or nested languages that differ in when they accept. A
//! construction that ranks its runs needs only the first of them (Löding and Pirogov, ATVA 2019).

use nbw_core::{Builder, Exhausted, Meter, Nbw, Simulation, StateId};
use rustc_hash::FxHashSet;

use crate::construction::Safra;
use crate::product::search;
use crate::sets::StateSet;
use crate::table::Table;
use crate::turns::Progress;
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
        for high in automaton.states() {
            if above[low.index()].intersects(&S::of([high])) || !cycles.are_among(low, high)? {
                continue;
            }
            let is_included = || {
                let mut table = Table::<S>::pruned_by(automaton, Some(simulation), meter)?;
                table.initial = S::of([high]);
                let covered = |state: StateId, states: &S| Ok(above[state.index()].intersects(states));
                let mut method = search(&sub, Safra::new(table)?, covered, meter)?;
                Ok(matches!(method(STEPS_FOR_A_PAIR)?, Progress::Decided(None)))
            };
            if is_included()? {
                let mut gained = above[high.index()].clone();
                gained.insert(high);
                gained.subtract(&above[low.index()]);
                above[low.index()].union_with(&gained);
                found.extend(gained.iter().map(|high| (low, high)));
            }
        }
    }
    Ok(found)
}

/// The same language with fewer edges, so that trimming may drop states.
///
/// An edge moves to an equivalent state in a later component, and goes if a sibling leaves the component for a strictly
/// stronger state. A run is only ever diverted into a later component, so it is in the end left alone.
pub(crate) fn rerouted<S: StateSet>(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let simulation = Simulation::direct(automaton, meter)?;
    let pairs: FxHashSet<_> = included_states::<S>(automaton, &simulation, meter)?.into_iter().collect();
    let is_below = |low, high| simulation.is_simulated_by(low, high) || pairs.contains(&(low, high));
    let components = automaton.components();
    let latest_equal = |state| {
        let equal = automaton.states().filter(|&other| {
            components.of(other) < components.of(state) && is_below(state, other) && is_below(other, state)
        });
        equal.min_by_key(|&other| components.of(other)).unwrap_or(state)
    };
    let moved: Vec<StateId> = automaton.states().map(latest_equal).collect();
    let mut builder = Builder::new(automaton.alphabet().clone());
    builder.add_states(automaton.states().map(|state| automaton.is_accepting(state)));
    automaton.initial().iter().for_each(|state| builder.add_initial(moved[state.index()]));
    for edge in automaton.edges() {
        let replaces = |sibling: StateId| {
            components.of(sibling) < components.of(edge.source)
                && is_below(edge.target, sibling)
                && !is_below(sibling, edge.target)
        };
        meter.spend(10 * automaton.moves(edge.source).len())?;
        if !automaton.successors(edge.source, edge.letter).any(replaces) {
            builder.add_edge(edge.source, edge.letter, moved[edge.target.index()]);
        }
    }
    Ok(builder.build().expect("the states are the automaton's"))
}

#[cfg(test)]
mod tests {
    use nbw_core::Budget;
    use nbw_core::strategy::{automaton, config};
    use proptest::prelude::*;

    use super::*;
    use crate::sets::Dense;
    use crate::{Equivalence, Method, complement_by, equivalent};

    proptest! {
        #![proptest_config(config(300))]

        /// A complement has many components, and many states with one language.
        #[test]
        fn rerouting_keeps_the_language(automaton in automaton(4, 2)) {
            let budget = Budget::default();
            let before = complement_by(&automaton, Method::Tuple, &budget)?.trimmed().saturated();
            prop_assume!(before.state_count() <= 64);
            prop_assert_eq!(equivalent(&rerouted::<Dense<1>>(&before, &budget.meter())?, &before, &budget)?, Equivalence::Equivalent);
        }
    }
}
