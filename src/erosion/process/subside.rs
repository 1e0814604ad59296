//! Subsidence: the ground that the uplift map does not lift sinks, by `erosion.subsidence_m`.

use multiversion::multiversion;

use super::tectonics::Tectonics;
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, WindowMut, erodes};
use crate::erosion::{Field, Model};
use crate::fixed::LIMIT;

pub const PROCESS: Process = Process {
    name: "subside",
    reads: &[Field::Uplift],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Height, cpu: Cpu::Point(sink), gpu: Wgsl::Point("subside") }],
    plan,
    wgsl: include_str!("../../../shaders/subside.wgsl"),
};

super::rates! {
    /// The fall in a pass, where the uplift map is 0.
    rate: u32,
}

fn plan(model: &Model) -> Result<Plan> {
    let rate = Tectonics::of(&model.settings).subsidence;
    Ok(Plan::new(Rates { rate }, (rate > 0).then_some((0, 0))))
}

#[multiversion(targets = "simd")]
fn sink(context: &Context, heights: WindowMut) {
    let (tectonics, even) =
        (Tectonics { uplift: 0, subsidence: context.rates::<Rates>().rate }, context.even_uplift());
    let factors = &context.field_or_zeros(Field::Uplift)[heights.first..];
    for ((height, &flow), &factor) in
        heights.cells.iter_mut().zip(&context.flow[heights.first..]).zip(factors)
    {
        *height = (*height - (tectonics.sinking(factor + even) & -i32::from(erodes(flow)))).max(-LIMIT);
    }
}
