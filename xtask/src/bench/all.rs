//! `bench all`.
//!
//! Inputs are made, and library calls run, in processes of their own. This one stays small, because a child's peak
//! memory includes its parent's.

mod inputs;
mod jobs;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use nbw_gnn::Device;

use self::inputs::Input;
use self::jobs::{Job, jobs};
use super::Setup;
use crate::peers::Peer;
use crate::process::{self, measure_to, succeed};
use crate::report::{Table, rounded, row, write};

/// A program is run again until it has had this many runs or seconds, and its best run counts.
const ENOUGH: (usize, f64) = (10, 0.3);

#[derive(clap::Args)]
pub struct All {
    /// Only the jobs whose names contain one of these
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    setup: Setup,
}

/// Each runs in the folder of one input.
#[derive(clap::Subcommand)]
pub enum Step {
    Make { input: Input, size: usize },
    Call { job: usize, size: usize },
}

impl Step {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Make { input, size } => input.make(size),
            Self::Call { job, size } => {
                println!("{}", (jobs().get(job).context("there is no such job")?.call)(size)?.as_secs_f64());
                Ok(())
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    peak_bytes: u64,
}

struct Bench<'a> {
    spot: Peer,
    nbw: PathBuf,
    rta: PathBuf,
    folder: &'a Path,
}

impl All {
    pub fn run(self) -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let bench = Bench {
            rta: std::path::absolute(process::built("rta", "")?)?,
            nbw: std::path::absolute(process::nbw(self.setup.nbw.as_deref(), Device::Cpu)?)?,
            spot: Peer::spot(self.setup.python.as_deref(), folder.path())?,
            folder: folder.path(),
        };
        let header = ["job", "input", "library (ms)", "its MB", "command (ms)", "its MB", "autfilt (ms)", "faster by"];
        let mut table = Table::new(&header);
        for (number, job) in jobs().iter().enumerate() {
            if self.only.is_empty() || self.only.iter().any(|part| job.name.contains(part)) {
                let row = bench.row(number, job).with_context(|| job.name.clone())?;
                eprintln!("{}", row.join(" | "));
                table.push(row);
            }
        }
        println!("{}", table.markdown());
        write(&self.setup.out.join("all.md"), &table.markdown())
    }
}

impl Bench<'_> {
    fn row(&self, number: usize, job: &Job) -> anyhow::Result<Vec<String>> {
        let (mut library, mut command, mut peer) = (Vec::new(), Vec::new(), Vec::new());
        for size in job.input.sizes() {
            let folder = self.folder_of(job.input, size)?;
            library.push(best(|| {
                let run = succeed(step(&folder, "call", number, size)?.env("RAYON_NUM_THREADS", "1"))?;
                Ok(Cost { seconds: run.output.trim().parse()?, peak_bytes: run.peak_bytes })
            })?);
            if let Some(line) = &job.command {
                let (program, arguments) = line.split_once(' ').context("a command has arguments")?;
                let mut program = Command::new(if program == "nbw" { &self.nbw } else { &self.rta });
                program.args(arguments.replace("SIZE", &size.to_string()).split(' '));
                command.push(time(program.current_dir(&folder))?);
            }
            if let Some(arguments) = job.autfilt {
                peer.push(time(self.spot.program("autfilt").args(arguments.split(' ')).current_dir(&folder))?);
            }
        }
        let ours = if command.is_empty() { &library } else { &command };
        let ratios = peer.iter().zip(ours).skip(usize::from(command.is_empty()));
        let least = ratios.map(|(peer, ours)| peer.seconds / ours.seconds).reduce(f64::min);
        let times =
            |costs: &[Cost]| costs.iter().map(|cost| rounded(1e3 * cost.seconds)).collect::<Vec<_>>().join(" / ");
        let memory = |costs: &[Cost]| {
            costs.iter().map(|cost| (cost.peak_bytes / 1_000_000).to_string()).collect::<Vec<_>>().join(" / ")
        };
        let faster = least.map(|ratio| format!("≥ {ratio:.1}×")).unwrap_or_default();
        Ok(row![
            job.name,
            job.input.name(),
            times(&library),
            memory(&library),
            times(&command),
            memory(&command),
            times(&peer),
            faster
        ])
    }

    /// Makes the input if it is not there yet.
    fn folder_of(&self, input: Input, size: usize) -> anyhow::Result<PathBuf> {
        let folder = self.folder.join(format!("{}-{size}", input.name()));
        if !folder.exists() {
            std::fs::create_dir(&folder)?;
            succeed(&mut step(&folder, "make", input.name(), size)?)?;
        }
        Ok(folder)
    }
}

fn step(folder: &Path, name: &str, subject: impl ToString, size: usize) -> anyhow::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["bench", "step", name, &subject.to_string(), &size.to_string()]).current_dir(folder);
    Ok(command)
}

/// The whole process. Exit code 1 is a verdict.
fn time(command: &mut Command) -> anyhow::Result<Cost> {
    best(|| {
        let run = measure_to(command.stderr(Stdio::null()), Stdio::null())?;
        ensure!(matches!(run.code, Some(0 | 1)), "{command:?} ended with {:?}", run.code);
        Ok(Cost { seconds: run.wall_seconds, peak_bytes: run.peak_bytes })
    })
}

fn best(mut run: impl FnMut() -> anyhow::Result<Cost>) -> anyhow::Result<Cost> {
    let (began, mut best) = (std::time::Instant::now(), run()?);
    for _ in (1..ENOUGH.0).take_while(|_| began.elapsed().as_secs_f64() < ENOUGH.1) {
        best = std::cmp::min_by(best, run()?, |left, right| left.seconds.total_cmp(&right.seconds));
    }
    Ok(best)
}
