//! Sets of states: one word, a few words, or any size.

use std::hash::Hash;

use nbw_core::{StateId, set_bits};
use smallvec::SmallVec;

/// Evaluates `$body` with `$set` as the cheapest [`StateSet`] that holds `$states` states.
macro_rules! with_sets {
    ($states:expr, $set:ident => $body:expr) => {
        match $states {
            0..=64 => {
                type $set = $crate::sets::Dense<1>;
                $body
            }
            65..=256 => {
                type $set = $crate::sets::Dense<4>;
                $body
            }
            _ => {
                type $set = $crate::sets::Sparse;
                $body
            }
        }
    };
}
pub(crate) use with_sets;

pub(crate) trait StateSet: Clone + Default + Eq + Hash + 'static {
    fn insert(&mut self, state: StateId);
    fn union_with(&mut self, other: &Self);
    fn intersect_with(&mut self, other: &Self);
    fn subtract(&mut self, other: &Self);
    fn intersects(&self, other: &Self) -> bool;
    fn is_subset(&self, other: &Self) -> bool;
    fn is_empty(&self) -> bool;
    fn len(&self) -> usize;
    /// The members, in order.
    fn iter(&self) -> impl Iterator<Item = StateId> + Clone;
    /// The words that it takes, which is also the steps of one operation on it.
    fn words(&self) -> usize;

    fn of(states: impl IntoIterator<Item = StateId>) -> Self {
        let mut set = Self::default();
        states.into_iter().for_each(|state| set.insert(state));
        set
    }

    fn intersection(&self, other: &Self) -> Self {
        let mut common = self.clone();
        common.intersect_with(other);
        common
    }
}

/// A bit for each of `64 * WORDS` states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Dense<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Default for Dense<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> Hash for Dense<WORDS> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}

impl<const WORDS: usize> Dense<WORDS> {
    #[inline]
    fn combined(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

impl<const WORDS: usize> StateSet for Dense<WORDS> {
    fn insert(&mut self, state: StateId) {
        self.0[state.index() / 64 % WORDS] |= 1 << (state.index() % 64);
    }

    fn union_with(&mut self, other: &Self) {
        *self = self.combined(other, |own, other| own | other);
    }

    fn intersect_with(&mut self, other: &Self) {
        *self = self.combined(other, |own, other| own & other);
    }

    fn subtract(&mut self, other: &Self) {
        *self = self.combined(other, |own, other| own & !other);
    }

    fn intersects(&self, other: &Self) -> bool {
        !self.intersection(other).is_empty()
    }

    fn is_subset(&self, other: &Self) -> bool {
        self.combined(other, |own, other| own & !other).is_empty()
    }

    fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn iter(&self) -> impl Iterator<Item = StateId> + Clone {
        set_bits(&self.0).map(StateId::new)
    }

    fn words(&self) -> usize {
        WORDS
    }
}

/// The non-zero words of a bit set, each after its index, in order. A few states of a huge automaton stay cheap.
#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Sparse(SmallVec<[(u64, u64); 2]>);

impl Clone for Sparse {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Sparse {
    #[inline]
    fn add(&mut self, index: u64, word: u64) {
        match self.0.binary_search_by_key(&index, |block| block.0) {
            Ok(position) => self.0[position].1 |= word,
            Err(position) => self.0.insert(position, (index, word)),
        }
    }

    #[inline]
    fn word(&self, index: u64) -> u64 {
        self.0.binary_search_by_key(&index, |block| block.0).map_or(0, |position| self.0[position].1)
    }

    #[inline]
    fn mask(&mut self, mask: impl Fn(u64) -> u64) {
        self.0.retain(|(index, word)| {
            *word &= mask(*index);
            *word != 0
        });
    }
}

impl StateSet for Sparse {
    fn insert(&mut self, state: StateId) {
        self.add(state.index() as u64 / 64, 1 << (state.index() % 64));
    }

    fn union_with(&mut self, other: &Self) {
        other.0.iter().for_each(|&(index, word)| self.add(index, word));
    }

    fn intersect_with(&mut self, other: &Self) {
        self.mask(|index| other.word(index));
    }

    fn subtract(&mut self, other: &Self) {
        self.mask(|index| !other.word(index));
    }

    fn intersects(&self, other: &Self) -> bool {
        self.0.iter().any(|&(index, word)| word & other.word(index) != 0)
    }

    fn is_subset(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len() && self.0.iter().all(|&(index, word)| word & !other.word(index) == 0)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn len(&self) -> usize {
        self.0.iter().map(|(_, word)| word.count_ones() as usize).sum()
    }

    fn iter(&self) -> impl Iterator<Item = StateId> + Clone {
        self.0.iter().flat_map(|(index, word)| {
            set_bits(std::slice::from_ref(word)).map(move |bit| StateId::new(64 * *index as usize + bit))
        })
    }

    fn words(&self) -> usize {
        5 + 2 * self.0.capacity()
    }
}
