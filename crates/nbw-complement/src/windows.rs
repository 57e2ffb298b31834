//! Büchi fixpoints for all words of one length at once.
//!
//! Each state has a bit for each window of `k` letters. With `Z` for these bits, a step reads the window's first letter
//! and moves the window on: `pre(Z)[q][a·w] = ⋁ { next(Z[r])[a·w] : r ∈ δ(q, a) }`. What enters at the far end makes the
//! [`Rule`]. The solution is the greatest `X` on accepting states, and the least `Y` on the others, with `Z = pre(Z)`.
//!
//! The bits of a state lie together, so an edge is a few vector instructions for hundreds of windows, and the cost is
//! linear in the automaton. Letters are padded to a power of two by repeating the last, which makes moving the window
//! a fixed permutation of bits.

mod layout;
mod solver;

use nbw_core::{Exhausted, Letter, Meter, Nbw, Reservation, StateId};

pub(crate) use self::layout::Layout;
use self::solver::or_into;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    /// `next(Z)[a·w] = Z[w·a]`: the bit says that the state accepts the window repeated for ever.
    Cycle,
    /// `next(Z)[a·w] = ⋀_b Z[w·b]`: the bit says that the state accepts every word that starts with the window, by a
    /// run that is chosen while seeing only `k` letters ahead.
    Lookahead,
}

/// The solved bits of each state.
pub(crate) struct Windows<'m> {
    layout: Layout,
    bits: Vec<u64>,
    meter: &'m Meter,
    _memory: Reservation<'m>,
}

impl<'m> Windows<'m> {
    pub fn solve(automaton: &Nbw, layout: Layout, rule: Rule, meter: &'m Meter) -> Result<Self, Exhausted> {
        let bytes = (automaton.state_count() + 2).saturating_mul(layout.words()).saturating_mul(8);
        let (memory, _scratch_memory) = (meter.reserve(bytes)?, meter.reserve(bytes)?);
        meter.spend(bytes / 8 + layout.letters)?;
        Ok(Self { layout, bits: solver::solve(automaton, layout, rule, meter)?, meter, _memory: memory })
    }

    /// Whether `high` has every bit that `low` has.
    pub fn are_among(&self, low: StateId, high: StateId) -> Result<bool, Exhausted> {
        let words = self.layout.words();
        let row = |state: StateId| &self.bits[state.index() * words..][..words];
        self.meter.spend(4 + words / 2)?;
        Ok(row(low).iter().zip(row(high)).all(|(low, high)| low & !high == 0))
    }

    /// Whether, for each window, one of `states` has its bit.
    pub fn are_all_won_by(&self, states: impl Iterator<Item = StateId> + Clone) -> Result<bool, Exhausted> {
        Ok(self.first_gap(states)?.is_none())
    }

    /// A window for which none of `states` has its bit.
    pub fn missed_by(&self, states: impl Iterator<Item = StateId> + Clone) -> Result<Option<Vec<Letter>>, Exhausted> {
        Ok(self.first_gap(states)?.map(|(word, missed)| {
            let preferred = if self.layout.words() == 1 { self.layout.with_shortest_period(missed) } else { missed };
            self.layout.window(64 * word + preferred.trailing_zeros() as usize)
        }))
    }

    /// The first word with bits that none of `states` has, and those bits.
    fn first_gap(&self, states: impl Iterator<Item = StateId> + Clone) -> Result<Option<(usize, u64)>, Exhausted> {
        const CHUNK: usize = 16;
        let (words, full) = (self.layout.words(), self.layout.full_word());
        for start in (0..words).step_by(CHUNK) {
            let covered = &mut [0; CHUNK][..CHUNK.min(words)];
            let mut steps = 4;
            for state in states.clone() {
                steps += 1 + covered.len() / 4;
                or_into(covered, &self.bits[state.index() * words + start..]);
            }
            self.meter.spend(steps)?;
            if let Some(word) = covered.iter().position(|&word| word != full) {
                return Ok(Some((start + word, full & !covered[word])));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use nbw_core::strategy::{automaton, config};
    use nbw_core::{Budget, Lasso};
    use proptest::prelude::*;

    use super::*;

    fn bit(windows: &Windows, state: StateId, number: usize) -> bool {
        windows.bits[state.index() * windows.layout.words() + number / 64] >> (number % 64) & 1 == 1
    }

    proptest! {
        #![proptest_config(config(60))]

        #[test]
        fn cycle_bits_are_membership_and_lookahead_bits_imply_it(
            automaton in (1..=5usize).prop_flat_map(|letters| automaton(5, letters)),
            bits in 3..=9u32,
        ) {
            let meter = Budget::default().meter();
            let layout = Layout::first(&automaton);
            let layout = layout.with_length(bits / layout.digit_bits);
            let cycles = Windows::solve(&automaton, layout, Rule::Cycle, &meter)?;
            let wins = Windows::solve(&automaton, layout, Rule::Lookahead, &meter)?;
            for number in 0..layout.bits() {
                let has_bit = |windows| automaton.initial().iter().any(|&state| bit(windows, state, number));
                prop_assert_eq!(has_bit(&cycles), automaton.accepts(&Lasso::new(vec![], layout.window(number))?));
                let continued = Lasso::new(layout.window(number), layout.window(number * 7 % layout.bits()))?;
                prop_assert!(!has_bit(&wins) || automaton.accepts(&continued));
            }
        }
    }
}
