//! The default learner: simulated annealing towards the shortest description of the labels.
//!
//! The search goes in rounds of growing length. In each, half of the runs start afresh with some number of states, and
//! the others reheat the best automaton so far. A large sample is taken in a part at a time.

mod bounds;
mod chain;
mod cost;
mod grid;
mod lanes;
mod moves;
mod run;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use self::cost::{Candidate, Coder};
use self::grid::Grid;
use self::lanes::STATES;
use self::run::Plan;
use crate::budget::Clock;
use crate::{Example, Learned, Progress, Row, Rta, Sample, State};

/// The strings of the first part of a large sample.
const FIRST_STRINGS: usize = 2500;
/// The states of the fresh runs, in turn. A little more than the target has is much better than a lot more.
const CAPACITIES: [usize; 13] = [8, 16, 24, 36, 20, 44, 36, 18, 64, 40, 28, 52, 12];
/// Work is planned in passes over the events, but in passes over no fewer or more than these.
const LEAST_PASS_EVENTS: usize = 1000;
const MOST_PASS_EVENTS: usize = 25_000;
/// The length of the runs of the first round and of the longest, in passes.
const FIRST_PASSES: f64 = 60.0;
const MOST_PASSES: f64 = 6000.0;
/// More data helps more than more time does, once a run has a pass for every so many strings.
const STUCK_STRINGS_A_PASS: f64 = 8.0;
/// An automaton with an error in every so many strings fits its part, or needs another structure.
const FITTING_STRINGS_AN_ERROR: usize = 200;
const FAILING_STRINGS_AN_ERROR: usize = 50;
const GROWTH: f64 = 1.5;
/// The passes without improvement after which an automaton without errors is final.
const PATIENCE: f64 = 150.0;
/// A smaller gain, in nats, is kept but does not prolong the search.
const IMPROVEMENT: f64 = 2.0;

/// The work of the rounds so far, in passes of each run.
#[derive(Default)]
struct Effort {
    until_improvement: f64,
    since_improvement: f64,
}

impl Effort {
    fn record(&mut self, passes: f64, has_improved: bool) {
        self.since_improvement += passes;
        if has_improved {
            self.until_improvement += std::mem::take(&mut self.since_improvement);
        }
    }

    /// Errors are either wrong labels or a missed structure, and only a longer search tells which.
    fn has_converged(&self, errors: usize, part: &[Example]) -> bool {
        let percentage = 100.0 * errors as f64 / part.len().max(2000) as f64;
        let doubt = percentage.max(if is_weak(errors, part) { (errors as f64 / 4.0).min(10.0) } else { 0.0 });
        self.since_improvement >= self.until_improvement.max(PATIENCE * (1.0 + doubt * doubt))
    }
}

/// Whether the errors are more than half of the rarer label: with few positives, rejecting everything looks accurate.
fn is_weak(errors: usize, part: &[Example]) -> bool {
    let positives = part.iter().filter(|example| example.label == Some(true)).count();
    2 * errors > positives.min(part.len() - positives)
}

/// Learns from a sample that is labelled and not empty.
pub fn learn(sample: &Sample, seed: u64, clock: Clock, progress: &mut dyn FnMut(Progress)) -> Learned {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let examples = short_ones_first(sample, &mut rng);
    let rows = vec![Row::to(0); sample.symbols().len()];
    let blank = Rta::assemble(sample.symbols(), vec![State { accepting: false, rows }]);
    let mut part = &examples[..if examples.len() < 2 * FIRST_STRINGS { examples.len() } else { FIRST_STRINGS }];
    let mut best = Candidate::new(&blank, part, &Coder::new(part.len()));
    let mut planner = Planner { blank: &blank, rng, passes: FIRST_PASSES, turn: 0, explores: true };
    let mut effort = Effort::default();
    let stopped = loop {
        if let Err(exhausted) = clock.early().check() {
            break Some(exhausted);
        }
        let grid = Grid::new(part, sample.symbols().len(), &best.rta);
        let plans = planner.round(&best.rta, &grid);
        let results: Vec<_> = plans.into_par_iter().map(|plan| plan.run(&grid, part, clock)).collect();
        let before = best.cost;
        best = results.into_iter().fold(best, |best, next| if next.cost < best.cost { next } else { best });
        effort.record(planner.passes, best.cost < before - IMPROVEMENT);
        let explained = 1.0 - best.errors as f64 / part.len() as f64;
        progress(Progress { elapsed: clock.elapsed(), states: best.rta.states().len(), explained });
        let has_converged = effort.has_converged(best.errors, part) && clock.early().check().is_ok();
        if has_converged && part.len() == examples.len() {
            break None;
        }
        planner.passes = (planner.passes * GROWTH).min(MOST_PASSES);
        let is_stuck = planner.passes >= (part.len() as f64 / STUCK_STRINGS_A_PASS).min(MOST_PASSES);
        if part.len() < examples.len() && (has_converged || is_stuck) && clock.early().check().is_ok() {
            let fits = best.errors * FITTING_STRINGS_AN_ERROR <= part.len();
            part = next_part(&examples, part.len());
            best = run::fitted(best.rta, part, &Coder::new(part.len()), clock);
            planner.explores = !(has_converged || fits)
                || best.errors * FAILING_STRINGS_AN_ERROR > part.len()
                || is_weak(best.errors, part);
            planner.passes = if planner.explores { planner.passes } else { PATIENCE };
            effort = Effort::default();
        }
    };
    Learned { rta: best.rta.minimised(), stopped }
}

