//! The coarsest bisimulation, by partition refinement.

use std::cmp::Reverse;

use crate::{Exhausted, Meter, Nbw, StateId};

/// Merges the states that agree on acceptance and whose successors, letter by letter, are merged too. Keeps the language.
pub fn bisimulation_quotient(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let class = bisimulation_classes(automaton, meter)?;
    Ok(automaton.quotient(|state| class[state.index()] as usize))
}

/// A number for each state, equal for those that [`bisimulation_quotient`] merges.
///
/// A round looks only at the predecessors of states that have changed class, so a chain takes linear time.
pub fn bisimulation_classes(automaton: &Nbw, meter: &Meter) -> Result<Vec<u32>, Exhausted> {
    let _memory = meter.reserve(4 * automaton.memory() + 64 * automaton.state_count())?;
    meter.spend(8 * automaton.edge_count())?;
    let reversed = automaton.reversed();
    let mut class = vec![0; automaton.state_count()];
    let mut sizes = vec![automaton.state_count()];
    let mut dirty: Vec<StateId> = automaton.states().collect();
    let mut is_dirty = vec![false; automaton.state_count()];
    let (mut signatures, mut row) = (Vec::new(), Vec::new());
    while !dirty.is_empty() {
        signatures.clear();
        let mut entries = Vec::with_capacity(dirty.len());
        for state in dirty.drain(..) {
            is_dirty[state.index()] = false;
            meter.spend(40 + 8 * automaton.moves(state).len())?;
            row.clear();
            row.extend(automaton.moves(state).iter().map(|step| (step.letter, class[step.target.index()])));
            row.sort_unstable();
            row.dedup();
            entries.push((class[state.index()], state, signatures.len()..signatures.len() + row.len()));
            signatures.extend_from_slice(&row);
        }
        let key = |(old, state, span): &(u32, StateId, std::ops::Range<usize>)| {
            (*old, automaton.is_accepting(*state), &signatures[span.clone()])
        };
        meter.spend(10 * entries.len() * (1 + entries.len().ilog2() as usize))?;
        entries.sort_unstable_by(|left, right| key(left).cmp(&key(right)));
        for block in entries.chunk_by(|left, right| left.0 == right.0) {
            let old = block[0].0 as usize;
            let mut groups: Vec<_> = block.chunk_by(|left, right| key(left) == key(right)).collect();
            groups.sort_by_key(|group| Reverse(group.len()));
            // Clean states differ from all dirty ones and keep the number; with none, the largest group does.
            for group in &groups[usize::from(block.len() == sizes[old])..] {
                sizes[old] -= group.len();
                for (_, state, _) in *group {
                    class[state.index()] = sizes.len() as u32;
                    let predecessors = reversed.moves(*state).iter().map(|step| step.target);
                    dirty.extend(predecessors.filter(|source| !std::mem::replace(&mut is_dirty[source.index()], true)));
                }
                sizes.push(group.len());
            }
        }
    }
    Ok(class)
}
