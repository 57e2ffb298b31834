//! The moves of the search: redrawing a row, merging two states, and cloning one.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::chain::{Chain, Edit, Piece, Pieces, joined, members, spans};
use super::grid::Visit;
use super::lanes::{self, Bytes, STATES, Weights};
use crate::Exhausted;
use crate::budget::Clock;

/// Prices are bytes, in this many parts of a nat.
const PARTS: f32 = 32.0;
/// About how many places for a split one draw of a row chooses from: mostly few, and at times enough for narrow guards.
const COARSE_GROUPS: usize = 24;
const FINE_GROUPS: usize = 160;
const FINE_RATE: f64 = 0.15;
/// The splits that a proposal expects in a state before it has seen the labels.
const SPLITS: f32 = 0.8;
/// The chance of a merge, and of a clone, for each state of a hot sweep.
const RESHAPE_RATE: f64 = 0.05;
/// A row that saves this many nats for each of its guards is always taken.
const SURE_GAIN: f64 = 12.0;
/// The fixed work of a move, in events.
const MOVE_WORK: u64 = 50;
/// The nats that a hot merge may lose on the labels, for the state and for each of its splits.
const MERGE_CREDIT: f64 = 3.0;

/// How freely the search moves.
#[derive(Clone, Copy)]
pub enum Climate {
    /// Only the labels' cost judges a move. The proposals keep splits rare, and `states` is the most that are used.
    Hot { temperature: f64, states: usize },
    /// The whole description length judges a move, and no state is added.
    Cold { temperature: f64 },
}

impl Climate {
    fn temperature(self) -> f64 {
        let (Self::Hot { temperature, .. } | Self::Cold { temperature }) = self;
        temperature
    }
}

/// Neighbouring visits of a row that are given one target.
struct Group {
    end: u32,
    old_target: u8,
    /// The distribution of its target, given the groups up to it.
    belief: Weights,
}

/// A chain, with the randomness and the scratch space to move it.
pub struct Walker<'g> {
    pub chain: Chain<'g>,
    pub rng: Xoshiro256PlusPlus,
    visits: Vec<Visit>,
    groups: Vec<Group>,
    /// Each visit with the index of its group, and the prices of each group.
    grouped: Vec<(Visit, u32)>,
    totals: Vec<Weights>,
    /// The turn in which each string was last among the visits.
    seen: Vec<u64>,
    turn: u64,
    /// The whole description length, if it is known.
    cost: Option<f64>,
    /// Events looked at so far: the clock of the search, the same on every machine.
    pub work: u64,
}

impl<'g> Walker<'g> {
    pub fn new(chain: Chain<'g>, seed: u64) -> Self {
        let (rng, seen) = (Xoshiro256PlusPlus::seed_from_u64(seed), vec![0; chain.grid.strings.len()]);
        let (visits, groups, grouped, totals) = Default::default();
        Self { chain, rng, visits, groups, grouped, totals, seen, turn: 0, cost: None, work: 0 }
    }

    /// Redraws every row once, and tries to merge or clone some states.
    pub fn sweep(&mut self, climate: Climate, clock: Clock) -> Result<(), Exhausted> {
        if let Climate::Hot { states, .. } = climate {
            self.offer_trap(states);
        }
        for state in members(self.chain.reachable()) {
            self.work += MOVE_WORK + self.chain.grid.symbols() as u64;
            let live = self.chain.reachable();
            for symbol in 0..self.chain.grid.symbols() {
                clock.check()?;
                self.redraw(state, symbol, live, climate);
            }
            if self.rng.random_bool(if let Climate::Hot { .. } = climate { RESHAPE_RATE } else { 0.5 }) {
                self.merge(state, climate);
            }
            if let Climate::Hot { states, .. } = climate
                && self.rng.random_bool(RESHAPE_RATE)
            {
                self.clone_state(states);
            }
        }
        Ok(())
    }

    /// The description length of the automaton and the labels.
    pub fn cost(&mut self) -> f64 {
        *self.cost.get_or_insert_with(|| self.chain.cost())
    }

