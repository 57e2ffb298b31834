//! Exit codes.

use std::io::{self, ErrorKind};

use nbw_io::WriteError;

use crate::output::note;

pub const HELP: &str = "Exit codes: 0 the property holds everywhere, or the command succeeded; 1 it fails somewhere; \
                        2 an error; 3 it fails nowhere, but a budget ran out.";

/// How a command went. Of several, the last here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Holds,
    Unknown,
    Fails,
    Error,
    Interrupted,
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Holds => 0,
            Self::Fails => 1,
            Self::Error => 2,
            Self::Unknown => 3,
            Self::Interrupted => 130,
        }
    }
}

/// Whether the reader of the output went away.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(WriteError::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

/// Prints `error` and gives its exit code. A closed pipe ends quietly, with the code that a shell shows for SIGPIPE.
pub fn report(error: &anyhow::Error) -> u8 {
    if is_closed_pipe(error) {
        return 141;
    }
    note(format_args!("error: {error:#}"));
    Status::Error.code()
}
