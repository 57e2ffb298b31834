//! Questions about the model. Each changes one thing about the default fixpoint network.

use nbw_datasets::{Interval, Preset, RandomModel, Recipe, Source, Split};
use nbw_gnn::chart::{Chart, Series};
use nbw_gnn::{Aggregation, Architecture, Device, Fixpoint, Model, Readout, Schedule, Settings};

use super::Lab;
use super::accuracy::{Accuracies, protocol};
use super::cell::Cell;
use crate::report::{Table, row};

const TESTS: [&str; 4] = ["ER", "TRFL", "Tabakov–Vardi", "Tabakov–Vardi, 100 states"];

/// ER and Tabakov–Vardi automata, and no transformed one.
fn cell(lab: &Lab, fixpoint: Fixpoint) -> Cell {
    let mixed = |each: usize, split| {
        let mut recipe = lab.set(Preset::Er, each, split).recipe;
        recipe.parts.extend(lab.set(Preset::TabakovVardi, each, split).recipe.parts);
        recipe
    };
    let mut large: Recipe = lab.set(Preset::TabakovVardi, 1000, Split::Test).recipe;
    if let Source::Random(RandomModel::TabakovVardi { states, .. }) = &mut large.parts[0].source {
        *states = Interval(100, 100);
    }
    let mut tests = lab.test_sets().split_off(2);
    tests.extend([(TESTS[2], lab.set(Preset::TabakovVardi, 2500, Split::Test).recipe), (TESTS[3], large)]);
    let architecture = Architecture::Fixpoint(fixpoint);
    let settings = Settings { epochs: lab.scale.pick(1, 5, 20), ..Settings::for_architecture(&architecture) };
    let labels_states = architecture.learns_from_states();
    Cell {
        train: mixed(25_000, Split::Train),
        validation: mixed(1000, Split::Validation),
        tests,
        architecture,
        settings,
        labels_states,
    }
}

/// Variants that tell bisimilar states apart cannot learn from states, so the default without that stands beside them.
fn compare(lab: &Lab, name: &str, question: &str, variants: Vec<(&str, Cell)>) -> anyhow::Result<()> {
    let (default, seeds) = (cell(lab, Fixpoint::default()), lab.scale.pick(1, 2, 3));
    let references = [
        ("default", default.clone()),
        ("one label for each automaton", Cell { labels_states: false, ..default.clone() }),
    ];
    let mut table = Accuracies::new(None, "test");
    for (variant, cell) in references.into_iter().chain(variants) {
        table.add_tests(lab, variant, &cell, seeds, &TESTS)?;
    }
    let data = format!("{} ER and Tabakov–Vardi automata", default.train.size());
    table.write(lab, name, &format!("{question}: accuracy in %, after training on {data}; {}. Variants marked * have one label for each automaton.", protocol(&default, seeds)))
}

pub fn ablation(lab: &Lab) -> anyhow::Result<()> {
    let default = Fixpoint::default();
    let usual = cell(lab, default);
    let fixed_depth = Fixpoint { training_rounds: (11, 11), rounds: 11, ..default };
    let paper = Settings { epochs: usual.settings.epochs, ..Settings::for_architecture(&Architecture::RGCN) };
    let variants = vec![
        ("mean over successors *", cell(lab, Fixpoint { aggregation: Aggregation::Mean, ..default })),
        ("mean pooling *", cell(lab, Fixpoint { readout: Readout::Mean, ..default })),
        ("always 11 rounds", cell(lab, fixed_depth)),
        ("11 rounds with their own weights", cell(lab, Fixpoint { shared: false, ..fixed_depth })),
        (
            "constant learning rate",
            Cell {
                settings: Settings { schedule: Schedule::Constant, learning_rate: 0.001, ..usual.settings },
                ..usual.clone()
            },
        ),
        ("ER automata only", Cell { train: lab.set(Preset::Er, 50_000, Split::Train).recipe, ..usual.clone() }),
        (
            "the paper's RGCN *",
            Cell { architecture: Architecture::RGCN, settings: paper, labels_states: false, ..usual },
        ),
    ];
    compare(lab, "ablation", "Each change undone", variants)
}

