//! What makes a complement smaller, for every question. None of it is needed for a right answer.

use nbw_core::{Exhausted, Meter, Nbw, Simulation, reduce_forward};

use crate::windows::{Layout, Rule, Windows};

/// The sweeps over the edges that a short lookahead game may take. A long chain would take one for each state.
const MAX_SWEEPS: u64 = 100;

pub(crate) fn reduced(automaton: &Nbw, meter: &Meter) -> Result<Nbw, Exhausted> {
    let _memory = automaton.charge(meter)?;
    Ok(reduce_forward(&automaton.trimmed().saturated(), meter)?.saturated())
}

/// The simulation of a [`reduced`] automaton, unless it is too large for that.
pub(crate) fn simulation(automaton: &Nbw, meter: &Meter) -> Result<Option<Simulation>, Exhausted> {
    if automaton.state_count() > Simulation::MAX_STATES {
        return Ok(None);
    }
    meter.optional(u64::MAX, || Simulation::direct(automaton, meter))
}

/// The lookahead game on one word of windows, unless it is slow to solve.
pub(crate) fn short_lookahead<'m>(automaton: &Nbw, meter: &'m Meter) -> Result<Option<Windows<'m>>, Exhausted> {
    let layout = Layout::first(automaton);
    meter.optional(MAX_SWEEPS * layout.sweep_steps(automaton) as u64, || {
        Windows::solve(automaton, layout, Rule::Lookahead, meter)
    })
}
