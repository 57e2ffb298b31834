//! `cross-check`: Spot confirms what nbw says about automata from Spot's `randaut`.

use std::path::PathBuf;

use anyhow::ensure;
use nbw_complement::{Budget, Inclusion, Method, Universality, complement, complement_by, included, universality};
use nbw_core::{AlphabetError, Nbw, reduce};
use nbw_io::{format_word, parse_one};
use rayon::prelude::*;
use serde::Serialize;

use crate::corpus::split_stream;
use crate::peers::Peer;
use crate::process::succeed;

const CONDITIONS: [&str; 12] = [
    "Buchi",
    "co-Buchi",
    "all",
    "none",
    "generalized-Buchi 2..3",
    "generalized-co-Buchi 2..3",
    "Rabin 1..2",
    "Streett 1..2",
    "generalized-Rabin 2 1 2",
    "parity rand rand 2..4",
    "random 1..4",
    "Inf(0) & (Fin(1) | Inf(2))",
];

/// Options of `randaut`: small and dense, state-based, complete, and larger.
const SHAPES: [&[&str]; 4] = [
    &["-Q1..3", "-e0.8", "-a0.4", "1..3"],
    &["-Q2..4", "-e0.6", "-a0.5", "-S", "0..2"],
    &["-Q2..4", "-e0.3", "-a0.4", "-D", "2"],
    &["-Q4..6", "-e0.5", "-a0.4", "1"],
];

/// One automaton in this many is also complemented, reduced, and asked to include the one before it.
const THOROUGH_EVERY: usize = 10;

#[derive(clap::Args)]
pub struct CrossCheck {
    /// The number of automata
    #[arg(long, default_value_t = 100_000)]
    count: usize,
    /// The seed [default: from the clock]
    #[arg(long)]
    seed: Option<u16>,
    /// A Python that has Spot, with randaut beside it [default: install one under target/peers]
    #[arg(long)]
    python: Option<PathBuf>,
}

#[derive(Serialize)]
struct Claim<'a> {
    automaton: &'a str,
    rejected: Option<String>,
    more: Option<More<'a>>,
}

#[derive(Serialize)]
struct More<'a> {
    sub: &'a str,
    not_included: Option<String>,
    complements: Vec<(&'static str, String)>,
    reduced: String,
}

pub fn hoa(automaton: &Nbw) -> anyhow::Result<String> {
    let mut text = Vec::new();
    nbw_io::write_hoa(&mut text, automaton, None)?;
    Ok(String::from_utf8(text)?)
}

impl CrossCheck {
    pub fn run(self) -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let spot = Peer::spot(self.python.as_deref(), folder.path())?;
        let seed = self.seed.unwrap_or(std::time::UNIX_EPOCH.elapsed()?.as_secs() as u16);
        let groups: Vec<_> = CONDITIONS.iter().flat_map(|condition| SHAPES.map(|shape| (condition, shape))).collect();
        let size = self.count.div_ceil(groups.len());
        let check_group = |(number, (condition, shape)): (usize, &(&&str, &[&str]))| {
            let options = [
                format!("-n{size}"),
                format!("--seed={}", usize::from(seed) * groups.len() + number),
                format!("-A{condition}"),
            ];
            let automata: Vec<_> =
                split_stream(&succeed(spot.program("randaut").args(options).args(*shape))?.output).collect();
            let claims: Vec<_> =
                (0..automata.len()).map(|index| claim(&automata, index)).collect::<anyhow::Result<_>>()?;
            let lines: Vec<_> = claims.iter().flatten().map(serde_json::to_string).collect::<Result<_, _>>()?;
            let path = folder.path().join(format!("{number}.jsonl"));
            std::fs::write(&path, lines.join("\n"))?;
            let faults: Vec<String> = succeed(spot.command("confirm").arg(&path))?.json_lines()?;
            ensure!(faults.is_empty(), "seed {seed}, {condition}: {} faults. {}", faults.len(), faults[0]);
            let count = |wanted: fn(&&Claim) -> bool| claims.iter().flatten().filter(wanted).count();
            Ok([
                automata.len(),
                lines.len(),
                count(|claim| claim.rejected.is_none()),
                count(|claim| claim.more.is_some()),
            ])
        };
        let counts: Vec<_> = groups.par_iter().enumerate().map(check_group).collect::<anyhow::Result<_>>()?;
        let [drawn, decided, universal, thorough] =
            std::array::from_fn(|column| counts.iter().map(|row| row[column]).sum::<usize>());
        println!(
            "seed {seed}: Spot confirms all {decided} verdicts on {drawn} automata ({universal} universal), and the inclusion, complements and reduction of {thorough}"
        );
        Ok(())
    }
}

/// What nbw says about one automaton, unless it is undecided.
fn claim(automata: &[String], index: usize) -> anyhow::Result<Option<Claim<'_>>> {
    let (text, budget) = (&automata[index], Budget::default().with_steps(100_000_000));
    let automaton = parse_one(text)?;
    let rejected = match universality(&automaton, &budget) {
        Ok(Universality::Universal) => None,
        Ok(Universality::Rejects(word)) => Some(format_word(&word, automaton.alphabet())),
        Err(_) => return Ok(None),
    };
    let more = if index % THOROUGH_EVERY == 1 { more(&automaton, &automata[index - 1], &budget)? } else { None };
    Ok(Some(Claim { automaton: text, rejected, more }))
}

fn more<'a>(automaton: &Nbw, sub: &'a str, budget: &Budget) -> anyhow::Result<Option<More<'a>>> {
    let not_included = match included(&parse_one(sub)?, automaton, budget) {
        Ok(Inclusion::Included) => None,
        Ok(Inclusion::NotIncluded(found)) => Some(format_word(&found.word, &found.alphabet)),
        Err(AlphabetError::Exhausted(_)) => return Ok(None),
        Err(error) => return Err(error.into()),
    };
    // The published constructions soon outgrow what Spot reads quickly.
    let small = Budget::default().with_steps(100_000);
    let complements = [
        ("default complement", complement(automaton, &budget.clone().with_steps(5_000_000))),
        ("rank complement", complement_by(automaton, Method::Rank, &small)),
        ("tuple complement", complement_by(automaton, Method::Tuple, &small)),
    ];
    let complements =
        complements.into_iter().filter_map(|(name, result)| Some(hoa(&result.ok()?).map(|text| (name, text))));
    Ok(Some(More {
        sub,
        not_included,
        complements: complements.collect::<anyhow::Result<_>>()?,
        reduced: hoa(&reduce(automaton, budget)?)?,
    }))
}
