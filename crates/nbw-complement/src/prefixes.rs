//! The finite words that one automaton can read, with the fewest states of another first.
//!
//! If a prefix leads to a subset of the states that a second prefix leads to, every counterexample that starts with
//! the second can start with the first. So only an antichain is explored (De Wulf, Doyen, Henzinger and Raskin, 2006).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nbw_core::{Exhausted, Letter, Nbw, Reservation, StateId};

use crate::sets::StateSet;
use crate::table::Table;

/// A prefix: where it may lead in the first automaton, and all that it leads to in the second.
pub(crate) struct Prefix<S> {
    pub state: StateId,
    pub reached: S,
    parent: Option<(u32, Letter)>,
}

pub(crate) struct Prefixes<'a, S> {
    sub: &'a Nbw,
    table: Table<'a, S>,
    all: Vec<Prefix<S>>,
    /// By size, then by age.
    waiting: BinaryHeap<Reverse<(u32, u32)>>,
    /// For each state of `sub`, the sets that were yielded with it.
    yielded: Vec<Vec<S>>,
    unexpanded: Option<u32>,
    memory: Reservation<'a>,
}

impl<'a, S: StateSet> Prefixes<'a, S> {
    pub fn new(sub: &'a Nbw, table: Table<'a, S>) -> Result<Self, Exhausted> {
        let memory = table.meter.reserve(24 * sub.state_count())?;
        let yielded = vec![Vec::new(); sub.state_count()];
        let mut prefixes =
            Self { sub, table, all: Vec::new(), waiting: BinaryHeap::new(), yielded, unexpanded: None, memory };
        for &state in sub.initial() {
            prefixes.offer(state, &prefixes.table.initial.clone(), None)?;
        }
        Ok(prefixes)
    }

    pub fn get(&self, number: u32) -> &Prefix<S> {
        &self.all[number as usize]
    }

    pub fn letters(&self, number: u32) -> Vec<Letter> {
        let steps = std::iter::successors(self.get(number).parent, |&(parent, _)| self.get(parent).parent);
        let mut letters: Vec<_> = steps.map(|(_, letter)| letter).collect();
        letters.reverse();
        letters
    }

    /// The number of the next prefix that no earlier one makes needless.
    pub fn next(&mut self) -> Result<Option<u32>, Exhausted> {
        if let Some(parent) = self.unexpanded.take() {
            for moves in self.sub.moves_by_letter(self.get(parent).state) {
                let reached = self.table.pruned_image(&self.get(parent).reached, moves[0].letter)?;
                moves.iter().try_for_each(|step| self.offer(step.target, &reached, Some((parent, step.letter))))?;
            }
        }
        while let Some(Reverse((_, number))) = self.waiting.pop() {
            let Prefix { state, reached, .. } = &self.all[number as usize];
            if !self.is_needless(*state, reached)? {
                self.yielded[state.index()].push(reached.clone());
                self.unexpanded = Some(number);
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Says that no counterexample starts with the last prefix.
    pub fn skip_extensions(&mut self) {
        self.unexpanded = None;
    }

    fn is_needless(&self, state: StateId, reached: &S) -> Result<bool, Exhausted> {
        let known = &self.yielded[state.index()];
        let found = known.iter().position(|smaller| smaller.is_subset(reached));
        self.table.meter.spend(4 + found.unwrap_or(known.len()) * reached.words().min(4))?;
        Ok(found.is_some())
    }

    fn offer(&mut self, state: StateId, reached: &S, parent: Option<(u32, Letter)>) -> Result<(), Exhausted> {
        if !self.is_needless(state, reached)? {
            self.table.meter.spend(40)?;
            self.memory.grow(96 + 48 * reached.words())?;
            self.waiting
                .push(Reverse((reached.len() as u32, u32::try_from(self.all.len()).map_err(|_| Exhausted::Memory)?)));
            self.all.push(Prefix { state, reached: reached.clone(), parent });
        }
        Ok(())
    }
}
