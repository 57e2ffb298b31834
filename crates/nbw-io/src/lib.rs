//! Büchi automata as text: HOA and BA in and out, DOT out, and lasso words.
//!
//! The format is recognised by content. Any HOA acceptance condition becomes state-based Büchi acceptance on reading.
//!
//! ```
//! let automaton = nbw_io::parse_one(
//!     r#"HOA: v1  Start: 0  AP: 1 "p"  Acceptance: 1 Fin(0)
//!        --BODY--  State: 0  [0] 0 {0}  [!0] 0  --END--"#,
//! )?;
//! let word = nbw_io::parse_word("p; cycle{!p}", automaton.alphabet())?;
//! assert!(automaton.accepts(&word));
//!
//! nbw_io::write_ba(std::io::stdout(), &automaton)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ba;
mod dot;
mod error;
mod guards;
mod hoa;
pub mod limits;
mod parsed;
mod reader;
mod text;
mod word;

pub use ba::write_ba;
pub use dot::write_dot;
pub use error::{ReadError, WriteError};
pub use hoa::write_hoa;
pub use nbw_core;
pub use parsed::Parsed;
pub use reader::{Entry, Reader, parse_all, parse_one, read_all, read_one};
pub use word::{WordError, format_word, parse_word};
