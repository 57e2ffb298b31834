//! The sizes of the datasets' automata: Tables 2 and 3, and Figures 7 and 8.

use nbw_datasets::{Preset, Split};
use nbw_gnn::chart::{Chart, Series};

use super::Lab;
use super::lab::Set;
use super::paper::reported;
use crate::report::{Table, row};

/// For each number of states, how many automata are not universal, and how many are.
type Histogram = Vec<[usize; 2]>;

/// The histogram of each set, and all of them as one table.
fn histograms(lab: &Lab, sets: &[Set]) -> anyhow::Result<(Vec<Histogram>, Table)> {
    let (mut all, mut raw) = (Vec::new(), Table::new(&["dataset", "states", "not universal", "universal"]));
    for Set { name, recipe } in sets.iter().filter(|_| !lab.is_planning()) {
        let count = || {
            let mut histogram = Histogram::new();
            for item in lab.dataset(recipe)?.items() {
                histogram.resize(histogram.len().max(item.automaton.state_count() + 1), [0, 0]);
                histogram[item.automaton.state_count()][usize::from(item.is_universal())] += 1;
            }
            Ok(histogram)
        };
        let histogram: Histogram = lab.stored(&("sizes", recipe), count)?;
        histogram.iter().enumerate().for_each(|(states, counts)| raw.push(row![name, states, counts[0], counts[1]]));
        all.push(histogram);
    }
    Ok((all, raw))
}

fn table(lab: &Lab, number: usize, sets: &[Set]) -> anyhow::Result<()> {
    let (histograms, raw) = histograms(lab, sets)?;
    let mut table = Table::new(&["dataset", "automata", "states: mean / least / most", "paper"]);
    for (set, histogram) in sets.iter().zip(histograms) {
        let states: usize = histogram.iter().enumerate().map(|(states, counts)| states * (counts[0] + counts[1])).sum();
        let (least, size) = (histogram.iter().take_while(|&&counts| counts == [0, 0]).count(), set.recipe.size());
        let sizes = format!("{:.1} / {least} / {}", states as f64 / size as f64, histogram.len() - 1);
        table.push(row![set.name, size, sizes, reported(number, &set.name, "states")]);
    }
    lab.write_table(&format!("table-{number}"), &format!("Table {number}: the sizes of the automata."), &table, &raw)
}

fn figure(lab: &Lab, name: &str, sets: &[Set]) -> anyhow::Result<()> {
    let (histograms, raw) = histograms(lab, sets)?;
    let chart = |(set, histogram): (&Set, Histogram)| {
        let line = |name, class: usize| {
            Series::line(
                name,
                histogram.iter().enumerate().map(|(states, counts)| (states as f64, counts[class] as f64)),
            )
        };
        Chart::new(&set.name, "states", "automata", vec![line("not universal", 0), line("universal", 1)])
    };
    lab.write_figure(name, &sets.iter().zip(histograms).map(chart).collect::<Vec<_>>(), sets.len(), &raw)
}

pub fn table_2(lab: &Lab) -> anyhow::Result<()> {
    table(lab, 2, &[lab.transformed_sets(), vec![lab.set(Preset::Trfa, 300_000, Split::Train)]].concat())
}

pub fn table_3(lab: &Lab) -> anyhow::Result<()> {
    let sets = [
        (Preset::Er, 2500, Split::Test),
        (Preset::Er, 10_000, Split::Validation),
        (Preset::Er, 27_000, Split::Train),
        (Preset::Master, 75_000, Split::Train),
    ];
    table(lab, 3, &sets.map(|(preset, size, split)| lab.set(preset, size, split)))
}

pub fn figure_7(lab: &Lab) -> anyhow::Result<()> {
    figure(
        lab,
        "figure-7",
        &[Preset::Trfs, Preset::Trfm, Preset::Trfl].map(|preset| lab.set(preset, 2500, Split::Test)),
    )
}

pub fn figure_8(lab: &Lab) -> anyhow::Result<()> {
    figure(lab, "figure-8", &[lab.set(Preset::Master, 75_000, Split::Train)])
}