    /// The price of each label in each state. The visiting strings would vouch for where they are, so they are left
    /// out of the counts as long as others remain. An empty state is priced as if it held one label or the other.
    fn label_prices(&mut self) -> [Bytes; 2] {
        self.turn += 1;
        let mut visiting = [[0; 2]; STATES];
        for visit in &self.visits {
            let is_new = std::mem::replace(&mut self.seen[visit.string()], self.turn) != self.turn;
            visiting[usize::from(self.chain.finals[visit.string()])][visit.label()] += u32::from(is_new);
        }
        let share = visiting.as_flattened().iter().sum::<u32>() as f32 / self.seen.len() as f32;
        let coins: u64 = self.rng.random();
        let prices: [_; STATES] = std::array::from_fn(|state| {
            let (counts, left_out) =
                (self.chain.counts[state], |count: u32| (count as f32 * (1.0 - share * share) + 0.5) as u32);
            self.chain.grid.coder.prices(match counts {
                [0, 0] => [[1, 0], [0, 1]][(coins >> state & 1) as usize],
                _ => [0, 1].map(|label| counts[label] - left_out(visiting[state][label])),
            })
        });
        [0, 1].map(|label| Bytes(prices.map(|prices| (prices[label] as f32 * PARTS + 0.5) as u8)))
    }

    /// Draws all guards and targets of a row afresh.
    ///
    /// The prices ignore that a string may take the row again, and that the moved strings change their new states'
    /// odds. So the draw is a proposal, and a Metropolis test on the exact cost corrects for what it did not foresee.
    fn redraw(&mut self, state: u8, symbol: usize, live: u64, climate: Climate) {
        self.visits.clear();
        self.chain.find(state, self.chain.grid.letters_of(symbol), &mut self.visits);
        if self.visits.is_empty() {
            return;
        }
        self.work += self.visits.len() as u64 + MOVE_WORK;
        self.group_visits(state, symbol);
        self.price_groups(self.groups.len());
        let (targets, heat) = match climate {
            Climate::Hot { temperature, states } => (live | u64::MAX >> (STATES - states), temperature),
            Climate::Cold { .. } => (live, 1.0),
        };
        let prior = std::array::from_fn(|target| (targets >> target & 1) as f32 / targets.count_ones() as f32);
        let splits = SPLITS / self.chain.grid.symbols().clamp(2, 8) as f32;
        let (pieces, foreseen) = self.draw_row(&prior, splits / self.groups.len() as f32, heat as f32);
        if pieces != *self.chain.row(state, symbol) {
            // On long strings the prices count one gain many times, which must not bar a move that pays for itself.
            let credit = foreseen.max(-SURE_GAIN * pieces.len() as f64);
            self.attempt(&mut [Edit { state, symbol, pieces }], credit, climate);
        }
    }

