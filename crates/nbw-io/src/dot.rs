//! Writing Graphviz's DOT.

use std::io::Write;

use nbw_core::label::{Formula, Formulas};
use nbw_core::{Budget, Letter, Nbw};

use crate::WriteError;
use crate::guards::Guards;
use crate::text::{append, quoted, text_for};
use crate::word::notation;

/// Writes `automaton` for Graphviz, with accepting states as double circles and `name` as the caption.
pub fn write_dot(mut output: impl Write, automaton: &Nbw, name: Option<&str>) -> Result<(), WriteError> {
    Ok(output.write_all(drawing(automaton, name)?.as_bytes())?)
}

fn drawing(automaton: &Nbw, name: Option<&str>) -> Result<String, WriteError> {
    let alphabet = automaton.alphabet();
    let (notation, meter) = (notation(alphabet), Budget::default().meter());
    let (mut formulas, mut guard) = (Formulas::new(alphabet, &meter).ok(), String::new());
    let mut guards = Guards::new(alphabet, |letters: &[Letter], text: &mut String| {
        guard.clear();
        match formulas.as_mut().map(|formulas| formulas.of(letters)).transpose()? {
            None => {
                guard = letters.iter().filter_map(|&letter| alphabet.letter_name(letter)).collect::<Vec<_>>().join(", ")
            }
            Some(Formula::Cubes(cubes)) => notation.write(&cubes, &mut guard),
            Some(Formula::Decisions(decisions)) => guard = format!("(a formula of {} decisions)", decisions.len()),
        }
        append(text, [" [label=", &label(&guard), "]\n"]);
        Ok(())
    });
    let (mut text, [mut source, mut target]) = (text_for(automaton, 32), [itoa::Buffer::new(); 2]);
    text += "digraph {\n  rankdir=LR\n  node [shape=circle]\n";
    if let Some(name) = name {
        append(&mut text, ["  label=", &label(name), "\n"]);
    }
    for state in automaton.initial() {
        let state = source.format(state.index());
        append(
            &mut text,
            ["  start", state, " [shape=none, label=\"\", width=0]\n  start", state, " -> ", state, "\n"],
        );
    }
    for state in automaton.states() {
        let (number, name) = (source.format(state.index()), automaton.state_name(state).map(label));
        let shape = if automaton.is_accepting(state) { ", shape=doublecircle" } else { "" };
        append(&mut text, ["  ", number, " [label=", name.as_deref().unwrap_or(number), shape, "]\n"]);
        guards.each(automaton, state, |next, guard| {
            append(&mut text, ["  ", number, " -> ", target.format(next.index()), guard])
        })?;
    }
    Ok(text + "}\n")
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn label(text: &str) -> String {
    let text = if text.contains(';') { quoted(&text.replace('&', "&amp;")) } else { quoted(text) };
    if text.contains(['\n', '\0']) { text.replace('\n', "\\n").replace('\0', "\u{fffd}") } else { text }
}
