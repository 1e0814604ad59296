//! Slope failure: ground that is steeper than its rock stands sheds a share of the excess in each pass.
//!
//! The slope is the true gradient, from the fall to the lower side along each axis, so a face may look any way. Every
//! other pass takes the diagonals for its axes, as ribs that ran along an axis would otherwise never wear away.

use multiversion::multiversion;

use super::course::HALF_DOUBLING;
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut, erodes};
use crate::erosion::logarithm::{exp2, log_of};
use crate::erosion::{Field, Model};
use crate::fixed::{LIMIT, NODATA, UNITS_PER_M, scale};

pub const PROCESS: Process = Process {
    name: "failure",
    reads: &[Field::Rock],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Stencil(fail), gpu: Wgsl::Stencil("fail") }],
    plan,
    wgsl: include_str!("../../../shaders/failure.wgsl"),
};

super::rates! {
    /// The logarithm of the rise across a cell that ordinary rock stands at.
    rise: i32,
    /// The share of the excess that is shed, in units of 2⁻¹⁶.
    share: u32,
}

fn plan(model: &Model) -> Result<Plan> {
    let knobs = &model.settings.rock;
    let rise = log_of(knobs.slope * model.cell_m * f64::from(UNITS_PER_M));
    Ok(Plan::new(
        Rates { rise, share: (knobs.failure * 65_536.0) as u32 },
        (knobs.slope > 0.0).then_some((0, 1)),
    ))
}

#[multiversion(targets = "simd")]
fn fail(context: &Context, before: Window, after: WindowMut) {
    let Rates { rise, share } = context.rates();
    let Some(after) = after.within(context.grid, NODATA) else { return };
    let (first, len) = (after.first - before.first, after.cells.len());
    let (around, is_turned) = (context.grid.around(before.cells, first, len), context.pass.is_multiple_of(2));
    let [west, east, north, south] =
        around.as_chunks().0[usize::from(is_turned)].map(|side: &[i32]| &side[..len]);
    let rise = rise + if is_turned { HALF_DOUBLING } else { 0 };
    let (here, flow) = (&before.cells[first..][..len], &context.flow[after.first..][..len]);
    let (rock, after) = (&context.field_or_zeros(Field::Rock)[after.first..][..len], &mut after.cells[..len]);
    for i in 0..len {
        let fall = |a: i32, b: i32| (here[i] - a.min(b)).clamp(0, LIMIT);
        let (across, down) = (fall(west[i], east[i]), fall(north[i], south[i]));
        let (long, short) = (across.max(down), across.min(down));
        // Two chords give the length of the gradient to within 1.5%.
        let gradient = (long + (short >> 5) * 5).max((long >> 5) * 27 + (short >> 5) * 18);
        let excess = (gradient - exp2(rise + (rock[i] >> 1))).max(0);
        after[i] = here[i] - (scale(excess, share) & -i32::from(erodes(flow[i])));
    }
}
