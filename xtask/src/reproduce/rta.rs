//! Figure 1 of Verwer, de Weerdt and Witteveen, "An algorithm for learning real-time automata", with all four learners.

use std::time::{Duration, Instant};

use anyhow::Result;
use nbw_gnn::chart::{Chart, Series};
use rta_learn::benchmark::{self, SIZES};
use rta_learn::{Budget, LearnError, Method, learn};
use serde::{Deserialize, Serialize};

use super::{Lab, Scale};
use crate::report::{Table, mean, row};

const LEARNERS: [(&str, Method); 4] = [
    ("default", Method::Anneal { seed: 0 }),
    ("paper", Method::Paper),
    ("sampled at 100", Method::Sampled { step: 100.0 }),
    ("sampled at 1000", Method::Sampled { step: 1000.0 }),
];
const TEST_STRINGS: usize = 20_000;
/// Seeds are multiples of this, and a little more. The learners' constants were chosen on smaller ones.
const SEED_UNIT: u64 = 1_000_000;

/// A kind of learning problem.
#[derive(Clone, Copy, Serialize)]
struct Problem {
    states: usize,
    splits: usize,
    symbols: usize,
    strings: usize,
    noise: f64,
}

impl Problem {
    fn plain((states, splits): (usize, usize)) -> Self {
        Self { states, splits, symbols: 2, strings: 2000, noise: 0.0 }
    }
}

/// One learner on one instance. There is no accuracy if it ran out of time without a model.
#[derive(Serialize, Deserialize)]
struct Cell {
    learner: String,
    instance: u64,
    accuracy: Option<f64>,
    seconds: f64,
    learned_states: Option<usize>,
    converged: bool,
}

struct Experiment {
    /// The problems of the figure, for all learners.
    sizes: Vec<Problem>,
    /// Further problems, for the default learner.
    extras: Vec<Problem>,
    instances: u64,
    time_limit: Duration,
}

impl Experiment {
    fn at(scale: Scale) -> Self {
        let sizes = SIZES.map(Problem::plain).to_vec();
        let noisy = Problem { noise: 0.05, ..Problem::plain((8, 8)) };
        let wider = |size, strings| Problem { symbols: 8, strings, ..Problem::plain(size) };
        let longer = |size, strings| Problem { strings, ..Problem::plain(size) };
        let (sizes, extras, instances, milliseconds) = match scale {
            Scale::Smoke => (SIZES[..3].iter().map(|&size| longer(size, 150)).collect(), Vec::new(), 1, 300),
            Scale::Laptop => (sizes, vec![noisy, wider((8, 8), 2000)], 2, 20_000),
            Scale::Paper => {
                let wide = [wider((8, 8), 2000), wider((16, 16), 2000), wider((16, 16), 20_000)];
                let long = [longer((32, 32), 20_000), longer((32, 32), 200_000)];
                (sizes, [&[noisy], &wide[..], &long[..]].concat(), 5, 60_000)
            }
        };
        Self { sizes, extras, instances, time_limit: Duration::from_millis(milliseconds) }
    }

    /// The finished cells of a problem. `numbers` counts the cells of all problems.
    fn cells(
        &self,
        lab: &Lab,
        problem: Problem,
        learners: &[(&str, Method)],
        numbers: &mut impl Iterator<Item = u64>,
    ) -> Result<Vec<Cell>> {
        let runs = (0..self.instances).flat_map(|instance| learners.iter().map(move |&learner| (instance, learner)));
        let cell = |((instance, learner), number)| {
            let recipe = (problem, instance, learner, self.time_limit, rayon::current_num_threads());
            lab.timed(number, &recipe, || self.measure(problem, instance, learner)).transpose()
        };
        runs.zip(numbers).filter_map(cell).collect()
    }

    fn measure(&self, problem: Problem, instance: u64, (learner, method): (&str, Method)) -> Result<Cell> {
        let seed = SEED_UNIT * problem.states as u64 + 1000 * problem.splits as u64 + 2 * instance;
        let target = benchmark::target(problem.states, problem.splits, problem.symbols, seed)?;
        let sample = benchmark::sample(&target, problem.strings, problem.noise, seed)?;
        let started = Instant::now();
        let learned = match learn(&sample, method, &Budget::time(self.time_limit), |_| {}) {
            Err(LearnError::Exhausted(_)) => None,
            result => Some(result?),
        };
        let seconds = started.elapsed().as_secs_f64();
        let test = benchmark::sample(&target, TEST_STRINGS, 0.0, seed + 1)?;
        Ok(Cell {
            learner: learner.to_owned(),
            instance,
            accuracy: learned.as_ref().map(|learned| learned.rta.evaluate(&test).accuracy()),
            seconds,
            learned_states: learned.as_ref().map(|learned| learned.rta.states().len()),
            converged: learned.is_some_and(|learned| learned.stopped.is_none()),
        })
    }
}

