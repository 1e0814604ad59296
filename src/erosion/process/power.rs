//! Stream power: each cell's [`Course`], for [carving](super::carve).
//!
//! A profile moves upstream at K Aᵐ over the rock's hardness. A is the greatest of the cell's own area and what its
//! valley floor stands for, and under a glacier K and A may be the ice's. With sediment, a river keeps the graded
//! slope besides, and with channels it lies below its banks.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::belt::{PowerLaw, log_sum_of};
use super::course::{Course, HALF_DOUBLING};
use super::{Cpu, Kernel, Plan, Process, Wgsl, deposit, floors, ice};
use crate::Result;
use crate::erosion::cpu::{Context, Link, Window, WindowMut, downstream};
use crate::erosion::flow::FIRST_DIAGONAL;
use crate::erosion::logarithm::{MOST_LOG, exp2, exponent, log_of, log2, raised};
use crate::erosion::units::PASS_TIME;
use crate::erosion::{Field, Model};

const CHANNEL_EXPONENT: f64 = 0.3;

pub const PROCESS: Process = Process {
    name: "power",
    reads: &[Field::Area, Field::Rock, Field::Floor, Field::Ice],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Course, cpu: Cpu::Stencil(chart), gpu: Wgsl::Point("chart_course") }],
    plan,
    wgsl: include_str!("../../../shaders/power.wgsl"),
};

super::rates! {
    /// The logarithm of the time to cross a side link, for an upstream sum of 1 and for an ice flow of 1.
    river_time: i32,
    ice_time: i32,
    /// The logarithm of the least time.
    least_time: i32,
    area_exponent: i32,
    /// The logarithm of the upstream sum from which a cell is a channel.
    channel: i32,
    /// All bits if there are floors now, or else none, and what [`log_sum_of`] takes for them.
    has_floors: i32,
    floor_log: i32,
    floor_inverse: i32,
    /// The same for glaciers.
    has_ice: i32,
    ice_log: i32,
    ice_inverse: i32,
    /// What turns the logarithm of an ice flow into that of an upstream sum.
    ice_as_sum: i32,
    /// The parts of the graded rise's [`PowerLaw`], and its greatest logarithm.
    grade_log: i32,
    grade_exponent: i32,
    repose: i32,
    /// All bits if there are channels, and the parts of their depth's [`PowerLaw`].
    has_channels: i32,
    depth_log: i32,
    depth_exponent: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let (knobs, settings) = (model.knobs(), &model.settings);
    let time = |erodibility: f64, unit_m2: f64| {
        log_of(model.cell_m * f64::from(PASS_TIME) / (erodibility * libm::pow(unit_m2, knobs.area_exponent)))
    };
    let (grade, repose) = deposit::grade(model);
    let depth = PowerLaw::new(settings.floors.channel_m, CHANNEL_EXPONENT, model.unit_m2());
    let rates = Rates {
        river_time: time(knobs.erodibility, model.unit_m2()),
        ice_time: time(settings.ice.erodibility, ice::unit_m2(model)),
        least_time: log_of(f64::from(PASS_TIME) / model.top_speed_cells.min(Course::MOST_LINKS.into())),
        area_exponent: exponent(knobs.area_exponent),
        channel: log2(model.channel_sum().min(1 << 30) as i32),
        has_floors: -i32::from(settings.floors.width_m > 0.0),
        floor_log: floors::width(model).log,
        floor_inverse: exponent(1.0 / floors::WIDTH_EXPONENT),
        has_ice: -i32::from(ice::is_on(model)),
        ice_log: ice::width(model).log,
        ice_inverse: exponent(1.0 / ice::WIDTH_EXPONENT),
        ice_as_sum: log_of(ice::unit_m2(model) / model.unit_m2()),
        grade_log: grade.log,
        grade_exponent: grade.exponent,
        repose: if settings.sediment.share > 0.0 { repose } else { log_of(0.0) },
        has_channels: -i32::from(settings.floors.channel_m > 0.0),
        depth_log: depth.log,
        depth_exponent: depth.exponent,
    };
    Ok(Plan::new(rates, model.plot.carves.then_some((0, 0))))
}

fn chart(context: &Context, _: Window, courses: WindowMut) {
    let rates: Rates = context.rates();
    let Some(courses) = courses.within(context.grid, Course::NOWHERE.0) else { return };
    let chart = match (rates.has_ice != 0, rates.has_channels != 0) {
        (false, false) => chart_with::<false, false>,
        (false, true) => chart_with::<false, true>,
        (true, false) => chart_with::<true, false>,
        (true, true) => chart_with::<true, true>,
    };
    chart(context, courses.first, courses.cells);
}

#[multiversion(targets = "simd")]
fn chart_with<const ICE: bool, const CHANNELS: bool>(context: &Context, first: usize, courses: &mut [i32]) {
    let (rates, len): (Rates, _) = (context.rates(), courses.len());
    let field = |field| &context.field_or_zeros(field)[first..][..len];
    let (rock, floors, ice) = (field(Field::Rock), field(Field::Floor), field(Field::Ice));
    let (links, around) = (&context.links[first..][..len], context.grid.around(context.links, first, len));
    let depth = PowerLaw { log: rates.depth_log, exponent: rates.depth_exponent };
    for i in 0..len {
        let (own, direction) = (log2(links[i].area() as i32), links[i].direction());
        let mut sum = own.max(log_sum_of(floors[i] & rates.has_floors, rates.floor_log, rates.floor_inverse));
        let river = rates.river_time - raised(sum, rates.area_exponent);
        let mut time = select_unpredictable(sum >= rates.channel, river, 4 * MOST_LOG);
        if ICE {
            let flow = log_sum_of(ice[i], rates.ice_log, rates.ice_inverse);
            let glacier =
                select_unpredictable(ice[i] > 0, rates.ice_time - raised(flow, rates.area_exponent), time);
            (time, sum) = (time.min(glacier), sum.max(flow + rates.ice_as_sum));
        }
        let longer = HALF_DOUBLING & -i32::from(direction >= FIRST_DIAGONAL);
        let mut grade = (rates.grade_log + raised(sum, rates.grade_exponent)).min(rates.repose) + longer;
        if CHANNELS {
            let below: Link = downstream(&around, direction, i, links[i]);
            grade =
                log2(exp2(grade).min(1 << 29) + (depth.of(log2(below.area() as i32)) - depth.of(own)).max(0));
        }
        let time =
            select_unpredictable(links[i].flows(), (time + rock[i]).max(rates.least_time) + longer, MOST_LOG);
        courses[i] = Course::new(direction, time, grade).0;
    }
}
