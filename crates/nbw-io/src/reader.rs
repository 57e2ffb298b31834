//! Streams of automata from files, pipes and strings.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::time::Instant;

use memchr::memmem;
use nbw_core::{Budget, Exhausted, Nbw};

use crate::error::Fault;
use crate::limits::MAX_BYTES;
use crate::parsed::{Content, Parsed, Place};
use crate::{ReadError, ba, hoa};

const END: &[u8] = b"--END--";
const READ_SIZE: usize = 1 << 16;

/// An automaton, with the `name:` that its file gives it.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name, if there is one.
    pub name: Option<String>,
    /// The automaton.
    pub automaton: Nbw,
}

/// Reads every automaton of a file.
pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Entry>, ReadError> {
    Reader::open(path)?.all()
}

/// Reads a file that holds exactly one automaton.
pub fn read_one(path: impl AsRef<Path>) -> Result<Nbw, ReadError> {
    Reader::open(path)?.only()?.into_nbw(&Budget::default())
}

/// [`read_all`] for text in memory.
pub fn parse_all(text: &str) -> Result<Vec<Entry>, ReadError> {
    Reader::new("<text>", text.as_bytes()).all()
}

/// [`read_one`] for text in memory.
pub fn parse_one(text: &str) -> Result<Nbw, ReadError> {
    Reader::new("<text>", text.as_bytes()).only()?.into_nbw(&Budget::default())
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Start,
    Hoa,
    /// After a fault, before the next `HOA:`.
    Recovering,
    Done,
}

/// Yields the automata of an input as they arrive. After a bad HOA automaton it goes on with the next.
///
/// An input with no automaton yields an error.
pub struct Reader<R> {
    input: R,
    budget: Budget,
    /// `buffer[start..complete]` is unread and ends with an `--END--` or with the input; up to `filled` has arrived.
    buffer: Vec<u8>,
    start: usize,
    complete: usize,
    filled: usize,
    ended: bool,
    place: Place,
    stage: Stage,
    yielded: bool,
}

impl Reader<File> {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let file = path.as_ref().display().to_string();
        match File::open(path) {
            Ok(input) => Ok(Self::new(&file, input)),
            Err(cause) => Err(ReadError::Io { file, cause }),
        }
    }
}

impl<R: Read> Reader<R> {
    /// Reads from `input`, which needs no buffer. Errors call it `file`.
    pub fn new(file: &str, input: R) -> Self {
        let place = Place { file: file.into(), line: 1, column: 1 };
        let (budget, buffer) = (Budget::default(), Vec::new());
        Self {
            input,
            budget,
            buffer,
            start: 0,
            complete: 0,
            filled: 0,
            ended: false,
            place,
            stage: Stage::Start,
            yielded: false,
        }
    }

    /// Limits the parsing of each automaton. One that passes the limit fails in [`Parsed::into_nbw`].
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The input's only automaton.
    pub fn only(mut self) -> Result<Parsed, ReadError> {
        let first = self.next().unwrap_or_else(|| Err(self.place.error("no automaton is left")))?;
        match self.next().transpose()? {
            Some(second) => Err(second.start.error("a second automaton starts here, but one was expected")),
            None => Ok(first),
        }
    }

    fn all(self) -> Result<Vec<Entry>, ReadError> {
        let finish = |mut parsed: Parsed| {
            Ok(Entry { name: parsed.name.take(), automaton: parsed.into_nbw(&Budget::default())? })
        };
        self.map(|parsed| finish(parsed?)).collect()
    }

    fn text(&self) -> &[u8] {
        &self.buffer[self.start..self.complete]
    }

    fn consume(&mut self, bytes: usize) {
        self.place.advance(&self.buffer[self.start..][..bytes]);
        self.start += bytes;
    }

    /// Reads until another `--END--` has arrived, or the input ends.
    fn extend(&mut self) -> Result<(), ReadError> {
        self.buffer.copy_within(self.start..self.filled, 0);
        (self.complete, self.filled, self.start) = (self.complete - self.start, self.filled - self.start, 0);
        while !self.ended {
            if self.filled > MAX_BYTES {
                self.stage = Stage::Done;
                return Err(self.place.error(format!("more than the limit of {MAX_BYTES} bytes for one automaton")));
            }
            self.buffer.resize(self.buffer.len().max(self.filled + READ_SIZE), 0);
            let searched = self.filled.saturating_sub(END.len()).max(self.complete);
            match self.input.read(&mut self.buffer[self.filled..]) {
                Ok(count) => (self.filled, self.ended) = (self.filled + count, count == 0),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => {
                    self.stage = Stage::Done;
                    return Err(ReadError::Io { file: self.place.file.to_string(), cause });
                }
            }
            let fresh = &self.buffer[searched..self.filled];
            if let Some(end) = memmem::find_iter(fresh, END).last() {
                self.complete = searched + end + END.len();
                return Ok(());
            }
        }
        self.complete = self.filled;
        Ok(())
    }