    /// Makes the edits, and undoes them if they fail the Metropolis test. When hot, the labels may cost `credit` more.
    fn attempt(&mut self, edits: &mut [Edit], credit: f64, climate: Climate) {
        let slack = 1e-9 - climate.temperature() * self.rng.random::<f64>().ln();
        let (limit, cost): (_, fn(&Chain<'g>) -> f64) = match climate {
            Climate::Hot { .. } => (self.chain.label_cost() + credit + slack, Chain::label_cost),
            Climate::Cold { .. } => (self.cost() + slack, Chain::cost),
        };
        self.chain.swap(edits);
        match cost(&self.chain) {
            cost if cost <= limit => self.cost = matches!(climate, Climate::Cold { .. }).then_some(cost),
            _ => self.chain.swap(edits),
        }
    }

    /// Cuts the visits at the row's bounds and at evenly spaced places with a random offset.
    fn group_visits(&mut self, state: u8, symbol: usize) {
        let size =
            self.visits.len().div_ceil(if self.rng.random_bool(FINE_RATE) { FINE_GROUPS } else { COARSE_GROUPS });
        let mut wanted = self.rng.random_range(1..=size);
        let mut rest = &self.visits[..];
        self.groups.clear();
        self.grouped.clear();
        for piece in self.chain.row(state, symbol) {
            let mut inside;
            (inside, rest) = rest.split_at(rest.partition_point(|visit| visit.letter < piece.end));
            while let Some(last) = inside.get(wanted.min(inside.len()).wrapping_sub(1)) {
                let group;
                (group, inside) = inside.split_at(inside.partition_point(|visit| visit.letter <= last.letter));
                let end = inside.first().map_or(piece.end, |next| (last.letter + next.letter).div_ceil(2));
                self.grouped.extend(group.iter().map(|&visit| (visit, self.groups.len() as u32)));
                self.groups.push(Group { end, old_target: piece.target, belief: [0.0; STATES] });
                wanted = if inside.is_empty() { self.rng.random_range(1..=size) } else { size };
            }
        }
        self.groups.last_mut().expect("the row has visits").end = self.chain.grid.letters_of(symbol).end;
    }

    fn price_groups(&mut self, groups: usize) {
        let prices = self.label_prices();
        self.totals.clear();
        self.totals.resize(groups, [0.0; STATES]);
        self.chain.price(&prices, &mut self.grouped, &mut self.totals);
    }

    /// Draws a target for every group by forward filtering and backward sampling, where each gap between groups has a
    /// split with odds `rate`. Also gives the change in the labels' cost that the prices foresee.
    fn draw_row(&mut self, prior: &Weights, rate: f32, temperature: f32) -> (Pieces, f64) {
        let mut belief = *prior;
        for (group, prices) in self.groups.iter_mut().zip(&self.totals) {
            belief = lanes::filter(self.chain.level, &belief, prior, rate, prices, 1.0 / (PARTS * temperature));
            group.belief = belief;
        }
        let (mut pieces, mut foreseen) = (Pieces::new(), 0.0);
        for (group, prices) in self.groups.iter().zip(&self.totals).rev() {
            let kept = pieces.last().map(|piece| usize::from(piece.target)).filter(|&target| {
                self.rng.random::<f32>() * (group.belief[target] + rate * prior[target]) < group.belief[target]
            });
            let target = kept.unwrap_or_else(|| pick(&group.belief, self.rng.random()));
            if kept.is_none() {
                pieces.push(Piece { end: group.end, target: target as u8 });
            }
            foreseen += prices[target] - prices[usize::from(group.old_target)];
        }
        (joined(pieces.into_iter().rev()), f64::from(foreseen / PARTS))
    }

    /// The rows of `sources`, with each target replaced by `new`, as far as that changes them.
    fn redirections(&self, sources: u64, mut new: impl FnMut(u8) -> u8) -> Vec<Edit> {
        let mut edits = Vec::new();
        for state in members(sources) {
            for symbol in 0..self.chain.grid.symbols() {
                let old = self.chain.row(state, symbol);
                let pieces = joined(old.iter().map(|piece| Piece { target: new(piece.target), ..*piece }));
                edits.extend((pieces != *old).then_some(Edit { state, symbol, pieces }));
            }
        }
        edits
    }

    /// Sends everything that enters `state` to the state that stands in for it best.
    fn merge(&mut self, state: u8, climate: Climate) {
        let live = self.chain.reachable();
        if live >> state & 1 == 0 {
            return;
        }
        self.visits.clear();
        for source in members(live) {
            for symbol in 0..self.chain.grid.symbols() {
                for (letters, target) in spans(self.chain.grid.letters_of(symbol).start, self.chain.row(source, symbol))
                {
                    if target == state {
                        self.chain.find(source, letters, &mut self.visits);
                    }
                }
            }
        }
        self.work += self.visits.len() as u64 + MOVE_WORK;
        self.grouped.clear();
        self.grouped.extend(self.visits.iter().map(|&visit| (visit, 0)));
        self.price_groups(1);
        let totals = &self.totals[0];
        let by_price = |left: &u8, right: &u8| totals[usize::from(*left)].total_cmp(&totals[usize::from(*right)]);
        let Some(heir) = members(live & !(1 << state)).min_by(by_price) else { return };
        let splits: usize = (0..self.chain.grid.symbols()).map(|symbol| self.chain.row(state, symbol).len() - 1).sum();
        // The initial state keeps its number, so it takes over its heir's rows instead.
        let (gone, kept) = if state == 0 { (heir, 0) } else { (state, heir) };
        let rename = |target| if target == gone { kept } else { target };
        let mut edits = self.redirections(live & !(1 << state), rename);
        if state == 0 {
            edits.extend(self.copies(heir, 0, rename));
        }
        self.attempt(&mut edits, MERGE_CREDIT * (1 + splits) as f64, climate);
    }

    fn copies(&self, from: u8, state: u8, rename: impl Fn(u8) -> u8) -> impl Iterator<Item = Edit> {
        (0..self.chain.grid.symbols()).map(move |symbol| {
            let pieces =
                self.chain.row(from, symbol).iter().map(|piece| Piece { target: rename(piece.target), ..*piece });
            Edit { state, symbol, pieces: joined(pieces) }
        })
    }

    fn spare(&mut self, states: usize) -> Option<u8> {
        members(!self.chain.reachable()).take_while(|&state| usize::from(state) < states).choose(&mut self.rng)
    }

    /// Makes a spare state one that is never left, so that a single redraw can find an event that decides the label.
    fn offer_trap(&mut self, states: usize) {
        let Some(state) = self.spare(states) else { return };
        let grid = self.chain.grid;
        let stay = |symbol| Edit {
            state,
            symbol,
            pieces: joined([Piece { end: grid.letters_of(symbol).end, target: state }]),
        };
        self.chain.swap(&mut Vec::from_iter((0..grid.symbols()).map(stay)));
    }

    /// Makes a spare state a copy of a busy one, and gives it some of the transitions that enter the original.
    fn clone_state(&mut self, states: usize) {
        let Some(spare) = self.spare(states) else { return };
        let original = self.chain.finals[self.rng.random_range(0..self.chain.finals.len())];
        let mut coins: u64 = self.rng.random();
        let mut edits = self.redirections(self.chain.reachable(), |target| {
            coins = coins.rotate_left(u32::from(target == original));
            if target == original && coins & 1 == 1 { spare } else { target }
        });
        edits.extend(self.copies(original, spare, |target| target));
        self.chain.swap(&mut edits);
        self.cost = None;
    }
}

/// The state at which the weights, which sum to 1, add up to `share`.
fn pick(weights: &Weights, mut share: f32) -> usize {
    let passes = |weight: &f32| {
        share -= weight;
        share < 0.0
    };
    weights.iter().position(passes).or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::anneal::cost::Candidate;
    use crate::anneal::grid::Grid;
    use crate::{Budget, benchmark};

    #[test]
    fn incremental_evaluation_agrees_with_running_every_string() {
        let budget = Budget::default();
        for seed in 0..6 {
            let target = benchmark::target(6, 8, 1 + seed as usize % 3, seed).unwrap();
            let sample = benchmark::sample(&target, 150, 0.1, seed).unwrap();
            let examples: Vec<_> = sample.examples().collect();
            let grid = Grid::new(&examples, sample.symbols().len(), &target);
            let mut walker = Walker::new(Chain::new(&grid, &target), seed);
            for sweep in 0..30 {
                let hot = Climate::Hot { temperature: 1.2, states: STATES };
                walker
                    .sweep(if sweep % 3 == 2 { Climate::Cold { temperature: 0.5 } } else { hot }, budget.start())
                    .unwrap();
                let full = Candidate::new(&walker.chain.to_rta(sample.symbols()), &examples, &grid.coder);
                let errors: u32 = walker.chain.counts.iter().map(|counts| counts[0].min(counts[1])).sum();
                assert_eq!((full.errors, full.rta.evaluate(&sample).errors()), (errors as usize, errors as usize));
                // The automaton drops guards that lead where no string goes, which the chain still pays for.
                assert!(full.cost <= walker.cost() + 1e-6);
                assert!((full.cost - Chain::new(&grid, &full.rta).cost()).abs() < 1e-6);
                assert!((walker.cost() - walker.chain.cost()).abs() < 1e-6);
            }
        }
    }

    #[test]
    fn every_lane_prices_like_a_plain_run_on_any_processor() {
        let target = benchmark::target(STATES, 100, 1, 0).unwrap();
        let sample = benchmark::sample(&target, 60, 0.0, 0).unwrap();
        let examples: Vec<_> = sample.examples().collect();
        let grid = Grid::new(&examples, 1, &target);
        let prices = [3, 250].map(|first: u8| Bytes(std::array::from_fn(|state| first ^ state as u8)));
        let plain = |state: usize| {
            let price = |visit: &Visit| {
                let last = target.walk(state as u32, &sample.events()[visit.event as usize + 1..visit.end as usize]);
                f32::from(prices[visit.label()].0[last as usize])
            };
            grid.visits.iter().map(price).sum()
        };
        for level in [Level::new(), Level::baseline()] {
            let mut chain = Chain::new(&grid, &target);
            chain.level = level;
            let mut visits: Vec<_> = grid.visits.iter().map(|&visit| (visit, 0)).collect();
            for _ in 0..2 {
                let mut totals = [[0.0; STATES]];
                chain.price(&prices, &mut visits, &mut totals);
                assert_eq!(totals[0], std::array::from_fn::<f32, STATES, _>(plain));
                visits.sort_by_key(|(visit, _)| std::cmp::Reverse(visit.event));
            }
        }
    }
}
