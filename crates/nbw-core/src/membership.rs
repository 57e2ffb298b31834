//! Whether an automaton accepts a lasso word.
//!
//! A nested depth-first search (Courcoubetis, Vardi, Wolper and Yannakakis, 1992) of the product with the cycle. It
//! works on the automaton as given, so it checks a counterexample apart from reductions and complements.

use rustc_hash::FxHashSet;

use crate::{Exhausted, Lasso, Letter, Meter, Nbw, StateId};

/// A state, about to read this position of the cycle.
type Node = (StateId, usize);

/// Steps charged for looking a node up.
const NODE_STEPS: usize = 8;
/// Bytes for a node in two hash sets and on the stack.
const NODE_BYTES: usize = 160;

impl Nbw {
    /// Whether some run on `word` visits an accepting state infinitely often. A letter outside the alphabet has no run.
    ///
    /// Takes time linear in the number of edges times the length of the word.
    pub fn accepts(&self, word: &Lasso) -> bool {
        self.accepts_within(word, &Meter::unlimited()).expect("the meter has no limit")
    }

    /// [`Self::accepts`], as part of a computation with a budget.
    pub fn accepts_within(&self, word: &Lasso, meter: &Meter) -> Result<bool, Exhausted> {
        let mut states = self.initial().to_vec();
        let mut next = Vec::new();
        for &letter in word.prefix() {
            next.clear();
            next.extend(states.iter().flat_map(|&state| self.successors(state, letter)));
            meter.spend(NODE_STEPS * (states.len() + next.len()))?;
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut states, &mut next);
        }
        self.accepts_cycle_from(states.into_iter(), word.cycle(), meter)
    }

    /// Whether one of `states` accepts `cycle` repeated for ever. An empty cycle is no word.
    pub fn accepts_cycle_from(
        &self,
        states: impl Iterator<Item = StateId>,
        cycle: &[Letter],
        meter: &Meter,
    ) -> Result<bool, Exhausted> {
        if cycle.is_empty() {
            return Ok(false);
        }
        let successors = |(state, position): Node| {
            let next = if position + 1 == cycle.len() { 0 } else { position + 1 };
            self.successors(state, cycle[position]).map(move |target| (target, next))
        };
        let mut memory = meter.reserve(0)?;
        let (mut outer_seen, mut inner_seen) = (FxHashSet::default(), FxHashSet::default());
        let (mut outer, mut inner) = (Vec::new(), Vec::new());
        for root in states {
            if outer_seen.insert((root, 0)) {
                outer.push(((root, 0), successors((root, 0))));
            }
            while let Some((node, pending)) = outer.last_mut() {
                meter.spend(NODE_STEPS)?;
                if let Some(next) = pending.next() {
                    if outer_seen.insert(next) {
                        memory.grow(NODE_BYTES)?;
                        outer.push((next, successors(next)));
                    }
                    continue;
                }
                let seed = *node;
                outer.pop();
                inner.extend(self.is_accepting(seed.0).then_some(seed));
                while let Some(node) = inner.pop() {
                    for next in successors(node) {
                        meter.spend(NODE_STEPS)?;
                        if next == seed {
                            return Ok(true);
                        }
                        if inner_seen.insert(next) {
                            inner.push(next);
                        }
                    }
                }
            }
        }
        Ok(false)
    }
}
