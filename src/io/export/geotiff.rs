//! Heights and masks for GIS tools.

use glam::DVec2;
use serde_json::json;

use super::scene::{Anchor, Grid, Samples, Scene};
use super::{Package, masks};
use crate::io::import::Summary;
use crate::io::sidecar::Sidecar;
use crate::io::{Output, Place, geotiff};
use crate::layers::detail::Erode;
use crate::{Raster, Result, raster};

pub(super) fn package<'a>(
    scene: &dyn Scene,
    samples: &'a Samples,
    erode: &mut Erode,
    mut output: Output<'a>,
) -> Result<Package<'a>> {
    const NAME: &str = "height.tif";
    let (mut masks, white_deg) = masks::all(scene, samples, erode)?;
    let mut sidecar = samples.sidecar(Some(NAME));
    let anchor = scene.anchor();
    let mut turned_heights = None;
    if anchor.place(&samples.grid).is_none() {
        let upright = Upright::new(&anchor, &samples.grid)?;
        for (_, mask) in &mut masks {
            *mask = upright.warp(0, |at| (mask.linear(at.x, at.y, |&shade| shade.into()) + 0.5) as u8);
        }
        let heights =
            upright.warp(f32::NAN, |at| samples.heights.linear(at.x, at.y, |&height| height.into()) as f32);
        let Summary { min_m, max_m, .. } = Summary::of(heights.cells().iter().map(|&height| height.into()));
        let (width, height) = upright.size;
        sidecar = Sidecar { width, height, min_m, max_m, place: upright.place, ..sidecar };
        turned_heights = Some(heights);
    }

    for (name, mask) in masks {
        let place = sidecar.place.clone();
        output = output
            .file(&format!("{name}.tif"), move |file| geotiff::write(file, &mask, &place, |&shade| shade));
    }
    let place = sidecar.place.clone();
    let output = output.file(NAME, move |file| {
        geotiff::write(file, turned_heights.as_ref().unwrap_or(&samples.heights), &place, |&height| height)
    });
    Ok(Package { output, sidecar, importer: json!({ "slope_white_deg": white_deg }) })
}

/// The north-up grid round a turned one. Many tools ignore a GeoTIFF's rotation, so none is written.
struct Upright {
    place: Place,
    size: (usize, usize),
    /// From its cells to the turned grid's.
    to_turned: glam::DAffine2,
    turned_size: DVec2,
}

impl Upright {
    fn new(anchor: &Anchor, grid: &Grid) -> Result<Self> {
        let [first, last] = grid.bounds();
        let corners = [first, first.with_x(last.x), last, first.with_y(last.y)]
            .map(|at| anchor.to_world.transform_point2(at));
        let low = corners.into_iter().fold(DVec2::INFINITY, DVec2::min);
        let high = corners.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max);
        let matrix = anchor.to_world.matrix2;
        let step = DVec2::new(matrix.row(0).length(), matrix.row(1).length()) * grid.cell_m;
        let cells = ((high - low) / step).ceil();
        let size = (cells.x as usize, cells.y as usize);
        raster::check_size(size.0, size.1)?;
        let place = Place { corner: [low.x, high.y], step: step.into(), crs: anchor.crs.clone() };
        let own = Anchor::new(&Grid { first: DVec2::ZERO, cell_m: 1.0, size }, &place);
        let to_cells = glam::DAffine2::from_scale(DVec2::splat(grid.cell_m.recip()))
            * glam::DAffine2::from_translation(-grid.first);
        let to_turned = to_cells * anchor.to_world.inverse() * own.to_world;
        Ok(Self { place, size, to_turned, turned_size: (last - first) / grid.cell_m })
    }

    fn warp<T: Copy + Default + Send + Sync>(
        &self,
        outside: T,
        sample: impl Fn(DVec2) -> T + Sync,
    ) -> Raster<T> {
        Raster::from_fn(self.size.0, self.size.1, |x, y| {
            let at = self.to_turned.transform_point2(DVec2::new(x as f64, y as f64));
            let inside = at.min_element() >= -0.5 && (at + 0.5).cmple(self.turned_size).all();
            if inside { sample(at) } else { outside }
        })
    }
}
