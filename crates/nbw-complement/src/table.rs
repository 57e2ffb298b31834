//! An automaton's transitions as sets, for taking images.

use nbw_core::{Exhausted, Letter, Meter, Nbw, Reservation, Simulation, StateId};

use crate::sets::StateSet;

pub(crate) struct Table<'m, S> {
    pub initial: S,
    pub accepting: S,
    /// State `q` has `rows[offsets[q]..offsets[q + 1]]`, sorted by letter.
    offsets: Vec<u32>,
    rows: Vec<(Letter, S)>,
    /// Whether every state has a row for every letter, so that none has to be searched for.
    is_full: bool,
    letter_count: usize,
    /// For each state, those that need no tracking beside it. No state is below itself, even through others.
    below: Vec<S>,
    /// The states with something below them.
    dominant: S,
    /// Empty, or for each state those that it makes needless only where it ranks strictly before them.
    outranked: Vec<S>,
    pub meter: &'m Meter,
    memory: Reservation<'m>,
}

impl<'m, S: StateSet> Table<'m, S> {
    pub fn new(automaton: &Nbw, meter: &'m Meter) -> Result<Self, Exhausted> {
        Self::of_edges(automaton, |_, _| true, meter)
    }

    /// A table that drops every state beside one that simulates it.
    pub fn pruned_by(automaton: &Nbw, simulation: Option<&Simulation>, meter: &'m Meter) -> Result<Self, Exhausted> {
        Self::new(automaton, meter)?.with_simulation(simulation, |_, _| true)
    }

    /// Only the edges whose source and target pass `keep`.
    pub fn of_edges(
        automaton: &Nbw,
        keep: impl Fn(StateId, StateId) -> bool,
        meter: &'m Meter,
    ) -> Result<Self, Exhausted> {
        let letter_count = automaton.alphabet().letter_count();
        let full_size = automaton.state_count().saturating_mul(letter_count);
        let is_full = full_size <= 4 * automaton.edge_count();
        let row_count = if is_full { full_size } else { automaton.edge_count() };
        let memory = meter.reserve(row_count * size_of::<(Letter, S)>() + 2 * automaton.memory())?;
        meter.spend(2 * (automaton.edge_count() + row_count))?;
        let mut rows = Vec::with_capacity(row_count);
        let mut offsets = Vec::with_capacity(automaton.state_count() + 1);
        offsets.push(0);
        for state in automaton.states() {
            let start = rows.len();
            if is_full {
                rows.extend(automaton.alphabet().letters().map(|letter| (letter, S::default())));
            }
            for step in automaton.moves(state).iter().filter(|step| keep(state, step.target)) {
                if !is_full && rows[start..].last().is_none_or(|(letter, _)| *letter != step.letter) {
                    rows.push((step.letter, S::default()));
                }
                let row = if is_full { start + step.letter.index() } else { rows.len() - 1 };
                rows[row].1.insert(step.target);
            }
            offsets.push(rows.len() as u32);
        }
        Ok(Self {
            initial: S::of(automaton.initial().iter().copied()),
            accepting: S::of(automaton.states().filter(|&state| automaton.is_accepting(state))),
            offsets,
            rows,
            is_full,
            letter_count,
            below: Vec::new(),
            dominant: S::default(),
            outranked: Vec::new(),
            meter,
            memory,
        })
    }

    /// Lets [`Self::prune`] drop a state beside one that simulates it, where `may_drop(simulated, simulator)`.
    pub fn with_simulation(
        mut self,
        simulation: Option<&Simulation>,
        may_drop: impl Fn(StateId, StateId) -> bool,
    ) -> Result<Self, Exhausted> {
        let Some(simulation) = simulation else { return Ok(self) };
        self.below = vec![S::default(); self.offsets.len() - 1];
        for low in (0..self.below.len()).map(StateId::new) {
            self.meter.spend(self.below.len() / 64 + 4 * simulation.simulators(low).count())?;
            // The simulation may be of a larger automaton that starts with this one.
            let count = self.below.len();
            for high in simulation.simulators(low).take_while(|high| high.index() < count) {
                if (high < low || !simulation.is_simulated_by(high, low)) && may_drop(low, high) {
                    self.below[high.index()].insert(low);
                    self.dominant.insert(high);
                }
            }
        }
        self.memory.grow(8 * self.below.iter().map(S::words).sum::<usize>())?;
        let mut initial = std::mem::take(&mut self.initial);
        self.prune(&mut initial);
        Ok(Self { initial, ..self })
    }

    /// Lets [`Self::claim`] use pairs of states of which the second accepts all that the first does.
    pub fn with_inclusions(mut self, pairs: &[(StateId, StateId)]) -> Self {
        self.outranked = vec![S::default(); if pairs.is_empty() { 0 } else { self.offsets.len() - 1 }];
        pairs.iter().for_each(|&(low, high)| self.outranked[high.index()].insert(low));
        self
    }

    #[inline]
    fn row(&self, state: StateId, letter: Letter) -> Option<&S> {
        if self.is_full {
            return Some(&self.rows[state.index() * self.letter_count + letter.index()].1);
        }
        let rows = &self.rows[self.offsets[state.index()] as usize..self.offsets[state.index() + 1] as usize];
        rows.binary_search_by_key(&letter, |row| row.0).ok().map(|index| &rows[index].1)
    }

    /// The states that `letter` leads to from `states`.
    #[inline]
    pub fn image(&self, states: &S, letter: Letter) -> Result<S, Exhausted> {
        let (mut image, mut steps) = (S::default(), 2);
        for row in states.iter().map(|state| self.row(state, letter)) {
            steps += 2 + row.map_or(0, S::words);
            if let Some(row) = row {
                image.union_with(row);
            }
        }
        self.meter.spend(steps)?;
        Ok(image)
    }

    /// Removes the states below others of `states`, and returns all that are below one of them.
    #[inline]
    pub fn prune(&self, states: &mut S) -> S {
        let mut below = S::default();
        if !self.dominant.is_empty() {
            states.intersection(&self.dominant).iter().for_each(|state| below.union_with(&self.below[state.index()]));
            states.subtract(&below);
        }
        below
    }

    /// What is left of `states`, pruned, after those in `seen`, which gains them and all below them.
    #[inline]
    pub fn claim(&self, mut states: S, seen: &mut S) -> Option<S> {
        states.subtract(seen);
        if states.is_empty() {
            return None;
        }
        seen.union_with(&self.prune(&mut states));
        seen.union_with(&states);
        if !self.outranked.is_empty() {
            states.iter().for_each(|state| seen.union_with(&self.outranked[state.index()]));
        }
        Some(states)
    }

    /// [`Self::image`], pruned.
    #[inline]
    pub fn pruned_image(&self, states: &S, letter: Letter) -> Result<S, Exhausted> {
        let mut image = self.image(states, letter)?;
        self.prune(&mut image);
        Ok(image)
    }
}