    /// Each try parses from the start, so a long text has to double for the total to stay linear.
    fn extend_for_another_try(&mut self) -> Result<(), ReadError> {
        let tried = self.text().len();
        self.extend()?;
        while tried > READ_SIZE && self.text().len() < 2 * tried && !self.ended {
            self.extend()?;
        }
        Ok(())
    }

    fn next_parsed(&mut self) -> Result<Option<Parsed>, ReadError> {
        loop {
            match self.stage {
                Stage::Done => return Ok(None),
                _ if self.text().is_empty() && !self.ended => self.extend()?,
                Stage::Start => {
                    if let Some(parsed) = self.recognise()? {
                        return Ok(Some(parsed));
                    }
                }
                Stage::Recovering => {
                    let header = hoa::next_header(self.text());
                    self.consume(header.unwrap_or(self.text().len()));
                    self.stage = if header.is_some() {
                        Stage::Hoa
                    } else if self.ended {
                        Stage::Done
                    } else {
                        Stage::Recovering
                    };
                }
                Stage::Hoa => {
                    if let Some(parsed) = self.parse_hoa()? {
                        return Ok(Some(parsed));
                    }
                }
            }
        }
    }

    /// Moves to the first HOA header, or else parses the whole input as BA.
    fn recognise(&mut self) -> Result<Option<Parsed>, ReadError> {
        self.start += hoa::byte_order_mark(self.text());
        if let Some(header) = hoa::first_header(self.text()) {
            self.consume(header);
            self.stage = Stage::Hoa;
            return Ok(None);
        }
        while !self.ended {
            self.extend()?;
        }
        self.stage = Stage::Done;
        let began = Instant::now();
        let content = match ba::parse(self.text(), &self.budget.meter()) {
            Ok(automaton) => Ok(Content::Ba(automaton)),
            Err(fault) => Err(self.located(fault)?),
        };
        Ok(Some(Parsed { name: None, content, start: self.place.clone(), time: began.elapsed() }))
    }

    /// `None` if it only changed the stage, read on or skipped an aborted automaton.
    fn parse_hoa(&mut self) -> Result<Option<Parsed>, ReadError> {
        self.consume(hoa::blank(self.text()));
        if self.text().is_empty() {
            self.stage = if self.ended { Stage::Done } else { Stage::Hoa };
            return Ok(None);
        }
        let (began, start, mut name) = (Instant::now(), self.place.clone(), None);
        let content = match hoa::parse(self.text(), &mut name, &self.budget.meter()) {
            Ok((syntax, length)) => {
                self.consume(length);
                Ok(Content::Hoa(syntax))
            }
            Err(Fault::Truncated { .. }) if !self.ended => return self.extend_for_another_try().map(|()| None),
            Err(Fault::Aborted { resume }) => {
                self.consume(resume);
                return Ok(None);
            }
            Err(fault) => {
                // What is never closed has the rest of the input inside it.
                self.stage = if matches!(fault, Fault::Truncated { .. }) { Stage::Done } else { Stage::Recovering };
                let before = self.start;
                let located = self.located(fault);
                // Recovery must not find this automaton's own header again.
                self.consume(usize::from(self.start == before));
                Err(located?)
            }
        };
        Ok(Some(Parsed { name, content, start, time: began.elapsed() }))
    }

    /// Moves to the fault and makes it an error, unless it is only that the budget ran out.
    fn located(&mut self, fault: Fault) -> Result<Exhausted, ReadError> {
        let (at, cause) = match fault {
            Fault::Exhausted(exhausted) => return Ok(exhausted),
            Fault::Invalid { at, cause } => (at, cause.into_string()),
            Fault::Truncated { at, cause } => (at, cause.to_owned()),
            Fault::Aborted { .. } => unreachable!("an aborted automaton is skipped"),
        };
        self.consume(at);
        Err(self.place.error(cause))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Parsed, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.next_parsed().transpose();
        let is_first = !std::mem::replace(&mut self.yielded, true);
        item.or_else(|| is_first.then(|| Err(self.place.error("the input holds no complete automaton"))))
    }
}
