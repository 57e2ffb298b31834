//! Building one dataset on several machines.

use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidates::{Candidate, Candidates};
use crate::selection::{CHUNK, CLASSES, PATIENCE, report, select};
use crate::{Dataset, DatasetError, Item, Progress, Recipe, fingerprint};

const MAX_SHARDS: u64 = 1 << 20;

/// One of several parts of a job. As text it is `I/N`, where `I` may count from 0 or from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShardNumber {
    index: u64,
    count: u64,
}

impl ShardNumber {
    /// Part `index` of `count`. Part `count` is part 0.
    pub fn new(index: u64, count: u64) -> Result<Self, DatasetError> {
        if index > count || !(1..=MAX_SHARDS).contains(&count) {
            return Err(DatasetError::Shards(format!(
                "there is no shard {index}/{count}: I is at most N, and N lies between 1 and {MAX_SHARDS}"
            )));
        }
        Ok(Self { index: index % count, count })
    }

    /// The part, from 0.
    pub fn index(self) -> u64 {
        self.index
    }

    /// The number of parts.
    pub fn count(self) -> u64 {
        self.count
    }
}

impl std::str::FromStr for ShardNumber {
    type Err = DatasetError;

    fn from_str(text: &str) -> Result<Self, DatasetError> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        numbers.map_or_else(
            || Err(DatasetError::Shards("expected I/N, such as 0/4".into())),
            |(index, count)| Self::new(index, count),
        )
    }
}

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
    /// Draws one shard.
    pub fn build(
        recipe: &Recipe,
        number: ShardNumber,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Self, DatasetError> {
        recipe.check()?;
        let ShardNumber { index, count } = number;
        let mut shard =
            Self { recipe: recipe.clone(), index, count, horizons: Vec::new(), numbers: Vec::new(), items: Vec::new() };
        let with_surplus = |quota: usize| (quota + quota / 8).div_ceil(count as usize);
        let (mut done, total) = (0, with_surplus(recipe.size()));
        let mut previous = None;
        for (part_index, part) in recipe.parts.iter().enumerate() {
            let candidates = Candidates::of_part(recipe, part_index, previous, &mut progress)?;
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
            previous = Some(candidates);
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
            return refuse(if index == 0 {
                format!("shard 0/{count}, or {count}/{count}, is missing")
            } else {
                format!("shard {index}/{count} is missing")
            });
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
