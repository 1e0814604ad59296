//! The erosion knobs as the integers that both back ends work with.

use super::flow::{CRAG_SHIFT, STEP_SHIFT};
use crate::error::{Result, refuse};
use crate::{fixed, random, settings};

/// Units of travel time in one pass. A link takes at least one, which bounds every walk.
pub const PASS_TIME: u32 = 1 << 15;

/// The travel time of a link that is not cut.
pub const NEVER: u32 = 1 << 30;

/// Fraction bits of an uplift or hardness factor.
pub const FACTOR_BITS: u32 = 10;

/// Leading bits of an area, after the first, that choose its travel time.
pub const MANTISSA_BITS: u32 = 7;

/// 1/√2 in units of 2⁻¹⁶.
pub const DIAGONAL: u32 = 46_341;

/// Flood steps are 1, 2, 4 … units, in this many sizes.
pub const STEP_SIZES: u32 = 6;

/// The most creep sub-steps in a pass.
pub const MAX_CREEP_STEPS: u32 = 4096;

/// The largest share of a height difference that creep moves in one sub-step.
const STABLE_CREEP: f64 = 0.2;

macro_rules! rates {
    ($($(#[$doc:meta])* $name:ident: $ty:ident,)+) => {
        /// What the stages need of the knobs. Heights are in fixed-point units.
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct Rates {
            $($(#[$doc])* pub $name: $ty,)+
        }

        impl Rates {
            /// The same fields in WGSL.
            #[cfg(feature = "gpu")]
            pub const WGSL_FIELDS: &str = concat!($(stringify!($name), ": ", stringify!($ty), ", "),+);
        }
    };
}

rates! {
    /// The rise in a pass, before the uplift map.
    uplift: u32,
    /// The largest rise in a pass, after the uplift map.
    top_uplift: i32,
    /// The key of the hash that sizes flood steps and crags.
    step_key: u32,
    /// The area, in cells, from which a cell is a channel.
    channel_cells: u32,
    /// The largest rise across one cell, on average, or 0 for no limit.
    slide: i32,
    /// Creep sub-steps in a pass.
    creep_steps: u32,
    /// A sub-step moves `creep_factor / 2^(16 + creep_shift)` of a difference. It is under 2¹⁴.
    creep_factor: u32,
    /// See `creep_factor`.
    creep_shift: u32,
    /// The share of its gain that a channel keeps, in units of 2⁻¹⁶.
    infill: u32,
}

impl Rates {
    pub fn new(seed: u64, knobs: &settings::Erosion, cell_m: f64, top_factor: u32) -> Result<Self> {
        let cell_m2 = cell_m * cell_m;
        let creep = knobs.creep_m2 / cell_m2;
        let creep_steps = (creep / STABLE_CREEP).ceil();
        if creep_steps > f64::from(MAX_CREEP_STEPS) {
            let most = f64::from(MAX_CREEP_STEPS) * STABLE_CREEP * cell_m2;
            refuse!(
                "erosion.creep_m2 is {}, which takes {creep_steps} sub-steps a pass on {cell_m} m cells; \
                 the limit is {MAX_CREEP_STEPS}, so set it to at most {}",
                knobs.creep_m2,
                (most * 100.0).floor() / 100.0
            );
        }
        let creep_at =
            |shift: u32| (creep / creep_steps.max(1.0) * (1u64 << (16 + shift)) as f64).round() as u32;
        let creep_shift = (1..=24).take_while(|&shift| creep_at(shift) < 1 << 14).last().unwrap_or(0);
        let slide = (knobs.max_slope * cell_m * f64::from(fixed::UNITS_PER_M)).ceil() as i32;
        let rates = Self {
            top_uplift: 0,
            uplift: (knobs.uplift_m * f64::from(fixed::UNITS_PER_M)).round() as u32,
            step_key: random::key(seed, "flood steps"),
            channel_cells: ((knobs.channel_ha * 1e4 / cell_m2).ceil() as u32).max(1),
            slide: slide.min(fixed::LIMIT / 2),
            creep_steps: creep_steps as u32,
            creep_factor: creep_at(creep_shift),
            creep_shift,
            infill: (knobs.infill * 65_536.0).round() as u32,
        };
        Ok(Self { top_uplift: rates.lift(top_factor), ..rates })
    }

    /// A cell's random bits, placed as in a flow word.
    ///
    /// A flooded cell stands 2ⁿ units above its lowest neighbour, with n at [`STEP_SHIFT`]. A constant
    /// step would draw ruler-straight channels across filled pits; a hashed one makes them wander.
    /// The byte at [`CRAG_SHIFT`] varies the slope limit, which would otherwise cut straight ridges.
    #[inline(always)]
    pub fn cell_bits(&self, x: usize, y: usize) -> u32 {
        let bits = random::hash_cell(self.step_key, x as i32, y as i32);
        (((bits >> 16) * STEP_SIZES) >> 16) << STEP_SHIFT | bits & 0xff << CRAG_SHIFT
    }

    /// Rounds of sliding and creep in a pass.
    pub fn creep_rounds(&self) -> u32 {
        u32::from(self.slide > 0) + self.creep_steps
    }

    /// The rise over a walk, from its sum of uplift factor times travel time.
    #[inline(always)]
    pub fn lift_over(&self, lifted: u32) -> i32 {
        let rest = fixed::scale(self.uplift as i32, lifted % PASS_TIME * 2);
        self.lift(lifted / PASS_TIME) + (rest >> FACTOR_BITS)
    }

    /// The rise in a pass under an uplift factor.
    #[inline(always)]
    pub fn lift(&self, factor: u32) -> i32 {
        let low = self.uplift & ((1 << FACTOR_BITS) - 1);
        ((self.uplift >> FACTOR_BITS) * factor + ((low * factor) >> FACTOR_BITS)) as i32
    }
}

/// The row of the travel-time table for an area: its leading bits, as in a small float.
#[inline(always)]
pub fn area_class(area: u32) -> usize {
    let shift = (area | 1 << MANTISSA_BITS).ilog2() - MANTISSA_BITS;
    ((shift << MANTISSA_BITS) + (area >> shift)) as usize
}

/// The time that a river's profile takes to cross a side link and a diagonal one, for each
/// [`area_class`] up to that of `cells`.
pub fn travel_times(knobs: &settings::Erosion, cell_m: f64, cells: u32) -> Vec<[u32; 2]> {
    let row = |class: u32| {
        let shift = (class >> MANTISSA_BITS).saturating_sub(1);
        let first = f64::from((class - (shift << MANTISSA_BITS)) << shift);
        let middle = first + f64::from((1u32 << shift) - 1) / 2.0;
        let speed_m = knobs.erodibility * libm::pow(middle * cell_m * cell_m, knobs.area_exponent);
        [cell_m, cell_m * std::f64::consts::SQRT_2]
            .map(|link_m| ((link_m / speed_m * f64::from(PASS_TIME)).round() as u32).clamp(1, NEVER))
    };
    (0..=area_class(cells) as u32).map(row).collect()
}
