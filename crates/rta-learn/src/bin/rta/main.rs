//! The `rta` command: arguments, progress and printing. The work is done by the library.

mod apply;
mod files;
mod generate;
mod learn;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use rta_learn::{Exhausted, LearnError};

const EXIT_CODES: &str = "Exit codes: 0 success; 2 an error; 3 the time limit passed before there was a model; 130 interrupted; \
     141 the reader of standard output went away.";

/// Learn real-time automata from labelled timed strings and event logs.
///
/// A sample is a CSV event log, or the line `count alphabet-size` and then lines `label length symbol delay ...`
/// (or the same without delays). The format is recognised by content; - is standard input.
#[derive(Parser)]
#[command(name = "rta", version, after_long_help = EXIT_CODES)]
enum Command {
    /// Learn a model from a labelled sample
    Learn(learn::Learn),
    /// Print whether a model accepts each string, as CSV
    Classify(apply::Apply),
    /// Measure a model's accuracy on a labelled sample
    Evaluate(apply::Apply),
    /// Print a model in Graphviz's DOT language
    Draw(apply::Draw),
    /// Print a random sample, labelled by a random automaton
    Generate(generate::Generate),
    /// Print the script that completes rta's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Learn(command) => command.run(),
        Command::Classify(command) => command.classify(),
        Command::Evaluate(command) => command.evaluate(),
        Command::Draw(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "rta", &mut script);
            files::print(|output| output.write_all(&script))
        }
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    // A closed pipe ends quietly, with the code that a shell shows for SIGPIPE.
    if error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::from(141);
    }
    files::note(format_args!("error: {error:#}"));
    ExitCode::from(match error.downcast_ref() {
        Some(LearnError::Exhausted(Exhausted::Time)) => 3,
        Some(LearnError::Exhausted(Exhausted::Cancelled)) => 130,
        _ => 2,
    })
}
