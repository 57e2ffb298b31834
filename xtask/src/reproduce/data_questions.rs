//! Questions about the data. Most change one thing about TRFM-10k.

use nbw_complement::{Budget, universality};
use nbw_datasets::{Dataset, Growth, Item, Part, Preset, Recipe, Source, Split};
use nbw_transform::{Step, Transformation, Weights, duplicate_transition_as_printed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Lab;
use super::accuracy::{ALL_TESTS, Accuracies, protocol};
use super::cell::Cell;
use super::lab::{LEAKY_TESTS, Set, with_growth};
use crate::report::{Table, percent, row};

fn reference(lab: &Lab) -> Recipe {
    lab.set(Preset::Trfm, 10_000, Split::Train).recipe
}

fn compare(lab: &Lab, name: &str, question: &str, variants: Vec<(String, Recipe)>) -> anyhow::Result<()> {
    compare_on(lab, name, question, [vec![("TRFM-10k".into(), reference(lab))], variants].concat(), &["TRFM", "ER"])
}

fn compare_on(
    lab: &Lab,
    name: &str,
    question: &str,
    variants: Vec<(String, Recipe)>,
    tests: &[&str],
) -> anyhow::Result<()> {
    let cell = |recipe: &Recipe| {
        let mut cell = lab.cell(recipe);
        cell.settings.epochs = lab.scale.pick(1, 15, 100);
        cell
    };
    let mut table = Accuracies::new(None, "test");
    for (variant, recipe) in variants {
        table.add_tests(lab, &variant, &cell(&recipe), lab.few_seeds(), tests)?;
    }
    table.write(
        lab,
        name,
        &format!(
            "{question}: accuracy on the usual test sets, in %; {}.",
            protocol(&cell(&reference(lab)), lab.few_seeds())
        ),
    )
}

pub fn weights(lab: &Lab) -> anyhow::Result<()> {
    let favouring = |&kind: &Transformation| {
        (
            format!("{} × 5", kind.name()),
            with_growth(reference(lab), |growth| growth.weights = Weights::default().with(kind, 5)),
        )
    };
    compare(
        lab,
        "weights",
        "One transformation chosen five times as often as each other",
        Transformation::ALL[5..].iter().map(favouring).collect(),
    )
}

pub fn one_way(lab: &Lab) -> anyhow::Result<()> {
    let all = Transformation::ALL.into_iter().fold(Weights::default(), |weights, kind| weights.with(kind, 1));
    compare(
        lab,
        "one-way",
        "The five one-way transformations too",
        vec![("all nine".into(), with_growth(reference(lab), |growth| growth.weights = all))],
    )
}

pub fn no_pruning(lab: &Lab) -> anyhow::Result<()> {
    compare(
        lab,
        "no-pruning",
        "Training automata that are not pruned after growth",
        vec![("not pruned".into(), Recipe { prune: false, ..reference(lab) })],
    )
}

pub fn unbalanced(lab: &Lab) -> anyhow::Result<()> {
    let with_share =
        |share: f64| (format!("{}% universal", 100.0 * share), Recipe { universal_share: share, ..reference(lab) });
    compare(lab, "unbalanced", "Unequal classes in training", [0.25, 0.75].map(with_share).into())
}

/// The paper's TRFL sets reach down to three states, and ours do not.
pub fn small_automata(lab: &Lab) -> anyhow::Result<()> {
    let large = lab.set(Preset::Trfl, 10_000, Split::Train);
    let small = lab.set(Preset::Trfs, 500, Split::Train).recipe;
    let mixed = Recipe { parts: [&large.recipe.parts[..], &small.parts].concat(), ..small };
    let variants = vec![(large.name, large.recipe), ("TRFL-10k and 500 of TRFS".into(), mixed)];
    compare_on(lab, "small-automata", "A few small automata among large ones", variants, &ALL_TESTS)
}

/// The paper does not say how many bases it has, so a second variant has few.
pub fn shared_bases(lab: &Lab) -> anyhow::Result<()> {
    let mut table = Accuracies::new(None, "test");
    let tests = [&LEAKY_TESTS[..], &ALL_TESTS[..]].concat();
    for Set { name, recipe } in lab.transformed_sets() {
        table.add_tests(lab, &name, &lab.cell(&recipe), lab.seeds(), &tests)?;
    }
    let few = lab.scale.pick(20, 100, 100);
    let largest = [
        (Preset::Trfm, 10_000, 100),
        (Preset::Trfl, 10_000, 100),
        (Preset::Trfa, 300_000, 2),
        (Preset::Master, 75_000, 15),
    ];
    for (preset, size, laptop_epochs) in largest {
        let Set { name, recipe } = lab.set(preset, size, Split::Train);
        let recipe = with_growth(recipe, |growth| growth.bases_per_class = few);
        let mut cell = Cell { tests: [lab.test_sets(), lab.leaky_test_sets(&recipe)].concat(), ..lab.cell(&recipe) };
        cell.settings.epochs = lab.scale.pick(1, laptop_epochs, 100);
        let seeds = lab.few_seeds();
        table.add_tests(
            lab,
            &format!("{name}, {few} bases a class ({})", protocol(&cell, seeds)),
            &cell,
            seeds,
            &tests,
        )?;
    }
    let protocol = protocol(&lab.cell(&reference(lab)), lab.seeds());
    let subject = "Test automata grown from the training set's bases, and from others";
    table.write(lab, "shared-bases", &format!("{subject}: accuracy in %; {protocol} unless stated."))
}

pub fn definition_12(lab: &Lab) -> anyhow::Result<()> {
    let mut table = Table::new(&[
        "dataset",
        "labelled not universal",
        "really universal",
        "undecided",
        "wrong labels in the whole set (%)",
    ]);
    for preset in [Preset::Trfs, Preset::Trfm, Preset::Trfl, Preset::Trfa].into_iter().filter(|_| !lab.is_planning()) {
        let Set { name, recipe } = lab.set(preset, 10_000, Split::Train);
        let Source::Grown(growth) = recipe.parts[0].source else { continue };
        let [wrong, undecided] =
            lab.stored(&("definition 12", &recipe), || wrong_labels(&growth, recipe.size() / 2))?;
        table.push(row![name, recipe.size() / 2, wrong, undecided, percent(wrong as f64 / recipe.size() as f64)]);
    }
    let caption = "Automata grown from non-universal bases with Definition 12 as printed, and checked exactly. It only adds words, so \
                   the universal half of a set stays right.";
    lab.write_table("definition-12", caption, &table, &table)
}

/// Of `count` automata grown from non-universal bases, how many are universal, and how many stay undecided.
fn wrong_labels(growth: &Growth, count: usize) -> anyhow::Result<[usize; 2]> {
    let part = Part { source: Source::Random(growth.bases), size: growth.bases_per_class };
    let bases = Dataset::build(&Recipe { parts: vec![part], universal_share: 0.0, ..Recipe::new(Preset::Er, 0) })?;
    let bases: Vec<&Item> = bases.items().iter().filter(|base| base.automaton.edge_count() > 0).collect();
    let grow = |number: usize| {
        let mut rng = ChaCha8Rng::seed_from_u64(number as u64);
        let (base, states) =
            (bases[rng.random_range(0..bases.len())], rng.random_range(growth.states.0..=growth.states.1));
        let mut automaton = base.automaton.clone();
        while automaton.state_count() < states
            && let Some(step) = growth.weights.draw(&automaton, base.class(), &mut rng)
        {
            automaton = if let Step::DuplicateTransition(edge) = step {
                duplicate_transition_as_printed(&automaton, edge)?
            } else {
                step.apply(&automaton)?
            };
        }
        Ok(universality(&automaton, &Budget::default().with_steps(1_000_000_000))
            .ok()
            .map(|answer| answer.is_universal()))
    };
    let answers: Vec<_> = (0..count).into_par_iter().map(grow).collect::<anyhow::Result<_>>()?;
    Ok([Some(true), None].map(|wanted| answers.iter().filter(|&&answer| answer == wanted).count()))
}
