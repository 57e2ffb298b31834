//! Deterministic, complete real-time automata.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::sample::{Event, MAX_SYMBOLS};

/// The transitions of one state on one symbol. Their guards cover every delay exactly once.
///
/// The bounds `[b, c]` give the guards `delay ≤ b`, `b < delay ≤ c` and `c < delay`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// The upper end of each guard but the last: finite, not negative and increasing.
    pub bounds: Vec<f64>,
    /// The target state of each guard.
    pub targets: Vec<u32>,
}

impl Row {
    /// One transition for every delay.
    pub fn to(target: u32) -> Self {
        Self { bounds: Vec::new(), targets: vec![target] }
    }

    /// The row of these upper ends and targets, with neighbours of one target joined. The last end is ignored.
    pub(crate) fn joined(guards: impl IntoIterator<Item = (f64, u32)>) -> Self {
        let mut row = Self { bounds: Vec::new(), targets: Vec::new() };
        for (end, target) in guards {
            if row.targets.last() == Some(&target) {
                row.bounds.pop();
            } else {
                row.targets.push(target);
            }
            row.bounds.push(end);
        }
        row.bounds.pop();
        row
    }

    /// The upper end and the target of each guard. The last end is infinite.
    pub fn guards(&self) -> impl Iterator<Item = (f64, u32)> {
        self.bounds.iter().copied().chain([f64::INFINITY]).zip(self.targets.iter().copied())
    }

    pub(crate) fn guard_of(&self, delay: f64) -> usize {
        self.bounds.partition_point(|&bound| bound < delay)
    }

    pub(crate) fn target(&self, delay: f64) -> u32 {
        self.targets[self.guard_of(delay)]
    }

    pub(crate) fn renamed(&self, mut name: impl FnMut(u32) -> u32) -> Self {
        Self::joined(self.guards().map(|(end, target)| (end, name(target))))
    }

    fn fault(&self, states: usize) -> Option<&'static str> {
        if self.targets.len() != self.bounds.len() + 1 {
            Some("there must be one more target than bounds")
        } else if self.targets.iter().any(|&target| target as usize >= states) {
            Some("a target is not a state")
        } else if !self.bounds.iter().all(|bound| bound.is_finite() && *bound >= 0.0) {
            Some("a bound is negative or not finite")
        } else {
            (!self.bounds.is_sorted_by(|low, high| low < high)).then_some("the bounds do not increase")
        }
    }
}

/// A state of an [`Rta`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// Whether a string that ends here is accepted.
    pub accepting: bool,
    /// One row for each of the automaton's symbols, in their order.
    pub rows: Vec<Row>,
}

/// Why some states and symbols are not an automaton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidRta(pub(crate) String);

/// A deterministic real-time automaton that has a transition for every state, symbol and delay. It starts in state 0.
#[derive(Clone, Debug)]
pub struct Rta {
    symbols: IndexSet<String>,
    states: Vec<State>,
}

impl PartialEq for Rta {
    fn eq(&self, other: &Self) -> bool {
        self.symbols().eq(other.symbols()) && self.states == other.states
    }
}

impl Rta {
    /// Checks that the symbols are distinct and that each state has a sound [`Row`] for each of them.
    pub fn new(symbols: Vec<String>, states: Vec<State>) -> Result<Self, InvalidRta> {
        let count = symbols.len();
        let symbols = IndexSet::from_iter(symbols);
        if symbols.len() < count || count > MAX_SYMBOLS {
            return Err(InvalidRta(format!("the symbols must be distinct, and at most {MAX_SYMBOLS}")));
        }
        if states.is_empty() {
            return Err(InvalidRta("there must be a state".to_owned()));
        }
        for (index, state) in states.iter().enumerate() {
            if state.rows.len() != count {
                return Err(InvalidRta(format!("state {index} has {} rows for {count} symbols", state.rows.len())));
            }
            for (symbol, row) in symbols.iter().zip(&state.rows) {
                if let Some(fault) = row.fault(states.len()) {
                    return Err(InvalidRta(format!("state {index}, symbol {symbol:?}: {fault}")));
                }
            }
        }
        Ok(Self { symbols, states })
    }

    /// For constructions that are sound by design.
    pub(crate) fn assemble<'a>(symbols: impl Iterator<Item = &'a str>, states: Vec<State>) -> Self {
        let rta = Self { symbols: symbols.map(str::to_owned).collect(), states };
        debug_assert!(rta.states.iter().flat_map(|state| &state.rows).all(|row| row.fault(rta.states.len()).is_none()));
        rta
    }

    /// The symbols, in the order of each state's rows.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = &str> {
        self.symbols.iter().map(String::as_str)
    }

    /// The states. The first is the initial one.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The number of bounds in all rows.
    pub fn splits(&self) -> usize {
        self.states.iter().flat_map(|state| &state.rows).map(|row| row.bounds.len()).sum()
    }

    /// The state after these symbols and delays, or `None` if the automaton does not know one of the symbols.
    pub fn run<'a>(&self, events: impl IntoIterator<Item = (&'a str, f64)>) -> Option<u32> {
        events.into_iter().try_fold(0, |state, (symbol, delay)| {
            Some(self.step(state, Event { symbol: self.symbol_index(symbol)?, delay }))
        })
    }

    /// Whether the string ends in an accepting state. A string with an unknown symbol is rejected.
    pub fn accepts<'a>(&self, events: impl IntoIterator<Item = (&'a str, f64)>) -> bool {
        self.run(events).is_some_and(|state| self.is_accepting(state))
    }

    pub(crate) fn symbol_index(&self, symbol: &str) -> Option<u32> {
        self.symbols.get_index_of(symbol).map(|index| index as u32)
    }

    pub(crate) fn is_accepting(&self, state: u32) -> bool {
        self.states[state as usize].accepting
    }

    pub(crate) fn row(&self, state: u32, symbol: u32) -> &Row {
        &self.states[state as usize].rows[symbol as usize]
    }

    pub(crate) fn row_mut(&mut self, state: u32, symbol: u32) -> &mut Row {
        &mut self.states[state as usize].rows[symbol as usize]
    }

    /// `event.symbol` counts in this automaton's symbols.
    pub(crate) fn step(&self, state: u32, event: Event) -> u32 {
        self.row(state, event.symbol).target(event.delay)
    }

    pub(crate) fn walk(&self, state: u32, events: &[Event]) -> u32 {
        events.iter().fold(state, |state, &event| self.step(state, event))
    }
}

/// The roundest number that is at least `low` and below `high`, near their middle: a bound that parts the two delays.
pub(crate) fn bound_between(low: f64, high: f64) -> f64 {
    let (middle, slack) = (low + (high - low) / 2.0, (high - low) / 8.0);
    // Printing rounds in decimal, which arithmetic on binary fractions would not.
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
    rounded.into_iter().find(|&bound| (bound - middle).abs() <= slack && bound < high).unwrap_or(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_is_round_and_parts_even_neighbouring_floats() {
        assert_eq!(bound_between(271.3, 324.9), 300.0);
        assert_eq!(bound_between(0.1, 0.2), 0.15);
        for low in [0.0, 1e-300, 0.3, 1.0, 1e300, f64::MAX.next_down()] {
            assert_eq!(bound_between(low, low.next_up()), low);
        }
    }
}
