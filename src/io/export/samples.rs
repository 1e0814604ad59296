//! A whole scene on one grid, for the targets that are not made a band at a time.

use std::sync::Mutex;

use glam::{DVec2, Vec2};
use rayon::prelude::*;

use super::scene::{Outline, Scene, block_side};
use crate::error::{Result, refuse};
use crate::grid::Grid;
use crate::io::Place;
use crate::io::import::Summary;
use crate::io::sidecar::Sidecar;
use crate::layers::props::Prop;
use crate::{Raster, Window};

pub(super) struct Samples {
    pub grid: Grid,
    /// NaN where there is no data.
    pub heights: Raster<f32>,
    pub looks: Raster<Look>,
    pub props: Vec<Prop>,
    pub summary: Summary,
}

/// How the ground looks at a sample.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub rise: Vec2,
    /// Those of [`Water`](crate::layers::detail::Water).
    pub water_depth_m: f32,
    pub water_share: u8,
    pub colour: [u8; 3],
}

impl Samples {
    pub fn new(outline: &Outline, scene: &dyn Scene, grid: Grid) -> Result<Self> {
        let ((width, height), whole, side) =
            (grid.size, Window::whole(grid.size), block_side(outline, &grid));
        let rasters =
            Mutex::new((Raster::filled(width, height, 0.0), Raster::filled(width, height, Look::default())));
        let props = whole.parts((side, side)).into_par_iter().map(|block| {
            let relief = scene.relief(&grid, block)?;
            let covered = scene.covered(&relief);
            let looks = Raster::from_fn(block.width, block.height, |x, y| {
                let (rise, water, colour) =
                    (relief.rises[(x, y)], relief.water[(x, y)], covered.colours[(x, y)]);
                Look { rise, water_depth_m: water.depth_m, water_share: water.share, colour }
            });
            let props = scene.props(&relief, &covered);
            let (all_heights, all_looks) = &mut *rasters.lock().expect("no holder panics");
            whole.paste(all_heights, block, &relief.heights_m);
            whole.paste(all_looks, block, &looks);
            Ok(props)
        });
        let props = props.collect::<Result<Vec<_>>>()?.concat();
        let (heights, looks) = rasters.into_inner().expect("no holder panics");
        Ok(Self { grid, summary: summary(&heights)?, heights, looks, props })
    }

    /// The height at a point, between samples.
    pub fn height_m(&self, point: DVec2) -> f64 {
        let at = (point - self.grid.first) / self.grid.cell_m;
        self.heights.linear(at.x, at.y, |&height| height.into())
    }

    pub fn sidecar(&self, outline: &Outline) -> Sidecar {
        sidecar(outline, &self.grid, [self.summary.min_m, self.summary.max_m])
    }
}

/// Sums up an export's heights, and refuses one that has none.
pub(super) fn summary(heights: &Raster<f32>) -> Result<Summary> {
    let summary = Summary::of(heights.cells().iter().map(|&height| height.into()));
    if summary.min_m.is_nan() {
        refuse!("no sample falls on data: leave out --crop, or give a larger --size");
    }
    Ok(summary)
}

/// What `import.json` says of a grid, before any heightmap is named.
pub(super) fn sidecar(outline: &Outline, grid: &Grid, [min_m, max_m]: [f64; 2]) -> Sidecar {
    Sidecar {
        heightmap: None,
        width: grid.size.0,
        height: grid.size.1,
        min_m,
        max_m,
        cell_m: grid.cell_m,
        south_row_first: false,
        has_holes: false,
        place: outline.anchor.place(grid).unwrap_or_else(|| Place::local(grid.cell_m, grid.size.1)),
    }
}
