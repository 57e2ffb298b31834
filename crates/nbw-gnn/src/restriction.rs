//! An automaton on a few of its letters.
//!
//! A universal automaton is universal on every part of its alphabet, and a short counterexample uses few letters. A
//! network has too few features to track the short words of a large alphabet, but enough for those of each small part.

use nbw_core::{Alphabet, Letter, Meter, Nbw};
use rand::SeedableRng;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;

/// Room for all pairs and triples of eight letters.
const MAX_RESTRICTIONS: usize = 84;
/// Larger automata get fewer restrictions, so that all of them together have at most this many states and edges.
const MAX_TOTAL_SIZE: usize = 2_000_000;

/// The [pruned](Nbw::pruned) automaton that reads only `letters`, which are numbered in the given order.
///
/// Panics if there is no letter, or one is not of the automaton's alphabet.
pub fn restricted_to(automaton: &Nbw, letters: &[Letter]) -> Nbw {
    let mut images = vec![Vec::new(); automaton.alphabet().letter_count()];
    letters.iter().enumerate().for_each(|(new, old)| images[old.index()].push(Letter::new(new)));
    let alphabet = Alphabet::numbered(letters.len()).expect("there are letters");
    automaton.relabelled(&alphabet, &images, &Meter::unlimited()).expect("the meter has no limit").pruned()
}

/// The restrictions to two and to three letters, or a fixed choice of them where they are too many.
pub(crate) fn restrictions(automaton: &Nbw) -> Vec<Nbw> {
    let room = MAX_RESTRICTIONS.min(MAX_TOTAL_SIZE / (1 + automaton.state_count() + automaton.edge_count()));
    let parts = small_parts(automaton.alphabet().letter_count(), room);
    parts.iter().map(|letters| restricted_to(automaton, letters)).collect()
}

/// At most `room` proper parts of an alphabet.
fn small_parts(letters: usize, room: usize) -> Vec<Vec<Letter>> {
    let sizes = 2..letters.min(4);
    let (mut all, mut rng) = (Vec::new(), ChaCha8Rng::seed_from_u64(0));
    if letters <= 8 {
        let subsets = (0..1u64 << letters).filter(|subset| sizes.contains(&(subset.count_ones() as usize)));
        all.extend(subsets.map(|subset| nbw_core::set_bits(&[subset]).map(Letter::new).collect()).take(room));
    } else {
        all.extend(
            sizes.cycle().take(room).map(|size| sample(&mut rng, letters, size).iter().map(Letter::new).collect()),
        );
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_alphabets_give_every_proper_pair_and_triple_and_large_ones_a_sample() {
        let counts = [1, 2, 3, 4, 8, 9, 5000].map(|letters| small_parts(letters, MAX_RESTRICTIONS).len());
        assert_eq!(counts, [0, 0, 3, 6 + 4, 28 + 56, MAX_RESTRICTIONS, MAX_RESTRICTIONS]);
    }
}
