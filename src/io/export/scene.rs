//! What the targets see of a region, board or stage. Points are in metres, `x` east and `y` south.

use glam::{DAffine2, DVec2, Vec2};
use serde_json::Value;

use super::gltf::Model;
use super::masks::Masks;
use crate::error::{Result, refuse};
use crate::io::board::SavedBoard;
use crate::io::canvas::Colour;
use crate::io::import::Summary;
use crate::io::resample::{Frame, resample};
use crate::io::sidecar::Sidecar;
use crate::io::{Crs, Place};
use crate::layers::detail::Erode;
use crate::{Raster, Settings, fixed};

pub(super) trait Scene: Sync {
    /// What it is, with its seed and settings.
    fn identity(&self) -> (&'static str, u64, &Settings);

    /// The grid that shows all of it and loses nothing.
    fn grid(&self) -> Grid;

    /// Vertices along the longer side of its mesh, unless the user says.
    fn mesh_side(&self) -> usize {
        let (width, height) = self.grid().size;
        width.max(height).min(2049)
    }

    fn anchor(&self) -> Anchor;

    fn has_nodata(&self) -> bool {
        false
    }

    /// Heights in metres, NaN where there is no data.
    fn heights(&self, grid: &Grid) -> Raster<f32>;

    /// The names of [`Self::masks`], which take long to make.
    fn mask_names(&self) -> Vec<&'static str>;

    /// Every mask but those that follow from the samples alone.
    fn masks(&self, grid: &Grid, erode: &mut Erode) -> Result<Masks>;

    /// The ground's unlit colours.
    fn colours(&self, samples: &Samples) -> Raster<Colour>;

    /// Adds what stands on the ground to a model.
    fn furnish(&self, samples: &Samples, model: &mut Model);

    fn features(&self) -> Vec<Feature>;

    fn board(&self) -> Option<&SavedBoard> {
        None
    }
}

/// A point, line or outline, with its properties.
pub(super) struct Feature {
    pub geometry: Geometry,
    pub properties: Value,
}

pub(super) enum Geometry {
    Point(DVec2),
    Line(Vec<DVec2>),
    Outline(Vec<DVec2>),
}

/// Evenly spaced points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    /// The north-western point.
    pub first: DVec2,
    pub cell_m: f64,
    pub size: (usize, usize),
}

impl Grid {
    pub fn point(&self, x: usize, y: usize) -> DVec2 {
        self.first + DVec2::new(x as f64, y as f64) * self.cell_m
    }

    /// The outer north-west and south-east corners of the cells round its points.
    pub fn bounds(&self) -> [DVec2; 2] {
        [self.first, self.point(self.size.0, self.size.1)].map(|point| point - 0.5 * self.cell_m)
    }

    fn extent(&self) -> DVec2 {
        self.point(self.size.0 - 1, self.size.1 - 1) - self.first
    }

    /// The same ground with `long` points from end to end of its longer side.
    pub fn resized(&self, long: usize) -> Self {
        if long == self.size.0.max(self.size.1) {
            return *self;
        }
        let cell_m = self.extent().max_element() / (long - 1) as f64;
        let steps = (self.extent() / cell_m + 1e-6).floor().max(DVec2::ONE);
        Self { first: self.first, cell_m, size: (steps.x as usize + 1, steps.y as usize + 1) }
    }

    /// A grid of a size that spans one side, and is centred on the other: beyond its ends, or if `crop` within.
    pub fn fitted(&self, size: (usize, usize), crop: bool) -> Self {
        let steps = DVec2::new((size.0 - 1) as f64, (size.1 - 1) as f64);
        let cells_m = self.extent() / steps;
        let cell_m = if crop { cells_m.min_element() } else { cells_m.max_element() };
        // A whole number of steps puts points on the old ones wherever the spacing allows.
        let shift = (0.5 * (self.extent() / cell_m - steps)).round() * cell_m;
        Self { first: self.first + shift, cell_m, size }
    }

    /// Samples a raster that lies on another grid.
    pub fn resample<T: Sync, U: Clone + Default + Send>(
        &self,
        (cells, from): (&Raster<T>, &Grid),
        value: impl Fn(&T) -> f64 + Sync,
        store: impl Fn(f64) -> U + Sync,
    ) -> Raster<U> {
        if self == from {
            return Raster::from_fn(self.size.0, self.size.1, |x, y| store(value(&cells[(x, y)])));
        }
        let corner = (self.bounds()[0] - from.bounds()[0]) / from.cell_m;
        resample(
            cells,
            &Frame { size: self.size, corner, step: DVec2::splat(self.cell_m / from.cell_m) },
            value,
            store,
        )
    }

