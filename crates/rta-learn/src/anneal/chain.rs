//! An automaton under search, with the run of every string on it kept up to date.

use std::ops::Range;

use fearless_simd::Level;
use smallvec::SmallVec;

use super::grid::{Grid, Visit};
use super::lanes::{self, Bytes, STATES, Weights};
use crate::{Row, Rta, State};

/// A guard on the grid: the letters from the end of the piece before it up to `end`, exclusive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub end: u32,
    pub target: u8,
}

pub type Pieces = SmallVec<[Piece; 6]>;

/// The row that a state is to have for a symbol.
pub struct Edit {
    pub state: u8,
    pub symbol: usize,
    pub pieces: Pieces,
}

const CLEAN: u32 = u32::MAX;
/// Sorting a visit takes about as long as running this many events.
const SORTING_STEPS: u64 = 40;

/// A complete automaton of [`STATES`] states. Those that no string reaches are spare, and cost nothing.
#[derive(Clone)]
pub struct Chain<'g> {
    pub grid: &'g Grid,
    pub level: Level,
    /// By symbol and state.
    rows: Vec<[Pieces; STATES]>,
    /// The same transitions by letter and state.
    table: Vec<Bytes>,
    /// The state that the event at each place leaves.
    sources: Vec<u8>,
    /// The state in which each string ends.
    pub finals: Vec<u8>,
    /// How many negative and positive strings end in each state.
    pub counts: [[u32; 2]; STATES],
    /// Each string's first event with a new target, while an edit is being made.
    first_change: Vec<u32>,
    changed: Vec<u32>,
    found: Vec<Visit>,
}

impl<'g> Chain<'g> {
    /// `model` has at most [`STATES`] states. Its bounds move up to the nearest of the grid.
    pub fn new(grid: &'g Grid, model: &Rta) -> Self {
        let row = |symbol: usize, state: usize| -> Pieces {
            let guards = model.row((state % model.states().len()) as u32, symbol as u32).guards();
            let mut pieces: Pieces =
                guards.map(|(end, target)| Piece { end: grid.letter(symbol, end) + 1, target: target as u8 }).collect();
            pieces.dedup_by_key(|piece| piece.end);
            joined(pieces)
        };
        let mut chain = Self {
            grid,
            level: Level::new(),
            rows: (0..grid.symbols()).map(|symbol| std::array::from_fn(|state| row(symbol, state))).collect(),
            table: vec![Bytes([0; STATES]); grid.bounds.len()],
            sources: vec![0; grid.letters.len() + STATES],
            finals: vec![0; grid.strings.len()],
            counts: [[0; 2]; STATES],
            first_change: vec![CLEAN; grid.strings.len()],
            changed: Vec::new(),
            found: Vec::new(),
        };
        for (symbol, rows) in chain.rows.iter().enumerate() {
            for (state, pieces) in rows.iter().enumerate() {
                for (letters, target) in spans(grid.letters_of(symbol).start, pieces) {
                    letters.for_each(|letter| chain.table[letter as usize].0[state] = target);
                }
            }
        }
        for (string, (events, label)) in grid.strings.iter().enumerate() {
            chain.finals[string] = chain.run(0, events.clone());
            chain.counts[usize::from(chain.finals[string])][usize::from(*label)] += 1;
        }
        chain
    }

    fn run(&mut self, mut state: u8, events: Range<u32>) -> u8 {
        let events = events.start as usize..events.end as usize;
        for (&letter, &place) in self.grid.letters[events.clone()].iter().zip(&self.grid.places[events]) {
            self.sources[place as usize] = state;
            state = self.table[letter as usize].0[usize::from(state) % STATES];
        }
        state
    }

    pub fn row(&self, state: u8, symbol: usize) -> &Pieces {
        &self.rows[symbol][usize::from(state)]
    }

    /// Appends the events of these letters that leave `state`, by rising letter.
    pub fn find(&self, state: u8, letters: Range<u32>, found: &mut Vec<Visit>) {
        lanes::find(self.level, self.grid, &self.sources, self.grid.places_of(letters), state, found);
    }

    /// See [`lanes::price`]. May reorder the visits.
    pub fn price(&self, prices: &[Bytes; 2], visits: &mut [(Visit, u32)], totals: &mut [Weights]) {
        // Running from each visit on its own takes quadratic time on long strings.
        let steps: u64 = visits.iter().map(|(visit, _)| u64::from(visit.end - visit.event)).sum();
        if steps > SORTING_STEPS * visits.len() as u64 {
            visits.sort_unstable_by_key(|(visit, _)| std::cmp::Reverse(visit.event));
        }
        lanes::price(self.level, self.grid, &self.table, prices, visits, totals);
    }

