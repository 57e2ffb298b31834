//! Red-blue state merging with transition splits.
//!
//! The prefix tree is never built. A blue state and the tree below it are the tails that take its transition, and
//! tails of one word are the examples that share a node. Merging runs the tails on through the red states.
//!
//! Invariant: no red state holds both labels, and no blue state holds two equal tails with opposite labels. So some
//! step is always possible, and the result agrees with the sample.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evidence::{Suffixes, Tail};
use crate::automaton::bound_between;
use crate::budget::Clock;
use crate::{LearnError, Progress, Row, State};

/// How many of the blue states with the most tails compete for each step. Small ones have little evidence.
const CANDIDATES: usize = 8;
const MAX_ROWS: usize = 5_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Red(usize),
    Blue(usize),
}

/// The upper end and the target of each guard of a row.
type Guards = SmallVec<[(f64, Link); 1]>;

#[derive(Default)]
struct Blue {
    source: usize,
    symbol: usize,
    /// The tails of each word, and their evidence.
    nodes: FxHashMap<u32, (Vec<Tail>, f64)>,
    size: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Merging with the spare red state colours the blue state red.
    Merge(usize),
    Split(f64),
}

/// Where some tails get to.
#[derive(Default)]
struct Arrivals {
    /// With the blue state and the word.
    waiting: Vec<((usize, u32), Tail)>,
    /// Red states that get their first label.
    labelled: Vec<(usize, bool)>,
    ended: usize,
}

struct Search<'s> {
    suffixes: &'s Suffixes,
    symbols: usize,
    clock: Clock<'s>,
    /// Of each red state. The last is a spare that nothing leads to.
    labels: Vec<Option<bool>>,
    /// By red state and symbol.
    rows: Vec<Guards>,
    blues: Vec<Blue>,
    ended: usize,
}

/// The states of an automaton that agrees with the strings, which must not contradict each other.
pub fn learn(
    suffixes: &Suffixes,
    symbols: usize,
    clock: Clock,
    progress: &mut dyn FnMut(Progress),
) -> Result<Vec<State>, LearnError> {
    let mut search =
        Search { suffixes, symbols, clock, labels: Vec::new(), rows: Vec::new(), blues: Vec::new(), ended: 0 };
    search.add_spare()?;
    search.settle(0, suffixes.strings.iter().copied());
    search.add_spare()?;
    while let Some((blue, step)) = search.choose()? {
        search.take(blue, step)?;
        let explained = search.ended as f64 / suffixes.strings.len() as f64;
        progress(Progress { elapsed: clock.elapsed(), states: search.spare(), explained });
    }
    Ok((0..search.spare()).map(|red| search.state(red)).collect())
}