    /// Samples fixed-point heights that lie on another grid.
    pub fn heights(&self, source: (&Raster<i32>, &Grid)) -> Raster<f32> {
        self.resample(source, |&height| fixed::to_metres(height), |metres| metres as f32)
    }

    /// The value at every point.
    pub fn sample<T: Clone + Default + Send>(&self, value: impl Fn(DVec2) -> T + Sync) -> Raster<T> {
        Raster::from_fn(self.size.0, self.size.1, |x, y| value(self.point(x, y)))
    }
}

/// From a scene's points to a coordinate system.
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
}

/// A scene's heights on a target's grid.
pub(super) struct Samples {
    pub grid: Grid,
    /// NaN where there is no data, and in any padding.
    pub heights: Raster<f32>,
    pub summary: Summary,
    pub place: Place,
}

impl Samples {
    pub fn new(scene: &dyn Scene, grid: Grid) -> Result<Self> {
        let mut heights = scene.heights(&grid);
        let [low, high] = scene.grid().bounds().map(|corner| ((corner - grid.first) / grid.cell_m).ceil());
        for (y, row) in heights.cells_mut().chunks_mut(grid.size.0).enumerate() {
            let inside = (low.y..high.y).contains(&(y as f64));
            let columns = if inside { low.x as usize..row.len().min(high.x as usize) } else { 0..0 };
            row[..columns.start].fill(f32::NAN);
            row[columns.end..].fill(f32::NAN);
        }
        let summary = Summary::of(heights.cells().iter().map(|&height| height.into()));
        if summary.min_m.is_nan() {
            refuse!("no sample falls on data: leave out --crop, or give a larger --size");
        }
        let place = scene.anchor().place(&grid).unwrap_or_else(|| Place::local(grid.cell_m, grid.size.1));
        Ok(Self { grid, heights, summary, place })
    }

    /// The height at a point, between samples.
    pub fn height_m(&self, point: DVec2) -> f64 {
        let at = (point - self.grid.first) / self.grid.cell_m;
        self.heights.linear(at.x, at.y, |&height| height.into())
    }

    /// The rise in a metre eastward and southward. Beside nodata or the border it looks one way only.
    #[inline]
    pub fn gradient(&self, x: usize, y: usize) -> Vec2 {
        let at = |dx, dy| *self.heights.get(x as isize + dx, y as isize + dy).unwrap_or(&f32::NAN);
        self.gradient_among(at(0, 0), [at(-1, 0), at(1, 0)], [at(0, -1), at(0, 1)])
    }

    /// `value(gradient)` at every sample, in a loop that runs in vector lanes.
    pub fn map_gradients<T: Clone + Default + Send>(&self, value: impl Fn(Vec2) -> T + Sync) -> Raster<T> {
        let (width, height) = self.grid.size;
        let beyond = vec![f32::NAN; width];
        Raster::from_rows(width, height, |y, row| {
            let line = |y: usize| if y < height { self.heights.row(y) } else { &beyond[..width] };
            let (north, here, south) = (line(y.wrapping_sub(1)), line(y), line(y + 1));
            let inner = row[1..].iter_mut().zip(here.array_windows()).zip(north[1..].iter().zip(&south[1..]));
            for ((cell, &[west, here, east]), (&north, &south)) in inner {
                *cell = value(self.gradient_among(here, [west, east], [north, south]));
            }
            for x in [0, width - 1] {
                row[x] = value(self.gradient(x, y));
            }
        })
    }

    #[inline(always)]
    fn gradient_among(&self, here: f32, along_row: [f32; 2], along_column: [f32; 2]) -> Vec2 {
        let or = |rise: f32, other: f32| if rise.is_nan() { other } else { rise };
        let rise =
            |[before, after]: [f32; 2]| or(0.5 * (after - before), or(after - here, or(here - before, 0.0)));
        Vec2::new(rise(along_row), rise(along_column)) * (self.grid.cell_m as f32).recip()
    }

    /// What `import.json` says of these samples, stored in a file of some name.
    pub fn sidecar(&self, heightmap: Option<&str>) -> Sidecar {
        Sidecar {
            heightmap: heightmap.map(String::from),
            width: self.grid.size.0,
            height: self.grid.size.1,
            min_m: self.summary.min_m,
            max_m: self.summary.max_m,
            cell_m: self.grid.cell_m,
            south_row_first: false,
            has_holes: false,
            place: self.place.clone(),
        }
    }
}
