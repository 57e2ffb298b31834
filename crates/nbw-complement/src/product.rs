//! The complete method: an automaton times the complement of another, searched on the fly.

use indexmap::IndexSet;
use nbw_core::{Exhausted, Letter, Meter, Nbw, Reservation, Simulation, StateId};
use rustc_hash::FxBuildHasher;

use crate::construction::{Construction, Elevator, Explored, Shape, Tuple};
use crate::emptiness::{Graph, Marks, Search};
use crate::sets::StateSet;
use crate::table::Table;
use crate::turns::{Method, Progress, Verdict};

/// Searches for a word that `sub` accepts and the saturated `sup` rejects, with the constructions that suit `sup`.
///
/// `covered(state, states)` may say that `states` together accept all that `state` does.
pub(crate) fn by_complement<'a, S: StateSet>(
    sub: &'a Nbw,
    sup: &Nbw,
    simulation: Option<&Simulation>,
    covered: impl FnMut(StateId, &S) -> Result<bool, Exhausted> + Clone + 'a,
    meter: &'a Meter,
) -> Result<Vec<Method<'a, Verdict>>, Exhausted> {
    let mut methods = Vec::new();
    let shape = Shape::of(sup);
    if let Some(shape) = &shape {
        methods.push(search(sub, Elevator::new(sup, shape, simulation, meter)?, covered.clone(), meter)?);
    }
    if !shape.is_some_and(|shape| shape.is_weak() || sup.is_deterministic()) {
        methods.push(search(
            sub,
            Tuple(Table::new(sup, meter)?.with_simulation(simulation, |_, _| true)?),
            covered,
            meter,
        )?);
    }
    Ok(methods)
}

fn search<'a, C: Construction + 'a>(
    sub: &'a Nbw,
    construction: C,
    covered: impl FnMut(StateId, &C::Set) -> Result<bool, Exhausted> + 'a,
    meter: &'a Meter,
) -> Result<Method<'a, Verdict>, Exhausted> {
    let complement = Explored::new(construction, sub.state_count() > 1, meter)?;
    let nodes: IndexSet<_, _> = sub.initial().iter().map(|&state| (state, 0)).collect();
    let roots = (0..nodes.len() as u32).collect();
    let mut search =
        Search::new(Product { sub, complement, nodes, covered, meter, memory: meter.reserve(0)? }, roots, meter)?;
    Ok(Box::new(move |allowance| Ok(search.advance(allowance)?.map_or(Progress::Paused, Progress::Decided))))
}

struct Product<'a, C: Construction, Covered> {
    sub: &'a Nbw,
    complement: Explored<'a, C>,
    nodes: IndexSet<(StateId, u32), FxBuildHasher>,
    covered: Covered,
    meter: &'a Meter,
    memory: Reservation<'a>,
}

impl<C: Construction, Covered: FnMut(StateId, &C::Set) -> Result<bool, Exhausted>> Graph for Product<'_, C, Covered> {
    fn expand(&mut self, node: u32, edges: &mut Vec<(Letter, u32)>) -> Result<Marks, Exhausted> {
        let (state, macrostate) = self.nodes[node as usize];
        if (self.covered)(state, &self.complement.reached(macrostate))? {
            return Ok(0);
        }
        let known = self.nodes.len();
        for moves in self.sub.moves_by_letter(state) {
            for index in self.complement.successors(macrostate, moves[0].letter)? {
                self.meter.spend(15 * moves.len())?;
                let target = self.complement.target(index);
                edges.extend(
                    moves.iter().map(|step| (step.letter, self.nodes.insert_full((step.target, target)).0 as u32)),
                );
            }
        }
        self.memory.grow(80 * (self.nodes.len() - known))?;
        if self.nodes.len() > i32::MAX as usize {
            return Err(Exhausted::Memory);
        }
        Ok(Marks::from(self.sub.is_accepting(state)) | Marks::from(self.complement.is_accepting(macrostate)) << 1)
    }
}
