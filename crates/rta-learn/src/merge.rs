//! The learners that merge states: that of Verwer, de Weerdt and Witteveen (Benelearn 2007), and their baseline.

mod evidence;
mod red_blue;

use indexmap::IndexMap;

use self::evidence::Suffixes;
use crate::budget::Clock;
use crate::{Event, LearnError, Progress, Row, Rta, Sample, State};

/// The most symbols in all sampled strings together, and the most guards of the automaton made from them.
const MAX_SAMPLED: usize = 20_000_000;

/// The paper's learner.
pub fn timed(sample: &Sample, clock: Clock, progress: &mut dyn FnMut(Progress)) -> Result<Rta, LearnError> {
    let suffixes = consistent(sample, |event| event, clock)?;
    Ok(Rta::assemble(sample.symbols(), red_blue::learn(&suffixes, sample.symbols().len(), clock, progress)?))
}

/// Plain evidence-driven state merging.
pub fn untimed(sample: &Sample, clock: Clock, progress: &mut dyn FnMut(Progress)) -> Result<Rta, LearnError> {
    let suffixes = consistent(sample, |event| Event { delay: 0.0, ..event }, clock)?;
    Ok(Rta::assemble(sample.symbols(), red_blue::learn(&suffixes, sample.symbols().len(), clock, progress)?))
}

/// The strings with each event seen through `view`, unless two of them then contradict each other.
fn consistent(sample: &Sample, view: fn(Event) -> Event, clock: Clock) -> Result<Suffixes, LearnError> {
    let strings = sample.examples().map(|it| (it.events.iter().copied().map(view), it.label == Some(true)));
    let suffixes = Suffixes::new(strings, clock)?;
    match suffixes.contradiction().map(|pair| pair.map(|index| sample.example(index).line)) {
        Some([first, second]) => Err(LearnError::Contradiction { first, second }),
        None => Ok(suffixes),
    }
}

/// The paper's baseline. The finite automaton is returned as the real-time automaton that samples by itself.
pub fn sampled(
    sample: &Sample,
    step: f64,
    clock: Clock,
    progress: &mut dyn FnMut(Progress),
) -> Result<Rta, LearnError> {
    if !(step > 0.0 && step.is_finite()) {
        return Err(LearnError::Step(step));
    }
    let too_large = LearnError::TooLarge { what: "sampled symbols or guards; take a longer step", limit: MAX_SAMPLED };
    if sample.events().iter().map(|event| (event.delay / step).round()).sum::<f64>() > MAX_SAMPLED as f64 {
        return Err(too_large);
    }
    consistent(sample, |event| event, clock)?;
    let longest = sample.events().iter().map(|event| event.delay).fold(0.0, f64::max);
    let bounds: Vec<_> = (0..).map(|count| (f64::from(count) + 0.5) * step).take_while(|&end| end < longest).collect();
    let votes = sampled_strings(sample, &bounds);
    let decided = votes.iter().filter(|(_, votes)| **votes != 0);
    let strings = decided.map(|(word, &votes)| (word.iter().map(|&symbol| Event { symbol, delay: 0.0 }), votes > 0));
    let states = red_blue::learn(&Suffixes::new(strings, clock)?, sample.symbols().len(), clock, progress)?;
    if states.len() * sample.symbols().len() * bounds.len() > MAX_SAMPLED {
        return Err(too_large);
    }
    Ok(Rta::assemble(sample.symbols(), repeating(&states, &bounds)))
}

/// Each sampled string, with its positive less its negative examples.
fn sampled_strings(sample: &Sample, bounds: &[f64]) -> IndexMap<Vec<u32>, i64> {
    let repeated = |event: &Event| std::iter::repeat_n(event.symbol, bounds.partition_point(|&end| end < event.delay));
    let mut votes = IndexMap::new();
    for example in sample.examples() {
        let vote = if example.label == Some(true) { 1 } else { -1 };
        *votes.entry(example.events.iter().flat_map(repeated).collect()).or_default() += vote;
    }
    votes
}

/// Takes each transition of a finite automaton once for every bound below the delay.
fn repeating(states: &[State], bounds: &[f64]) -> Vec<State> {
    let row = |source: u32, symbol: usize| {
        let targets =
            std::iter::successors(Some(source), |&state| Some(states[state as usize].rows[symbol].targets[0]));
        Row::joined(bounds.iter().copied().chain([f64::INFINITY]).zip(targets))
    };
    let repeat = |(source, state): (u32, &State)| State {
        accepting: state.accepting,
        rows: (0..state.rows.len()).map(|symbol| row(source, symbol)).collect(),
    };
    (0..).zip(states).map(repeat).collect()
}
