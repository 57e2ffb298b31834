//! Searches for short counterexamples. Each tries the prefixes that lead to the fewest states first.

use nbw_core::{Components, Exhausted, Lasso, Letter, Meter, Nbw, StateId};

use crate::paths::shortest_path;
use crate::prefixes::Prefixes;
use crate::sets::StateSet;
use crate::table::Table;
use crate::turns::{Method, Progress, Savings, Verdict};
use crate::windows::{Layout, Rule, Windows};

fn refuted(prefix: Vec<Letter>, cycle: Vec<Letter>) -> Progress<Verdict> {
    Progress::Decided(Some(Lasso::new(prefix, cycle).expect("a cycle has a letter")))
}

/// Looks for a word that `automaton` rejects, among all with ever longer cycles. `everything` accepts every word.
pub(crate) fn all_cycles<'a, S: StateSet>(
    automaton: &'a Nbw,
    everything: &'a Nbw,
    meter: &'a Meter,
) -> Result<Method<'a, Verdict>, Exhausted> {
    let mut prefixes = Prefixes::new(everything, Table::<S>::new(automaton, meter)?)?;
    let is_safety = automaton.states().all(|state| automaton.is_accepting(state));
    let first = Layout::first(automaton);
    // A length covers its divisors, and all up to the first cost one word.
    let shorter = (1..first.length).rev().filter(move |&length| !first.length.is_multiple_of(length));
    let mut layouts = [first.length]
        .into_iter()
        .chain(shorter)
        .chain(first.length + 1..)
        .map(move |length| first.with_length(length));
    let mut layout = layouts.next().unwrap_or(first);
    let mut savings = Savings::new(4 * first.sweep_steps(automaton));
    let (mut solved, mut tried): (Vec<Windows>, Vec<u32>) = Default::default();
    Ok(Box::new(move |allowance| {
        let pause = meter.steps() + allowance / 4;
        while meter.steps() < pause {
            let Some(prefix) = prefixes.next()? else {
                if is_safety {
                    return Ok(Progress::Decided(None));
                }
                break;
            };
            if prefixes.get(prefix).reached.is_empty() {
                return Ok(refuted(prefixes.letters(prefix), vec![Letter::new(0)]));
            }
            for cycles in &solved {
                if let Some(cycle) = cycles.missed_by(prefixes.get(prefix).reached.iter())? {
                    return Ok(refuted(prefixes.letters(prefix), cycle));
                }
            }
            tried.push(prefix);
        }
        savings.add(allowance);
        let solve = |layout| {
            let cycles = Windows::solve(automaton, layout, Rule::Cycle, meter)?;
            for &prefix in &tried {
                if let Some(cycle) = cycles.missed_by(prefixes.get(prefix).reached.iter())? {
                    return Ok(Err(refuted(prefixes.letters(prefix), cycle)));
                }
            }
            Ok(Ok(cycles))
        };
        while let Some(result) = savings.run(meter, || solve(layout))? {
            match result {
                Ok(cycles) => solved.push(cycles),
                Err(refutation) => return Ok(refutation),
            }
            let last = std::mem::replace(&mut layout, layouts.next().unwrap_or(first));
            savings.scale(last.sweep_steps(automaton), layout.sweep_steps(automaton));
        }
        Ok(Progress::Paused)
    }))
}

/// Looks for a word that the trimmed `sub` accepts and `sup` rejects, on the shortest accepting cycles of `sub`.
///
/// If every state of `sup` accepts, only prefixes matter, and the search also proves inclusion. No counterexample
/// starts with a prefix that is `covered`.
pub(crate) fn own_cycles<'a, S: StateSet>(
    sub: &'a Nbw,
    sup: &'a Nbw,
    table: Table<'a, S>,
    covered: impl Fn(StateId, &S) -> bool + 'a,
) -> Result<Method<'a, Verdict>, Exhausted> {
    let meter = table.meter;
    let mut prefixes = Prefixes::new(sub, table)?;
    let is_safety = sup.states().all(|state| sup.is_accepting(state));
    let components = sub.components();
    // Testing a cycle costs far more than finding a prefix, so it gets half of the steps and no more.
    let (mut on_prefixes, mut on_cycles, mut untested) = (0, 0, Vec::new());
    let mut is_exhausted = false;
    Ok(Box::new(move |allowance| {
        let pause = meter.steps() + allowance;
        while meter.steps() < pause {
            let before = meter.steps();
            if (is_exhausted || on_cycles <= on_prefixes)
                && let Some(number) = untested.pop()
            {
                let prefix = prefixes.get(number);
                let cycle = shortest_cycle(sub, &components, prefix.state, meter)?;
                if !sup.accepts_cycle_from(prefix.reached.iter(), &cycle, meter)? {
                    return Ok(refuted(prefixes.letters(number), cycle));
                }
                on_cycles += meter.steps() - before;
                continue;
            }
            let Some(number) = prefixes.next()? else {
                is_exhausted = true;
                if untested.is_empty() {
                    return Ok(if is_safety { Progress::Decided(None) } else { Progress::Spent });
                }
                continue;
            };
            let prefix = prefixes.get(number);
            let is_on_accepting_cycle = |state| sub.is_accepting(state) && components.is_on_cycle(state);
            if prefix.reached.is_empty() {
                let mut letters = prefixes.letters(number);
                let mut state = prefix.state;
                if !is_on_accepting_cycle(state) {
                    let edges = |source| metered_moves(sub, source, meter);
                    state = shortest_path(state, edges, is_on_accepting_cycle, &mut letters)?;
                }
                return Ok(refuted(letters, shortest_cycle(sub, &components, state, meter)?));
            }
            if covered(prefix.state, &prefix.reached) {
                prefixes.skip_extensions();
            } else if !is_safety && is_on_accepting_cycle(prefix.state) {
                untested.push(number);
            }
            on_prefixes += meter.steps() - before;
        }
        Ok(Progress::Paused)
    }))
}

fn shortest_cycle(
    automaton: &Nbw,
    components: &Components,
    state: StateId,
    meter: &Meter,
) -> Result<Vec<Letter>, Exhausted> {
    let is_inside = |&(_, other): &(Letter, StateId)| components.of(other) == components.of(state);
    let edges = |source| Ok(metered_moves(automaton, source, meter)?.filter(is_inside));
    let mut letters = Vec::new();
    shortest_path(state, edges, |other| other == state, &mut letters).map(|_| letters)
}

fn metered_moves<'a>(
    automaton: &'a Nbw,
    source: StateId,
    meter: &Meter,
) -> Result<impl Iterator<Item = (Letter, StateId)> + use<'a>, Exhausted> {
    meter.spend(10 + 10 * automaton.moves(source).len())?;
    Ok(automaton.moves(source).iter().map(|step| (step.letter, step.target)))
}
