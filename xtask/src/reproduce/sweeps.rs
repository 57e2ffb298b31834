//! The choice of depth, width, learning rate and epoch: Table 4, and Figures 9 and 10.

use nbw_datasets::{Preset, Split};
use nbw_gnn::chart::{Chart, Series};
use nbw_gnn::{Architecture, Epoch};

use super::Lab;
use super::accuracy::{Accuracies, protocol};
use super::cell::Cell;
use super::lab::Set;
use super::paper::reported;
use crate::report::{Table, mean, row};

fn cell(lab: &Lab, set: &Set, layers: usize, width: usize) -> Cell {
    let mut cell = Cell { architecture: Architecture::Rgcn { layers, width }, ..lab.cell(&set.recipe) };
    cell.settings.epochs = lab.scale.pick(1, 10, 100);
    cell
}

pub fn table_4(lab: &Lab) -> anyhow::Result<()> {
    let widths: &[usize] = lab.scale.pick(&[64, 128], &[64, 128, 256], &[64, 128, 256, 512, 1024]);
    let other_widths: &[usize] = lab.scale.pick(&[64], &[128], widths);
    let (mut table, sets) = (Accuracies::new(Some(4), "network"), lab.transformed_sets());
    for layers in [4, 1, 7] {
        let mut of_depth = Vec::new();
        for &width in if layers == 4 { widths } else { other_widths } {
            let column = if layers == 4 { format!("width {width}") } else { format!("layers {layers}, width {width}") };
            let mut accuracy = |set: &Set| {
                Ok(table.add(
                    &set.name,
                    &column,
                    "validation",
                    &lab.outcomes(&cell(lab, set, layers, width), lab.few_seeds())?,
                    lab.few_seeds(),
                ))
            };
            let accuracies: Vec<f64> = sets.iter().map(&mut accuracy).collect::<anyhow::Result<_>>()?;
            if layers == 4 {
                table.add_mean(&column, &accuracies);
            }
            of_depth.extend(accuracies);
        }
        table.add_mean(&format!("layers {layers}"), &of_depth);
    }
    let protocol = protocol(&cell(lab, &sets[0], 4, 128), lab.few_seeds());
    table.write(
        lab,
        "table-4",
        &format!(
            "Table 4: accuracy on the ER validation set by width and depth, in %; 4 layers unless stated; {protocol}."
        ),
    )
}

pub fn figure_9(lab: &Lab) -> anyhow::Result<()> {
    const RATES: [f32; 4] = [0.0005, 0.001, 0.005, 0.01];
    let (mut runs, sets) = (Accuracies::new(None, "learning rate"), lab.transformed_sets());
    let mut accuracies = Vec::new();
    for set in &sets {
        let mut at = |&rate: &f32| {
            let mut cell = cell(lab, set, 4, 128);
            cell.settings.learning_rate = rate;
            Ok(100.0
                * runs.add(
                    &set.name,
                    &rate.to_string(),
                    "validation",
                    &lab.outcomes(&cell, lab.few_seeds())?,
                    lab.few_seeds(),
                ))
        };
        accuracies.push(RATES.iter().map(&mut at).collect::<anyhow::Result<Vec<f64>>>()?);
    }
    let line = |name: &str, accuracies: Vec<f64>| {
        Series::line(name, RATES.map(|rate| 1000.0 * f64::from(rate)).into_iter().zip(accuracies))
    };
    let chart =
        |title: &str, series| Chart::new(title, "learning rate (thousandths)", "validation accuracy (%)", series);
    let panel = |first: usize| {
        chart(
            &sets[first].name[..4],
            (first..first + 3).map(|set| line(&sets[set].name, accuracies[set].clone())).collect(),
        )
    };
    let ours =
        (0..RATES.len()).map(|rate| mean(&accuracies.iter().map(|of_set| of_set[rate]).collect::<Vec<_>>())).collect();
    let paper = RATES.map(|rate| reported(4, "mean", &format!("rate {rate}")).parse().unwrap_or(f64::NAN)).into();
    let title = format!("Mean of the nine sets; {}", protocol(&cell(lab, &sets[0], 4, 128), lab.few_seeds()));
    let charts = [
        panel(0),
        panel(3),
        panel(6),
        chart(&title, vec![line("nbw", ours), line("paper, where it gives the number", paper)]),
    ];
    lab.write_figure("figure-9", &charts, 2, &runs.raw)
}

pub fn figure_10(lab: &Lab) -> anyhow::Result<()> {
    let (mut charts, mut raw) =
        (Vec::new(), Table::new(&["training", "epoch", "loss", "training accuracy", "validation accuracy"]));
    for Set { name, recipe } in [lab.set(Preset::Trfs, 1000, Split::Train), lab.set(Preset::Trfl, 10_000, Split::Train)]
    {
        let history = lab.outcomes(&lab.cell(&recipe), 1)?.pop().map(|outcome| outcome.history).unwrap_or_default();
        history.iter().for_each(|epoch| {
            raw.push(row![name, epoch.epoch, epoch.loss, epoch.train_accuracy, epoch.validation_accuracy])
        });
        charts.extend(Epoch::charts(&name, &history));
    }
    lab.write_figure("figure-10", &charts, 2, &raw)
}