impl Search<'_> {
    fn spare(&self) -> usize {
        self.labels.len() - 1
    }

    /// A transition that no string takes becomes a loop.
    fn state(&self, red: usize) -> State {
        let target = |link| if let Link::Red(target) = link { target } else { red };
        let row = |guards: &Guards| Row::joined(guards.iter().map(|&(end, link)| (end, target(link) as u32)));
        let rows = self.rows[red * self.symbols..][..self.symbols].iter().map(row).collect();
        State { accepting: self.labels[red] == Some(true), rows }
    }

    fn add_spare(&mut self) -> Result<(), LearnError> {
        if self.rows.len() > MAX_ROWS {
            return Err(LearnError::TooLarge { what: "pairs of a state and a symbol", limit: MAX_ROWS });
        }
        for symbol in 0..self.symbols {
            let blue = self.add_blue(self.labels.len(), symbol);
            self.rows.push(Guards::from([(f64::INFINITY, blue)]));
        }
        self.labels.push(None);
        Ok(())
    }

    fn add_blue(&mut self, source: usize, symbol: usize) -> Link {
        self.blues.push(Blue { source, symbol, ..Blue::default() });
        Link::Blue(self.blues.len() - 1)
    }

    fn tails(&self, blue: usize) -> impl Iterator<Item = Tail> {
        self.blues[blue].nodes.values().flat_map(|node| &node.0).copied()
    }

    /// The best step on one of the blue states with the most tails. A state that can only turn red does so first.
    fn choose(&self) -> Result<Option<(usize, Step)>, LearnError> {
        let mut blues: Vec<_> = (0..self.blues.len()).filter(|&blue| self.blues[blue].size > 0).collect();
        blues.sort_by_key(|&blue| Reverse(self.blues[blue].size));
        let mut best: Option<(f64, usize, Step)> = None;
        for &blue in blues.iter().take(CANDIDATES) {
            let mut steps = Vec::new();
            for red in 0..self.labels.len() {
                steps.extend(self.merge_gain(blue, red).map(|gain| (gain, Step::Merge(red))));
                self.clock.check()?;
            }
            // A split that gains nothing is a last resort.
            steps.extend(self.best_split(blue).filter(|&(gain, _)| gain > 0.0 || steps.is_empty()));
            self.clock.check()?;
            if let [(_, step)] = steps[..]
                && step == Step::Merge(self.spare())
            {
                return Ok(Some((blue, step)));
            }
            for (gain, step) in steps {
                if best.is_none_or(|best| gain > best.0 + 1e-9) {
                    best = Some((gain, blue, step));
                }
            }
        }
        Ok(best.map(|(_, blue, step)| (blue, step)))
    }

    /// Runs tails from `start`, with the blue state `merged` standing for `start`. `None` if labels clash.
    fn run(&self, start: usize, merged: Option<usize>, tails: impl Iterator<Item = Tail>) -> Option<Arrivals> {
        let mut arrivals = Arrivals::default();
        'tails: for mut tail in tails {
            let mut state = start;
            for event in self.suffixes.events(tail) {
                let row = &self.rows[state * self.symbols + event.symbol as usize];
                let link = match &row[..] {
                    [only] => only.1,
                    guards => guards[guards.partition_point(|guard| guard.0 < event.delay)].1,
                };
                state = match link {
                    Link::Red(target) => target,
                    Link::Blue(blue) if Some(blue) == merged => start,
                    Link::Blue(blue) => {
                        arrivals.waiting.push(((blue, self.suffixes.word(tail)), tail));
                        continue 'tails;
                    }
                };
                tail = tail.rest();
            }
            let fresh = || arrivals.labelled.iter().find(|labelled| labelled.0 == state).map(|labelled| labelled.1);
            match self.labels[state].or_else(fresh) {
                Some(label) if label != tail.label => return None,
                Some(_) => {}
                None => arrivals.labelled.push((state, tail.label)),
            }
            arrivals.ended += 1;
        }
        arrivals.waiting.sort_by_key(|waiting| waiting.0);
        Some(arrivals)
    }

    /// The change in evidence, if the merge keeps the invariant. A string that ends among its like counts 1.
    fn merge_gain(&self, blue: usize, red: usize) -> Option<f64> {
        let arrivals = self.run(red, Some(blue), self.tails(blue).map(Tail::rest))?;
        let mut gain = (arrivals.ended - arrivals.labelled.len()) as f64;
        let mut tails = Vec::new();
        for group in arrivals.waiting.chunk_by(|left, right| left.0 == right.0) {
            let (target, word) = group[0].0;
            let (present, before) = self.blues[target].nodes.get(&word).map_or((&[][..], 0.0), |it| (&it.0, it.1));
            if present.len() + group.len() > 1 {
                tails.clear();
                tails.extend(group.iter().map(|waiting| waiting.1).chain(present.iter().copied()));
                gain += self.suffixes.evidence(&tails, self.clock)? - before;
            }
        }
        Some(gain - self.blues[blue].nodes.values().map(|node| node.1).sum::<f64>())
    }

    fn best_split(&self, blue: usize) -> Option<(f64, Step)> {
        let mut changes = Vec::new();
        for (tails, _) in self.blues[blue].nodes.values() {
            let mut tails = tails.clone();
            tails.sort_by(|&left, &right| self.suffixes.first_delay(left).total_cmp(&self.suffixes.first_delay(right)));
            self.suffixes.split_changes(&tails, &mut changes, self.clock);
        }
        changes.sort_by(|left, right| left.0.total_cmp(&right.0));
        let (mut gain, mut best) = (0.0, None);
        for pair in changes.windows(2) {
            gain += pair[0].1;
            if pair[0].0 < pair[1].0 && best.is_none_or(|(most, _, _)| gain > most) {
                best = Some((gain, pair[0].0, pair[1].0));
            }
        }
        best.map(|(gain, low, high)| (gain - 1e-9, Step::Split(bound_between(low, high))))
    }

    fn take(&mut self, blue: usize, step: Step) -> Result<(), LearnError> {
        let tails: Vec<_> = self.tails(blue).collect();
        let Blue { source, symbol, .. } = self.blues[blue];
        self.blues[blue] = Blue { source, symbol, ..Blue::default() };
        let row = source * self.symbols + symbol;
        let guard = self.rows[row].iter().position(|guard| guard.1 == Link::Blue(blue));
        let guard = guard.expect("a blue state has a transition");
        match step {
            Step::Merge(red) => self.rows[row][guard].1 = Link::Red(red),
            Step::Split(bound) => {
                let below = self.add_blue(source, symbol);
                self.rows[row].insert(guard, (bound, below));
            }
        }
        self.settle(source, tails.into_iter());
        if step == Step::Merge(self.spare()) { self.add_spare() } else { Ok(()) }
    }

    fn settle(&mut self, start: usize, tails: impl Iterator<Item = Tail>) {
        let arrivals = self.run(start, None, tails).expect("the step was checked");
        arrivals.labelled.iter().for_each(|&(state, label)| self.labels[state] = Some(label));
        self.ended += arrivals.ended;
        for group in arrivals.waiting.chunk_by(|left, right| left.0 == right.0) {
            let (blue, word) = group[0].0;
            self.blues[blue].size += group.len();
            let (tails, evidence) = self.blues[blue].nodes.entry(word).or_default();
            tails.extend(group.iter().map(|waiting| waiting.1));
            *evidence = self.suffixes.evidence(tails, self.clock).expect("the step was checked");
        }
    }
}
