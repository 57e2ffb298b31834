//! Writing HOA.

use std::io::Write;

use nbw_core::label::{Branch, Formula, Formulas};
use nbw_core::{Alphabet, Budget, Letter, Nbw};

use crate::WriteError;
use crate::guards::Guards;
use crate::text::{Notation, append, quoted, text_for};

/// Writes `automaton` as HOA, with one edge for each pair of states.
///
/// Named letters are spelled in binary as in [`Alphabet::numbered`], and listed in that order in a `letters:` header.
pub fn write_hoa(mut output: impl Write, automaton: &Nbw, name: Option<&str>) -> Result<(), WriteError> {
    let own = automaton.alphabet();
    let alphabet = if own.propositions().is_some() { own.clone() } else { Alphabet::numbered(own.letter_count())? };
    let mut aliases = Vec::new();
    let body = body(automaton, &alphabet, &mut aliases)?;

    let (mut header, mut number) = (String::with_capacity(256), itoa::Buffer::new());
    header += "HOA: v1\n";
    if let Some(name) = name {
        append(&mut header, ["name: ", &quoted(name), "\n"]);
    }
    append(&mut header, ["States: ", number.format(automaton.state_count())]);
    automaton.initial().iter().for_each(|state| append(&mut header, ["\nStart: ", number.format(state.index())]));
    let propositions = || alphabet.propositions().into_iter().flatten();
    append(&mut header, ["\nAP: ", number.format(propositions().count())]);
    propositions().for_each(|name| append(&mut header, [" ", &quoted(name)]));
    header += if own.propositions().is_none() { "\nletters:" } else { "" };
    own.letters()
        .map_while(|letter| own.letter_name(letter))
        .for_each(|name| append(&mut header, [" ", &quoted(name)]));
    for (index, alias) in aliases.iter().enumerate() {
        append(&mut header, ["\nAlias: @", number.format(index), " ", alias]);
    }
    header += "\nacc-name: Buchi\nAcceptance: 1 Inf(0)\nproperties: trans-labels explicit-labels state-acc\n--BODY--\n";
    Ok([header, body].iter().try_for_each(|part| output.write_all(part.as_bytes()))?)
}

/// Appends the definitions of the aliases that it uses to `aliases`.
fn body(automaton: &Nbw, alphabet: &Alphabet, aliases: &mut Vec<String>) -> Result<String, WriteError> {
    let numbers = alphabet.propositions().into_iter().flatten().enumerate().map(|(index, _)| index.to_string());
    let (notation, meter) =
        (Notation { propositions: numbers.collect(), and: "&", truth: "t" }, Budget::default().meter());
    let mut formulas = Formulas::new(alphabet, &meter)?;
    let mut guards = Guards::new(alphabet, |letters: &[Letter], text: &mut String| {
        text.push('[');
        match formulas.of(letters)? {
            Formula::Cubes(cubes) => notation.write(&cubes, text),
            Formula::Decisions(decisions) => text.push_str(&define(&decisions, aliases)),
        }
        text.push_str("] ");
        Ok(())
    });
    let (mut body, mut number) = (text_for(automaton, 16), itoa::Buffer::new());
    for state in automaton.states() {
        append(&mut body, ["State: ", number.format(state.index())]);
        if let Some(name) = automaton.state_name(state) {
            append(&mut body, [" ", &quoted(name)]);
        }
        body += if automaton.is_accepting(state) { " {0}\n" } else { "\n" };
        guards
            .each(automaton, state, |target, label| append(&mut body, [label, number.format(target.index()), "\n"]))?;
    }
    Ok(body + "--END--\n")
}

/// Adds an alias for each decision, and gives the root's.
fn define(decisions: &[(usize, [Branch; 2])], aliases: &mut Vec<String>) -> String {
    let first = aliases.len();
    let text = |branch| match branch {
        Branch::Constant(truth) => (if truth { "t" } else { "f" }).to_owned(),
        Branch::Decision(number) => format!("@{}", first + number),
    };
    aliases.extend(
        decisions.iter().map(|&(tested, [low, high])| format!("!{tested}&{} | {tested}&{}", text(low), text(high))),
    );
    format!("@{}", aliases.len() - 1)
}
