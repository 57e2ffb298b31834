//! What can go wrong.

use nbw_datasets::container::FileError;

/// Why a network could not be made, trained, run or stored.
#[derive(Debug, thiserror::Error)]
pub enum GnnError {
    /// A setting or an input is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The device is missing or failed.
    #[error("{0}")]
    Device(String),
    /// The loss stopped being a number.
    #[error("training diverged in epoch {0}; try a lower learning rate")]
    Diverged(usize),
    /// The progress callback asked to stop. The finished epochs stand.
    #[error("cancelled")]
    Cancelled,
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

pub(crate) fn check_range(name: &str, value: usize, most: usize) -> Result<(), GnnError> {
    if (1..=most).contains(&value) {
        Ok(())
    } else {
        Err(GnnError::Invalid(format!("{name} must lie between 1 and {most}, but is {value}")))
    }
}
