//! Weathering: erosion that keeps the shape of the ground that it is given.
//!
//! Stream power with an area exponent of ½ cuts in proportion to the slope that it finds, and is the same
//! job on any size of cell. So one recipe, measured in cells, suits a marsh and the Alps. The passes cut
//! ravines a few cells wide, and [keep the shape](super::process) of everything broader. Smooth ground has
//! no valleys of its own, so it first gets wider [ones](valleys), cut in the same way on coarser grids.

mod survey;
mod terraces;
mod valleys;
pub(super) mod verge;

use std::sync::Arc;

use glam::FloatExt;
use rayon::prelude::*;

pub(super) use self::survey::height_step;
use super::flow::{OUTLET, OUTSIDE};
use super::units::{FACTOR_BITS, ONE};
use super::water::{Found, flats};
use super::{Field, Keeping, Recipe, recipe};
use crate::fixed::{self, LIMIT, NODATA, UNITS_PER_M};
use crate::{Raster, Result, Settings};

/// At strength 1, a river's profile moves upstream by this times the root of its area, in cells, each pass.
const ERODIBILITY: f64 = 0.05;

/// It moves no more cells than this, so that large rivers keep their beds.
const TOP_SPEED_CELLS: f64 = 0.7;

/// Creep at strength 1, in square cells a pass.
const CREEP_CELLS2: f64 = 0.018;

/// The width of the narrowest feature that the full blur keeps, in cells, and that blur's steps.
const KEEP_CELLS: f64 = 12.0;
const BLURS: u32 = 3;

/// Smooth ground keeps shapes wider than this share of its longer side.
const SMOOTH_KEEP: f64 = 0.19;

/// The [roughness](survey::roughness) under which ground is a blockout, and over which it is a survey.
const SMOOTH: (f64, f64) = (0.16, 0.32);

/// The roughness over which ground begins to be rugged, and is fully so. Creep and incision in every cell
/// would only blur such ground, so it gets less creep, and deeper cuts in its channels alone, and keeps
/// finer features.
const RUGGED: (f64, f64) = (0.7, 1.3);

/// Land by the sea stays this far above it.
const FREEBOARD: i32 = UNITS_PER_M / 16;

/// The weathering of one piece of ground.
pub(super) struct Weathering<'a> {
    settings: &'a Settings,
    /// The ground whose shape is kept.
    origin: &'a Arc<Raster<i32>>,
    water: Option<&'a Found>,
    /// The step between the heights that the ground's file could store, or 0.
    step: i32,
    /// How many doublings the narrowest feature that stays is wider than [`KEEP_CELLS`]. It may be negative.
    octaves: f64,
    /// From 0 to 1: see [`RUGGED`].
    ruggedness: f64,
}

impl<'a> Weathering<'a> {
    pub fn new(settings: &'a Settings, origin: &'a Arc<Raster<i32>>, water: Option<&'a Found>) -> Self {
        let (step, (width, height)) = (height_step(origin), origin.size());
        let roughness = survey::roughness(origin, step).unwrap_or(SMOOTH.1);
        let smoothness = 1.0 - roughness.smoothstep(SMOOTH.0, SMOOTH.1);
        let ruggedness = roughness.smoothstep(RUGGED.0, RUGGED.1);
        let octaves_of = |cells: f64| libm::log2(cells / KEEP_CELLS);
        let octaves = match settings.weather.keep_m {
            0.0 => {
                smoothness * octaves_of(SMOOTH_KEEP * width.max(height) as f64).max(0.0) - ruggedness.round()
            }
            keep_m => octaves_of(keep_m / settings.region.cell_m),
        };
        // A grid that would hardly count is not worth its time.
        let octaves = if octaves > 0.0 && octaves.fract() < 0.15 { octaves.trunc() } else { octaves };
        let most = valleys::most_levels(origin.size()).into();
        Self {
            settings,
            origin,
            water,
            step,
            ruggedness,
            octaves: octaves.clamp(1.0 - f64::from(BLURS), most),
        }
    }

    /// The width of the narrowest feature that stays.
    pub fn keep_m(&self) -> f64 {
        KEEP_CELLS * libm::exp2(self.octaves) * self.settings.region.cell_m
    }

