//! What the experiments share: the protocol at each scale, datasets, and stored results.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use nbw_datasets::{Dataset, Growth, Part, Preset, Recipe, ShardNumber, Source, Split};
use nbw_gnn::chart::Chart;
use nbw_gnn::{Architecture, Device, Settings};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Scale;
use super::cell::{Cell, Outcome};
use crate::report::{Table, write, write_figure};

const POISONED: &str = "another job panicked";

/// A dataset with the name that the paper gives it.
#[derive(Clone)]
pub struct Set {
    pub name: String,
    pub recipe: Recipe,
}

pub const LEAKY_TESTS: [&str; 3] = ["TRFS, shared bases", "TRFM, shared bases", "TRFL, shared bases"];

pub fn with_growth(mut recipe: Recipe, change: impl Fn(&mut Growth)) -> Recipe {
    for part in &mut recipe.parts {
        if let Source::Grown(growth) = &mut part.source {
            change(growth);
        }
    }
    recipe
}

type Slot = Arc<Mutex<Option<Arc<Dataset>>>>;

/// Which cells this process runs.
#[derive(Clone, Copy)]
pub enum Share {
    All,
    Shard(ShardNumber),
    Nothing,
}

impl Share {
    fn has(self, number: u64) -> bool {
        match self {
            Self::All => true,
            Self::Shard(shard) => number % shard.count() == shard.index(),
            Self::Nothing => false,
        }
    }
}

pub struct Lab {
    pub scale: Scale,
    out: PathBuf,
    share: Share,
    /// The cells that were asked for, until planning ends.
    plan: Option<Mutex<Vec<Cell>>>,
    datasets: Mutex<HashMap<String, Slot>>,
}

impl Lab {
    pub fn new(scale: Scale, out: PathBuf, share: Share) -> Self {
        Self { scale, out, share, plan: Some(Mutex::default()), datasets: Mutex::default() }
    }

    pub fn is_planning(&self) -> bool {
        self.plan.is_some()
    }

    /// This share of the distinct cells. Seed by seed, so that a part of a run fills every table, and then the longest first, so that
    /// shards and jobs get even shares.
    pub fn end_planning(&mut self) -> Vec<Cell> {
        let mut cells = self.plan.take().map(|plan| plan.into_inner().expect(POISONED)).unwrap_or_default();
        cells.sort_by_key(|cell| (cell.settings.seed, Reverse(cell.cost())));
        (0..).zip(cells).filter(|&(number, _)| self.share.has(number)).map(|(_, cell)| cell).collect()
    }

    /// The paper's set of this kind and size. The smoke scale has a hundredth of it.
    pub fn set(&self, preset: Preset, size: usize, split: Split) -> Set {
        let mut recipe =
            Recipe::new(preset, self.scale.pick((size / 200).clamp(8, 300) * 2, size, size)).with_split(split);
        for part in &mut recipe.parts {
            if let (Source::Grown(growth), Scale::Smoke) = (&mut part.source, self.scale) {
                growth.bases_per_class = 50;
            }
        }
        let kind = if preset == Preset::Master { "master".to_owned() } else { format!("{preset:?}").to_uppercase() };
        Set { name: format!("{kind}-{}k", size as f64 / 1000.0), recipe }
    }

    /// TRFS, TRFM and TRFL, with 1000, 5000 and 10,000 automata.
    pub fn transformed_sets(&self) -> Vec<Set> {
        [Preset::Trfs, Preset::Trfm, Preset::Trfl]
            .iter()
            .flat_map(|&preset| [1000, 5000, 10_000].map(|size| self.set(preset, size, Split::Train)))
            .collect()
    }

    pub fn test_sets(&self) -> Vec<(&'static str, Recipe)> {
        let presets = [("TRFS", Preset::Trfs), ("TRFM", Preset::Trfm), ("TRFL", Preset::Trfl), ("ER", Preset::Er)];
        presets.map(|(name, preset)| (name, self.set(preset, 2500, Split::Test).recipe)).into()
    }

    /// The transformed test sets once more, but grown from the bases of `train`'s last part, if that has any.
    pub fn leaky_test_sets(&self, train: &Recipe) -> Vec<(&'static str, Recipe)> {
        let Some(&Part { source: Source::Grown(trained_on), .. }) = train.parts.last() else { return Vec::new() };
        let leak = |growth: &mut Growth| {
            *growth = Growth { states: growth.states, bases_of: Some((train.split, train.seed)), ..trained_on };
            growth.weights = Default::default();
        };
        LEAKY_TESTS.into_iter().zip(self.test_sets()).map(|(name, (_, test))| (name, with_growth(test, leak))).collect()
    }

    /// The paper's protocol for a training set, with seed 0.
    pub fn cell(&self, train: &Recipe) -> Cell {
        let leaky = if train.parts.len() == 1 { self.leaky_test_sets(train) } else { Vec::new() };
        Cell {
            train: train.clone(),
            validation: self.set(Preset::Er, 10_000, Split::Validation).recipe,
            tests: [self.test_sets(), leaky].concat(),
            architecture: Architecture::RGCN,
            settings: Settings {
                epochs: self.scale.pick(2, 100, 100),
                ..Settings::for_architecture(&Architecture::RGCN)
            },
            labels_states: false,
        }
    }

