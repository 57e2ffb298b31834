//! The three matrix products of a dense layer, from one tiled kernel.
//!
//! The backend's own product may round to TF32, and does not split the inner dimension, which for the weights'
//! gradient is the whole batch.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::{CUBE_UNITS, Dense};

/// A cube is `SIDE × SIDE` units, and takes `SIDE` steps of the inner dimension at a time.
const SIDE: usize = 16;
/// About twice the multiprocessors of a large GPU.
const BUSY_CUBES: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Product {
    /// `max([left 1] · right, floor)`.
    Affine { floor: f32 },
    /// `left · rightᵀ`, without the last row of `right`.
    InputGradient,
    /// `[left 1]ᵀ · right`, with only the first `biases` of the last row.
    WeightGradient { biases: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Form {
    /// Each unit computes `span × span` values.
    span: usize,
    transposes_left: bool,
    transposes_right: bool,
}

/// Where a unit's load number `slot` lies in a tile, as outer and inner offsets. Neighbours read neighbouring memory.
#[cube]
fn place(slot: usize, #[comptime] span: usize, #[comptime] inner_is_last: bool) -> (usize, usize) {
    let index = UNIT_POS as usize + slot * CUBE_UNITS;
    if comptime!(inner_is_last) { (index / SIDE, index % SIDE) } else { (index % (SIDE * span), index / (SIDE * span)) }
}

/// Which of a tile's rows or columns is the `slot`-th of the unit at `position`. Fours lie together, for wide loads.
#[cube]
fn owned(position: usize, slot: usize) -> usize {
    slot / 4 * 4 * SIDE + position * 4 + slot % 4
}

/// The part of one operand that a cube multiplies: outer indices from `first`, of `count`, and inner ones below `end`.
#[derive(CubeType)]
struct Operand {
    first: usize,
    count: usize,
    end: usize,
    stride: usize,
}

#[cube]
fn fetch(
    matrix: &Array<f32>,
    fetched: &mut Array<f32>,
    operand: &Operand,
    step: usize,
    #[comptime] span: usize,
    #[comptime] inner_is_last: bool,
) {
    #[unroll]
    for slot in 0..span {
        let (outer_offset, inner_offset) = place(slot, span, inner_is_last);
        let (outer, inner) = (operand.first + outer_offset, step + inner_offset);
        let mut value = 0.0f32;
        if outer < operand.count && inner < operand.end {
            value = matrix[if comptime!(inner_is_last) {
                outer * operand.stride + inner
            } else {
                inner * operand.stride + outer
            }];
        }
        fetched[slot] = value;
    }
}

/// The padding of four keeps rows aligned and spreads a column over the banks.
#[cube]
fn stash(tile: &mut SharedMemory<f32>, fetched: &Array<f32>, #[comptime] span: usize, #[comptime] inner_is_last: bool) {
    #[unroll]
    for slot in 0..span {
        let (outer, inner) = place(slot, span, inner_is_last);
        tile[inner * (SIDE * span + 4) + outer] = fetched[slot];
    }
}

/// Layer `CUBE_POS_Z` of the grid sums `chunk` steps of the inner dimension.
#[cube(launch_unchecked)]
fn product_kernel(
    left: &Array<f32>,
    right: &Array<f32>,
    output: &mut Array<f32>,
    rows: usize,
    columns: usize,
    depth: usize,
    chunk: usize,
    floor: f32,
    #[comptime] form: Form,
) {
    let span = comptime!(form.span);
    let start = CUBE_POS_Z as usize * chunk;
    let end = min(start + chunk, depth);
    let down = Operand {
        first: CUBE_POS_X as usize * SIDE * span,
        count: rows,
        end,
        stride: if comptime!(!form.transposes_left) { depth } else { rows },
    };
    let across = Operand {
        first: CUBE_POS_Y as usize * SIDE * span,
        count: columns,
        end,
        stride: if comptime!(form.transposes_right) { depth } else { columns },
    };
    let (y, x) = (UNIT_POS as usize / SIDE, UNIT_POS as usize % SIDE);
    let mut left_tile = SharedMemory::<f32>::new_aligned(comptime!(SIDE * (SIDE * span + 4)), 16usize);
    let mut right_tile = SharedMemory::<f32>::new_aligned(comptime!(SIDE * (SIDE * span + 4)), 16usize);
    let mut next_left = Array::<f32>::new(span);
    let mut next_right = Array::<f32>::new(span);
    let mut own_right = Array::<f32>::new(span);
    // The last row is for the column sums of `right`.
    let mut sums = Array::<f32>::new(comptime!((span + 1) * span));
    #[unroll]
    for slot in 0..comptime!((span + 1) * span) {
        sums[slot] = 0.0;
    }

    fetch(left, &mut next_left, &down, start, span, !form.transposes_left);
    fetch(right, &mut next_right, &across, start, span, form.transposes_right);
    for step in range_stepped(start, end, SIDE) {
        stash(&mut left_tile, &next_left, span, !form.transposes_left);
        stash(&mut right_tile, &next_right, span, form.transposes_right);
        sync_cube();
        fetch(left, &mut next_left, &down, step + SIDE, span, !form.transposes_left);
        fetch(right, &mut next_right, &across, step + SIDE, span, form.transposes_right);
        #[unroll]
        for inner in 0..SIDE {
            #[unroll]
            for column in 0..span {
                own_right[column] = right_tile[inner * (SIDE * span + 4) + owned(x, column)];
                if comptime!(form.transposes_left) {
                    sums[span * span + column] += own_right[column];
                }
            }
            #[unroll]
            for row in 0..span {
                let own_left = left_tile[inner * (SIDE * span + 4) + owned(y, row)];
                #[unroll]
                for column in 0..span {
                    sums[row * span + column] += own_left * own_right[column];
                }
            }
        }
        sync_cube();
    }

    let layer = CUBE_POS_Z as usize * (rows + 1) * columns;
    #[unroll]
    for column in 0..span {
        let at_column = across.first + owned(x, column);
        if at_column < columns {
            let mut bias = 0.0f32;
            if comptime!(form.transposes_left) {
                if CUBE_POS_X == 0 && y == 0 {
                    output[layer + rows * columns + at_column] = sums[span * span + column];
                }
            } else if comptime!(!form.transposes_right) {
                bias = right[depth * columns + at_column];
            }
            #[unroll]
            for row in 0..span {
                let (at_row, value) = (down.first + owned(y, row), sums[row * span + column] + bias);
                if at_row < rows {
                    output[layer + at_row * columns + at_column] = select(floor > value, floor, value);
                }
            }
        }
    }
}

/// Adds the layers up. Values from `learnt` on are biases that stay zero.
#[cube(launch_unchecked)]
fn total_kernel(layers: &Array<f32>, output: &mut Array<f32>, learnt: usize) {
    if ABSOLUTE_POS < output.len() {
        let mut sum = 0.0f32;
        for position in range_stepped(ABSOLUTE_POS, layers.len(), output.len()) {
            sum += layers[position];
        }
        output[ABSOLUTE_POS] = select(ABSOLUTE_POS < learnt, sum, 0.0f32);
    }
}

impl Product {
    pub fn of<R: CubeRuntime>(self, left: &Dense<R>, right: &Dense<R>) -> Dense<R> {
        let (transposes_left, transposes_right) =
            (matches!(self, Self::WeightGradient { .. }), matches!(self, Self::InputGradient));
        let (rows, depth) = if transposes_left { (left.columns, left.rows) } else { (left.rows, left.columns) };
        let columns = if transposes_right { right.rows - 1 } else { right.columns };
        let tiles = |span: usize| [rows, columns].map(|size| size.div_ceil(SIDE * span));
        let most_layers = if transposes_left { depth.div_ceil(4 * SIDE) } else { 1 };
        // Large tiles reuse more of what they load, if there are enough of them.
        let is_large = rows.min(columns) >= 8 * SIDE && tiles(8).iter().product::<usize>() * most_layers >= BUSY_CUBES;
        let span = if is_large { 8 } else { 4 };
        let [down, across] = tiles(span);
        let chunk = depth.div_ceil((BUSY_CUBES / (down * across)).clamp(1, most_layers)).next_multiple_of(SIDE);
        let layers = depth.div_ceil(chunk);

        let output = left.beside(if transposes_left { layers * (rows + 1) } else { rows }, columns);
        let (count, units) =
            (CubeCount::Static(down as u32, across as u32, layers as u32), CubeDim::new_1d(CUBE_UNITS as u32));
        let floor = if let Self::Affine { floor } = self { floor } else { crate::ops::Activation::None.floor() };
        let form = Form { span, transposes_left, transposes_right };
        let [first, second, written] = [left, right, &output].map(Dense::argument);
        // SAFETY: see the parent module.
        unsafe {
            product_kernel::launch_unchecked(
                left.client(),
                count,
                units,
                first,
                second,
                written,
                rows,
                columns,
                depth,
                chunk,
                floor,
                form,
            )
        };
        let Self::WeightGradient { biases } = self else { return output };

        let total = left.beside(rows + 1, columns);
        let (count, units) = total.grid();
        // SAFETY: see the parent module.
        unsafe {
            total_kernel::launch_unchecked(
                left.client(),
                count,
                units,
                output.argument(),
                total.argument(),
                rows * columns + biases,
            )
        };
        total
    }
}