    /// Makes the edits and reruns the strings that they touch. Leaves the edits that undo them.
    pub fn swap(&mut self, edits: &mut [Edit]) {
        for Edit { state, symbol, pieces } in edits {
            std::mem::swap(&mut self.rows[*symbol][usize::from(*state)], pieces);
            let new = self.row(*state, *symbol).clone();
            let (mut start, mut old_index, mut new_index) = (self.grid.letters_of(*symbol).start, 0, 0);
            while let (Some(old), Some(new)) = (pieces.get(old_index), new.get(new_index)) {
                let end = old.end.min(new.end);
                if old.target != new.target {
                    self.retarget(*state, start..end, new.target);
                }
                old_index += usize::from(old.end == end);
                new_index += usize::from(new.end == end);
                start = end;
            }
        }
        while let Some(string) = self.changed.pop() {
            let (string, (events, label)) = (string as usize, &self.grid.strings[string as usize]);
            let event = std::mem::replace(&mut self.first_change[string], CLEAN);
            let state = self.run(self.sources[self.grid.places[event as usize] as usize], event..events.end);
            self.counts[usize::from(self.finals[string])][usize::from(*label)] -= 1;
            self.counts[usize::from(state)][usize::from(*label)] += 1;
            self.finals[string] = state;
        }
    }

    fn retarget(&mut self, state: u8, letters: Range<u32>, target: u8) {
        let table = &mut self.table[letters.start as usize..letters.end as usize];
        table.iter_mut().for_each(|targets| targets.0[usize::from(state)] = target);
        self.found.clear();
        lanes::find(self.level, self.grid, &self.sources, self.grid.places_of(letters), state, &mut self.found);
        for visit in &self.found {
            let first = &mut self.first_change[visit.string()];
            if *first == CLEAN {
                self.changed.push(visit.string() as u32);
            }
            *first = visit.event.min(*first);
        }
    }

    /// The description length of the labels.
    pub fn label_cost(&self) -> f64 {
        self.counts.iter().map(|&counts| self.grid.coder.labels(counts)).sum()
    }

    /// The states that can be reached, as bits.
    pub fn reachable(&self) -> u64 {
        let (mut seen, mut done) = (1u64, 0);
        while seen != done {
            let state = (seen & !done).trailing_zeros() as usize;
            done |= 1 << state;
            self.rows.iter().flat_map(|rows| &rows[state]).for_each(|piece| seen |= 1 << piece.target);
        }
        seen
    }

    /// For each symbol, the states that some event of it leaves, as bits.
    fn used_rows(&self) -> impl Iterator<Item = u64> {
        (0..self.grid.symbols()).map(|symbol| {
            let places = self.grid.places_of(self.grid.letters_of(symbol));
            self.sources[places].iter().fold(0, |states, &state| states | 1 << state)
        })
    }

    fn final_states(&self) -> u64 {
        (0..STATES).fold(0, |states, state| states | u64::from(self.counts[state] != [0, 0]) << state)
    }

    /// The description length of the automaton and the labels.
    pub fn cost(&self) -> f64 {
        let (mut live, mut rows, mut splits) = (self.final_states(), 0, 0);
        for (symbol, used) in self.used_rows().enumerate() {
            live |= used;
            rows += used.count_ones() as usize;
            splits += members(used).map(|state| self.row(state, symbol).len() - 1).sum::<usize>();
        }
        self.label_cost() + self.grid.coder.structure(live.count_ones() as usize, rows, splits)
    }

    /// The states that strings reach, each with its majority label. A row that no string uses becomes a loop.
    pub fn to_rta<'a>(&self, symbols: impl Iterator<Item = &'a str>) -> Rta {
        let used: Vec<_> = self.used_rows().collect();
        let live = used.iter().fold(self.final_states(), |live, used| live | used);
        let number = |state: u8| (live & !(u64::MAX << state)).count_ones();
        let row = |state: u8, symbol: usize| {
            let pieces =
                self.row(state, symbol).iter().filter(|piece| used[symbol] >> state & live >> piece.target & 1 == 1);
            let row = Row::joined(pieces.map(|piece| (self.grid.bounds[piece.end as usize - 1], number(piece.target))));
            if row.targets.is_empty() { Row::to(number(state)) } else { row }
        };
        let states = members(live).map(|state| State {
            accepting: self.counts[usize::from(state)][1] > self.counts[usize::from(state)][0],
            rows: (0..used.len()).map(|symbol| row(state, symbol)).collect(),
        });
        Rta::assemble(symbols, states.collect())
    }
}

/// The letters and the target of each piece of a row that begins at `start`.
pub fn spans(mut start: u32, pieces: &[Piece]) -> impl Iterator<Item = (Range<u32>, u8)> {
    pieces.iter().map(move |piece| (std::mem::replace(&mut start, piece.end)..piece.end, piece.target))
}

/// Joins neighbours with one target.
pub fn joined(pieces: impl IntoIterator<Item = Piece>) -> Pieces {
    let mut row = Pieces::new();
    for piece in pieces {
        match row.last_mut() {
            Some(last) if last.target == piece.target => last.end = piece.end,
            _ => row.push(piece),
        }
    }
    row
}

/// The states of a set of bits.
pub fn members(mut states: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let state = (states != 0).then(|| states.trailing_zeros() as u8);
        states &= states.wrapping_sub(1);
        state
    })
}
