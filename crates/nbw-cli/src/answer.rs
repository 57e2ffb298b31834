//! A verdict, as text or as JSON.

use std::io::Write;
use std::time::Instant;

use nbw_core::Exhausted;
use serde::Serialize;

use crate::output::json_line;
use crate::status::Status;
use crate::stream::Source;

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
    pub fn new(result: Result<bool, Exhausted>, verdicts: [&'static str; 2], started: Instant) -> Self {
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
        if let Some(source) = &self.source {
            write!(output, "{source}: ")?;
        }
        write!(output, "{}", self.verdict)?;
        if let Some(word) = &self.counterexample {
            write!(output, ", {} {word}", self.role)?;
        }
        if let Some(reason) = &self.reason {
            write!(output, " ({reason})")?;
        }
        if let Some(probability) = self.guessed_probability_universal {
            write!(output, "; a guess, not a verdict: universal with probability {probability:.3}")?;
        }
        writeln!(output)?;
        Ok(self.status)
    }
}
