//! Protection: each cell is put back toward its starting height, by the share in the protection map.

use multiversion::multiversion;

use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, WindowMut, erodes};
use crate::erosion::units::FACTOR_BITS;
use crate::erosion::{Field, Model};
use crate::fixed::scale;

pub const PROCESS: Process = Process {
    name: "protect",
    reads: &[Field::Shape, Field::Protection],
    rates: &[],
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Point(protect), gpu: Wgsl::Point("protect") }],
    plan,
    wgsl: include_str!("../../../shaders/protect.wgsl"),
};

fn plan(model: &Model) -> Result<Plan> {
    let step = model.words(Field::Protection).map(|_| (0, 0));
    Ok(Plan { most_gain: i32::MAX, ..Plan::new([0u32; 0], step) })
}

#[multiversion(targets = "simd")]
fn protect(context: &Context, heights: WindowMut) {
    let [shape, shares] =
        [Field::Shape, Field::Protection].map(|field| &context.field(field)[heights.range()]);
    let cells = heights.cells.iter_mut().zip(&context.flow[heights.first..]);
    for ((height, &flow), (&shape, &share)) in cells.zip(shape.iter().zip(shares)) {
        let share = if erodes(flow) { share as u32 } else { 0 };
        *height += scale(shape - *height, share << (16 - FACTOR_BITS));
    }
}
