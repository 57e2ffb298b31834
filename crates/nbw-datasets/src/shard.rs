//! Building one dataset on several machines.

use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidates::{Candidate, Candidates};
use crate::selection::{CHUNK, CLASSES, PATIENCE, report, select};
use crate::{Dataset, DatasetError, Item, Progress, Recipe, fingerprint};

const MAX_SHARDS: u64 = 1 << 20;

/// Every `count`-th candidate of a recipe, with some surplus.
#[derive(Clone, Debug, PartialEq)]
pub struct Shard {
    pub(crate) recipe: Recipe,
    pub(crate) index: u64,
    pub(crate) count: u64,
    /// For each part, the number below which all of this shard's candidates are drawn.
    pub(crate) horizons: Vec<u64>,
    /// The part and the number of each item.
    pub(crate) numbers: Vec<(usize, u64)>,
    pub(crate) items: Vec<Item>,
}

impl Shard {
    /// Draws shard `index` of `count`, counting from 0.
    pub fn build(
        recipe: &Recipe,
        index: u64,
        count: u64,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Self, DatasetError> {
        recipe.check()?;
        if index >= count || count > MAX_SHARDS {
            return Err(DatasetError::Shards(format!(
                "there is no shard {index} of {count}: they count from 0, and are at most {MAX_SHARDS}"
            )));
        }
        let mut shard =
            Self { recipe: recipe.clone(), index, count, horizons: Vec::new(), numbers: Vec::new(), items: Vec::new() };
        let with_surplus = |quota: usize| (quota + quota / 8).div_ceil(count as usize);
        let (mut done, total) = (0, with_surplus(recipe.size()));
        for (part_index, part) in recipe.parts.iter().enumerate() {
            let candidates = Candidates::of_part(recipe, part_index, &mut progress)?;
            let mut missing = CLASSES.map(|class| with_surplus(recipe.quota(part, class)));
            let (mut seen, mut next, mut in_vain) = (FxHashSet::default(), index, 0);
            while missing != [0, 0] && in_vain <= PATIENCE {
                let numbers: Vec<u64> =
                    (next..).step_by(count as usize).take((2 * missing[0].max(missing[1])).clamp(32, CHUNK)).collect();
                next += numbers.len() as u64 * count;
                in_vain += numbers.len() as u64;
                for (number, candidate) in numbers.iter().zip(candidates.all(&numbers)) {
                    // A repeat is never selected, but a surplus one of a full class may be.
                    let Some(Candidate { item, .. }) = candidate.filter(|candidate| seen.insert(candidate.fingerprint))
                    else {
                        continue;
                    };
                    if let Some(fewer) = missing[item.class() as usize].checked_sub(1) {
                        (missing[item.class() as usize], in_vain, done) = (fewer, 0, done + 1);
                    }
                    shard.numbers.push((part_index, *number));
                    shard.items.push(item);
                }
                report(&mut progress, Progress { what: "automata", done: total.min(done), total })?;
            }
            shard.horizons.push(next);
        }
        Ok(shard)
    }

    /// The number of candidates that it holds.
    pub fn size(&self) -> usize {
        self.items.len()
    }

    /// The dataset that [`Dataset::build`] gives, from all of its shards in any order. If their surplus falls short, it
    /// draws the last candidates itself.
    pub fn merge(
        mut shards: Vec<Self>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Dataset, DatasetError> {
        let refuse = |cause: String| Err(DatasetError::Shards(cause));
        shards.sort_by_key(|shard| shard.index);
        let Some((recipe, count)) = shards.first().map(|first| (first.recipe.clone(), first.count)) else {
            return refuse("there is no shard".into());
        };
        if shards.iter().any(|shard| shard.recipe != recipe || shard.count != count) {
            return refuse("the shards are of different datasets".into());
        }
        if let Some(pair) = shards.windows(2).find(|pair| pair[0].index == pair[1].index) {
            return refuse(format!("shard {}/{count} is given twice", pair[0].index));
        }
        if let Some(index) =
            (0..count).find(|&index| shards.get(index as usize).is_none_or(|shard| shard.index != index))
        {
            return refuse(format!("shard {index}/{count} is missing"));
        }
        let horizons: Vec<_> = shards.iter().map(|shard| shard.horizons.clone()).collect();
        let mut items: FxHashMap<_, _> =
            shards.into_iter().flat_map(|shard| shard.numbers.into_iter().zip(shard.items)).collect();
        let mut known = |part: usize, number: u64| {
            let candidate = |item: Item| Candidate { fingerprint: fingerprint(&item.automaton), item };
            (number < *horizons[(number % count) as usize].get(part)?)
                .then(|| items.remove(&(part, number)).map(candidate))
        };
        select(&recipe, &mut known, &mut progress)
    }
}
