//! `check-install`: the ways in which a stranger gets the crates.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

use crate::peers;
use crate::process::{cargo, in_workspace, path_with, run, succeed, target, workspace};
use crate::report::{Table, rounded, row, write};

const LIBRARIES: [&str; 7] =
    ["nbw-core", "nbw-io", "nbw-transform", "nbw-complement", "nbw-datasets", "nbw-gnn", "rta-learn"];
const PROGRAMS: [&str; 2] = ["nbw-cli", "rta-learn"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Way {
    /// Install the programs from the last commit
    Git,
    /// Package the crates; build the programs, and a project on each library alone, from the packages
    Packages,
    /// Compile with the oldest Rust that the crates state
    OldestRust,
}

#[derive(clap::Args)]
pub struct CheckInstall {
    /// What to check
    #[arg(default_values = ["git", "packages", "oldest-rust"])]
    ways: Vec<Way>,
}

impl CheckInstall {
    pub fn run(self) -> anyhow::Result<()> {
        self.ways.iter().try_for_each(|way| {
            let outside = tempfile::tempdir()?;
            match way {
                Way::Git => from_git(outside.path()),
                Way::Packages => from_packages(outside.path()),
                Way::OldestRust => with_oldest_rust(),
            }
        })
    }
}

fn cargo_in(folder: &Path, arguments: &str) -> Command {
    let mut command = cargo();
    command.current_dir(folder).args(arguments.split(' '));
    command
}

fn from_git(outside: &Path) -> anyhow::Result<()> {
    let url = format!("file://{}", workspace().canonicalize()?.display());
    for program in PROGRAMS {
        let mut install = cargo_in(outside, "install --locked --root .");
        run(install.args(["--git", &url, program, "--target-dir"]).arg(target()))?;
    }
    do_main_jobs(outside)
}

/// Uses the programs in `bin`, in a folder with no file of the checkout.
fn do_main_jobs(outside: &Path) -> anyhow::Result<()> {
    fs::write(outside.join("all.ba"), "a,q->q\nb,q->q\n")?;
    let jobs = [
        ("nbw check all.ba", ": universal"),
        ("nbw predict all.ba --json", "\"probability_universal\":0.9"),
        ("nbw dataset er --size 200 --out data && nbw train data --epochs 1 --out model --json", "\"epoch\":1"),
        ("nbw evaluate data --model model --json", "\"accuracy\""),
        ("rta generate --states 2 --splits 1 --strings 200 > sample && rta learn sample --out rta", ""),
        ("rta evaluate rta sample --json", "\"accuracy\":1"),
    ];
    for (line, expected) in jobs {
        let mut shell = Command::new("sh");
        let output =
            succeed(shell.args(["-c", line]).current_dir(outside).env("PATH", path_with(&outside.join("bin"))?))?
                .output;
        ensure!(output.contains(expected), "`{line}` printed {output}");
    }
    Ok(())
}

fn from_packages(outside: &Path) -> anyhow::Result<()> {
    // Cargo caches unpacked packages by this path and their version, so an earlier run must not have had it.
    let builds = outside.join("packaging");
    run(cargo().args(["package", "--workspace", "--locked", "--allow-dirty", "--target-dir"]).arg(&builds))?;
    let mut patches = String::from("[patch.crates-io]\n");
    for name in LIBRARIES.into_iter().chain(["nbw-cli"]) {
        let archive = builds.join(format!("package/{name}-{VERSION}.crate"));
        run(Command::new("tar").arg("-xf").arg(archive).current_dir(outside))?;
        patches += &format!("{name} = {{ path = \"{name}-{VERSION}\" }}\n");
    }
    // Cargo finds this from every folder below, and the unpacked crates then stand in for a registry.
    write(&outside.join(".cargo/config.toml"), &patches)?;

    let mut table = Table::new(&["library", "crates compiled", "Burn", "cold debug build (CPU s)"]);
    for library in LIBRARIES {
        table.push(depend_on(library, outside)?);
    }
    for program in PROGRAMS {
        let mut install =
            cargo_in(outside, &format!("install --debug --root . --path {program}-{VERSION} --target-dir"));
        run(install.arg(project_of("nbw-gnn", outside).join("target")))?;
    }
    do_main_jobs(outside)?;
    println!("{}", table.markdown());
    Ok(())
}

fn project_of(library: &str, outside: &Path) -> PathBuf {
    outside.join(format!("uses-{library}"))
}

/// Builds and runs a project that has only `library` and the example of its front page.
fn depend_on(library: &str, outside: &Path) -> anyhow::Result<Vec<String>> {
    let project = project_of(library, outside);
    let front_page = fs::read_to_string(outside.join(format!("{library}-{VERSION}/src/lib.rs")))?;
    write(
        &project.join("src/main.rs"),
        &program_of(&front_page).with_context(|| format!("{library} has no example"))?,
    )?;
    let manifest = format!(
        "[package]\nname = \"uses-{library}\"\nedition = \"2024\"\n\
         [dependencies]\n{library} = {{ version = \"{VERSION}\", default-features = false }}\n"
    );
    write(&project.join("Cargo.toml"), &manifest)?;
    let cargo = |arguments| succeed(cargo_in(&project, arguments).env_remove("CARGO_TARGET_DIR"));
    let tree = cargo("tree --quiet --prefix none --no-dedupe --edges normal,build --format {p}")?.output;
    let crates: std::collections::BTreeSet<_> = tree.lines().skip(1).collect();
    let has_burn = crates.iter().any(|name| name.starts_with("burn"));
    ensure!(
        has_burn == (library == "nbw-gnn"),
        "of the libraries, nbw-gnn alone is to compile Burn, but see {library}"
    );
    let seconds = cargo("build --quiet")?.cpu_seconds;
    cargo("run --quiet")?;
    Ok(row![library, crates.len(), if has_burn { "yes" } else { "no" }, rounded(seconds)])
}

/// The first example of a crate's documentation, whose last line gives the type of its errors.
fn program_of(front_page: &str) -> Option<String> {
    let lines = front_page.split("//! ```\n").nth(1)?.lines().map(|line| line.trim_start_matches("//!").trim_start());
    let body: Vec<_> = lines.map(|line| line.trim_start_matches("# ")).collect();
    Some(format!("fn main() {{\n(|| {{\n{}\n}})().unwrap();\n}}\n", body.join("\n")))
}

fn with_oldest_rust() -> anyhow::Result<()> {
    let programs = peers::rust(env!("CARGO_PKG_RUST_VERSION"))?;
    let mut check = in_workspace(programs.join("cargo"));
    check.env("PATH", path_with(&programs)?).env("RUSTC", programs.join("rustc"));
    run(check
        .args(["check", "--locked", "--workspace", "--target-dir"])
        .arg(target().join("check-install/oldest-rust")))
}
