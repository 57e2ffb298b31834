//! Timed evidence between the unread ends of strings.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::budget::Clock;
use crate::{Event, Exhausted};

/// The unread end of a string.
#[derive(Clone, Copy)]
pub struct Tail {
    pub start: u32,
    pub end: u32,
    pub label: bool,
}

impl Tail {
    pub fn rest(self) -> Self {
        Self { start: self.start + 1, ..self }
    }
}

/// Strings whose suffixes are numbered, so that tails are compared in constant time.
#[derive(Default)]
pub struct Suffixes {
    events: Vec<Event>,
    pub strings: Vec<Tail>,
    /// For the suffix at each event: equal numbers mean equal symbols.
    words: Vec<u32>,
    /// Equal numbers mean equal symbols and delays.
    timed_words: Vec<u32>,
    /// The greatest delay less the least.
    range: f64,
}

impl Suffixes {
    pub fn new(
        strings: impl Iterator<Item = (impl Iterator<Item = Event>, bool)>,
        clock: Clock,
    ) -> Result<Self, Exhausted> {
        let mut all = Self::default();
        for (events, label) in strings {
            let start = all.events.len() as u32;
            all.events.extend(events);
            all.strings.push(Tail { start, end: all.events.len() as u32, label });
        }
        let delays = || all.events.iter().map(|event| event.delay);
        all.range = (delays().fold(0.0, f64::max) - delays().fold(f64::MAX, f64::min)).max(0.0);
        all.words = all.number(|event| event.symbol, clock)?;
        all.timed_words = match all.range > 0.0 {
            true => all.number(|event| (event.symbol, event.delay.to_bits()), clock)?,
            false => all.words.clone(),
        };
        Ok(all)
    }

    /// Numbers the suffixes from 1; the empty one is 0.
    fn number<K: Hash + Eq>(&self, key: impl Fn(Event) -> K, clock: Clock) -> Result<Vec<u32>, Exhausted> {
        let (mut known, mut numbers) = (FxHashMap::default(), vec![0; self.events.len()]);
        for string in &self.strings {
            clock.check()?;
            let mut rest = 0;
            for index in (string.start as usize..string.end as usize).rev() {
                let next = known.len() as u32 + 1;
                rest = *known.entry((key(self.events[index]), rest)).or_insert(next);
                numbers[index] = rest;
            }
        }
        Ok(numbers)
    }

    /// The indices of two equal strings with opposite labels.
    pub fn contradiction(&self) -> Option<[usize; 2]> {
        let mut firsts = FxHashMap::default();
        self.strings.iter().enumerate().find_map(|(index, string)| {
            let word = if string.start == string.end { 0 } else { self.timed_words[string.start as usize] };
            let first = *firsts.entry(word).or_insert(index);
            (self.strings[first].label != string.label).then_some([first, index])
        })
    }

    pub fn events(&self, tail: Tail) -> &[Event] {
        &self.events[tail.start as usize..tail.end as usize]
    }

    /// The number of the symbols of a tail that is not empty.
    pub fn word(&self, tail: Tail) -> u32 {
        self.words[tail.start as usize]
    }

    pub fn first_delay(&self, tail: Tail) -> f64 {
        self.events[tail.start as usize].delay
    }

    /// The chance that uniformly random split points leave two tails of one word together.
    fn closeness(&self, left: Tail, right: Tail) -> f64 {
        let pairs = self.events(left).iter().zip(self.events(right));
        pairs.map(|(left, right)| 1.0 - (left.delay - right.delay).abs() / self.range).product()
    }

    /// The evidence in tails of one word, or `None` if two are equal but for their labels, which no split can mend.
    ///
    /// Each tail counts its closeness to the nearest tail of its own label, less that to the nearest of the other.
    /// Without delays this is the usual count of labels that coincide.
    pub fn evidence(&self, tails: &[Tail], clock: Clock) -> Option<f64> {
        if self.range == 0.0 {
            let is_pure = tails.iter().all(|tail| tail.label == tails[0].label);
            return is_pure.then_some(tails.len().saturating_sub(1) as f64);
        }
        let mut nearest = vec![Nearest::default(); tails.len()];
        for (index, &tail) in in_time(tails, clock) {
            for (earlier, &other) in tails[..index].iter().enumerate() {
                let agrees = tail.label == other.label;
                if !agrees && self.timed_words[tail.start as usize] == self.timed_words[other.start as usize] {
                    return None;
                }
                let closeness = self.closeness(tail, other);
                nearest[index].meet(agrees, closeness);
                nearest[earlier].meet(agrees, closeness);
            }
        }
        Some(nearest.iter().map(Nearest::evidence).sum())
    }

