//! Generated uplift and hardness maps.

use glam::FloatExt;

use super::plane::Plane;
use super::valleys::Valleys;
use crate::{Raster, random, settings};

/// How far a position is from the crest of a range, from 0 to about 1. Ranges follow the zero lines of some noise, which
/// are long and winding.
pub fn off_range(seed: u64, knobs: &settings::Region, plane: &Plane) -> impl Fn(f64, f64) -> f64 + Sync {
    let (key, across) = (random::key(seed, "ranges"), knobs.ranges_across_m / knobs.cell_m);
    move |x, y| plane.grained_noise(key, (x, y), 2.0 * across, across / 4.0, 0.5).abs()
}

/// Uplift from 0 to 1: greatest along ranges, and fading toward the outlets.
pub fn uplift(seed: u64, knobs: &settings::Region, plane: &Plane, valleys: &Valleys) -> Raster<f32> {
    // In a small region the foothills narrow, so that its middle still rises in full.
    let foothills = (knobs.foothills_m / knobs.cell_m).min(valleys.highest());
    let off_range = off_range(seed, knobs, plane);
    // A sea floor that can take sediment must not rise.
    let at_shore = if plane.is_metric { 0.0 } else { 0.05 };
    let lattice = plane.smooth(plane.smooth_step, |x, y| {
        // A fault runs straight across the valleys.
        let along_valleys = valleys.at(x, y);
        let distance = if knobs.front > 0.0 {
            along_valleys.lerp(valleys.distance(x, y), knobs.front)
        } else {
            along_valleys
        };
        let inland = if foothills > 0.0 { (distance / foothills).smoothstep(0.0, 1.0) } else { 1.0 };
        let range = (1.0 - 1.3 * off_range(x, y)).smoothstep(0.0, 1.0);
        let gradual = (at_shore + (1.0 - at_shore) * inland) * (1.0 - knobs.ranges * (1.0 - range));
        gradual + knobs.front * (((gradual - 0.8) / 0.12).smoothstep(0.0, 1.0) * gradual - gradual)
    });
    lattice.raster(plane.size, |_, _, uplift| uplift)
}

/// Hardness in ragged patches, between `region.rock_contrast` and its inverse.
pub fn hardness(seed: u64, knobs: &settings::Region, plane: &Plane) -> Raster<f32> {
    let (key, across) = (random::key(seed, "rock"), knobs.rock_across_m / knobs.cell_m);
    let contrast = libm::log(knobs.rock_contrast);
    let finest = if plane.is_metric {
        (knobs.valleys_m / knobs.cell_m / 2.0).clamp(across / 128.0, across)
    } else {
        across / 8.0
    };
    let lattice = plane.smooth(plane.smooth_step, |x, y| {
        let patch =
            2.0 * (0.5 + plane.grained_noise(key, (x, y), across, finest, 0.6)).smoothstep(0.0, 1.0) - 1.0;
        libm::exp(contrast * patch)
    });
    lattice.raster(plane.size, |_, _, hardness| hardness)
}
