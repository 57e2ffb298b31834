//! The complement of an automaton whose accepting components are each weak or deterministic inside.
//!
//! That includes weak, deterministic and semi-deterministic automata. Beside the reached states, a breakpoint (Miyano
//! and Hayashi, 1984) watches the runs inside accepting components until each has left or is guessed to be safe, that
//! is, never to accept again (Havlena et al., "Modular Mix-and-Match Complementation of Büchi Automata", 2023). A run
//! in a weak component is never safe, so a weak automaton has a deterministic complement.

use nbw_core::{Components, Exhausted, Letter, Meter, Nbw, Simulation, StateId};

use super::Construction;
use crate::sets::StateSet;
use crate::table::Table;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Rejecting,
    Weak,
    Deterministic,
}

/// The components of an automaton that suits the construction.
pub(crate) struct Shape {
    components: Components,
    kinds: Vec<Kind>,
}

impl Shape {
    /// Finds the most weak components if `automaton` is [saturated](Nbw::saturated).
    pub fn of(automaton: &Nbw) -> Option<Self> {
        let components = automaton.components();
        let kind = |component| {
            let mut members = components.members(component);
            let accepting = members.clone().filter(|&state| automaton.is_accepting(state)).count();
            let is_deterministic = |state| {
                automaton
                    .moves_by_letter(state)
                    .all(|moves| moves.iter().filter(|step| components.of(step.target) == component).count() <= 1)
            };
            match accepting {
                0 => Some(Kind::Rejecting),
                _ if accepting == members.len() => Some(Kind::Weak),
                _ => members.all(is_deterministic).then_some(Kind::Deterministic),
            }
        };
        let kinds = (0..components.count()).map(kind).collect::<Option<_>>()?;
        Some(Self { components, kinds })
    }

    pub fn is_weak(&self) -> bool {
        !self.kinds.contains(&Kind::Deterministic)
    }

    fn kind(&self, state: StateId) -> Kind {
        self.kinds[self.components.of(state)]
    }
}

pub(crate) struct Elevator<'m, S> {
    all: Table<'m, S>,
    /// The edges that a watched or safe run follows.
    inner: Table<'m, S>,
    deterministic: S,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Runs<S> {
    reached: S,
    watched: S,
    safe: S,
}

impl<'m, S: StateSet> Elevator<'m, S> {
    pub fn new(
        automaton: &Nbw,
        shape: &Shape,
        simulation: Option<&Simulation>,
        meter: &'m Meter,
    ) -> Result<Self, Exhausted> {
        let component = |state| shape.components.of(state);
        let all = Table::new(automaton, meter)?;
        let (all, inner) = if shape.is_weak() {
            // A state that simulates one with an always accepting run has such a run too, in whatever components.
            let inner = Table::of_edges(automaton, |_, target| automaton.is_accepting(target), meter)?;
            (all.with_simulation(simulation, |_, _| true)?, inner.with_simulation(simulation, |_, _| true)?)
        } else {
            // A run that is only ever replaced by one in a later component is in the end left alone.
            let is_inner =
                |source, target| component(source) == component(target) && shape.kind(source) != Kind::Rejecting;
            (
                all.with_simulation(simulation, |low, high| component(high) < component(low))?,
                Table::of_edges(automaton, is_inner, meter)?,
            )
        };
        Ok(Self {
            all,
            inner,
            deterministic: S::of(automaton.states().filter(|&state| shape.kind(state) == Kind::Deterministic)),
        })
    }
}

impl<S: StateSet> Construction for Elevator<'_, S> {
    type Set = S;
    type Macrostate = Runs<S>;

    fn initial(&self) -> Runs<S> {
        Runs { reached: self.all.initial.clone(), watched: S::default(), safe: S::default() }
    }

    fn successors(
        &mut self,
        source: &Runs<S>,
        letter: Letter,
        mut found: impl FnMut(Runs<S>) -> Result<(), Exhausted>,
    ) -> Result<(), Exhausted> {
        let safe = self.inner.image(&source.safe, letter)?;
        if safe.intersects(&self.all.accepting) {
            return Ok(());
        }
        let reached = self.all.pruned_image(&source.reached, letter)?;
        let mut watched = self
            .inner
            .pruned_image(if source.watched.is_empty() { &source.reached } else { &source.watched }, letter)?;
        watched.subtract(&safe);
        // Guessing for all watched runs at once loses nothing: the guess can wait for the last of them.
        let mut guessed = watched.intersection(&self.deterministic);
        if !guessed.is_empty() && guessed == watched && !guessed.intersects(&self.all.accepting) {
            guessed.union_with(&safe);
            found(Runs { reached: reached.clone(), watched: S::default(), safe: guessed })?;
        }
        found(Runs { reached, watched, safe })
    }

    fn is_accepting(runs: &Runs<S>) -> bool {
        runs.watched.is_empty()
    }

    fn reached(&self, runs: &Runs<S>) -> S {
        runs.reached.clone()
    }

    fn is_exact(runs: &Runs<S>) -> bool {
        runs.safe.is_empty()
    }

    fn heap_bytes(runs: &Runs<S>) -> usize {
        8 * (runs.reached.words() + runs.watched.words() + runs.safe.words())
    }
}
