//! Reading samples. The format is recognised by its header.

mod log;
mod strings;
mod values;

use std::borrow::Cow;
use std::io::{self, Read};

use crate::Sample;

/// The size of the largest file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The header is among so many first lines that are not blank; those above it are titles.
const HEADER_LINES: usize = 30;

/// What cannot be told from a file itself. The columns and the time format are for event logs.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Reading", about = None, long_about = None))]
pub struct ReadOptions {
    /// The column that says which case a row belongs to, if it is not called case or the like
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub case_column: Option<String>,
    /// The column of symbols, if it is not called event or the like
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub event_column: Option<String>,
    /// The column of points in time, if it is not called timestamp or the like
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", conflicts_with = "delay_column"))]
    pub timestamp_column: Option<String>,
    /// The column of times since the case's previous event, if it is not called delay
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub delay_column: Option<String>,
    /// The column of labels, if it is not called label or the like
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub label_column: Option<String>,
    /// The label of the cases to accept; every other label is then negative
    #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL", allow_hyphen_values = true))]
    pub positive: Option<String>,
    /// The strptime pattern of timestamps that are not ISO 8601, such as '%d/%m/%Y %H:%M'
    #[cfg_attr(feature = "cli", arg(long, value_name = "PATTERN"))]
    pub time_format: Option<String>,
    /// Read the comma in a number such as 1,250 as a decimal mark
    #[cfg_attr(feature = "cli", arg(long))]
    pub decimal_comma: bool,
    /// Read no times: every delay is 0
    #[cfg_attr(feature = "cli", arg(long))]
    pub untimed: bool,
    /// Read no labels
    #[cfg_attr(feature = "cli", arg(skip))]
    pub unlabelled: bool,
}

/// Why a file is not a [`Sample`].
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The bytes could not be read, or are not UTF-8.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is longer than [`MAX_FILE_BYTES`].
    #[error("a file may have at most {MAX_FILE_BYTES} bytes")]
    TooLarge,
    /// Neither format's header was found.
    #[error(
        "no header: a sample starts with the line `count alphabet-size`, and an event log with a row that names its \
         case and event columns (see --case-column and --event-column)"
    )]
    NoHeader,
    /// No string has the label that was named as the positive one.
    #[error("no string has the label {0:?} that --positive names")]
    NoPositive(String),
    /// A line is at fault.
    #[error("line {line}: {message}")]
    Line {
        /// Counted from 1.
        line: u64,
        /// What is wrong with it.
        message: String,
    },
}

fn at<M: ToString>(line: u64) -> impl Fn(M) -> ReadError {
    move |message| ReadError::Line { line, message: message.to_string() }
}

impl Sample {
    /// Reads UTF-8 text and parses it as [`Sample::parse`] does.
    pub fn read(input: impl Read, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        if input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            let breaks = bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            at(breaks as u64 + 1)("the text is not UTF-8; save the file as UTF-8")
        })?;
        Self::parse(text, options)
    }

    /// Parses one of three formats:
    ///
    /// - a line `count alphabet-size`, then a line `label length symbol delay symbol delay ...` for each string;
    /// - the same without delays (Abbadingo), where the label -1 means unknown;
    /// - a CSV event log with the columns `case`, `event`, `timestamp` or `delay`, and perhaps `label`.
    ///
    /// ```
    /// # use rta_learn::{ReadOptions, Sample};
    /// let log = "case;event;timestamp;label\n7;order;2024-05-01 09:00;yes\n7;pay;2024-05-01 09:02;\n";
    /// let sample = Sample::parse(log, &ReadOptions::default())?;
    /// assert_eq!(sample.events()[1].delay, 120.0);
    /// # Ok::<(), rta_learn::ReadError>(())
    /// ```
    pub fn parse(text: &str, options: &ReadOptions) -> Result<Self, ReadError> {
        let sample = Self::parse_any_format(text, options)?;
        match &options.positive {
            Some(label) if !options.unlabelled && sample.examples().all(|example| example.label != Some(true)) => {
                Err(ReadError::NoPositive(label.clone()))
            }
            _ => Ok(sample),
        }
    }

    fn parse_any_format(text: &str, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut text = Cow::from(text.trim_start_matches('\u{feff}'));
        if text.contains('\r') || text.contains('\u{a0}') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ").into();
        }
        let starts =
            text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
        let lines = (1..).zip(starts).filter(|(_, (_, line))| !line.trim().is_empty());
        let mut near_miss = None;
        for (number, (start, line)) in lines.take(HEADER_LINES) {
            if let Some(header) = strings::Header::parse(line) {
                return strings::parse(header, number, &text[start + line.len()..], options);
            }
            match log::Header::parse(line, options) {
                Some(Ok(header)) => return log::parse(&header, number, &text[start + line.len()..], options),
                Some(Err(message)) => near_miss = near_miss.or(Some(at(number)(message))),
                None => {}
            }
        }
        Err(near_miss.unwrap_or(ReadError::NoHeader))
    }
}
