//! Commands that write an automaton for each one that they read.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, ValueEnum};
use nbw_complement::{Method, complement, complement_by};
use nbw_core::{Budget, Exhausted, Nbw, reduce};
use nbw_io::Parsed;

use crate::options::Limits;
use crate::output::{checked_destination, note, write_to};
use crate::status::Status;
use crate::stream::{self, Input, Job};

#[derive(Args)]
pub struct Complement {
    /// Apply this construction as published, without reducing before or after [default: the best for each automaton]
    #[arg(long, ignore_case = true)]
    method: Option<MethodName>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Reduce {
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Tight rankings (Schewe)
    Rank,
    /// Tuples (Allred and Ultes-Nitsche)
    Tuple,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The Hanoi Omega-Automata format
    Hoa,
    /// The format of RABIT, GOAL and FORKLIFT, which holds one automaton
    Ba,
    /// A drawing for Graphviz
    Dot,
}

#[derive(Args)]
struct Options {
    /// An HOA or BA file; - is standard input
    file: PathBuf,
    /// The format to write
    #[arg(long, default_value = "hoa", value_name = "FORMAT", ignore_case = true)]
    to: Format,
    /// Write this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl Complement {
    pub fn run(self, threads: usize) -> anyhow::Result<Status> {
        self.options.rewrite(threads, "complement of ", |automaton, budget| match self.method {
            None => complement(&automaton, budget),
            Some(MethodName::Rank) => complement_by(&automaton, Method::Rank, budget),
            Some(MethodName::Tuple) => complement_by(&automaton, Method::Tuple, budget),
        })
    }
}

impl Reduce {
    pub fn run(self, threads: usize) -> anyhow::Result<Status> {
        self.options.rewrite(threads, "", |automaton, budget| reduce(&automaton, budget))
    }
}

impl Convert {
    pub fn run(self, threads: usize) -> anyhow::Result<Status> {
        self.options.rewrite(threads, "", |automaton, _| Ok(automaton))
    }
}

impl Options {
    fn rewrite(
        &self,
        threads: usize,
        name_prefix: &str,
        change: impl Fn(Nbw, &Budget) -> Result<Nbw, Exhausted> + Sync,
    ) -> anyhow::Result<Status> {
        let out = checked_destination(self.out.as_deref(), &self.file)?;
        let work = |Job { source, automaton, budget, .. }| {
            if self.to == Format::Ba && source.index > 0 {
                anyhow::ensure!(source.index > 1, "{source}: a BA file holds only one automaton");
                return Ok(Ok(Vec::new()));
            }
            let automaton = match automaton.and_then(|automaton| change(automaton, &budget)) {
                Ok(automaton) => automaton,
                Err(exhausted) => return Ok(Err(format!("{source}: {exhausted}"))),
            };
            let (name, mut text) = (source.name.as_ref().map(|name| format!("{name_prefix}{name}")), Vec::new());
            let written = match self.to {
                Format::Hoa => nbw_io::write_hoa(&mut text, &automaton, name.as_deref()),
                Format::Ba => nbw_io::write_ba(&mut text, &automaton),
                Format::Dot => nbw_io::write_dot(&mut text, &automaton, name.as_deref()),
            };
            written.with_context(|| source.to_string()).map(|()| Ok(text))
        };
        let emit = |output: &mut dyn Write, result: Result<Vec<u8>, String>| match result {
            Ok(text) => Ok(output.write_all(&text).map(|()| Status::Holds)?),
            Err(message) => {
                note(message);
                Ok(Status::Unknown)
            }
        };
        let input = Input {
            convert: &Parsed::into_nbw_by_letter_names,
            ..self.limits.input(std::slice::from_ref(&self.file), threads)
        };
        write_to(out, |output| stream::each(&input, output, work, emit))
    }
}
