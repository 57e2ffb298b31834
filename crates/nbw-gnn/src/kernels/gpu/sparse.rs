//! Operations with CSR matrices. One unit computes one value, so the units of a warp read one row side by side.

use burn_cubecl::CubeRuntime;
use burn_cubecl::tensor::CubeTensor;
use cubecl::prelude::*;

use super::Dense;
use crate::batch::Csr;

#[cube(launch_unchecked)]
fn product_kernel(
    x: &Array<f32>,
    buffer: &Array<u32>,
    output: &mut Array<f32>,
    start: usize,
    width: usize,
    floor: f32,
) {
    if ABSOLUTE_POS < output.len() {
        let (row, lane) = (start + ABSOLUTE_POS / width, ABSOLUTE_POS % width);
        let mut sum = 0.0f32;
        for entry in range_stepped(buffer[row] as usize, buffer[row + 1] as usize, 2usize) {
            sum += f32::reinterpret(buffer[entry + 1]) * x[buffer[entry] as usize * width + lane];
        }
        output[ABSOLUTE_POS] = select(floor > sum, floor, sum);
    }
}

#[cube(launch_unchecked)]
fn max_kernel(
    x: &Array<f32>,
    buffer: &Array<u32>,
    output: &mut Array<f32>,
    sources: &mut Array<f32>,
    start: usize,
    #[comptime] width: usize,
    #[comptime] slots: usize,
    #[comptime] with_sources: bool,
) {
    if ABSOLUTE_POS < output.len() {
        let (row, lane) = (ABSOLUTE_POS / width, ABSOLUTE_POS % width);
        let mut best = select(row % slots == 0, f32::min_value(), 0.0f32);
        let mut source = f32::new(-1.0f32);
        for entry in range_stepped(buffer[start + row] as usize, buffer[start + row + 1] as usize, 2usize) {
            let value = x[buffer[entry] as usize * width + lane];
            if value > best {
                best = value;
                source = f32::cast_from(buffer[entry]);
            }
        }
        output[ABSOLUTE_POS] = best;
        if with_sources {
            sources[ABSOLUTE_POS] = source;
        }
    }
}

#[cube(launch_unchecked)]
fn max_backward_kernel(
    gradient: &Array<f32>,
    sources: &Array<f32>,
    buffer: &Array<u32>,
    output: &mut Array<f32>,
    start: usize,
    #[comptime] width: usize,
) {
    if ABSOLUTE_POS < output.len() {
        let (row, lane) = (ABSOLUTE_POS / width, ABSOLUTE_POS % width);
        let mut sum = 0.0f32;
        for entry in range_stepped(buffer[start + row] as usize, buffer[start + row + 1] as usize, 2usize) {
            let position = buffer[entry] as usize * width + lane;
            sum += select(sources[position] == f32::cast_from(row), gradient[position], 0.0f32);
        }
        output[ABSOLUTE_POS] = sum;
    }
}

pub(super) fn product<R: CubeRuntime>(
    x: &Dense<R>,
    buffer: &CubeTensor<R>,
    matrix: Csr,
    width: usize,
    floor: f32,
) -> Dense<R> {
    let (output, buffer) = (x.beside(matrix.rows, width), buffer.clone().into_array_arg());
    let (count, units) = output.grid();
    // SAFETY: see the parent module.
    unsafe {
        product_kernel::launch_unchecked(
            x.client(),
            count,
            units,
            x.argument(),
            buffer,
            output.argument(),
            matrix.start,
            width,
            floor,
        )
    };
    output
}

pub(super) fn max<R: CubeRuntime>(
    x: &Dense<R>,
    buffer: &CubeTensor<R>,
    matrix: Csr,
    slots: usize,
    with_sources: bool,
) -> [Dense<R>; 2] {
    let (output, buffer) = (x.beside(matrix.rows / slots, slots * x.columns), buffer.clone().into_array_arg());
    let sources = if with_sources { output.like() } else { x.beside(1, 1) };
    let (count, units) = output.grid();
    let [values, written, which] = [x, &output, &sources].map(Dense::argument);
    // SAFETY: see the parent module.
    unsafe {
        max_kernel::launch_unchecked(
            x.client(),
            count,
            units,
            values,
            buffer,
            written,
            which,
            matrix.start,
            x.columns,
            slots,
            with_sources,
        )
    };
    [output, sources]
}

pub(super) fn max_backward<R: CubeRuntime>(
    gradient: &Dense<R>,
    sources: &Dense<R>,
    buffer: &CubeTensor<R>,
    transposed: Csr,
    width: usize,
) -> Dense<R> {
    let (output, buffer) = (gradient.beside(transposed.rows, width), buffer.clone().into_array_arg());
    let (count, units) = output.grid();
    let [given, which, written] = [gradient, sources, &output].map(Dense::argument);
    // SAFETY: see the parent module.
    unsafe {
        max_backward_kernel::launch_unchecked(
            output.client(),
            count,
            units,
            given,
            which,
            buffer,
            written,
            transposed.start,
            width,
        )
    };
    output
}
