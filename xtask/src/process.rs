//! Running other programs.

use std::ffi::{OsStr, OsString};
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
    in_workspace(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// A program that runs in the workspace's root, and may start Cargo.
pub fn in_workspace(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(workspace());
    // Build scripts watch these, so what `cargo run` set for this program would make them all run again.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// The search path with `folder` in front.
pub fn path_with(folder: &Path) -> anyhow::Result<OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths([folder.to_owned()].into_iter().chain(std::env::split_paths(&path)))?)
}

pub fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// `given`, or else a fresh release build of `nbw` that has `device`.
pub fn nbw(given: Option<&Path>, device: Device) -> anyhow::Result<PathBuf> {
    let features = if matches!(device, Device::Cuda | Device::Wgpu) { device.to_string() } else { String::new() };
    given.map_or_else(|| built("nbw", &features), |given| Ok(given.to_owned()))
}

/// A fresh release build of one of the workspace's programs.
pub fn built(program: &str, features: &str) -> anyhow::Result<PathBuf> {
    run(cargo().args(["build", "--release", "--bin", program, "--features", features]))?;
    Ok(target().join("release").join(program))
}

/// What a program printed and used.
pub struct Measured {
    pub output: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// On Linux, at least the peak of the process that started it.
    pub peak_bytes: u64,
}

pub fn measure(command: &mut Command) -> anyhow::Result<Measured> {
    measure_to(command, Stdio::piped())
}

/// [`measure`], with the output kept only if it is piped.
pub fn measure_to(command: &mut Command, output: Stdio) -> anyhow::Result<Measured> {
    let began = Instant::now();
    let mut child = command.stdout(output).spawn().with_context(|| format!("cannot start {command:?}"))?;
    let output = child.stdout.take().map(std::io::read_to_string).transpose()?.unwrap_or_default();
    let end = child.wait4()?;
    let (cpu_seconds, wall_seconds) =
        ((end.rusage.utime + end.rusage.stime).as_secs_f64(), began.elapsed().as_secs_f64());
    Ok(Measured { output, code: end.status.code(), cpu_seconds, wall_seconds, peak_bytes: end.rusage.maxrss })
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
