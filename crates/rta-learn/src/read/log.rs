//! Event logs in CSV: a row for each event, with the rows of different cases in any interleaving.

use csv::{ReaderBuilder, StringRecord};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::values::{self, Timestamp, shown};
use super::{ReadError, ReadOptions, at};
use crate::sample::has_room;
use crate::{MAX_EVENTS, MAX_STRINGS, MAX_SYMBOLS, Sample, SampleError};

// The usual names of each column, best first, in the form of `plain`. Those with "concept" come from XES.
const CASE: &[&str] = &["case", "caseid", "caseconceptname", "trace", "traceid"];
const EVENT: &[&str] = &["event", "activity", "symbol", "eventname", "activityname", "conceptname"];
const DELAY: &[&str] = &["delay"];
const TIMESTAMP: &[&str] = &["timestamp", "timetimestamp", "datetime", "time"];
const LABEL: &[&str] = &["label", "caselabel", "class"];

#[derive(Clone, Copy)]
enum Time {
    Delay(usize),
    Timestamp(usize),
    Ignored,
}

/// The separator, and where the columns are.
pub struct Header {
    separator: u8,
    width: usize,
    case: usize,
    event: usize,
    time: Time,
    label: Option<usize>,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// A column's name without case, spaces and punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column called `given`, which must exist, or else one with a usual name.
fn column(names: &[String], given: Option<&String>, usual: &[&str]) -> Result<Option<usize>, String> {
    let find = |wanted: &str| {
        let mut matches = (0..names.len()).filter(|&index| names[index] == plain(wanted));
        match (matches.next(), matches.next()) {
            (_, Some(_)) => Err(format!("two columns are called {}", shown(wanted))),
            (index, None) => Ok(index),
        }
    };
    match given {
        Some(name) => find(name)?.map(Some).ok_or_else(|| format!("no column is called {}", shown(name))),
        None => usual.iter().find_map(|name| find(name).transpose()).transpose(),
    }
}

impl Header {
    /// `None` if the line does not look like a header, and an error if it is an incomplete one.
    pub fn parse(line: &str, options: &ReadOptions) -> Option<Result<Self, String>> {
        let given = [&options.case_column, &options.event_column].map(|name| name.as_deref().map(plain));
        let is_known = |name: &String| {
            [CASE, EVENT, DELAY, TIMESTAMP, LABEL].iter().any(|usual| usual.contains(&name.as_str()))
                || given.iter().flatten().any(|given| given == name)
        };
        let readings = b",;\t|".iter().filter_map(|&separator| {
            let names: Vec<_> = reader(line, separator).records().next()?.ok()?.iter().map(plain).collect();
            (names.len() > 1 && names.iter().any(is_known)).then(|| Self::new(separator, &names, options))
        });
        readings.min_by_key(Result::is_err)
    }

