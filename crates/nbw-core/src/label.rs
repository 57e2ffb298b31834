//! Boolean functions of propositions, for readers and writers of symbolic labels.
//!
//! [`Labels`] turns a list of labels into the [`Alphabet`](crate::Alphabet) of the classes of valuations that they do
//! not tell apart, and [`Formulas`] turns sets of letters back into text. Neither enumerates valuations.
//!
//! Labels and alphabets are both ordered decision diagrams; an alphabet's leaves are its letters. Those leaves are
//! why this is not a BDD library's type: with them, one pass over all labels finds the classes, where Boolean
//! diagrams need an operation for each pair of a label and a class.

mod classes;
mod cover;
mod diagram;
mod partition;

pub(crate) use classes::Classes;
pub use cover::{Branch, Cube, Formula, Formulas};
pub use diagram::{Label, Labels};

/// The most propositions of an alphabet.
pub const MAX_PROPOSITIONS: usize = 1024;
/// The most letters of an alphabet.
pub const MAX_LETTERS: usize = 1 << 20;
/// The most decision-diagram nodes, with their memos, for the labels of one automaton.
pub const MAX_DIAGRAM_SIZE: usize = 1 << 22;
