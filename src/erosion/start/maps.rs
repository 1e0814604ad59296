//! Generated uplift and hardness maps.

use glam::FloatExt;

use super::NOISE_STEP;
use super::lattice::{Lattice, fractal};
use crate::{Raster, random, settings};

/// Uplift from 0 to 1: greatest along ranges, and fading toward the outlets.
pub fn uplift(seed: u64, knobs: &settings::Region, size: (usize, usize), valleys: &Lattice) -> Raster<f32> {
    // In a small region the foothills narrow, so that its middle still rises in full.
    let foothills = (knobs.foothills_m / knobs.cell_m).min(valleys.highest());
    let (key, across) = (random::key(seed, "ranges"), knobs.ranges_across_m / knobs.cell_m);
    let lattice = Lattice::from_fn(size, 2 * NOISE_STEP, |x, y| {
        let inland = if foothills > 0.0 { (valleys.at(x, y) / foothills).smoothstep(0.0, 1.0) } else { 1.0 };
        // Ranges follow the zero lines of the noise, which are long and winding.
        let range =
            (1.0 - 1.3 * fractal(key, (x, y), 2.0 * across, across / 4.0, 0.5).abs()).smoothstep(0.0, 1.0);
        (0.05 + 0.95 * inland) * (1.0 - knobs.ranges * (1.0 - range))
    });
    lattice.raster(size, |_, _, uplift| uplift)
}

/// Hardness in ragged patches, between `region.rock_contrast` and its inverse.
pub fn hardness(seed: u64, knobs: &settings::Region, size: (usize, usize)) -> Raster<f32> {
    let (key, across) = (random::key(seed, "rock"), knobs.rock_across_m / knobs.cell_m);
    let contrast = libm::log(knobs.rock_contrast);
    let lattice = Lattice::from_fn(size, 2 * NOISE_STEP, |x, y| {
        let patch = 2.0 * (0.5 + fractal(key, (x, y), across, across / 8.0, 0.6)).smoothstep(0.0, 1.0) - 1.0;
        libm::exp(contrast * patch)
    });
    lattice.raster(size, |_, _, hardness| hardness)
}
