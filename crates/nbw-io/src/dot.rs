//! Writing Graphviz's DOT.

use std::io::Write;

use nbw_core::label::{Formula, Formulas};
use nbw_core::{Budget, Letter, Nbw};

use crate::WriteError;
use crate::guards::{Guards, buffered, quoted};
use crate::word::notation;

/// Writes `automaton` for Graphviz, with accepting states as double circles and `name` as the caption.
pub fn write_dot(output: impl Write, automaton: &Nbw, name: Option<&str>) -> Result<(), WriteError> {
    let alphabet = automaton.alphabet();
    let (notation, meter) = (notation(alphabet), Budget::default().meter());
    let mut formulas = Formulas::new(alphabet, &meter).ok();
    let mut guards = Guards::new(|letters: &[Letter]| {
        Ok(label(&match formulas.as_mut().map(|formulas| formulas.of(letters)).transpose()? {
            None => letters.iter().filter_map(|&letter| alphabet.letter_name(letter)).collect::<Vec<_>>().join(", "),
            Some(Formula::Cubes(cubes)) => notation.cubes(&cubes),
            Some(Formula::Decisions(decisions)) => format!("(a formula of {} decisions)", decisions.len()),
        }))
    });
    buffered(output, |output| {
        writeln!(output, "digraph {{\n  rankdir=LR\n  node [shape=circle]")?;
        if let Some(name) = name {
            writeln!(output, "  label={}", label(name))?;
        }
        for state in automaton.initial() {
            writeln!(output, "  start{state} [shape=none, label=\"\", width=0]\n  start{state} -> {state}")?;
        }
        for state in automaton.states() {
            let text = automaton.state_name(state).map_or_else(|| state.to_string(), label);
            let shape = if automaton.is_accepting(state) { ", shape=doublecircle" } else { "" };
            writeln!(output, "  {state} [label={text}{shape}]")?;
            guards.each(automaton, state, |target, text| writeln!(output, "  {state} -> {target} [label={text}]"))?;
        }
        Ok(writeln!(output, "}}")?)
    })
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn label(text: &str) -> String {
    let text = if text.contains(';') { quoted(&text.replace('&', "&amp;")) } else { quoted(text) };
    text.replace('\n', "\\n").replace('\0', "\u{fffd}")
}
