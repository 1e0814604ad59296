//! Valley floors: each river's [belt](super::belt), as wide as `floors.width_m` × (area in km²)^0.35.

use multiversion::multiversion;

use super::belt::{PowerLaw, over_link, side_of};
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut, downstream};
use crate::erosion::logarithm::log2;
use crate::erosion::{Field, Model};
use crate::fixed::UNITS_PER_M;

pub(super) const WIDTH_EXPONENT: f64 = 0.35;

/// A river that has run into water this deep planes nothing.
const DROWNED_M: i32 = 5;

pub const PROCESS: Process = Process {
    name: "floors",
    reads: &[Field::Area, Field::Surface, Field::Height],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Floor, cpu: Cpu::Stencil(widen), gpu: Wgsl::Stencil("widen_floor") }],
    plan,
    wgsl: include_str!("../../../shaders/floors.wgsl"),
};

super::rates! {
    /// The parts of the width's [`PowerLaw`].
    log: i32,
    exponent: i32,
    side: i32,
    /// The depth of water that drowns a river.
    drowned: i32,
}

pub(super) fn width(model: &Model) -> PowerLaw {
    PowerLaw::new(model.settings.floors.width_m, WIDTH_EXPONENT, model.unit_m2())
}

fn plan(model: &Model) -> Result<Plan> {
    let PowerLaw { log, exponent } = width(model);
    // Where depressions fill, no water stands.
    let drowned = if model.routing.lakes { DROWNED_M * UNITS_PER_M } else { i32::MAX };
    let rates = Rates { log, exponent, side: side_of(model.cell_m), drowned };
    Ok(Plan::new(rates, (model.settings.floors.width_m > 0.0).then_some((0, 1))))
}

#[multiversion(targets = "simd")]
fn widen(context: &Context, before: Window, after: WindowMut) {
    let Rates { log, exponent, side, drowned } = context.rates();
    let Some(after) = after.within(context.grid, 0) else { return };
    let (cells, len) = (after.range(), after.cells.len());
    let around = context.grid.around(before.cells, after.first - before.first, len);
    let [surface, heights] =
        [Field::Surface, Field::Height].map(|field| &context.field(field)[cells.clone()]);
    let (links, after) = (&context.links[cells], &mut after.cells[..len]);
    for i in 0..len {
        let (own, direction) =
            (PowerLaw { log, exponent }.of(log2(links[i].area() as i32)), links[i].direction());
        let taken = downstream(&around, direction, i, 0) - over_link(side, direction);
        after[i] = own.max(taken) & -i32::from(links[i].flows() & (surface[i] - heights[i] < drowned));
    }
}