/// Four times as many strings, or all of them if few would be left.
fn next_part<'e, 's>(examples: &'e [Example<'s>], taken: usize) -> &'e [Example<'s>] {
    if 6 * taken >= examples.len() { examples } else { &examples[..4 * taken] }
}

/// A random order in which short strings tend to come early: they are quicker to run, and their labels depend on fewer
/// transitions.
fn short_ones_first<'s>(sample: &'s Sample, rng: &mut ChaCha8Rng) -> Vec<Example<'s>> {
    let mut examples: Vec<_> = sample.examples().collect();
    examples.sort_by_cached_key(|example| (example.events.len() as u64 + 1) * u64::from(rng.random::<u32>()));
    examples
}

/// Chooses the runs of each round.
struct Planner<'b> {
    blank: &'b Rta,
    rng: ChaCha8Rng,
    passes: f64,
    turn: usize,
    /// Fresh runs are a waste on a large part once a smaller one has settled the structure.
    explores: bool,
}

impl<'b> Planner<'b> {
    /// An even number of runs, so that one thread and two give the same result.
    fn round<'r>(&mut self, best: &'r Rta, grid: &Grid) -> Vec<Plan<'r>>
    where
        'b: 'r,
    {
        let work = (self.passes * grid.letters.len().clamp(LEAST_PASS_EVENTS, MOST_PASS_EVENTS) as f64) as u64;
        let plan = |index: usize| {
            let seed = self.rng.random();
            if self.explores && index.is_multiple_of(2) {
                Plan { start: self.blank, states: self.capacity(grid), primer: self.primer(grid), work, seed }
            } else {
                let states = (best.states().len() * 9 / 8 + self.rng.random_range(2..8)).min(STATES);
                Plan { start: best, states, primer: None, work, seed }
            }
        };
        (0..rayon::current_num_threads().next_multiple_of(2)).map(plan).collect()
    }

    /// The next capacity that the labels could pay for: with more, a run only learns them by heart.
    fn capacity(&mut self, grid: &Grid) -> usize {
        loop {
            let states = CAPACITIES[self.turn % CAPACITIES.len()];
            self.turn += 1;
            if states <= 12
                || grid.coder.structure(states, states * grid.symbols(), 0) < 0.3 * grid.strings.len() as f64
            {
                return states;
            }
        }
    }

    /// The more symbols, the sooner a long string forgets the initial state, and the more a primer helps.
    fn primer(&mut self, grid: &Grid) -> Option<f64> {
        (self.rng.random_range(0..grid.symbols().max(1)) > 0).then(|| self.rng.random_range(0.4..0.7))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_all_of_a_rare_label_is_not_taken_for_convergence() {
        let effort = Effort { until_improvement: 0.0, since_improvement: 3.0 * PATIENCE };
        let example = |is_positive| Example { events: &[], label: Some(is_positive), line: 1, case: None };
        let part = |positives| Vec::from_iter((0..2000).map(|index| example(index < positives)));
        assert!(effort.has_converged(20, &part(1000)));
        assert!(!effort.has_converged(20, &part(20)));
    }
}
