//! Complement automata as successor functions, explored only as far as needed.

mod elevator;
mod rank;
mod safra;
mod tuple;

use std::hash::Hash;
use std::ops::Range;

use indexmap::IndexSet;
use nbw_core::{Exhausted, Letter, Meter, Reservation};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::elevator::{Elevator, Shape};
pub(crate) use self::rank::Rank;
pub(crate) use self::safra::Safra;
pub(crate) use self::tuple::Tuple;
use crate::sets::StateSet;

/// A Büchi automaton for the words that another automaton rejects.
pub(crate) trait Construction {
    type Set: StateSet;
    type Macrostate: Eq + Hash;

    fn initial(&self) -> Self::Macrostate;

    /// Calls `found` with each successor.
    fn successors(
        &mut self,
        source: &Self::Macrostate,
        letter: Letter,
        found: impl FnMut(Self::Macrostate) -> Result<(), Exhausted>,
    ) -> Result<(), Exhausted>;

    fn is_accepting(macrostate: &Self::Macrostate) -> bool;

    /// States of the other automaton, none of which accepts a word that `macrostate` accepts.
    fn reached(&self, macrostate: &Self::Macrostate) -> Self::Set;

    /// Whether `macrostate` has guessed nothing yet, and so accepts all that its reached states reject.
    fn is_exact(macrostate: &Self::Macrostate) -> bool;

    /// The bytes that it holds, roughly, beyond its own size.
    fn heap_bytes(macrostate: &Self::Macrostate) -> usize;
}

/// Numbers the macrostates of a construction as they are found. The initial one is 0.
pub(crate) struct Explored<'m, C: Construction> {
    construction: C,
    macrostates: IndexSet<C::Macrostate, FxBuildHasher>,
    /// Where in `targets` the successors are, if they are remembered.
    known: Option<FxHashMap<(u32, Letter), Range<u32>>>,
    targets: Vec<u32>,
    fresh: Vec<C::Macrostate>,
    meter: &'m Meter,
    memory: Reservation<'m>,
}

impl<'m, C: Construction> Explored<'m, C> {
    /// `remember` pays if the successors of a macrostate are asked for more than once.
    pub fn new(construction: C, remember: bool, meter: &'m Meter) -> Result<Self, Exhausted> {
        let macrostates = IndexSet::from_iter([construction.initial()]);
        let known = remember.then(FxHashMap::default);
        Ok(Self {
            construction,
            macrostates,
            known,
            targets: Vec::new(),
            fresh: Vec::new(),
            meter,
            memory: meter.reserve(0)?,
        })
    }

    pub fn count(&self) -> usize {
        self.macrostates.len()
    }

    pub fn is_accepting(&self, macrostate: u32) -> bool {
        C::is_accepting(&self.macrostates[macrostate as usize])
    }

    pub fn is_exact(&self, macrostate: u32) -> bool {
        C::is_exact(&self.macrostates[macrostate as usize])
    }

    pub fn reached(&self, macrostate: u32) -> C::Set {
        self.construction.reached(&self.macrostates[macrostate as usize])
    }

    /// Where [`Self::target`] has the successors, until the next call.
    pub fn successors(&mut self, source: u32, letter: Letter) -> Result<Range<u32>, Exhausted> {
        match self.known.as_ref().map(|known| known.get(&(source, letter))) {
            Some(Some(range)) => return Ok(range.clone()),
            Some(None) => self.memory.grow(64)?,
            None => self.targets.clear(),
        }
        let mut pending = self.meter.reserve(0)?;
        self.construction.successors(&self.macrostates[source as usize], letter, |target| {
            pending.grow(Self::bytes(&target))?;
            self.fresh.push(target);
            self.meter.spend(50)
        })?;
        drop(pending);
        let start = self.targets.len() as u32;
        for target in self.fresh.drain(..) {
            let bytes = Self::bytes(&target);
            let (number, is_new) = self.macrostates.insert_full(target);
            self.memory.grow(if is_new { bytes } else { 0 })?;
            self.meter.spend(20)?;
            self.targets.push(u32::try_from(number).map_err(|_| Exhausted::Memory)?);
        }
        let range = start..u32::try_from(self.targets.len()).map_err(|_| Exhausted::Memory)?;
        self.known.as_mut().map(|known| known.insert((source, letter), range.clone()));
        Ok(range)
    }

    pub fn target(&self, index: u32) -> u32 {
        self.targets[index as usize]
    }

    /// A table that doubles holds its old and its new storage for a moment.
    fn bytes(macrostate: &C::Macrostate) -> usize {
        3 * (size_of::<C::Macrostate>() + 20) + C::heap_bytes(macrostate)
    }
}