    pub fn seeds(&self) -> u64 {
        self.scale.pick(1, 3, 3)
    }

    /// For the largest runs, the sweeps and the open questions.
    pub fn few_seeds(&self) -> u64 {
        self.scale.pick(1, 1, 3)
    }

    /// The finished runs of `cell` among those from its first `seeds` seeds.
    pub fn outcomes(&self, cell: &Cell, seeds: u64) -> anyhow::Result<Vec<Outcome>> {
        let cells = (0..seeds).map(|seed| Cell { settings: Settings { seed, ..cell.settings }, ..cell.clone() });
        let Some(plan) = &self.plan else { return cells.filter_map(|cell| self.load(&cell).transpose()).collect() };
        let mut plan = plan.lock().expect(POISONED);
        for cell in cells {
            if !plan.contains(&cell) {
                plan.push(cell);
            }
        }
        Ok(Vec::new())
    }

    /// Builds each dataset once, on all cores.
    pub fn dataset(&self, recipe: &Recipe) -> anyhow::Result<Arc<Dataset>> {
        let slot = self.datasets.lock().expect(POISONED).entry(serde_json::to_string(recipe)?).or_default().clone();
        let mut slot = slot.lock().expect(POISONED);
        if let Some(dataset) = &*slot {
            return Ok(dataset.clone());
        }
        // A new thread uses the global pool, and not its job's.
        let built = std::thread::scope(|scope| scope.spawn(|| Dataset::build(recipe)).join()).expect(POISONED)?;
        Ok(slot.insert(Arc::new(built)).clone())
    }

    fn path(&self, recipe: &impl Serialize) -> anyhow::Result<PathBuf> {
        Ok(self.out.join(format!("cells/{:016x}.json", xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(recipe)?))))
    }

    fn load<T: DeserializeOwned>(&self, recipe: &impl Serialize) -> anyhow::Result<Option<T>> {
        let path = self.path(recipe)?;
        let read = || Ok(serde_json::from_slice::<(serde::de::IgnoredAny, T)>(&std::fs::read(&path)?)?.1);
        path.exists().then(read).transpose().map_err(|error: anyhow::Error| error.context(path.display().to_string()))
    }

    /// The result that is stored under `recipe`, which `compute` makes if there is none.
    pub fn stored<T: Serialize + DeserializeOwned>(
        &self,
        recipe: &impl Serialize,
        compute: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if let Some(result) = self.load(recipe)? {
            return Ok(result);
        }
        let result = compute()?;
        write(&self.path(recipe)?, &serde_json::to_string(&(recipe, &result))?).map(|()| result)
    }

    /// The result of a timed cell, if it is there. It runs during planning, so that no training competes for the cores.
    pub fn timed<T: Serialize + DeserializeOwned>(
        &self,
        number: u64,
        recipe: &impl Serialize,
        compute: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        if self.is_planning() && self.share.has(number) {
            self.stored(recipe, compute).map(Some)
        } else {
            self.load(recipe)
        }
    }

    /// Runs the cells that are not stored yet. On the CPU each has one thread, so `jobs` does not change a result.
    pub fn train(&self, mut cells: Vec<Cell>, device: Device, jobs: Option<NonZeroUsize>) -> anyhow::Result<()> {
        cells.retain(|cell| !self.path(cell).is_ok_and(|path| path.exists()));
        let (cores, is_gpu) =
            (std::thread::available_parallelism()?.get(), matches!(device, Device::Cuda | Device::Wgpu));
        let jobs = jobs.map_or(if is_gpu { 2 } else { cores }, NonZeroUsize::get);
        let waiting = Mutex::new((1..).zip(&cells));
        let job = || {
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(if is_gpu { (cores / jobs).max(2) } else { 1 }).build()?;
            while let Some((number, cell)) = { waiting.lock().expect(POISONED).next() } {
                let began = Instant::now();
                pool.install(|| self.stored(cell, || cell.run(self, device)))?;
                eprintln!(
                    "cell {number} of {}: {} automata, {} epochs, {:.1?}",
                    cells.len(),
                    cell.train.size(),
                    cell.settings.epochs,
                    began.elapsed()
                );
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            (0..jobs)
                .map(|_| scope.spawn(job))
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|job| job.join().expect(POISONED))
        })
    }

    /// Writes `NAME.md`, and the numbers behind it as `NAME.csv`.
    pub fn write_table(&self, name: &str, caption: &str, table: &Table, raw: &Table) -> anyhow::Result<()> {
        self.write(&format!("{name}.md"), &format!("{caption}\n\n{}", table.markdown()))?;
        self.write(&format!("{name}.csv"), &raw.csv()?)
    }

    fn write(&self, file: &str, text: &str) -> anyhow::Result<()> {
        if self.is_planning() { Ok(()) } else { write(&self.out.join(file), text) }
    }

    /// Writes `NAME.svg`, and the numbers behind it as `NAME.csv`.
    pub fn write_figure(&self, name: &str, charts: &[Chart], columns: usize, raw: &Table) -> anyhow::Result<()> {
        if self.is_planning() {
            return Ok(());
        }
        write_figure(&self.out.join(format!("{name}.svg")), charts, columns)?;
        self.write(&format!("{name}.csv"), &raw.csv()?)
    }
}