pub fn structure(lab: &Lab) -> anyhow::Result<()> {
    let variant = cell(lab, Fixpoint { structure: true, ..Fixpoint::default() });
    compare(
        lab,
        "structure",
        "Having a self-loop and lying on a cycle as inputs",
        vec![("structural features *", variant)],
    )
}

pub fn attention(lab: &Lab) -> anyhow::Result<()> {
    let variant = cell(lab, Fixpoint { aggregation: Aggregation::Attention, ..Fixpoint::default() });
    compare(lab, "attention", "Attention over successors in place of the maximum", vec![("attention *", variant)])
}

/// The built-in model's embeddings of test automata, on their first two principal components.
pub fn embeddings(lab: &Lab) -> anyhow::Result<()> {
    if lab.is_planning() {
        return Ok(());
    }
    let predictor = Model::built_in().predictor(Device::Cpu)?;
    let (mut kinds, mut vectors) = (Vec::new(), Vec::new());
    for (name, preset) in [("ER", Preset::Er), ("TRFL", Preset::Trfl), ("Tabakov–Vardi", Preset::TabakovVardi)] {
        let dataset = lab.dataset(&lab.set(preset, 300, Split::Test).recipe)?;
        kinds.extend(
            dataset.items().iter().map(|item| [if item.is_universal() { "universal" } else { "not universal" }, name]),
        );
        vectors.extend(
            predictor
                .predict(&dataset.items().iter().map(|item| &item.automaton).collect::<Vec<_>>())?
                .into_iter()
                .map(|guess| guess.embedding),
        );
    }
    let [x, y] = principal_components(vectors);
    let mut raw = Table::new(&["label", "kind", "x", "y"]);
    (0..kinds.len()).for_each(|point| raw.push(row![kinds[point][0], kinds[point][1], x[point], y[point]]));
    let chart = |title: &str, by: usize, names: &[&str]| {
        let dots = |&name: &&str| {
            Series::dots(
                name,
                (0..kinds.len()).filter(|&point| kinds[point][by] == name).map(|point| (x[point], y[point])),
            )
        };
        Chart::new(title, "first principal component", "second principal component", names.iter().map(dots).collect())
    };
    let charts = [
        chart("Embeddings by label", 0, &["not universal", "universal"]),
        chart("Embeddings by generator", 1, &["ER", "TRFL", "Tabakov–Vardi"]),
    ];
    lab.write_figure("embeddings", &charts, 2, &raw)
}

/// Each vector's first two coordinates in the principal axes, by power iteration and deflation.
fn principal_components(mut vectors: Vec<Vec<f32>>) -> [Vec<f64>; 2] {
    let dot = |left: &[f32], right: &[f32]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f32>();
    let add = |sum: &mut [f32], factor: f32, vector: &[f32]| {
        sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value)
    };
    let mut centre = vec![0.0; vectors[0].len()];
    vectors.iter().for_each(|vector| add(&mut centre, (vectors.len() as f32).recip(), vector));
    vectors.iter_mut().for_each(|vector| add(vector, -1.0, &centre));
    [(); 2].map(|()| {
        let mut axis = vectors[0].clone();
        for _ in 0..100 {
            let mut next = vec![0.0; axis.len()];
            vectors.iter().for_each(|vector| add(&mut next, dot(vector, &axis), vector));
            let length = dot(&next, &next).sqrt().max(f32::MIN_POSITIVE);
            axis = next.iter().map(|value| value / length).collect();
        }
        let project = |vector: &mut Vec<f32>| {
            let coordinate = dot(vector, &axis);
            add(vector, -coordinate, &axis);
            f64::from(coordinate)
        };
        vectors.iter_mut().map(project).collect()
    })
}
