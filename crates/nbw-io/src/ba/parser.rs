//! Reading BA.

use indexmap::IndexSet;
use nbw_core::{Alphabet, Builder, Edge, Letter, Meter, Nbw, StateId};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::names::decoded;
use super::split_outside_brackets;
use crate::error::{Fault, excerpt};
use crate::limits::{MAX_EDGES, MAX_STATES};

type Names<'t> = IndexSet<&'t str, FxBuildHasher>;

/// Letters are sorted by name, and states are numbered as the transitions mention them.
pub(crate) fn parse(bytes: &[u8], meter: &Meter) -> Result<Nbw, Fault> {
    let text = std::str::from_utf8(bytes).map_err(|error| Fault::at(error.valid_up_to(), "the text is not UTF-8"))?;
    let fault = |line: &str, cause: &str| {
        Fault::at(line.as_ptr().addr() - text.as_ptr().addr(), format!("{} {cause}", excerpt(line.as_bytes())))
    };
    let mut memory = meter.reserve(0)?;
    let (mut states, mut letters) = (Names::default(), Names::default());
    let (mut above, mut edges, mut below) = (Vec::new(), Vec::new(), Vec::new());
    for line in lines(text) {
        meter.spend(40 + line.len())?;
        memory.grow(48)?;
        let Some([letter, source, target]) = transition(line).map_err(|cause| fault(line, cause))? else {
            if edges.is_empty() { &mut above } else { &mut below }.push(line);
            continue;
        };
        if let Some(stray) = below.first() {
            return Err(fault(stray, "stands between transitions, but is not `letter,source->target`"));
        }
        // Transitions usually come by source, and a large table is slow to reach.
        let same_source = edges.last().map(|last: &Edge| last.source).filter(|last| states[last.index()] == source);
        let source = same_source.unwrap_or_else(|| StateId::new(states.insert_full(source).0));
        let target = StateId::new(states.insert_full(target).0);
        edges.push(Edge { source, letter: Letter::new(letters.insert_full(letter).0), target });
        if edges.len() > MAX_EDGES {
            return Err(Fault::too_many(0, "edges", MAX_EDGES));
        }
    }
    let Some(first_edge) = edges.first() else {
        let cause = "starts neither HOA (`HOA: v1`) nor BA (lines `letter,source->target`)";
        return Err(above.first().map_or_else(|| Fault::at(0, "the input is empty"), |line| fault(line, cause)));
    };

    let listed = |lines: &[&str]| listed_states(lines, &states).map_err(|(number, cause)| fault(lines[number], cause));
    let (initial, listed) = (listed(&above)?.unwrap_or_else(|| vec![first_edge.source]), listed(&below)?);
    if states.len() > MAX_STATES {
        return Err(Fault::too_many(0, "states", MAX_STATES));
    }
    let mut accepting = vec![listed.is_none(); states.len()];
    listed.iter().flatten().for_each(|state| accepting[state.index()] = true);

    let mut sorted: Vec<_> = letters.iter().map(|name| decoded(name)).collect();
    sorted.sort_unstable();
    let alphabet = Alphabet::named(sorted)?;
    let renumbered: Vec<_> = letters.iter().filter_map(|name| alphabet.letter_named(&decoded(name))).collect();
    let mut builder = Builder::new(alphabet);
    builder.add_states(accepting);
    initial.into_iter().for_each(|state| builder.add_initial(state));
    states.iter().enumerate().for_each(|(state, &name)| builder.name_state(StateId::new(state), decoded(name)));
    builder.reserve_edges(edges.len());
    builder.add_edges(edges.into_iter().map(|edge| Edge { letter: renumbered[edge.letter.index()], ..edge }));
    Ok(builder.build()?)
}

/// `#` alone may be a letter or a state.
fn is_comment(line: &str) -> bool {
    let is_remark = |rest: &str| !rest.trim_start().starts_with(',');
    line.starts_with(['/', '#', '%'])
        && (line.starts_with("//") || line[1..].strip_prefix([' ', '\t']).is_some_and(is_remark))
}

/// The lines that are neither blank nor comments, trimmed, with any line ending.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(text[std::mem::replace(start, end + 1)..end].trim()))
        .filter(|line| !line.is_empty() && !is_comment(line))
}

/// The letter, source and target of a line with an arrow.
fn transition(line: &str) -> Result<Option<[&str; 3]>, &'static str> {
    let Some((before, target)) = split_outside_brackets(line, "->") else { return Ok(None) };
    let (letter, source) = split_outside_brackets(before, ",").ok_or("lacks the comma of `letter,source->target`")?;
    let parts = [letter, source, target].map(str::trim);
    if parts.iter().any(|part| part.is_empty()) {
        return Err("lacks a part of `letter,source->target`");
    }
    if memchr::memchr(b'>', target.as_bytes()).is_some() && split_outside_brackets(target, "->").is_some() {
        return Err("has two arrows");
    }
    if memchr::memchr2(b'#', b'/', target.as_bytes()).is_some()
        && [" #", "\t#", " //"].iter().any(|mark| split_outside_brackets(target.trim(), mark).is_some())
    {
        return Err("seems to end in a comment; give that a line of its own");
    }
    Ok(Some(parts))
}

/// The states on the lines above or below the transitions.
///
/// A state in no transition changes nothing beside one that is, so a title there is harmless. Alone it would displace
/// the default, and then it must be named like another state, but for its digits.
fn listed_states(lines: &[&str], states: &Names) -> Result<Option<Vec<StateId>>, (usize, &'static str)> {
    let mut listed = Vec::new();
    for (number, &line) in lines.iter().enumerate() {
        if let Some(state) = states.get_index_of(line) {
            listed.push(StateId::new(state));
            continue;
        }
        let starts_with_state =
            |separator| split_outside_brackets(line, separator).is_some_and(|(first, _)| states.contains(first.trim()));
        if [" ", "\t", ",", ";"].into_iter().any(starts_with_state) {
            return Err((number, "is not a state; list one on each line"));
        }
        let mentions_state = || line.split([',', ' ', '-', '=', '>']).any(|word| states.contains(word));
        if (line.contains("->") && !line.ends_with(']'))
            || (split_outside_brackets(line, ",").is_some() && mentions_state())
        {
            return Err((number, "is neither a state nor `letter,source->target`"));
        }
    }
    let pattern = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_named_alike = || {
        let patterns: FxHashSet<_> = states.iter().map(|name| pattern(name)).collect();
        lines.iter().any(|line| patterns.contains(&pattern(line)))
    };
    if lines.is_empty() || !listed.is_empty() || is_named_alike() {
        return Ok((!lines.is_empty()).then_some(listed));
    }
    Err((0, "is in no transition; remove it if it is a title, and give it a transition if it is a state"))
}
