//! What can go wrong in reading and writing.

use std::io;

use nbw_core::{AlphabetError, BuildError, Exhausted};

/// Why an automaton could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The input could not be opened or read.
    #[error("{file}: {cause}")]
    Io {
        /// The name of the input.
        file: String,
        /// The system's error.
        cause: io::Error,
    },
    /// The text is no automaton, or is past a [limit](crate::limits).
    #[error("{file}:{line}:{column}: {cause}")]
    Invalid {
        /// The name of the input.
        file: String,
        /// The line, from 1.
        line: usize,
        /// The character in the line, from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The budget ran out.
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// Why an automaton could not be written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The output failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A label's formula is past a [limit](crate::limits).
    #[error(transparent)]
    Labels(#[from] AlphabetError),
}

/// Why a parser or a conversion stopped, before the file and line are known.
#[derive(Debug)]
pub(crate) enum Fault {
    /// `at` counts bytes from the start of the automaton's text.
    Invalid {
        at: usize,
        cause: Box<str>,
    },
    /// The text ended inside an automaton.
    Truncated {
        at: usize,
        cause: &'static str,
    },
    /// `--ABORT--`, which ends before `resume`.
    Aborted {
        resume: usize,
    },
    Exhausted(Exhausted),
}

impl Fault {
    #[cold]
    pub fn at(at: usize, cause: impl Into<String>) -> Self {
        Self::Invalid { at, cause: cause.into().into() }
    }

    #[cold]
    pub fn too_many(at: usize, what: &'static str, limit: usize) -> Self {
        Self::at(at, AlphabetError::TooLarge { what, limit }.to_string())
    }
}

impl From<Exhausted> for Fault {
    fn from(exhausted: Exhausted) -> Self {
        Self::Exhausted(exhausted)
    }
}

impl From<AlphabetError> for Fault {
    fn from(error: AlphabetError) -> Self {
        match error {
            AlphabetError::Exhausted(exhausted) => Self::Exhausted(exhausted),
            error => Self::at(0, error.to_string()),
        }
    }
}

impl From<BuildError> for Fault {
    fn from(error: BuildError) -> Self {
        Self::at(0, error.to_string())
    }
}

/// The start of `text`, short and printable enough for a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(&text[..text.len().min(160)]);
    let shown: String =
        text.chars().take(40).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect();
    format!("`{shown}{}`", if text.chars().count() > 40 { "…" } else { "" })
}
