//! Equivalence by Hopcroft and Karp's method: a breadth-first walk of the product that joins the states it meets.

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use crate::{Row, Rta};

/// A pair of states, and the event by which it was first reached from an earlier pair.
struct Pair<'a> {
    states: [u32; 2],
    origin: Option<(usize, &'a str, f64)>,
}

impl Rta {
    /// A shortest string that exactly one of the two automata accepts, or `None` if they are equivalent.
    ///
    /// Symbols are matched by their text. The answer is exact for all finite delays, and takes nearly linear time.
    pub fn distinguishing_string<'a>(&'a self, other: &'a Self) -> Option<Vec<(&'a str, f64)>> {
        let symbols: IndexSet<_> = self.symbols().chain(other.symbols()).collect();
        // The number after an automaton's last state is the trap to which unknown symbols lead.
        let traps = [self, other].map(|rta| rta.states().len() as u32);
        let trap_rows = traps.map(Row::to);
        let accepts = |rta: &Self, state: u32| rta.states().get(state as usize).is_some_and(|state| state.accepting);
        let row = |side: usize, state: u32, symbol: &str| match [self, other][side].symbol_index(symbol) {
            Some(symbol) if state != traps[side] => [self, other][side].row(state, symbol),
            _ => &trap_rows[side],
        };
        let mut classes = UnionFind::<u32>::new((traps[0] + traps[1] + 2) as usize);
        let mut is_new = |[left, right]: [u32; 2]| classes.union(left, traps[0] + 1 + right);
        is_new([0, 0]);
        let mut pairs = vec![Pair { states: [0, 0], origin: None }];
        let mut index = 0;
        while let Some(&Pair { states: [left, right], .. }) = pairs.get(index) {
            if accepts(self, left) != accepts(other, right) {
                return Some(path(&pairs, index));
            }
            for &symbol in &symbols {
                let rows = [row(0, left, symbol), row(1, right, symbol)];
                for delay in telling_delays(rows) {
                    let states = rows.map(|row| row.target(delay));
                    pairs.extend(is_new(states).then_some(Pair { states, origin: Some((index, symbol, delay)) }));
                }
            }
            index += 1;
        }
        None
    }
}

/// A delay from each intersection of a guard of one row with a guard of the other.
fn telling_delays(rows: [&Row; 2]) -> impl Iterator<Item = f64> {
    let bounds = rows[0].bounds.iter().chain(&rows[1].bounds).copied();
    let beyond = bounds.clone().reduce(f64::max).map_or(0.0, |last| (last + 1.0).max(last.next_up()).min(f64::MAX));
    bounds.chain([beyond])
}

fn path<'a>(pairs: &[Pair<'a>], last: usize) -> Vec<(&'a str, f64)> {
    let origins = std::iter::successors(pairs[last].origin, |&(earlier, ..)| pairs[earlier].origin);
    let mut events: Vec<_> = origins.map(|(_, symbol, delay)| (symbol, delay)).collect();
    events.reverse();
    events
}
