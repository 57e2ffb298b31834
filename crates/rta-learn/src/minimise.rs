//! Moore's partition refinement, on rows of guards.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::{Rta, State};

impl Rta {
    /// The automaton for the same strings with the fewest states and splits, numbered breadth first.
    ///
    /// Two automata with the same symbols in the same order accept the same strings exactly if their minimal forms are
    /// equal. Takes O(states × transitions) time at worst.
    pub fn minimised(&self) -> Self {
        let classes = self.classes();
        let mut representatives = vec![0; self.states().len()];
        classes.iter().enumerate().for_each(|(state, &class)| representatives[class as usize] = state);
        let mut order = IndexSet::from([classes[0]]);
        let mut states = Vec::new();
        while let Some(&class) = order.get_index(states.len()) {
            let State { accepting, rows } = &self.states()[representatives[class as usize]];
            let rows =
                rows.iter().map(|row| row.renamed(|target| order.insert_full(classes[target as usize]).0 as u32));
            states.push(State { accepting: *accepting, rows: rows.collect() });
        }
        Self::assemble(self.symbols(), states)
    }

    /// A number for each state, the same for states that accept the same strings.
    fn classes(&self) -> Vec<u32> {
        let mut classes: Vec<u32> = self.states().iter().map(|state| state.accepting.into()).collect();
        let mut count = 0;
        loop {
            let mut numbers = FxHashMap::default();
            let refine = |(state, &class): (&State, &u32)| {
                let mut signature = Vec::new();
                for row in &state.rows {
                    let row = row.renamed(|target| classes[target as usize]);
                    signature.extend(row.guards().map(|(end, target)| ((end + 0.0).to_bits(), target)));
                }
                let next = numbers.len() as u32;
                *numbers.entry((class, signature)).or_insert(next)
            };
            classes = self.states().iter().zip(&classes).map(refine).collect();
            if std::mem::replace(&mut count, numbers.len()) == numbers.len() {
                return classes;
            }
        }
    }
}
