//! Büchi fixpoints for all words of one length at once.
//!
//! Each state has a bit for each window of `k` letters. With `Z` for these bits, a step reads the window's first letter
//! and moves the window on: `pre(Z)[q][a·w] = ⋁ { next(Z[r])[a·w] : r ∈ δ(q, a) }`. What enters at the far end makes the
//! [`Rule`]. The solution is the greatest `X` on accepting states, and the least `Y` on the others, with `Z = pre(Z)`.
//!
//! The bits of a state lie together, so an edge is a few vector instructions for hundreds of windows, and the cost is
//! linear in the automaton. Letters are padded to a power of two by repeating the last, which makes moving the window
//! a fixed permutation of bits.

use nbw_core::{Exhausted, Letter, Meter, Nbw, Reservation, StateId};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    /// `next(Z)[a·w] = Z[w·a]`: the bit says that the state accepts the window repeated for ever.
    Cycle,
    /// `next(Z)[a·w] = ⋀_b Z[w·b]`: the bit says that the state accepts every word that starts with the window, by a
    /// run that is chosen while seeing only `k` letters ahead.
    Lookahead,
}

/// The windows of one length. The first letter of a window is the highest digit of its number.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    letters: usize,
    digit_bits: u32,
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
    fn bits(self) -> usize {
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

    fn full_word(self) -> u64 {
        u64::MAX >> 64usize.saturating_sub(self.bits())
    }

    /// The bits of the windows that start with `letter`.
    fn span(self, letter: usize) -> Span {
        let block = self.bits() >> self.digit_bits;
        let (start, end) =
            (letter * block, if letter + 1 == self.letters { self.bits() } else { (letter + 1) * block });
        let in_first_word = (end - start).min(64 - start % 64);
        Span { first: start / 64, end: end.div_ceil(64), mask: u64::MAX >> (64 - in_first_word) << (start % 64) }
    }

    /// Those of the `windows` in one word that repeat the fewest letters, since they make the plainest counterexamples.
    fn with_shortest_period(self, windows: u64) -> u64 {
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

    fn window(self, number: usize) -> Vec<Letter> {
        let digit = |place| number >> (place * self.digit_bits) & ((1 << self.digit_bits) - 1);
        (0..self.length).rev().map(|place| Letter::new(digit(place).min(self.letters - 1))).collect()
    }
}

/// The `mask` of word `first`, and all of the later words before `end`.
#[derive(Clone, Copy)]
struct Span {
    first: usize,
    end: usize,
    mask: u64,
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
        let mut solver = Solver::new(automaton, layout, rule);
        if layout.words() == 1 {
            solver.run::<true>(meter)?;
        } else {
            pulp::Arch::new().dispatch(Vectorised(&mut solver, meter))?;
        }
        Ok(Self { layout, bits: solver.bits, meter, _memory: memory })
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

struct Solver<'a> {
    automaton: &'a Nbw,
    layout: Layout,
    rule: Rule,
    spans: Vec<Span>,
    bits: Vec<u64>,
    /// `next` of each state's bits.
    shifted: Vec<u64>,
    scratch: Vec<u64>,
    /// For each state, the ticks of `clock` at which it last changed and was last computed.
    stamps: Vec<(u64, u64)>,
    clock: u64,
}

impl<'a> Solver<'a> {
    fn new(automaton: &'a Nbw, layout: Layout, rule: Rule) -> Self {
        let bits = vec![layout.full_word(); automaton.state_count() * layout.words()];
        let spans = (0..layout.letters).map(|letter| layout.span(letter)).collect();
        let (scratch, stamps) = if layout.words() == 1 {
            (vec![], vec![])
        } else {
            (vec![0; layout.words()], vec![(0, 0); automaton.state_count()])
        };
        Self { automaton, layout, rule, spans, shifted: bits.clone(), bits, scratch, stamps, clock: 0 }
    }

    #[inline(always)]
    fn run<const ONE_WORD: bool>(&mut self, meter: &Meter) -> Result<(), Exhausted> {
        let automaton = self.automaton;
        let words = if ONE_WORD { 1 } else { self.layout.words() };
        // Backwards, since files tend to number states in the direction of the edges.
        let mut order: Vec<StateId> = Vec::with_capacity(automaton.state_count());
        order.extend(automaton.states().rev().filter(|&state| !automaton.is_accepting(state)));
        let split = order.len();
        order.extend(automaton.states().rev().filter(|&state| automaton.is_accepting(state)));
        let (rejecting, accepting) = order.split_at(split);
        loop {
            for state in rejecting {
                self.bits[state.index() * words..][..words].fill(0);
                self.shifted[state.index() * words..][..words].fill(0);
                if !ONE_WORD {
                    self.stamps[state.index()] = (self.clock, 0);
                }
            }
            meter.spend(rejecting.len() * (1 + words / 4))?;
            while self.sweep::<ONE_WORD>(rejecting, meter)? {}
            if !self.sweep::<ONE_WORD>(accepting, meter)? {
                return Ok(());
            }
            while self.sweep::<ONE_WORD>(accepting, meter)? {}
        }
    }

    /// Computes `states` again, and tells whether one changed.
    #[inline(always)]
    fn sweep<const ONE_WORD: bool>(&mut self, states: &[StateId], meter: &Meter) -> Result<bool, Exhausted> {
        let (mut changed, mut steps) = (false, 4 * states.len());
        for &state in states {
            steps += self.automaton.moves(state).len();
            changed |= if ONE_WORD { self.update_word(state) } else { self.update_words(state, meter)? };
        }
        meter.spend(steps)?;
        Ok(changed)
    }

    /// How often the lowest bit of a window's number moves to the top. A full turn changes nothing.
    #[inline(always)]
    fn rotations(&self) -> u32 {
        if self.rule == Rule::Cycle && self.layout.length == 1 { 0 } else { self.layout.digit_bits }
    }

    #[inline(always)]
    fn update_word(&mut self, state: StateId) -> bool {
        let mut word = 0;
        for step in self.automaton.moves(state) {
            word |= self.shifted[step.target.index()] & self.spans[step.letter.index()].mask;
        }
        if std::mem::replace(&mut self.bits[state.index()], word) == word {
            return false;
        }
        for _ in 0..self.rotations() {
            let [low, high] = halves(word, self.rule);
            word = low | high << (self.layout.bits() / 2);
        }
        self.shifted[state.index()] = word;
        true
    }

    #[inline(always)]
    fn update_words(&mut self, state: StateId, meter: &Meter) -> Result<bool, Exhausted> {
        let (words, moves, rotations) = (self.scratch.len(), self.automaton.moves(state), self.rotations());
        let computed = self.stamps[state.index()].1;
        if computed > 0 && moves.iter().all(|step| self.stamps[step.target.index()].0 < computed) {
            return Ok(false);
        }
        self.clock += 1;
        self.stamps[state.index()].1 = self.clock;
        meter.spend(8 + words / 4 + moves.len() * (2 + words / self.layout.letters / 4))?;
        self.scratch.fill(0);
        for step in moves {
            let Span { first, end, mask } = self.spans[step.letter.index()];
            let shifted = &self.shifted[step.target.index() * words..][..words];
            if mask == u64::MAX {
                or_into(&mut self.scratch[first..end], &shifted[first..]);
            } else {
                self.scratch[first] |= shifted[first] & mask;
                or_into(&mut self.scratch[first + 1..end], &shifted[first + 1..]);
            }
        }
        let bits = &mut self.bits[state.index() * words..][..words];
        let mut difference = 0;
        for (old, new) in bits.iter_mut().zip(&self.scratch) {
            difference |= std::mem::replace(old, *new) ^ new;
        }
        if difference == 0 {
            return Ok(false);
        }
        self.stamps[state.index()].0 = self.clock;
        meter.spend(8 + words * rotations as usize / 2)?;
        let shifted = &mut self.shifted[state.index() * words..][..words];
        for rotation in 0..rotations {
            if rotation > 0 {
                self.scratch.copy_from_slice(shifted);
            }
            match self.rule {
                Rule::Cycle => rotate(&self.scratch, shifted, Rule::Cycle),
                Rule::Lookahead => rotate(&self.scratch, shifted, Rule::Lookahead),
            }
        }
        if rotations == 0 {
            shifted.copy_from_slice(&self.scratch);
        }
        Ok(true)
    }
}

/// Runs a solver with the best vector instructions of this CPU.
struct Vectorised<'s, 'a>(&'s mut Solver<'a>, &'s Meter);

impl pulp::WithSimd for Vectorised<'_, '_> {
    type Output = Result<(), Exhausted>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        self.0.run::<false>(self.1)
    }
}

#[inline(always)]
fn or_into(target: &mut [u64], source: &[u64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target |= source;
    }
}

/// Moves the lowest bit of each window's number to the top.
#[inline(always)]
fn rotate(source: &[u64], target: &mut [u64], rule: Rule) {
    let (low, high) = target.split_at_mut(source.len() / 2);
    for ((low, high), pair) in low.iter_mut().zip(high).zip(source.as_chunks::<2>().0) {
        let (first, second) = (halves(pair[0], rule), halves(pair[1], rule));
        (*low, *high) = (first[0] | second[0] << 32, first[1] | second[1] << 32);
    }
}

/// The 32 bits that `word` gives to the lower half of the windows, and those for the upper half.
#[inline(always)]
fn halves(word: u64, rule: Rule) -> [u64; 2] {
    match rule {
        Rule::Cycle => [even_bits(word), even_bits(word >> 1)],
        Rule::Lookahead => [even_bits(word & word >> 1); 2],
    }
}

#[inline(always)]
fn even_bits(mut word: u64) -> u64 {
    word &= 0x5555_5555_5555_5555;
    word = (word | word >> 1) & 0x3333_3333_3333_3333;
    word = (word | word >> 2) & 0x0f0f_0f0f_0f0f_0f0f;
    word = (word | word >> 4) & 0x00ff_00ff_00ff_00ff;
    word = (word | word >> 8) & 0x0000_ffff_0000_ffff;
    (word | word >> 16) & 0xffff_ffff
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
