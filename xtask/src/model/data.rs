//! What the built-in model learns from. Everything is drawn from fixed seeds and labelled exactly.

use nbw_complement::{Budget, Universality, universality};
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

/// Draws automata that belong together, or fails.
type Drawer = fn(&mut ChaCha8Rng) -> Option<Vec<Nbw>>;

/// The kinds of automata in one stage of training, each with its share in per cent.
pub struct Mixture {
    first_seed: u64,
    erdos_renyi: usize,
    wide_erdos_renyi: usize,
    grown: usize,
    largest_grown: usize,
    small_tabakov_vardi: usize,
    large_tabakov_vardi: usize,
    /// Each also has the usual number of automata in one draw.
    drawn: &'static [(Drawer, usize, usize)],
}

const SMALL_BOUNDARY: Drawer = |rng| across_the_boundary(&tabakov_vardi(10, 22), rng);
const LARGE_BOUNDARY: Drawer = |rng| across_the_boundary(&tabakov_vardi(22, 60), rng);

pub const FIRST: Mixture = Mixture {
    first_seed: 100,
    erdos_renyi: 20,
    wide_erdos_renyi: 10,
    grown: 6,
    largest_grown: 60,
    small_tabakov_vardi: 18,
    large_tabakov_vardi: 3,
    drawn: &[(SMALL_BOUNDARY, 26, 2), (LARGE_BOUNDARY, 5, 2), (logic::tautology_and_a_near_miss, 12, 2)],
};

pub const SECOND: Mixture = Mixture {
    first_seed: 1100,
    erdos_renyi: 25,
    wide_erdos_renyi: 2,
    grown: 8,
    largest_grown: 80,
    small_tabakov_vardi: 5,
    large_tabakov_vardi: 1,
    drawn: &[
        (SMALL_BOUNDARY, 12, 2),
        (LARGE_BOUNDARY, 3, 2),
        (logic::tautology_and_a_near_miss, 1, 2),
        (logic::restricted_tautologies, 30, 7),
        (erdos_renyi_boundary, 13, 2),
    ],
};

impl Mixture {
    /// About `size` examples with labelled states.
    pub fn examples(&self, size: usize, split: Split) -> anyhow::Result<Vec<Example<'static>>> {
        let share = |percent: usize| (size * percent / 200).max(1) * 2;
        let mut examples = Vec::with_capacity(size);
        for (seed, recipe) in (self.first_seed..).zip(self.recipes(share)) {
            let recipe = Recipe { check_steps: CHECK_STEPS, ..recipe.with_seed(seed).with_split(split) };
            examples.par_extend(Dataset::build(&recipe)?.items().par_iter().map(example));
        }
        for (kind, &(draw, percent, in_one_draw)) in (0..).zip(self.drawn) {
            let group = |number: usize| {
                let mut rng = ChaCha8Rng::seed_from_u64(self.first_seed + 100 + 10 * kind + split as u64);
                rng.set_stream(number as u64);
                let automata = std::iter::repeat_with(|| draw(&mut rng)).flatten().next().into_iter().flatten();
                automata.filter_map(|automaton| Some(example(&Item::checked(automaton, &budget()).ok()?)))
            };
            examples.par_extend((0..share(percent) / in_one_draw).into_par_iter().flat_map_iter(group));
        }
        Ok(examples)
    }

    fn recipes(&self, share: impl Fn(usize) -> usize) -> [Recipe; 5] {
        let unpruned = |model, percent| Recipe {
            parts: vec![Part { source: Source::Random(model), size: share(percent) }],
            prune: false,
            ..Recipe::new(Preset::Er, 0)
        };
        let wide = RandomModel::ErdosRenyi {
            states: Interval(2, 12),
            edge_probability: Interval(0.08, 0.45),
            accepting: Interval(0.05, 0.6),
        };
        let mut grown = Recipe::new(Preset::Trfa, share(self.grown));
        if let Source::Grown(growth) = &mut grown.parts[0].source {
            (growth.states, growth.bases_per_class) = (Interval(7, self.largest_grown), share(1).min(20_000));
        }
        [
            Recipe::new(Preset::Er, share(self.erdos_renyi)),
            unpruned(wide, self.wide_erdos_renyi),
            grown,
            unpruned(tabakov_vardi(8, 25), self.small_tabakov_vardi),
            unpruned(tabakov_vardi(25, 80), self.large_tabakov_vardi),
        ]
    }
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
fn across_the_boundary(model: &RandomModel, rng: &mut ChaCha8Rng) -> Option<Vec<Nbw>> {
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
    Some(vec![with_first(too_few)?, with_first(enough)?])
}

/// Such a pair with the sizes of the ER sets, if the one rejects no very short word and neither is of a held-out family.
fn erdos_renyi_boundary(rng: &mut ChaCha8Rng) -> Option<Vec<Nbw>> {
    let pair = across_the_boundary(&RandomModel::ERDOS_RENYI, rng)?;
    let Universality::Rejects(word) = universality(&pair[0], &budget()).ok()? else { return None };
    let is_hard = word.prefix().len() + word.cycle().len() >= 4;
    (is_hard && pair.iter().all(|automaton| Split::Train.owns(automaton)))
        .then(|| pair.iter().map(Nbw::pruned).collect())
}
