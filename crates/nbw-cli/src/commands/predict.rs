//! Commands that run a network.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use nbw_core::{Budget, Exhausted, Nbw};
use nbw_datasets::Dataset;
use nbw_gnn::{Confusion, Prediction, Predictor};
use nbw_io::{Parsed, ReadError};
use rayon::prelude::*;
use serde::Serialize;

use crate::options::{Limits, ModelOptions};
use crate::output::{check_output, json_line, note, write_to};
use crate::status::Status;
use crate::stream::{self, Source};

/// The automata that one thread converts and predicts at a time, which stay in its cache.
const CHUNK: usize = 256;

#[derive(Args)]
pub struct Evaluate {
    /// A dataset
    data: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Score {
    accuracy: f64,
    balanced_accuracy: f64,
    #[serde(flatten)]
    counts: Confusion,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<Status> {
        let counts = self.model.predictor()?.evaluate(Dataset::load(&self.data)?.items())?;
        let score = Score { accuracy: counts.accuracy(), balanced_accuracy: counts.balanced_accuracy(), counts };
        write_to(None, |output| {
            if self.json {
                return Ok(output.write_all(&json_line(&score)).map(|()| Status::Holds)?);
            }
            let (accuracy, balanced) = (100.0 * score.accuracy, 100.0 * score.balanced_accuracy);
            writeln!(
                output,
                "accuracy {accuracy:.2}% on {} automata; mean over the classes {balanced:.2}%",
                counts.total()
            )?;
            writeln!(output, "{:13} {:>17} {:>12}", "", "guessed universal", "guessed not")?;
            writeln!(output, "{:13} {:>17} {:>12}", "universal", counts.true_positives, counts.false_negatives)?;
            writeln!(output, "{:13} {:>17} {:>12}", "not universal", counts.false_positives, counts.true_negatives)?;
            Ok(Status::Holds)
        })
    }
}

#[derive(Args)]
pub struct Predict {
    /// HOA or BA files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
    /// Also write each automaton's embedding to this CSV file
    #[arg(long, value_name = "FILE")]
    embeddings: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Guess<'a> {
    #[serde(flatten)]
    source: &'a Source,
    probability_universal: f32,
}

impl Predict {
    pub fn run(self) -> anyhow::Result<Status> {
        let predictor = self.model.predictor()?;
        let Some(path) = &self.embeddings else { return self.predict(&predictor, |_, _| Ok(())) };
        check_output(path, self.files.iter().chain(&self.model.model))?;
        write_to(Some(path), |file| {
            let (mut table, mut has_header) = (csv::Writer::from_writer(file), false);
            let status = self.predict(&predictor, |source, Prediction { probability_universal, embedding }| {
                if !std::mem::replace(&mut has_header, true) {
                    let fixed = ["file", "index", "name", "probability_universal"].map(String::from);
                    table.write_record(
                        fixed.into_iter().chain((0..embedding.len()).map(|column| format!("e{column}"))),
                    )?;
                }
                Ok(table.serialize((
                    cell(&source.file),
                    source.index,
                    source.name.as_deref().map(cell),
                    probability_universal,
                    embedding,
                ))?)
            })?;
            Ok(table.flush().map(|()| status)?)
        })
    }

    fn predict(
        &self,
        predictor: &Predictor,
        mut also: impl FnMut(&Source, &Prediction) -> anyhow::Result<()>,
    ) -> anyhow::Result<Status> {
        let (budget, mut status) = (Limits::default().budget(), Status::Holds);
        let mut parsed = stream::parsed(&self.files, &budget).fuse();
        let threads = rayon::current_num_threads();
        let mut next_chunks = || {
            let chunks = (0..2 * threads - 1).map(|_| parsed.by_ref().take(CHUNK).collect::<Vec<_>>());
            chunks.take_while(|chunk| !chunk.is_empty()).collect::<Vec<_>>()
        };
        write_to(None, |output| {
            let mut chunks = next_chunks();
            while !chunks.is_empty() {
                let guess =
                    || chunks.into_par_iter().map(|chunk| guesses(predictor, chunk, &budget)).collect::<Vec<_>>();
                let results;
                (results, chunks) = rayon::join(guess, &mut next_chunks);
                for result in results.into_iter().flatten() {
                    match result {
                        Ok((source, prediction)) => {
                            self.print(output, &source, prediction.probability_universal)?;
                            also(&source, &prediction)?;
                        }
                        Err(error) => {
                            note(format_args!("error: {error:#}"));
                            status = status.max(if error.is::<Exhausted>() { Status::Unknown } else { Status::Error });
                        }
                    }
                }
                output.flush()?;
            }
            Ok(status)
        })
    }

    fn print(&self, output: &mut dyn Write, source: &Source, probability_universal: f32) -> std::io::Result<()> {
        if self.json {
            output.write_all(&json_line(&Guess { source, probability_universal }))
        } else {
            writeln!(output, "{source}: guess: universal with probability {probability_universal:.4}")
        }
    }
}

fn guesses(
    predictor: &Predictor,
    chunk: Vec<Result<(Source, Parsed), ReadError>>,
    budget: &Budget,
) -> Vec<anyhow::Result<(Source, Prediction)>> {
    let convert = |entry: Result<(Source, Parsed), ReadError>| {
        let (source, parsed) = entry?;
        let automaton = stream::within_budget(parsed.into_nbw(budget))?.with_context(|| source.to_string())?;
        anyhow::Ok((source, automaton))
    };
    let read: Vec<_> = chunk.into_iter().map(convert).collect();
    let automata: Vec<&Nbw> = read.iter().flatten().map(|(_, automaton)| automaton).collect();
    // If one automaton is refused, each is predicted alone, so that it does not take the others with it.
    let mut together = predictor.predict(&automata).into_iter().flatten();
    let guess = |entry: anyhow::Result<(Source, Nbw)>| {
        let (source, automaton) = entry?;
        let alone = || predictor.predict(&[&automaton]).map(|mut predictions| predictions.remove(0));
        let prediction = together.next().map_or_else(alone, Ok).with_context(|| source.to_string())?;
        Ok((source, prediction))
    };
    read.into_iter().map(guess).collect()
}

/// A spreadsheet would run a cell that starts like a formula.
fn cell(text: &str) -> String {
    if text != "-" && text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}
