//! Direct simulation (Dill, Hu and Wong-Toi, 1991), refined a row of bits at a time.

use std::collections::VecDeque;

use crate::{Exhausted, Meter, Nbw, StateId};

/// The positions of the set bits of `words`, in order, counting from the low bit of the first.
#[inline]
#[doc(hidden)]
pub fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> + Clone {
    let (mut index, mut word) = (0, words.first().copied().unwrap_or(0));
    std::iter::from_fn(move || {
        while word == 0 {
            index += 1;
            word = *words.get(index)?;
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(64 * index + bit)
    })
}

/// A preorder on states: one simulates another if it can answer each of its moves, for ever, with a move on the same
/// letter, and is accepting whenever the other is. It then accepts every word that the other accepts.
#[derive(Clone, Debug)]
pub struct Simulation {
    words: usize,
    /// Row `q` has a bit for each state that simulates `q`.
    above: Vec<u64>,
}

impl Simulation {
    /// The size past which reduction and the deciders do without a simulation.
    pub const MAX_STATES: usize = 20_000;

    /// The steps that simulations on `automaton` are worth. They can take cubic time, and this is linear.
    pub fn allowance(automaton: &Nbw) -> u64 {
        200_000_000 + 4000 * automaton.edge_count() as u64
    }

    /// The largest direct simulation. Takes a bit of memory for each pair of states.
    pub fn direct(automaton: &Nbw, meter: &Meter) -> Result<Self, Exhausted> {
        Self::largest(automaton, &automaton.reversed(), &[], meter)
    }

    /// The largest simulation against the edges that also respects being initial. `reversed` is the automaton, reversed.
    pub(crate) fn backward(automaton: &Nbw, reversed: &Nbw, meter: &Meter) -> Result<Self, Exhausted> {
        Self::largest(reversed, automaton, automaton.initial(), meter)
    }

    /// Whether `simulator` simulates `simulated`.
    #[inline]
    pub fn is_simulated_by(&self, simulated: StateId, simulator: StateId) -> bool {
        self.above[simulated.index() * self.words + simulator.index() / 64] >> (simulator.index() % 64) & 1 == 1
    }

    /// The states that simulate `state`, itself included.
    pub fn simulators(&self, state: StateId) -> impl Iterator<Item = StateId> + Clone {
        set_bits(self.row(state)).map(StateId::new)
    }

    /// Whether `simulator` simulates `simulated`, but not the other way round.
    #[inline]
    pub(crate) fn is_strictly_below(&self, simulated: StateId, simulator: StateId) -> bool {
        self.is_simulated_by(simulated, simulator) && !self.is_simulated_by(simulator, simulated)
    }

    /// The first state that simulates `state` and is simulated by it.
    pub(crate) fn representative(&self, state: StateId) -> StateId {
        self.simulators(state).find(|&other| self.is_simulated_by(other, state)).unwrap_or(state)
    }

    #[inline]
    fn row(&self, state: StateId) -> &[u64] {
        &self.above[state.index() * self.words..][..self.words]
    }

    /// Keeps only the `allowed` simulators of `state`, and tells whether any was dropped.
    #[inline]
    fn restrict(&mut self, state: StateId, allowed: &[u64]) -> bool {
        let mut dropped = 0;
        for (word, allowed) in self.above[state.index() * self.words..][..self.words].iter_mut().zip(allowed) {
            dropped |= *word & !allowed;
            *word &= allowed;
        }
        dropped != 0
    }

    /// Lets only states of `group` simulate the states of `group`.
    fn confine(&mut self, group: impl Iterator<Item = StateId> + Clone, scratch: &mut [u64]) {
        scratch.fill(0);
        group.clone().for_each(|state| insert(scratch, state));
        for state in group {
            self.restrict(state, scratch);
        }
    }

    /// The preorder that looks at acceptance, at being `marked`, and at the letters that can be read.
    fn first_guess(automaton: &Nbw, marked: &[StateId], meter: &Meter) -> Result<Self, Exhausted> {
        let words = automaton.state_count().div_ceil(64);
        let mut readers: Vec<_> = automaton
            .states()
            .flat_map(|state| automaton.moves_by_letter(state).map(move |moves| (moves[0].letter, state)))
            .collect();
        meter.spend((automaton.state_count() + readers.len()) * (words + 8))?;
        readers.sort_unstable();
        let mut scratch = vec![0; words];
        automaton.states().for_each(|state| insert(&mut scratch, state));
        let mut simulation = Self { words, above: scratch.repeat(automaton.state_count()) };
        simulation.confine(automaton.states().filter(|&state| automaton.is_accepting(state)), &mut scratch);
        simulation.confine(marked.iter().copied(), &mut scratch);
        for group in readers.chunk_by(|left, right| left.0 == right.0) {
            simulation.confine(group.iter().map(|&(_, state)| state), &mut scratch);
        }
        Ok(simulation)
    }

    fn largest(automaton: &Nbw, reversed: &Nbw, marked: &[StateId], meter: &Meter) -> Result<Self, Exhausted> {
        let state_count = automaton.state_count();
        let _memory = meter.reserve(state_count * state_count.div_ceil(64) * 8 + 3 * automaton.memory())?;
        let mut simulation = Self::first_guess(automaton, marked, meter)?;
        // Successors first: outside cycles, each row is then refined once.
        let components = automaton.components();
        let mut queue: VecDeque<_> =
            (0..components.count()).flat_map(|number| components.members(number).rev()).collect();
        let mut queued = vec![true; state_count];
        let mut answers = vec![0; simulation.words];
        while let Some(target) = queue.pop_front() {
            queued[target.index()] = false;
            for sources in reversed.moves_by_letter(target) {
                answers.fill(0);
                let mut steps = (sources.len() + 2) * (simulation.words / 2 + 2);
                for simulator in simulation.simulators(target) {
                    steps += 4;
                    for source in reversed.successors(simulator, sources[0].letter) {
                        insert(&mut answers, source);
                        steps += 1;
                    }
                }
                meter.spend(steps)?;
                for source in sources.iter().map(|step| step.target) {
                    if simulation.restrict(source, &answers) && !std::mem::replace(&mut queued[source.index()], true) {
                        queue.push_back(source);
                    }
                }
            }
        }
        Ok(simulation)
    }
}

#[inline]
fn insert(words: &mut [u64], state: StateId) {
    words[state.index() / 64] |= 1 << (state.index() % 64);
}
