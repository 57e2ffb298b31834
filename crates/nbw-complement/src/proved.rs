//! Inclusions that a search has proved on its way.
//!
//! Many macrostates have the same reached states and differ only in their history. Once one has been searched to the
//! end, all the others can be dropped, and so can those that have more states.

use nbw_core::{Exhausted, Meter, Reservation, StateId};
use rustc_hash::FxHashSet;

use crate::sets::StateSet;

/// The sets for each state that are compared one by one. The others are found only if they are equal.
const COMPARED: usize = 256;

/// Pairs of a state of one automaton, and a set of states of another that together accept all that it does.
pub(crate) struct Proved<'m, S> {
    evicted: FxHashSet<(StateId, S)>,
    /// For each state, an antichain of its sets, with those that were useful last in front.
    useful: Vec<Vec<S>>,
    meter: &'m Meter,
    memory: Reservation<'m>,
}

impl<'m, S: StateSet> Proved<'m, S> {
    pub fn new(state_count: usize, meter: &'m Meter) -> Result<Self, Exhausted> {
        Ok(Self {
            evicted: FxHashSet::default(),
            useful: vec![Vec::new(); state_count],
            meter,
            memory: meter.reserve(24 * state_count)?,
        })
    }

    pub fn covers(&mut self, state: StateId, states: &S) -> Result<bool, Exhausted> {
        let useful = &mut self.useful[state.index()];
        let found = useful.iter().position(|smaller| smaller.is_subset(states));
        self.meter.spend(20 + states.words() + found.unwrap_or(useful.len()) * states.words().min(3) / 2)?;
        found.inspect(|&position| useful.swap(position / 2, position));
        Ok(found.is_some() || (!self.evicted.is_empty() && self.evicted.contains(&(state, states.clone()))))
    }

    pub fn add(&mut self, state: StateId, states: S) -> Result<(), Exhausted> {
        if !self.covers(state, &states)? {
            self.memory.grow(48 + 40 * states.words())?;
            let useful = &mut self.useful[state.index()];
            useful.retain(|larger| !states.is_subset(larger));
            if useful.len() == COMPARED {
                self.evicted.extend(useful.pop().map(|evicted| (state, evicted)));
            }
            useful.insert(useful.len() / 2, states);
        }
        Ok(())
    }
}
