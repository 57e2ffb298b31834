//! Limits on long computations.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Steps between two looks at the clock: some tens of microseconds.
const CLOCK_INTERVAL: u64 = 20_000;

/// What one call may spend. The default is no limit on time, and 2 GB of memory.
#[derive(Clone, Debug)]
pub struct Budget {
    time: Option<Duration>,
    started: Option<Instant>,
    memory: usize,
    steps: u64,
    cancelled: Option<Arc<AtomicBool>>,
}

/// The part of a [`Budget`] that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exhausted {
    /// The time limit passed.
    #[error("out of time")]
    Time,
    /// The computation needs more memory than it may take.
    #[error("out of memory")]
    Memory,
    /// The step limit was reached.
    #[error("out of steps")]
    Steps,
    /// The cancellation flag was set.
    #[error("cancelled")]
    Cancelled,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: None, started: None, memory: 2_000_000_000, steps: u64::MAX, cancelled: None }
    }
}

impl Budget {
    /// This many seconds for each call.
    pub fn seconds(seconds: u64) -> Self {
        Self::default().with_time(Duration::from_secs(seconds))
    }

    /// Limits the wall-clock time of each call.
    pub fn with_time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Limits the bytes that a call holds at once, beyond its arguments. A quarter is left to the allocator.
    pub fn with_memory(self, bytes: usize) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Limits the work of each call. A step takes in the order of a nanosecond; unlike time, the count is the same on
    /// every machine.
    pub fn with_steps(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    /// Stops a call soon after `flag` is set.
    pub fn with_cancellation(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: Some(flag), ..self }
    }

    /// Counts the time from `start` instead of from the beginning of each call, so that several calls share it.
    pub fn started_at(self, start: Instant) -> Self {
        Self { started: Some(start), ..self }
    }

    /// Begins to spend the budget.
    pub fn meter(&self) -> Meter {
        Meter {
            deadline: self.time.and_then(|time| self.started.unwrap_or_else(Instant::now).checked_add(time)),
            cancelled: self.cancelled.clone(),
            steps: Cell::new(0),
            step_limit: Cell::new(self.steps),
            next_check: Cell::new(0),
            // The allocator holds more than it hands out.
            free_memory: Cell::new(self.memory / 4 * 3),
        }
    }
}

/// A [`Budget`] that is being spent. Algorithms report their work to it.
#[derive(Debug)]
pub struct Meter {
    deadline: Option<Instant>,
    cancelled: Option<Arc<AtomicBool>>,
    steps: Cell<u64>,
    step_limit: Cell<u64>,
    next_check: Cell<u64>,
    free_memory: Cell<usize>,
}

impl Meter {
    /// A meter that never runs out, for work that takes about as much time and memory as its input.
    pub fn unlimited() -> Self {
        Budget::default().with_memory(usize::MAX).meter()
    }

    /// Records `steps` of work.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Exhausted> {
        self.steps.set(self.steps.get().saturating_add(steps as u64));
        if self.steps.get() < self.next_check.get() { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&self) -> Result<(), Exhausted> {
        if self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Exhausted::Cancelled);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Exhausted::Time);
        }
        if self.steps.get() > self.step_limit.get() {
            return Err(Exhausted::Steps);
        }
        self.next_check.set(self.steps.get().saturating_add(CLOCK_INTERVAL).min(self.step_limit.get()));
        Ok(())
    }

    /// The steps recorded so far.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    /// Runs `work` with at most `steps` more steps, and gives `None` if they were not enough.
    pub fn attempt<T>(&self, steps: u64, work: impl FnOnce() -> Result<T, Exhausted>) -> Result<Option<T>, Exhausted> {
        let outer_limit = self.step_limit.get();
        self.step_limit.set(outer_limit.min(self.steps().saturating_add(steps)));
        self.next_check.set(self.next_check.get().min(self.step_limit.get()));
        let result = work();
        self.step_limit.set(outer_limit);
        match result {
            Err(Exhausted::Steps) if self.steps() <= outer_limit => Ok(None),
            result => result.map(Some),
        }
    }

    /// [`Self::attempt`] for work that the caller can do without, so that a lack of memory gives `None` too.
    pub fn optional<T>(&self, steps: u64, work: impl FnOnce() -> Result<T, Exhausted>) -> Result<Option<T>, Exhausted> {
        match self.attempt(steps, work) {
            Err(Exhausted::Memory) => Ok(None),
            result => result,
        }
    }

    /// Takes `bytes` of the memory budget until the reservation is dropped.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation<'_>, Exhausted> {
        let mut reservation = Reservation { meter: self, bytes: 0 };
        reservation.grow(bytes)?;
        Ok(reservation)
    }
}

/// Memory taken from a [`Meter`], and given back on drop.
#[derive(Debug)]
pub struct Reservation<'m> {
    meter: &'m Meter,
    bytes: usize,
}

impl Reservation<'_> {
    /// Takes `bytes` more.
    #[inline]
    pub fn grow(&mut self, bytes: usize) -> Result<(), Exhausted> {
        let free = &self.meter.free_memory;
        free.set(free.get().checked_sub(bytes).ok_or(Exhausted::Memory)?);
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.meter.free_memory.set(self.meter.free_memory.get() + self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_attempt_leaves_the_rest_of_the_budget() {
        let meter = Budget::default().with_steps(100).meter();
        assert_eq!(meter.attempt(10, || meter.spend(20)), Ok(None));
        assert_eq!(meter.attempt(50, || meter.spend(20)), Ok(Some(())));
        assert_eq!(meter.attempt(500, || meter.spend(70)), Err(Exhausted::Steps));
    }

    #[test]
    fn dropped_memory_can_be_reserved_again() {
        let meter = Budget::default().with_memory(100).meter();
        let held = meter.reserve(60).unwrap();
        assert_eq!(meter.reserve(60).err(), Some(Exhausted::Memory));
        drop(held);
        assert!(meter.reserve(60).is_ok());
    }

    #[test]
    fn a_passed_deadline_and_a_set_flag_stop_the_first_step() {
        assert_eq!(Budget::seconds(0).meter().spend(1), Err(Exhausted::Time));
        let budget = Budget::default().with_cancellation(Arc::new(AtomicBool::new(true)));
        assert_eq!(budget.meter().spend(1), Err(Exhausted::Cancelled));
    }
}
