//! A generated sea: round an island, along a coast, or within the land.

use super::maps;
use super::plane::Plane;
use crate::settings::{self, Shore};
use crate::{Raster, fixed, random};

/// About how steeply the sea floor falls away from the shore.
const SHELF_SLOPE: f64 = 0.03;

/// The share of a wrapped region that is sea if none is asked for. Its water has nowhere else to go.
const LEAST_SHARE: f64 = 0.005;

/// The sea floor, below 0, and 0 on land: the lowest share `region.sea` of a ragged dome, a ramp or the basins is drowned.
pub fn floor(seed: u64, knobs: &settings::Region, plane: &Plane) -> Raster<i32> {
    let (key, size) = (random::key(seed, "coast"), plane.size);
    let (radius, step) = (size.0.min(size.1) as f64 / 2.0, plane.smooth_step.min(4));
    let finest = if plane.is_metric { radius / 64.0 } else { step as f64 };
    let off_range = maps::off_range(seed, knobs, plane);
    let dome = plane.smooth(step, |x, y| {
        let from_middle = |at: f64, cells: usize| 2.0 * at / (cells - 1) as f64 - 1.0;
        let (u, v) = (from_middle(x, size.0), from_middle(y, size.1));
        let ragged = 0.8 * plane.noise(key, (x, y), 0.8 * radius, finest, 0.62);
        let across = u * plane.strike.1 + v * plane.strike.0;
        // The dome plunges at the border, so that no coast is cut off straight.
        let plunge = |t: f64| 0.04 / (1.01 - t * t).max(0.01);
        match knobs.shore {
            Shore::Basin => 0.06 * ragged - off_range(x, y).min(0.3),
            _ if plane.wraps => ragged,
            Shore::Island => ragged - (u * u + v * v) - plunge(u) - plunge(v),
            Shore::Coast => 0.6 * ragged + across,
        }
    });
    let mut sorted = dome.points.cells().to_vec();
    let drowned = (if knobs.sea > 0.0 { knobs.sea } else { LEAST_SHARE } * sorted.len() as f64) as usize;
    let level = *sorted.select_nth_unstable_by(drowned, f32::total_cmp).1;
    let deepest_m = (SHELF_SLOPE * radius * knobs.cell_m).min(fixed::LIMIT_M.into());
    let deepest = deepest_m as f32 * fixed::UNITS_PER_M as f32;
    dome.raster(size, |_, _, dome| {
        let below = (level - dome).max(0.0);
        (-deepest * below / (1.0 + below)) as i32
    })
}
