//! Exact decisions about Büchi automata: emptiness, universality, inclusion and equivalence, and complementation.
//!
//! Each question has several methods that take turns, so nothing needs tuning. Every "no" comes with a word that has
//! been replayed on the automata. A call that runs out of its [`Budget`] returns an error and never a guess.
//!
//! ```
//! use nbw_complement::nbw_core::{Alphabet, Builder, Letter};
//! use nbw_complement::{Budget, Universality, universality};
//!
//! // Infinitely many `p`.
//! let mut builder = Builder::new(Alphabet::binary("p"));
//! let states = [builder.add_state(false), builder.add_state(true)];
//! builder.add_initial(states[0]);
//! for source in states {
//!     builder.add_edge(source, Letter::new(0), states[0]);
//!     builder.add_edge(source, Letter::new(1), states[1]);
//! }
//! let automaton = builder.build()?;
//!
//! match universality(&automaton, &Budget::seconds(2))? {
//!     Universality::Universal => unreachable!(),
//!     Universality::Rejects(word) => assert!(!automaton.accepts(&word)),
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod complement;
mod construction;
mod difference;
mod emptiness;
mod inclusion;
mod lassos;
mod paths;
mod prefixes;
mod preparation;
mod product;
mod proved;
mod sets;
mod state_order;
mod table;
mod turns;
mod universality;
mod windows;

pub use complement::{Method, complement, complement_by};
pub use emptiness::accepted_word;
pub use inclusion::{Counterexample, Equivalence, Inclusion, equivalent, included};
pub use nbw_core::{self, Budget, Exhausted};
pub use universality::{Universality, universality};
