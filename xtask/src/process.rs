//! Running other programs.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use nbw_gnn::Device;
use serde::de::DeserializeOwned;
use wait4::Wait4;

pub fn workspace() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// Where builds, peers and results go.
pub fn target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| workspace().join("target"), PathBuf::from)
}

pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(workspace());
    // Build scripts watch these, so what `cargo run` set for this program would make them all run again.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

pub fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// `given`, or else a fresh release build of `nbw` that has `device`.
pub fn nbw(given: Option<&Path>, device: Device) -> anyhow::Result<PathBuf> {
    if let Some(given) = given {
        return Ok(given.to_owned());
    }
    let features = if matches!(device, Device::Cuda | Device::Wgpu) { device.to_string() } else { String::new() };
    run(cargo().args(["build", "--release", "--bin", "nbw", "--features", &features]))?;
    Ok(target().join("release").join("nbw"))
}

/// What a program printed and used.
pub struct Measured {
    pub output: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
}

pub fn measure(command: &mut Command) -> anyhow::Result<Measured> {
    let began = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn().with_context(|| format!("cannot start {command:?}"))?;
    let mut output = String::new();
    child.stdout.take().context("the output is piped")?.read_to_string(&mut output)?;
    let end = child.wait4()?;
    let (cpu_seconds, wall_seconds) =
        ((end.rusage.utime + end.rusage.stime).as_secs_f64(), began.elapsed().as_secs_f64());
    Ok(Measured { output, code: end.status.code(), cpu_seconds, wall_seconds })
}

/// [`measure`] for a program that must succeed.
pub fn succeed(command: &mut Command) -> anyhow::Result<Measured> {
    let measured = measure(command)?;
    ensure!(measured.code == Some(0), "{command:?} failed:\n{}", measured.output);
    Ok(measured)
}

impl Measured {
    pub fn json_lines<T: DeserializeOwned>(&self) -> anyhow::Result<Vec<T>> {
        self.output
            .lines()
            .map(|line| serde_json::from_str(line).with_context(|| format!("unexpected output: {line}")))
            .collect()
    }
}
