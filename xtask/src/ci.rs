//! The checks that decide what lands.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;

use crate::corpus::CheckCorpus;
use crate::peers::linters;
use crate::process::{cargo, run, workspace};

#[derive(clap::Args)]
pub struct Ci {
    /// Also check the verdicts on this corpus
    #[arg(long)]
    corpus: Option<PathBuf>,
}

impl Ci {
    pub fn run(self) -> anyhow::Result<()> {
        let step = |arguments: &str| run(cargo().args(arguments.split(' ')).env("RUSTDOCFLAGS", "-D warnings"));
        step("fmt --all --check")?;
        let python = linters()?;
        for arguments in ["ruff check .", "ruff format --check .", "mypy ."] {
            run(Command::new(&python)
                .arg("-m")
                .args(arguments.split(' '))
                .current_dir(workspace().join("xtask/peers")))?;
        }
        step("clippy --locked --workspace --all-targets --all-features -- -D warnings")?;
        step("clippy --locked --workspace --all-targets -- -D warnings")?;
        step("doc --locked --workspace --no-deps --lib")?;
        crate::readme::run_commands()?;
        for entry in workspace().join("examples/src/bin").read_dir()? {
            let path = entry?.path();
            step(&format!(
                "run --locked --release --bin {}",
                path.file_stem().and_then(|name| name.to_str()).context("an example has a name")?
            ))?;
        }
        let folder = tempfile::tempdir()?;
        run(Command::new(std::env::current_exe()?)
            .args(["reproduce", "all", "--scale", "smoke", "--out"])
            .arg(folder.path()))?;
        self.corpus.map_or(Ok(()), |corpus| CheckCorpus { corpus }.run())
    }
}
