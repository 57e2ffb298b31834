//! Benchmarks beside peers, on the same inputs in one run.

mod all;
mod exact;
mod train;

use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Bench {
    /// Every command and its library call at three sizes, with peak memory, beside Spot's autfilt
    All(all::All),
    /// One step of `bench all`, in a process of its own
    #[command(hide = true, subcommand)]
    Step(all::Step),
    /// Universality, inclusion and complement sizes on a corpus, beside Spot
    Exact(exact::Exact),
    /// Training and prediction with the paper's RGCN, beside PyTorch Geometric
    Train(train::Train),
}

#[derive(clap::Args)]
struct Setup {
    /// The folder for the results
    #[arg(long, default_value = "target/bench")]
    out: PathBuf,
    /// A Python that has the peer [default: install one under target/peers]
    #[arg(long)]
    python: Option<PathBuf>,
    /// The nbw program to time [default: build it]
    #[arg(long)]
    nbw: Option<PathBuf>,
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::All(bench) => bench.run(),
            Self::Step(step) => step.run(),
            Self::Exact(bench) => bench.run(),
            Self::Train(bench) => bench.run(),
        }
    }
}
