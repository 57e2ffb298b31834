//! Short programs that use the nbw crates. Each file in `src/bin` is one: run it with `cargo run --release --bin NAME`.

use std::path::{Path, PathBuf};

/// The sample file with this name.
pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name)
}

/// The files named on the command line, or else the sample automata.
pub fn input_files() -> Vec<PathBuf> {
    let given: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let samples = [
        "infinitely-or-finitely-many-p.hoa",
        "requests-are-granted.hoa",
        "finitely-many-a.ba",
        "guess-the-next-letter.ba",
    ];
    if given.is_empty() { samples.map(sample).into() } else { given }
}
