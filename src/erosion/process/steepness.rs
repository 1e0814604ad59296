//! The slope exponent n of stream power, ∂h/∂t = −K Aᵐ Sⁿ. A profile then moves Sⁿ⁻¹ times as fast.
//!
//! The S in that factor goes half-way to the present slope in each pass. Taken whole, a fast river's would swing
//! from too steep to too gentle without end.

use multiversion::multiversion;

use super::belt::side_of;
use super::course::{Course, HALF_DOUBLING};
use super::tectonics::Tectonics;
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, WindowMut, downstream, erodes};
use crate::erosion::flow::FIRST_DIAGONAL;
use crate::erosion::logarithm::{DOUBLING, MOST_LOG, exponent, log_of, log2, raised};
use crate::erosion::units::{PASS_TIME, apply_factor};
use crate::erosion::{Field, Model};

pub const PROCESS: Process = Process {
    name: "steepness",
    reads: &[Field::Surface, Field::Uplift, Field::Slope],
    rates: RATES,
    kernels: &[
        Kernel { writes: Field::Slope, cpu: Cpu::Point(measure), gpu: Wgsl::Point("measure_slope") },
        Kernel { writes: Field::Course, cpu: Cpu::Point(apply), gpu: Wgsl::Point("apply_slope") },
    ],
    plan,
    wgsl: include_str!("../../../shaders/steepness.wgsl"),
};

super::rates! {
    uplift: u32,
    /// The logarithms of a cell's side, of the least slope that counts, and of the least time to cross a link.
    side: i32,
    least_slope: i32,
    least_time: i32,
    /// n − 1.
    exponent: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let power = model.knobs().slope_exponent;
    let rates = Rates {
        uplift: Tectonics::of(&model.settings).uplift,
        side: log2(side_of(model.cell_m)),
        least_slope: -14 * DOUBLING,
        least_time: log_of(f64::from(PASS_TIME / Course::MOST_LINKS)),
        exponent: exponent(power - 1.0),
    };
    Ok(Plan::new(rates, [(0, 0), (1, 0)].into_iter().filter(|_| power != 1.0 && model.plot.carves)))
}

/// The slope is that before this pass's uplift.
#[multiversion(targets = "simd")]
fn measure(context: &Context, slopes: WindowMut) {
    let (rates, grid, even): (Rates, _, _) = (context.rates(), context.grid, context.even_uplift());
    let Some(slopes) = slopes.within(grid, 0) else { return };
    let (cells, len, fields) = (
        slopes.range(),
        slopes.cells.len(),
        [Field::Surface, Field::Uplift].map(|field| context.field_or_zeros(field)),
    );
    let ([surface, factors], flow) =
        (fields.map(|field| &field[cells.clone()]), &context.flow[cells.clone()]);
    let ([surfaces, all_factors], flows) = (
        fields.map(|field| grid.around(field, cells.start, len)),
        grid.around(context.flow, cells.start, len),
    );
    let unlifted = |level: i32, factor: i32, flow: u8| {
        level - (apply_factor(rates.uplift, (factor + even) as u32) as i32 & -i32::from(erodes(flow)))
    };
    for (i, slope) in slopes.cells[..len].iter_mut().enumerate() {
        let direction = context.links[cells.start + i].direction();
        let below = unlifted(
            downstream(&surfaces, direction, i, surface[i]),
            downstream(&all_factors, direction, i, factors[i]),
            downstream(&flows, direction, i, flow[i]),
        );
        let fall = unlifted(surface[i], factors[i], flow[i]).wrapping_sub(below);
        let now = log2(fall) - rates.side - if direction < FIRST_DIAGONAL { 0 } else { HALF_DOUBLING };
        *slope = (*slope + now.max(rates.least_slope)) >> 1;
    }
}

#[multiversion(targets = "simd")]
fn apply(context: &Context, courses: WindowMut) {
    let (rates, slopes): (Rates, _) = (context.rates(), &context.field(Field::Slope)[courses.first..]);
    for (word, &slope) in courses.cells.iter_mut().zip(slopes) {
        let course = Course(*word);
        let time = (course.log_time() - raised(slope, rates.exponent)).max(rates.least_time);
        *word = Course::new(
            course.direction(),
            if course.log_time() < MOST_LOG { time } else { MOST_LOG },
            course.log_grade(),
        )
        .0;
    }
}
