//! A sample with its delays cut into cells, so that a transition is one look-up in a small table.

use std::ops::Range;

use super::cost::Coder;
use crate::automaton::bound_between;
use crate::{Example, Rta};

/// The symbols share this many letters, which keeps the table in cache, but each has between 32 and 256.
const LETTERS: usize = 4096;
const FEWEST_OF_A_SYMBOL: usize = 32;
const MOST_OF_A_SYMBOL: usize = 256;
/// A large sample gets more cells, of about this many events.
const CELL_EVENTS: usize = 50;
const MAX_CELLS: usize = 2048;

/// An event, as the rows that take it see it.
#[derive(Clone, Copy, Default)]
pub struct Visit {
    pub letter: u32,
    pub event: u32,
    /// The end of its string among the events.
    pub end: u32,
    /// Twice its string's index, plus the label.
    tag: u32,
}

impl Visit {
    pub fn string(self) -> usize {
        (self.tag / 2) as usize
    }

    pub fn label(self) -> usize {
        (self.tag % 2) as usize
    }
}

/// A letter is a symbol with a cell of delays. The letters of one symbol are consecutive, by rising delay.
pub struct Grid {
    /// The greatest delay of each letter; infinite for a symbol's last.
    pub bounds: Vec<f64>,
    first_letter: Vec<u32>,
    /// The letter of each event.
    pub letters: Vec<u32>,
    /// All events, by letter. An index into this is a place.
    pub visits: Vec<Visit>,
    /// The place of each event.
    pub places: Vec<u32>,
    /// The first place of each letter, and the number of places.
    pub first_place: Vec<u32>,
    /// The events and the label of each string.
    pub strings: Vec<(Range<u32>, bool)>,
    pub coder: Coder,
}

impl Grid {
    /// Cuts each symbol's delays at their quantiles and at the bounds of `model`, which the grid so holds exactly.
    pub fn new(examples: &[Example], symbols: usize, model: &Rta) -> Self {
        let (mut bounds, mut first_letter) = (Vec::new(), vec![0]);
        let least_cells = (LETTERS / symbols.max(1)).clamp(FEWEST_OF_A_SYMBOL, MOST_OF_A_SYMBOL);
        for (symbol, delays) in delays_by_symbol(examples, symbols).iter().enumerate() {
            let mut cuts = quantiles(delays, (delays.len() / CELL_EVENTS).clamp(least_cells, MAX_CELLS));
            cuts.extend(model.states().iter().flat_map(|state| &state.rows[symbol].bounds));
            cuts.push(f64::INFINITY);
            cuts.sort_unstable_by(f64::total_cmp);
            cuts.dedup();
            bounds.extend(cuts);
            first_letter.push(bounds.len() as u32);
        }
        let (letters, visits, places, strings) = Default::default();
        let (first_place, coder) = (vec![0; bounds.len() + 1], Coder::new(examples.len()));
        let mut grid = Self { bounds, first_letter, letters, visits, places, first_place, strings, coder };
        grid.spell(examples);
        grid.sort_visits();
        grid
    }

    fn spell(&mut self, examples: &[Example]) {
        for example in examples {
            let start = self.letters.len() as u32;
            for event in example.events {
                self.letters.push(self.letter(event.symbol as usize, event.delay));
            }
            self.strings.push((start..self.letters.len() as u32, example.label == Some(true)));
        }
    }

    fn sort_visits(&mut self) {
        self.letters.iter().for_each(|&letter| self.first_place[letter as usize + 1] += 1);
        (0..self.bounds.len()).for_each(|letter| self.first_place[letter + 1] += self.first_place[letter]);
        let mut next = self.first_place.clone();
        self.visits.resize(self.letters.len(), Visit::default());
        for (string, (events, label)) in self.strings.iter().enumerate() {
            for event in events.clone() {
                let letter = self.letters[event as usize];
                let place = &mut next[letter as usize];
                let tag = 2 * string as u32 + u32::from(*label);
                self.visits[*place as usize] = Visit { letter, event, end: events.end, tag };
                self.places.push(*place);
                *place += 1;
            }
        }
    }

    pub fn symbols(&self) -> usize {
        self.first_letter.len() - 1
    }

    pub fn letters_of(&self, symbol: usize) -> Range<u32> {
        self.first_letter[symbol]..self.first_letter[symbol + 1]
    }

    pub fn letter(&self, symbol: usize, delay: f64) -> u32 {
        let Range { start, end } = self.letters_of(symbol);
        start + self.bounds[start as usize..end as usize].partition_point(|&bound| bound < delay) as u32
    }

    pub fn places_of(&self, letters: Range<u32>) -> Range<usize> {
        self.first_place[letters.start as usize] as usize..self.first_place[letters.end as usize] as usize
    }
}

fn delays_by_symbol(examples: &[Example], symbols: usize) -> Vec<Vec<f64>> {
    let mut delays = vec![Vec::new(); symbols];
    for event in examples.iter().flat_map(|example| example.events) {
        delays[event.symbol as usize].push(event.delay);
    }
    delays.iter_mut().for_each(|delays| delays.sort_unstable_by(f64::total_cmp));
    delays
}

/// Cuts between all distinct delays if they are few, and else into about `cells` parts of equal weight.
fn quantiles(sorted: &[f64], cells: usize) -> Vec<f64> {
    let gaps = || (1..sorted.len()).filter(|&rank| sorted[rank - 1] < sorted[rank]);
    let least_weight = if gaps().count() < cells { 1 } else { sorted.len().div_ceil(cells) };
    let (mut cuts, mut previous) = (Vec::new(), 0);
    for rank in gaps() {
        if rank - previous >= least_weight {
            cuts.push(bound_between(sorted[rank - 1], sorted[rank]));
            previous = rank;
        }
    }
    cuts
}