    /// Makes a job weather its ground. One that `is_fresh`, and does not go on from another, starts from the shape.
    pub fn apply(&self, recipe: &mut Recipe, is_fresh: bool) -> Result<()> {
        let strength = self.settings.weather.strength;
        let floor = self.water.and_then(|water| water.sea_level).map_or(-LIMIT, |level| level + FREEBOARD);
        let blurs = BLURS.saturating_add_signed(self.octaves.min(0.0).round() as i32);
        add_rates(recipe, strength, self.ruggedness, Keeping { blurs, floor });
        let protection = Arc::new(self.protection(recipe));
        recipe.words[Field::Protection as usize] = Some(protection.clone());

        let mut shape = self.origin.clone();
        if recipe.knobs.passes > 0 {
            let smooth = terraces::smoothed(self.origin, self.step);
            let carved =
                valleys::carve(recipe, smooth.as_ref().unwrap_or(self.origin), self.octaves, strength)?;
            if let Some(new) = carved.or(smooth) {
                shape = Arc::new(blended(self.origin, new, &protection, floor));
            }
        }
        if is_fresh {
            recipe.start = shape.clone();
        }
        recipe.words[Field::Shape as usize] = Some(shape);
        Ok(())
    }

    /// The job's own protection, with a verge round the outlets, level ground, and closed basins' floors and thin rims.
    fn protection(&self, recipe: &Recipe) -> Raster<i32> {
        let roles = recipe::roles(self.origin, recipe.outlets);
        let mut held = roles.par_map(|&role| role == OUTLET || role == OUTSIDE);
        let mut hold = |cells: &[u32]| cells.iter().for_each(|&cell| held.cells_mut()[cell as usize] = true);
        match self.water.and_then(|water| water.flats.as_ref()) {
            Some(flats) => flats.iter().for_each(|flat| hold(&flat.cells)),
            None => flats::find(self.origin, recipe.outlets, 0).iter().for_each(|flat| hold(&flat.cells)),
        }
        self.water.into_iter().for_each(|water| hold(&water.rims_and_playas));
        let mut shares = verge::round(&held, 4.0 + 1.5 * self.octaves.max(0.0));
        // A large lake keeps its level, and so is not flooded afresh in each pass. New valleys that are wider
        // than ravines would leave its old channel standing as a scratch.
        let outflows =
            self.water.into_iter().flat_map(|water| &water.outflows).filter(|_| self.octaves <= 0.0);
        outflows.for_each(|&cell| shares.cells_mut()[cell as usize] = ONE);
        if let Some(given) = &recipe.words[Field::Protection as usize] {
            protect_at_least(&mut shares, given);
        }
        shares
    }
}

/// Raises each cell's protection to that in another map.
fn protect_at_least(shares: &mut Raster<i32>, least: &Raster<i32>) {
    shares.cells_mut().iter_mut().zip(least.cells()).for_each(|(share, &least)| *share = least.max(*share));
}

/// Adds weathering's incision and creep to a job's own, and has it keep its shape.
fn add_rates(recipe: &mut Recipe, strength: f64, ruggedness: f64, keeping: Keeping) {
    let (cell_m, knobs, cut) = (recipe.cell_m, &mut recipe.knobs, strength * (1.0 + 0.3 * ruggedness));
    // The job's own erodibility lifts the top speed by what it gives a river of a million cells.
    recipe.top_speed_cells = TOP_SPEED_CELLS * strength + 1000.0 * knobs.erodibility;
    knobs.erodibility += ERODIBILITY * cut * libm::pow(cell_m, 1.0 - 2.0 * knobs.area_exponent);
    knobs.creep_m2 += CREEP_CELLS2 * strength * (1.0 - 0.6 * ruggedness) * cell_m * cell_m;
    knobs.channel_ha = knobs.channel_ha.max(3.5 * ruggedness * cell_m * cell_m / 1e4);
    recipe.keeping = Some(keeping);
}

/// New heights that give way to the old where those are protected, and do not sink below a floor.
fn blended(old: &Raster<i32>, mut new: Raster<i32>, protection: &Raster<i32>, floor: i32) -> Raster<i32> {
    let width = old.width();
    new.cells_mut().par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for ((new, &old), &share) in row.iter_mut().zip(old.row(y)).zip(protection.row(y)) {
            let change = fixed::scale(*new - old, ((ONE - share) as u32) << (16 - FACTOR_BITS));
            *new = if old == NODATA { NODATA } else { (old + change).max(floor.min(old)) };
        }
    });
    new
}
