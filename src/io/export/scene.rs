//! What the targets see of a region, board or stage. Points are in metres, `x` east and `y` south.

use glam::{DAffine2, DVec2};
use serde_json::Value;

use super::gltf::Model;
use super::samples::Samples;
use crate::grid::Grid;
use crate::io::board::SavedBoard;
use crate::io::{Crs, Place};
use crate::layers::cover::Covered;
use crate::layers::detail::{self, Relief};
use crate::layers::props::Prop;
use crate::{Raster, Result, Settings, Window};

/// What is known of a scene before any long work: enough to choose its grid and name its files.
pub(super) struct Outline<'a> {
    /// `region`, `board` or `stage`.
    pub subject: &'static str,
    pub seed: u64,
    pub settings: &'a Settings,
    /// The grid that shows all of it and loses nothing.
    pub grid: Grid,
    /// Samples along the longer side of its mesh, unless the user says.
    pub mesh_side: usize,
    pub anchor: Anchor,
    pub has_nodata: bool,
    /// The names of the masks that [`Scene::mask`] makes.
    pub masks: Vec<&'static str>,
}

pub(super) trait Scene: Sync {
    /// The ground and its water in a window of a grid. Beyond the scene there is no data.
    fn relief(&self, grid: &Grid, window: Window) -> Result<Relief>;

    fn covered(&self, relief: &Relief) -> Covered;

    /// One of its [own masks](Outline::masks).
    fn mask(&self, name: &str, relief: &Relief) -> Raster<u8>;

    /// The trees and boulders that stand on some ground.
    fn props(&self, relief: &Relief, covered: &Covered) -> Vec<Prop>;

    /// Heights that none of its ground passes.
    fn range_m(&self) -> [f64; 2];

    /// The depth of its deepest water.
    fn deepest_m(&self) -> f64;

    /// The most that its mesh may stray from the samples before what lies on the ground would sink into it.
    fn most_mesh_error_m(&self) -> f64 {
        f64::INFINITY
    }

    /// Adds its water, and what stands on the ground, to a model.
    fn furnish(&self, samples: &Samples, model: &mut Model);

    /// Its rivers and shores.
    fn waters(&self) -> Result<Vec<Feature>>;

    /// Its waters, and all else that it has as vectors.
    fn features(&self, samples: &Samples) -> Result<Vec<Feature>>;

    fn board(&self) -> Option<&SavedBoard> {
        None
    }
}

/// The side of the blocks in which a grid is sampled, so that each takes about as much of the scene's own grid.
pub(super) fn block_side(outline: &Outline, grid: &Grid) -> usize {
    ((detail::BLOCK as f64 * outline.grid.cell_m / grid.cell_m) as usize).clamp(16, 256)
}

/// Whether a point lies nearer to one of a window's samples than to any other of their grid.
pub(super) fn lies_in(grid: &Grid, window: Window, point: DVec2) -> bool {
    let at =
        ((point - grid.first) / grid.cell_m + 0.5).floor() - DVec2::new(window.x.into(), window.y.into());
    at.min_element() >= 0.0 && at.x < window.width as f64 && at.y < window.height as f64
}

/// A point, line or area, with its properties.
pub(super) struct Feature {
    pub geometry: Geometry,
    pub properties: Value,
}

pub(super) enum Geometry {
    Point(DVec2),
    Line(Vec<DVec2>),
    /// The corners of an outline, and then those of each hole in it.
    Area(Vec<Vec<DVec2>>),
}

/// From a scene's points to a coordinate system.
#[derive(Clone)]
pub(super) struct Anchor {
    pub to_world: DAffine2,
    pub crs: Option<Crs>,
}

impl Anchor {
    /// The anchor under which a grid has a place.
    pub fn new(grid: &Grid, place: &Place) -> Self {
        let scale = DVec2::new(place.step[0], -place.step[1]) / grid.cell_m;
        let to_world = DAffine2::from_scale_angle_translation(scale, 0.0, place.corner.into())
            * DAffine2::from_translation(-grid.bounds()[0]);
        Self { to_world, crs: place.crs.clone() }
    }

    /// A grid's place, unless the scene is turned from north.
    pub fn place(&self, grid: &Grid) -> Option<Place> {
        let [east, south] = [self.to_world.x_axis, self.to_world.y_axis].map(|axis| axis * grid.cell_m);
        let corner = self.to_world.transform_point2(grid.bounds()[0]).into();
        (east.y == 0.0 && east.x > 0.0).then(|| Place {
            corner,
            step: [east.x, -south.y],
            crs: self.crs.clone(),
        })
    }

    /// A point's coordinates, to about a millimetre in either kind of unit.
    pub fn locate(&self, point: DVec2) -> [f64; 2] {
        let precision = if self.to_world.matrix2.x_axis.length() < 0.01 { 1e8 } else { 1e3 };
        ((self.to_world.transform_point2(point) * precision).round() / precision).to_array()
    }
}
