//! The inner loops, which treat all states at once as the lanes of a vector.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u8x64};

use super::grid::{Grid, Visit};

/// The states of the search: one for each byte of the widest vector.
pub const STATES: usize = 64;

/// A byte for each state.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Bytes(pub [u8; STATES]);

/// A number for each state.
pub type Weights = [f32; STATES];

/// Appends the visits among `places` that leave `state`. `sources` has [`STATES`] bytes of padding.
pub fn find(level: Level, grid: &Grid, sources: &[u8], places: Range<usize>, state: u8, found: &mut Vec<Visit>) {
    dispatch!(level, simd => {
        for start in places.clone().step_by(STATES) {
            let matches = u8x64::from_slice(simd, &sources[start..start + STATES]).simd_eq(state).to_bitmask();
            let mut matches = matches & (u64::MAX >> (start + STATES).saturating_sub(places.end));
            while matches != 0 {
                found.push(grid.visits[start + matches.trailing_zeros() as usize]);
                matches &= matches - 1;
            }
        }
    });
}

/// Adds to each visit's entry of `totals`, for each state, the price of its string's label if it led to that state.
///
/// `prices` holds the price of each label in each final state, and one byte shuffle takes all 64 an event back. A visit
/// that follows a later one of its own string goes on from there.
pub fn price(
    level: Level,
    grid: &Grid,
    table: &[Bytes],
    prices: &[Bytes; 2],
    visits: &[(Visit, u32)],
    totals: &mut [Weights],
) {
    dispatch!(level, simd => {
        let (mut carried, mut known) = (u8x64::splat(simd, 0), 0..0);
        for &(visit, entry) in visits {
            let next = visit.event + 1;
            if known.end != visit.end || known.start < next {
                (carried, known) = (u8x64::from_slice(simd, &prices[visit.label()].0), visit.end..visit.end);
            }
            for &letter in grid.letters[next as usize..known.start as usize].iter().rev() {
                carried = carried.swizzle_dyn(u8x64::from_slice(simd, &table[letter as usize].0));
            }
            known.start = next;
            let (low, high) = carried.widen();
            let ((first, second), (third, fourth)) = (low.widen(), high.widen());
            for (total, part) in totals[entry as usize].chunks_exact_mut(16).zip([first, second, third, fourth]) {
                (f32x16::from_slice(simd, total) + part.cast_signed().to_float::<f32x16<_>>()).store_slice(total);
            }
        }
    });
}

/// One step of the forward algorithm: `(carried + rate · fresh) · e^(−scale · prices)`, normalised.
pub fn filter(level: Level, carried: &Weights, fresh: &Weights, rate: f32, prices: &Weights, scale: f32) -> Weights {
    dispatch!(level, simd => {
        let load = |weights: &Weights, part: usize| f32x16::from_slice(simd, &weights[16 * part..][..16]);
        let least = load(prices, 0).min(load(prices, 1)).min(load(prices, 2).min(load(prices, 3))).reduce_min();
        let mut result = [0.0; STATES];
        for state in 0..STATES {
            let likelihood = exp_of_minus((prices[state] - least) * scale);
            result[state] = (carried[state] + rate * fresh[state]) * likelihood;
        }
        let sum = (load(&result, 0) + load(&result, 1) + (load(&result, 2) + load(&result, 3))).reduce_sum();
        let share = sum.recip();
        result.map(|weight| weight * share)
    })
}

/// `(1 − x/256)^256`, which vectorises and is near enough for a proposal. The floor keeps subnormal numbers away.
#[inline(always)]
fn exp_of_minus(x: f32) -> f32 {
    (0..8).fold(1.0 - x.min(40.0) / 256.0, |power, _| power * power)
}
