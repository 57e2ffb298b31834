//! What the built-in model learns from. Everything is drawn from fixed seeds and labelled exactly.

use nbw_complement::{Budget, universality};
use nbw_core::{Alphabet, Edge, Letter, Nbw, StateId};
use nbw_datasets::{Dataset, Interval, Item, Part, Preset, RandomModel, Recipe, Source, Split};
use nbw_gnn::Example;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::logic;

/// Automata that take the exact check longer are left out.
const CHECK_STEPS: u64 = 3_000_000;

fn tabakov_vardi(least: usize, most: usize) -> RandomModel {
    RandomModel::TabakovVardi {
        states: Interval(least, most),
        density: Interval(1.0, 3.0),
        accepting: Interval(0.01, if most > 30 { 0.5 } else { 1.0 }),
    }
}

type Drawer = fn(&mut ChaCha8Rng) -> Option<[Nbw; 2]>;

/// About `size` examples with labelled states.
pub fn examples(size: usize, split: Split) -> anyhow::Result<Vec<Example<'static>>> {
    let share = |percent: usize| (size * percent / 200).max(1) * 2;
    let random = |model, percent, prune| Recipe {
        parts: vec![Part { source: Source::Random(model), size: share(percent) }],
        prune,
        ..Recipe::new(Preset::Er, 0)
    };
    let wide = RandomModel::ErdosRenyi {
        states: Interval(2, 12),
        edge_probability: Interval(0.08, 0.45),
        accepting: Interval(0.05, 0.6),
    };
    let mut grown = Recipe::new(Preset::Trfa, share(6));
    if let Source::Grown(growth) = &mut grown.parts[0].source {
        (growth.states, growth.bases_per_class) = (Interval(7, 60), share(1).min(20_000));
    }
    let recipes = [
        Recipe::new(Preset::Er, share(20)),
        random(wide, 10, false),
        grown,
        random(tabakov_vardi(8, 25), 18, false),
        random(tabakov_vardi(25, 80), 3, false),
    ];
    let mut examples = Vec::with_capacity(size);
    for (seed, recipe) in (100..).zip(recipes) {
        let dataset = Dataset::build(&Recipe { check_steps: CHECK_STEPS, ..recipe.with_seed(seed).with_split(split) })?;
        examples.par_extend(dataset.items().par_iter().map(example));
    }
    let pairs: [(Drawer, usize); 3] = [
        (|rng| across_the_boundary(&tabakov_vardi(10, 22), rng), 26),
        (|rng| across_the_boundary(&tabakov_vardi(22, 60), rng), 5),
        (logic::tautology_and_a_near_miss, 12),
    ];
    for (kind, (draw, percent)) in (0..).zip(pairs) {
        let pair = |number: usize| {
            let mut rng = ChaCha8Rng::seed_from_u64(200 + 10 * kind + split as u64);
            rng.set_stream(number as u64);
            let automata = std::iter::repeat_with(|| draw(&mut rng)).flatten().next().into_iter().flatten();
            automata.filter_map(|automaton| Some(example(&Item::checked(automaton, &budget()).ok()?)))
        };
        examples.par_extend((0..share(percent) / 2).into_par_iter().flat_map_iter(pair));
    }
    Ok(examples)
}

pub fn budget() -> Budget {
    Budget::default().with_steps(CHECK_STEPS)
}

fn example(item: &Item) -> Example<'static> {
    let mut example = Example::new(item);
    example.label_states();
    example.into_owned()
}

/// Two automata, one edge apart, of which one is universal: from a random one, edges go or come until its label flips.
fn across_the_boundary(model: &RandomModel, rng: &mut ChaCha8Rng) -> Option<[Nbw; 2]> {
    let start = model.draw(&Alphabet::binary("p"), rng).ok()?;
    let is_universal = |automaton: &Nbw| Some(universality(automaton, &budget()).ok()?.is_universal());
    let mut edges: Vec<Edge> = start.edges().collect();
    edges.shuffle(rng);
    let state = |rng: &mut ChaCha8Rng| StateId::new(rng.random_range(0..start.state_count()));
    edges.extend((0..2 * start.state_count()).map(|_| Edge {
        source: state(rng),
        letter: Letter::new(rng.random_range(0..2)),
        target: state(rng),
    }));
    let with_first = |count: usize| {
        let mut builder = start.to_builder();
        builder.retain_edges(|_| false);
        builder.add_edges(edges[..count].iter().copied());
        builder.build().ok()
    };
    let (mut too_few, mut enough) =
        if is_universal(&start)? { (0, start.edge_count()) } else { (start.edge_count(), edges.len()) };
    is_universal(&with_first(enough)?)?.then_some(())?;
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        *(if is_universal(&with_first(middle)?)? { &mut enough } else { &mut too_few }) = middle;
    }
    Some([with_first(too_few)?, with_first(enough)?])
}
