//! Putting a GeoTIFF on another grid than its scene's: that of another file, or one with north up.

use std::io::{self, Seek, Write};

use glam::{DAffine2, DVec2};

use super::scene::Anchor;
use super::target::Overlay;
use crate::error::refuse;
use crate::grid::Grid;
use crate::io::sidecar::Sidecar;
use crate::io::{Crs, Place, geotiff};
use crate::resample::resample_within;
use crate::{Raster, Result, raster};

const ELSEWHERE: &str = "the result does not lie on the grid of --like: give the file that it was made from, \
    with any --cell-unit that it was read with. A result made with --cell-m has no coordinates: give --size instead";

/// From a scene's samples to another north-up grid.
pub(super) struct Warp {
    to: Overlay,
    /// Where the samples lie, unless they are turned from north.
    from: Option<Place>,
    /// From the new grid's cells to the samples'.
    to_samples: DAffine2,
}

impl Warp {
    /// There is one for a given grid, and for turned samples: many tools ignore a GeoTIFF's rotation.
    pub fn new(anchor: &Anchor, grid: &Grid, like: Option<&Overlay>) -> Result<Option<Self>> {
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

    /// Some heights on the new grid, which a sidecar then describes.
    pub fn heights(
        &self,
        heights: &Raster<f32>,
        anchor: &Anchor,
        sidecar: &mut Sidecar,
    ) -> Result<Raster<f32>> {
        let heights = self.apply(heights, |height| height as f32);
        if heights.cells().iter().all(|height| height.is_nan()) {
            refuse!("{ELSEWHERE}");
        }
        ((sidecar.width, sidecar.height), sidecar.place) = (self.to.size, self.to.place.clone());
        sidecar.cell_m = self.to.place.step[0] / anchor.to_world.matrix2.row(0).length();
        Ok(heights)
    }

    /// Writes a picture on the new grid. Each pixel is the nearest one's, so that weights still sum to 255.
    pub fn write_picture(
        &self,
        file: impl Write + Seek,
        (width, height): (usize, usize),
        channels: usize,
        bytes: &[u8],
    ) -> io::Result<()> {
        const BAND_ROWS: usize = 64;
        let (size, black) = (self.to.size, [0; 4]);
        let pixel = |(y, x): (usize, usize)| {
            let at = (self.to_samples.transform_point2(DVec2::new(x as f64, y as f64)) + 0.5).floor();
            let is_inside = at.min_element() >= 0.0 && at.x < width as f64 && at.y < height as f64;
            &(if is_inside { &bytes[channels * (at.y as usize * width + at.x as usize)..] } else { &black })
                [..channels]
        };
        let band = |top: usize| {
            Ok(itertools::iproduct!(top..size.1.min(top + BAND_ROWS), 0..size.0)
                .flat_map(pixel)
                .copied()
                .collect())
        };
        geotiff::write_in_bands(
            file,
            size,
            channels,
            &self.to.place,
            BAND_ROWS,
            (0..size.1).step_by(BAND_ROWS).map(band),
        )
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
