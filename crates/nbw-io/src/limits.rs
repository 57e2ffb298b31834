//! The sizes past which input is refused.

pub use nbw_core::label::{MAX_DIAGRAM_SIZE, MAX_LETTERS, MAX_PROPOSITIONS};

/// The most bytes of text for one automaton.
pub const MAX_BYTES: usize = 250_000_000;
/// The most states, before and after acceptance is converted.
pub const MAX_STATES: usize = 4_000_000;
/// The most edges, counting one for each letter of a label.
pub const MAX_EDGES: usize = 16_000_000;
/// The most propositions with implicit labels, which take an edge for each valuation.
pub const MAX_IMPLICIT_PROPOSITIONS: usize = 16;
/// The most acceptance sets.
pub const MAX_ACCEPTANCE_SETS: usize = 64;
/// The most terms of an acceptance condition in disjunctive normal form. Streett acceptance with `k` pairs has `2^k`.
pub const MAX_ACCEPTANCE_TERMS: usize = 4096;
/// The most parentheses and operators that are open at once in a label or a condition.
pub const MAX_NESTING: usize = 4_000_000;
