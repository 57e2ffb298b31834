//! The `nbw` command: arguments, progress and printing. The work is done by the library crates.

mod answer;
mod commands;
mod options;
mod output;
mod progress;
mod status;
mod stream;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{compare, dataset, decide, predict, rewrite, train};
use crate::status::Status;

/// glibc's allocator returns pages to the system after each training step, and then has to fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Büchi automata: exact universality and inclusion, datasets with proved labels, and networks that predict them.
///
/// Files are HOA or BA, recognised by content; - is standard input.
#[derive(Parser)]
#[command(name = "nbw", version, after_long_help = status::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The number of threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Decide whether each automaton accepts every word
    Check(decide::Check),
    /// Decide whether SUPER accepts every word that SUB accepts
    Included(compare::Included),
    /// Decide whether two automata accept the same words
    Equivalent(compare::Equivalent),
    /// Decide whether each automaton accepts a word
    Accepts(decide::Accepts),
    /// Write automata for the words that the given ones reject
    Complement(rewrite::Complement),
    /// Write smaller automata for the same words
    Reduce(rewrite::Reduce),
    /// Write automata in another format
    Convert(rewrite::Convert),
    /// Build a dataset with proved labels
    Dataset(Box<dataset::Build>),
    /// Join the shards of a dataset
    Merge(dataset::Merge),
    /// Make a dataset of your own automata, labelled by the exact check
    Label(dataset::Label),
    /// Write a dataset for other tools
    Export(dataset::Export),
    /// Train a network to predict universality
    Train(train::Train),
    /// Measure a network's accuracy on a dataset
    Evaluate(predict::Evaluate),
    /// Guess with a network how likely each automaton is to be universal
    Predict(predict::Predict),
    /// Print the script that completes nbw's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(Cli { command, threads }: Cli) -> anyhow::Result<Status> {
    let threads = threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    match command {
        Command::Check(command) => command.run(threads),
        Command::Included(command) => command.run(),
        Command::Equivalent(command) => command.run(),
        Command::Accepts(command) => command.run(threads),
        Command::Complement(command) => command.run(threads),
        Command::Reduce(command) => command.run(threads),
        Command::Convert(command) => command.run(threads),
        Command::Label(command) => command.run(threads),
        Command::Export(command) => command.run(),
        Command::Dataset(command) => pool().map(|()| command.run())?,
        Command::Merge(command) => pool().map(|()| command.run())?,
        Command::Train(command) => pool().map(|()| command.run())?,
        Command::Evaluate(command) => pool().map(|()| command.run())?,
        // Inside the pool, what a thread reads it also works on and frees.
        Command::Predict(command) => pool().map(|()| rayon::scope(|_| command.run()))?,
        Command::Completions { shell } => output::write_to(None, |output| {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "nbw", &mut script);
            Ok(output.write_all(&script).map(|()| Status::Holds)?)
        }),
    }
}

fn main() -> ExitCode {
    ExitCode::from(run(Cli::parse()).map_or_else(|error| status::report(&error), Status::code))
}
