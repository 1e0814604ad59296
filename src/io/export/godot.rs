//! Heights and holes for Godot's Terrain3D.
//!
//! Terrain3D stores square regions, and leaves at height 0 whatever part of one an image does not cover. So the
//! images are padded to whole regions, with ground that goes on from the edge and is marked as a hole.

use std::io::{self, Seek, Write};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use serde_json::json;

use super::Package;
use super::engines::{scale_within, with_scale};
use super::scene::{Grid, Samples};
use crate::Raster;
use crate::io::Output;

pub(super) const HEIGHTS: &str = "height.exr";
pub(super) const CONTROL: &str = "control.exr";

/// The importer reaches this many regions east and south of the origin.
const REGIONS_A_SIDE: usize = 16;

/// The least and the greatest `vertex_spacing`.
const SPACING: [f64; 2] = [0.25, 100.0];

/// The default `region_size`, or the least one with which an image fits.
fn region_size((width, height): (usize, usize)) -> usize {
    width.max(height).div_ceil(REGIONS_A_SIDE).next_power_of_two().max(256)
}

/// Samples along the longer side: every cell's, and more between them if cells are too wide for Terrain3D.
pub(super) fn default_side(natural: &Grid) -> usize {
    const MOST_ADDED: usize = 8192;
    let long = natural.size.0.max(natural.size.1);
    let finer = (long - 1) * (natural.cell_m / SPACING[1]).ceil() as usize + 1;
    if finer <= MOST_ADDED { finer } else { long }
}

/// A grid extended east and south to whole regions.
pub(super) fn padded(grid: Grid) -> Grid {
    let region = region_size(grid.size);
    Grid { size: (grid.size.0.next_multiple_of(region), grid.size.1.next_multiple_of(region)), ..grid }
}

pub(super) fn package<'a>(samples: &'a Samples, mut output: Output<'a>) -> Package<'a> {
    const AUTOSHADED: u32 = 1 << 0;
    const HOLE: u32 = 1 << 2;
    let cell_m = samples.grid.cell_m;
    let scale = scale_within(SPACING[0] / cell_m, SPACING[1] / cell_m);
    let importer = json!({
        "region_size": region_size(samples.grid.size),
        "vertex_spacing": cell_m * scale,
        "import_position": [0, 0],
        "import_scale": scale,
        "height_offset": 0.0,
    });
    let mut importer = with_scale(importer, scale);
    output = output.file(HEIGHTS, move |file| write(file, &extended(&samples.heights), |height| height));
    if samples.summary.nodata_cells > 0 {
        importer["control_file_name"] = CONTROL.into();
        // Terrain3D reads the bits of each float as flags.
        let flags =
            |height: f32| f32::from_bits(if height.is_nan() { AUTOSHADED | HOLE } else { AUTOSHADED });
        output = output.file(CONTROL, move |file| write(file, &samples.heights, flags));
    }
    Package { output, sidecar: samples.sidecar(Some(HEIGHTS)), importer }
}

/// Heights with each NaN replaced by the nearest height in its row, or else by the nearest row's.
fn extended(heights: &Raster<f32>) -> Raster<f32> {
    let (width, height) = heights.size();
    let rows =
        nearest(&Vec::from_iter((0..height).map(|y| heights.row(y).iter().any(|cell| !cell.is_nan()))));
    Raster::from_rows(width, height, |y, row| {
        let source = heights.row(rows[y]);
        let columns = nearest(&Vec::from_iter(source.iter().map(|cell| !cell.is_nan())));
        row.iter_mut().zip(columns).for_each(|(cell, x)| *cell = source[x]);
    })
}

/// For each place, the nearest one that is known.
fn nearest(is_known: &[bool]) -> Vec<usize> {
    let known = Vec::from_iter((0..is_known.len()).filter(|&at| is_known[at]));
    let mut index = 0;
    let find = |at: usize| {
        index += usize::from(
            known.get(index + 1).is_some_and(|next| next.abs_diff(at) < known[index].abs_diff(at)),
        );
        known[index]
    };
    (0..is_known.len()).map(find).collect()
}

fn write(file: impl Write + Seek, cells: &Raster<f32>, value: impl Fn(f32) -> f32 + Sync) -> io::Result<()> {
    let channels = SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from([value(cells[(x, y)]); 3]));
    // Deflating would take three times as long as the rest of the export.
    let image = Image::from_encoded_channels(cells.size(), Encoding::UNCOMPRESSED, channels);
    image.write().non_parallel().to_buffered(file).map_err(|error| match error {
        exr::error::Error::Io(error) => error,
        other => io::Error::other(other),
    })
}
