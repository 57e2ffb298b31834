//! Writing HOA.

use std::io::Write;

use nbw_core::{Alphabet, Budget, Nbw};

use crate::WriteError;
use crate::guards::{Guards, Notation, buffered, quoted};

/// Writes `automaton` as HOA, with one edge for each pair of states.
///
/// Named letters are spelled in binary as in [`Alphabet::numbered`], and listed in that order in a `letters:` header.
pub fn write_hoa(output: impl Write, automaton: &Nbw, name: Option<&str>) -> Result<(), WriteError> {
    let own = automaton.alphabet();
    let alphabet = if own.propositions().is_some() { own.clone() } else { Alphabet::numbered(own.letter_count())? };
    let propositions: Vec<String> = alphabet.propositions().into_iter().flatten().map(quoted).collect();
    let letter_names: Vec<String> = own.letters().map_while(|letter| own.letter_name(letter)).map(quoted).collect();
    let notation = Notation {
        propositions: (0..propositions.len()).map(|index| index.to_string()).collect(),
        and: "&",
        truth: "t",
    };
    let meter = Budget::default().meter();
    let mut guards = Guards::new(notation.speller(&alphabet, &meter)?);
    let mut number = itoa::Buffer::new();
    buffered(output, |output| {
        writeln!(output, "HOA: v1")?;
        if let Some(name) = name {
            writeln!(output, "name: {}", quoted(name))?;
        }
        writeln!(output, "States: {}", automaton.state_count())?;
        automaton.initial().iter().try_for_each(|state| writeln!(output, "Start: {state}"))?;
        write!(output, "AP: {}", propositions.len())?;
        propositions.iter().try_for_each(|name| write!(output, " {name}"))?;
        if !letter_names.is_empty() {
            write!(output, "\nletters: {}", letter_names.join(" "))?;
        }
        writeln!(
            output,
            "\nacc-name: Buchi\nAcceptance: 1 Inf(0)\nproperties: trans-labels explicit-labels state-acc\n--BODY--"
        )?;
        for state in automaton.states() {
            write!(output, "State: {state}")?;
            if let Some(name) = automaton.state_name(state) {
                write!(output, " {}", quoted(name))?;
            }
            output.write_all(if automaton.is_accepting(state) { b" {0}\n" } else { b"\n" })?;
            guards.each(automaton, state, |target, label| {
                ["[", label, "] ", number.format(target.index()), "\n"]
                    .iter()
                    .try_for_each(|part| output.write_all(part.as_bytes()))
            })?;
        }
        Ok(writeln!(output, "--END--")?)
    })
}
