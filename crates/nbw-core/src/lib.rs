//! Nondeterministic Büchi automata over any finite alphabet.
//!
//! An [`Nbw`] is immutable and comes from a [`Builder`]. It reads infinite words, and accepts one if some run on it
//! visits an accepting state again and again. A [`Lasso`] is such a word written down: a prefix, then a cycle for ever.
//!
//! ```
//! use nbw_core::{Alphabet, Builder, Lasso, Letter};
//!
//! // Finitely many `a`: guess the last one.
//! let (a, b) = (Letter::new(0), Letter::new(1));
//! let mut builder = Builder::new(Alphabet::named(["a", "b"])?);
//! let before = builder.add_state(false);
//! let after = builder.add_state(true);
//! builder.add_initial(before);
//! builder.add_edge(before, a, before);
//! builder.add_edge(before, b, before);
//! builder.add_edge(before, b, after);
//! builder.add_edge(after, b, after);
//! let automaton = builder.build()?;
//!
//! assert!(automaton.accepts(&Lasso::new(vec![a, a], vec![b])?));
//! assert!(!automaton.accepts(&Lasso::new(vec![], vec![a, b])?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alphabet;
mod automaton;
mod bisimulation;
mod budget;
mod builder;
mod components;
mod ids;
mod join;
pub mod label;
mod lasso;
mod membership;
mod product;
mod prune;
mod reduce;
mod simulation;
#[cfg(feature = "proptest")]
pub mod strategy;

pub use alphabet::{Alphabet, AlphabetError};
pub use automaton::{Edge, Move, Nbw};
pub use bisimulation::{bisimulation_classes, bisimulation_quotient};
pub use budget::{Budget, Exhausted, Meter, Reservation};
pub use builder::{BuildError, Builder};
pub use components::Components;
pub use ids::{Letter, StateId};
pub use join::Join;
pub use lasso::{EmptyCycle, Lasso};
pub use product::{intersection, union};
pub use reduce::{reduce, reduce_forward, reduce_within};
pub use simulation::{Simulation, set_bits};
