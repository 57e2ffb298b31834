//! Questions about two automata.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use nbw_complement::{Counterexample, Equivalence, Inclusion, equivalent, included};
use nbw_core::{AlphabetError, Budget, Nbw};
use nbw_io::{Parsed, format_word};

use crate::answer::Answer;
use crate::options::Limits;
use crate::output::write_to;
use crate::status::Status;
use crate::stream::{open, within_budget};

#[derive(Args)]
pub struct Included {
    /// A file with the automaton whose words must all be accepted
    sub: PathBuf,
    /// A file with the automaton that must accept them
    #[arg(value_name = "SUPER")]
    sup: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Equivalent {
    /// A file with one automaton
    a: PathBuf,
    /// A file with the other
    b: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    #[command(flatten)]
    limits: Limits,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

/// A counterexample, with the words that introduce it.
type Difference = Option<(&'static str, Counterexample)>;

impl Included {
    pub fn run(self) -> anyhow::Result<Status> {
        self.options.compare([&self.sub, &self.sup], ["included", "not-included"], |sub, sup, budget| {
            Ok(match included(sub, sup, budget)? {
                Inclusion::Included => None,
                Inclusion::NotIncluded(word) => Some(("only the first accepts", word)),
            })
        })
    }
}

impl Equivalent {
    pub fn run(self) -> anyhow::Result<Status> {
        self.options.compare([&self.a, &self.b], ["equivalent", "not-equivalent"], |left, right, budget| {
            Ok(match equivalent(left, right, budget)? {
                Equivalence::Equivalent => None,
                Equivalence::OnlyLeft(word) => Some(("only the first accepts", word)),
                Equivalence::OnlyRight(word) => Some(("only the second accepts", word)),
            })
        })
    }
}

impl Options {
    fn compare(
        &self,
        files: [&PathBuf; 2],
        verdicts: [&'static str; 2],
        decide: impl Fn(&Nbw, &Nbw, &Budget) -> Result<Difference, AlphabetError>,
    ) -> anyhow::Result<Status> {
        anyhow::ensure!(
            files.iter().any(|file| file.as_os_str() != "-"),
            "only one of the two automata can come from standard input"
        );
        let started = Instant::now();
        let budget = self.limits.budget().started_at(started);
        let parsed = [open(files[0], &budget)?.only()?, open(files[1], &budget)?.only()?];
        let convert = if parsed.iter().all(Parsed::has_letter_names) {
            Parsed::into_nbw_by_letter_names
        } else {
            Parsed::into_nbw
        };
        let [first, second] = parsed.map(|parsed| within_budget(convert(parsed, &budget)));
        let result = match (first?, second?) {
            (Ok(first), Ok(second)) => match decide(&first, &second, &budget) {
                Err(AlphabetError::Exhausted(exhausted)) => Err(exhausted),
                other => Ok(other?),
            },
            (Err(exhausted), _) | (_, Err(exhausted)) => Err(exhausted),
        };
        let mut answer =
            Answer::new(result.as_ref().map(Option::is_none).map_err(|&exhausted| exhausted), verdicts, started);
        if let Ok(Some((role, Counterexample { word, alphabet }))) = result {
            (answer.role, answer.counterexample) = (role, Some(format_word(&word, &alphabet)));
        }
        write_to(None, |output| answer.print(output, self.json))
    }
}
