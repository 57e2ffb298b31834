//! `nbw train`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};
use nbw_datasets::Dataset;
use nbw_datasets::container::write_atomically;
use nbw_gnn::{
    Architecture, Epoch, Event, Example, Fixpoint, GnnError, Model, Settings, Training, write_curves, write_history,
};

use crate::options::DeviceOption;
use crate::output::{check_output, json_line, note};
use crate::progress;
use crate::status::Status;

const HELD_OUT_SHARE: f64 = 0.05;
const CHECKPOINT: &str = ".checkpoint";
const SIDE_FILES: [&str; 3] = [CHECKPOINT, ".history.csv", ".curves.svg"];

#[derive(Clone, Copy, ValueEnum)]
enum ArchitectureName {
    /// One block, repeated like a fixpoint iteration; it generalises best
    Fixpoint,
    /// The relational network of Stammet et al.
    Rgcn,
    /// Their baseline
    Gcn,
}

#[derive(Args)]
pub struct Train {
    /// Datasets to learn from
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The file for the best model. MODEL.checkpoint, MODEL.history.csv and MODEL.curves.svg are written beside it
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The dataset that picks the best epoch [default: 5% of DATA, held out]
    #[arg(long, value_name = "DATA")]
    validation: Option<PathBuf>,
    /// The network [default: fixpoint]
    #[arg(long, ignore_case = true)]
    architecture: Option<ArchitectureName>,
    /// Its layers, or a fixpoint's rounds in prediction [default: 4; fixpoint: 24]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// The features of a state [default: 128; fixpoint: 64]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// Passes over the data [default: 100; fixpoint: 20]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Automata in one step [default: 128]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// Adam's learning rate [default: 0.001; fixpoint: rising to 0.003, then falling]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    /// The seed of the first weights and of the order of the data [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Go on from MODEL.checkpoint, if there is one
    #[arg(long)]
    resume: bool,
    /// Fine-tune this model, at a tenth of the default learning rate
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceOption,
    /// Print one JSON object for each epoch
    #[arg(long)]
    json: bool,
}

