//! One model, trained on one dataset from one seed, and measured on the test sets.

use std::collections::BTreeMap;

use nbw_datasets::Recipe;
use nbw_gnn::{Architecture, Confusion, Device, Epoch, Example, Model, Settings, Training};
use serde::{Deserialize, Serialize};

use super::Lab;
use crate::baseline::{Baselines, labelled};

/// Everything that decides a result. Its hash names the result's file.
#[derive(Clone, PartialEq, Serialize)]
pub struct Cell {
    pub train: Recipe,
    pub validation: Recipe,
    pub tests: Vec<(&'static str, Recipe)>,
    pub architecture: Architecture,
    pub settings: Settings,
    pub labels_states: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub history: Vec<Epoch>,
    /// For each test set and for `validation`: the model, the majority class and the regression on counts.
    pub scores: BTreeMap<String, [Confusion; 3]>,
    pub device: String,
}

impl Cell {
    /// A number that grows with the time that it takes.
    pub fn cost(&self) -> usize {
        self.train.size()
            * self.settings.epochs
            * if matches!(self.architecture, Architecture::Fixpoint(_)) { 8 } else { 1 }
    }

    pub fn run(&self, lab: &Lab, device: Device) -> anyhow::Result<Outcome> {
        let (train, validation) = (lab.dataset(&self.train)?, lab.dataset(&self.validation)?);
        let mut examples = Example::all(train.items());
        if self.labels_states {
            Example::label_all_states(&mut examples);
        }
        let mut training = Training::new(Model::new(self.architecture, self.settings.seed)?, self.settings)?;
        training.run(&examples, &Example::all(validation.items()), device)?;
        let (predictor, baselines) = (training.best().predictor(device)?, Baselines::fit(labelled(train.items())));
        let score = |(name, recipe): (&str, &Recipe)| {
            let test = lab.dataset(recipe)?;
            let [majority, regression] = baselines.evaluate(labelled(test.items()));
            Ok((name.to_owned(), [predictor.evaluate(test.items())?, majority, regression]))
        };
        let tests = self.tests.iter().map(|(name, recipe)| (*name, recipe)).chain([("validation", &self.validation)]);
        Ok(Outcome {
            history: training.history().to_vec(),
            scores: tests.map(score).collect::<anyhow::Result<_>>()?,
            device: device.to_string(),
        })
    }
}
