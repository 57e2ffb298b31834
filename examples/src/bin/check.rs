//! Decides the universality of each automaton in some files, and prints the counterexamples.

use nbw_complement::{Budget, Universality, universality};

fn main() -> anyhow::Result<()> {
    for file in nbw_examples::input_files() {
        for nbw_io::Entry { name, automaton } in nbw_io::read_all(&file)? {
            let name = name.unwrap_or_else(|| file.file_name().unwrap_or_default().to_string_lossy().into());
            match universality(&automaton, &Budget::seconds(2)) {
                Ok(Universality::Universal) => println!("{name}: universal"),
                Ok(Universality::Rejects(word)) => {
                    println!("{name}: rejects {}", nbw_io::format_word(&word, automaton.alphabet()))
                }
                Err(exhausted) => println!("{name}: unknown ({exhausted})"),
            }
        }
    }
    Ok(())
}
