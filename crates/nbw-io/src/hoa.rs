//! The Hanoi Omega-Automata format, version 1 (Babiak et al., CAV 2015), without universal branching.

mod acceptance;
mod buchi;
mod convert;
mod expression;
mod lexer;
mod parser;
mod syntax;
mod writer;

pub(crate) use convert::convert;
pub(crate) use parser::parse;
pub(crate) use syntax::Syntax;
pub use writer::write_hoa;

/// The length of the byte order mark that `text` starts with.
pub(crate) fn byte_order_mark(text: &[u8]) -> usize {
    if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }
}

/// The length of the space and the closed comments that `text` starts with.
pub(crate) fn blank(text: &[u8]) -> usize {
    let mut lexer = lexer::Lexer::new(text);
    // At a comment that is not closed it stops, and the parser reports it.
    let _ = lexer.skip_blank();
    lexer.position
}

fn is_header(text: &[u8]) -> bool {
    text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"HOA:"))
}

/// Where the next `HOA:` is that starts a line, or follows the dashes that end an automaton.
pub(crate) fn next_header(text: &[u8]) -> Option<usize> {
    let starts = std::iter::once(0).chain(memchr::memchr3_iter(b'\n', b'\r', b'-', text).map(|before| before + 1));
    let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t' | 0xef | 0xbb | 0xbf);
    starts
        .map(|start| start + text[start..].iter().take_while(is_padding).count())
        .find(|&start| is_header(&text[start..]))
}

/// Where to start parsing if `text` is HOA, which is after a title if it has one.
pub(crate) fn first_header(text: &[u8]) -> Option<usize> {
    const LONGEST_TITLE: usize = 4096;
    let start = blank(text);
    if is_header(&text[start..]) || text[start..].starts_with(b"/*") {
        return Some(start);
    }
    let top = &text[..text.len().min(LONGEST_TITLE)];
    let header = next_header(top);
    let is_hoa_syntax =
        |marker: &str| memchr::memmem::find(&top[..header.unwrap_or(top.len())], marker.as_bytes()).is_some();
    // The remains of an automaton are no title: the parser reports their missing header.
    if ["--BODY--", "--END--"].into_iter().any(is_hoa_syntax) { Some(start) } else { header }
}
