//! Rock: the hardness of whatever lies at the surface, as a logarithm.
//!
//! A column of beds rises with the land, so a cell lies in the bed at its height, less its uplift so far, plus the
//! dip, folds and faults there. The hardness map multiplies that bed's hardness. Loose ground hides both.

use multiversion::multiversion;

use super::tectonics::Tectonics;
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::erosion::cpu::{Context, Window, WindowMut};
use crate::erosion::logarithm::log_of;
use crate::erosion::units::{STRUCTURE_BITS, STRUCTURE_LOG_BITS};
use crate::erosion::{Field, Model};
use crate::fixed::UNITS_PER_M;
use crate::{Result, random};

/// Sediment thinner than this lets the rock through.
const COVER_M: i32 = 2;

pub const PROCESS: Process = Process {
    name: "rock",
    reads: &[Field::Height, Field::Structure, Field::Uplift, Field::Sediment],
    rates: RATES,
    kernels: &[Kernel { writes: Field::Rock, cpu: Cpu::Stencil(expose), gpu: Wgsl::Point("expose_rock") }],
    plan,
    wgsl: include_str!("../../../shaders/rock.wgsl"),
};

super::rates! {
    /// The uplift and the subsidence in a pass, in the units of [`Field::Structure`]'s heights times 256.
    uplift: u32,
    subsidence: u32,
    /// What those would have come to before pass 0, had they always been so. They wrap.
    uplifted: u32,
    subsided: u32,
    /// Beds in one unit of [`Field::Structure`]'s heights, times 2²⁰.
    per_bed: u32,
    /// The logarithm of the hardest bed.
    contrast: i32,
    key: u32,
    cover: i32,
    /// The logarithm of loose ground's hardness.
    loose: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let (knobs, first) = (&model.settings.rock, model.span.start);
    let coarse = |tectonics: Tectonics| {
        [tectonics.uplift, tectonics.subsidence].map(|rate| rate >> (8 - STRUCTURE_BITS))
    };
    let now = coarse(Tectonics::of(&model.settings));
    let mut before = now.map(|rate| rate.wrapping_mul(first).wrapping_neg());
    for (passes, settings) in model.eras_before(first) {
        let rates = coarse(Tectonics::of(&settings));
        before = [0, 1].map(|way| before[way].wrapping_add(rates[way].wrapping_mul(passes)));
    }
    let rates = Rates {
        uplift: now[0],
        subsidence: now[1],
        uplifted: before[0],
        subsided: before[1],
        per_bed: (f64::from(1 << (20 - STRUCTURE_BITS)) / knobs.bed_m).round() as u32,
        contrast: log_of(knobs.contrast),
        key: random::key(model.plot.seed, "beds"),
        cover: COVER_M * UNITS_PER_M,
        loose: log_of(model.settings.sediment.hardness),
    };
    Ok(Plan::new(rates, model.plot.has_rock.then_some((0, 0))))
}

#[multiversion(targets = "simd")]
fn expose(context: &Context, _: Window, rock: WindowMut) {
    let (rates, cells): (Rates, _) = (context.rates(), rock.range());
    let so_far = |before: u32, rate: u32| before.wrapping_add(rate.wrapping_mul(context.pass)) >> 8;
    let tectonics = Tectonics {
        uplift: so_far(rates.uplifted, rates.uplift),
        subsidence: so_far(rates.subsided, rates.subsidence),
    };
    let beds = &context.beds[cells.clone()];
    let [surface, structure, factors, sediment] =
        [Field::Surface, Field::Structure, Field::Uplift, Field::Sediment]
            .map(|field| &context.field_or_zeros(field)[cells.clone()]);
    let (even, rock) = (context.even_uplift(), &mut rock.cells[..cells.len()]);
    for i in 0..cells.len() {
        let height =
            (beds[i].min(surface[i]) >> (16 - STRUCTURE_BITS)) + (structure[i] >> STRUCTURE_LOG_BITS);
        let place = height.wrapping_sub(tectonics.net(factors[i] + even)) as u32;
        // The product wraps, so the column repeats after 4096 beds.
        let bed = place.wrapping_mul(rates.per_bed) >> 20;
        let shade = |key: u32, layer: u32| random::hash(key, layer) as i32 >> 22;
        // Hard and soft formations take turns, so that every column has cliffs and benches.
        let formation = (bed * 15) >> 6;
        let strength =
            (384 + (shade(rates.key, formation) >> 2)) * (1 - 2 * ((formation ^ rates.key) & 1) as i32);
        let bed = ((5 * strength + 3 * shade(!rates.key, bed)) * rates.contrast) >> 12;
        let patch = structure[i] << (32 - STRUCTURE_LOG_BITS) >> (32 - STRUCTURE_LOG_BITS);
        rock[i] = if sediment[i] >= rates.cover { rates.loose } else { bed + 2 * patch };
    }
}
