//! Building a whole complement.

use nbw_core::{Budget, Builder, Exhausted, Meter, Nbw, Simulation, StateId, reduce_within};

use crate::construction::{Construction, Elevator, Explored, Rank, Safra, Shape, Tuple};
use crate::preparation::{reduced, short_lookahead, simulation};
use crate::sets::{Dense, StateSet, with_sets};
use crate::state_order::rerouted;
use crate::table::Table;
use crate::universality::rejected_word;
use crate::windows::Windows;

/// What is spent on finding that the complement is empty, before any is built.
const UNIVERSALITY_STEPS: u64 = 1_000_000;
/// Complements of these sizes are worth exact inclusions between their states, for this many steps.
const REROUTED_SIZES: std::ops::RangeInclusive<usize> = 3..=64;
const REROUTING_STEPS: u64 = 5_000_000;

/// A published construction, for [`complement_by`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Tight rankings (Schewe, STACS 2009). It guesses a ranking among about `n!`, which limits it to a dozen states.
    Rank,
    /// Tuples of state sets (Allred and Ultes-Nitsche, LICS 2018).
    Tuple,
}

/// A small automaton for the words that `automaton` rejects, over the same alphabet.
///
/// It reduces the input, tries the constructions that suit it, and reduces the result. That can have exponentially
/// many states.
pub fn complement(automaton: &Nbw, budget: &Budget) -> Result<Nbw, Exhausted> {
    let meter = budget.meter();
    let _memory = automaton.charge(&meter)?;
    let automaton = optional(automaton, &meter, reduced)?.unwrap_or_else(|| automaton.trimmed().saturated());
    if meter.optional(UNIVERSALITY_STEPS, || rejected_word(&automaton, &meter))? == Some(None) {
        return Ok(Builder::new(automaton.alphabet().clone()).build().expect("no states fit together"));
    }
    with_sets!(automaton.state_count(), S => smallest::<S>(&automaton, &meter))
}

/// The reachable part of one construction applied to `automaton` as it is, with no reduction before or after.
pub fn complement_by(automaton: &Nbw, method: Method, budget: &Budget) -> Result<Nbw, Exhausted> {
    let meter = &budget.meter();
    match method {
        Method::Rank => built(automaton, Rank { automaton, meter }, None, meter),
        Method::Tuple => {
            with_sets!(automaton.state_count(), S => built(automaton, Tuple(Table::<S>::new(automaton, meter)?), None, meter))
        }
    }
}

/// Simulation can take cubic time, and the constructions can do without it.
fn optional<T>(
    automaton: &Nbw,
    meter: &Meter,
    work: fn(&Nbw, &Meter) -> Result<T, Exhausted>,
) -> Result<Option<T>, Exhausted> {
    meter.optional(Simulation::allowance(automaton), || work(automaton, meter))
}

/// Gives the constructions ever more steps until one finishes, and reduces the results that may end up smallest.
fn smallest<S: StateSet>(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let simulation = optional(automaton, meter, simulation)?.flatten();
    let table = || Table::<S>::pruned_by(automaton, simulation.as_ref(), meter);
    let (shape, wins) = (Shape::of(automaton), short_lookahead(automaton, meter)?);
    let wins = wins.as_ref();
    let elevator =
        |shape| built(automaton, Elevator::<S>::new(automaton, shape, simulation.as_ref(), meter)?, wins, meter);
    let safra = || built(automaton, Safra::new(table()?)?, wins, meter);
    let tuple = || built(automaton, Tuple(table()?), wins, meter);
    let elevator = shape.as_ref().map(|shape| move || elevator(shape));
    let mut constructions: Vec<&dyn Fn() -> Result<Nbw, Exhausted>> = vec![&safra, &tuple];
    constructions.extend(elevator.as_ref().map(|elevator| elevator as &dyn Fn() -> _));

    let mut steps = 1_000_000 + 1000 * automaton.edge_count() as u64;
    let mut complements = Vec::new();
    while complements.is_empty() && !constructions.is_empty() {
        for construction in std::mem::take(&mut constructions) {
            match meter.attempt(steps, construction) {
                Ok(Some(complement)) => complements.push(complement.charge(meter).map(|_memory| complement.trimmed())?),
                Ok(None) => constructions.push(construction),
                Err(Exhausted::Memory) => {}
                Err(exhausted) => return Err(exhausted),
            }
        }
        steps = steps.saturating_mul(4);
    }
    let fewest = complements.iter().map(Nbw::state_count).min().unwrap_or(0);
    // Reduction seldom closes a wider gap than this.
    complements.retain(|complement| complement.state_count() <= fewest + (2 * fewest + 50).min(500));
    let reduced: Vec<_> = complements.iter().map(|complement| shrunk(complement, meter)).collect::<Result<_, _>>()?;
    reduced
        .into_iter()
        .min_by_key(|complement| (complement.state_count(), complement.edge_count()))
        .ok_or(Exhausted::Memory)
}

/// [`reduce_within`], and for a small result a second round with exact inclusions between its states.
fn shrunk(complement: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let reduced = reduce_within(complement, meter)?;
    if !REROUTED_SIZES.contains(&reduced.state_count()) {
        return Ok(reduced);
    }
    let again = || reduce_within(&rerouted::<Dense<1>>(&reduced.saturated(), meter)?, meter);
    Ok(meter.optional(REROUTING_STEPS, again)?.unwrap_or(reduced))
}

/// A macrostate whose states win the lookahead game accepts nothing, and gets no edges.
fn built(
    automaton: &Nbw,
    construction: impl Construction,
    wins: Option<&Windows>,
    meter: &Meter,
) -> Result<Nbw, Exhausted> {
    let mut explored = Explored::new(construction, false, meter)?;
    let mut builder = Builder::new(automaton.alphabet().clone());
    let mut memory = meter.reserve(0)?;
    builder.add_initial(StateId::new(0));
    let mut number = 0;
    while (number as usize) < explored.count() {
        let source = builder.add_state(explored.is_accepting(number));
        let is_dead = wins.map_or(Ok(false), |wins| wins.are_all_won_by(explored.reached(number).iter()))?;
        for letter in automaton.alphabet().letters().filter(|_| !is_dead) {
            for index in explored.successors(number, letter)? {
                memory.grow(44)?;
                builder.add_edge(source, letter, StateId::new(explored.target(index) as usize));
            }
        }
        number += 1;
    }
    builder.build().map_err(|_| Exhausted::Memory)
}
