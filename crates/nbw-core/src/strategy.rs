//! Random automata and words for property tests. Needs the `proptest` feature.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Alphabet, Builder, Lasso, Letter, Nbw, StateId};

/// Settings for `cases` cases that are the same on every run, unless `PROPTEST_RNG_SEED` or `PROPTEST_CASES` is set.
pub fn config(cases: u32) -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1962);
    }
    config
}

/// Automata of 1 to `max_states` states, sparse or dense, with one or two initial states, over the first `letters`
/// of `a`, `b`, ….
pub fn automaton(max_states: usize, letters: usize) -> impl Strategy<Value = Nbw> {
    (1..=max_states).prop_flat_map(move |states| {
        let edges = vec((0..states, 0..letters, 0..states), 0..=3 * states * letters);
        let accepting = vec(prop::bool::weighted(0.4), states);
        (edges, accepting, prop::option::weighted(0.2, 0..states)).prop_map(move |(edges, accepting, second_start)| {
            let names = ('a'..).take(letters).map(String::from);
            let mut builder = Builder::new(Alphabet::named(names).expect("the names differ"));
            builder.add_states(accepting);
            builder.add_initial(StateId::new(0));
            builder.add_initial(StateId::new(second_start.unwrap_or(0)));
            for (source, letter, target) in edges {
                builder.add_edge(StateId::new(source), Letter::new(letter), StateId::new(target));
            }
            builder.assemble()
        })
    })
}

/// Twenty short words over the first `letters` letters.
pub fn words(letters: usize) -> impl Strategy<Value = Vec<Lasso>> {
    let letter = move || (0..letters).prop_map(Letter::new);
    let word = (vec(letter(), 0..5), vec(letter(), 1..6));
    vec(word.prop_map(|(prefix, cycle)| Lasso::new(prefix, cycle).expect("the cycle has a letter")), 20)
}
