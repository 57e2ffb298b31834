//! The text format of the paper's authors, and Abbadingo's, which is the same without delays.

use super::values::{self, shown};
use super::{ReadError, ReadOptions, at};
use crate::sample::has_room;
use crate::{MAX_EVENTS, MAX_STRINGS, Sample};

/// The line `count alphabet-size`.
#[derive(Clone, Copy)]
pub struct Header {
    strings: usize,
    symbols: usize,
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split_whitespace().map(str::parse);
        let header = Self { strings: numbers.next()?.ok()?, symbols: numbers.next()?.ok()? };
        numbers.next().is_none().then_some(header)
    }
}

/// Parses the lines below the header.
pub fn parse(header: Header, header_line: u64, body: &str, options: &ReadOptions) -> Result<Sample, ReadError> {
    has_room(header.strings.saturating_sub(1), MAX_STRINGS, "strings").map_err(at(header_line))?;
    // Storing the events up to the limit would take a gigabyte.
    if body.len() > 2 * MAX_EVENTS {
        let lengths = body
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.split_whitespace().nth(1)?.parse().ok());
        has_room(lengths.fold(0, usize::saturating_add).saturating_sub(1), MAX_EVENTS, "events")
            .map_err(at(header_line))?;
    }
    let (mut sample, mut is_timed) = (Sample::new(), None);
    for (line, text) in (header_line + 1..).zip(body.lines()) {
        let words: Vec<_> = text.split_whitespace().collect();
        if words.first().is_none_or(|first| first.starts_with('#')) {
            continue;
        }
        add_string(&mut sample, line, &words, &mut is_timed, options).map_err(at(line))?;
        if sample.symbols().len() > header.symbols {
            return Err(at(line)(format!("there are more symbols than the {} of the header", header.symbols)));
        }
    }
    if sample.len() != header.strings {
        return Err(at(header_line)(format!(
            "the header counts {} strings, but {} follow",
            header.strings,
            sample.len()
        )));
    }
    Ok(sample)
}

/// The first string with an event settles `is_timed` for the file.
fn add_string(
    sample: &mut Sample,
    line: u64,
    words: &[&str],
    is_timed: &mut Option<bool>,
    options: &ReadOptions,
) -> Result<(), String> {
    let [label, length, rest @ ..] = words else { return Err("a string needs a label and a length".to_owned()) };
    let label = match *label {
        "-1" | "?" => None,
        text => values::label(text, options)?,
    };
    let length: usize = length.parse().map_err(|_| format!("the length {} is not a whole number", shown(length)))?;
    let has_delays = length > 0 && *is_timed.get_or_insert(rest.len() != length);
    let width = 1 + usize::from(has_delays);
    if length.checked_mul(width) != Some(rest.len()) {
        let kind = if has_delays { "symbols with delays" } else { "symbols" };
        return Err(format!("the length promises {length} {kind}, but {} values follow", rest.len()));
    }
    let delay = |event: &[&str]| {
        event.get(1).filter(|_| !options.untimed).map_or(Ok(0.0), |text| values::delay(text, options.decimal_comma))
    };
    let delays: Vec<_> = rest.chunks(width).map(delay).collect::<Result<_, _>>()?;
    let symbols = rest.iter().step_by(width).copied();
    sample.push_from(line, None, label, symbols.zip(delays)).map_err(|error| error.to_string())
}
