//! `bench train`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use burn::backend::Flex;
use burn::tensor::Tensor;
use nbw_datasets::Dataset;
use nbw_gnn::{Device, Epoch, Example, Model};
use serde::Deserialize;

use super::Setup;
use crate::peers::Peer;
use crate::process::{self, succeed};
use crate::report::{Table, median, rounded, row, write};

/// The first warms up, and the median of the others counts.
const EPOCHS: usize = 4;
const PREDICTED: usize = 10_000;
/// The largest difference between the two implementations, relative to a tensor's largest value.
const TOLERANCE: f64 = 1e-3;

#[derive(clap::Args)]
pub struct Train {
    /// cpu, or cuda
    #[arg(long, default_value_t)]
    device: Device,
    /// The thread counts to compare on the CPU
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    threads: Vec<usize>,
    /// The size of the TRFA set [default: 10000; cuda: 30000]
    #[arg(long)]
    trfa: Option<usize>,
    #[command(flatten)]
    setup: Setup,
}

/// What the peer prints for each of its runs.
#[derive(Deserialize)]
struct PeerTimes {
    epochs: Vec<f64>,
    inference: f64,
    peak_flops: f64,
}

struct Bench<'a> {
    nbw: PathBuf,
    peer: Peer,
    folder: &'a Path,
    device: Device,
}

impl Train {
    pub fn run(self) -> anyhow::Result<()> {
        ensure!(matches!(self.device, Device::Cpu | Device::Cuda), "the peer runs on cpu or cuda");
        self.device.check()?;
        let folder = tempfile::tempdir()?;
        let (nbw, peer) = (
            process::nbw(self.setup.nbw.as_deref(), self.device)?,
            Peer::pyg(self.setup.python.as_deref(), folder.path())?,
        );
        let bench = Bench { nbw, peer, folder: folder.path(), device: self.device };
        let is_cpu = self.device == Device::Cpu;
        let all_cores = std::thread::available_parallelism()?.get();
        let runs: Vec<_> = if is_cpu {
            self.threads.iter().map(|&threads| (threads, 128)).collect()
        } else {
            vec![(all_cores, 128), (all_cores, 2048)]
        };
        let mut table =
            Table::new(&["work", "data", "threads", "batch", "nbw (s)", "PyG (s)", "faster by", "share of peak"]);
        let mut agreement = String::new();
        bench.dataset("er", 128, "validation")?;
        for (kind, size) in [("er", 27_000), ("trfa", self.trfa.unwrap_or(if is_cpu { 10_000 } else { 30_000 }))] {
            let (data, test) = (bench.dataset(kind, size, "train")?, bench.dataset(kind, PREDICTED, "test")?);
            let name = format!("{}-{}k", kind.to_uppercase(), size / 1000);
            let dataset = Dataset::load(&data)?;
            for (&(threads, batch), theirs) in runs.iter().zip(bench.peer_times(&data, &test, &runs)?) {
                let (ours, peak) = (
                    bench.epoch_seconds(&data, threads, batch)?,
                    theirs.peak_flops.max(if is_cpu { threads as f64 * own_peak_flops() } else { 0.0 }),
                );
                let (epoch, share) = (
                    median(&theirs.epochs[1..]),
                    format!("{:.0}% of {:.0} GFLOP/s", 100.0 * epoch_flops(&dataset) / ours / peak, peak / 1e9),
                );
                table.push(row![
                    "epoch",
                    name,
                    threads,
                    batch,
                    rounded(ours),
                    rounded(epoch),
                    format!("{:.1}×", epoch / ours),
                    share
                ]);
                if is_cpu {
                    let ours = bench.predict_seconds(&test, threads)?;
                    let data = format!("{}-10k", kind.to_uppercase());
                    table.push(row![
                        "predict",
                        data,
                        threads,
                        batch,
                        rounded(ours),
                        rounded(theirs.inference),
                        format!("{:.1}×", theirs.inference / ours),
                        ""
                    ]);
                }
            }
            agreement += &format!(
                "\nOn {name}, logits and gradients differ from PyG's by at most {:.0e} of a tensor's largest value.\n",
                bench.difference(&data, &dataset)?
            );
        }
        let text = table.markdown() + &agreement;
        println!("{text}");
        write(&self.setup.out.join(format!("train-{}.md", self.device)), &text)
    }
}

