//! The commands that take a model: `rta classify`, `evaluate` and `draw`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rta_learn::{Confusion, Example, Outcome, ReadOptions, Rta, Sample};
use serde::Serialize;

use crate::files;

#[derive(clap::Args)]
pub struct Apply {
    /// A model that `rta learn` wrote
    model: PathBuf,
    /// The strings
    sample: PathBuf,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadOptions,
}

#[derive(Serialize)]
struct Prediction<T> {
    index: usize,
    line: u64,
    case: Option<T>,
    accepted: bool,
    state: Option<u32>,
    unknown_symbol: Option<T>,
}

impl<T> Prediction<T> {
    fn new<'s>(index: usize, example: Example<'s>, outcome: Outcome<'s>, text: fn(&'s str) -> T) -> Self {
        let (state, unknown_symbol) = match outcome {
            Outcome::Accepted(state) | Outcome::Rejected(state) => (Some(state), None),
            Outcome::UnknownSymbol(symbol) => (None, Some(text(symbol))),
        };
        let (line, case, accepted) = (example.line, example.case.map(text), outcome.is_accepted());
        Self { index, line, case, accepted, state, unknown_symbol }
    }
}

#[derive(Serialize)]
struct Evaluation {
    accuracy: f64,
    #[serde(flatten)]
    confusion: Confusion,
}

impl Apply {
    fn read(&self) -> Result<(Rta, Sample)> {
        let (rta, sample) = (files::read_model(&self.model)?, files::read_sample(&self.sample, &self.reading)?);
        if let Some(symbol) = sample.symbols().find(|&symbol| rta.run([(symbol, 0.0)]).is_none()) {
            files::note(format_args!(
                "warning: strings with a symbol unknown to the model, like {symbol:?}, are rejected"
            ));
        }
        Ok((rta, sample))
    }

    pub fn classify(mut self) -> Result<()> {
        self.reading.unlabelled = true;
        let (rta, sample) = self.read()?;
        let mut results = sample.examples().zip(rta.classify(&sample)).enumerate();
        files::print(|output| {
            if self.json {
                return results.try_for_each(|(index, (example, outcome))| {
                    json_line(output, &Prediction::new(index, example, outcome, |text| text))
                });
            }
            write_csv(
                output,
                results.map(|(index, (example, outcome))| Prediction::new(index, example, outcome, inert)),
            )
        })
    }

    pub fn evaluate(self) -> Result<()> {
        let (rta, sample) = self.read()?;
        let confusion = rta.evaluate(&sample);
        let (accuracy, total) = (confusion.accuracy(), confusion.total());
        ensure!(total > 0, "{}: no string has a label (see --label-column)", files::name(&self.sample));
        if total < sample.len() {
            files::note(format_args!("warning: left out {} strings without a label", sample.len() - total));
        }
        files::print(|output| {
            if self.json {
                return json_line(output, &Evaluation { accuracy, confusion });
            }
            writeln!(output, "accuracy {:.2}% ({} of {total})", 100.0 * accuracy, total - confusion.errors())?;
            writeln!(output, "{:8} {:>9} {:>9}", "", "accepted", "rejected")?;
            writeln!(output, "positive {:9} {:9}", confusion.true_positives, confusion.false_negatives)?;
            writeln!(output, "negative {:9} {:9}", confusion.false_positives, confusion.true_negatives)
        })
    }
}

fn json_line(output: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    writeln!(output, "{}", serde_json::to_string(value)?)
}

fn write_csv(output: &mut dyn Write, mut rows: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    // The plain conversion would hide a closed pipe.
    rows.try_for_each(|row| writer.serialize(row)).map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    })?;
    writer.flush()
}

/// Keeps a spreadsheet from reading the text as a formula.
fn inert(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}

#[derive(clap::Args)]
pub struct Draw {
    /// A model that `rta learn` wrote
    model: PathBuf,
    /// Draw only the transitions that this sample takes, with their counts
    #[arg(long)]
    sample: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Draw {
    pub fn run(self) -> Result<()> {
        let rta = files::read_model(&self.model)?;
        let dot = match &self.sample {
            Some(path) => {
                rta.to_dot_with(&files::read_sample(path, &ReadOptions { unlabelled: true, ..self.reading })?)
            }
            None => rta.to_dot(),
        };
        files::print(|output| output.write_all(dot.as_bytes()))
    }
}
