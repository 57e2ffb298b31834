//! Labels, delays and timestamps as text.

use std::borrow::Cow;

use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::ReadOptions;

const NANOS: i128 = 1_000_000_000;

/// A value for a message: quoted, escaped and not too long.
pub fn shown(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// `None` if labels are not wanted.
pub fn label(text: &str, options: &ReadOptions) -> Result<Option<bool>, String> {
    let is_any = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(text));
    match &options.positive {
        _ if options.unlabelled => Ok(None),
        Some(positive) => Ok(Some(positive.trim().to_lowercase() == text.to_lowercase())),
        None if is_any("1 1.0 +1 + true t yes y positive pos accept accepted") => Ok(Some(true)),
        None if is_any("0 0.0 - false f no n negative neg reject rejected") => Ok(Some(false)),
        None => Err(format!(
            "the label {} is not 1/0, true/false or yes/no; name the one to accept with --positive",
            shown(text)
        )),
    }
}

/// Writes a decimal comma as a point, unless it could as well part thousands.
fn with_point(text: &str, decimal_comma: bool) -> Result<Cow<'_, str>, String> {
    if decimal_comma && text.contains('.') {
        return Err(format!("{} has a point, but --decimal-comma was given", shown(text)));
    }
    let Some((whole, fraction)) = text.split_once(',') else { return Ok(text.into()) };
    if !decimal_comma && fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
        return Err(format!("the comma in {} is ambiguous; remove it, or give --decimal-comma", shown(text)));
    }
    Ok(format!("{whole}.{fraction}").into())
}

pub fn delay(text: &str, decimal_comma: bool) -> Result<f64, String> {
    match with_point(text, decimal_comma)?.parse::<f64>() {
        Ok(delay) if delay < 0.0 => Err(format!("the delay {} is negative", shown(text))),
        Ok(delay) if delay.is_finite() => Ok(delay),
        _ => Err(format!("the delay {} is not a plain number such as 1250.5", shown(text))),
    }
}

/// Timestamps of different kinds have no known distance.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Local,
    WithOffset,
}

/// A point in time, in billionths of a second or of the log's own unit, so that differences are exact.
#[derive(Clone, Copy)]
pub struct Timestamp {
    nanos: i128,
    kind: Kind,
}

impl Timestamp {
    pub fn parse(text: &str, options: &ReadOptions) -> Result<Self, String> {
        if let Some(pattern) = &options.time_format {
            let fail = |error| format!("the timestamp {} does not fit --time-format: {error}", shown(text));
            return Self::by_pattern(pattern, text).map_err(fail);
        }
        let is_numeric = text.bytes().all(|byte| b"0123456789+-.,eE".contains(&byte));
        let number = if is_numeric { Self::number(&with_point(text, options.decimal_comma)?) } else { None };
        number.or_else(|| Self::iso(text)).ok_or_else(|| {
            format!(
                "the timestamp {} is neither a number nor ISO 8601 (2024-05-31 09:30:00); give its pattern with \
                 --time-format, such as '%d/%m/%Y %H:%M'",
                shown(text)
            )
        })
    }

    /// The pattern by which the number `text` is also a date, such as 20240531.
    pub fn date_pattern(text: &str) -> Option<&'static str> {
        let pattern = match text.len() {
            8 => "%Y%m%d",
            12 => "%Y%m%d%H%M",
            14 => "%Y%m%d%H%M%S",
            _ => return None,
        };
        (matches!(text.get(..2), Some("19" | "20")) && Self::by_pattern(pattern, text).is_ok()).then_some(pattern)
    }

    fn number(text: &str) -> Option<Self> {
        let rough = text.parse::<f64>().ok().filter(|value| value.abs() < 1e28)?;
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let exact = format!("{whole}{fraction:0<9.9}").parse().ok().filter(|_| !text.contains(['e', 'E']));
        Some(Self { nanos: exact.unwrap_or((rough * NANOS as f64).round() as i128), kind: Kind::Number })
    }

    fn iso(text: &str) -> Option<Self> {
        // The name of a zone does not give its offset without a database.
        let pieces = Pieces::parse(text)
            .ok()
            .filter(|pieces| pieces.offset().is_some() || pieces.time_zone_annotation().is_none())?;
        Self::civil(pieces.date().to_datetime(pieces.time().unwrap_or_default()), pieces.to_numeric_offset()).ok()
    }

    fn by_pattern(pattern: &str, text: &str) -> Result<Self, jiff::Error> {
        let parts = strtime::parse(pattern, text)?;
        if let Some(instant) = parts.timestamp() {
            return Ok(Self { nanos: instant.as_nanosecond(), kind: Kind::WithOffset });
        }
        let has_date = parts.year().is_some() || parts.month().is_some() || parts.day().is_some();
        let time = if has_date { parts.to_datetime()? } else { jiff::civil::Date::ZERO.to_datetime(parts.to_time()?) };
        Self::civil(time, parts.offset())
    }

    fn civil(time: jiff::civil::DateTime, offset: Option<Offset>) -> Result<Self, jiff::Error> {
        let nanos = offset.unwrap_or(Offset::UTC).to_timestamp(time)?.as_nanosecond();
        Ok(Self { nanos, kind: if offset.is_some() { Kind::WithOffset } else { Kind::Local } })
    }

    /// The delay since `earlier`, which is on the line `line`.
    pub fn since(self, earlier: Self, line: u64) -> Result<f64, String> {
        match self.nanos - earlier.nanos {
            _ if self.kind != earlier.kind => Err(format!(
                "the timestamp is of another kind (number, local time, time with an offset) than that on line {line}"
            )),
            ..0 => {
                Err(format!("the delay is negative: the case has a later event on line {line}; sort the log by time"))
            }
            nanos if nanos % NANOS == 0 => Ok((nanos / NANOS) as f64),
            nanos => Ok(nanos as f64 / NANOS as f64),
        }
    }
}
