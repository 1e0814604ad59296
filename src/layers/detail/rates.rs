//! What one doubling is told: the knobs, in the integers of its level.

use super::level::BED_BITS;
use crate::fixed::UNITS_PER_M;
use crate::{random, settings};

/// The thickness of the beds that a level steps the rock along, in its cells.
const BED_CELLS: f64 = 4.5;

/// Declares [`Rates`], and the same struct in WGSL.
macro_rules! rates {
    ($($(#[$doc:meta])* $name:ident: $ty:ty,)+) => {
        /// Shares are in 256ths. A step is the unit in which heights are compared.
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct Rates {
            $($(#[$doc])* pub $name: $ty,)+
        }

        #[cfg(feature = "gpu")]
        pub const WGSL: &str = concat!("struct Rates { ", $(stringify!($name), ": ", stringify!($ty), ", ",)+ "}\n");
    };
}

rates! {
    key: u32,
    /// A step is 2 to this power of height units.
    step_bits: u32,
    half_step: i32,
    /// The steps in a cell's side, and 2²³ over that.
    cell: i32,
    per_step: i32,
    /// The most steps that a height moves by at once, so that it cannot overflow.
    most_move: i32,
    /// The heights that the ground stays between.
    lowest: i32,
    highest: i32,
    /// The steps in a bed, and the beds in 2²⁰ units of [`Level::beds`](super::level::Level::beds).
    bed: i32,
    per_bed: i32,
    /// How far the warp moves ground with no gullies, and how much of a crease such ground gets.
    warp: i32,
    edges: i32,
    crags: i32,
    ledges: i32,
    /// How deep gullies are, how much of the ground has them, and from what slope.
    gullies: i32,
    gully_share: i32,
    gully_slope: i32,
    /// The strength of this level's octave of mottle.
    mottle: i32,
    /// How far this level's gullies gather the flow that it inherits.
    veins: i32,
}

/// Declares constants, and the same ones in WGSL.
macro_rules! constants {
    ($($(#[$doc:meta])* $NAME:ident = $value:literal,)+) => {
        /// What every doubling shares, in 256ths. They were fitted, so that real ranges that are averaged down and doubled
        /// again get back their slopes and their curvature.
        pub mod constants {
            $($(#[$doc])* pub const $NAME: i32 = $value;)+

            #[cfg(feature = "gpu")]
            pub const WGSL: &str = concat!($("const ", stringify!($NAME), " = ", stringify!($value), "i;\n",)+);
        }
    };
}

constants! {
    /// No height counts as more steps than this from another.
    MOST_STEPS = 262144,
    /// How much further the warp moves gullied ground.
    GULLY_WARP = 100,
    /// How far the cubic lies toward the B-spline.
    SOFTNESS = 70,
    /// The share that it keeps of any overshoot.
    OVERSHOOT = 128,
    /// The slope from which ground is rocky.
    ROCKY_SLOPE = 150,
    /// How far a crease is drawn out, and how far the rounded ground beside it is drawn in.
    CREASE = 135,
    FLATTENING = 50,
    /// How much less crags are drawn in, and how high their random bumps are.
    CRAG_BULGE = 60,
    CRAG_BUMP = 100,
    /// How deep a gully is cut.
    GULLY_CUT = 152,
    /// How far a ledge wanders among the beds, the usual strength of one, and the slope past which there are none.
    BED_WOBBLE = 100,
    LEDGE_STRENGTH = 120,
    LEDGE_SLOPE = 800,
    /// How much of the debris that comes to rest is kept as scree.
    SCREE = 80,
    /// How fast all ground creeps, and how much faster loose ground does.
    CREEP = 4,
    LOOSE_CREEP = 150,
    /// The slope from which ground takes less roughness, and the least share that it takes.
    SHEER_SLOPE = 280,
    SHEER_ROUGHNESS = 50,
    /// How many times steeper than its slope a ledge's riser is.
    RISER = 600,
}

impl Rates {
    /// The rates of the doubling that makes a level, whose cells are `cell_m` wide.
    pub fn new(
        seed: u64,
        knobs: &settings::Detail,
        level: u32,
        cell_m: f64,
        [lowest, highest]: [i32; 2],
    ) -> Self {
        let units = cell_m * f64::from(UNITS_PER_M);
        let step_bits = (units as u64 >> 12).max(1).ilog2();
        let cell = (units / f64::from(1 << step_bits)).max(2048.0);
        let per_bed = (f64::from(1 << (20 - BED_BITS)) / (BED_CELLS * cell_m)).round().clamp(1.0, 1e6);
        let bed = f64::from(1 << (20 - BED_BITS)) / per_bed / cell_m * cell;
        // Each level's gullies are the next one's slopes, so an even strength would turn soft ground to fur.
        let fading = 0.4 + 0.6 * libm::pow(0.7, f64::from(level - 1));
        let share = |value: f64| (256.0 * value).round() as i32;
        Self {
            key: random::derive_seed(seed, "detail", level.into()) as u32,
            step_bits,
            half_step: 1 << step_bits >> 1,
            cell: cell as i32,
            per_step: (f64::from(1 << 23) / cell) as i32,
            most_move: 1 << 29 >> step_bits,
            lowest,
            highest,
            bed: bed.min(8.0 * cell) as i32,
            per_bed: per_bed as i32,
            warp: share(0.36 * knobs.strength),
            edges: share(0.6 * knobs.strength * fading),
            crags: share(knobs.strength * knobs.crags),
            ledges: share(knobs.strength * knobs.ledges),
            gullies: share(knobs.strength * knobs.gullies.min(0.5 + 0.5 * knobs.gullies) * fading),
            gully_share: share(0.4 * knobs.gullies),
            gully_slope: share(knobs.gully_slope),
            mottle: share(0.22 * libm::pow(0.8, level.into())),
            veins: share(0.032 * libm::pow(0.8, f64::from(level - 1))),
        }
    }
}
