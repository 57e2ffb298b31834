//! Automata as networks see them, with their labels.

use std::borrow::Cow;

use nbw_core::{Meter, Nbw, bisimulation_quotient};
use nbw_datasets::Item;
use nbw_datasets::nbw_complement::{Budget, universality};
use rayon::prelude::*;

use crate::Architecture;
use crate::spelling::{is_binary, spelled_in_binary};

/// A state that the exact check does not decide in this many steps has no label.
const STATE_CHECK_STEPS: u64 = 2_000_000;
/// Labelling each state takes quadratic time, so larger automata have one label only.
const MAX_LABELLED_STATES: usize = 300;

/// An automaton over two letters with one initial state, and whether it is universal.
#[derive(Clone, Debug)]
pub struct Example<'a> {
    pub(crate) graph: Cow<'a, Nbw>,
    pub(crate) is_universal: bool,
    /// Empty, or for each state whether it accepts every word, where that is known.
    pub(crate) states: Box<[Option<bool>]>,
}

impl<'a> Example<'a> {
    /// An example that borrows the item's automaton where it can.
    pub fn new(item: &'a Item) -> Self {
        Self { graph: graph(&item.automaton), is_universal: item.is_universal(), states: Box::default() }
    }

    /// An example for each item.
    pub fn all(items: impl IntoIterator<Item = &'a Item>) -> Vec<Self> {
        items.into_iter().map(Self::new).collect()
    }

    /// [`Self::all`], with [labelled states](Self::label_states) if `architecture` learns from them.
    pub fn for_training(items: impl IntoIterator<Item = &'a Item>, architecture: &Architecture) -> Vec<Self> {
        let mut examples = Self::all(items);
        if architecture.learns_from_states() {
            Self::label_all_states(&mut examples);
        }
        examples
    }

    /// An example that outlives its item.
    pub fn into_owned(self) -> Example<'static> {
        Example { graph: Cow::Owned(self.graph.into_owned()), ..self }
    }

    /// The label.
    pub fn is_universal(&self) -> bool {
        self.is_universal
    }

    /// The automaton, [spelled in binary](crate::spelled_in_binary).
    pub fn automaton(&self) -> &Nbw {
        &self.graph
    }

    /// Merges bisimilar states, and finds out by the exact check which of the others accept every word. A network
    /// that reads its answer at a state then learns from all of them.
    pub fn label_states(&mut self) {
        let graph = quotient(&self.graph);
        if graph.state_count() <= MAX_LABELLED_STATES {
            let budget = Budget::default().with_steps(STATE_CHECK_STEPS);
            let label = |state| Some(universality(&graph.starting_at(state), &budget).ok()?.is_universal());
            self.states = graph.states().map(label).collect();
        }
        self.graph = Cow::Owned(graph);
    }

    /// [`Self::label_states`] for each, in parallel.
    pub fn label_all_states(examples: &mut [Self]) {
        examples.par_iter_mut().for_each(Self::label_states);
    }
}

pub(crate) fn graph(automaton: &Nbw) -> Cow<'_, Nbw> {
    if is_binary(automaton) { Cow::Borrowed(automaton) } else { Cow::Owned(spelled_in_binary(automaton)) }
}

pub(crate) fn quotient(graph: &Nbw) -> Nbw {
    bisimulation_quotient(graph, &Meter::unlimited()).expect("the meter has no limit")
}
