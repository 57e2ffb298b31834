//! The BA format of RABIT, GOAL and FORKLIFT: the initial state, lines `letter,source->target`, the accepting states.

mod names;
mod parser;
mod writer;

pub(crate) use parser::parse;
pub use writer::write_ba;

/// Splits `text` at the first `separator` that is outside square brackets.
#[inline]
fn split_outside_brackets<'t>(text: &'t str, separator: &str) -> Option<(&'t str, &'t str)> {
    let mut depth = 0usize;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            _ if byte == separator.as_bytes()[0] && depth == 0 && text[index..].starts_with(separator) => {
                return Some((&text[..index], &text[index + separator.len()..]));
            }
            _ => {}
        }
    }
    None
}
