//! Talus: a cell drops until no neighbour lies below it by more than the angle of repose,
//! `erosion.max_slope`. What slides off leaves the region.

use multiversion::multiversion;

use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut, erodes};
use crate::erosion::flow::{CRAG_SHIFT, FIRST_DIAGONAL};
use crate::erosion::units::DIAGONAL;
use crate::erosion::{Field, Model};
use crate::fixed::{LIMIT, NODATA, UNITS_PER_M, scale};

pub const PROCESS: Process = Process {
    name: "talus",
    reads: &[],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Stencil(slide), gpu: Wgsl::Stencil("talus") }],
    plan,
    wgsl: include_str!("../../../shaders/talus.wgsl"),
};

super::rates! {
    /// The largest rise across one cell, on average.
    rise: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let rise = (model.knobs().max_slope * model.cell_m() * f64::from(UNITS_PER_M)).ceil() as i32;
    Ok(Plan::new(Rates { rise: rise.min(LIMIT / 2) }, (rise > 0).then_some((0, 1))))
}

#[multiversion(targets = "simd")]
fn slide(context: &Context, before: Window, after: WindowMut) {
    let (Rates { rise }, grid, routing) = (context.rates(), context.grid, context.routing);
    let Some(after) = after.within(grid, NODATA) else { return };
    // The cells first hold their own random bytes, which vary the limit so that it cuts no straight ridge.
    for (y, columns, first) in grid.rows_in(after.range()) {
        for (x, crag) in columns.zip(&mut after.cells[first - after.first..]) {
            let (x, y) = grid.in_region(x, y);
            *crag = (routing.step_and_crag(x, y) >> CRAG_SHIFT) as i32;
        }
    }
    let (first, len) = (after.first - before.first, after.cells.len());
    let around = grid.around(before.cells, first, len);
    let (here, flow) = (&before.cells[first..][..len], &context.flow[after.first..][..len]);
    let after = &mut after.cells[..len];
    for i in 0..len {
        let side = rise - (rise >> 2) + scale(rise >> 1, (after[i] as u32 & 0xff) << 8);
        let limit = (lowest_of_four(&around, 0, i) + side)
            .min(lowest_of_four(&around, FIRST_DIAGONAL.into(), i) + 2 * scale(side, DIAGONAL));
        // With a branch here, the loop would vectorise only for AVX-512.
        after[i] = here[i] - ((here[i] - here[i].min(limit)) & -i32::from(erodes(flow[i])));
    }
}

#[inline(always)]
pub(super) fn lowest_of_four(around: &[&[i32]; 8], first: usize, i: usize) -> i32 {
    around[first][i].min(around[first + 1][i]).min(around[first + 2][i]).min(around[first + 3][i])
}
