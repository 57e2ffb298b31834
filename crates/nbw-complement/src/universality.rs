//! Whether an automaton accepts every word.

use nbw_core::{Budget, Exhausted, Lasso, Meter, Nbw, Simulation, reduce_forward};

use crate::lassos::all_cycles;
use crate::product::by_complement;
use crate::sets::{StateSet, with_sets};
use crate::turns::{Method, Progress, Savings, Verdict, deferred, job, mapped, slowed, take_turns, together};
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

/// What the methods on the given automaton come to.
enum Opening {
    Decided(Verdict),
    Reduced(Nbw),
}

pub(crate) fn rejected_word(automaton: &Nbw, meter: &Meter) -> Result<Verdict, Exhausted> {
    let everything = Nbw::universal(automaton.alphabet().clone());
    let size = automaton.state_count() + automaton.edge_count();
    let mut allowance = 8 * size as u64 + 100;
    let mut methods: Vec<_> =
        by_windows(automaton, &everything, meter)?.map(|method| mapped(method, Opening::Decided)).into();
    methods.push(job(100 * size, meter, || reduced(automaton, meter).map(Opening::Reduced)));
    if automaton.state_count() > 64 {
        // Reduction can take cubic time, and must not hold up a complement that is easy without it.
        let start = || {
            let saturated = automaton.saturated();
            with_sets!(automaton.state_count(), S => by_complement::<S>(&everything, &saturated, None, |_, _| Ok(false), meter)).map(together)
        };
        methods.push(mapped(deferred(100 * size, start), Opening::Decided));
    }
    let reduced = match take_turns(methods, &mut allowance, meter)? {
        Opening::Decided(verdict) => return Ok(verdict),
        Opening::Reduced(reduced) => reduced,
    };
    // What the windows have not decided by now, they seldom do.
    let mut methods: Vec<_> = by_windows(&reduced, &everything, meter)?.map(|method| slowed(method, 8)).into();
    methods.extend(with_sets!(reduced.state_count(), S => complete_methods::<S>(&reduced, &everything, meter)?));
    take_turns(methods, &mut allowance, meter)
}

pub(crate) fn reduced(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    meter.spend(20 * automaton.edge_count() + 200 * automaton.state_count())?;
    Ok(reduce_forward(&automaton.trimmed().saturated(), meter)?.saturated())
}

/// The simulation of a [`reduced`] automaton, unless it is too large for that.
pub(crate) fn simulation(automaton: &Nbw, meter: &Meter) -> Result<Option<Simulation>, Exhausted> {
    (automaton.state_count() <= 20_000).then(|| Simulation::direct(automaton, meter)).transpose()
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
        while let Some(lost) = savings
            .run(meter, || Windows::solve(automaton, layout, Rule::Lookahead, meter)?.missed_by(initial.clone()))?
        {
            if lost.is_none() {
                return Ok(Progress::Decided(None));
            }
            let last = layout;
            layout = layout.longer();
            savings.scale(last.sweep_steps(automaton), layout.sweep_steps(automaton));
        }
        Ok(Progress::Paused)
    })
}

/// Complementation, cut off at sets of states that win the lookahead game.
fn complete_methods<'a, S: StateSet>(
    automaton: &'a Nbw,
    everything: &'a Nbw,
    meter: &'a Meter,
) -> Result<Vec<Method<'a, Verdict>>, Exhausted> {
    let layout = Layout::first(automaton);
    let limit = 100 * layout.sweep_steps(automaton) as u64;
    let wins = std::rc::Rc::new(meter.attempt(limit, || Windows::solve(automaton, layout, Rule::Lookahead, meter))?);
    let covered = move |_, states: &S| match &*wins {
        Some(wins) => Ok(wins.missed_by(states.iter())?.is_none()),
        None => Ok(false),
    };
    by_complement(everything, automaton, simulation(automaton, meter)?.as_ref(), covered, meter)
}
