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
    /// The word at each index, for indices that rise. A short look ahead serves dense sets, and a search sparse ones.
    #[inline]
    fn reader(&self) -> impl FnMut(u64) -> u64 {
        let mut rest = &self.0[..];
        move |index| {
            rest = &rest[seek(rest, index)..];
            rest.first().filter(|block| block.0 == index).map_or(0, |block| block.1)
        }
    }

    #[inline]
    fn mask(&mut self, mut mask: impl FnMut(u64) -> u64) {
        let (blocks, mut kept) = (&mut self.0[..], 0);
        for position in 0..blocks.len() {
            let (index, word) = blocks[position];
            blocks[kept] = (index, word & mask(index));
            kept += usize::from(blocks[kept].1 != 0);
        }
        self.0.truncate(kept);
    }
}

/// The position of the first block from `index` on.
#[inline]
fn seek(blocks: &[(u64, u64)], index: u64) -> usize {
    let near = blocks.iter().take(8).position(|block| block.0 >= index);
    near.unwrap_or_else(|| blocks.partition_point(|block| block.0 < index))
}

impl StateSet for Sparse {
    fn insert(&mut self, state: StateId) {
        let (index, bit) = (state.index() as u64 / 64, 1 << (state.index() % 64));
        match self.0.binary_search_by_key(&index, |block| block.0) {
            Ok(position) => self.0[position].1 |= bit,
            Err(position) => self.0.insert(position, (index, bit)),
        }
    }

    fn union_with(&mut self, other: &Self) {
        let (mut position, mut missing) = (0, 0);
        let blocks = &mut self.0[..];
        for &(index, word) in &other.0 {
            position += seek(&blocks[position..], index);
            match blocks.get_mut(position) {
                Some(block) if block.0 == index => block.1 |= word,
                _ => missing += 1,
            }
        }
        if missing == 0 {
            return;
        }
        // Merges the missing blocks in from the back.
        let mut own = self.0.len();
        self.0.resize(own + missing, (0, 0));
        let blocks = &mut self.0[..];
        for &new in other.0.iter().rev() {
            while own > 0 && blocks[own - 1].0 > new.0 {
                own -= 1;
                blocks[own + missing] = blocks[own];
            }
            if own == 0 || blocks[own - 1].0 != new.0 {
                missing -= 1;
                blocks[own + missing] = new;
                if missing == 0 {
                    return;
                }
            }
        }
    }

    fn intersect_with(&mut self, other: &Self) {
        self.mask(other.reader());
    }

    fn subtract(&mut self, other: &Self) {
        let mut word_at = other.reader();
        self.mask(|index| !word_at(index));
    }

    fn intersects(&self, other: &Self) -> bool {
        let mut word_at = other.reader();
        self.0.iter().any(|&(index, word)| word & word_at(index) != 0)
    }

    fn is_subset(&self, other: &Self) -> bool {
        let mut word_at = other.reader();
        self.0.len() <= other.0.len() && self.0.iter().all(|&(index, word)| word & !word_at(index) == 0)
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use nbw_core::strategy::config;
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    fn members() -> impl Strategy<Value = BTreeSet<usize>> {
        btree_set((0..30usize, 0..3usize).prop_map(|(block, bit)| 64 * block + 31 * bit), 0..40)
    }

    proptest! {
        #![proptest_config(config(1000))]

        #[test]
        fn sparse_sets_agree_with_ordered_sets(left in members(), right in members()) {
            let sparse = |set: &BTreeSet<usize>| Sparse::of(set.iter().rev().map(|&state| StateId::new(state)));
            let applied = |operation: fn(&mut Sparse, &Sparse)| {
                let mut result = sparse(&left);
                operation(&mut result, &sparse(&right));
                result
            };
            prop_assert!(sparse(&left).iter().map(StateId::index).eq(left.iter().copied()));
            prop_assert!(applied(Sparse::union_with) == sparse(&(&left | &right)));
            prop_assert!(applied(Sparse::intersect_with) == sparse(&(&left & &right)));
            prop_assert!(applied(Sparse::subtract) == sparse(&(&left - &right)));
            prop_assert_eq!(sparse(&left).intersects(&sparse(&right)), !left.is_disjoint(&right));
            prop_assert_eq!(sparse(&left).is_subset(&sparse(&right)), left.is_subset(&right));
            prop_assert!(sparse(&(&left & &right)).is_subset(&sparse(&right)));
        }
    }
}