type Results = [(Problem, Vec<Cell>)];

pub fn figure_1(lab: &Lab) -> Result<()> {
    let (experiment, mut numbers) = (Experiment::at(lab.scale), 0..);
    let figure = experiment.sizes.iter().map(|&problem| (problem, &LEARNERS[..]));
    let extras = experiment.extras.iter().map(|&problem| (problem, &LEARNERS[..1]));
    let with_cells = |(problem, learners)| Ok((problem, experiment.cells(lab, problem, learners, &mut numbers)?));
    let results = figure.chain(extras).map(with_cells).collect::<Result<Vec<_>>>()?;
    let of_figure = &results[..experiment.sizes.len()];
    lab.write_figure("rta-figure-1", &panels(of_figure), 2, &raw(of_figure))?;
    let caption = format!("Accuracy on new strings, as the mean of {} instances.", experiment.instances);
    lab.write_table("rta", &caption, &table(&results), &raw(&results))
}

impl Problem {
    const HEADER: [&str; 4] = ["states/splits", "symbols", "strings", "flipped"];

    fn row(&self) -> Vec<String> {
        row![format!("{}/{}", self.states, self.splits), self.symbols, self.strings, format!("{}%", 100.0 * self.noise)]
    }
}

fn raw(results: &Results) -> Table {
    let measured = ["learner", "instance", "accuracy", "seconds", "learned states", "converged"];
    let mut raw = Table::new(&[&Problem::HEADER[..], &measured].concat());
    for (problem, cells) in results {
        for Cell { learner, instance, accuracy, seconds, learned_states, converged } in cells {
            let accuracy = accuracy.map(|accuracy| accuracy.to_string()).unwrap_or_default();
            let states = learned_states.map(|states| states.to_string()).unwrap_or_default();
            raw.push([problem.row(), row![learner, instance, accuracy, seconds, states, converged]].concat());
        }
    }
    raw
}

fn percentages(cells: &[Cell], learner: &str) -> Vec<f64> {
    cells.iter().filter(|cell| cell.learner == learner).filter_map(|cell| Some(100.0 * cell.accuracy?)).collect()
}

fn panels(results: &Results) -> [Chart; 2] {
    let by_size =
        |learner| (1..).zip(results).map(move |(size, (_, cells))| (f64::from(size), percentages(cells, learner)));
    let means = LEARNERS.map(|(name, _)| Series::line(name, by_size(name).map(|(size, all)| (size, mean(&all)))));
    let instances = LEARNERS.map(|(name, _)| {
        Series::dots(name, by_size(name).flat_map(|(size, all)| all.into_iter().map(move |one| (size, one))))
    });
    let (x, y) = ("size (1: 2 states, 1 split; 9: 16, 8; 14: 32, 64)", "new strings classified correctly (%)");
    [Chart::new("Mean", x, y, means.into()), Chart::new("Each instance", x, y, instances.into())]
}

fn table(results: &Results) -> Table {
    let of_default = ["default: worst", "default: mean, longest time"];
    let mut table = Table::new(&[&Problem::HEADER[..], &LEARNERS.map(|learner| learner.0), &of_default].concat());
    for (problem, cells) in results {
        let means = LEARNERS.map(|(learner, _)| {
            let (all, runs) =
                (percentages(cells, learner), cells.iter().filter(|cell| cell.learner == learner).count());
            match all.len() {
                0 if runs == 0 => String::new(),
                0 => "out of time".to_owned(),
                finished if finished < runs => format!("{:.1}% ({finished} of {runs} in time)", mean(&all)),
                _ => format!("{:.2}%", mean(&all)),
            }
        });
        let worst = percentages(cells, LEARNERS[0].0).into_iter().fold(100.0, f64::min);
        let times: Vec<_> =
            cells.iter().filter(|cell| cell.learner == LEARNERS[0].0).map(|cell| cell.seconds).collect();
        let longest = times.iter().copied().fold(0.0, f64::max);
        let of_default = if times.is_empty() {
            row!["not run", ""]
        } else {
            row![format!("{worst:.2}%"), format!("{:.1} s, {longest:.1} s", mean(&times))]
        };
        table.push([problem.row(), means.into(), of_default].concat());
    }
    table
}
