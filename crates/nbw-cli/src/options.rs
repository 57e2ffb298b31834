//! Options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use nbw_core::Budget;
use nbw_gnn::{Device, Model, Predictor};
use nbw_io::Parsed;

use crate::stream::Input;

const DEFAULT_MEMORY: u64 = 2_000_000_000;

#[derive(Args, Default)]
pub struct Limits {
    /// Give up on an automaton after this many seconds, reading included [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Give up on an automaton that needs more memory, such as 500M or 8GiB [default: 2GB, or half of `ulimit -v`]
    #[arg(long, value_name = "SIZE")]
    memory: Option<bytesize::ByteSize>,
}

impl Limits {
    pub fn input<'a>(&self, files: &'a [PathBuf], threads: usize) -> Input<'a> {
        Input { files, budget: self.budget(), convert: &Parsed::into_nbw, threads }
    }

    pub fn budget(&self) -> Budget {
        let bytes = self.memory.map_or_else(default_memory, |size| size.0);
        let budget = Budget::default().with_memory(usize::try_from(bytes).unwrap_or(usize::MAX));
        budget.with_time(self.timeout.unwrap_or(Duration::MAX))
    }
}

/// Past the process's own limit, an allocation would abort it.
fn default_memory() -> u64 {
    #[cfg(unix)]
    if let Ok((limit, _)) = rlimit::Resource::AS.get() {
        return DEFAULT_MEMORY.min(limit / 2);
    }
    DEFAULT_MEMORY
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.context("expected a number of seconds, such as 2 or 0.5")
}

#[derive(Args)]
pub struct DeviceOption {
    /// Where the network runs: cpu, ndarray, cuda or wgpu
    #[arg(long, default_value_t)]
    pub device: Device,
}

#[derive(Args)]
pub struct ModelOptions {
    /// A model from `nbw train` [default: the built-in one]
    #[arg(long)]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceOption,
}

impl ModelOptions {
    pub fn predictor(&self) -> anyhow::Result<Predictor> {
        Ok(self.model.as_ref().map_or_else(|| Ok(Model::built_in()), Model::load)?.predictor(self.device.device)?)
    }
}
