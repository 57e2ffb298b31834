//! Figure 1 of Verwer, de Weerdt and Witteveen, "An algorithm for learning real-time automata", with all four learners.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use nbw_gnn::chart::{self, Chart, Series};
use rta_learn::benchmark::{self, SIZES};
use rta_learn::{Budget, LearnError, Method, learn};
use serde::{Deserialize, Serialize};

use crate::report::mean;
use crate::reproduce::Scale;

const LEARNERS: [(&str, Method); 4] = [
    ("default", Method::Anneal { seed: 0 }),
    ("paper", Method::Paper),
    ("sampled at 100", Method::Sampled { step: 100.0 }),
    ("sampled at 1000", Method::Sampled { step: 1000.0 }),
];
const TEST_STRINGS: usize = 20_000;
/// The learners' constants were chosen on smaller seeds.
const FIRST_SEED: u64 = 1_000_000;

/// A kind of learning problem.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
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

    /// The cells of a problem, from `store` as far as they are there.
    fn cells(&self, problem: Problem, learners: &[(&str, Method)], store: &Path) -> Result<Vec<Cell>> {
        let Problem { states, splits, symbols, strings, noise } = problem;
        let setting = format!("{}ms-{}threads", self.time_limit.as_millis(), rayon::current_num_threads());
        let mut cells = Vec::new();
        for (instance, &learner) in
            (0..self.instances).flat_map(|instance| learners.iter().map(move |it| (instance, it)))
        {
            let name = format!("{states}-{splits}-{symbols}-{strings}-{noise}-{instance}-{}-{setting}.json", learner.0);
            let path = store.join(name.replace(' ', "-"));
            // A file that was cut short does not parse, and is made again.
            let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
            let cell = stored.map_or_else(|| self.measure(problem, instance, learner), Ok)?;
            fs::write(&path, serde_json::to_vec(&cell)?)?;
            cells.push(cell);
        }
        eprintln!("rta: {states}/{splits}, {symbols} symbols, {strings} strings, noise {noise}");
        Ok(cells)
    }

    fn measure(&self, problem: Problem, instance: u64, (learner, method): (&str, Method)) -> Result<Cell> {
        let seed = FIRST_SEED * problem.states as u64 + 1000 * problem.splits as u64 + 2 * instance;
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

/// Writes `rta-figure-1.svg`, `rta.md` and `rta.csv` into the folder `out`, and keeps each cell in `rta-cells`.
pub fn run(scale: Scale, out: &Path) -> Result<()> {
    let (experiment, store) = (Experiment::at(scale), out.join("rta-cells"));
    fs::create_dir_all(&store)?;
    let figure = experiment.sizes.iter().map(|&problem| (problem, &LEARNERS[..]));
    let extras = experiment.extras.iter().map(|&problem| (problem, &LEARNERS[..1]));
    let measured =
        figure.chain(extras).map(|(problem, learners)| Ok((problem, experiment.cells(problem, learners, &store)?)));
    let results = measured.collect::<Result<Vec<_>>>()?;
    fs::write(out.join("rta-figure-1.svg"), chart::svg(&panels(&results[..experiment.sizes.len()]), 2)?)?;
    fs::write(out.join("rta.md"), table(&results))?;
    let mut raw = csv::Writer::from_path(out.join("rta.csv"))?;
    for (problem, cells) in &results {
        cells.iter().try_for_each(|cell| raw.serialize((problem, cell)))?;
    }
    Ok(raw.flush()?)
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

fn table(results: &Results) -> String {
    let mut text = String::from("| states/splits | symbols | strings | flipped | ");
    text += &LEARNERS.map(|learner| learner.0).join(" | ");
    text += &format!(" | default: worst | default: mean, longest time |\n{}|\n", "|---".repeat(10));
    for (Problem { states, splits, symbols, strings, noise }, cells) in results {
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
        text += &format!(
            "| {states}/{splits} | {symbols} | {strings} | {}% | {} | {worst:.2}% | {:.1} s, {:.1} s |\n",
            100.0 * noise,
            means.join(" | "),
            mean(&times),
            times.iter().copied().fold(0.0, f64::max)
        );
    }
    text
}