fn beside(model: &Path, suffix: &str) -> PathBuf {
    let mut path = model.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

impl Train {
    pub fn run(self) -> anyhow::Result<Status> {
        ensure!(self.out.is_file() || !self.out.exists(), "{} is no regular file", self.out.display());
        for suffix in [""].into_iter().chain(SIDE_FILES) {
            check_output(&beside(&self.out, suffix), self.data.iter().chain(&self.validation).chain(&self.from))?;
        }
        self.device.device.check()?;
        let data: Vec<Dataset> = self.data.iter().map(Dataset::load).collect::<Result<_, _>>()?;
        let validation = self.validation.as_ref().map(Dataset::load).transpose()?;
        let mut training =
            self.training()?.with_provenance(data.iter().map(|dataset| dataset.provenance().clone()).collect());
        let items = data.iter().flat_map(Dataset::items);
        let (train, validation) = match &validation {
            Some(validation) => (items.collect(), validation.items().iter().collect()),
            None => Dataset::hold_out(items, HELD_OUT_SHARE),
        };
        let train = Example::for_training(train, training.best().architecture());
        let status = self.train(&mut training, &train, &Example::all(validation))?;
        if let Some(origin) = training.best().origins().last().filter(|_| !training.history().is_empty()) {
            training.best().save(&self.out)?;
            let accuracy = 100.0 * training.history()[origin.epoch - 1].validation_accuracy;
            note(format_args!(
                "{}: the model of epoch {}, with validation accuracy {accuracy:.2}%",
                self.out.display(),
                origin.epoch
            ));
        }
        Ok(status)
    }

    /// The run that the checkpoint holds, or a new one.
    fn training(&self) -> anyhow::Result<Training> {
        let checkpoint = beside(&self.out, CHECKPOINT);
        let from = self.from.as_ref().map(Model::load).transpose()?;
        if self.resume && checkpoint.exists() {
            let mut training = Training::load(&checkpoint)?;
            self.epochs.map_or(Ok(()), |epochs| training.set_epochs(epochs))?;
            let (architecture, settings) = (*training.best().architecture(), *training.settings());
            ensure!(
                self.architecture(architecture) == architecture
                    && self.settings(settings) == settings
                    && from.is_none_or(|model| training.began_with(&model)),
                "the options differ from those that {} began with",
                checkpoint.display()
            );
            return Ok(training);
        }
        let (model, scale) = match from {
            Some(model) => (model, 0.1),
            None => (
                Model::new(self.architecture(Architecture::Fixpoint(Fixpoint::default())), self.seed.unwrap_or(0))?,
                1.0,
            ),
        };
        ensure!(
            self.architecture(*model.architecture()) == *model.architecture(),
            "the model to fine-tune has another architecture"
        );
        let defaults = Settings::for_architecture(model.architecture());
        Ok(Training::new(model, self.settings(Settings { learning_rate: scale * defaults.learning_rate, ..defaults }))?)
    }

    fn architecture(&self, default: Architecture) -> Architecture {
        let architecture = match (self.architecture, default) {
            (None, _) | (Some(ArchitectureName::Fixpoint), Architecture::Fixpoint(_)) => default,
            (Some(ArchitectureName::Rgcn), Architecture::Rgcn { .. })
            | (Some(ArchitectureName::Gcn), Architecture::Gcn { .. }) => default,
            (Some(ArchitectureName::Fixpoint), _) => Architecture::Fixpoint(Fixpoint::default()),
            (Some(ArchitectureName::Rgcn), _) => Architecture::RGCN,
            (Some(ArchitectureName::Gcn), _) => Architecture::GCN,
        };
        architecture.resized(self.layers, self.width)
    }

    fn settings(&self, defaults: Settings) -> Settings {
        Settings {
            epochs: self.epochs.unwrap_or(defaults.epochs),
            batch_size: self.batch_size.unwrap_or(defaults.batch_size),
            learning_rate: self.learning_rate.unwrap_or(defaults.learning_rate),
            seed: self.seed.unwrap_or(defaults.seed),
            ..defaults
        }
    }

    fn train(&self, training: &mut Training, train: &[Example], validation: &[Example]) -> anyhow::Result<Status> {
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = interrupted.clone();
        ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed)).context("cannot catch Ctrl-C")?;
        let (bar, mut stored) = (progress::bar(), Ok(()));
        let result = training.run_with_progress(train, validation, self.device.device, |event| {
            match event {
                Event::Steps { done, total } => progress::show(&bar, "steps", done, total),
                Event::Epoch(training) => stored = bar.suspend(|| self.store(training)),
            }
            if stored.is_err() || interrupted.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        drop(bar);
        stored?;
        if matches!(result, Err(GnnError::Cancelled)) {
            match training.history().len() {
                0 => note("interrupted in the first epoch; nothing was saved"),
                done => note(format_args!("interrupted after epoch {done}; add --resume to go on")),
            }
            return Ok(Status::Interrupted);
        }
        Ok(result.map(|()| Status::Holds)?)
    }

    /// Writes all files, and then reports the epoch, so that a reported epoch is never lost.
    fn store(&self, training: &Training) -> anyhow::Result<()> {
        let [checkpoint, table, curves] = SIDE_FILES.map(|suffix| beside(&self.out, suffix));
        let history = training.history();
        training.best().save(&self.out)?;
        write_atomically(&table, |output| write_history(output, history))?;
        write_atomically(&curves, |output| write_curves(output, history))?;
        // Last, so that a resumed run finds the others no older than it.
        training.save(checkpoint)?;
        let last @ Epoch { epoch, seconds, loss, train_accuracy, validation_accuracy } = history[history.len() - 1];
        if self.json {
            return Ok(std::io::stdout().write_all(&json_line(&last))?);
        }
        let (train, validation) = (100.0 * train_accuracy, 100.0 * validation_accuracy);
        note(format_args!(
            "epoch {epoch}: loss {loss:.4}, training {train:.2}%, validation {validation:.2}%, {seconds:.1} s"
        ));
        Ok(())
    }
}
