//! The pieces of text that all writers make.

use nbw_core::Nbw;
use nbw_core::label::Cube;

/// Room for the text of `automaton` if an edge takes about `bytes`, so that it is seldom moved as it grows.
pub(crate) fn text_for(automaton: &Nbw, bytes: usize) -> String {
    String::with_capacity(
        256 + bytes * (automaton.edge_count().min(4 * automaton.state_count()) + automaton.state_count()),
    )
}

/// How a format writes a sum of products.
pub(crate) struct Notation<'a> {
    pub propositions: Vec<String>,
    pub and: &'a str,
    pub truth: &'a str,
}

impl Notation<'_> {
    /// Appends a sum of products to `text`.
    pub fn write(&self, cubes: &[Cube], text: &mut String) {
        for (number, cube) in cubes.iter().enumerate() {
            text.extend([if number > 0 { " | " } else { "" }, if cube.is_empty() { self.truth } else { "" }]);
            for (position, &(index, value)) in cube.iter().enumerate() {
                text.extend([if position > 0 { self.and } else { "" }, if value { "" } else { "!" }]);
                text.push_str(&self.propositions[index]);
            }
        }
    }
}

/// `text` in double quotes, with a backslash before each quote and backslash, as HOA and Spot's words have it.
pub(crate) fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        quoted.extend(matches!(character, '"' | '\\').then_some('\\'));
        quoted.push(character);
    }
    quoted + "\""
}

/// Appends `parts` to `text`. Unlike `write!` it is inlined, which halves the time of a writer.
#[inline(always)]
pub(crate) fn append<const PARTS: usize>(text: &mut String, parts: [&str; PARTS]) {
    for part in parts {
        text.push_str(part);
    }
}
