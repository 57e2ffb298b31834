//! Questions about each automaton of some files.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use nbw_complement::{Universality, universality};
use nbw_core::Alphabet;
use nbw_io::{Parsed, WordError, format_word, parse_word};

use crate::answer::Answer;
use crate::options::{Limits, ModelOptions};
use crate::output::{note, write_to};
use crate::status::Status;
use crate::stream::{self, Input, Job};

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
        let input = self.limits.input(&self.files, threads);
        write_to(None, |output| stream::each(&input, output, check, |output, answer| answer.print(output, self.json)))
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
        let input = Input {
            convert: &|parsed, budget| {
                if self.names_letters(&parsed) {
                    parsed.into_nbw_by_letter_names(budget)
                } else {
                    parsed.into_nbw(budget)
                }
            },
            ..self.limits.input(std::slice::from_ref(&self.file), threads)
        };
        write_to(None, |output| stream::each(&input, output, accepts, |output, answer| answer.print(output, self.json)))
    }

    /// HOA that was made of named letters has two kinds of words. `check` prints those over its propositions.
    fn names_letters(&self, parsed: &Parsed) -> bool {
        let spelled = parsed.letter_names().and_then(|names| Alphabet::numbered(names.letter_count()).ok());
        spelled.is_some_and(|spelled| parse_word(&self.word, &spelled).is_err())
    }
}
