//! Hashes of automata that ignore how states are numbered, and the splits that they define.

use nbw_core::{Letter, Meter, Nbw, bisimulation_quotient};

use crate::Split;

/// Bounds the work on long chains.
const MAX_ROUNDS: usize = 32;

/// The finaliser of SplitMix64: a bijection in which every bit affects all others.
#[doc(hidden)]
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// A hash that is the same for automata that differ only in the numbers of their states, on every platform.
///
/// It is colour refinement along and against the edges, so it also confuses some highly regular automata.
pub fn fingerprint(automaton: &Nbw) -> u64 {
    with_letters(automaton, Letter::index)
}

fn with_letters(automaton: &Nbw, number: impl Fn(Letter) -> usize) -> u64 {
    let first = |state| mix(1 + u64::from(automaton.is_accepting(state)) + 2 * u64::from(automaton.is_initial(state)));
    let mut colours: Vec<u64> = automaton.states().map(first).collect();
    let (mut next, mut classes) = (Vec::new(), 0);
    for _ in 0..MAX_ROUNDS {
        next.clone_from(&colours);
        automaton.edges().for_each(|edge| {
            let (source, target, letter) = (edge.source.index(), edge.target.index(), 4 * number(edge.letter) as u64);
            let role = letter + 2 * u64::from(source == target);
            next[source] = next[source].wrapping_add(mix(colours[target].wrapping_add(role)));
            next[target] = next[target].wrapping_add(mix(colours[source].wrapping_add(role + 1)));
        });
        colours.iter_mut().zip(&next).for_each(|(colour, &sum)| *colour = mix(sum));
        next.sort_unstable();
        next.dedup();
        if std::mem::replace(&mut classes, next.len()) == next.len() {
            break;
        }
    }
    mix(colours.into_iter().fold(0, u64::wrapping_add))
}

/// A hash of the bisimulation quotient of the pruned automaton, which also ignores reversing the order of the letters.
pub(crate) fn family(pruned: &Nbw) -> u64 {
    let quotient = bisimulation_quotient(pruned, &Meter::unlimited()).expect("the meter has no limit");
    let last = pruned.alphabet().letter_count() - 1;
    mix(fingerprint(&quotient).wrapping_add(with_letters(&quotient, |letter| last - letter.index())))
}

impl Split {
    /// Whether `automaton` has the [pruned](Nbw::pruned), bisimilar form of none that other splits draw or grow from.
    pub fn owns(self, automaton: &Nbw) -> bool {
        Self::of_family(family(&automaton.pruned())) == self
    }

    /// The only split in which a drawn automaton or a base of this [`family`] may be.
    pub(crate) fn of_family(family: u64) -> Self {
        [Self::Train, Self::Train, Self::Train, Self::Validation, Self::Test][(family % 5) as usize]
    }

    /// The only split in which an item with this [`fingerprint`] may be. Different bases can grow into one automaton,
    /// so splitting the families is not enough.
    pub(crate) fn of_item(fingerprint: u64) -> Self {
        [Self::Train, Self::Train, Self::Validation, Self::Test][(fingerprint >> 62) as usize]
    }
}
