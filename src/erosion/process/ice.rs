//! Ice: how much flows through each cell, and each glacier's [belt](super::belt).
//!
//! Snow gathers above `ice.snowline_m`, and ice melts below it. What is left moves a few links downhill in each pass,
//! so glaciers take some passes to grow. At rest, the flow is the upstream sum of that balance (Hergarten, 2021).

use multiversion::multiversion;

use super::belt::{PowerLaw, over_link, side_of};
use super::{Cpu, Kernel, Plan, Process, Wgsl, hops};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut, downstream, erodes, from_donors};
use crate::erosion::logarithm::log2;
use crate::erosion::{Field, Model};
use crate::fixed::{self, UNITS_PER_M};

pub(super) const WIDTH_EXPONENT: f64 = 0.3;

/// What a cell of snow adds to the flow.
const FULL_SNOW: i32 = 16;

/// Snow gathers in full from this far above the snowline, and ice melts in proportion to its depth below it.
const RAMP_M: i32 = 256;

/// How far ice moves in a pass.
const TRAVEL_M: f64 = 250.0;

pub const PROCESS: Process = Process {
    name: "ice",
    reads: &[Field::Surface, Field::Height, Field::IceFlow],
    rates: RATES,
    kernels: &[
        Kernel { writes: Field::IceFlow, cpu: Cpu::Stencil(flow), gpu: Wgsl::Stencil("move_ice") },
        Kernel { writes: Field::Ice, cpu: Cpu::Stencil(widen), gpu: Wgsl::Stencil("widen_trough") },
    ],
    plan,
    wgsl: include_str!("../../../shaders/ice.wgsl"),
};

super::rates! {
    snowline: i32,
    /// The bits of a height that make one unit of snow.
    ramp_shift: u32,
    full_snow: i32,
    /// The greatest flow. Eight of them add up within 32 bits.
    most: i32,
    /// The parts of the width's [`PowerLaw`].
    log: i32,
    exponent: i32,
    side: i32,
    /// Flooded ground lies more than this below its surface.
    dry: i32,
}

/// The snow that each unit of flow stands for.
pub(super) fn unit_m2(model: &Model) -> f64 {
    model.cell_m * model.cell_m / f64::from(FULL_SNOW)
}

pub(super) fn width(model: &Model) -> PowerLaw {
    PowerLaw::new(model.settings.ice.width_m, WIDTH_EXPONENT, unit_m2(model))
}

pub(super) fn is_on(model: &Model) -> bool {
    model.settings.ice.erodibility > 0.0
}

fn plan(model: &Model) -> Result<Plan> {
    let PowerLaw { log, exponent } = width(model);
    let rates = Rates {
        snowline: fixed::or_nodata(model.settings.ice.snowline_m),
        ramp_shift: (RAMP_M * UNITS_PER_M / FULL_SNOW).ilog2(),
        full_snow: FULL_SNOW,
        most: 1 << 27,
        log,
        exponent,
        side: side_of(model.cell_m),
        dry: if model.routing.lakes { 0 } else { i32::MAX },
    };
    let steps = std::iter::repeat_n((0, 1), hops(TRAVEL_M, model)).chain([(1, 1)]);
    Ok(Plan::new(rates, steps.filter(|_| is_on(model))))
}

#[multiversion(targets = "simd")]
fn flow(context: &Context, before: Window, after: WindowMut) {
    let (rates, grid): (Rates, _) = (context.rates(), context.grid);
    let Some(after) = after.within(grid, 0) else { return };
    let (cells, len) = (after.range(), after.cells.len());
    let (around, flows) = (
        grid.around(before.cells, after.first - before.first, len),
        grid.around(context.flow, after.first, len),
    );
    let (surface, own) = (&context.field(Field::Surface)[cells.clone()], &context.flow[cells]);
    let after = &mut after.cells[..len];
    for i in 0..len {
        let balance = ((surface[i] - rates.snowline) >> (rates.ramp_shift & 31)).min(rates.full_snow);
        after[i] =
            (from_donors(&around, &flows, i) + balance).max(0).min(rates.most) & -i32::from(erodes(own[i]));
    }
}

/// Water in a basin takes no one course, so there a belt spreads to every side.
#[multiversion(targets = "simd")]
fn widen(context: &Context, before: Window, after: WindowMut) {
    let Rates { log, exponent, side, dry, .. } = context.rates();
    let Some(after) = after.within(context.grid, 0) else { return };
    let (cells, len) = (after.range(), after.cells.len());
    let around = context.grid.around(before.cells, after.first - before.first, len);
    let [surface, heights, ice] =
        [Field::Surface, Field::Height, Field::IceFlow].map(|field| &context.field(field)[cells.clone()]);
    let (links, after) = (&context.links[cells], &mut after.cells[..len]);
    for i in 0..len {
        let own = PowerLaw { log, exponent }.of(log2(ice[i])) & -i32::from(ice[i] > 0);
        let widest = |first: usize| {
            around[first][i].max(around[first + 1][i]).max(around[first + 2][i].max(around[first + 3][i]))
        };
        let spread = (widest(0) - side).max(widest(4) - over_link(side, 4))
            & -i32::from(surface[i] - heights[i] > dry);
        let taken = downstream(&around, links[i].direction(), i, 0) - over_link(side, links[i].direction());
        after[i] = own.max(taken).max(spread) & -i32::from(links[i].flows());
    }
}
