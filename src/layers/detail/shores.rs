//! The sea and lakes in detail. Each keeps its one level, and its shore lies where the new ground comes up through that.

use glam::{FloatExt, Vec2};

use crate::erosion::flow::{OUTLET, STEPS};
use crate::erosion::{FILM, Region};
use crate::fixed::{self, NODATA, UNITS_PER_M};
use crate::{Raster, Window};

/// Water reaches no farther than where this share of the region's cells round a point is wet.
const LEAST_WET: f32 = 0.2;

/// How far inland waves have cut, at the sea and at a lake.
const SEA_CUT_M: f32 = 22.0;
const LAKE_CUT_M: f32 = 6.0;

/// How deep water looks whose bed is unknown.
const UNKNOWN_DEPTH_M: f32 = 6.0;

/// The standing water at or near one of the region's cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shore {
    /// Its height in fixed-point units, or [`NODATA`] if none is near.
    pub level: i32,
    /// How many cells away it is: 0, 1, or else 2.
    away: u8,
    /// Whether its bed is unknown, as in a file that stores only its surface.
    is_film: bool,
    /// Whether water leaves the region there.
    pub is_outlet: bool,
}

impl Default for Shore {
    fn default() -> Self {
        Self { level: NODATA, away: 2, is_film: false, is_outlet: false }
    }
}

#[derive(Debug)]
pub struct Shores {
    pub cells: Raster<Shore>,
    /// The depth of [`Region::water_sheet`].
    pub depths_m: Raster<f32>,
    cell_m: f32,
    waves: f32,
}

/// The depth of water at a point that is far from any.
pub const DRY_M: f32 = -1000.0;

impl Shores {
    pub fn new(region: &Region, depths: &Raster<i32>, waves: f64) -> Self {
        let (width, height) = depths.size();
        let mut cells = Raster::from_fn(width, height, |x, y| match depths[(x, y)] {
            0 => Shore::default(),
            depth => {
                let (level, is_outlet) = (region.heights[(x, y)] + depth, region.receivers[(x, y)] == OUTLET);
                Shore { level, away: 0, is_film: depth == FILM, is_outlet }
            }
        });
        for away in 1..=2 {
            cells = Raster::from_fn(width, height, |x, y| match cells[(x, y)] {
                Shore { level: NODATA, .. } => {
                    let around =
                        STEPS.iter().map(|(dx, dy)| *cells.clamped(x as isize + dx, y as isize + dy));
                    let lowest = around.min_by_key(|shore| shore.level).filter(|shore| shore.level != NODATA);
                    lowest.map_or_else(Shore::default, |shore| Shore { away, ..shore })
                }
                shore => shore,
            });
        }
        let sheet = region.water_sheet().expect("there is water");
        let depths_m = Raster::from_fn(width, height, |x, y| match sheet[(x, y)][1] {
            depth_m if depth_m.is_nan() => DRY_M,
            // Away from its banks an unknown bed has no depth to go by.
            depth_m if depths[(x, y)] == FILM && depth_m <= fixed::to_metres(FILM) as f32 => UNKNOWN_DEPTH_M,
            depth_m => depth_m,
        });
        Self { cells, depths_m, cell_m: region.cell_m as f32, waves: waves as f32 }
    }

    /// Lowers each unknown bed, so that the shore falls half-way to the bank.
    pub fn deepen(&self, heights: &mut Raster<i32>) {
        for ((height, shore), &depth_m) in
            heights.cells_mut().iter_mut().zip(self.cells.cells()).zip(self.depths_m.cells())
        {
            if shore.away == 0 && shore.is_film {
                *height = (shore.level - (depth_m * UNITS_PER_M as f32) as i32).max(-fixed::LIMIT);
            }
        }
    }

    /// The water at or near a cell of a level.
    pub fn at(&self, level: u32, x: i32, y: i32) -> Shore {
        *self.cells.clamped((x >> level) as isize, (y >> level) as isize)
    }

    /// Whether any water is near a window of a level.
    pub fn are_near(&self, level: u32, window: Window) -> bool {
        let span = |first: i32, count: usize| first >> level..=(first + count as i32 - 1) >> level;
        itertools::iproduct!(span(window.y, window.height), span(window.x, window.width))
            .any(|(y, x)| self.at(0, x, y).level != NODATA)
    }

    /// Cuts beaches and cliffs in a window of a level, and raises a rim where the water would run away. Returns the
    /// water's depth, which is negative on land and passes through 0 at the shore.
    pub fn shape(
        &self,
        level: u32,
        window: Window,
        ground: &Raster<i32>,
        heights: &mut Raster<i32>,
    ) -> Raster<f32> {
        let (mut depths_m, per_cell) =
            (Raster::filled(window.width, window.height, DRY_M), 0.5_f64.powi(level as i32));
        for (y, x) in itertools::iproduct!(0..window.height, 0..window.width) {
            let (column, row) = (window.x + x as i32, window.y + y as i32);
            let shore = self.at(level, column, row);
            if shore.level == NODATA {
                continue;
            }
            let [u, v] = [column, row].map(|at| (f64::from(at) + 0.5) * per_cell - 0.5);
            let wet = self.cells.linear(u, v, |shore| (shore.away == 0).into()) as f32;
            let near = self.cells.linear(u, v, |shore| (shore.away <= 1).into()) as f32;
            let rise = |du: f64, dv: f64| {
                let at = |side: f64| {
                    ground.linear(u + side * du, v + side * dv, |&height| fixed::to_metres(height))
                };
                (at(0.5) - at(-0.5)) as f32 / self.cell_m
            };
            let mut above_m = (heights[(x, y)] - shore.level) as f32 / UNITS_PER_M as f32;
            if above_m > -40.0 && above_m < 40.0 {
                let cut_m = (self.waves * if shore.is_outlet { SEA_CUT_M } else { LAKE_CUT_M })
                    .min(0.6 * self.cell_m);
                let cliff_m = (cut_m * Vec2::new(rise(1.0, 0.0), rise(0.0, 1.0)).length()).clamp(1e-3, 20.0);
                above_m *= 1.0 - 0.88 * near * (1.0 - (above_m.abs() / cliff_m).smoothstep(0.9, 1.5));
            }
            let rim_m = (LEAST_WET - wet) * 0.5 * self.cell_m / (1.001 - wet);
            above_m = above_m.lerp(above_m.max(rim_m.min(0.1)), (wet / LEAST_WET).min(1.0));
            if shore.is_film && wet > LEAST_WET {
                // Such a shore goes by the wet cells, since the ground that it rests on is made up.
                above_m =
                    (0.5 - wet + 0.15 * (above_m / (above_m.abs() + 1.0))).signum() * above_m.abs().max(1e-3);
            }
            let is_wet = above_m < 0.0 && wet > LEAST_WET;
            let units = if is_wet && shore.is_film { -FILM } else { (above_m * UNITS_PER_M as f32) as i32 };
            heights[(x, y)] = shore.level + if is_wet { units.min(-FILM) } else { units };
            depths_m[(x, y)] = if is_wet { -above_m } else { -above_m.abs().max(rim_m.min(0.1)) };
        }
        depths_m
    }
}
