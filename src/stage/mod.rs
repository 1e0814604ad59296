//! Corridor-first stages: a flock can always be driven from one pen to the other.
//!
//! The [`Corridor`] is drawn first. Ridges, water, woods and rocks are placed round it, and its
//! ground is set last, so nothing is checked and tried again.
//!
//! ```
//! use quell::stage::{Archetype, Plan, Stage};
//!
//! let stage = Stage::build(&Plan::campaign(7, 8), &quell::Settings::default())?;
//! assert_eq!(stage.plan.archetype, Archetype::Pass);
//! assert!(stage.ford.is_some());
//! # Ok::<(), quell::Error>(())
//! ```

mod bed;
mod campaign;
mod clearance;
mod corridor;
mod curves;
mod design;
mod land;
mod maze;
mod route;
mod scatter;
mod water;
mod waves;
mod weather;

pub use campaign::{Archetype, BLOCK, FORD_STAGE, JOURNEY, Plan};
pub use corridor::{Corridor, Gateway};
pub use scatter::{Obstacle, ObstacleKind};

use std::ops::Range;

use rayon::prelude::*;

use self::{bed::Bed, design::Design, route::Route};
use crate::error::Result;
use crate::{Raster, Settings, fixed, raster};

/// The height of all water. Ground at or below it is wet.
pub const WATER_LEVEL_M: f64 = 0.0;

/// A position in metres: column and row of [`Stage::heights`], times the cell. `y` runs south.
pub type Point = [f64; 2];

/// A finished stage.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// Which stage it is.
    pub plan: Plan,
    /// The knobs that it was built with. Its cell, flock width and slope limit are in `stage`.
    pub settings: Settings,
    /// The ground, lake beds included, in [`fixed`] units. It is square.
    pub heights: Raster<i32>,
    /// The centre of the pen that the flock leaves.
    pub start: Point,
    /// The centre of the pen that the flock must reach.
    pub goal: Point,
    /// The radius of both pens. They are level and clear.
    pub pen_radius_m: f64,
    /// The centre of the causeway, on a coast stage.
    pub ford: Option<Point>,
    /// The safe lane from `start` to `goal`.
    pub corridor: Corridor,
    /// Trees and rocks.
    pub obstacles: Vec<Obstacle>,
}

impl Stage {
    /// Builds a stage, or refuses knobs with which the flock might not get through.
    pub fn build(plan: &Plan, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        plan.check()?;
        let knobs = &settings.stage;
        let route = Route::new(plan, knobs)?;
        let least_bytes_a_cell = if knobs.weathering > 0.0 { 48 } else { 16 };
        raster::check_memory((route.cells, route.cells), least_bytes_a_cell)?;
        let design = Design::new(plan);
        let corridor = Corridor::new(&route, &design);
        let clearance = corridor.clearance(&route, design.reach());
        let sketch = Sketch { plan, knobs, route: &route, design: &design, clearance: &clearance };

        let mut heights = land::raise(&sketch);
        let bed = Bed::new(&sketch, &heights);
        water::carve(&sketch, &mut heights);
        if knobs.weathering > 0.0 {
            weather::erode(&sketch, &mut heights)?;
        }
        bed.set(&mut heights);

        Ok(Self {
            plan: *plan,
            settings: settings.clone(),
            start: route.to_map(design.start()).into(),
            goal: route.to_map(design.goal()).into(),
            pen_radius_m: route.pen_radius_m,
            ford: design.river.map(|river| route.to_map(river.ford).into()),
            obstacles: scatter::obstacles(&sketch, &corridor, &heights),
            corridor,
            heights: heights.map(|&metres| to_fixed(metres)),
        })
    }

    /// The side of one cell of [`Self::heights`].
    pub fn cell_m(&self) -> f64 {
        self.settings.stage.cell
    }

    /// The distance from the first column to the last, and from the first row to the last.
    pub fn side_m(&self) -> f64 {
        (self.heights.width() - 1) as f64 * self.cell_m()
    }

    /// The height of the ground at a position.
    pub fn height_m(&self, [x, y]: Point) -> f64 {
        self.heights.linear(x / self.cell_m(), y / self.cell_m(), |&height| fixed::to_metres(height))
    }
}

/// What is decided before the ground is: each step that shapes it reads this.
struct Sketch<'a> {
    plan: &'a Plan,
    knobs: &'a crate::settings::Stage,
    route: &'a Route,
    design: &'a Design,
    /// Metres from each cell to the ground that is set for the corridor and pens: 0 on it.
    clearance: &'a Raster<f32>,
}

/// Changes some rows of a raster, on all cores.
fn each_row<T: Send>(raster: &mut Raster<T>, rows: Range<usize>, change: impl Fn(usize, &mut [T]) + Sync) {
    const CELLS_A_TASK: usize = 1 << 13;
    let width = raster.width();
    let numbered = raster.cells_mut()[rows.start * width..rows.end * width].par_chunks_mut(width).zip(rows);
    numbered.with_min_len(CELLS_A_TASK.div_ceil(width)).for_each(|(row, y)| change(y, row));
}

/// Rounds toward zero. The knobs' ranges keep every height far inside the fixed-point range.
fn to_fixed(metres: f64) -> i32 {
    (metres * f64::from(fixed::UNITS_PER_M)) as i32
}

/// The slope at a cell, from its four neighbours.
#[inline]
pub(crate) fn slope(heights: &Raster<f64>, x: usize, y: usize, cell_m: f64) -> f64 {
    let at = |dx, dy| heights.clamped(x as isize + dx, y as isize + dy);
    glam::dvec2(at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)).length() / (2.0 * cell_m)
}
