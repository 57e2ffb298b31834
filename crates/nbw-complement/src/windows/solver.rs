//! The iteration that finds the fixpoint.

use nbw_core::{Exhausted, Meter, Nbw, StateId};

use super::Rule;
use super::layout::{Layout, Span};

/// The bits of each state, one state after another.
pub(super) fn solve(automaton: &Nbw, layout: Layout, rule: Rule, meter: &Meter) -> Result<Vec<u64>, Exhausted> {
    let mut solver = Solver::new(automaton, layout, rule);
    if layout.words() == 1 {
        solver.run::<true>(meter)?;
    } else {
        pulp::Arch::new().dispatch(Vectorised(&mut solver, meter))?;
    }
    Ok(solver.bits)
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
pub(super) fn or_into(target: &mut [u64], source: &[u64]) {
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
