//! Installing the tools that nbw is compared and checked with, under `target/peers`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::process::{cargo, run, target, workspace};

/// A Python that has a peer, with the script that drives it.
pub struct Peer {
    python: PathBuf,
    script: PathBuf,
}

impl Peer {
    /// Spot from conda-forge, unless `python` has it already. The script goes to `folder`.
    pub fn spot(python: Option<&Path>, folder: &Path) -> anyhow::Result<Self> {
        let install = |prefix: &Path| conda(prefix, "spot=2.16");
        Self::new(
            python.map_or_else(|| python_of("spot", install), |given| Ok(given.into()))?,
            include_str!("../peers/spot_peer.py"),
            folder,
        )
    }

    /// PyTorch Geometric from PyPI, unless `python` has it already.
    pub fn pyg(python: Option<&Path>, folder: &Path) -> anyhow::Result<Self> {
        // PyTorch Geometric 2.8 does not import under later versions of torch.
        let install = |prefix: &Path| pip(prefix, &["torch==2.11.*", "torch_geometric==2.8.*", "safetensors"]);
        let guide = std::fs::read_to_string(workspace().join("docs/learning.md"))?;
        let recipe = guide
            .split_once("```python")
            .and_then(|(_, rest)| rest.split_once("```"))
            .context("the guide has a recipe")?
            .0;
        std::fs::write(folder.join("recipe.py"), recipe)?;
        Self::new(
            python.map_or_else(|| python_of("pyg", install), |given| Ok(given.into()))?,
            include_str!("../peers/pyg_peer.py"),
            folder,
        )
    }

    fn new(python: PathBuf, source: &str, folder: &Path) -> anyhow::Result<Self> {
        let script = folder.join("peer.py");
        std::fs::write(&script, source)?;
        Ok(Self { python, script })
    }

    pub fn command(&self, task: &str) -> Command {
        let mut command = Command::new(&self.python);
        command.arg(&self.script).arg(task);
        command
    }

    /// A program that is installed beside the Python.
    pub fn program(&self, name: &str) -> Command {
        Command::new(self.python.with_file_name(name))
    }
}

/// A Python with the linters for the scripts.
pub fn linters() -> anyhow::Result<PathBuf> {
    python_of("linters", |prefix| pip(prefix, &["ruff==0.14.*", "mypy==1.18.*"]))
}

/// The folder with the programs of this release of Rust.
pub fn rust(version: &str) -> anyhow::Result<PathBuf> {
    installed(&format!("rust-{version}"), |prefix| conda(prefix, &format!("rust={version}")))
}

pub fn cargo_fuzz() -> anyhow::Result<PathBuf> {
    let install =
        |prefix: &Path| run(cargo().args(["install", "--locked", "--debug", "cargo-fuzz", "--root"]).arg(prefix));
    Ok(installed("cargo-fuzz", install)?.join("cargo-fuzz"))
}

fn conda(prefix: &Path, package: &str) -> anyhow::Result<()> {
    let tools = ["micromamba", "mamba", "conda"];
    let tool = tools.into_iter().find(|tool| Command::new(tool).arg("--version").output().is_ok());
    let mut command =
        Command::new(tool.with_context(|| format!("installing {package} needs micromamba, mamba or conda"))?);
    run(command
        .args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", package, "-p"])
        .arg(prefix))
}

fn pip(prefix: &Path, packages: &[&str]) -> anyhow::Result<()> {
    run(Command::new("python3").args(["-m", "venv"]).arg(prefix))?;
    run(Command::new(prefix.join("bin/python"))
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
        .args(packages))
}

fn python_of(name: &str, install: impl FnOnce(&Path) -> anyhow::Result<()>) -> anyhow::Result<PathBuf> {
    Ok(installed(name, install)?.join("python"))
}

/// The folder with the programs of an environment, which `install` makes unless an earlier run finished doing so.
fn installed(name: &str, install: impl FnOnce(&Path) -> anyhow::Result<()>) -> anyhow::Result<PathBuf> {
    let prefix = std::path::absolute(target().join("peers").join(name))?;
    let stamp = prefix.join("complete");
    if !stamp.exists() {
        eprintln!("installing {name} in {}", prefix.display());
        if prefix.exists() {
            std::fs::remove_dir_all(&prefix)?;
        }
        install(&prefix)?;
        std::fs::write(stamp, "")?;
    }
    Ok(prefix.join("bin"))
}
