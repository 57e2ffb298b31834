//! Rank-based complementation with tight rankings (Schewe, "Büchi Complementation Made Tight", STACS 2009), in the
//! form with at most two successors a letter once ranks are guessed. For any automaton.
//!
//! A word is rejected if and only if its runs can be ranked so that ranks never rise, accepting states have even ones,
//! and every run ends in an odd one. From some point the ranking is tight: its highest rank is odd, and every odd rank
//! below it is taken. A breakpoint checks for one even rank after another that all runs leave it.

use nbw_core::{Exhausted, Letter, Meter, Nbw, StateId};

use super::Construction;
use crate::sets::{Sparse, StateSet};

pub(crate) struct Rank<'a> {
    pub automaton: &'a Nbw,
    pub meter: &'a Meter,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Run {
    state: StateId,
    rank: u32,
    is_unwatched: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Ranking {
    /// Sorted by state. Before the guess all have rank 0.
    runs: Vec<Run>,
    /// After the guess: the highest rank, and the even rank that is watched.
    guess: Option<(u32, u32)>,
}

impl Rank<'_> {
    /// The successors, each with the highest rank that it may have, and watched if a run of that rank was.
    fn advanced(&self, runs: &[Run], letter: Letter) -> Result<Vec<Run>, Exhausted> {
        let successors = |&run: &Run| {
            self.automaton.successors(run.state, letter).map(move |state| {
                let rank = if self.automaton.is_accepting(state) { run.rank & !1 } else { run.rank };
                Run { state, rank, ..run }
            })
        };
        let mut next: Vec<Run> = runs.iter().flat_map(successors).collect();
        self.meter.spend(20 + 10 * next.len())?;
        next.sort_unstable();
        next.dedup_by_key(|run| run.state);
        next.shrink_to_fit();
        Ok(next)
    }

    /// Finds the maximal tight rankings that extend `runs`, in which one rejecting state has each odd rank below `top`.
    fn guess(
        &self,
        runs: &mut [Run],
        top: u32,
        found: &mut impl FnMut(Ranking) -> Result<(), Exhausted>,
    ) -> Result<(), Exhausted> {
        let is_open = |run: &Run| run.rank == 0 && !self.automaton.is_accepting(run.state);
        if !runs.iter().any(is_open) {
            return Ok(());
        }
        self.meter.spend(4 * runs.len())?;
        let ranked = |run: &Run| Run {
            rank: if is_open(run) {
                top
            } else if run.rank == 0 {
                top - 1
            } else {
                run.rank
            },
            ..*run
        };
        found(Ranking { runs: runs.iter().map(ranked).collect(), guess: Some((top, 0)) })?;
        for index in 0..runs.len() {
            if is_open(&runs[index]) {
                runs[index].rank = top;
                self.guess(runs, top + 2, found)?;
                runs[index].rank = 0;
            }
        }
        Ok(())
    }
}

/// The guesses for more rejecting states than this outnumber the bytes of any machine.
const MAX_GUESSED_STATES: usize = 20;

impl Construction for Rank<'_> {
    type Set = Sparse;
    type Macrostate = Ranking;

    fn initial(&self) -> Ranking {
        Ranking {
            runs: self.automaton.initial().iter().map(|&state| Run { state, rank: 0, is_unwatched: true }).collect(),
            guess: None,
        }
    }

    fn successors(
        &mut self,
        source: &Ranking,
        letter: Letter,
        mut found: impl FnMut(Ranking) -> Result<(), Exhausted>,
    ) -> Result<(), Exhausted> {
        let mut runs = self.advanced(&source.runs, letter)?;
        let Some((top, mut watched_rank)) = source.guess else {
            if runs.iter().filter(|run| !self.automaton.is_accepting(run.state)).count() > MAX_GUESSED_STATES {
                return Err(Exhausted::Memory);
            }
            self.guess(&mut runs, 1, &mut found)?;
            return found(Ranking { runs, guess: None });
        };
        if !(1..=top).step_by(2).all(|odd| runs.iter().any(|run| run.rank == odd)) {
            return Ok(());
        }
        let at_breakpoint = Self::is_accepting(source);
        if at_breakpoint {
            watched_rank = (watched_rank + 2) % (top + 1);
        }
        runs.iter_mut()
            .for_each(|run| run.is_unwatched = run.rank != watched_rank || (run.is_unwatched && !at_breakpoint));
        let guess = Some((top, watched_rank));
        let can_drop = |run: &Run| !run.is_unwatched && run.rank > 0 && !self.automaton.is_accepting(run.state);
        if runs.iter().any(can_drop) {
            let dropped =
                |run: &Run| if can_drop(run) { Run { rank: run.rank - 1, is_unwatched: true, ..*run } } else { *run };
            found(Ranking { runs: runs.iter().map(dropped).collect(), guess })?;
        }
        found(Ranking { runs, guess })
    }

    fn is_accepting(ranking: &Ranking) -> bool {
        ranking.runs.iter().all(|run| ranking.guess.is_some() && run.is_unwatched)
    }

    fn reached(&self, ranking: &Ranking) -> Sparse {
        Sparse::of(ranking.runs.iter().map(|run| run.state))
    }

    fn is_exact(ranking: &Ranking) -> bool {
        ranking.guess.is_none()
    }

    fn heap_bytes(ranking: &Ranking) -> usize {
        16 + size_of_val(&*ranking.runs)
    }
}
