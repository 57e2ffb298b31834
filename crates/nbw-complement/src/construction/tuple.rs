//! The tuple construction of Allred and Ultes-Nitsche (LICS 2018), for any automaton.
//!
//! A macrostate is a level of the reduced split tree: disjoint sets of states, where each set's accepting successors
//! rank before its others and a state stays in the first set that reaches it. A word is accepted if and only if a
//! branch of the tree is accepting infinitely often. The complement guesses a level after which no infinite branch is
//! accepting, and then checks with a breakpoint that everything below an accepting set dies.
//!
//! A state may be dropped for one that simulates it and ranks no later: the first set that holds a state with an
//! accepting run then still forms a branch, and that branch still comes closer to an accepting state with each step.

use nbw_core::{Exhausted, Letter};

use super::Construction;
use crate::sets::StateSet;
use crate::table::Table;

pub(crate) struct Tuple<'m, S>(pub Table<'m, S>);

/// The paper's colours 0, 1 and 2.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Colour {
    /// May live for ever.
    Free,
    /// Must die, and is watched from the next breakpoint on.
    Waiting,
    /// Must die before the next breakpoint.
    Watched,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Level<S> {
    guessed: bool,
    /// First the set that ranks first, which is the paper's rightmost.
    sets: Box<[(S, Colour)]>,
}

type Sets<S> = Vec<(S, Colour)>;

impl<S: StateSet> Tuple<'_, S> {
    /// The next level, where `spawned` is the colour of the accepting successors of free sets.
    fn next(&self, source: &Level<S>, letter: Letter, spawned: Colour) -> Result<Sets<S>, Exhausted> {
        let table = &self.0;
        let (mut sets, mut seen) = (Sets::with_capacity(2 * source.sets.len()), S::default());
        let mut push = |states, colour| {
            if let Some(states) = table.claim(states, &mut seen) {
                sets.push((states, colour));
            }
        };
        for (states, colour) in &source.sets {
            let image = table.image(states, letter)?;
            table.meter.spend(10 + 6 * image.words())?;
            if *colour == Colour::Free {
                push(image.intersection(&table.accepting), spawned);
            }
            push(image, if *colour == Colour::Waiting { spawned } else { *colour });
        }
        Ok(sets)
    }

    /// Joins neighbours that must die. A waiting set ranks just before a watched one only after a free set between
    /// them has died, which happens finitely often, so it may be watched at once.
    fn merged(&self, sets: Sets<S>) -> Box<[(S, Colour)]> {
        let mut merged: Vec<(S, Colour)> = Vec::with_capacity(sets.len());
        for (mut states, colour) in sets {
            let joins =
                |earlier: &mut (S, Colour)| colour != Colour::Free && [colour, Colour::Waiting].contains(&earlier.1);
            while let Some((earlier, _)) = merged.pop_if(joins) {
                states.union_with(&earlier);
                self.0.prune(&mut states);
            }
            merged.push((states, colour));
        }
        merged.into()
    }
}

impl<S: StateSet> Construction for Tuple<'_, S> {
    type Set = S;
    type Macrostate = Level<S>;

    fn initial(&self) -> Level<S> {
        let initial = Some((self.0.initial.clone(), Colour::Free)).filter(|(states, _)| !states.is_empty());
        Level { guessed: false, sets: initial.into_iter().collect() }
    }

    fn successors(
        &mut self,
        source: &Level<S>,
        letter: Letter,
        mut found: impl FnMut(Level<S>) -> Result<(), Exhausted>,
    ) -> Result<(), Exhausted> {
        let is_watching = source.sets.iter().any(|&(_, colour)| colour == Colour::Watched);
        let sets = self.next(source, letter, if is_watching { Colour::Waiting } else { Colour::Watched })?;
        let unguessed =
            (!source.guessed).then(|| sets.iter().map(|(states, _)| (states.clone(), Colour::Free)).collect());
        // With no free set left, only a word without any run can follow, and not guessing accepts those.
        if sets.iter().any(|&(_, colour)| colour == Colour::Free) {
            found(Level { guessed: true, sets: self.merged(sets) })?;
        }
        unguessed.map_or(Ok(()), |sets| found(Level { guessed: false, sets }))
    }

    fn is_accepting(level: &Level<S>) -> bool {
        level.sets.iter().all(|&(_, colour)| level.guessed && colour != Colour::Watched)
    }

    fn reached(&self, level: &Level<S>) -> S {
        let mut reached = S::default();
        level.sets.iter().for_each(|(states, _)| reached.union_with(states));
        reached
    }

    fn is_exact(level: &Level<S>) -> bool {
        !level.guessed
    }

    fn heap_bytes(level: &Level<S>) -> usize {
        level.sets.iter().map(|(states, _)| 10 * states.words() + 12).sum()
    }
}
