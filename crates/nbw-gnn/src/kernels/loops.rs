//! The host's kernels on slices, in forms that the compiler turns into vector code for the CPU at hand.

use super::{ADAM_EPSILON, AdamStep, NORM_EPSILON};
use crate::batch::Csr;

/// Compiles `work` for each level of vector instructions, and runs the best that this CPU has.
macro_rules! vectorised {
    ($work:expr) => {
        dispatch(
            #[inline(always)]
            || $work,
        )
    };
}

/// The bound makes the closure a plain `FnOnce`. Any other kind is called through a shim that is not inlined, and so
/// not vectorised.
#[inline(always)]
fn dispatch(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}

/// Runs `$body` on the columns from `$start`, in blocks of `$size` that fit the registers.
macro_rules! in_blocks {
    ($width:expr, |$start:ident, $size:ident| $body:expr) => {{
        let mut $start = 0;
        while $start + 64 <= $width {
            const $size: usize = 64;
            $body;
            $start += $size;
        }
        while $start < $width {
            const $size: usize = 1;
            $body;
            $start += $size;
        }
    }};
}

#[inline(always)]
fn block<const SIZE: usize>(values: &[f32], start: usize) -> &[f32; SIZE] {
    values[start..].first_chunk().expect("the batch names rows that exist")
}

/// Unlike `f32::max`, this is one instruction, and keeps a NaN so that divergence shows.
#[inline(always)]
fn at_least(value: f32, floor: f32) -> f32 {
    if floor > value { floor } else { value }
}

pub(super) fn sparse_product(x: &[f32], buffer: &[u32], matrix: Csr, width: usize, floor: f32) -> Vec<f32> {
    let mut output = Vec::with_capacity(matrix.rows * width);
    vectorised!(for entries in matrix.rows_in(buffer) {
        in_blocks!(width, |start, SIZE| {
            let mut sums = [0.0; SIZE];
            for &[column, weight] in entries {
                let row = block::<SIZE>(x, column as usize * width + start);
                for lane in 0..SIZE {
                    sums[lane] += f32::from_bits(weight) * row[lane];
                }
            }
            for sum in &mut sums {
                *sum = at_least(*sum, floor);
            }
            output.extend_from_slice(&sums);
        });
    });
    output
}

pub(super) fn sparse_max<const WITH_SOURCES: bool>(
    x: &[f32],
    buffer: &[u32],
    matrix: Csr,
    width: usize,
    slots: usize,
) -> [Vec<f32>; 2] {
    let mut output = Vec::with_capacity(matrix.rows * width);
    let mut all_sources = Vec::with_capacity(if WITH_SOURCES { matrix.rows * width } else { 0 });
    vectorised!(for (entries, slot) in matrix.rows_in(buffer).zip((0..slots).cycle()) {
        in_blocks!(width, |start, SIZE| {
            let (mut best, mut sources) = ([if slot == 0 { f32::MIN } else { 0.0 }; SIZE], [-1.0; SIZE]);
            for &[column, _] in entries {
                let row = block::<SIZE>(x, column as usize * width + start);
                for lane in 0..SIZE {
                    sources[lane] = if row[lane] > best[lane] { column as f32 } else { sources[lane] };
                    best[lane] = at_least(best[lane], row[lane]);
                }
            }
            output.extend_from_slice(&best);
            if WITH_SOURCES {
                all_sources.extend_from_slice(&sources);
            }
        });
    });
    [output, all_sources]
}

pub(super) fn sparse_max_backward(
    gradient: &[f32],
    sources: &[f32],
    buffer: &[u32],
    transposed: Csr,
    width: usize,
) -> Vec<f32> {
    let mut output = Vec::with_capacity(transposed.rows * width);
    vectorised!(for (own, entries) in transposed.rows_in(buffer).enumerate() {
        in_blocks!(width, |start, SIZE| {
            let mut sums = [0.0; SIZE];
            for &[reader, _] in entries {
                let position = reader as usize * width + start;
                let (gradient, sources) = (block::<SIZE>(gradient, position), block::<SIZE>(sources, position));
                for lane in 0..SIZE {
                    sums[lane] += if sources[lane] == own as f32 { gradient[lane] } else { 0.0 };
                }
            }
            output.extend_from_slice(&sums);
        });
    });
    output
}

