//! Scour: a glacier lowers its bed whatever the slope, by the square root of what is left of its belt.
//!
//! So a trough is U-shaped, a thick glacier sinks below the thin ones that join it, and its bed sinks below its
//! snout. It stops at a depth below the basin's lip, which goes as the same root.

use multiversion::multiversion;

use super::{Cpu, Kernel, Plan, Process, Wgsl, ice};
use crate::Result;
use crate::erosion::cpu::{Context, WindowMut};
use crate::erosion::logarithm::{exp2, log_of, log2};
use crate::erosion::{Field, Model};
use crate::fixed::{LIMIT, UNITS_PER_M};

pub const PROCESS: Process = Process {
    name: "scour",
    reads: &[Field::Surface, Field::Ice, Field::Rock],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Point(scour), gpu: Wgsl::Point("scour") }],
    plan,
    wgsl: include_str!("../../../shaders/scour.wgsl"),
};

super::rates! {
    /// The logarithms of the fall in a pass and of a basin's depth, where one height unit of belt is left.
    fall: i32,
    basin: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let knobs = &model.settings.ice;
    let rate = |metres: f64| log_of(metres * (f64::from(UNITS_PER_M) / knobs.width_m).sqrt());
    let rates = Rates { fall: rate(knobs.scour_m), basin: rate(knobs.basin_m) };
    Ok(Plan::new(rates, (ice::is_on(model) && knobs.scour_m > 0.0).then_some((0, 0))))
}

#[multiversion(targets = "simd")]
fn scour(context: &Context, heights: WindowMut) {
    let (Rates { fall, basin }, cells) = (context.rates(), heights.range());
    let [surface, ice, rock] =
        [Field::Surface, Field::Ice, Field::Rock].map(|field| &context.field_or_zeros(field)[cells.clone()]);
    let heights = &mut heights.cells[..cells.len()];
    for i in 0..cells.len() {
        let root = (log2(ice[i]) - rock[i]) >> 1;
        let lowered = (heights[i] - exp2(fall + root)).max(surface[i] - exp2(basin + root)).max(-LIMIT);
        heights[i] = if ice[i] > 0 { heights[i].min(lowered) } else { heights[i] };
    }
}
