//! Names that would break a line of BA, which has no escapes.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::split_outside_brackets;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'_').remove(b'!').remove(b'&').remove(b'.').remove(b'"').remove(b'\\');
const EMPTY: &str = "%";

/// `name` itself if it reads back as one name, and else percent-encoded.
pub(super) fn encoded(name: String) -> String {
    if name.is_empty() {
        EMPTY.to_owned()
    } else if reads_back(&name) && unescaped(&name) == name {
        name
    } else {
        utf8_percent_encode(&name, ESCAPED).to_string()
    }
}

/// Undoes [`encoded`]. Any other name stays, whatever per cent signs it has.
pub(super) fn decoded(name: &str) -> Cow<'_, str> {
    match unescaped(name) {
        Cow::Owned(original) if encoded(original.clone()) == name => original.into(),
        _ => name.into(),
    }
}

fn unescaped(name: &str) -> Cow<'_, str> {
    if name == EMPTY { String::new().into() } else { percent_decode_str(name).decode_utf8().unwrap_or(name.into()) }
}

fn reads_back(name: &str) -> bool {
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain(name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(name)) {
        return true;
    }
    name.trim() == name
        && ![" #", "# ", "% ", "//"].iter().any(|comment| name.contains(comment))
        && !name.contains(|c: char| c.is_control() || c == '\u{feff}')
        && split_outside_brackets(&format!("{name},"), ",") == Some((name, ""))
        && split_outside_brackets(name, "->").is_none()
        && crate::hoa::first_header(name.as_bytes()).is_none()
}
