//! Keeping the first distinct candidates of each class.

use std::ops::ControlFlow;

use nbw_transform::Class;
use rustc_hash::FxHashSet;

use crate::candidates::{Candidate, Candidates};
use crate::{Dataset, DatasetError, Item, Provenance, Recipe, Split};

/// Candidates in a row that add nothing, after which the source counts as used up.
pub(crate) const PATIENCE: u64 = 100_000;
/// The most candidates drawn at once. Any size gives the same result.
pub(crate) const CHUNK: usize = 2048;

pub(crate) const CLASSES: [Class; 2] = [Class::NotUniversal, Class::Universal];

/// How far building has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being drawn: `automata`, or the `bases` to grow them from.
    pub what: &'static str,
    /// How many are kept so far.
    pub done: usize,
    /// How many are wanted.
    pub total: usize,
}

pub(crate) type Observer<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

pub(crate) fn report(observer: Observer, progress: Progress) -> Result<(), DatasetError> {
    if observer(progress).is_break() { Err(DatasetError::Cancelled) } else { Ok(()) }
}

pub(crate) struct Selection {
    pub items: Vec<Item>,
    seen: FxHashSet<u64>,
    what: &'static str,
    split: Split,
    total: usize,
}

impl Selection {
    pub fn new(what: &'static str, split: Split, total: usize) -> Self {
        Self { items: Vec::new(), seen: FxHashSet::default(), what, split, total }
    }

    /// Takes new candidates, from number 0 on, until each class has had its quota.
    pub fn fill(
        &mut self,
        quotas: [usize; 2],
        mut draw: impl FnMut(&[u64]) -> Vec<Option<Candidate>>,
        observer: Observer,
    ) -> Result<(), DatasetError> {
        let (mut missing, mut next, mut in_vain) = (quotas, 0, 0);
        while let Some(short) = missing.iter().position(|&count| count > 0) {
            let count = (2 * missing[0].max(missing[1]) + in_vain as usize).clamp(32, CHUNK) as u64;
            for candidate in draw(&Vec::from_iter(next..next + count)) {
                in_vain += 1;
                if let Some(Candidate { item, fingerprint }) = candidate
                    && missing[item.class() as usize] > 0
                    && in_vain <= PATIENCE
                    && self.seen.insert(fingerprint)
                {
                    missing[item.class() as usize] -= 1;
                    self.items.push(item);
                    in_vain = 0;
                }
            }
            if in_vain > PATIENCE && missing[short] > 0 {
                let (what, split, wanted) = (self.what, self.split, quotas[short]);
                return Err(DatasetError::Exhausted {
                    what,
                    class: CLASSES[short],
                    split,
                    found: wanted - missing[short],
                    wanted,
                    tried: PATIENCE,
                });
            }
            next += count;
            report(observer, Progress { what: self.what, done: self.items.len(), total: self.total })?;
        }
        Ok(())
    }
}

/// Builds a dataset. `known(part, number)` may supply what that candidate is, which saves drawing it.
pub(crate) fn select(
    recipe: &Recipe,
    known: &mut dyn FnMut(usize, u64) -> Option<Option<Candidate>>,
    observer: Observer,
) -> Result<Dataset, DatasetError> {
    recipe.check()?;
    let mut selection = Selection::new("automata", recipe.split, recipe.size());
    let mut previous = None;
    for (index, part) in recipe.parts.iter().enumerate().filter(|(_, part)| part.size > 0) {
        let candidates = Candidates::of_part(recipe, index, previous, observer)?;
        let draw = |numbers: &[u64]| {
            let supplied: Vec<_> = numbers.iter().map(|&number| known(index, number)).collect();
            let lacking: Vec<_> =
                numbers.iter().zip(&supplied).filter(|(_, known)| known.is_none()).map(|(&number, _)| number).collect();
            let mut drawn = candidates.all(&lacking).into_iter();
            supplied.into_iter().filter_map(|known| known.or_else(|| drawn.next())).collect()
        };
        selection.fill(CLASSES.map(|class| recipe.quota(part, class)), draw, observer)?;
        previous = Some(candidates);
    }
    Ok(Dataset { provenance: Provenance::Recipe(recipe.clone()), items: selection.items })
}
