//! Carrying sediment: whatever any process wore off joins the load, for [transport](super::transport) to move.
//!
//! The [datum](Field::Datum) is the ground as it was last accounted for. Ground that has since gone is added to the
//! load, less the fines of worn rock, and ground that has come is taken from it, be it by [deposit](super::deposit),
//! creep or a fill. So mass is conserved exactly whatever the processes, and a load may be negative for a few cells.

use std::ops::Range;

use multiversion::multiversion;

use super::tectonics::Tectonics;
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::{Context, Window, WindowMut, erodes};
use crate::erosion::units::LOAD_BITS;
use crate::erosion::{Field, Model};
use crate::fixed::{LIMIT, scale};

pub const PROCESS: Process = Process {
    name: "carry",
    reads: &[Field::Height, Field::Datum, Field::Sediment, Field::Uplift],
    rates: RATES,
    kernels: &[
        Kernel { writes: Field::Load, cpu: Cpu::Point(pick_up), gpu: Wgsl::Tile("pick_up") },
        Kernel { writes: Field::Sediment, cpu: Cpu::Stencil(thin), gpu: Wgsl::Point("thin") },
        Kernel { writes: Field::Datum, cpu: Cpu::Stencil(mark), gpu: Wgsl::Point("mark_datum") },
    ],
    plan,
    wgsl: include_str!("../../../shaders/carry.wgsl"),
};

super::rates! {
    uplift: u32,
    subsidence: u32,
    /// The share of worn rock that is fines, in units of 2⁻¹⁶.
    fines: u32,
    /// The greatest load. More leaves as fines, so that all that one pass can bring to a cell fits its word.
    most: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let (knobs, Tectonics { uplift, subsidence }) =
        (&model.settings.sediment, Tectonics::of(&model.settings));
    let rates =
        Rates { uplift, subsidence, fines: ((1.0 - knobs.share) * 65_536.0).round() as u32, most: 1 << 23 };
    Ok(Plan::new(rates, [(0, 0), (1, 0), (2, 0)].into_iter().filter(|_| model.plot.has_sediment)))
}

/// What says how much ground some cells have lost.
struct Wear<'a> {
    tectonics: Tectonics,
    even: i32,
    heights: &'a [i32],
    datum: &'a [i32],
    factors: &'a [i32],
    flow: &'a [u8],
}

impl<'a> Wear<'a> {
    #[inline(always)]
    fn new(context: &Context<'a>, first: usize, len: usize) -> Self {
        let Rates { uplift, subsidence, .. } = context.rates();
        Self {
            tectonics: Tectonics { uplift, subsidence },
            even: context.even_uplift(),
            heights: &context.field(Field::Height)[first..][..len],
            datum: &context.field(Field::Datum)[first..][..len],
            factors: &context.field_or_zeros(Field::Uplift)[first..][..len],
            flow: &context.flow[first..][..len],
        }
    }

    /// The ground that a cell has lost since its datum, but for uplift and subsidence.
    #[inline(always)]
    fn of(&self, i: usize) -> i32 {
        let worn = self.datum[i]
            .wrapping_sub(self.heights[i])
            .wrapping_add(self.tectonics.net(self.factors[i] + self.even));
        worn & -i32::from(erodes(self.flow[i]))
    }
}

/// What has reached an outlet is exported here, with the fines and what a load's coarser unit rounds off.
fn pick_up(context: &Context, loads: WindowMut) {
    let (cells, mut done, mut exported) = (loads.range(), loads.first, 0);
    let mut part = |cells: Range<usize>| {
        pick_up_part(context, cells.start, &mut loads.cells[cells.start - loads.first..][..cells.len()])
    };
    for own in context.own_cells() {
        part(done..own.start);
        done = own.end;
        exported += part(own);
    }
    part(done..cells.end);
    context.export(exported);
}

#[multiversion(targets = "simd")]
fn pick_up_part(context: &Context, first: usize, loads: &mut [i32]) -> i64 {
    let (Rates { fines, most, .. }, len) = (context.rates(), loads.len());
    let (wear, loose) = (Wear::new(context, first, len), &context.field(Field::Sediment)[first..][..len]);
    let (mut all_worn, mut all_lost) = (0, 0);
    for i in 0..len {
        let worn = wear.of(i);
        let coarse = worn - scale((worn.max(0) - loose[i]).max(0), fines);
        let gained = ((coarse >> (LOAD_BITS - 1)) + 1) >> 1;
        let kept = (loads[i] + gained).max(-most).min(most) & -i32::from(erodes(wear.flow[i]));
        (all_worn, all_lost) = (all_worn + i64::from(worn), all_lost + i64::from(loads[i] - kept));
        loads[i] = kept;
    }
    all_worn + (all_lost << LOAD_BITS)
}

#[multiversion(targets = "simd")]
fn thin(context: &Context, before: Window, after: WindowMut) {
    let (first, len) = (after.first, after.cells.len());
    let (wear, before) = (Wear::new(context, first, len), &before.cells[first - before.first..][..len]);
    for (i, loose) in after.cells[..len].iter_mut().enumerate() {
        *loose = (before[i] - wear.of(i).max(-LIMIT)).clamp(0, LIMIT);
    }
}

fn mark(context: &Context, _: Window, datum: WindowMut) {
    datum.cells.copy_from_slice(&context.field(Field::Height)[datum.range()]);
}
