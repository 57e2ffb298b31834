//! Writing BA.

use std::io::Write;

use nbw_core::{Letter, Nbw, StateId};
use rustc_hash::FxHashSet;

use super::names::encoded;
use crate::WriteError;
use crate::text::{append, text_for};
use crate::word::{format_letter, notation};

/// Writes `automaton` as BA, with the same language over the same number of letters.
///
/// BA has one initial state, knows only the letters on its edges, and reads no accepting state as all. Where that
/// would change the language, a new initial state and an unreachable one make up for it. A class of valuations is
/// named after its least one. BA has no escapes, so a name that would break its line is percent-encoded, which reading undoes.
pub fn write_ba(mut output: impl Write, automaton: &Nbw) -> Result<(), WriteError> {
    let alphabet = automaton.alphabet();
    let notation = notation(alphabet);
    let letter_name =
        |letter| alphabet.letter_name(letter).map_or_else(|| format_letter(letter, alphabet, &notation), str::to_owned);
    let letters = alphabet.letters().map(letter_name).map(encoded).collect::<Vec<_>>();
    let states = state_names(automaton);
    let [start, spare] = ["start", "spare"].map(|name| unused_name(name, &states));

    let mut is_written = vec![false; letters.len()];
    let mut is_mentioned = vec![false; states.len()];
    for edge in automaton.edges() {
        is_written[edge.letter.index()] = true;
        (is_mentioned[edge.source.index()], is_mentioned[edge.target.index()]) = (true, true);
    }
    let accepting: Vec<StateId> =
        automaton.states().filter(|&state| automaton.is_accepting(state) && is_mentioned[state.index()]).collect();
    let only_initial =
        Some(automaton.initial()).filter(|initial| matches!(initial, [state] if is_mentioned[state.index()]));

    let mut text = text_for(automaton, 24);
    append(&mut text, [only_initial.map_or(&start, |initial| &states[initial[0].index()]), "\n"]);
    let mut edge = |letter: Letter, source: &str, target: &str| {
        append(&mut text, [&letters[letter.index()], ",", source, "->", target, "\n"]);
    };
    if only_initial.is_none() {
        let mut moves = automaton.initial().iter().flat_map(|&state| automaton.moves(state)).peekable();
        // A state in no transition would look like a title.
        if moves.peek().is_none() {
            edge(Letter::new(0), &start, &start);
        }
        moves.for_each(|step| edge(step.letter, &start, &states[step.target.index()]));
    }
    automaton.edges().for_each(|own| edge(own.letter, &states[own.source.index()], &states[own.target.index()]));
    let is_spare = |letter: &Letter| !is_written[letter.index()] || (accepting.is_empty() && letter.index() == 0);
    alphabet.letters().filter(is_spare).for_each(|letter| edge(letter, &spare, &spare));
    let accepting = accepting.iter().map(|state| &states[state.index()]).chain(accepting.is_empty().then_some(&spare));
    accepting.for_each(|name| append(&mut text, [name, "\n"]));
    Ok(output.write_all(text.as_bytes())?)
}

/// The states' own names where they tell all states apart, and else `[0]`, `[1]`, ….
fn state_names(automaton: &Nbw) -> Vec<String> {
    let numbered = |state| format!("[{state}]");
    let names: Vec<_> = automaton
        .states()
        .map(|state| automaton.state_name(state).map_or_else(|| numbered(state), str::to_owned))
        .collect();
    if names.iter().collect::<FxHashSet<_>>().len() == names.len() {
        names.into_iter().map(encoded).collect()
    } else {
        automaton.states().map(numbered).collect()
    }
}

fn unused_name(stem: &str, names: &[String]) -> String {
    let taken: FxHashSet<_> = names.iter().filter(|name| name.contains(stem)).collect();
    let mut name = format!("[{stem}]");
    while taken.contains(&name) {
        name.push('_');
    }
    name
}
