//! Learns real-time automata from labelled timed strings and event logs.
//!
//! A real-time automaton is a finite automaton whose transitions also depend on the delay since the event before. The
//! default learner searches for the automaton that describes the labels most briefly, so it needs no state count and
//! tolerates wrong labels. The state-merging learner of Verwer, de Weerdt and Witteveen (Benelearn 2007) and its
//! baseline are the other [`Method`]s. Work runs on rayon's current pool.
//!
//! ```
//! use rta_learn::{Budget, Method, Sample, learn};
//!
//! // A request succeeds if its reply comes within 30 seconds.
//! let mut sample = Sample::new();
//! for seconds in 1..60 {
//!     sample.push(Some(seconds <= 30), [("request", 0.0), ("reply", f64::from(seconds))])?;
//! }
//! let rta = learn(&sample, Method::default(), &Budget::default(), |_| {})?.rta;
//! assert!(rta.accepts([("request", 0.0), ("reply", 12.5)]));
//! assert!(!rta.accepts([("request", 0.0), ("reply", 3600.0)]));
//! println!("{}", rta.to_dot());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anneal;
mod automaton;
pub mod benchmark;
mod budget;
mod classify;
mod dot;
mod equivalence;
mod json;
mod learner;
mod merge;
mod minimise;
mod read;
mod sample;

pub use automaton::{InvalidRta, Row, Rta, State};
pub use budget::{Budget, Exhausted};
pub use classify::{Confusion, Outcome};
pub use json::{Model, ModelError, Recipe};
pub use learner::{LearnError, Learned, Method, Progress, learn};
pub use read::{MAX_FILE_BYTES, ReadError, ReadOptions};
pub use sample::{Event, Example, MAX_EVENTS, MAX_STRINGS, MAX_SYMBOLS, Sample, SampleError};
