//! `rta generate`.

use anyhow::{Result, ensure};
use rta_learn::benchmark;

use crate::files;

#[derive(clap::Args)]
pub struct Generate {
    /// The automaton's states
    #[arg(long, default_value_t = 16)]
    states: usize,
    /// How often one of its transitions is split in time
    #[arg(long, default_value_t = 8)]
    splits: usize,
    /// The size of its alphabet
    #[arg(long, default_value_t = 2)]
    symbols: usize,
    /// The automaton's seed
    #[arg(long, default_value_t = 0)]
    target_seed: u64,
    /// The size of the sample
    #[arg(long, default_value_t = 2000)]
    strings: usize,
    /// The chance that a label is flipped
    #[arg(long, default_value_t = 0.0)]
    noise: f64,
    /// The strings' seed; another one gives a test set for the same automaton
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        ensure!((0.0..=1.0).contains(&self.noise), "--noise must lie between 0 and 1");
        let target = benchmark::target(self.states, self.splits, self.symbols, self.target_seed)?;
        let sample = benchmark::sample(&target, self.strings, self.noise, self.seed)?;
        files::print(|output| benchmark::write(output, &sample, self.symbols))
    }
}
