//! Moves each bound off the grid, to the middle of the stretch of delays where the labels are explained best.

use super::cost::{Coder, final_counts};
use crate::automaton::bound_between;
use crate::budget::Clock;
use crate::{Example, Rta};

/// The least number of events on either side of a bound that it may pass.
const REACH: usize = 48;
/// Positions that cost at most this many nats more than the best are as good.
const TOLERANCE: f64 = 1.0;

/// The delay of an event, and its string.
type Passage = (f64, u32);
/// Two neighbouring delays, and the cost of a bound between them up to a constant.
type Gap = (f64, f64, f64);

/// Refits every bound once.
pub fn refit(model: &mut Rta, examples: &[Example], coder: &Coder, clock: Clock) {
    let prices: Vec<_> = final_counts(model, examples).into_iter().map(|counts| coder.prices(counts)).collect();
    let symbols = model.symbols().len();
    for (index, mut passages) in passages(model, examples).into_iter().enumerate() {
        let (state, symbol) = ((index / symbols) as u32, (index % symbols) as u32);
        passages.sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
        passages.dedup();
        for split in 0..model.row(state, symbol).bounds.len() {
            let old = model.row(state, symbol).bounds[split];
            let nearby = near(&passages, &model.row(state, symbol).bounds, split, examples.len());
            let mut price = |bound: f64, string: u32| {
                model.row_mut(state, symbol).bounds[split] = bound;
                let example = examples[string as usize];
                prices[model.walk(0, example.events) as usize][usize::from(example.label == Some(true))]
            };
            let gaps =
                priced_gaps(nearby, clock, |(delay, string)| price(delay, string) - price(delay.next_down(), string));
            model.row_mut(state, symbol).bounds[split] = gaps.as_deref().and_then(middle_of_best).unwrap_or(old);
        }
    }
}

/// The events that take each row with a split.
fn passages(model: &Rta, examples: &[Example]) -> Vec<Vec<Passage>> {
    let symbols = model.symbols().len();
    let mut passages = vec![Vec::new(); model.states().len() * symbols];
    for (string, example) in (0..).zip(examples) {
        example.events.iter().fold(0, |state, &event| {
            if !model.row(state, event.symbol).bounds.is_empty() {
                passages[state as usize * symbols + event.symbol as usize].push((event.delay, string));
            }
            model.step(state, event)
        });
    }
    passages
}

/// The passages around a bound and between its neighbours.
fn near<'p>(passages: &'p [Passage], bounds: &[f64], split: usize, strings: usize) -> &'p [Passage] {
    let rank = |bound: &f64| passages.partition_point(|passage| passage.0 <= *bound);
    let (middle, reach) = (rank(&bounds[split]), REACH.max(passages.len() / 32).min(strings));
    let start = bounds[..split].last().map_or(0, rank).max(middle.saturating_sub(reach));
    let end = bounds.get(split + 1).map_or(passages.len(), rank).min(middle + reach);
    // Events of one delay stay together.
    let Some((first, last)) = passages[start..end].first().zip(passages[start..end].last()) else { return &[] };
    &passages[rank(&first.0.next_down())..rank(&last.0)]
}

/// `None` if the budget ends.
fn priced_gaps(
    passages: &[Passage],
    clock: Clock,
    mut cost_of_passing: impl FnMut(Passage) -> f64,
) -> Option<Vec<Gap>> {
    let (mut gaps, mut cost) = (Vec::new(), 0.0);
    for pair in passages.windows(2) {
        clock.check().ok()?;
        cost += cost_of_passing(pair[0]);
        gaps.extend((pair[0].0 < pair[1].0).then_some((pair[0].0, pair[1].0, cost)));
    }
    Some(gaps)
}

fn middle_of_best(gaps: &[Gap]) -> Option<f64> {
    let best = (0..gaps.len()).min_by(|&left, &right| gaps[left].2.total_cmp(&gaps[right].2))?;
    let is_as_good = |gap: &&Gap| gap.2 <= gaps[best].2 + TOLERANCE;
    let low = gaps[..=best].iter().rev().take_while(is_as_good).last()?.0;
    Some(bound_between(low, gaps[best..].iter().take_while(is_as_good).last()?.1))
}
