//! Timed strings and their labels.

use indexmap::IndexSet;

/// The most events that a [`Sample`] holds.
pub const MAX_EVENTS: usize = 50_000_000;
/// The most strings that a [`Sample`] holds.
pub const MAX_STRINGS: usize = 10_000_000;
/// The most distinct symbols of a [`Sample`] or an automaton.
pub const MAX_SYMBOLS: usize = 10_000;

/// A symbol, and the time since the event before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// An index into [`Sample::symbols`].
    pub symbol: u32,
    /// Finite and not negative.
    pub delay: f64,
}

/// One timed string of a [`Sample`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example<'s> {
    /// The events in order.
    pub events: &'s [Event],
    /// Whether the string is to be accepted, if that is known.
    pub label: Option<bool>,
    /// The line on which the string starts in its file, or else its position in the sample. Counted from 1.
    pub line: u64,
    /// The name of its case in an event log.
    pub case: Option<&'s str>,
}

/// Why a string was not added to a [`Sample`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum SampleError {
    /// A delay is negative, infinite or not a number.
    #[error("a delay must be finite and not negative, but is {0}")]
    Delay(f64),
    /// The sample would pass a size limit.
    #[error("a sample holds at most {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    end: usize,
    label: Option<bool>,
    line: u64,
    case: Option<Box<str>>,
}

/// Timed strings, each with or without a label.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    symbols: IndexSet<String, rustc_hash::FxBuildHasher>,
    events: Vec<Event>,
    entries: Vec<Entry>,
}

impl Sample {
    /// A sample without strings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a string of symbols and their delays. After an error the sample is as it was.
    pub fn push<'a>(
        &mut self,
        label: Option<bool>,
        events: impl IntoIterator<Item = (&'a str, f64)>,
    ) -> Result<(), SampleError> {
        self.push_from(self.len() as u64 + 1, None, label, events)
    }

    pub(crate) fn push_from<'a>(
        &mut self,
        line: u64,
        case: Option<&str>,
        label: Option<bool>,
        events: impl IntoIterator<Item = (&'a str, f64)>,
    ) -> Result<(), SampleError> {
        has_room(self.len(), MAX_STRINGS, "strings")?;
        let (symbols_before, events_before) = (self.symbols.len(), self.events.len());
        if let Err(error) = events.into_iter().try_for_each(|(symbol, delay)| self.push_event(symbol, delay)) {
            self.symbols.truncate(symbols_before);
            self.events.truncate(events_before);
            return Err(error);
        }
        self.entries.push(Entry { end: self.events.len(), label, line, case: case.map(Box::from) });
        Ok(())
    }

    fn push_event(&mut self, symbol: &str, delay: f64) -> Result<(), SampleError> {
        if !(delay >= 0.0 && delay.is_finite()) {
            return Err(SampleError::Delay(delay));
        }
        has_room(self.events.len(), MAX_EVENTS, "events")?;
        let symbol = match self.symbols.get_index_of(symbol) {
            Some(index) => index,
            None => {
                has_room(self.symbols.len(), MAX_SYMBOLS, "distinct symbols")?;
                self.symbols.insert_full(symbol.to_owned()).0
            }
        };
        // Adding zero turns -0 into 0, which would otherwise sort before it.
        self.events.push(Event { symbol: symbol as u32, delay: delay + 0.0 });
        Ok(())
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The symbols, in the order of their first occurrence.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = &str> {
        self.symbols.iter().map(String::as_str)
    }

    /// The events of all strings, one string after the other.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The strings in order.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = Example<'_>> {
        (0..self.len()).map(|index| self.example(index))
    }

    pub(crate) fn example(&self, index: usize) -> Example<'_> {
        let start = index.checked_sub(1).map_or(0, |previous| self.entries[previous].end);
        let Entry { end, label, line, case } = &self.entries[index];
        Example { events: &self.events[start..*end], label: *label, line: *line, case: case.as_deref() }
    }
}

pub(crate) fn has_room(count: usize, limit: usize, what: &'static str) -> Result<(), SampleError> {
    if count < limit { Ok(()) } else { Err(SampleError::TooLarge { what, limit }) }
}
