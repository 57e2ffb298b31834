//! Tables 5 to 10, and the form that all tables of accuracies have.

use nbw_datasets::{Preset, Split};
use nbw_gnn::Architecture;

use super::Lab;
use super::cell::{Cell, Outcome};
use super::lab::Set;
use super::paper::reported;
use crate::report::{Table, deviation, mean, percent, row};

const GROWN_TESTS: [&str; 3] = ["TRFS", "TRFM", "TRFL"];
pub const ALL_TESTS: [&str; 4] = ["TRFS", "TRFM", "TRFL", "ER"];

/// A row for each training run and test set, with the two baselines.
pub struct Accuracies {
    /// The paper's table that this one repeats.
    paper: Option<usize>,
    table: Table,
    pub raw: Table,
}

impl Accuracies {
    pub fn new(paper: Option<usize>, column: &str) -> Self {
        let header: Vec<_> = ["training", column, "accuracy"]
            .into_iter()
            .chain(paper.map(|_| "paper"))
            .chain(["majority", "counts"])
            .collect();
        let counts = ["true positives", "false positives", "true negatives", "false negatives"];
        let raw =
            [&["training", column, "run", "epochs", "device", "accuracy", "majority", "counts"][..], &counts].concat();
        Self { paper, table: Table::new(&header), raw: Table::new(&raw) }
    }

    /// Adds the row of `outcomes` on `test`, and returns their mean accuracy. A row that lacks some of its `seeds` says so.
    pub fn add(&mut self, training: &str, column: &str, test: &str, outcomes: &[Outcome], seeds: u64) -> f64 {
        let of =
            |method: usize| outcomes.iter().map(|outcome| outcome.scores[test][method].accuracy()).collect::<Vec<_>>();
        let shown = |method| if outcomes.is_empty() { "not run".to_owned() } else { percent(mean(&of(method))) };
        let spread = if outcomes.len() > 1 { format!(" ± {}", percent(deviation(&of(0)))) } else { String::new() };
        let lacking = if (1..seeds as usize).contains(&outcomes.len()) {
            format!(" ({} of {seeds} seeds)", outcomes.len())
        } else {
            String::new()
        };
        let paper = self.paper.map(|table| reported(table, training, column).to_owned());
        self.table.push(
            [row![training, column, shown(0) + &spread + &lacking], Vec::from_iter(paper), row![shown(1), shown(2)]]
                .concat(),
        );
        for (run, outcome) in outcomes.iter().enumerate() {
            let [model, majority, counts] = outcome.scores[test];
            let accuracies = row![
                training,
                column,
                run,
                outcome.history.len(),
                outcome.device,
                model.accuracy(),
                majority.accuracy(),
                counts.accuracy()
            ];
            self.raw.push(
                [
                    accuracies,
                    row![model.true_positives, model.false_positives, model.true_negatives, model.false_negatives],
                ]
                .concat(),
            );
        }
        mean(&of(0))
    }

    /// Adds the rows of a cell on each of `tests`.
    pub fn add_tests(
        &mut self,
        lab: &Lab,
        training: &str,
        cell: &Cell,
        seeds: u64,
        tests: &[&str],
    ) -> anyhow::Result<()> {
        let outcomes = lab.outcomes(cell, seeds)?;
        for test in tests {
            self.add(training, test, test, &outcomes, seeds);
        }
        Ok(())
    }

    /// Adds a row that sums others up.
    pub fn add_mean(&mut self, column: &str, accuracies: &[f64]) {
        let shown =
            Some(mean(accuracies)).filter(|mean| mean.is_finite()).map_or_else(|| "not run".to_owned(), percent);
        self.table.push(row![
            "mean",
            column,
            shown,
            self.paper.map_or("", |table| reported(table, "mean", column)),
            "",
            ""
        ]);
    }

    pub fn write(&self, lab: &Lab, name: &str, caption: &str) -> anyhow::Result<()> {
        lab.write_table(name, caption, &self.table, &self.raw)
    }
}

/// How a cell was run, for a caption.
pub fn protocol(cell: &Cell, seeds: u64) -> String {
    let counted = |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    format!("{}, {}", counted(cell.settings.epochs as u64, "epoch"), counted(seeds, "seed"))
}

