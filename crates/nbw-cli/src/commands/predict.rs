//! Commands that run a network.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use nbw_core::{Budget, Nbw};
use nbw_datasets::Dataset;
use nbw_gnn::{Confusion, GnnError, Prediction, Predictor};
use rayon::prelude::*;
use serde::Serialize;

use crate::options::ModelOptions;
use crate::output::{check_output, json_line, note, write_to};
use crate::status::Status;
use crate::stream::{self, Source};

/// The automata that are read before the network runs.
const CHUNK: usize = 2048;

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
        let budget = Budget::default();
        let (mut parsed, mut status) = (stream::parsed(&self.files, &budget).peekable(), Status::Holds);
        write_to(None, |output| {
            while parsed.peek().is_some() {
                let chunk: Vec<_> = parsed.by_ref().take(CHUNK).collect();
                let read = chunk
                    .into_par_iter()
                    .map(|parsed| parsed.and_then(|(source, parsed)| Ok((source, parsed.into_nbw(&budget)?))));
                let read: Vec<_> = read.collect();
                let automata: Vec<&Nbw> = read.iter().flatten().map(|(_, automaton)| automaton).collect();
                let mut predictions = each_prediction(predictor, &automata).into_iter();
                for entry in &read {
                    match entry
                        .as_ref()
                        .map(|(source, _)| (source, predictions.next().expect("each automaton has a result")))
                    {
                        Ok((source, Ok(prediction))) => {
                            self.print(output, source, prediction.probability_universal)?;
                            also(source, &prediction)?;
                            continue;
                        }
                        Ok((source, Err(error))) => note(format_args!("error: {source}: {error}")),
                        Err(error) => note(format_args!("error: {error}")),
                    }
                    status = Status::Error;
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

/// One automaton that is refused does not take the others with it.
fn each_prediction(predictor: &Predictor, automata: &[&Nbw]) -> Vec<Result<Prediction, GnnError>> {
    match predictor.predict(automata) {
        Ok(predictions) => predictions.into_iter().map(Ok).collect(),
        Err(_) => automata.iter().map(|&automaton| Ok(predictor.predict(&[automaton])?.remove(0))).collect(),
    }
}

/// A spreadsheet would run a cell that starts like a formula.
fn cell(text: &str) -> String {
    if text != "-" && text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}
