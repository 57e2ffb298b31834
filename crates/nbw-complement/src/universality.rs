//! Whether an automaton accepts every word.

use nbw_core::{Budget, Exhausted, Lasso, Meter, Nbw};

use crate::lassos::all_cycles;
use crate::preparation::{reduced, short_lookahead, simulation};
use crate::product::{Order, by_complement};
use crate::sets::{StateSet, with_sets};
use crate::state_order::included_states;
use crate::turns::{
    Method, Outcome, Progress, Savings, Verdict, decide_or_prepare, deferred, job, slowed, take_turns, together,
};
use crate::windows::{Layout, Rule, Windows};

// Steps decide which candidates a dataset keeps, so these numbers are part of what a recipe means.
/// The first turn is about one pass over the automaton: these steps for each state and edge.
const FIRST_TURN: u64 = 8;
/// Reducing, or setting up a complement, is expected to take these steps for each state and edge.
const PREPARATION: usize = 100;
/// Up to this many states, reducing is always quick.
const FEW_STATES: usize = 64;
/// Finding the inclusions between states is expected to take these steps for each pair.
const ORDERING: usize = 500;
/// What the windows have not decided before the reduction, they seldom do, so their turns are this much shorter.
const WINDOW_SLOWDOWN: u64 = 16;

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
    let mut allowance = FIRST_TURN * size as u64 + 100;
    let mut methods = Vec::from(by_windows(automaton, &everything, meter)?);
    if automaton.state_count() > FEW_STATES {
        // Reduction can take cubic time, and must not hold up a complement that is easy without it.
        methods.push(deferred(PREPARATION * size, || {
            let _memory = automaton.charge(meter)?;
            let (saturated, order) = (automaton.saturated(), Order::default());
            with_sets!(automaton.state_count(), S => by_complement::<S>(&everything, &saturated, order, |_, _| Ok(false), meter)).map(together)
        }));
    }
    match decide_or_prepare(
        methods,
        job(PREPARATION * size, meter, || reduced(automaton, meter)),
        &mut allowance,
        meter,
    )? {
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
        let mut methods =
            Vec::from(by_windows(automaton, everything, meter)?.map(|method| slowed(method, WINDOW_SLOWDOWN)));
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
        job(ORDERING * automaton.state_count().pow(2), meter, || included_states::<S>(automaton, simulation, meter));
    match decide_or_prepare(methods(&[])?, ordering, &mut allowance, meter)? {
        Outcome::Decided(verdict) => Ok(verdict),
        Outcome::Prepared(inclusions) => take_turns(methods(&inclusions)?, &mut (allowance / 8), meter),
    }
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
