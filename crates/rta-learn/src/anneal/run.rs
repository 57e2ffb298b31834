//! One run of annealing: heat, cool, and fit the bounds to the exact delays.

use rand::RngExt;

use super::bounds;
use super::chain::Chain;
use super::cost::{Candidate, Coder};
use super::grid::Grid;
use super::moves::{Climate, Walker};
use crate::budget::Clock;
use crate::{Example, Exhausted, Rta};

const MIN_SWEEPS: usize = 3;

/// Where a run starts and what it may use.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub start: &'a Rta,
    pub states: usize,
    /// The share of the strings, the shortest, on which to spend the first two thirds of the work.
    pub primer: Option<f64>,
    /// In events looked at.
    pub work: u64,
    pub seed: u64,
}

impl Plan<'_> {
    /// If the budget ends, gives what there is by then.
    pub fn run(self, grid: &Grid, examples: &[Example], clock: Clock) -> Candidate {
        if let Some(share) = self.primer {
            let start = &Plan { work: self.work * 2 / 3, ..self }.prime(examples, share, clock);
            return Plan { start, primer: None, work: self.work / 3, ..self }.run(grid, examples, clock);
        }
        let mut walker = Walker::new(Chain::new(grid, self.start), self.seed);
        let sweeps = self.heat(&mut walker, clock.early());
        let _ = cool(&mut walker, (sweeps / 8).clamp(MIN_SWEEPS, 200), clock);
        fitted(walker.chain.to_rta(self.start.symbols()), examples, &grid.coder, clock)
    }

    fn prime(self, examples: &[Example], share: f64, clock: Clock) -> Rta {
        let mut shortest = examples.to_vec();
        shortest.sort_by_key(|example| example.events.len());
        shortest.truncate((share * examples.len() as f64).ceil() as usize);
        let grid = Grid::new(&shortest, self.start.symbols().len(), self.start);
        let mut walker = Walker::new(Chain::new(&grid, self.start), !self.seed);
        self.heat(&mut walker, clock.early());
        walker.chain.to_rta(self.start.symbols())
    }

    /// Gives the number of sweeps. Structure appears in a narrow band of temperatures: above it nothing holds, and
    /// below it noise is fitted.
    fn heat(self, walker: &mut Walker, clock: Clock) -> usize {
        let top = walker.rng.random_range(if self.start.states().len() == 1 { 1.45..1.65 } else { 1.3..1.65 });
        let mut sweeps = 0;
        while walker.work < self.work || sweeps < MIN_SWEEPS {
            let temperature = top - 0.2 * (walker.work as f64 / self.work as f64).min(1.0);
            if walker.sweep(Climate::Hot { temperature, states: self.states }, clock).is_err() {
                break;
            }
            sweeps += 1;
        }
        sweeps
    }
}

/// Goes from temperature 1 to 0, or to 0 at once when time is short.
fn cool(walker: &mut Walker, sweeps: usize, clock: Clock) -> Result<(), Exhausted> {
    (0..sweeps).rev().try_for_each(|left| {
        let planned = (1.25 * left as f64 / sweeps as f64 - 0.25).max(0.0);
        walker.sweep(Climate::Cold { temperature: if clock.early().check().is_ok() { planned } else { 0.0 } }, clock)
    })
}

/// Refits the bounds twice, since the second pass sees the strings that the first one moved.
pub fn fitted(mut model: Rta, examples: &[Example], coder: &Coder, clock: Clock) -> Candidate {
    for _ in (0..2).take_while(|_| clock.check().is_ok()) {
        bounds::refit(&mut model, examples, coder, clock);
    }
    Candidate::new(&model, examples, coder)
}
