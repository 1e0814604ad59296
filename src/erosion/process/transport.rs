//! Transport: the load moves a few links downstream in each pass, and then spreads downhill.
//!
//! A river stops where it meets deep water or ground well below its graded slope, so there the load only spreads. That
//! builds a delta out from the shore, and a fan out from a canyon. A glacier stops for neither.

use std::cell::RefCell;

use multiversion::multiversion;

use super::course::Course;
use super::{Cpu, Kernel, Plan, Process, Wgsl, hops, ice};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut, downstream, erodes, from_donors};
use crate::erosion::{Field, Model};
use crate::fixed::UNITS_PER_M;

pub const PROCESS: Process = Process {
    name: "transport",
    reads: &[Field::Height, Field::Surface, Field::Course, Field::Ice],
    rates: RATES,
    kernels: &[
        Kernel { writes: Field::Load, cpu: Cpu::Stencil(hop), gpu: Wgsl::Stencil("hop") },
        Kernel { writes: Field::Load, cpu: Cpu::Stencil(spread), gpu: Wgsl::Stencil("spread") },
    ],
    plan,
    wgsl: include_str!("../../../shaders/transport.wgsl"),
};

super::rates! {
    /// Water deeper than this stops a river.
    deep: i32,
    /// All bits if there are glaciers now.
    has_ice: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let deep = if model.routing.lakes { UNITS_PER_M } else { i32::MAX };
    let steps = std::iter::repeat_n((0, 1), hops(model.settings.sediment.travel_m, model)).chain([(1, 1)]);
    Ok(Plan::new(
        Rates { deep, has_ice: -i32::from(ice::is_on(model)) },
        steps.filter(|_| model.plot.has_sediment),
    ))
}

fn hop(context: &Context, before: Window, after: WindowMut) {
    /// Cells at a time, so that what moves stays in the nearest cache.
    const PART: usize = 1 << 13;
    thread_local! {
        static MOVING: RefCell<Vec<i32>> = RefCell::default();
    }
    let Some(after) = after.within(context.grid, 0) else { return };
    let (rim, part) = (context.grid.stride + 1, PART.max(8 * context.grid.stride));
    MOVING.with_borrow_mut(|moving| {
        for (cells, first) in after.cells.chunks_mut(part).zip((after.first..).step_by(part)) {
            let loads = &before.cells[first - rim - before.first..][..cells.len() + 2 * rim];
            moving.resize(loads.len(), 0);
            let inner = context.grid.clip(first - rim..first + cells.len() + rim);
            let inner = inner.start + rim - first..inner.end + rim - first;
            moving[..inner.start].fill(0);
            moving[inner.end..].fill(0);
            find_moving(context, first - rim + inner.start, &loads[inner.clone()], &mut moving[inner]);
            gather_moving(context, first, &loads[rim..], moving, cells);
        }
    });
}

/// The loads that leave some cells, from index `first` on.
#[multiversion(targets = "simd")]
fn find_moving(context: &Context, first: usize, loads: &[i32], moving: &mut [i32]) {
    let (Rates { deep, has_ice }, len) = (context.rates(), loads.len());
    let (surface, heights) =
        (&context.field(Field::Surface)[first..][..len], &context.field(Field::Height)[first..][..len]);
    let (beds, flow, moving) =
        (&context.beds[first..][..len], &context.flow[first..][..len], &mut moving[..len]);
    let (around, courses) = (
        context.grid.around(context.field(Field::Height), first, len),
        &context.field(Field::Course)[first..][..len],
    );
    let ice = &context.field_or_zeros(Field::Ice)[first..][..len];
    for i in 0..len {
        let (course, is_deep) =
            (Course(courses[i]), (beds[i] < surface[i]) & (surface[i] - heights[i] > deep));
        let fall = heights[i].wrapping_sub(downstream(&around, course.direction(), i, heights[i]));
        let is_slack = fall.max(0) < (course.grade() >> 2) * 3;
        moving[i] =
            loads[i] & -i32::from(erodes(flow[i]) & (!(is_deep | is_slack) | (ice[i] & has_ice != 0)));
    }
}

/// `moving` begins one row and one column before `first`.
#[multiversion(targets = "simd")]
fn gather_moving(context: &Context, first: usize, loads: &[i32], moving: &[i32], after: &mut [i32]) {
    let (grid, len, rim) = (context.grid, after.len(), context.grid.stride + 1);
    let (around, flows) = (grid.around(moving, rim, len), grid.around(context.flow, first, len));
    let (loads, leaving) = (&loads[..len], &moving[rim..][..len]);
    for i in 0..len {
        after[i] = from_donors(&around, &flows, i).wrapping_add(loads[i] - leaving[i]);
    }
}

/// Each cell gives an eighth of its load to each lower neighbour. That is little in a gorge, and half on a fan.
fn spread(context: &Context, before: Window, after: WindowMut) {
    after
        .within(context.grid, 0)
        .into_iter()
        .for_each(|after| spread_part(context, before, after.first, after.cells));
}

#[multiversion(targets = "simd")]
fn spread_part(context: &Context, before: Window, first: usize, after: &mut [i32]) {
    let (grid, len, ground) = (context.grid, after.len(), context.field(Field::Height));
    let (loads, heights) =
        (grid.around(before.cells, first - before.first, len), grid.around(ground, first, len));
    let (own, ground) = (&before.cells[first - before.first..][..len], &ground[first..][..len]);
    for i in 0..len {
        let (mut load, share) = (own[i], own[i].max(0) >> 3);
        for d in 0..8 {
            let taken = (loads[d][i].max(0) >> 3) & -i32::from(heights[d][i] > ground[i]);
            load = load.wrapping_add(taken - (share & -i32::from(heights[d][i] < ground[i])));
        }
        after[i] = load;
    }
}
