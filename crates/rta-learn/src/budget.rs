//! Limits on learning.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// What one call may spend. The default is 60 seconds.
#[derive(Clone, Debug)]
pub struct Budget {
    time: Duration,
    cancelled: Option<Arc<AtomicBool>>,
}

/// Why a [`Budget`] ended a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exhausted {
    /// The time limit passed.
    #[error("out of time")]
    Time,
    /// The cancellation flag was set.
    #[error("cancelled")]
    Cancelled,
}

impl Default for Budget {
    fn default() -> Self {
        Self::time(Duration::from_secs(60))
    }
}

impl Budget {
    /// This much wall-clock time for each call.
    pub fn time(time: Duration) -> Self {
        Self { time, cancelled: None }
    }

    /// Stops a call soon after `flag` is set.
    pub fn with_cancellation(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: Some(flag), ..self }
    }

    pub(crate) fn start(&self) -> Clock<'_> {
        Clock { started: Instant::now(), time: self.time, cancelled: self.cancelled.as_deref() }
    }
}

/// A [`Budget`] that is being spent.
#[derive(Clone, Copy)]
pub(crate) struct Clock<'b> {
    started: Instant,
    time: Duration,
    cancelled: Option<&'b AtomicBool>,
}

impl Clock<'_> {
    pub fn check(self) -> Result<(), Exhausted> {
        if self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Exhausted::Cancelled);
        }
        if self.elapsed() < self.time { Ok(()) } else { Err(Exhausted::Time) }
    }

    pub fn elapsed(self) -> Duration {
        self.started.elapsed()
    }

    /// Runs out a little sooner, which leaves time to finish.
    pub fn early(self) -> Self {
        Self { time: self.time - self.time / 10, ..self }
    }
}
