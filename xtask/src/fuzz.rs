//! `fuzz`: running the targets in `xtask/fuzz` with cargo-fuzz.

use std::fs;
use std::path::Path;

use nbw_datasets::{Dataset, Preset, Recipe};
use nbw_gnn::{Architecture, Device, Example, Fixpoint, Model, Settings, Training};

use crate::peers::cargo_fuzz;
use crate::process::{in_workspace, run, target, workspace};

const TARGETS: [&str; 7] = ["hoa", "ba", "word", "timed_strings", "rta_model", "dataset", "model"];

#[derive(clap::Args)]
pub struct Fuzz {
    /// The targets. What each has found stays in target/fuzz, and a later run goes on from there
    #[arg(default_values = TARGETS, value_parser = TARGETS)]
    targets: Vec<String>,
    /// The time for each
    #[arg(long, default_value_t = 600)]
    seconds: u64,
}

impl Fuzz {
    pub fn run(self) -> anyhow::Result<()> {
        let (program, folder) = (cargo_fuzz()?, target().join("fuzz"));
        for name in &self.targets {
            let corpus = folder.join(name);
            fs::create_dir_all(&corpus)?;
            seed(name, &corpus)?;
            // The readers have no unsafe code, so a sanitizer, and with it a nightly compiler, would add nothing.
            let mut command = in_workspace(&program);
            command.args(["fuzz", "run", "--dev", "--sanitizer=none", "--fuzz-dir=xtask/fuzz", "--target-dir"]);
            command.arg(&folder).arg(name).arg(&corpus).args([
                "--",
                "-timeout=20",
                "-max_len=4096",
                "-print_final_stats=1",
            ]);
            command
                .arg(format!("-max_total_time={}", self.seconds))
                .arg(format!("-artifact_prefix={}-", corpus.display()));
            run(&mut command)?;
        }
        Ok(())
    }
}

/// Gives a target valid inputs to start from.
fn seed(name: &str, corpus: &Path) -> anyhow::Result<()> {
    let write_all = |texts: &[&str]| {
        (0..).zip(texts).try_for_each(|(number, text)| fs::write(corpus.join(format!("seed-{number}")), text))
    };
    match name {
        "hoa" | "ba" => copy_all("crates/nbw-io/tests/cases", corpus),
        "dataset" => copy_all("crates/nbw-datasets/tests/fixtures", corpus),
        "word" => Ok(write_all(&["p & !q; cycle{!p & \"x[0]\"; 1}", "a; \"x y\"; cycle{b; \"cycle\"}"])?),
        "timed_strings" => Ok(write_all(&[
            "2 2\n1 2 a 1.5 b 3\n0 1 a 7\n\n",
            "3 2\n1 2 0 1\n0 0\n-1 1 1\n\n",
            "case,event,timestamp,label\n1,a,2024-05-01T09:00:00Z,yes\n1,b,2024-05-01 09:02+02:00,\n2,a,2024-05-01,no\n\n",
            "Log\r\ncase;event;delay;label\r\n1;\"a\";1,5;1\r\n2;a;00:02:10;0\r\n\x01",
            "case\tevent\ttimestamp\tlabel\n1\ta\t01/05/2024 09:00\tyes\n`",
        ])?),
        "rta_model" => {
            let model = fs::read_to_string(workspace().join("crates/rta-learn/tests/data/version-1.json"))?;
            let unchecked: String = model.lines().filter(|line| !line.contains("checksum")).collect();
            Ok(write_all(&[&model, &unchecked])?)
        }
        _ => tiny_networks(corpus),
    }
}

fn copy_all(folder: &str, corpus: &Path) -> anyhow::Result<()> {
    for entry in workspace().join(folder).read_dir()? {
        let entry = entry?;
        fs::copy(entry.path(), corpus.join(entry.file_name()))?;
    }
    Ok(())
}

/// With few weights, most mutations hit the structure.
fn tiny_networks(corpus: &Path) -> anyhow::Result<()> {
    let dataset = Dataset::build(&Recipe::new(Preset::Er, 4))?;
    let examples = Example::all(dataset.items());
    let fixpoint = Fixpoint { width: 2, training_rounds: (1, 2), rounds: 2, ..Fixpoint::default() };
    let (layers, width) = (1, 2);
    let architectures =
        [Architecture::Rgcn { layers, width }, Architecture::Gcn { layers, width }, Architecture::Fixpoint(fixpoint)];
    for (number, architecture) in architectures.into_iter().enumerate() {
        let settings = Settings { epochs: 1, ..Settings::for_architecture(&architecture) };
        let training = Training::new(Model::new(architecture, 0)?, settings)?;
        let mut training = training.with_provenance(vec![dataset.provenance().clone()]);
        training.run(&examples, &examples, Device::Cpu)?;
        training.save(corpus.join(format!("checkpoint-{number}")))?;
        training.best().save(corpus.join(format!("model-{number}")))?;
    }
    Ok(())
}
