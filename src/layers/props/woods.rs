//! A board's trees.

use glam::{DVec2, FloatExt, Vec2};

use super::{Prop, Shape};
use crate::ground::Ground;
use crate::layers::Layers;
use crate::{Raster, random};

/// About the most trees. A larger board has them farther apart.
const MOST_TREES: f64 = 40_000.0;

/// Where a board's trees gather in groves: open oak savanna at a `woodland.density` of 1, and closed forest from about 4.
#[derive(Clone, Debug)]
pub struct Woods {
    north_west: DVec2,
    /// Stocking changes slowly, so it is worked out a canopy apart.
    spacing_m: f64,
    stocking: Raster<f64>,
}

fn mixed(from: [u8; 3], to: [u8; 3], share: f64) -> [u8; 3] {
    [0, 1, 2].map(|channel| (f64::from(from[channel]).lerp(to[channel].into(), share) + 0.5) as u8)
}

impl Woods {
    /// The groves on some ground. No layout moves them.
    pub fn new(ground: &Ground) -> Self {
        let (knobs, [north_west, south_east]) = (&ground.settings().woodland, ground.bounds());
        let spacing_m = knobs.canopy_m.max(ground.cell_m());
        let size = ((south_east - north_west) / spacing_m).as_usizevec2() + 2;
        let usual = 1.0 - libm::exp(-0.55 * knobs.density);
        let stocking = Raster::from_fn(size.x, size.y, |x, y| {
            let at =
                ground.to_region_m(north_west + DVec2::new(x as f64, y as f64) * spacing_m) / knobs.canopy_m;
            let groves =
                random::noise(11, at.x / 13.0, at.y / 13.0) + 0.5 * random::noise(12, at.x / 5.0, at.y / 5.0);
            (usual * (1.0 + 1.7 * groves)).clamp(0.0, 1.0)
        });
        Self { north_west, spacing_m, stocking }
    }

    /// The chance of a tree on a wooded spot.
    pub fn stocking(&self, point: DVec2) -> f64 {
        let at = (point - self.north_west) / self.spacing_m;
        self.stocking.linear(at.x, at.y, |&stocking| stocking)
    }

    /// Trees on a jittered grid, wherever the layers have woodland. `seed` is the board's.
    pub fn trees(&self, seed: u64, layers: &Layers, height_m: impl Fn(DVec2) -> f64 + Sync) -> Vec<Prop> {
        let ground = layers.ground();
        let (knobs, [north_west, south_east]) = (&ground.settings().woodland, ground.bounds());
        let extent_m = south_east - north_west;
        let spacing_m = (0.85 * knobs.canopy_m).max((extent_m.element_product() / MOST_TREES).sqrt());
        let (size, key) = ((extent_m / spacing_m).as_usizevec2(), random::key(seed, "trees"));
        let trees = Raster::from_fn(size.x, size.y, |x, y| {
            let draw = |what: u32| {
                random::signed_unit(random::hash_cell(random::hash(key, what), x as i32, y as i32))
            };
            let point = north_west
                + (DVec2::new(x as f64, y as f64) + 0.5 + 0.48 * DVec2::new(draw(0), draw(1))) * spacing_m;
            let is_open = |offset: DVec2| layers.woodland(point + offset * 0.22 * knobs.canopy_m) < 0.5;
            if 0.5 + 0.5 * draw(2) > self.stocking(point)
                || [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].into_iter().any(is_open)
            {
                return None;
            }
            let hue = 0.5 + 0.32 * draw(4) + 0.3 * random::noise(!key, point.x / 170.0, point.y / 170.0);
            let (shape, colour) = match (draw(5) > 0.88, knobs.leaf_off) {
                (true, _) => (Shape::Pine, [58, 92, 62]),
                (false, true) => (Shape::BareOak, [255; 3]),
                (false, false) => (Shape::Oak, mixed([70, 112, 58], [142, 152, 62], hue.clamp(0.0, 1.0))),
            };
            let in_margin = !ground.grid().is_playable(ground.tile_at(point));
            Some(Prop {
                shape,
                point,
                height_m: height_m(point) as f32,
                size: (knobs.canopy_m * (0.88 + 0.2 * draw(3))) as f32
                    * Vec2::new(1.05 + 0.15 * draw(6) as f32, 1.0),
                turn: 3.0 * draw(7) as f32,
                colour: mixed(colour, [66, 86, 80], 0.6 * f64::from(in_margin)),
            })
        });
        trees.into_cells().into_iter().flatten().collect()
    }
}
