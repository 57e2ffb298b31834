//! The complete method: an automaton times the complement of another, searched on the fly.

use indexmap::IndexSet;
use nbw_core::{Exhausted, Letter, Meter, Nbw, Reservation, Simulation, StateId};
use rustc_hash::FxBuildHasher;

use crate::construction::{Construction, Elevator, Explored, Safra, Shape, Tuple};
use crate::emptiness::{FIRST_MARK, Graph, Marks, SECOND_MARK, Search};
use crate::proved::Proved;
use crate::sets::StateSet;
use crate::table::Table;
use crate::turns::{Method, Verdict};

/// What is known about which states of an automaton are stronger than others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Order<'a> {
    pub simulation: Option<&'a Simulation>,
    /// Pairs of which the second accepts all that the first does.
    pub inclusions: &'a [(StateId, StateId)],
}

/// Searches for a word that `sub` accepts and the saturated `sup` rejects, with the constructions that suit `sup`.
///
/// `covered(state, states)` may say that `states` together accept all that `state` does.
pub(crate) fn by_complement<'a, S: StateSet>(
    sub: &'a Nbw,
    sup: &Nbw,
    Order { simulation, inclusions }: Order,
    covered: impl FnMut(StateId, &S) -> Result<bool, Exhausted> + Clone + 'a,
    meter: &'a Meter,
) -> Result<Vec<Method<'a, Verdict>>, Exhausted> {
    let table = || Table::pruned_by(sup, simulation, meter).map(|table| table.with_inclusions(inclusions));
    let shape = Shape::of(sup);
    let cheapest = match &shape {
        Some(shape) => search(sub, Elevator::new(sup, shape, simulation, meter)?, covered.clone(), meter)?,
        None => search(sub, Tuple(table()?), covered.clone(), meter)?,
    };
    if shape.is_some_and(|shape| shape.is_weak() || sup.is_deterministic()) {
        return Ok(vec![cheapest]);
    }
    Ok(vec![search(sub, Safra::new(table()?)?, covered, meter)?, cheapest])
}

pub(crate) fn search<'a, C: Construction + 'a>(
    sub: &'a Nbw,
    construction: C,
    covered: impl FnMut(StateId, &C::Set) -> Result<bool, Exhausted> + 'a,
    meter: &'a Meter,
) -> Result<Method<'a, Verdict>, Exhausted> {
    let complement = Explored::new(construction, sub.state_count() > 1, meter)?;
    let mut nodes = Nodes((sub.state_count() > 1).then(IndexSet::default));
    let roots = sub.initial().iter().map(|&state| nodes.number(state, 0)).collect();
    let mut search = Search::new(
        Product {
            sub,
            complement,
            nodes,
            covered,
            proved: Proved::new(sub.state_count(), meter)?,
            guesses: Vec::new(),
            meter,
            memory: meter.reserve(0)?,
        },
        roots,
        meter,
    )?;
    Ok(Box::new(move |allowance| search.advance(allowance)))
}

/// The numbers of pairs of a state and a macrostate. With only one state, they are the macrostates' own.
struct Nodes(Option<IndexSet<(StateId, u32), FxBuildHasher>>);

impl Nodes {
    fn number(&mut self, state: StateId, macrostate: u32) -> u32 {
        self.0.as_mut().map_or(macrostate, |pairs| pairs.insert_full((state, macrostate)).0 as u32)
    }

    fn pair(&self, node: u32) -> (StateId, u32) {
        self.0.as_ref().map_or((StateId::new(0), node), |pairs| pairs[node as usize])
    }

    fn stored(&self) -> usize {
        self.0.as_ref().map_or(0, IndexSet::len)
    }
}

struct Product<'a, C: Construction, Covered> {
    sub: &'a Nbw,
    complement: Explored<'a, C>,
    nodes: Nodes,
    covered: Covered,
    proved: Proved<'a, C::Set>,
    guesses: Vec<(Letter, u32)>,
    meter: &'a Meter,
    memory: Reservation<'a>,
}

impl<C: Construction, Covered: FnMut(StateId, &C::Set) -> Result<bool, Exhausted>> Graph for Product<'_, C, Covered> {
    fn expand(&mut self, node: u32, edges: &mut Vec<(Letter, u32)>) -> Result<Marks, Exhausted> {
        let (state, macrostate) = self.nodes.pair(node);
        let reached = self.complement.reached(macrostate);
        if self.proved.covers(state, &reached)? || (self.covered)(state, &reached)? {
            return Ok(0);
        }
        let known = self.nodes.stored();
        for moves in self.sub.moves_by_letter(state) {
            for index in self.complement.successors(macrostate, moves[0].letter)? {
                self.meter.spend(15 * moves.len())?;
                let target = self.complement.target(index);
                // Guesses wait, since only what is searched without one teaches anything.
                let edges = if self.complement.is_exact(target) { &mut *edges } else { &mut self.guesses };
                edges.extend(moves.iter().map(|step| (step.letter, self.nodes.number(step.target, target))));
            }
        }
        edges.append(&mut self.guesses);
        self.memory.grow(80 * (self.nodes.stored() - known))?;
        if self.nodes.stored() > i32::MAX as usize {
            return Err(Exhausted::Memory);
        }
        let first = if self.sub.is_accepting(state) { FIRST_MARK } else { 0 };
        Ok(first | if self.complement.is_accepting(macrostate) { SECOND_MARK } else { 0 })
    }

    fn learn(&mut self, node: u32) -> Result<(), Exhausted> {
        let (state, macrostate) = self.nodes.pair(node);
        if self.complement.is_exact(macrostate) {
            self.proved.add(state, self.complement.reached(macrostate))
        } else {
            Ok(())
        }
    }

    fn is_hopeless(&mut self, node: u32) -> Result<bool, Exhausted> {
        let (state, macrostate) = self.nodes.pair(node);
        self.proved.covers(state, &self.complement.reached(macrostate))
    }
}
