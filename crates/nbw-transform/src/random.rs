//! Random parameters.

use nbw_core::{Edge, Letter, Nbw, StateId};
use rand::{Rng, RngExt};

use crate::preserving::loop_letters;
use crate::{Step, Transformation};

fn choose<T>(mut options: impl Iterator<Item = T> + Clone, rng: &mut impl Rng) -> Option<T> {
    let count = options.clone().count();
    (count > 0).then(|| options.nth(rng.random_range(0..count)))?
}

impl Transformation {
    /// Draws parameters uniformly, or gives `None` if the transformation has nothing to act on.
    ///
    /// Loops are split and expanded at states that have one, and expanding adds one to three states. A component is
    /// duplicated at a state and letter of a random edge.
    pub fn draw(self, automaton: &Nbw, rng: &mut impl Rng) -> Option<Step> {
        let states = automaton.states();
        let looping = || states.clone().filter(|&state| loop_letters(automaton, state).next().is_some());
        Some(match self {
            Self::AddState => Step::AddState,
            Self::AddTransition => {
                let source = choose(states.clone(), rng)?;
                let letter = Letter::new(rng.random_range(0..automaton.alphabet().letter_count()));
                Step::AddTransition(Edge { source, letter, target: StateId::new(rng.random_range(0..states.len())) })
            }
            Self::MakeAccepting => {
                Step::MakeAccepting(choose(states.filter(|&state| !automaton.is_accepting(state)), rng)?)
            }
            Self::RemoveTransition => Step::RemoveTransition(choose(automaton.edges(), rng)?),
            Self::RemoveAcceptance => {
                Step::RemoveAcceptance(choose(states.filter(|&state| automaton.is_accepting(state)), rng)?)
            }
            Self::SplitLoop => Step::SplitLoop(choose(looping(), rng)?),
            Self::ExpandLoop => {
                let state = choose(looping(), rng)?;
                let copies = 1 + rng.random_range(1..=3usize);
                let row = |_| loop_letters(automaton, state).map(|_| rng.random_range(0..copies)).collect();
                Step::ExpandLoop { state, next: (0..copies).map(row).collect() }
            }
            Self::DuplicateComponent => {
                let Edge { source, letter, .. } = choose(automaton.edges(), rng)?;
                Step::DuplicateComponent { state: source, letter }
            }
            Self::DuplicateTransition => Step::DuplicateTransition(choose(automaton.edges(), rng)?),
        })
    }
}