    /// Adds `(delay, change)` pairs for tails of one word, sorted by their first delay: a split at `t` changes their
    /// evidence by the sum of the changes with `delay ≤ t`.
    pub fn split_changes(&self, tails: &[Tail], changes: &mut Vec<(f64, f64)>, clock: Clock) {
        if self.range == 0.0 {
            return;
        }
        // The evidence if the first so many tails are parted from the others.
        let mut totals = vec![0.0; tails.len() + 1];
        for (index, &tail) in in_time(tails, clock) {
            let meet = |nearest: &mut Nearest, other: usize| {
                nearest.meet(tail.label == tails[other].label, self.closeness(tail, tails[other]));
                nearest.evidence()
            };
            let (mut below, mut above) = (Nearest::default(), Nearest::default());
            totals[index + 1] += (0..index).fold(0.0, |_, other| meet(&mut below, other));
            totals[index] += (index + 1..tails.len()).fold(0.0, |_, other| meet(&mut above, other));
            (index + 1..tails.len()).for_each(|other| totals[other + 1] += meet(&mut below, other));
            (0..index).rev().for_each(|other| totals[other] += meet(&mut above, other));
        }
        let steps = tails.iter().zip(totals.windows(2));
        changes.extend(steps.map(|(&tail, totals)| (self.first_delay(tail), totals[1] - totals[0])));
    }
}

/// Cuts a quadratic loop short when the budget is spent. The caller then fails, and never uses the sums.
fn in_time<'t>(tails: &'t [Tail], clock: Clock) -> impl Iterator<Item = (usize, &'t Tail)> {
    tails.iter().enumerate().take_while(move |(index, _)| index % 64 != 63 || clock.check().is_ok())
}

/// The closeness of a tail to its nearest neighbours of the other label and of its own.
#[derive(Clone, Copy, Default)]
struct Nearest([f64; 2]);

impl Nearest {
    fn meet(&mut self, agrees: bool, closeness: f64) {
        let best = &mut self.0[usize::from(agrees)];
        *best = best.max(closeness);
    }

    fn evidence(&self) -> f64 {
        self.0[1] - self.0[0]
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Budget;

    fn suffixes(strings: &[([f64; 2], bool)], clock: Clock) -> Suffixes {
        let events = |delays: [f64; 2]| delays.into_iter().map(|delay| Event { symbol: 0, delay });
        Suffixes::new(strings.iter().map(|&(delays, label)| (events(delays), label)), clock).unwrap()
    }

    #[test]
    fn closeness_is_the_product_over_the_positions() {
        let all = suffixes(&[([0.0, 100.0], true), ([50.0, 75.0], false)], Budget::default().start());
        assert_eq!(all.closeness(all.strings[0], all.strings[1]), 0.5 * 0.75);
    }

    #[test]
    fn the_changes_of_a_split_add_up_to_the_evidence_of_its_parts() {
        let (budget, mut rng) = (Budget::default(), rand_chacha::ChaCha8Rng::seed_from_u64(0));
        let clock = budget.start();
        let strings: Vec<_> = (0..30).map(|first| ([first.into(), 30.0 * rng.random::<f64>()], rng.random())).collect();
        let (all, mut changes) = (suffixes(&strings, clock), Vec::new());
        all.split_changes(&all.strings, &mut changes, clock);
        let evidence = |tails| all.evidence(tails, clock).unwrap();
        for count in 0..=30 {
            let (below, above) = all.strings.split_at(count);
            let change: f64 = changes[..count].iter().map(|change| change.1).sum();
            assert!((evidence(&all.strings) + change - evidence(below) - evidence(above)).abs() < 1e-9);
        }
    }
}
