//! What the fuzz targets share.

use std::io::Write;

use nbw_complement::{Budget, Universality, universality};
use nbw_core::Nbw;
use nbw_io::{Reader, format_word, parse_word, write_ba, write_dot, write_hoa};
use tempfile::NamedTempFile;

/// Keeps each input quick.
fn budget() -> Budget {
    Budget::default().with_steps(300_000).with_memory(20_000_000)
}

/// Reads any bytes as automata, and [exercises](exercise) those that are.
pub fn read_automata(bytes: &[u8]) {
    for parsed in Reader::new("fuzz", bytes).with_budget(budget()).flatten() {
        let name = parsed.name().map(str::to_owned);
        if let Ok(automaton) = parsed.into_nbw_by_letter_names(&budget()) {
            exercise(&automaton, name.as_deref());
        }
    }
}

/// Asserts that the counterexample and the verdict survive every writer.
pub fn exercise(automaton: &Nbw, name: Option<&str>) {
    let Ok(answer) = universality(automaton, &budget()) else { return };
    if let Universality::Rejects(word) = &answer {
        let text = format_word(word, automaton.alphabet());
        assert_eq!(&parse_word(&text, automaton.alphabet()).expect(&text), word);
    }
    if automaton.state_count() + automaton.edge_count() + automaton.alphabet().letter_count() > 2000 {
        return;
    }
    write_dot(std::io::sink(), automaton, name).expect("a sink takes everything");
    let (mut hoa, mut ba) = (Vec::new(), Vec::new());
    write_hoa(&mut hoa, automaton, name).expect("every automaton has a form in HOA");
    write_ba(&mut ba, automaton).expect("every automaton has a form in BA");
    for text in [hoa, ba].map(|bytes| String::from_utf8(bytes).expect("the writers write text")) {
        if let Ok(again) = universality(&nbw_io::parse_one(&text).expect(&text), &budget()) {
            assert_eq!(again.is_universal(), answer.is_universal(), "{text}");
        }
    }
}

/// A stored file with its checksum made right, so that the fuzzer gets past it.
pub fn sealed(file: &[u8]) -> NamedTempFile {
    let content = &file[..file.len().saturating_sub(8)];
    let mut sealed = NamedTempFile::new().expect("there is a folder for temporary files");
    let checksum = xxhash_rust::xxh3::xxh3_64(content).to_le_bytes();
    sealed.write_all(&[content, &checksum].concat()).expect("there is room for the file");
    sealed
}