    fn new(separator: u8, names: &[String], options: &ReadOptions) -> Result<Self, String> {
        let missing = |what: &str| format!("the header has no {what} column; name it with --{what}-column");
        let case = column(names, options.case_column.as_ref(), CASE)?.ok_or_else(|| missing("case"))?;
        let event = column(names, options.event_column.as_ref(), EVENT)?.ok_or_else(|| missing("event"))?;
        let time = if options.untimed {
            Time::Ignored
        } else if options.timestamp_column.is_none()
            && let Some(index) = column(names, options.delay_column.as_ref(), DELAY)?
        {
            Time::Delay(index)
        } else {
            let index = column(names, options.timestamp_column.as_ref(), TIMESTAMP)?;
            Time::Timestamp(index.ok_or_else(|| missing("timestamp") + " or --delay-column, or give --untimed")?)
        };
        let label = column(names, options.label_column.as_ref(), LABEL)?;
        Ok(Self { separator, width: names.len(), case, event, time, label })
    }
}

#[derive(Default)]
struct Case {
    line: u64,
    events: Vec<(usize, f64)>,
    /// Each with its line.
    label: Option<(bool, u64)>,
    latest: Option<(Timestamp, u64)>,
}

#[derive(Default)]
struct Log {
    cases: IndexMap<String, Case>,
    symbols: IndexSet<String>,
    events: usize,
    /// The decimal mark of the first number that has one.
    mark: Option<char>,
    /// How many timestamps are both a number and a date, and the first one's line and pattern.
    dates: Option<(usize, u64, &'static str)>,
}

/// Parses the rows below the header.
pub fn parse(header: &Header, header_line: u64, body: &str, options: &ReadOptions) -> Result<Sample, ReadError> {
    if body.bytes().filter(|&byte| byte == b'\n').count() >= MAX_STRINGS {
        check_size(header, body).map_err(at(header_line))?;
    }
    let (mut reader, mut record, mut log) = (reader(body, header.separator), StringRecord::new(), Log::default());
    let (mut line, mut start) = (header_line + 1, 0);
    while reader.read_record(&mut record).map_err(at(line))? {
        // The reader's own line numbers are those of the blank lines before a row.
        let end = reader.position().byte() as usize;
        let row = body[start..end].trim_start_matches('\n');
        line += (end - start - row.len()) as u64;
        if row.trim_end().contains('\n') && !has_whole_quotes(row, header.separator) {
            return Err(at(line)("a quote is never closed"));
        }
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            log.add_row(header, &record, line, options).map_err(at(line))?;
        }
        line += row.matches('\n').count() as u64;
        start = end;
    }
    // A counter passes through such numbers now and then, but does not keep to them.
    if let Some((count, line, pattern)) = log.dates
        && 2 * count > log.events
    {
        return Err(at(line)(format!(
            "the timestamps may be dates or numbers; give --time-format '{pattern}', or add .0"
        )));
    }
    let mut sample = Sample::new();
    for (name, Case { line, events, label, .. }) in log.cases {
        let events = events.into_iter().map(|(symbol, delay)| (log.symbols[symbol].as_str(), delay));
        sample.push_from(line, Some(&name), label.map(|label| label.0), events).map_err(at(line))?;
    }
    Ok(sample)
}

/// Counts a long log's events and cases, since storing them up to the limits would take gigabytes.
fn check_size(header: &Header, body: &str) -> Result<(), SampleError> {
    let (mut reader, mut record) = (reader(body, header.separator), StringRecord::new());
    let (mut cases, mut events) = (FxHashSet::default(), 0);
    while reader.read_record(&mut record).unwrap_or(false) {
        if let Some(case) = record.get(header.case).map(str::trim).filter(|case| !case.is_empty()) {
            cases.insert(xxhash_rust::xxh3::xxh3_64(case.as_bytes()));
            has_room(cases.len() - 1, MAX_STRINGS, "strings").and(has_room(events, MAX_EVENTS, "events"))?;
            events += 1;
        }
    }
    Ok(())
}

/// Whether each quote in `row` opens a cell, closes one, or is doubled. A stray one would swallow the rows after it.
fn has_whole_quotes(row: &str, separator: u8) -> bool {
    let parts: Vec<_> = row.trim_end().split('"').collect();
    let ends_cell = |after: &&str| after.trim_start_matches(' ').bytes().next().is_none_or(|byte| byte == separator);
    parts.len() % 2 == 1 && parts.iter().skip(2).step_by(2).all(ends_cell)
}

impl Log {
    fn add_row(&mut self, header: &Header, row: &StringRecord, line: u64, options: &ReadOptions) -> Result<(), String> {
        if row.iter().skip(header.width).any(|cell| !cell.trim().is_empty()) {
            return Err(format!("the row has {} cells, but the header has {}", row.len(), header.width));
        }
        let cell = |index: usize| row.get(index).map(str::trim).filter(|text| !text.is_empty());
        let required = |index: usize, what: &str| cell(index).ok_or_else(|| format!("the row has no {what}"));
        let (name, symbol) = (required(header.case, "case")?, required(header.event, "event")?);
        let symbol = self.symbols.get_index_of(symbol).unwrap_or_else(|| self.symbols.insert_full(symbol.to_owned()).0);
        let index = self.cases.get_index_of(name);
        let index =
            index.unwrap_or_else(|| self.cases.insert_full(name.to_owned(), Case { line, ..Case::default() }).0);
        has_room(symbol, MAX_SYMBOLS, "distinct symbols").map_err(|error| error.to_string())?;
        if let Time::Delay(column) | Time::Timestamp(column) = header.time
            && let Some(mark) = cell(column).and_then(|text| text.chars().find(|mark| matches!(mark, '.' | ',')))
            && *self.mark.get_or_insert(mark) != mark
        {
            return Err(
                "the times have both points and commas, so one of them may part thousands; use one decimal mark"
                    .to_owned(),
            );
        }
        let case = &mut self.cases[index];
        let delay = match header.time {
            Time::Delay(index) => values::delay(required(index, "delay")?, options.decimal_comma)?,
            Time::Timestamp(index) => {
                let text = required(index, "timestamp")?;
                if let Some(pattern) = Timestamp::date_pattern(text).filter(|_| options.time_format.is_none()) {
                    self.dates.get_or_insert((0, line, pattern)).0 += 1;
                }
                case.advance(Timestamp::parse(text, options)?, line)?
            }
            Time::Ignored => 0.0,
        };
        case.events.push((symbol, delay));
        self.events += 1;
        header.label.and_then(cell).map_or(Ok(()), |text| case.set_label(text, line, options))
    }
}

impl Case {
    /// The delay of an event at `time`. A case's first event has none.
    fn advance(&mut self, time: Timestamp, line: u64) -> Result<f64, String> {
        self.latest.replace((time, line)).map_or(Ok(0.0), |(earlier, line)| time.since(earlier, line))
    }

    fn set_label(&mut self, text: &str, line: u64, options: &ReadOptions) -> Result<(), String> {
        let Some(label) = values::label(text, options)? else { return Ok(()) };
        match *self.label.get_or_insert((label, line)) {
            (first, line) if first != label => Err(format!("the case has the opposite label on line {line}")),
            _ => Ok(()),
        }
    }
}
