//! The starting ground while features are worked into it.

use glam::{DVec2, FloatExt, Vec2, Vec3};
use rayon::prelude::*;

use super::field::{Field, Line, curve};
use super::{Clash, Feature};
use crate::fixed::{self, LIMIT_M, NODATA};
use crate::{Raster, Settings, random};

/// The noise that makes outlines irregular is worked out this many cells apart.
const NOISE_STEP: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub height_m: f32,
    /// How firmly erosion must leave it as it is, from 0 to 1.
    pub hold: f32,
    /// How far a feature has freed it from a lock, from 0 to 1.
    pub freedom: f32,
    /// From about −1 to 1, in patches of many sizes.
    pub noise: f32,
    /// Up to 3 mm, and unlike its neighbours'. Graded ground adds it, as an exact flat would be taken for a lake.
    pub grain_m: f32,
}

pub struct Canvas {
    pub cells: Raster<Cell>,
    /// The lakes that no river leaves, which are outlets.
    pub ponds: Raster<bool>,
    pub cell_m: f32,
    pub sea_m: f32,
    pub clashes: Vec<Clash>,
    key: u32,
    is_locked: bool,
}

impl Canvas {
    pub fn new(seed: u64, settings: &Settings, ground: &Raster<i32>) -> Self {
        let (key, (width, height)) = (random::key(seed, "features"), ground.size());
        let widest = width.max(height) as f64 / 5.0 / NOISE_STEP as f64;
        let noise = Raster::from_fn(width / NOISE_STEP + 2, height / NOISE_STEP + 2, |x, y| {
            let octave = |(times, gain): (f64, f64)| {
                gain * random::noise(key, x as f64 * times / widest, y as f64 * times / widest)
            };
            [(1.0, 0.9), (2.3, 0.65), (5.1, 0.35), (11.3, 0.15)].map(octave).iter().sum::<f64>()
        });
        let cells = Raster::from_fn(width, height, |x, y| Cell {
            height_m: fixed::to_metres(ground[(x, y)]) as f32,
            noise: noise
                .linear(x as f64 / NOISE_STEP as f64, y as f64 / NOISE_STEP as f64, |&it| it)
                .clamp(-1.0, 1.0) as f32,
            grain_m: 0.001 * (x % 2 + 2 * (y % 2)) as f32,
            ..Cell::default()
        });
        Self {
            cells,
            ponds: Raster::filled(width, height, false),
            cell_m: settings.region.cell_m as f32,
            sea_m: settings.region.sea_level_m as f32,
            clashes: Vec::new(),
            key,
            is_locked: settings.weather.locked,
        }
    }

    /// The region's longer side.
    pub fn side_m(&self) -> f32 {
        self.cells.width().max(self.cells.height()) as f32 * self.cell_m
    }

    /// A feature's points, in columns and rows.
    pub fn points(&self, feature: &Feature) -> Vec<Vec2> {
        feature.rounded_points().map(|point| (point / f64::from(self.cell_m) - 0.5).as_vec2()).collect()
    }

    /// A smooth line through a feature's points, with each piece's place among them. See [`curve`] for `wander`.
    pub fn curve(&self, feature: &Feature, is_closed: bool, wander: f32) -> Vec<(Vec2, f32)> {
        let piece = (self.side_m() / self.cell_m / 80.0).max(2.0);
        curve(&self.points(feature), is_closed, piece, (random::hash(self.key, feature.kind as u32), wander))
    }

    /// The ground's height at the nearest cell, or the sea's level where there is no data.
    pub fn height_m(&self, at: Vec2) -> f32 {
        let height_m = self.cells.clamped(at.x.round() as isize, at.y.round() as isize).height_m;
        if height_m.is_nan() { self.sea_m } else { height_m }
    }

    /// A feature's own width, or else a usual one, and at least a few cells.
    pub fn width_m(&self, feature: &Feature, usual_m: f32) -> f32 {
        (if feature.width_m > 0.0 { feature.width_m as f32 } else { usual_m }).max(2.0 * self.cell_m)
    }

    pub fn clash(&mut self, feature: usize, at: Vec2, message: &'static str) {
        let point: DVec2 = (at.as_dvec2() + 0.5) * f64::from(self.cell_m);
        self.clashes.push(Clash { feature, point, message });
    }

    pub fn field(&self, line: &[Vec3], is_closed: bool, reach_m: f32) -> Field {
        Field::new(line, is_closed, reach_m / self.cell_m, self.cells.size())
    }

    /// Calls `shape` with each cell within `reach_m` of a line or inside a closed one, its distance in metres, and the line's
    /// value there. Those cells are freed from any lock.
    pub fn along(
        &mut self,
        line: &Line,
        is_closed: bool,
        reach_m: f32,
        shape: impl Fn(&mut Cell, f32, f32) + Sync,
    ) {
        let (Field { window, cells }, cell_m, width) =
            (self.field(line, is_closed, reach_m), self.cell_m, self.cells.width());
        let rows = self.cells.cells_mut().par_chunks_mut(width).skip(window.y as usize).take(window.height);
        rows.enumerate().for_each(|(y, row)| {
            for (cell, &[away, value]) in row[window.x as usize..].iter_mut().zip(cells.row(y)) {
                if away * cell_m < 0.999 * reach_m {
                    shape(cell, away * cell_m, value);
                    cell.freedom = cell.freedom.max(1.0 - (away * cell_m).smoothstep(0.6 * reach_m, reach_m));
                }
            }
        });
    }

    /// The starting heights, and their protection. A cell that is wholly protected, or that no feature has moved, keeps its bits.
    pub fn finished(&self, ground: &Raster<i32>, given: Option<&Raster<f32>>) -> (Raster<i32>, Raster<f32>) {
        let ((width, height), most_m) = (ground.size(), LIMIT_M as f32 - 20.0);
        let given = |x, y| given.map_or(0.0, |map| map[(x, y)]);
        let heights = Raster::from_fn(width, height, |x, y| {
            let (old, old_m) = (ground[(x, y)], fixed::to_metres(ground[(x, y)]) as f32);
            let new_m = self.cells[(x, y)].height_m;
            let is_kept = old == NODATA || new_m == old_m || given(x, y) == 1.0 || new_m.is_nan();
            if is_kept {
                old
            } else {
                fixed::or_nodata(new_m.lerp(old_m, given(x, y)).clamp(-most_m, most_m).into())
            }
        });
        let protection = Raster::from_fn(width, height, |x, y| {
            let cell = self.cells[(x, y)];
            // Protection acts again in every pass, so a little goes a long way.
            let locked = f32::from(self.is_locked) * (1.0 - cell.freedom) * (1.0 - cell.freedom);
            cell.hold.max(locked).max(given(x, y)).clamp(0.0, 1.0)
        });
        (heights, protection)
    }
}
