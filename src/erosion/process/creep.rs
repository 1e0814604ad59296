//! Creep: linear hillslope diffusion, ∂h/∂t = D ∇²h (Culling, 1960), with D = `erosion.creep_m2`.
//!
//! It is a five-point stencil, in as many sub-steps as keep it stable.

use multiversion::multiversion;

use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::erosion::cpu::{Context, Grid, Link, Window, WindowMut, erodes};
use crate::erosion::{Field, Model};
use crate::error::{Result, refuse};
use crate::fixed::{NODATA, scale};

/// The most sub-steps in a pass.
pub const MAX_SUB_STEPS: u32 = 4096;

/// The largest share of a height difference that one sub-step moves.
const STABLE_SHARE: f64 = 0.2;

pub const PROCESS: Process = Process {
    name: "creep",
    reads: &[Field::Area],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Stencil(creep), gpu: Wgsl::Stencil("creep") }],
    plan,
    wgsl: include_str!("../../../shaders/creep.wgsl"),
};

super::rates! {
    /// A sub-step moves `factor / 2^(16 + shift)` of a difference. It is under 2¹⁴.
    factor: u32,
    shift: u32,
    /// The share of its gain that a channel keeps, in units of 2⁻¹⁶.
    infill: u32,
    /// The upstream sum from which a cell is a channel.
    channel: u32,
}

fn plan(model: &Model) -> Result<Plan> {
    let (knobs, cell_m) = (model.knobs(), model.cell_m());
    let share = knobs.creep_m2 / (cell_m * cell_m);
    let sub_steps = (share / STABLE_SHARE).ceil();
    if sub_steps > f64::from(MAX_SUB_STEPS) {
        let most = f64::from(MAX_SUB_STEPS) * STABLE_SHARE * cell_m * cell_m;
        refuse!(
            "erosion.creep_m2 is {}, which takes {sub_steps} sub-steps a pass on {cell_m} m cells; \
             the limit is {MAX_SUB_STEPS}, so set it to at most {}",
            knobs.creep_m2,
            (most * 100.0).floor() / 100.0
        );
    }
    let factor_at = |shift: u32| (share / sub_steps.max(1.0) * (1u64 << (16 + shift)) as f64).round() as u32;
    let shift = (1..=24).take_while(|&shift| factor_at(shift) < 1 << 14).last().unwrap_or(0);
    let infill = (knobs.infill * 65_536.0).round() as u32;
    let rates = Rates { factor: factor_at(shift), shift, infill, channel: model.channel_sum() };
    Ok(Plan::new(rates, std::iter::repeat_n((0, 1), sub_steps as usize)))
}

fn creep(context: &Context, before: Window, after: WindowMut) {
    let rates: Rates = context.rates();
    let Some(after) = after.within(context.grid, NODATA) else { return };
    let (first, flow) = (after.first - before.first, &context.flow[after.first..]);
    let diffuse = if context.walled { diffuse::<true> } else { diffuse::<false> };
    diffuse(context.grid, rates, before.cells, flow, first, after.cells);
    if rates.infill < 1 << 16 {
        limit_infill(rates, &before.cells[first..], &context.links[after.first..], after.cells);
    }
}

#[multiversion(targets = "simd")]
fn diffuse<const WALLED: bool>(
    grid: &Grid,
    rates: Rates,
    before: &[i32],
    flow: &[u8],
    first: usize,
    after: &mut [i32],
) {
    let len = after.len();
    let [west, east, north, south, ..] = grid.around(before, first, len);
    let (here, flow) = (&before[first..][..len], &flow[..len]);
    let half = 1u64 << (15 + rates.shift);
    let (half_high, half_low) = ((half >> 16) as i32, half as i32 & 0xffff);
    let factor = rates.factor as i32;
    for i in 0..len {
        let side = |height: i32| if WALLED && height == NODATA { here[i] } else { height };
        // The sum of four differences can overflow, so it is split into a high and a low half.
        let (across, down) = (side(west[i]) + side(east[i]), side(north[i]) + side(south[i]));
        let high = (across >> 16) + (down >> 16) - (here[i] >> 14);
        let low = (across & 0xffff) + (down & 0xffff) - (here[i] << 2 & 0xffff);
        let moved = high * factor + ((low * factor + half_low) >> 16);
        let gain = moved.wrapping_add(half_high) >> (rates.shift & 31);
        after[i] = here[i].wrapping_add(if erodes(flow[i]) { gain } else { 0 });
    }
}

#[multiversion(targets = "simd")]
fn limit_infill(rates: Rates, before: &[i32], links: &[Link], after: &mut [i32]) {
    for ((after, &before), link) in after.iter_mut().zip(before).zip(links) {
        let gain = *after - before;
        let silts = (gain > 0) & (link.area() >= rates.channel);
        *after = before + if silts { scale(gain, rates.infill) } else { gain };
    }
}
