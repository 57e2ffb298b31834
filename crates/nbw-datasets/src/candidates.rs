//! The numbered candidates of a part. Each has its own random stream, so they can be drawn in any order.

use std::sync::Arc;

use nbw_complement::Budget;
use nbw_core::{Alphabet, Nbw};
use nbw_transform::{Labelled, growth};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::fingerprint::{family, fingerprint};
use crate::selection::{Observer, Selection};
use crate::{DatasetError, Growth, Item, Proof, RandomModel, Recipe, Source, Split};

/// How often the last step of growth is redone to land in the right split.
const LAST_STEP_TRIES: usize = 24;

pub(crate) struct Candidate {
    pub item: Item,
    pub fingerprint: u64,
}

struct Base {
    labelled: Labelled,
    item: Item,
    family: u64,
}

enum Kind {
    Items(RandomModel),
    Bases(RandomModel),
    /// With the bases of each class.
    Grown(Growth, Arc<[Vec<Base>; 2]>),
}

pub(crate) struct Candidates<'r> {
    recipe: &'r Recipe,
    alphabet: Alphabet,
    kind: Kind,
    split: Split,
    key: [u8; 32],
}

impl<'r> Candidates<'r> {
    /// Takes the bases over from the `previous` part, if it has the same.
    pub fn of_part(
        recipe: &'r Recipe,
        part: usize,
        previous: Option<Self>,
        observer: Observer,
    ) -> Result<Self, DatasetError> {
        let (kind, purpose) = match recipe.parts[part].source {
            Source::Random(model) => (Kind::Items(model), 0),
            Source::Grown(growth) => {
                let of_bases = |growth: Growth| (growth.bases, growth.bases_per_class, growth.bases_of);
                let bases = match previous.map(|previous| previous.kind) {
                    Some(Kind::Grown(earlier, bases)) if of_bases(earlier) == of_bases(growth) => bases,
                    _ => Arc::new(bases(recipe, &growth, observer)?),
                };
                (Kind::Grown(growth, bases), 1)
            }
        };
        Ok(Self::new(recipe, kind, (recipe.split, recipe.seed), [purpose, part as u64]))
    }

    fn new(recipe: &'r Recipe, kind: Kind, (split, seed): (Split, u64), [purpose, part]: [u64; 2]) -> Self {
        let words = [seed, split as u64, purpose, part].map(u64::to_le_bytes);
        Self {
            recipe,
            alphabet: recipe.alphabet(),
            kind,
            split,
            key: std::array::from_fn(|index| words[index / 8][index % 8]),
        }
    }

    /// The candidates with these numbers, in order, drawn in parallel.
    pub fn all(&self, numbers: &[u64]) -> Vec<Option<Candidate>> {
        numbers.par_iter().with_max_len(16).map(|&number| self.get(number)).collect()
    }

    /// Candidate `number`, unless it is of another split, undecided, or cannot grow.
    fn get(&self, number: u64) -> Option<Candidate> {
        let mut rng = ChaCha8Rng::from_seed(self.key);
        rng.set_stream(number);
        match &self.kind {
            Kind::Items(model) => {
                let drawn = model.draw(&self.alphabet, &mut rng).ok()?;
                let pruned = drawn.pruned();
                let automaton = if self.recipe.prune { &pruned } else { &drawn };
                let fingerprint = self.fingerprint_in_split(automaton)?;
                (Split::of_family(family(&pruned)) == self.split)
                    .then(|| self.checked(automaton.clone(), fingerprint))?
            }
            Kind::Bases(model) => {
                let pruned = model.draw(&self.alphabet, &mut rng).ok()?.pruned();
                let fingerprint = fingerprint(&pruned);
                (pruned.edge_count() > 0 && Split::of_family(family(&pruned)) == self.split)
                    .then(|| self.checked(pruned, fingerprint))?
            }
            Kind::Grown(settings, bases) => {
                let bases = &bases[usize::from(rng.random_bool(self.recipe.universal_share))];
                self.grown(settings, &bases[rng.random_range(0..bases.len())], &mut rng)
            }
        }
    }

    fn fingerprint_in_split(&self, automaton: &Nbw) -> Option<u64> {
        Some(fingerprint(automaton)).filter(|&fingerprint| Split::of_item(fingerprint) == self.split)
    }

    fn checked(&self, automaton: Nbw, fingerprint: u64) -> Option<Candidate> {
        let item = Item::checked(automaton, &Budget::default().with_steps(self.recipe.check_steps)).ok()?;
        Some(Candidate { item, fingerprint })
    }

    fn grown(&self, settings: &Growth, base: &Base, rng: &mut ChaCha8Rng) -> Option<Candidate> {
        let states = settings.states.draw(rng);
        let (mut start, mut steps) = (base.labelled.clone(), 0u32);
        for _ in 0..LAST_STEP_TRIES {
            let mut before_last = None;
            let grown = growth(&start, states, &settings.weights, rng, |stage| {
                steps += 1;
                before_last = Some(stage);
            });
            let grown = grown.ok()?;
            let automaton = if self.recipe.prune { grown.automaton().pruned() } else { grown.automaton().clone() };
            if let Some(fingerprint) = self.fingerprint_in_split(&automaton) {
                // No transformation that suits a non-universal automaton adds a word, so the base's witness stands.
                let item = Item {
                    automaton,
                    label: base.item.label.clone(),
                    proof: Proof::Grown { base: base.family, steps },
                    name: None,
                };
                return Some(Candidate { item, fingerprint });
            }
            (start, steps) = (before_last?, steps - 1);
        }
        None
    }
}

fn bases(recipe: &Recipe, growth: &Growth, observer: Observer) -> Result<[Vec<Base>; 2], DatasetError> {
    let origin = growth.bases_of.unwrap_or((recipe.split, recipe.seed));
    let candidates = Candidates::new(recipe, Kind::Bases(growth.bases), origin, [2, 0]);
    let mut selection = Selection::new("bases", origin.0, 2 * growth.bases_per_class);
    selection.fill([growth.bases_per_class; 2], |numbers| candidates.all(numbers), observer)?;
    let mut bases = [Vec::new(), Vec::new()];
    for item in selection.items {
        let labelled = Labelled::new(item.automaton.clone(), item.class());
        bases[item.class() as usize].push(Base { labelled, family: family(&item.automaton), item });
    }
    Ok(bases)
}
