//! Heights, textures and holes for Godot's Terrain3D.
//!
//! Terrain3D stores square regions, and leaves at height 0 whatever part of one an image does not cover. So the
//! images are padded to whole regions, with ground that goes on from the edge and is marked as a hole.

use std::io::{self, Seek, Write};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use serde_json::{Value, json};

use super::engines::{scale_within, with_scale};
use crate::Raster;
use crate::error::{Result, refuse};
use crate::grid::Grid;
use crate::io::sidecar::Sidecar;
use crate::layers::cover::Layer;

pub(super) const CONTROL: &str = "control.exr";

/// The importer reaches this many regions each way from the origin.
const REGIONS_A_SIDE: usize = 16;

/// The least and the greatest `vertex_spacing`.
const SPACING: [f64; 2] = [0.25, 100.0];

/// The least and the greatest `region_size`, and its default.
const REGION_SIZES: [usize; 2] = [64, 2048];
const USUAL_REGION: usize = 256;

/// The default `region_size`, or a smaller one for small tiles, or else the least with which an image fits east and south
/// of the origin. With the greatest, it may reach west and north too.
fn region_size((width, height): (usize, usize), tiles: Option<usize>) -> usize {
    let long = width.max(height);
    let usual = tiles.map_or(USUAL_REGION, |count| {
        long.div_ceil(count).next_power_of_two().clamp(REGION_SIZES[0], USUAL_REGION)
    });
    long.div_ceil(REGIONS_A_SIDE).next_power_of_two().clamp(usual, REGION_SIZES[1])
}

/// Samples along the longer side: every cell's, and more between them if cells are too wide for Terrain3D.
pub(super) fn default_side(natural: &Grid) -> usize {
    const MOST_ADDED: usize = 8192;
    let long = natural.size.0.max(natural.size.1);
    let finer = (long - 1) * (natural.cell_m / SPACING[1]).ceil() as usize + 1;
    if finer <= MOST_ADDED { finer } else { long }
}

/// A grid extended east and south, so that it or each of its tiles is whole regions.
pub(super) fn padded(grid: Grid, tiles: Option<usize>) -> Result<Grid> {
    let pad = |region: usize| {
        [grid.size.0, grid.size.1].map(|side| side.next_multiple_of(region * tiles.unwrap_or(1))).into()
    };
    // Padding may make the image need larger regions, and those more padding.
    let mut size = grid.size;
    while size != pad(region_size(size, tiles)) {
        size = pad(region_size(size, tiles));
    }
    let most = 2 * REGIONS_A_SIDE * REGION_SIZES[1];
    if size.0.max(size.1) > most {
        refuse!(
            "Terrain3D holds at most {most} samples a side, but this would be {}x{}: give less --detail",
            size.0,
            size.1
        );
    }
    Ok(Grid { size, ..grid })
}

pub(super) fn importer(sidecar: &Sidecar, tiles: Option<usize>) -> Value {
    let scale = scale_within(SPACING[0] / sidecar.cell_m, SPACING[1] / sidecar.cell_m);
    let region = region_size((sidecar.width, sidecar.height), tiles);
    let first =
        [sidecar.width, sidecar.height].map(|side| -(side.saturating_sub(REGIONS_A_SIDE * region) as i64));
    let importer = json!({
        "region_size": region,
        "vertex_spacing": sidecar.cell_m * scale,
        "import_position": first,
        "import_scale": scale,
        "height_offset": 0.0,
    });
    with_scale(importer, scale)
}

/// A sample's word in the control map: its two heaviest layers as the base texture and the overlay, their blend, and any hole.
pub(super) fn control(weights: [u8; Layer::ALL.len()], is_hole: bool) -> u32 {
    let (mut base, mut overlay) = ((0, 0), (0, 0));
    for layer in weights.map(u32::from).into_iter().zip(0_u32..) {
        (base, overlay) = (base.max(layer), overlay.max(base.min(layer)));
    }
    let (overlay, blend) =
        (if overlay.0 == 0 { base.1 } else { overlay.1 }, 255 * overlay.0 / (base.0 + overlay.0).max(1));
    base.1 << 27 | overlay << 22 | blend << 14 | u32::from(is_hole) << 2
}

/// Terrain3D reads the bits of each float as flags.
pub(super) fn write_control(file: impl Write + Seek, size: (usize, usize), words: &[u8]) -> io::Result<()> {
    let words = words.as_chunks().0;
    write(file, size, |x, y| f32::from_le_bytes(words[y * size.0 + x]))
}

/// A tile that is all padding lies at `low_m`.
pub(super) fn write_heights(file: impl Write + Seek, heights: &Raster<f32>, low_m: f32) -> io::Result<()> {
    if heights.cells().iter().all(|height| height.is_nan()) {
        return write(file, heights.size(), |_, _| low_m);
    }
    let heights = extended(heights);
    write(file, heights.size(), |x, y| heights[(x, y)])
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

fn write(
    file: impl Write + Seek,
    size: (usize, usize),
    value: impl Fn(usize, usize) -> f32 + Sync,
) -> io::Result<()> {
    let channels = SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from([value(x, y); 3]));
    // Deflating would take three times as long as the rest of the export.
    let image = Image::from_encoded_channels(size, Encoding::UNCOMPRESSED, channels);
    image.write().non_parallel().to_buffered(file).map_err(|error| match error {
        exr::error::Error::Io(error) => error,
        other => io::Error::other(other),
    })
}
