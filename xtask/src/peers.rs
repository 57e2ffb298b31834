//! Installing the tools that nbw is compared with, under `target/peers`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::process::{run, target};

/// A Python that has a peer, with the script that drives it.
pub struct Peer {
    python: PathBuf,
    script: PathBuf,
}

impl Peer {
    /// Spot from conda-forge, unless `python` has it already. The script goes to `folder`.
    pub fn spot(python: Option<&Path>, folder: &Path) -> anyhow::Result<Self> {
        let install = |prefix: &Path| {
            let create = |tool| {
                run(Command::new(tool)
                    .args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "spot=2.16", "-p"])
                    .arg(prefix))
            };
            let tool = ["micromamba", "mamba", "conda"]
                .into_iter()
                .find(|tool| Command::new(tool).arg("--version").output().is_ok());
            create(tool.context("installing Spot needs micromamba, mamba or conda; or give --python")?)
        };
        Self::new(
            python.map_or_else(|| installed("spot", install), |given| Ok(given.into()))?,
            include_str!("../peers/spot_peer.py"),
            folder,
        )
    }

    /// PyTorch Geometric from PyPI, unless `python` has it already.
    pub fn pyg(python: Option<&Path>, folder: &Path) -> anyhow::Result<Self> {
        // PyTorch Geometric 2.8 does not import under later versions of torch.
        let install = |prefix: &Path| pip(prefix, &["torch==2.11.*", "torch_geometric==2.8.*", "safetensors"]);
        let guide = include_str!("../../docs/learning.md");
        let recipe = guide
            .split_once("```python")
            .and_then(|(_, rest)| rest.split_once("```"))
            .context("the guide has a recipe")?
            .0;
        std::fs::write(folder.join("recipe.py"), recipe)?;
        Self::new(
            python.map_or_else(|| installed("pyg", install), |given| Ok(given.into()))?,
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
    installed("linters", |prefix| pip(prefix, &["ruff==0.14.*", "mypy==1.18.*"]))
}

fn pip(prefix: &Path, packages: &[&str]) -> anyhow::Result<()> {
    run(Command::new("python3").args(["-m", "venv"]).arg(prefix))?;
    run(Command::new(prefix.join("bin/python"))
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
        .args(packages))
}

/// The Python of an environment, which `install` makes unless an earlier run finished doing so.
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
    Ok(prefix.join("bin/python"))
}
