//! Models of random automata.

use nbw_core::{Alphabet, Builder, Letter, Nbw, StateId};
use rand::distr::uniform::SampleUniform;
use rand::{Rng, RngExt};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::DatasetError;

const MAX_STATES: usize = 100_000;
const MAX_LETTERS: usize = 1024;
/// The most edges that one automaton may have, or that the Erdős–Rényi model tosses a coin for.
const MAX_EDGES: f64 = 1e7;

/// The bounds, both included, of a parameter that is drawn uniformly for each automaton.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval<T>(pub T, pub T);

impl<T: SampleUniform + PartialOrd + Copy + std::fmt::Display> Interval<T> {
    pub(crate) fn draw(self, rng: &mut impl Rng) -> T {
        rng.random_range(self.0..=self.1)
    }

    pub(crate) fn check(self, name: &str, least: T, most: T) -> Result<(), DatasetError> {
        if least <= self.0 && self.0 <= self.1 && self.1 <= most {
            return Ok(());
        }
        let Self(low, high) = self;
        let found =
            if low == high { format!("but is {low}") } else { format!("smaller first, but is {low} to {high}") };
        Err(DatasetError::Recipe(format!("{name} must lie between {least} and {most}, {found}")))
    }
}

/// A distribution of automata with the initial state 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RandomModel {
    /// Each possible edge, and the acceptance of each state, is a coin toss (Stammet et al., section IV-C).
    ErdosRenyi {
        /// The number of states.
        states: Interval<usize>,
        /// The probability of an edge.
        edge_probability: Interval<f64>,
        /// The probability that a state accepts.
        accepting: Interval<f64>,
    },
    /// Each letter has a fixed number of edges, one of them from the initial state, and a fixed number of states
    /// accept (Tabakov and Vardi, 2005).
    TabakovVardi {
        /// The number of states.
        states: Interval<usize>,
        /// A letter's edges for each state.
        density: Interval<f64>,
        /// The share of accepting states. At least one accepts.
        accepting: Interval<f64>,
    },
}

impl RandomModel {
    /// The parameters that give the sizes of the paper's ER sets.
    pub const ERDOS_RENYI: Self = Self::ErdosRenyi {
        states: Interval(3, 9),
        edge_probability: Interval(0.1, 0.4),
        accepting: Interval(0.1, 0.5),
    };
    /// Up to 30 states, around the density at which half of the automata are universal.
    pub const TABAKOV_VARDI: Self =
        Self::TabakovVardi { states: Interval(10, 30), density: Interval(1.2, 2.8), accepting: Interval(0.05, 0.6) };

    /// Draws an automaton over `alphabet`, not pruned.
    pub fn draw(&self, alphabet: &Alphabet, rng: &mut impl Rng) -> Result<Nbw, DatasetError> {
        self.check(alphabet.letter_count())?;
        let mut builder = Builder::new(alphabet.clone());
        builder.add_initial(StateId::new(0));
        let mut add_edge = |letter: Letter, pair: usize, states: usize| {
            builder.add_edge(StateId::new(pair / states), letter, StateId::new(pair % states))
        };
        let accepting: Vec<bool> = match *self {
            Self::ErdosRenyi { states, edge_probability, accepting } => {
                let (states, edge_probability, accepting) =
                    (states.draw(rng), edge_probability.draw(rng), accepting.draw(rng));
                for letter in alphabet.letters() {
                    (0..states * states)
                        .filter(|_| rng.random_bool(edge_probability))
                        .for_each(|pair| add_edge(letter, pair, states));
                }
                (0..states).map(|_| rng.random_bool(accepting)).collect()
            }
            Self::TabakovVardi { states, density, accepting } => {
                let (states, density, accepting) = (states.draw(rng), density.draw(rng), accepting.draw(rng));
                let count = |share: f64| (share * states as f64).round() as usize;
                for letter in alphabet.letters() {
                    let from_initial = rng.random_range(0..states);
                    distinct(from_initial, count(density), states * states, rng)
                        .into_iter()
                        .for_each(|pair| add_edge(letter, pair, states));
                }
                let chosen = distinct(rng.random_range(0..states), count(accepting), states, rng);
                (0..states).map(|state| chosen.contains(&state)).collect()
            }
        };
        builder.add_states(accepting);
        Ok(builder.build().expect("the edges join drawn states"))
    }

    pub(crate) fn check(&self, letters: usize) -> Result<(), DatasetError> {
        let (Self::ErdosRenyi { states, accepting, .. } | Self::TabakovVardi { states, accepting, .. }) = *self;
        Interval(letters, letters).check("the number of letters", 1, MAX_LETTERS)?;
        states.check("the number of states", 1, MAX_STATES)?;
        accepting.check("the accepting share", 0.0, 1.0)?;
        let per_state = match *self {
            Self::ErdosRenyi { edge_probability, .. } => {
                edge_probability.check("the edge probability", 0.0, 1.0).map(|()| states.1 as f64)?
            }
            Self::TabakovVardi { density, .. } => {
                density.check("the density", 0.0, MAX_STATES as f64).map(|()| density.1)?
            }
        };
        if per_state * (states.1 * letters) as f64 > MAX_EDGES {
            return Err(DatasetError::Recipe(format!("an automaton could pass the limit of {MAX_EDGES} edges")));
        }
        Ok(())
    }
}

/// `first` and more numbers below `bound`, until there are `count` or all.
fn distinct(first: usize, count: usize, bound: usize, rng: &mut impl Rng) -> FxHashSet<usize> {
    let mut chosen = FxHashSet::with_capacity_and_hasher(count.min(bound), Default::default());
    chosen.insert(first);
    while chosen.len() < count.min(bound) {
        chosen.insert(rng.random_range(0..bound));
    }
    chosen
}
