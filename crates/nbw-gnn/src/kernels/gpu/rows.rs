//! Operations on each value, or on each row.

use burn_cubecl::CubeRuntime;
use burn_cubecl::tensor::CubeTensor;
use cubecl::prelude::*;

use super::{CUBE_UNITS, Dense, grid};
use crate::kernels::{ADAM_EPSILON, AdamStep, NORM_EPSILON};

/// The units that share a row.
const LANES: usize = 16;

#[cube(launch_unchecked)]
fn relu_gradient_kernel(gradient: &Array<f32>, output: &Array<f32>, masked: &mut Array<f32>) {
    if ABSOLUTE_POS < masked.len() {
        masked[ABSOLUTE_POS] = select(output[ABSOLUTE_POS] > 0.0, gradient[ABSOLUTE_POS], 0.0f32);
    }
}

/// The sum of `share` over the units of a row, through shared memory, since the size of a warp differs among GPUs.
#[cube]
fn row_sum(share: f32) -> f32 {
    let mut shares = SharedMemory::<f32>::new(CUBE_UNITS);
    shares[UNIT_POS as usize] = share;
    sync_cube();
    let mut sum = 0.0f32;
    #[unroll]
    for lane in 0..LANES {
        sum += shares[UNIT_POS as usize / LANES * LANES + lane];
    }
    sum
}

/// The end of the values of this unit's row. Past the last row it is 0, since all units must reach the barriers.
#[cube]
fn row_end(rows: usize, #[comptime] width: usize) -> usize {
    select(ABSOLUTE_POS / LANES < rows, (ABSOLUTE_POS / LANES + 1) * width, 0usize)
}

#[cube(launch_unchecked)]
fn normalise_kernel(
    first: &Array<f32>,
    second: &Array<f32>,
    third: &Array<f32>,
    output: &mut Array<f32>,
    scales: &mut Array<f32>,
    #[comptime] width: usize,
) {
    let (start, end) = (ABSOLUTE_POS / LANES * width + ABSOLUTE_POS % LANES, row_end(scales.len(), width));
    let mut sum = 0.0f32;
    let mut squares = 0.0f32;
    for position in range_stepped(start, end, LANES) {
        let value = first[position] + second[position] + third[position];
        sum += value;
        squares += value * value;
    }
    let centre = row_sum(sum) / f32::cast_from(width);
    let scale = 1.0 / f32::sqrt(f32::abs(row_sum(squares) / f32::cast_from(width) - centre * centre) + NORM_EPSILON);
    for position in range_stepped(start, end, LANES) {
        output[position] = (first[position] + second[position] + third[position] - centre) * scale;
    }
    if start + width == end {
        scales[ABSOLUTE_POS / LANES] = scale;
    }
}

#[cube(launch_unchecked)]
fn normalise_backward_kernel(
    gradient: &Array<f32>,
    output: &Array<f32>,
    scales: &Array<f32>,
    result: &mut Array<f32>,
    #[comptime] width: usize,
) {
    let (start, end) = (ABSOLUTE_POS / LANES * width + ABSOLUTE_POS % LANES, row_end(scales.len(), width));
    let mut sum = 0.0f32;
    let mut products = 0.0f32;
    for position in range_stepped(start, end, LANES) {
        sum += gradient[position];
        products += gradient[position] * output[position];
    }
    let shift = row_sum(sum) / f32::cast_from(width);
    let stretch = row_sum(products) / f32::cast_from(width);
    for position in range_stepped(start, end, LANES) {
        result[position] = (gradient[position] - shift - stretch * output[position]) * scales[ABSOLUTE_POS / LANES];
    }
}

#[cube(launch_unchecked)]
fn loss_gradient_kernel(logits: &Array<f32>, buffer: &Array<u32>, gradient: &mut Array<f32>, targets: usize) {
    let row = 2 * ABSOLUTE_POS;
    if row < gradient.len() {
        let probability = 1.0 / (1.0 + f32::exp(clamp(logits[row] - logits[row + 1], -20.0f32, 20.0f32)));
        let error = f32::reinterpret(buffer[targets + row + 1]) * (probability - f32::cast_from(buffer[targets + row]));
        gradient[row] = -error;
        gradient[row + 1] = error;
    }
}