impl Bench<'_> {
    fn nbw(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.nbw);
        command.args(arguments);
        command
    }

    /// Builds a dataset, with its exports beside it.
    fn dataset(&self, kind: &str, size: usize, split: &str) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(format!("{kind}-{split}"));
        succeed(
            self.nbw(&["dataset", kind, "--size", &size.to_string(), "--split", split, "--out"])
                .arg(&path)
                .stderr(Stdio::null()),
        )?;
        for format in ["hoa", "safetensors"] {
            succeed(self.nbw(&["export", "--to", format, "--out"]).arg(path.with_extension(format)).arg(&path))?;
        }
        Ok(path)
    }

    fn peer_times(&self, data: &Path, test: &Path, runs: &[(usize, usize)]) -> anyhow::Result<Vec<PeerTimes>> {
        let mut command = self.peer.command("time");
        command
            .args([self.device.to_string(), EPOCHS.to_string()])
            .args([data, test].map(|path| path.with_extension("safetensors")));
        succeed(command.args(runs.iter().map(|(threads, batch)| format!("{threads}:{batch}"))))?.json_lines()
    }

    fn epoch_seconds(&self, data: &Path, threads: usize, batch: usize) -> anyhow::Result<f64> {
        let mut command =
            self.nbw(&["train", "--json", "--architecture", "rgcn", "--device", &self.device.to_string()]);
        command
            .args([format!("--epochs={EPOCHS}"), format!("--threads={threads}"), format!("--batch-size={batch}")])
            .arg(data);
        command.arg("--validation").arg(self.folder.join("er-validation")).arg("--out").arg(self.folder.join("model"));
        let epochs: Vec<Epoch> = succeed(&mut command)?.json_lines()?;
        Ok(median(&epochs[1..].iter().map(|epoch| epoch.seconds).collect::<Vec<_>>()))
    }

    /// The whole process, from HOA text to JSON.
    fn predict_seconds(&self, test: &Path, threads: usize) -> anyhow::Result<f64> {
        let mut command = self.nbw(&["predict", "--json", "--threads", &threads.to_string(), "--model"]);
        command.arg(self.folder.join("model")).arg(test.with_extension("hoa"));
        Ok(median(&(1..EPOCHS).map(|_| Ok(succeed(&mut command)?.wall_seconds)).collect::<anyhow::Result<Vec<_>>>()?))
    }

    /// Gives the peer the last trained weights, with our logits and gradients on the first batch, to compare with its own.
    fn difference(&self, data: &Path, dataset: &Dataset) -> anyhow::Result<f64> {
        let model = Model::load(self.folder.join("model"))?;
        let (logits, gradients) = model.gradients(&Example::all(dataset.items().iter().take(128)), self.device)?;
        let ours = self.folder.join("ours.json");
        std::fs::write(&ours, serde_json::to_vec(&(model.weights(), logits, gradients))?)?;
        let output = succeed(self.peer.command("compare").arg(data.with_extension("safetensors")).arg(ours))?;
        let difference: f64 = output.json_lines()?.pop().context("the peer prints the difference")?;
        ensure!(difference < TOLERANCE, "logits or gradients differ from PyG's by {difference}");
        Ok(difference)
    }
}

/// The matrix products of an epoch if every state has its own row: three wide layers, each forward and twice backward.
fn epoch_flops(dataset: &Dataset) -> f64 {
    let (layers, products, multiply_and_add, weights) = (3, 3, 2, 128 * 3 * 128);
    let states: usize = dataset.items().iter().map(|item| item.automaton.state_count()).sum();
    (states * layers * products * multiply_and_add * weights) as f64
}

/// The best rate of one thread on square matrices.
fn own_peak_flops() -> f64 {
    const SIZE: usize = 1024;
    let matrix = Tensor::<Flex, 2>::ones([SIZE, SIZE], &Default::default());
    let rate = |_| {
        let began = Instant::now();
        std::hint::black_box(matrix.clone().matmul(matrix.clone()));
        2.0 * (SIZE as f64).powi(3) / began.elapsed().as_secs_f64()
    };
    (0..10).map(rate).fold(0.0, f64::max)
}
