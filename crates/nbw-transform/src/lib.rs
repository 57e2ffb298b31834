//! The nine transformations of Stammet et al., which grow a Büchi automaton without changing whether it is universal.
//!
//! Four keep the language. Three only add words, so they suit universal automata, and two only remove words, so they
//! suit the others. A [`Step`] is a [`Transformation`] with its parameters, and [`Labelled`] refuses one that might
//! change its class.
//!
//! ```
//! use nbw_transform::nbw_core::{Alphabet, Nbw, StateId};
//! use nbw_transform::rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
//! use nbw_transform::{Class, Labelled, Step, Weights, grow};
//!
//! let base = Labelled::new(Nbw::universal(Alphabet::binary("p")), Class::Universal);
//! assert_eq!(base.apply(&Step::SplitLoop(StateId::new(0)))?.automaton().state_count(), 2);
//! assert!(base.apply(&Step::RemoveAcceptance(StateId::new(0))).is_err());
//!
//! let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
//! assert!(grow(&base, 30, &Weights::default(), &mut rng)?.automaton().state_count() >= 30);
//! # Ok::<(), nbw_transform::TransformError>(())
//! ```

mod growth;
mod preserving;
mod random;
mod step;

pub use growth::{Class, Labelled, Weights, grow, growth};
pub use preserving::duplicate_transition_as_printed;
pub use step::{Step, TransformError, Transformation};
pub use {nbw_core, rand};
