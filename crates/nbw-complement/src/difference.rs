//! The search for a word that one automaton accepts and another, over the same alphabet, rejects.

use nbw_core::{Exhausted, Meter, Nbw, Simulation, StateId, bisimulation_classes};
use rustc_hash::FxHashSet;

use crate::lassos::own_cycles;
use crate::preparation::{reduced, simulation};
use crate::product::{Order, by_complement};
use crate::sets::{StateSet, with_sets};
use crate::table::Table;
use crate::turns::{Method, Outcome, Progress, Verdict, decide_or_prepare, deferred, job, take_turns};
use crate::universality::rejected_word;

/// The reduced automata, and what simulation says about them.
struct Prepared {
    sub: Nbw,
    sup: Nbw,
    /// Of `sup` with `sub` after it, if that is not too large.
    simulation: Option<Simulation>,
}

pub(crate) fn word_in_difference(sub: &Nbw, sup: &Nbw, meter: &Meter) -> Result<Verdict, Exhausted> {
    let size = sub.state_count() + sub.edge_count() + sup.state_count() + sup.edge_count();
    let _memory = (sub.charge(meter)?, sup.charge(meter)?);
    let sub = sub.trimmed();
    if sub.state_count() == 1 && sub.edge_count() == sub.alphabet().letter_count() {
        return rejected_word(sup, meter);
    }
    let sup = sup.saturated();
    let mut allowance = 4 * size as u64 + 1000;
    let mut opening = with_sets!(sup.state_count(), S => methods::<S>(&sub, &sup, None, meter)?);
    opening.push(deferred(16 * size, || {
        let is_included = starts_bisimilar(&sub, &sup, meter)?;
        Ok(Box::new(move |_| Ok(if is_included { Progress::Decided(None) } else { Progress::Spent })))
    }));
    let preparation = job(200 * size, meter, || prepared(&sub, &sup, meter));
    let Prepared { sub, sup, simulation } = &match decide_or_prepare(opening, preparation, &mut allowance, meter)? {
        Outcome::Decided(verdict) => return Ok(verdict),
        Outcome::Prepared(prepared) => prepared,
    };
    take_turns(
        with_sets!(sup.state_count(), S => methods::<S>(sub, sup, simulation.as_ref(), meter)?),
        &mut (allowance / 4),
        meter,
    )
}

/// Whether each initial state of `sub` has a bisimilar one in `sup`. Unlike simulation, that is quick at any size.
fn starts_bisimilar(sub: &Nbw, sup: &Nbw, meter: &Meter) -> Result<bool, Exhausted> {
    let _memory = (sub.charge(meter)?, sup.charge(meter)?);
    let sup = sup.trimmed();
    let classes = bisimulation_classes(&sup.saturated().beside(&sub.saturated()), meter)?;
    let starts: FxHashSet<_> = sup.initial().iter().map(|state| classes[state.index()]).collect();
    Ok(sub.initial().iter().all(|state| starts.contains(&classes[sup.state_count() + state.index()])))
}

fn prepared(sub: &Nbw, sup: &Nbw, meter: &Meter) -> Result<Prepared, Exhausted> {
    // The fewer states of `sub` accept, the more are simulated.
    let (sub, sup) = (reduced(sub, meter)?.desaturated(), reduced(sup, meter)?);
    let simulation = simulation(&sup.beside(&sub), meter)?;
    Ok(Prepared { sub, sup, simulation })
}

fn methods<'a, S: StateSet>(
    sub: &'a Nbw,
    sup: &'a Nbw,
    simulation: Option<&'a Simulation>,
    meter: &'a Meter,
) -> Result<Vec<Method<'a, Verdict>>, Exhausted> {
    let covered = move |state: StateId, states: &S| {
        let state = StateId::new(sup.state_count() + state.index());
        simulation.is_some_and(|simulation| states.iter().any(|other| simulation.is_simulated_by(state, other)))
    };
    let table = Table::pruned_by(sup, simulation, meter)?;
    let mut methods = vec![own_cycles(sub, sup, table, covered)?];
    methods.extend(by_complement(
        sub,
        sup,
        Order { simulation, inclusions: &[] },
        move |state, states| Ok(covered(state, states)),
        meter,
    )?);
    Ok(methods)
}

#[cfg(test)]
mod tests {
    use nbw_core::strategy::{automaton, config};
    use nbw_core::{Budget, intersection};
    use proptest::prelude::*;

    use super::*;
    use crate::sets::{Dense, Sparse};

    proptest! {
        #![proptest_config(config(1500))]

        /// In turns the quickest method hides the others, so here each runs alone.
        #[test]
        fn each_method_agrees_with_the_rank_construction(sub in automaton(4, 2), sup in automaton(6, 2)) {
            let (budget, meter) = (Budget::default(), Budget::default().meter());
            let complement = crate::complement_by(&sup, crate::Method::Rank, &budget)?;
            let is_included = intersection(&sub, &complement, &budget)?.state_count() == 0;
            let (trimmed, saturated) = (sub.trimmed(), sup.saturated());
            prop_assert!(is_included || !starts_bisimilar(&trimmed, &saturated, &meter)?);
            prop_assert!(starts_bisimilar(&sup.trimmed(), &saturated, &meter)?);
            let prepared = prepared(&sub, &sup, &meter)?;
            let mut all = methods::<Sparse>(&trimmed, &saturated, None, &meter)?;
            all.extend(methods::<Dense<1>>(&prepared.sub, &prepared.sup, prepared.simulation.as_ref(), &meter)?);
            let simulation = simulation(&prepared.sup, &meter)?.unwrap();
            let inclusions = crate::state_order::included_states::<Dense<1>>(&prepared.sup, &simulation, &meter)?;
            let order = Order { simulation: Some(&simulation), inclusions: &inclusions };
            all.extend(by_complement::<Dense<1>>(&trimmed, &prepared.sup, order, |_, _| Ok(false), &meter)?);
            for mut method in all {
                match method(1 << 40)? {
                    Progress::Decided(Some(word)) => prop_assert!(sub.accepts(&word) && !sup.accepts(&word)),
                    Progress::Decided(None) => prop_assert!(is_included),
                    Progress::Spent => {}
                    Progress::Paused => prop_assert!(false, "the method did not end"),
                }
            }
        }
    }
}
