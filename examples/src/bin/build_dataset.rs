//! Builds a dataset of grown automata, shows how its labels were proved, and saves it if given a path.

use nbw_datasets::{Dataset, Preset, Recipe};

fn main() -> anyhow::Result<()> {
    let dataset = Dataset::build(&Recipe::new(Preset::Trfm, 1000).with_seed(1))?;
    for item in &dataset.items()[..5] {
        println!("{} states, {:?}, {:x?}", item.automaton.state_count(), item.class(), item.proof);
    }
    Ok(std::env::args_os().nth(1).map_or(Ok(()), |path| dataset.save(path))?)
}
