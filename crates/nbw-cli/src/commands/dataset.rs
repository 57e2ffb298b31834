//! Commands that make and export datasets.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{Args, ValueEnum};
use nbw_datasets::{Dataset, Item, Preset, Recipe, Shard, ShardNumber, Split, write_safetensors};

use super::parameters::Parameters;
use crate::options::Limits;
use crate::output::{check_output, checked_destination, note, write_to};
use crate::progress;
use crate::status::Status;
use crate::stream::{self, Job};

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Erdős–Rényi automata of up to 9 states
    Er,
    /// Small automata grown to 7 states by transformations
    Trfs,
    /// Grown to 30..40 states
    Trfm,
    /// Grown to 70..80 states
    Trfl,
    /// Grown to 10..80 states
    Trfa,
    /// er, trfs, trfm and trfl, as 27 : 16 : 16 : 16
    Master,
    /// Tabakov–Vardi automata of 10..30 states
    TabakovVardi,
}

#[derive(Clone, Copy, ValueEnum)]
enum SplitName {
    Train,
    Validation,
    Test,
}

#[derive(Args)]
pub struct Build {
    /// The kind of automata
    #[arg(ignore_case = true)]
    kind: Kind,
    /// The number of automata, half of them universal
    #[arg(long, value_name = "N")]
    size: usize,
    /// The seed; one seed gives the same file everywhere
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The file to write
    #[arg(long, value_name = "DATA")]
    out: PathBuf,
    /// Different splits share no automaton and no base, whatever their kinds and seeds
    #[arg(long, default_value = "train", ignore_case = true)]
    split: SplitName,
    /// Build only part I of N, for `nbw merge`; I may count from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<ShardNumber>,
    #[command(flatten)]
    parameters: Parameters,
}

impl Build {
    pub fn run(self) -> anyhow::Result<Status> {
        check_output(&self.out, [])?;
        let preset = match self.kind {
            Kind::Er => Preset::Er,
            Kind::Trfs => Preset::Trfs,
            Kind::Trfm => Preset::Trfm,
            Kind::Trfl => Preset::Trfl,
            Kind::Trfa => Preset::Trfa,
            Kind::Master => Preset::Master,
            Kind::TabakovVardi => Preset::TabakovVardi,
        };
        let split = match self.split {
            SplitName::Train => Split::Train,
            SplitName::Validation => Split::Validation,
            SplitName::Test => Split::Test,
        };
        let mut recipe = Recipe::new(preset, self.size).with_seed(self.seed).with_split(split);
        self.parameters.apply(&mut recipe)?;
        let Some(number) = self.shard else {
            let dataset = Dataset::build_with_progress(&recipe, progress::of_dataset())?;
            return save(&dataset, &self.out);
        };
        let shard = Shard::build(&recipe, number, progress::of_dataset())?;
        shard.save(&self.out)?;
        note(format_args!("{}: {} candidates, to be merged with the other shards", self.out.display(), shard.size()));
        Ok(Status::Holds)
    }
}

fn save(dataset: &Dataset, path: &Path) -> anyhow::Result<Status> {
    dataset.save(path)?;
    let items = dataset.items();
    let universal = items.iter().filter(|item| item.is_universal()).count();
    let mean = items.iter().map(|item| item.automaton.state_count()).sum::<usize>() as f64 / items.len() as f64;
    note(format_args!(
        "{}: {} automata, {universal} of them universal, with {mean:.1} states on average",
        path.display(),
        items.len()
    ));
    Ok(Status::Holds)
}

#[derive(Args)]
pub struct Merge {
    /// All shards from `nbw dataset --shard`, in any order
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "DATA")]
    out: PathBuf,
}

impl Merge {
    pub fn run(self) -> anyhow::Result<Status> {
        check_output(&self.out, &self.shards)?;
        let dataset =
            Shard::merge(self.shards.iter().map(Shard::load).collect::<Result<_, _>>()?, progress::of_dataset())?;
        save(&dataset, &self.out)
    }
}

#[derive(Args)]
pub struct Label {
    /// HOA or BA files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to write. Automata that stay undecided are reported and left out
    #[arg(long, value_name = "DATA")]
    out: PathBuf,
    #[command(flatten)]
    limits: Limits,
}

impl Label {
    pub fn run(self, threads: usize) -> anyhow::Result<Status> {
        check_output(&self.out, &self.files)?;
        let label = |Job { source, automaton, budget, .. }| {
            Ok((automaton.and_then(|automaton| Item::checked(automaton, &budget)), source))
        };
        let mut items = Vec::new();
        let status = stream::each(
            &self.limits.input(&self.files, threads),
            &mut std::io::sink(),
            label,
            |_, (item, source)| {
                Ok(match item {
                    Ok(item) => {
                        items.push(Item { name: source.name, ..item });
                        Status::Holds
                    }
                    Err(exhausted) => {
                        note(format_args!("{source}: left out: {exhausted}"));
                        Status::Unknown
                    }
                })
            },
        )?;
        if status == Status::Error || items.is_empty() {
            note(format_args!("{} was not written", self.out.display()));
            return Ok(status);
        }
        // Datasets get shared, so they hold the names of the files and not where they were.
        let names = self.files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy().into_owned()));
        save(&Dataset::collected(items, names.collect()), &self.out).map(|_| status)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    /// A stream of automata whose names end in universal or not-universal
    Hoa,
    /// Features, edges and labels as tensors
    Safetensors,
}

#[derive(Args)]
pub struct Export {
    /// A dataset
    data: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: ExportFormat,
    /// Write this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn run(self) -> anyhow::Result<Status> {
        let out = checked_destination(self.out.as_deref(), &self.data)?;
        let to_terminal = out.is_none() && std::io::IsTerminal::is_terminal(&std::io::stdout());
        ensure!(!to_terminal || matches!(self.to, ExportFormat::Hoa), "safetensors is binary; give --out FILE");
        let dataset = Dataset::load(&self.data)?;
        write_to(out, |output| {
            match self.to {
                ExportFormat::Safetensors => write_safetensors(std::io::BufWriter::new(output), dataset.items())?,
                ExportFormat::Hoa => {
                    for (index, item) in dataset.items().iter().enumerate() {
                        let label = if item.is_universal() { "universal" } else { "not-universal" };
                        let own = item.name.clone().unwrap_or_else(|| index.to_string());
                        let name = format!("{} {label}", own.strip_suffix(&format!(" {label}")).unwrap_or(&own));
                        nbw_io::write_hoa(&mut *output, &item.automaton, Some(&name))?;
                    }
                }
            }
            Ok(Status::Holds)
        })
    }
}
