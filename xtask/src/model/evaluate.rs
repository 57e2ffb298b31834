//! `model evaluate`.

use std::path::PathBuf;
use std::time::Instant;

use nbw_complement::{Budget, universality};
use nbw_core::Nbw;
use nbw_datasets::{Dataset, Preset, Recipe, Split};
use nbw_gnn::{Confusion, Device, Model, Predictor};

use crate::baseline::Baselines;
use crate::corpus::{self, Question, UNIVERSALITY_SECONDS};
use crate::report::{Table, percent, rounded, row, write};

const CALIBRATION_BINS: usize = 10;

#[derive(clap::Args)]
pub struct Evaluate {
    /// Also measure the universality suites of this corpus
    #[arg(long)]
    corpus: Option<PathBuf>,
    /// Another model than the built-in one
    #[arg(long)]
    model: Option<PathBuf>,
    /// The folder for the table
    #[arg(long, default_value = "target/bench")]
    out: PathBuf,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<()> {
        let predictor =
            self.model.as_ref().map_or_else(|| Ok(Model::built_in()), Model::load)?.predictor(Device::Cpu)?;
        let training = super::data::SECOND.examples(10_000, Split::Train)?;
        let baselines = Baselines::fit(training.iter().map(|example| (example.automaton(), example.is_universal())));
        let mut sets: Vec<(String, Vec<Nbw>)> = Vec::new();
        for (name, preset) in
            [("ER", Preset::Er), ("TRFS", Preset::Trfs), ("TRFM", Preset::Trfm), ("TRFL", Preset::Trfl)]
        {
            let dataset = Dataset::build(&Recipe::new(preset, 2500).with_split(Split::Test))?;
            sets.push((
                format!("{name} test split"),
                dataset.items().iter().map(|item| item.automaton.clone()).collect(),
            ));
        }
        for suite in self
            .corpus
            .as_deref()
            .map(corpus::suites)
            .transpose()?
            .into_iter()
            .flatten()
            .filter(|suite| !suite.is_inclusion)
        {
            let texts = suite
                .cases
                .iter()
                .filter_map(|case| if let Question::Universal(text) = &case.question { Some(text) } else { None });
            sets.push((suite.name, texts.map(|text| nbw_io::parse_one(text)).collect::<Result<_, _>>()?));
        }
        let header = [
            "test set",
            "automata",
            "universal",
            "model",
            "majority",
            "counts",
            "false universal",
            "missed universal",
            "calibration error",
            "model (s)",
            "exact (s)",
        ];
        let mut table = Table::new(&header);
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        for (name, automata) in sets {
            table.push([vec![name], one_thread.install(|| measure(&automata, &predictor, &baselines))?].concat());
        }
        println!("{}", table.markdown());
        write(&self.out.join("model.md"), &table.markdown())
    }
}

/// The labels are the exact check's, on the automata that it decides.
fn measure(automata: &[Nbw], predictor: &Predictor, baselines: &Baselines) -> anyhow::Result<Vec<String>> {
    let mut exact_seconds = 0.0;
    let label = |automaton| {
        let began = Instant::now();
        let is_universal = universality(automaton, &Budget::seconds(UNIVERSALITY_SECONDS)).ok()?.is_universal();
        exact_seconds += began.elapsed().as_secs_f64();
        Some((automaton, is_universal))
    };
    let (decided, labels): (Vec<&Nbw>, Vec<bool>) = automata.iter().filter_map(label).unzip();
    let began = Instant::now();
    let guesses = predictor.predict(&decided)?;
    let seconds = began.elapsed().as_secs_f64();
    let counts = Confusion::of(labels.iter().zip(&guesses).map(|(&label, guess)| (label, guess.leans_universal())));
    let spelled: Vec<_> = decided.iter().map(|automaton| nbw_gnn::spelled_in_binary(automaton)).collect();
    let [majority, regression] = baselines
        .evaluate(spelled.iter().zip(labels.iter().copied()))
        .map(|counts| percent(counts.balanced_accuracy()));
    let mut gaps = [0.0; CALIBRATION_BINS];
    for (&label, guess) in labels.iter().zip(&guesses) {
        let probability = f64::from(guess.probability_universal);
        gaps[((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)] +=
            probability - f64::from(label);
    }
    let calibration_error = gaps.iter().map(|gap| gap.abs()).sum::<f64>() / labels.len() as f64;
    let (universal, accuracy) = (counts.true_positives + counts.false_negatives, percent(counts.balanced_accuracy()));
    let (false_universal, missed) = (counts.false_positives, counts.false_negatives);
    Ok(row![
        labels.len(),
        universal,
        accuracy,
        majority,
        regression,
        false_universal,
        missed,
        percent(calibration_error),
        rounded(seconds),
        rounded(exact_seconds)
    ])
}
