//! The inputs of `bench all`. Each is some files in the current folder, with an untrained network `rgcn`.

use std::fs::{self, File};
use std::io::BufWriter;
use std::ops::ControlFlow;

use clap::ValueEnum;
use nbw_core::{Alphabet, Builder, Letter, Nbw, StateId};
use nbw_datasets::{Dataset, Preset, RandomModel, Recipe, Shard, ShardNumber};
use nbw_gnn::{Architecture, Model};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rta_learn::benchmark;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Input {
    /// `in.hoa`: Erdős–Rényi automata
    Stream,
    /// `in.hoa` and `in.ba`: one automaton in which each state has four random edges
    Random,
    /// `in.hoa` and `in.ba`: one automaton that reads any letters along a chain, and then only `p`
    Chain,
    /// Nothing: the size is that of the dataset to build
    Size,
    /// `data`, `shard-0` and `shard-1`, and `in.hoa`: a TRFS set
    Dataset,
    /// `sample`: timed strings; `rta`: the automaton of 4 states and 2 splits that labelled them
    Sample,
}

impl Input {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Small, typical, and ten times that.
    pub fn sizes(self) -> [usize; 3] {
        match self {
            Self::Stream => [1, 1000, 10_000],
            Self::Random => [10, 10_000, 100_000],
            Self::Chain => [10, 100_000, 1_000_000],
            Self::Size | Self::Dataset => [20, 2000, 20_000],
            Self::Sample => [20, 500, 5000],
        }
    }

    pub fn make(self, size: usize) -> anyhow::Result<()> {
        Model::new(Architecture::RGCN, 0)?.save("rgcn")?;
        let mut rng = ChaCha8Rng::seed_from_u64(size as u64);
        match self {
            Self::Stream => {
                let automata = (0..size).map(|_| RandomModel::ERDOS_RENYI.draw(&Alphabet::binary("p"), &mut rng));
                save_stream(&automata.collect::<Result<Vec<_>, _>>()?)
            }
            Self::Random => save_one(
                size,
                |state| state % 3 == 0,
                |_| [0, 0, 1, 1].map(|letter| (letter, rng.random_range(0..size))),
            ),
            Self::Chain => {
                let edges =
                    |state: usize| if state + 1 < size { [(0, state + 1), (1, state + 1)] } else { [(1, state); 2] };
                save_one(size, |state| state + 1 == size, edges)
            }
            Self::Size => Ok(()),
            Self::Dataset => save_dataset(&Recipe::new(Preset::Trfs, size)),
            Self::Sample => save_sample(size),
        }
    }
}

fn save_stream<'a>(automata: impl IntoIterator<Item = &'a Nbw>) -> anyhow::Result<()> {
    let mut text = Vec::new();
    automata.into_iter().try_for_each(|automaton| nbw_io::write_hoa(&mut text, automaton, None))?;
    Ok(fs::write("in.hoa", text)?)
}

fn save_one<const DEGREE: usize>(
    size: usize,
    is_accepting: impl Fn(usize) -> bool,
    mut edges: impl FnMut(usize) -> [(usize, usize); DEGREE],
) -> anyhow::Result<()> {
    let mut builder = Builder::new(Alphabet::binary("p"));
    builder.add_states((0..size).map(is_accepting));
    builder.add_initial(StateId::new(0));
    for source in 0..size {
        for (letter, target) in edges(source) {
            builder.add_edge(StateId::new(source), Letter::new(letter), StateId::new(target));
        }
    }
    let automaton = builder.build()?;
    nbw_io::write_ba(BufWriter::new(File::create("in.ba")?), &automaton)?;
    save_stream([&automaton])
}

fn save_dataset(recipe: &Recipe) -> anyhow::Result<()> {
    let dataset = Dataset::build(recipe)?;
    dataset.save("data")?;
    for index in 0..2 {
        Shard::build(recipe, ShardNumber::new(index, 2)?, |_| ControlFlow::Continue(()))?
            .save(format!("shard-{index}"))?;
    }
    save_stream(dataset.items().iter().map(|item| &item.automaton))
}

fn save_sample(size: usize) -> anyhow::Result<()> {
    let rta = benchmark::target(4, 2, 2, 1)?;
    benchmark::write(BufWriter::new(File::create("sample")?), &benchmark::sample(&rta, size, 0.0, 1)?, 2)?;
    Ok(fs::write("rta", rta_learn::Model { rta, recipe: None }.to_json())?)
}
