//! Everything that decides a dataset's contents. Files hold these types, so a change needs a new format version.

use nbw_core::Alphabet;
use nbw_transform::{Class, Weights};
use serde::{Deserialize, Serialize};

use crate::{DatasetError, Interval, RandomModel};

const MAX_SIZE: usize = 100_000_000;
const MAX_GROWN_STATES: usize = 2000;

/// The part of all automata that a dataset draws from. Datasets of different splits share no automaton and no base,
/// whatever their kinds and seeds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Split {
    /// For fitting a model.
    #[default]
    Train,
    /// For choosing among models.
    Validation,
    /// For the figure that is reported.
    Test,
}

/// The paper's datasets, and one of the Tabakov–Vardi model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Preset {
    /// Erdős–Rényi automata of up to 9 states.
    Er,
    /// Grown to 7 states.
    Trfs,
    /// Grown to between 30 and 40 states.
    Trfm,
    /// Grown to between 70 and 80 states.
    Trfl,
    /// Grown to between 10 and 80 states.
    Trfa,
    /// ER, TRFS, TRFM and TRFL, as 27 : 16 : 16 : 16.
    Master,
    /// Tabakov–Vardi automata of up to 30 states.
    TabakovVardi,
}

/// How Algorithm 1 grows automata.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// The model of the bases, which are pruned, exactly labelled, and have an edge.
    pub bases: RandomModel,
    /// The number of distinct bases in each class.
    pub bases_per_class: usize,
    /// The size at which growth stops.
    pub states: Interval<usize>,
    /// How often each transformation is chosen.
    pub weights: Weights,
    /// Take the bases of this split and seed instead of the dataset's own. That leaks them, to measure what it does.
    pub bases_of: Option<(Split, u64)>,
}

impl Growth {
    /// The paper's weights, on 4000 Erdős–Rényi bases of each class with at most six states.
    pub fn to(states: Interval<usize>) -> Self {
        let mut bases = RandomModel::ERDOS_RENYI;
        if let RandomModel::ErdosRenyi { states, .. } = &mut bases {
            states.1 = 6;
        }
        Self { bases, bases_per_class: 4000, states, weights: Weights::default(), bases_of: None }
    }
}

/// Where automata and their labels come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// Drawn, and labelled by the exact check.
    Random(RandomModel),
    /// Grown from labelled bases.
    Grown(Growth),
}

/// A number of automata from one source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// The source.
    pub source: Source,
    /// The number of automata.
    pub size: usize,
}

/// The parameters of a dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// The parts, in order. No automaton is in two.
    pub parts: Vec<Part>,
    /// The seed of all random choices.
    pub seed: u64,
    /// The split.
    pub split: Split,
    /// The share of universal automata in each part, rounded to a whole number of them.
    pub universal_share: f64,
    /// The number of letters.
    pub letters: usize,
    /// Whether automata are [pruned](nbw_core::Nbw::pruned).
    pub prune: bool,
    /// A drawn automaton that the exact check does not decide in this many steps is left out.
    pub check_steps: u64,
}

impl Recipe {
    /// `size` automata of a preset, half of them universal, over two letters, in the train split, from seed 0.
    pub fn new(preset: Preset, size: usize) -> Self {
        let grown = |least, most| Source::Grown(Growth::to(Interval(least, most)));
        let source = match preset {
            Preset::Er => Source::Random(RandomModel::ERDOS_RENYI),
            Preset::Trfs => grown(7, 7),
            Preset::Trfm => grown(30, 40),
            Preset::Trfl => grown(70, 80),
            Preset::Trfa => grown(10, 80),
            Preset::TabakovVardi => Source::Random(RandomModel::TABAKOV_VARDI),
            Preset::Master => {
                // Even, so that the classes of each part are equal.
                let each = (size as u128 * 16 / 75) as usize & !1;
                let sizes =
                    [(Preset::Er, size - 3 * each), (Preset::Trfs, each), (Preset::Trfm, each), (Preset::Trfl, each)];
                return Self {
                    parts: sizes.into_iter().flat_map(|(part, size)| Self::new(part, size).parts).collect(),
                    ..Self::new(Preset::Er, 0)
                };
            }
        };
        Self {
            parts: vec![Part { source, size }],
            seed: 0,
            split: Split::Train,
            universal_share: 0.5,
            letters: 2,
            prune: true,
            check_steps: 100_000_000,
        }
    }

    /// The same recipe with another seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same recipe in another split.
    pub fn with_split(self, split: Split) -> Self {
        Self { split, ..self }
    }

    /// The number of automata.
    pub fn size(&self) -> usize {
        self.parts.iter().fold(0, |size, part| part.size.saturating_add(size))
    }

    pub(crate) fn quota(&self, part: &Part, class: Class) -> usize {
        let universal = (part.size as f64 * self.universal_share).round() as usize;
        if class == Class::Universal { universal } else { part.size - universal }
    }

    pub(crate) fn alphabet(&self) -> Alphabet {
        if self.letters == 2 {
            Alphabet::binary("p")
        } else {
            Alphabet::numbered(self.letters).expect("the recipe is checked")
        }
    }

    pub(crate) fn check(&self) -> Result<(), DatasetError> {
        Interval(self.size(), self.size()).check("the size", 1, MAX_SIZE)?;
        Interval(self.universal_share, self.universal_share).check("the universal share", 0.0, 1.0)?;
        if self.universal_share == 0.5 && self.parts.iter().any(|part| part.size % 2 == 1) {
            return Err(DatasetError::Recipe("the size must be even, so that the two classes are equal".into()));
        }
        self.parts.iter().try_for_each(|part| match part.source {
            Source::Random(model) => model.check(self.letters),
            Source::Grown(growth) if !growth.weights.grow_both_classes() => Err(DatasetError::Recipe(
                "one of the four transformations that keep the language needs a weight".into(),
            )),
            Source::Grown(growth) => {
                growth.states.check("the size to grow to", 1, MAX_GROWN_STATES)?;
                Interval(growth.bases_per_class, growth.bases_per_class).check("the number of bases", 1, MAX_SIZE)?;
                growth.bases.check(self.letters)
            }
        })
    }
}
