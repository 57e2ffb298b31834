//! Grows an automaton without changing its language, and draws it before and after. Pipe the output to `dot -Tsvg -O`.

use nbw_transform::{Class, Labelled, Weights, grow};
use rand::SeedableRng;

fn main() -> anyhow::Result<()> {
    let before = Labelled::new(nbw_io::read_one(nbw_examples::sample("finitely-many-a.ba"))?, Class::NotUniversal);
    let after = grow(&before, 6, &Weights::default(), &mut rand_chacha::ChaCha8Rng::seed_from_u64(1))?;
    nbw_io::write_dot(std::io::stdout(), before.automaton(), Some("before"))?;
    Ok(nbw_io::write_dot(std::io::stdout(), after.automaton(), Some("after"))?)
}
