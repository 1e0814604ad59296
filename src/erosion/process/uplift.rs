//! Uplift: every cell that erodes rises by `erosion.uplift_m`, times the uplift map.

use multiversion::multiversion;

use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::erosion::cpu::{Context, WindowMut, erodes};
use crate::erosion::units::{ONE, apply_factor};
use crate::erosion::{Field, Model};
use crate::error::{Result, refuse};
use crate::fixed::UNITS_PER_M;

/// The most that rounding to height units may change the rate by.
const MOST_ERROR: f64 = 0.01;

pub const PROCESS: Process = Process {
    name: "uplift",
    reads: &[Field::Uplift],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Point(lift), gpu: Wgsl::Point("uplift") }],
    plan,
    wgsl: include_str!("../../../shaders/uplift.wgsl"),
};

super::rates! {
    /// The rise in a pass, before the uplift map.
    rate: u32,
}

fn plan(model: &Model) -> Result<Plan> {
    let (rate, top) = rate_and_top(model)?;
    Ok(Plan { most_gain: top, ..Plan::new(Rates { rate }, (rate > 0).then_some((0, 0))) })
}

/// The rise in a pass before the uplift map, and the largest after it.
pub(super) fn rate_and_top(model: &Model) -> Result<(u32, i32)> {
    let uplift_m = model.knobs().uplift_m;
    let exact = uplift_m * f64::from(UNITS_PER_M);
    if (exact.round() - exact).abs() > MOST_ERROR * exact {
        refuse!(
            "erosion.uplift_m is {uplift_m}, which heights in steps of 1/{UNITS_PER_M} m would round by over 1%: \
             use 0, or at least 0.0008. For the same land in fewer passes, multiply erosion.uplift_m, \
             erosion.erodibility and erosion.creep_m2 by one number, and divide erosion.passes by it"
        );
    }
    let top_factor = model.words(Field::Uplift).and_then(|map| map.cells().iter().copied().max());
    let rate = exact.round() as u32;
    Ok((rate, apply_factor(rate, top_factor.unwrap_or(ONE) as u32) as i32))
}

/// The flood that follows checks the range of the heights.
#[multiversion(targets = "simd")]
fn lift(context: &Context, heights: WindowMut) {
    let (Rates { rate }, map) = (context.rates(), context.field(Field::Uplift));
    let cells = heights.cells.iter_mut().zip(&context.flow[heights.first..]);
    if map.is_empty() {
        for (height, &flow) in cells {
            *height += if erodes(flow) { rate as i32 } else { 0 };
        }
    } else {
        for ((height, &flow), &factor) in cells.zip(&map[heights.first..]) {
            *height += if erodes(flow) { apply_factor(rate, factor as u32) as i32 } else { 0 };
        }
    }
}
