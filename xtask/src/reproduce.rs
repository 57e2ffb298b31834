//! `reproduce`: the papers' tables and figures, and the questions that they leave open.

mod accuracy;
mod cell;
mod complements;
mod data_questions;
mod datasets;
mod lab;
mod model_questions;
mod paper;
mod rta;
mod sweeps;

use std::path::PathBuf;

use clap::ValueEnum;
use nbw_gnn::Device;

use self::lab::{Lab, Share};

/// How much of an experiment runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Scale {
    /// Tiny, to see that everything runs
    Smoke,
    /// The paper's dataset sizes, with the largest runs and the sweeps cut
    Laptop,
    /// The paper's full protocol
    Paper,
}

impl Scale {
    fn pick<T>(self, smoke: T, laptop: T, paper: T) -> T {
        match self {
            Self::Smoke => smoke,
            Self::Laptop => laptop,
            Self::Paper => paper,
        }
    }
}

/// An experiment runs twice: first to say which cells it needs, and then to write its files.
type Experiment = fn(&Lab) -> anyhow::Result<()>;

const EXPERIMENTS: [(&str, Experiment); 26] = [
    ("table-1", complements::table_1),
    ("table-2", datasets::table_2),
    ("table-3", datasets::table_3),
    ("table-4", sweeps::table_4),
    ("table-5", accuracy::table_5),
    ("table-6", accuracy::table_6),
    ("table-7", accuracy::table_7),
    ("table-8", accuracy::table_8),
    ("table-9", accuracy::table_9),
    ("table-10", accuracy::table_10),
    ("figure-7", datasets::figure_7),
    ("figure-8", datasets::figure_8),
    ("figure-9", sweeps::figure_9),
    ("figure-10", sweeps::figure_10),
    ("weights", data_questions::weights),
    ("one-way", data_questions::one_way),
    ("no-pruning", data_questions::no_pruning),
    ("unbalanced", data_questions::unbalanced),
    ("definition-12", data_questions::definition_12),
    ("shared-bases", data_questions::shared_bases),
    ("small-automata", data_questions::small_automata),
    ("ablation", model_questions::ablation),
    ("structure", model_questions::structure),
    ("attention", model_questions::attention),
    ("embeddings", model_questions::embeddings),
    ("rta", rta::figure_1),
];

#[derive(clap::Args)]
pub struct Reproduce {
    /// The experiments
    #[arg(required = true, value_parser = clap::builder::PossibleValuesParser::new(EXPERIMENTS.map(|(name, _)| name).into_iter().chain(["all"])))]
    names: Vec<String>,
    /// How much of each runs
    #[arg(long, default_value = "laptop")]
    scale: Scale,
    /// The folder for tables, figures and finished cells
    #[arg(long, default_value = "target/reproduce")]
    out: PathBuf,
    /// Run only part I of N of the cells, and write no tables; I may count from 0 or from 1
    #[arg(long, value_name = "I/N", conflicts_with = "assemble")]
    shard: Option<nbw_datasets::ShardNumber>,
    /// Train nothing: write the tables from the cells that are there
    #[arg(long)]
    assemble: bool,
    /// Where the networks run
    #[arg(long, default_value_t)]
    device: Device,
    /// The cells that run at once [default: all cores; on a GPU 2]
    #[arg(long)]
    jobs: Option<std::num::NonZeroUsize>,
}

impl Reproduce {
    pub fn run(self) -> anyhow::Result<()> {
        self.device.check()?;
        let is_wanted = |name: &str| self.names.iter().any(|given| given == name || given == "all");
        let experiments: Vec<_> = EXPERIMENTS.into_iter().filter(|(name, _)| is_wanted(name)).collect();
        let share = self.shard.map_or(if self.assemble { Share::Nothing } else { Share::All }, Share::Shard);
        let mut lab = Lab::new(self.scale, self.out.clone(), share);
        experiments.iter().try_for_each(|(_, experiment)| experiment(&lab))?;
        let cells = lab.end_planning();
        lab.train(cells, self.device, self.jobs)?;
        if self.shard.is_none() {
            experiments.iter().try_for_each(|(_, experiment)| experiment(&lab))?;
            eprintln!("the results are in {}", self.out.display());
        }
        Ok(())
    }
}
