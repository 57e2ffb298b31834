//! `cargo xtask`: benchmarks against peers, the papers' experiments, the built-in model, and the CI steps.

mod baseline;
mod bench;
mod ci;
mod corpus;
mod cross_check;
mod fuzz;
mod install;
mod model;
mod peers;
mod process;
mod readme;
mod report;
mod reproduce;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Development tasks. With `cargo xtask-cuda`, `--device cuda` works too.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Time nbw beside a peer
    #[command(subcommand)]
    Bench(bench::Bench),
    /// Have Spot confirm verdicts, counterexamples and complements on fresh random automata
    CrossCheck(cross_check::CrossCheck),
    /// Check every verdict on a benchmark corpus
    CheckCorpus(corpus::CheckCorpus),
    /// Install, package and depend on the crates as a stranger would, and build them with the oldest Rust
    CheckInstall(install::CheckInstall),
    /// Fuzz the readers and the loaders
    Fuzz(fuzz::Fuzz),
    /// Write the papers' tables and figures, and further experiments
    Reproduce(reproduce::Reproduce),
    /// Train or measure the built-in model
    #[command(subcommand)]
    Model(model::ModelTask),
    /// Test the GPU kernels against the CPU; wgpu needs no GPU where Mesa's software Vulkan is installed
    TestGpu {
        /// cuda or wgpu
        #[arg(default_value = "wgpu", value_parser = ["cuda", "wgpu"])]
        feature: String,
    },
    /// Run the checks that decide what lands
    Ci(ci::Ci),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(task) => task.run(),
        Task::CrossCheck(task) => task.run(),
        Task::CheckCorpus(task) => task.run(),
        Task::CheckInstall(task) => task.run(),
        Task::Fuzz(task) => task.run(),
        Task::Reproduce(task) => task.run(),
        Task::Model(task) => task.run(),
        Task::TestGpu { feature } => process::run(process::cargo().args([
            "test",
            "--package",
            "nbw-gnn",
            "--test",
            "networks",
            "--features",
            &feature,
            "--",
            "--ignored",
        ])),
        Task::Ci(task) => task.run(),
    }
}
