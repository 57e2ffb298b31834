//! `rta learn`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use rta_learn::{Budget, Exhausted, LearnError, Learned, Method, Model, Progress, ReadOptions, Recipe, Sample};

use crate::files;

/// The time between two lines of progress where there is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum MethodName {
    /// Search for the shortest description of the labels; tolerates wrong labels
    Anneal,
    /// The paper's state merging with splits; agrees with every label
    Paper,
    /// The paper's baseline: repeat each symbol delay/STEP times, then edsm
    Sampled,
    /// Evidence-driven state merging that ignores the delays
    Edsm,
}

#[derive(clap::Args)]
pub struct Learn {
    /// The labelled strings
    sample: PathBuf,
    /// Where to write the model; - is standard output
    #[arg(long, short, value_name = "MODEL")]
    out: PathBuf,
    /// The learner
    #[arg(long, value_enum, default_value = "anneal")]
    method: MethodName,
    /// The time that one repetition stands for in --method sampled; the paper uses 100 and 1000
    #[arg(long, required_if_eq("method", "sampled"))]
    step: Option<f64>,
    /// Annealing then gives its best model, and the other methods fail
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    time_limit: Duration,
    /// The seed of annealing
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print the summary as JSON on standard output
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadOptions,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a number of seconds above 0")
}

impl Learn {
    pub fn run(self) -> Result<()> {
        let method = self.method()?;
        ensure!(!(self.json && self.out.as_os_str() == "-"), "--json and --out - both need standard output");
        files::check_output(&self.out, &self.sample)?;
        let sample = files::read_sample(&self.sample, &self.reading)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build()?;
        let budget = Budget::time(self.time_limit).with_cancellation(interruption()?);
        let started = Instant::now();
        let learned = pool.install(|| rta_learn::learn(&sample, method, &budget, reporter()));
        let learned = learned.map_err(explained).with_context(|| files::name(&self.sample))?;
        let recipe = Recipe {
            method,
            time_limit: self.time_limit.as_secs_f64(),
            threads: pool.current_num_threads(),
            strings: sample.len(),
            converged: learned.stopped.is_none(),
        };
        files::write(&self.out, &Model { rta: learned.rta.clone(), recipe: Some(recipe) }.to_json())?;
        self.summarise(&learned, &sample, started.elapsed().as_secs_f64())?;
        match learned.stopped {
            Some(Exhausted::Cancelled) => {
                Err(LearnError::Exhausted(Exhausted::Cancelled)).context("wrote the best model so far")
            }
            _ => Ok(()),
        }
    }

    fn method(&self) -> Result<Method> {
        Ok(match (self.method, self.step) {
            (MethodName::Anneal, None) => Method::Anneal { seed: self.seed },
            (MethodName::Paper, None) => Method::Paper,
            (MethodName::Edsm, None) => Method::Edsm,
            (MethodName::Sampled, Some(step)) => Method::Sampled { step },
            _ => bail!("--step and --method sampled go together"),
        })
    }

    fn summarise(&self, Learned { rta, stopped }: &Learned, sample: &Sample, seconds: f64) -> Result<()> {
        let (states, splits, fit) = (rta.states().len(), rta.splits(), rta.evaluate(sample));
        if fit.true_positives + fit.false_negatives == 0 || fit.true_negatives + fit.false_positives == 0 {
            files::note("warning: all strings have the same label, so there is nothing to tell apart");
        }
        if self.json {
            let summary = serde_json::json!({
                "states": states, "splits": splits, "strings": sample.len(), "train_accuracy": fit.accuracy(),
                "seconds": seconds, "converged": stopped.is_none(),
            });
            return files::print(|output| writeln!(output, "{summary}"));
        }
        let ending = if *stopped == Some(Exhausted::Time) { "; a longer --time-limit may do better" } else { "" };
        files::note(format_args!(
            "states: {states}, splits: {splits}, training errors: {} of {}, {seconds:.1} s{ending}",
            fit.errors(),
            sample.len()
        ));
        Ok(())
    }
}

/// Adds what to do on the command line.
fn explained(error: LearnError) -> anyhow::Error {
    let advice = match error {
        LearnError::Unlabelled { .. } => "labels are missing (an event log has them in `label`, or see --label-column)",
        LearnError::Exhausted(Exhausted::Time) => "no model within the --time-limit",
        _ => return error.into(),
    };
    anyhow::Error::new(error).context(advice)
}

/// A flag that the first Ctrl-C sets. The second ends the program.
fn interruption() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    let raised = Arc::clone(&flag);
    ctrlc::set_handler(move || {
        if raised.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })?;
    Ok(flag)
}

/// Shows progress in one line on a terminal, and elsewhere in a line every few seconds.
fn reporter() -> impl FnMut(Progress) {
    let spinner = ProgressBar::new_spinner().with_message("learning").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(200));
    let mut due = LOG_INTERVAL;
    move |Progress { elapsed, states, explained }| {
        let message = format!("{} s: {states} states explain {:.1}%", elapsed.as_secs(), 100.0 * explained);
        if spinner.is_hidden() && elapsed >= due {
            files::note(&message);
            due = elapsed + LOG_INTERVAL;
        }
        spinner.set_message(message);
    }
}
