//! Labelled automata.

use std::ops::ControlFlow;

use nbw_complement::{Budget, Exhausted, Universality, universality};
use nbw_core::Nbw;
use nbw_transform::Class;
use serde::{Deserialize, Serialize};

use crate::container::FileError;
use crate::fingerprint::{family, mix};
use crate::selection::{Progress, select};
use crate::{Recipe, Split};

/// Why a dataset could not be built, stored or loaded.
#[derive(Debug, thiserror::Error)]
pub enum DatasetError {
    /// A parameter is out of range.
    #[error("{0}")]
    Recipe(String),
    /// The source does not have enough distinct automata of a class.
    #[error(
        "found only {found} of {wanted} distinct {} {what} in the {split:?} split, and none among the last {tried} \
         candidates; ask for fewer, or widen the parameters",
        if *class == Class::Universal { "universal" } else { "non-universal" }
    )]
    Exhausted {
        /// `automata` or `bases`.
        what: &'static str,
        /// The class that is short.
        class: Class,
        /// The split that was drawn from.
        split: Split,
        /// How many there are.
        found: usize,
        /// How many were asked for.
        wanted: usize,
        /// The candidates drawn in vain.
        tried: u64,
    },
    /// The shards do not make up one dataset.
    #[error("{0}")]
    Shards(String),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// How a label was proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Proof {
    /// By the exact check of this automaton.
    ExactCheck,
    /// By the exact check of a base, and transformations that keep its class.
    Grown {
        /// A hash of the base that ignores state numbers, bisimilar copies and a swap of the letters.
        base: u64,
        /// The number of transformations.
        steps: u32,
    },
}

/// An automaton with its proved label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The automaton.
    pub automaton: Nbw,
    /// That it is universal, or a word that it rejects.
    pub label: Universality,
    /// How the label is known.
    pub proof: Proof,
    /// The name that its file gave it, if it came from one.
    pub name: Option<String>,
}

impl Item {
    /// Labels `automaton` by the exact check.
    pub fn checked(automaton: Nbw, budget: &Budget) -> Result<Self, Exhausted> {
        Ok(Self { label: universality(&automaton, budget)?, automaton, proof: Proof::ExactCheck, name: None })
    }

    /// Whether the automaton accepts every word.
    pub fn is_universal(&self) -> bool {
        self.label.is_universal()
    }

    /// The label without its witness.
    pub fn class(&self) -> Class {
        if self.is_universal() { Class::Universal } else { Class::NotUniversal }
    }
}

/// Where a dataset's automata came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Provenance {
    /// A recipe, which makes them again.
    Recipe(Recipe),
    /// Elsewhere, such as the files with these names.
    Collected(Vec<String>),
}

/// Labelled automata, and where they came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    pub(crate) provenance: Provenance,
    pub(crate) items: Vec<Item>,
}

impl Dataset {
    /// The first distinct candidates of each class that `recipe` draws.
    pub fn build(recipe: &Recipe) -> Result<Self, DatasetError> {
        Self::build_with_progress(recipe, |_| ControlFlow::Continue(()))
    }

    /// [`Self::build`], which reports to `progress` many times a second and stops if that breaks.
    pub fn build_with_progress(
        recipe: &Recipe,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Self, DatasetError> {
        select(recipe, &mut |_, _| None, &mut progress)
    }

    /// A dataset of the caller's own items, with the names of their sources.
    pub fn collected(items: Vec<Item>, sources: Vec<String>) -> Self {
        Self { provenance: Provenance::Collected(sources), items }
    }

    /// The items.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Where they came from.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// Divides `items` into the rest and about `share` of them, at least one if they are not all alike.
    ///
    /// Items that are grown from one base, or bisimilar, stay on one side, so that the held-out ones are really new.
    pub fn hold_out<'a>(items: impl IntoIterator<Item = &'a Item>, share: f64) -> (Vec<&'a Item>, Vec<&'a Item>) {
        let group = |item: &Item| match item.proof {
            Proof::ExactCheck => mix(family(&item.automaton.pruned())),
            Proof::Grown { base, .. } => mix(base),
        };
        let grouped: Vec<_> = items.into_iter().map(|item| (group(item), item)).collect();
        let mut groups: Vec<_> = grouped.iter().map(|&(group, _)| group).collect();
        groups.sort_unstable();
        let wanted = ((groups.len() as f64 * share) as usize).max(1);
        let last_held = groups.iter().take(wanted).rfind(|&group| Some(group) != groups.last()).copied();
        let (held, rest): (Vec<_>, Vec<_>) = grouped.into_iter().partition(|&(group, _)| Some(group) <= last_held);
        let items = |side: Vec<(u64, &'a Item)>| side.into_iter().map(|(_, item)| item).collect();
        (items(rest), items(held))
    }
}
