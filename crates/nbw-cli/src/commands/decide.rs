//! Questions about each automaton of some files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use nbw_complement::{Universality, universality};
use nbw_io::{WordError, format_word, parse_word};
use serde::Serialize;

use crate::options::{Limits, ModelOptions};
use crate::output::{json_line, note, write_to};
use crate::status::Status;
use crate::stream::{self, Job, Source};

#[derive(Args)]
pub struct Check {
    /// HOA or BA files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    /// Add a network's guess to each result that is unknown
    #[arg(long)]
    guess: bool,
    #[command(flatten)]
    model: ModelOptions,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Accepts {
    /// An HOA or BA file; - is standard input
    file: PathBuf,
    /// A word such as 'p & !q; cycle{p & q}', or 'a; cycle{b; a}' over named letters
    word: String,
    #[command(flatten)]
    limits: Limits,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

/// The answer to a question.
#[derive(Serialize)]
pub struct Answer {
    #[serde(flatten)]
    pub source: Option<Source>,
    pub verdict: &'static str,
    pub counterexample: Option<String>,
    pub seconds: f64,
    /// Why the verdict is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_probability_universal: Option<f32>,
    #[serde(skip)]
    pub status: Status,
    /// The words before the counterexample.
    #[serde(skip)]
    pub role: &'static str,
}

impl Answer {
    /// `result` is whether the property holds; `verdicts` name that it does and that it does not.
    pub fn new(
        result: Result<bool, nbw_core::Exhausted>,
        verdicts: [&'static str; 2],
        started: std::time::Instant,
    ) -> Self {
        let (verdict, status) = match result {
            Ok(true) => (verdicts[0], Status::Holds),
            Ok(false) => (verdicts[1], Status::Fails),
            Err(_) => ("unknown", Status::Unknown),
        };
        let (seconds, reason) = (started.elapsed().as_secs_f64(), result.err().map(|exhausted| exhausted.to_string()));
        Self {
            source: None,
            verdict,
            counterexample: None,
            seconds,
            reason,
            guessed_probability_universal: None,
            status,
            role: "rejects",
        }
    }

    pub fn print(&self, output: &mut dyn Write, json: bool) -> anyhow::Result<Status> {
        if json {
            output.write_all(&json_line(self))?;
            return Ok(self.status);
        }
        self.source.iter().try_for_each(|source| write!(output, "{source}: "))?;
        write!(output, "{}", self.verdict)?;
        self.counterexample.iter().try_for_each(|word| write!(output, ", {} {word}", self.role))?;
        self.reason.iter().try_for_each(|reason| write!(output, " ({reason})"))?;
        let guess =
            |probability| write!(output, "; a guess, not a verdict: universal with probability {probability:.3}");
        self.guessed_probability_universal.into_iter().try_for_each(guess)?;
        writeln!(output)?;
        Ok(self.status)
    }
}

impl Check {
    pub fn run(self, threads: usize) -> anyhow::Result<Status> {
        anyhow::ensure!(self.guess || self.model.model.is_none(), "--model is for --guess");
        let predictor = self.guess.then(|| self.model.predictor()).transpose()?;
        let check = |Job { source, automaton, budget, started }| {
            let result = automaton
                .as_ref()
                .map_err(|&exhausted| exhausted)
                .and_then(|automaton| universality(automaton, &budget));
            let holds = result.as_ref().map(Universality::is_universal).map_err(|&exhausted| exhausted);
            let mut answer = Answer::new(holds, ["universal", "not-universal"], started);
            match (automaton, result, &predictor) {
                (Ok(automaton), Ok(Universality::Rejects(word)), _) => {
                    answer.counterexample = Some(format_word(&word, automaton.alphabet()))
                }
                (Ok(automaton), Err(_), Some(predictor)) => match predictor.predict(&[&automaton]) {
                    Ok(guesses) => answer.guessed_probability_universal = Some(guesses[0].probability_universal),
                    Err(error) => note(format_args!("{source}: no guess: {error}")),
                },
                _ => {}
            }
            Ok(Answer { source: Some(source), ..answer })
        };
        write_to(None, |output| {
            Ok(stream::each(&self.limits.input(&self.files, threads), output, check, |output, answer| {
                answer.print(output, self.json)
            }))
        })
    }
}

impl Accepts {
    pub fn run(self, threads: usize) -> anyhow::Result<Status> {
        let accepts = |Job { source, automaton, budget, started }| {
            let result = match automaton.map(|automaton| (parse_word(&self.word, automaton.alphabet()), automaton)) {
                Ok((Err(unknown @ WordError::UnknownLetter(_)), _)) => {
                    note(format_args!("{source}: {unknown}"));
                    Ok(false)
                }
                Ok((word, automaton)) => {
                    automaton.accepts_within(&word.with_context(|| source.to_string())?, &budget.meter())
                }
                Err(exhausted) => Err(exhausted),
            };
            Ok(Answer { source: Some(source), ..Answer::new(result, ["accepted", "rejected"], started) })
        };
        let files = std::slice::from_ref(&self.file);
        write_to(None, |output| {
            Ok(stream::each(&self.limits.input(files, threads), output, accepts, |output, answer| {
                answer.print(output, self.json)
            }))
        })
    }
}