/// Changes only as many columns as there are biases.
pub(super) fn add_biases(values: &mut [f32], width: usize, biases: &[f32], floor: f32) {
    vectorised!(for row in values.chunks_exact_mut(width) {
        for (value, bias) in row.iter_mut().zip(biases) {
            *value = at_least(*value + bias, floor);
        }
    });
}

/// Adds the first columns of each row to `sums`.
pub(super) fn add_rows(sums: &mut [f32], values: &[f32], width: usize) {
    vectorised!(for row in values.chunks_exact(width) {
        for (sum, value) in sums.iter_mut().zip(row) {
            *sum += value;
        }
    });
}

pub(super) fn mask(gradient: &mut [f32], output: &[f32]) {
    vectorised!(for (gradient, &output) in gradient.iter_mut().zip(output) {
        *gradient = if output > 0.0 { *gradient } else { 0.0 };
    });
}

/// The mean of `combine` over two rows, summed in an order that vectorises and is the same on every CPU.
#[inline(always)]
fn mean(left: &[f32], right: &[f32], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let ((left_blocks, left_rest), (right_blocks, right_rest)) = (left.as_chunks::<16>(), right.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        for lane in 0..16 {
            sums[lane] += combine(left[lane], right[lane]);
        }
    }
    let quarters: [f32; 4] =
        std::array::from_fn(|lane| (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]));
    let rest: f32 = left_rest.iter().zip(right_rest).map(|(&left, &right)| combine(left, right)).sum();
    ((quarters[0] + quarters[2]) + (quarters[1] + quarters[3]) + rest) / left.len() as f32
}

/// Adds `others` to `values` and normalises each row. Returns the rows' scales.
pub(super) fn normalise(values: &mut [f32], others: [&[f32]; 2], width: usize) -> Vec<f32> {
    let mut scales = Vec::with_capacity(values.len() / width);
    let others = others[0].chunks_exact(width).zip(others[1].chunks_exact(width));
    vectorised!(for (row, (first, second)) in values.chunks_exact_mut(width).zip(others) {
        for ((value, first), second) in row.iter_mut().zip(first).zip(second) {
            *value += first + second;
        }
        let centre = mean(row, row, |value, _| value);
        let scale = (mean(row, row, |value, _| (value - centre) * (value - centre)) + NORM_EPSILON).sqrt().recip();
        for value in row {
            *value = (*value - centre) * scale;
        }
        scales.push(scale);
    });
    scales
}

pub(super) fn normalise_backward(gradient: &mut [f32], output: &[f32], scales: &[f32], width: usize) {
    vectorised!(for ((row, output), scale) in
        gradient.chunks_exact_mut(width).zip(output.chunks_exact(width)).zip(scales)
    {
        let (shift, stretch) =
            (mean(row, output, |gradient, _| gradient), mean(row, output, |gradient, output| gradient * output));
        for (gradient, output) in row.iter_mut().zip(output) {
            *gradient = (*gradient - shift - stretch * output) * scale;
        }
    });
}

pub(super) fn adam(
    [weights, first, second]: [&mut [f32]; 3],
    gradient: &[f32],
    AdamStep { betas, rate, correction }: AdamStep,
) {
    // The moments of a dead unit decay into subnormal numbers, on which some CPUs are a hundred times slower.
    let flushed = |moment: f32| if moment.abs() < 1e-30 { 0.0 } else { moment };
    vectorised!(for (((weight, first), second), gradient) in weights.iter_mut().zip(first).zip(second).zip(gradient) {
        *first = flushed(betas.0 * *first + (1.0 - betas.0) * gradient);
        *second = flushed(betas.1 * *second + (1.0 - betas.1) * gradient * gradient);
        *weight -= rate * *first / (second.sqrt() * correction + ADAM_EPSILON);
    });
}
