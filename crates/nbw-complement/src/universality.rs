//! Whether an automaton accepts every word.

use nbw_core::{Budget, Exhausted, Lasso, Meter, Nbw, Simulation, reduce_forward};

use crate::lassos::all_cycles;
use crate::product::{Order, by_complement};
use crate::sets::{StateSet, with_sets};
use crate::state_order::included_states;
use crate::turns::{
    Method, Outcome, Progress, Savings, Verdict, decide_or_prepare, deferred, job, slowed, take_turns, together,
};
use crate::windows::{Layout, Rule, Windows};

/// The answer of [`universality`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Universality {
    /// The automaton accepts every word over its alphabet.
    Universal,
    /// The automaton rejects this word.
    Rejects(Lasso),
}

impl Universality {
    /// Whether the automaton accepts every word.
    pub fn is_universal(&self) -> bool {
        *self == Self::Universal
    }
}

/// Decides whether `automaton` accepts every infinite word over its alphabet.
///
/// Three methods take turns: a search for short rejected words, a game in which the automaton sees some letters
/// ahead, and complementation. The problem is PSPACE-complete, so some automata exhaust any budget; most take
/// microseconds. The answer depends on the automaton alone, not on the machine.
pub fn universality(automaton: &Nbw, budget: &Budget) -> Result<Universality, Exhausted> {
    let meter = budget.meter();
    let Some(word) = rejected_word(automaton, &meter)? else { return Ok(Universality::Universal) };
    assert!(!automaton.accepts_within(&word, &meter)?, "bug in nbw-complement: the counterexample is accepted");
    Ok(Universality::Rejects(word))
}

/// Ever costlier preparation takes its turns too, and once it is done the methods start again with its result.
pub(crate) fn rejected_word(automaton: &Nbw, meter: &Meter) -> Result<Verdict, Exhausted> {
    let everything = Nbw::universal(automaton.alphabet().clone());
    let size = automaton.state_count() + automaton.edge_count();
    let mut allowance = 8 * size as u64 + 100;
    let mut methods = Vec::from(by_windows(automaton, &everything, meter)?);
    if automaton.state_count() > 64 {
        // Reduction can take cubic time, and must not hold up a complement that is easy without it.
        methods.push(deferred(100 * size, || {
            let _memory = automaton.charge(meter)?;
            let (saturated, order) = (automaton.saturated(), Order::default());
            with_sets!(automaton.state_count(), S => by_complement::<S>(&everything, &saturated, order, |_, _| Ok(false), meter)).map(together)
        }));
    }
    match decide_or_prepare(methods, job(100 * size, meter, || reduced(automaton, meter)), &mut allowance, meter)? {
        Outcome::Decided(verdict) => Ok(verdict),
        Outcome::Prepared(reduced) => {
            with_sets!(reduced.state_count(), S => of_reduced::<S>(&reduced, &everything, allowance, meter))
        }
    }
}

fn of_reduced<S: StateSet>(
    automaton: &Nbw,
    everything: &Nbw,
    mut allowance: u64,
    meter: &Meter,
) -> Result<Verdict, Exhausted> {
    let (wins, simulation) = (short_lookahead(automaton, meter)?, simulation(automaton, meter)?);
    let is_winning = |_, states: &S| wins.as_ref().map_or(Ok(false), |wins| wins.are_all_won_by(states.iter()));
    let methods = |inclusions: &[_]| {
        // What the windows have not decided by now, they seldom do.
        let mut methods = Vec::from(by_windows(automaton, everything, meter)?.map(|method| slowed(method, 16)));
        methods.extend(by_complement(
            everything,
            automaton,
            Order { simulation: simulation.as_ref(), inclusions },
            is_winning,
            meter,
        )?);
        Ok(methods)
    };
    let Some(simulation) = &simulation else { return take_turns(methods(&[])?, &mut allowance, meter) };
    let ordering =
        job(500 * automaton.state_count().pow(2), meter, || included_states::<S>(automaton, simulation, meter));
    match decide_or_prepare(methods(&[])?, ordering, &mut allowance, meter)? {
        Outcome::Decided(verdict) => Ok(verdict),
        Outcome::Prepared(inclusions) => take_turns(methods(&inclusions)?, &mut (allowance / 8), meter),
    }
}

pub(crate) fn reduced(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let _memory = automaton.charge(meter)?;
    Ok(reduce_forward(&automaton.trimmed().saturated(), meter)?.saturated())
}

/// The simulation of a [`reduced`] automaton, unless it is too large for that.
pub(crate) fn simulation(automaton: &Nbw, meter: &Meter) -> Result<Option<Simulation>, Exhausted> {
    (automaton.state_count() <= Simulation::MAX_STATES).then(|| Simulation::direct(automaton, meter)).transpose()
}

/// The lookahead game on one word of windows, unless it is slow to solve.
pub(crate) fn short_lookahead<'m>(automaton: &Nbw, meter: &'m Meter) -> Result<Option<Windows<'m>>, Exhausted> {
    let layout = Layout::first(automaton);
    meter.attempt(100 * layout.sweep_steps(automaton) as u64, || {
        Windows::solve(automaton, layout, Rule::Lookahead, meter)
    })
}

fn by_windows<'a>(
    automaton: &'a Nbw,
    everything: &'a Nbw,
    meter: &'a Meter,
) -> Result<[Method<'a, Verdict>; 2], Exhausted> {
    let cycles = with_sets!(automaton.state_count(), S => all_cycles::<S>(automaton, everything, meter)?);
    Ok([cycles, by_lookahead(automaton, meter)])
}

/// Proves universality if the automaton can choose an accepting run while it sees ever more letters ahead.
fn by_lookahead<'a>(automaton: &'a Nbw, meter: &'a Meter) -> Method<'a, Verdict> {
    let mut layout = Layout::first(automaton);
    let mut savings = Savings::new(4 * layout.sweep_steps(automaton));
    let initial = automaton.initial().iter().copied();
    Box::new(move |allowance| {
        savings.add(allowance);
        let play = |layout| Windows::solve(automaton, layout, Rule::Lookahead, meter)?.are_all_won_by(initial.clone());
        while let Some(is_won) = savings.run(meter, || play(layout))? {
            if is_won {
                return Ok(Progress::Decided(None));
            }
            let last = layout;
            layout = layout.longer();
            savings.scale(last.sweep_steps(automaton), layout.sweep_steps(automaton));
        }
        Ok(Progress::Paused)
    })
}
