//! Deposit: the load fills the room below the graded height, which is the lowest neighbour's ground, or the
//! water, plus the graded slope, `sediment.slope` × (area in km²)^−concavity.
//!
//! That one law makes floodplains, deltas and, where the area is small, scree. Beside a stream the area is small too,
//! so sediment is laid steeper than `sediment.fan_slope` only below ground that is as steep. That makes fans.
//! New land rises from the water only along a shore, so that it leaves no scatter of islets.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::belt::{PowerLaw, over_link};
use super::talus::lowest_of_four;
use super::{Cpu, Kernel, Plan, Process, Wgsl, ice};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut};
use crate::erosion::flow::FIRST_DIAGONAL;
use crate::erosion::logarithm::{exp2, log_of, log2, raised};
use crate::erosion::units::LOAD_BITS;
use crate::erosion::{Field, Model};
use crate::fixed::{LIMIT, NODATA, UNITS_PER_M};

pub const PROCESS: Process = Process {
    name: "deposit",
    reads: &[Field::Surface, Field::Load, Field::Area, Field::Ice],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Stencil(deposit), gpu: Wgsl::Stencil("deposit") }],
    plan,
    wgsl: include_str!("../../../shaders/deposit.wgsl"),
};

super::rates! {
    /// The parts of the [`PowerLaw`] of the graded rise across a cell, and the logarithm of its greatest.
    grade_log: i32,
    grade_exponent: i32,
    repose: i32,
    /// A fan's rise across a cell.
    fan: i32,
    /// Away from a shore, a bed stays this far under water.
    awash: i32,
    /// All bits if there are glaciers now, under which nothing is laid.
    has_ice: i32,
}

/// The graded rise across a cell, and the logarithm of its greatest.
pub(super) fn grade(model: &Model) -> (PowerLaw, i32) {
    let knobs = &model.settings.sediment;
    let repose = (knobs.repose * model.cell_m * f64::from(UNITS_PER_M)).min(f64::from(LIMIT / 4));
    (PowerLaw::new(knobs.slope * model.cell_m, -knobs.concavity, model.unit_m2()), log_of(repose))
}

fn plan(model: &Model) -> Result<Plan> {
    let (PowerLaw { log, exponent }, repose) = grade(model);
    let fan = (model.settings.sediment.fan_slope * model.cell_m * f64::from(UNITS_PER_M)) as i32;
    let has_ice = -i32::from(ice::is_on(model));
    let rates = Rates {
        grade_log: log,
        grade_exponent: exponent,
        repose,
        fan: fan.min(LIMIT / 4),
        awash: UNITS_PER_M / 2,
        has_ice,
    };
    Ok(Plan { most_gain: i32::MAX, ..Plan::new(rates, model.plot.has_sediment.then_some((0, 1))) })
}

fn deposit(context: &Context, before: Window, after: WindowMut) {
    let Some(after) = after.within(context.grid, NODATA) else { return };
    (if context.routing.lakes { lay::<true> } else { lay::<false> })(
        context,
        before,
        after.first,
        after.cells,
    );
}

#[multiversion(targets = "simd")]
fn lay<const LAKES: bool>(context: &Context, before: Window, first: usize, after: &mut [i32]) {
    let (rates, grid, len): (Rates, _, _) = (context.rates(), context.grid, after.len());
    let field = |field| &context.field_or_zeros(field)[first..][..len];
    let (loads, ice, surface) = (field(Field::Load), field(Field::Ice), field(Field::Surface));
    let around = grid.around(before.cells, first - before.first, len);
    let beds = if LAKES { &context.beds[first..][..len] } else { surface };
    let (here, links) = (&before.cells[first - before.first..][..len], &context.links[first..][..len]);
    for i in 0..len {
        let grade = exp2(
            (rates.grade_log + raised(log2(links[i].area() as i32), rates.grade_exponent)).min(rates.repose),
        );
        let above = highest_side(&around, i).wrapping_sub(here[i]);
        let grade = grade.min(above.max(rates.fan));
        let by_ground = (lowest_of_four(&around, 0, i) + grade)
            .min(lowest_of_four(&around, 4, i) + over_link(grade, FIRST_DIAGONAL));
        let mut top = select_unpredictable(beds[i] < surface[i], surface[i] + grade, by_ground);
        if LAKES {
            let mut dry = 0;
            for row in &around {
                dry += i32::from(row[i] >= surface[i]);
            }
            top = select_unpredictable(
                (beds[i] < surface[i]) & (dry < 3),
                top.min(surface[i] - rates.awash),
                top,
            );
        }
        let room = (top.min(LIMIT).max(here[i]) - here[i]) >> LOAD_BITS;
        let lays = links[i].flows() & ((ice[i] & rates.has_ice) == 0);
        after[i] = here[i] + ((loads[i].max(0).min(room) << LOAD_BITS) & -i32::from(lays));
    }
}

/// A wall counts as the lowest ground there is.
#[inline(always)]
fn highest_side(around: &[&[i32]; 8], i: usize) -> i32 {
    let mut highest = -LIMIT;
    for row in &around[..4] {
        highest = highest.max(select_unpredictable(row[i] == NODATA, -LIMIT, row[i]));
    }
    highest
}
