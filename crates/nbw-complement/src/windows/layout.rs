//! Which bit stands for which window.

use nbw_core::{Letter, Nbw};

/// The windows of one length. The first letter of a window is the highest digit of its number.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(super) letters: usize,
    pub(super) digit_bits: u32,
    pub length: u32,
}

impl Layout {
    /// The longest windows that fit one word, or else single letters.
    pub fn first(automaton: &Nbw) -> Self {
        let letters = automaton.alphabet().letter_count();
        let digit_bits = letters.next_power_of_two().ilog2().max(1);
        Self { letters, digit_bits, length: (6 / digit_bits).max(1) }
    }

    pub fn with_length(self, length: u32) -> Self {
        Self { length, ..self }
    }

    /// The next length worth trying: at least four times as many windows.
    pub fn longer(self) -> Self {
        self.with_length(self.length + 2u32.div_ceil(self.digit_bits))
    }

    /// Saturates, so that a size past any memory is refused as such.
    pub(super) fn bits(self) -> usize {
        1 << (self.digit_bits * self.length).min(usize::BITS - 2)
    }

    pub fn words(self) -> usize {
        self.bits().div_ceil(64)
    }

    /// The steps of one pass over `automaton`.
    pub fn sweep_steps(self, automaton: &Nbw) -> usize {
        let (per_state, per_edge) =
            (4 + self.words().saturating_mul(self.digit_bits as usize), 1 + self.words() / self.letters / 4);
        per_state
            .saturating_mul(automaton.state_count())
            .saturating_add(per_edge.saturating_mul(automaton.edge_count()))
    }

    pub(super) fn full_word(self) -> u64 {
        u64::MAX >> 64usize.saturating_sub(self.bits())
    }

    /// The bits of the windows that start with `letter`.
    pub(super) fn span(self, letter: usize) -> Span {
        let block = self.bits() >> self.digit_bits;
        let (start, end) =
            (letter * block, if letter + 1 == self.letters { self.bits() } else { (letter + 1) * block });
        let in_first_word = (end - start).min(64 - start % 64);
        Span { first: start / 64, end: end.div_ceil(64), mask: u64::MAX >> (64 - in_first_word) << (start % 64) }
    }

    /// Those of the `windows` in one word that repeat the fewest letters, since they make the plainest counterexamples.
    pub(super) fn with_shortest_period(self, windows: u64) -> u64 {
        let with_period = |period: u32| {
            let roots = 1 << (period * self.digit_bits);
            let repeated = (self.bits() - 1) / (roots - 1);
            windows & (0..roots).fold(0, |mask, root| mask | 1 << (root * repeated))
        };
        (1..self.length)
            .filter(|&period| self.length.is_multiple_of(period))
            .map(with_period)
            .find(|&found| found != 0)
            .unwrap_or(windows)
    }

    pub(super) fn window(self, number: usize) -> Vec<Letter> {
        let digit = |place| number >> (place * self.digit_bits) & ((1 << self.digit_bits) - 1);
        (0..self.length).rev().map(|place| Letter::new(digit(place).min(self.letters - 1))).collect()
    }
}

/// The `mask` of word `first`, and all of the later words before `end`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub first: usize,
    pub end: usize,
    pub mask: u64,
}
