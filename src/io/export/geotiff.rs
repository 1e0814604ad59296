//! Heights and masks for GIS tools.

use glam::{DAffine2, DVec2};
use serde_json::json;

use super::scene::{Anchor, Grid, Samples, Scene};
use super::target::Overlay;
use super::{Package, masks};
use crate::error::refuse;
use crate::io::import::Summary;
use crate::io::resample::resample_within;
use crate::io::sidecar::Sidecar;
use crate::io::{Crs, Output, Place, geotiff};
use crate::layers::detail::Erode;
use crate::{Raster, Result, raster};

pub(super) const HEIGHTS: &str = "height.tif";

pub(super) fn package<'a>(
    scene: &dyn Scene,
    samples: &'a Samples,
    like: Option<&Overlay>,
    erode: &mut Erode,
    mut output: Output<'a>,
) -> Result<Package<'a>> {
    let mut masks = masks::all(scene, samples, erode)?;
    let mut sidecar = samples.sidecar(Some(HEIGHTS));
    let mut warped_heights = None;
    if let Some(warp) = Warp::new(&scene.anchor(), &samples.grid, like)? {
        for (_, mask) in &mut masks {
            *mask = warp.apply(mask, |shade| (shade + 0.5) as u8);
        }
        let heights = warp.apply(&samples.heights, |height| height as f32);
        let Summary { min_m, max_m, .. } = Summary::of(heights.cells().iter().map(|&height| height.into()));
        if min_m.is_nan() {
            refuse!("{ELSEWHERE}");
        }
        let Overlay { size: (width, height), place } = warp.to;
        let cell_m = place.step[0] / scene.anchor().to_world.matrix2.row(0).length();
        sidecar = Sidecar { width, height, min_m, max_m, cell_m, place, ..sidecar };
        warped_heights = Some(heights);
    }

    for (name, mask) in masks {
        let place = sidecar.place.clone();
        output = output
            .file(&format!("{name}.tif"), move |file| geotiff::write(file, &mask, &place, |&shade| shade));
    }
    let place = sidecar.place.clone();
    let output = output.file(HEIGHTS, move |file| {
        geotiff::write(file, warped_heights.as_ref().unwrap_or(&samples.heights), &place, |&height| height)
    });
    Ok(Package { output, sidecar, importer: json!({ "slope_white_deg": masks::SLOPE_WHITE_DEG }) })
}

const ELSEWHERE: &str = "the result does not lie on the grid of --like: give the file that it was made from, \
    with any --cell-unit that it was read with. A result made with --cell-m has no coordinates: give --size instead";

/// From a scene's samples to another north-up grid.
struct Warp {
    to: Overlay,
    /// Where the samples lie, unless they are turned from north.
    from: Option<Place>,
    /// From the new grid's cells to the samples'.
    to_samples: DAffine2,
}

impl Warp {
    /// There is one for a given grid, and for turned samples: many tools ignore a GeoTIFF's rotation.
    fn new(anchor: &Anchor, grid: &Grid, like: Option<&Overlay>) -> Result<Option<Self>> {
        let from = anchor.place(grid);
        let to = match like {
            Some(like) if !Crs::may_match(&like.place.crs, &anchor.crs) => refuse!("{ELSEWHERE}"),
            Some(like) => Overlay { place: Place { crs: anchor.crs.clone(), ..like.place.clone() }, ..*like },
            None if from.is_some() => return Ok(None),
            None => upright(anchor, grid)?,
        };
        let own = Anchor::new(&Grid { first: DVec2::ZERO, cell_m: 1.0, size: to.size }, &to.place);
        let to_cells =
            DAffine2::from_scale(DVec2::splat(grid.cell_m.recip())) * DAffine2::from_translation(-grid.first);
        Ok(Some(Self { to, from, to_samples: to_cells * anchor.to_world.inverse() * own.to_world }))
    }

    /// `store` is given NaN outside the samples.
    fn apply<T>(&self, cells: &Raster<T>, store: impl Fn(f64) -> T + Sync) -> Raster<T>
    where
        T: Copy + Default + Send + Sync + Into<f64>,
    {
        let (Overlay { size, place }, value) = (&self.to, |&cell: &T| cell.into());
        if let Some(from) = &self.from {
            return resample_within(cells, &from.frame_of(place, *size), value, store);
        }
        let end = DVec2::new(cells.width() as f64, cells.height() as f64) - 0.5;
        Raster::from_fn(size.0, size.1, |x, y| {
            let at = self.to_samples.transform_point2(DVec2::new(x as f64, y as f64));
            let inside = at.min_element() >= -0.5 && at.cmple(end).all();
            store(if inside { cells.linear(at.x, at.y, value) } else { f64::NAN })
        })
    }
}

/// The north-up grid round a turned one.
fn upright(anchor: &Anchor, grid: &Grid) -> Result<Overlay> {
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
    Ok(Overlay { size, place: Place { corner: [low.x, high.y], step: step.into(), crs: anchor.crs.clone() } })
}
