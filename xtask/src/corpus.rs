//! A benchmark corpus: `universality/SUITE.hoa` with `SUITE.tsv`, and `inclusion/SUITE.tsv` with the files that it names.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use nbw_complement::{Budget, Inclusion, included, universality};
use nbw_core::AlphabetError;
use rayon::prelude::*;

pub const UNIVERSALITY_SECONDS: u64 = 2;
pub const INCLUSION_SECONDS: u64 = 10;

pub enum Question {
    /// The text of one automaton.
    Universal(String),
    /// The files of the two automata.
    Included([PathBuf; 2]),
}

pub struct Case {
    pub question: Question,
    /// Whether the property holds, if the corpus knows.
    pub expected: Option<bool>,
}

pub struct Suite {
    pub name: String,
    pub is_inclusion: bool,
    pub cases: Vec<Case>,
}

/// Whether a verdict, as the corpus or `nbw` spells it, says that the property holds.
pub fn holds(verdict: &str) -> Option<bool> {
    (verdict != "unknown").then(|| !verdict.starts_with("not-"))
}

/// The automata of an HOA stream in which no string or comment has `--END--`.
pub fn split_stream(text: &str) -> impl Iterator<Item = String> {
    text.split_inclusive("--END--").map(str::trim).filter(|text| !text.is_empty()).map(|text| format!("{text}\n"))
}

pub fn suites(corpus: &Path) -> anyhow::Result<Vec<Suite>> {
    let mut suites = Vec::new();
    for (kind, is_inclusion) in [("universality", false), ("inclusion", true)] {
        let folder = corpus.join(kind);
        let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
        let mut lists: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<_>>()?;
        lists.retain(|path| path.extension().is_some_and(|extension| extension == "tsv"));
        lists.sort();
        for list in lists {
            let stream =
                if is_inclusion { String::new() } else { std::fs::read_to_string(list.with_extension("hoa"))? };
            let mut automata = split_stream(&stream);
            let mut rows = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(&list)?;
            let case = |row: csv::Result<(String, String, String, String)>| {
                let (sub, sup, verdict, _) = row?;
                let question = if is_inclusion {
                    Question::Included([sub, sup].map(|file| folder.join(file)))
                } else {
                    Question::Universal(automata.next().context("there are more verdicts than automata")?)
                };
                Ok(Case { question, expected: holds(&verdict) })
            };
            let cases = rows
                .deserialize()
                .map(case)
                .collect::<anyhow::Result<_>>()
                .with_context(|| list.display().to_string())?;
            suites.push(Suite {
                name: list.file_stem().unwrap_or_default().to_string_lossy().into(),
                is_inclusion,
                cases,
            });
        }
    }
    Ok(suites)
}

impl Question {
    /// The library's answer within the benchmark's limit.
    pub fn decide(&self) -> anyhow::Result<Option<bool>> {
        match self {
            Self::Universal(text) => {
                Ok(universality(&nbw_io::parse_one(text)?, &Budget::seconds(UNIVERSALITY_SECONDS))
                    .ok()
                    .map(|answer| answer.is_universal()))
            }
            Self::Included([sub, sup]) => {
                match included(&nbw_io::read_one(sub)?, &nbw_io::read_one(sup)?, &Budget::seconds(INCLUSION_SECONDS)) {
                    Err(AlphabetError::Exhausted(_)) => Ok(None),
                    answer => Ok(Some(answer? == Inclusion::Included)),
                }
            }
        }
    }
}

#[derive(clap::Args)]
pub struct CheckCorpus {
    /// The folder with universality/ and inclusion/
    pub corpus: PathBuf,
}

impl CheckCorpus {
    pub fn run(self) -> anyhow::Result<()> {
        for Suite { name, cases, .. } in suites(&self.corpus)? {
            let answers: Vec<_> = cases.par_iter().map(|case| case.question.decide()).collect::<anyhow::Result<_>>()?;
            for (index, (case, answer)) in cases.iter().zip(&answers).enumerate() {
                ensure!(
                    case.expected.zip(*answer).is_none_or(|(expected, answer)| expected == answer),
                    "case {index} of {name} has the wrong verdict"
                );
            }
            println!(
                "{name}: {} of {} decided, none against the corpus",
                answers.iter().flatten().count(),
                cases.len()
            );
        }
        Ok(())
    }
}