fn caption(lab: &Lab, subject: &str) -> String {
    let cut = lab.scale.pick(" The datasets are far smaller than their names say.", "", "");
    format!(
        "{subject}, in %; {}.{cut}",
        protocol(&lab.cell(&lab.set(Preset::Er, 1000, Split::Train).recipe), lab.seeds())
    )
}

pub fn table_5(lab: &Lab) -> anyhow::Result<()> {
    let mut table = Accuracies::new(Some(5), "network");
    for Set { name, recipe } in lab.transformed_sets() {
        for (network, architecture) in [("RGCN", Architecture::RGCN), ("GCN", Architecture::GCN)] {
            table.add(
                &name,
                network,
                "validation",
                &lab.outcomes(&Cell { architecture, ..lab.cell(&recipe) }, lab.seeds())?,
                lab.seeds(),
            );
        }
    }
    table.write(lab, "table-5", &caption(lab, "Table 5: accuracy of the two networks on the ER validation set"))
}

fn of_transformed(lab: &Lab, number: usize, tests: &[&str], subject: &str) -> anyhow::Result<()> {
    let mut table = Accuracies::new(Some(number), "test");
    for Set { name, recipe } in lab.transformed_sets() {
        table.add_tests(lab, &name, &lab.cell(&recipe), lab.seeds(), tests)?;
    }
    let largest = lab.set(Preset::Trfa, 300_000, Split::Train);
    let mut cell = lab.cell(&largest.recipe);
    cell.settings.epochs = lab.scale.pick(1, 5, 100);
    let seeds = lab.few_seeds();
    table.add_tests(lab, &largest.name, &cell, seeds, tests)?;
    table.write(
        lab,
        &format!("table-{number}"),
        &format!("{} {} has {}.", caption(lab, subject), largest.name, protocol(&cell, seeds)),
    )
}

pub fn table_6(lab: &Lab) -> anyhow::Result<()> {
    of_transformed(
        lab,
        6,
        &GROWN_TESTS,
        "Table 6: accuracy on transformed automata, grown from other bases than the training set's",
    )
}

pub fn table_7(lab: &Lab) -> anyhow::Result<()> {
    of_transformed(lab, 7, &["ER"], "Table 7: accuracy on ER automata after training on transformed ones")
}

pub fn table_8(lab: &Lab) -> anyhow::Result<()> {
    let (mut table, mut runs) =
        (Table::new(&["training", "false positives / false negatives", "paper"]), Accuracies::new(None, "test"));
    for (preset, size) in [(Preset::Trfs, 10_000), (Preset::Trfm, 10_000), (Preset::Trfl, 10_000), (Preset::Er, 27_000)]
    {
        let Set { name, recipe } = lab.set(preset, size, Split::Train);
        let outcomes = lab.outcomes(&lab.cell(&recipe), lab.seeds())?;
        runs.add(&name, "ER", "ER", &outcomes, lab.seeds());
        let counts = outcomes.iter().map(|outcome| outcome.scores["ER"][0]);
        let (positives, errors) = counts.fold((0, 0), |(positives, errors), run| {
            (positives + run.false_positives, errors + run.false_positives + run.false_negatives)
        });
        let share = 100.0 * positives as f64 / errors.max(1) as f64;
        table.push(row![
            name,
            if outcomes.is_empty() { "not run".to_owned() } else { format!("{share:.1} / {:.1}", 100.0 - share) },
            reported(8, &name, "errors")
        ]);
    }
    lab.write_table(
        "table-8",
        &caption(lab, "Table 8: the errors on the ER test set by kind, where universal is positive"),
        &table,
        &runs.raw,
    )
}

fn of_one_set(lab: &Lab, number: usize, set: Set) -> anyhow::Result<()> {
    let mut table = Accuracies::new(Some(number), "test");
    table.add_tests(lab, &set.name, &lab.cell(&set.recipe), lab.seeds(), &ALL_TESTS)?;
    table.write(
        lab,
        &format!("table-{number}"),
        &caption(lab, &format!("Table {number}: accuracy after training on {}", set.name)),
    )
}

pub fn table_9(lab: &Lab) -> anyhow::Result<()> {
    of_one_set(lab, 9, lab.set(Preset::Er, 27_000, Split::Train))
}

pub fn table_10(lab: &Lab) -> anyhow::Result<()> {
    of_one_set(lab, 10, lab.set(Preset::Master, 75_000, Split::Train))
}