#[cube(launch_unchecked)]
fn adam_kernel(
    weights: &mut Array<f32>,
    first: &mut Array<f32>,
    second: &mut Array<f32>,
    gradient: &Array<f32>,
    beta_first: f32,
    beta_second: f32,
    rate: f32,
    correction: f32,
) {
    if ABSOLUTE_POS < weights.len() {
        let slope = gradient[ABSOLUTE_POS];
        let mean = beta_first * first[ABSOLUTE_POS] + (1.0 - beta_first) * slope;
        let square = beta_second * second[ABSOLUTE_POS] + (1.0 - beta_second) * slope * slope;
        first[ABSOLUTE_POS] = mean;
        second[ABSOLUTE_POS] = square;
        weights[ABSOLUTE_POS] -= rate * mean / (f32::sqrt(square) * correction + ADAM_EPSILON);
    }
}

pub(super) fn relu_gradient<R: CubeRuntime>(gradient: &Dense<R>, output: &Dense<R>) -> Dense<R> {
    let (masked, (count, units)) = (gradient.like(), gradient.grid());
    // SAFETY: see the parent module.
    unsafe {
        relu_gradient_kernel::launch_unchecked(
            masked.client(),
            count,
            units,
            gradient.argument(),
            output.argument(),
            masked.argument(),
        )
    };
    masked
}

pub(super) fn normalise<R: CubeRuntime>(terms: [Dense<R>; 3]) -> [Dense<R>; 2] {
    let (output, scales) = (terms[0].like(), terms[0].beside(terms[0].rows, 1));
    let (count, units) = grid(output.client(), output.rows * LANES);
    let [first, second, third] = terms.each_ref().map(Dense::argument);
    // SAFETY: see the parent module.
    unsafe {
        normalise_kernel::launch_unchecked(
            output.client(),
            count,
            units,
            first,
            second,
            third,
            output.argument(),
            scales.argument(),
            output.columns,
        )
    };
    [output, scales]
}

pub(super) fn normalise_backward<R: CubeRuntime>(inputs: [Dense<R>; 3]) -> Dense<R> {
    let result = inputs[0].like();
    let (count, units) = grid(result.client(), result.rows * LANES);
    let [gradient, output, scales] = inputs.each_ref().map(Dense::argument);
    // SAFETY: see the parent module.
    unsafe {
        normalise_backward_kernel::launch_unchecked(
            result.client(),
            count,
            units,
            gradient,
            output,
            scales,
            result.argument(),
            result.columns,
        )
    };
    result
}

pub(super) fn loss_gradient<R: CubeRuntime>(logits: &Dense<R>, buffer: &CubeTensor<R>, targets: usize) -> Dense<R> {
    let (gradient, buffer) = (logits.like(), buffer.clone().into_array_arg());
    let (count, units) = grid(logits.client(), logits.rows);
    // SAFETY: see the parent module.
    unsafe {
        loss_gradient_kernel::launch_unchecked(
            logits.client(),
            count,
            units,
            logits.argument(),
            buffer,
            gradient.argument(),
            targets,
        )
    };
    gradient
}

/// Writes in place. The stepper owns the state, and all that read it is queued before.
pub(super) fn adam<R: CubeRuntime>(
    state: [Dense<R>; 3],
    gradient: &Dense<R>,
    AdamStep { betas, rate, correction }: AdamStep,
) -> [Dense<R>; 3] {
    let (count, units) = gradient.grid();
    let [weights, first, second] = state.each_ref().map(Dense::argument);
    // SAFETY: see the parent module.
    unsafe {
        adam_kernel::launch_unchecked(
            gradient.client(),
            count,
            units,
            weights,
            first,
            second,
            gradient.argument(),
            betas.0,
            betas.1,
            rate,
            correction,
        )
    };
    state
}
