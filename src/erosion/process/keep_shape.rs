//! Keeping the shape: a blur of how far the ground has drifted from its shape is added back.
//!
//! So what is broader than the blur stays where it was put, and only what is finer erodes. The blur is
//! the à trous one: a 1-2-1 kernel each way, whose taps lie 1, 2, 4 … cells apart in successive steps.

use multiversion::multiversion;

use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut, erodes};
use crate::erosion::{Field, Model};
use crate::fixed::LIMIT;

pub const PROCESS: Process = Process {
    name: "keep_shape",
    reads: &[Field::Height, Field::Shape, Field::Drift],
    rates: RATES,
    kernels: &[
        Kernel { writes: Field::Drift, cpu: Cpu::Stencil(measure), gpu: Wgsl::Stencil("measure_drift") },
        Kernel { writes: Field::Drift, cpu: Cpu::Stencil(blur), gpu: Wgsl::Stencil("blur_drift") },
        Kernel { writes: Field::Height, cpu: Cpu::Point(restore), gpu: Wgsl::Point("restore_shape") },
    ],
    plan,
    wgsl: include_str!("../../../shaders/keep_shape.wgsl"),
};

super::rates! {
    /// The largest drift, up or down. Four of them add up within 32 bits.
    most: i32,
    /// No cell is lowered below this height, which is just above any sea.
    floor: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let keeping = model.keeping();
    let steps = keeping.into_iter().flat_map(|keeping| {
        let blurs = (0..keeping.blurs).map(|blur| (1, 1 << blur));
        [(0, 0)].into_iter().chain(blurs).chain([(2, 0)])
    });
    let rates = Rates { most: 1 << 28, floor: keeping.map_or(0, |keeping| keeping.floor) };
    Ok(Plan { most_gain: i32::MAX, ..Plan::new(rates, steps) })
}

#[multiversion(targets = "simd")]
fn measure(context: &Context, _: Window, drift: WindowMut) {
    let Rates { most, .. } = context.rates();
    let [shape, heights] = [Field::Shape, Field::Height].map(|field| &context.field(field)[drift.range()]);
    let cells = drift.cells.iter_mut().zip(&context.flow[drift.first..]);
    for ((drift, &flow), (&shape, &height)) in cells.zip(shape.iter().zip(heights)) {
        *drift = if erodes(flow) { (shape - height).max(-most).min(most) } else { 0 };
    }
}

/// Cells that do not erode, and places off the grid, have no drift.
#[multiversion(targets = "simd")]
fn blur(context: &Context, before: Window, after: WindowMut) {
    let (grid, apart) = (context.grid, context.reach);
    let (width, height) = grid.size();
    let (nothing, mut blurred_down) = (vec![0; width], vec![0; width + 2 * apart]);
    after.cells.fill(0);
    for (y, columns, first) in grid.rows_in(after.range()) {
        let read = columns.start.saturating_sub(apart)..(columns.end + apart).min(width);
        let row = |y: usize| {
            if y < height { &before.cells[grid.index(read.start, y) - before.first..] } else { &nothing[..] }
        };
        let taps = row(y.wrapping_sub(apart)).iter().zip(row(y)).zip(row(y + apart));
        for (mean, ((&north, &here), &south)) in blurred_down[apart..][read.clone()].iter_mut().zip(taps) {
            *mean = one_two_one(north, here, south);
        }
        let line = &blurred_down[columns.start..];
        let taps = line.iter().zip(&line[apart..]).zip(&line[2 * apart..]);
        let cells =
            after.cells[first - after.first..][..columns.len()].iter_mut().zip(&context.flow[first..]);
        for ((drift, &flow), ((&west, &here), &east)) in cells.zip(taps) {
            *drift = if erodes(flow) { one_two_one(west, here, east) } else { 0 };
        }
    }
}

#[inline(always)]
fn one_two_one(before: i32, here: i32, after: i32) -> i32 {
    (before + 2 * here + after + 2) >> 2
}

#[multiversion(targets = "simd")]
fn restore(context: &Context, heights: WindowMut) {
    let (Rates { floor, .. }, drift) = (context.rates(), &context.field(Field::Drift)[heights.range()]);
    for (height, &drift) in heights.cells.iter_mut().zip(drift) {
        *height = (*height + drift).max(floor.min(*height)).min(LIMIT.max(*height));
    }
}
