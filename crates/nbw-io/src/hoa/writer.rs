//! Writing HOA.

use std::io::Write;

use nbw_core::label::{Branch, Formula, Formulas};
use nbw_core::{Alphabet, Budget, Letter, Nbw};

use crate::WriteError;
use crate::guards::{Guards, Notation, quoted};

/// Writes `automaton` as HOA, with one edge for each pair of states.
///
/// Named letters are spelled in binary as in [`Alphabet::numbered`], and listed in that order in a `letters:` header.
pub fn write_hoa(mut output: impl Write, automaton: &Nbw, name: Option<&str>) -> Result<(), WriteError> {
    let own = automaton.alphabet();
    let alphabet = if own.propositions().is_some() { own.clone() } else { Alphabet::numbered(own.letter_count())? };
    let propositions: Vec<String> = alphabet.propositions().into_iter().flatten().map(quoted).collect();
    let letter_names: Vec<String> = own.letters().map_while(|letter| own.letter_name(letter)).map(quoted).collect();
    let mut aliases = Vec::new();
    let body = body(automaton, &alphabet, &mut aliases)?;

    let mut header = b"HOA: v1\n".to_vec();
    name.into_iter().try_for_each(|name| writeln!(header, "name: {}", quoted(name)))?;
    writeln!(header, "States: {}", automaton.state_count())?;
    automaton.initial().iter().try_for_each(|state| writeln!(header, "Start: {state}"))?;
    write!(header, "AP: {}", propositions.len())?;
    propositions.iter().try_for_each(|name| write!(header, " {name}"))?;
    if !letter_names.is_empty() {
        write!(header, "\nletters: {}", letter_names.join(" "))?;
    }
    aliases.iter().enumerate().try_for_each(|(number, alias)| write!(header, "\nAlias: @{number} {alias}"))?;
    writeln!(header, "\nacc-name: Buchi\nAcceptance: 1 Inf(0)\nproperties: trans-labels explicit-labels state-acc")?;
    Ok([header, body].iter().try_for_each(|part| output.write_all(part))?)
}

/// Appends the definitions of the aliases that it uses to `aliases`.
fn body(automaton: &Nbw, alphabet: &Alphabet, aliases: &mut Vec<String>) -> Result<Vec<u8>, WriteError> {
    let numbers = alphabet.propositions().into_iter().flatten().enumerate().map(|(index, _)| index.to_string());
    let (notation, meter) =
        (Notation { propositions: numbers.collect(), and: "&", truth: "t" }, Budget::default().meter());
    let mut formulas = Formulas::new(alphabet, &meter)?;
    let mut guards = Guards::new(|letters: &[Letter]| {
        Ok(match formulas.of(letters)? {
            Formula::Cubes(cubes) => notation.cubes(&cubes),
            Formula::Decisions(decisions) => define(&decisions, aliases),
        })
    });
    let (mut body, mut number) = (b"--BODY--\n".to_vec(), itoa::Buffer::new());
    for state in automaton.states() {
        write!(body, "State: {}", number.format(state.index()))?;
        automaton.state_name(state).into_iter().try_for_each(|name| write!(body, " {}", quoted(name)))?;
        body.extend_from_slice(if automaton.is_accepting(state) { b" {0}\n" } else { b"\n" });
        guards.each(automaton, state, |target, label| {
            ["[", label, "] ", number.format(target.index()), "\n"]
                .iter()
                .try_for_each(|part| body.write_all(part.as_bytes()))
        })?;
    }
    body.extend_from_slice(b"--END--\n");
    Ok(body)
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
