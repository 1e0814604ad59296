//! Each target's heightmap, and the numbers to type into its importer. Terrain3D's are in `godot`.

use std::io::{self, Seek, Write};

use serde_json::{Value, json};

use super::{Target, godot};
use crate::io::image::write_png_in_bands;
use crate::io::sidecar::Sidecar;
use crate::io::{Place, geotiff};
use crate::{Raster, Window};

/// Heights as 16-bit numbers, from 0 at the lowest to 65535 at the highest.
struct Steps {
    low_m: f64,
    /// The height of 65536 steps, which is what the engines are told.
    full_m: f64,
}

impl Steps {
    fn new(sidecar: &Sidecar) -> Self {
        let span_m = sidecar.max_m - sidecar.min_m;
        // An engine cannot take a scale of 0, and level ground is all step 0 at any scale.
        Self { low_m: sidecar.min_m, full_m: if span_m > 0.0 { span_m * 65536.0 / 65535.0 } else { 1.0 } }
    }

    /// No data is 0.
    fn of(&self, height_m: f32) -> u16 {
        ((f64::from(height_m) - self.low_m) * (65536.0 / self.full_m) + 0.5) as u16
    }
}

/// The ending of a target's heightmap.
pub(super) fn ending(target: Target) -> &'static str {
    match target {
        Target::Godot => "exr",
        Target::Geotiff => "tif",
        Target::Unity | Target::Raw => "raw",
        _ => "png",
    }
}

/// Writes a target's heightmap, of a whole export or of one tile of it.
pub(super) fn write(
    target: Target,
    file: &mut (impl Write + Seek),
    heights: &Raster<f32>,
    sidecar: &Sidecar,
    place: &Place,
) -> io::Result<()> {
    let steps = Steps::new(sidecar);
    let row = |y: usize, to_bytes: fn(u16) -> [u8; 2]| {
        let row = heights.row(if sidecar.south_row_first { heights.height() - 1 - y } else { y });
        Vec::from_iter(row.iter().map(|&height| to_bytes(steps.of(height)))).into_flattened()
    };
    match target {
        Target::Godot => godot::write_heights(file, heights, sidecar.min_m as f32),
        Target::Geotiff => geotiff::write(file, heights, place, |&height| height),
        Target::Unity | Target::Raw => {
            (0..heights.height()).try_for_each(|y| file.write_all(&row(y, u16::to_le_bytes)))
        }
        _ => write_png_in_bands(
            file,
            heights.size(),
            1,
            16,
            (0..heights.height()).map(|y| Ok(row(y, u16::to_be_bytes))),
        ),
    }
}

/// The power of two from `least` to `most` that is nearest to 1: the engine's units in a metre.
pub(super) fn scale_within(least: f64, most: f64) -> f64 {
    1.0_f64.max(least.log2().ceil().exp2()).min(most.log2().floor().exp2())
}

/// An importer's numbers, with the scale of the terrain if it had to be made a model of the real one.
pub(super) fn with_scale(mut importer: Value, units_per_m: f64) -> Value {
    if units_per_m != 1.0 {
        importer["units_per_m"] = units_per_m.into();
    }
    importer
}

/// The numbers for each of some tiles along a side, or for the one heightmap. Each has `side` columns.
pub(super) fn importer(target: Target, sidecar: &Sidecar, side: usize, tiles: Option<usize>) -> Value {
    let steps = Steps::new(sidecar);
    match target {
        Target::Unreal => json!({
            "scale_x": 100.0 * sidecar.cell_m,
            "scale_y": 100.0 * sidecar.cell_m,
            "scale_z": steps.full_m * 100.0 / 512.0,
            "location_z": 100.0 * (steps.low_m + 0.5 * steps.full_m),
        }),
        Target::Unity => unity_importer(side, sidecar.cell_m, &steps),
        Target::Godot => godot::importer(sidecar, tiles),
        Target::Geotiff => json!({}),
        _ => json!({ "black_m": sidecar.min_m, "white_m": sidecar.max_m }),
    }
}

/// Where to put one tile, given the numbers that all share.
pub(super) fn tile_importer(target: Target, sidecar: &Sidecar, importer: &Value, tile: Window) -> Value {
    let cell = sidecar.cell_m * importer["units_per_m"].as_f64().unwrap_or(1.0);
    let [east, south] = [tile.x, tile.y].map(|samples| f64::from(samples) * cell);
    match target {
        Target::Unreal => json!({ "location_x": 100.0 * east, "location_y": 100.0 * south }),
        Target::Unity => {
            json!({ "position_x": east, "position_z": (sidecar.height - tile.y as usize - tile.height) as f64 * cell })
        }
        Target::Godot => {
            let first = |axis: usize| importer["import_position"][axis].as_i64().unwrap_or_default();
            json!({ "import_position": [first(0) + i64::from(tile.x), first(1) + i64::from(tile.y)] })
        }
        _ => json!({}),
    }
}

fn unity_importer(side: usize, cell_m: f64, steps: &Steps) -> Value {
    /// Unity's editor clamps a terrain's width and height to these.
    const MOST: [f64; 2] = [100_000.0, 10_000.0];
    let side_m = (side - 1) as f64 * cell_m;
    let scale = scale_within(0.0, (MOST[0] / side_m).min(MOST[1] / steps.full_m));
    let size = [side_m, steps.full_m, side_m].map(|metres| metres * scale);
    let importer = json!({
        "depth": 16,
        "resolution": side,
        "byte_order": "Windows",
        "flip_vertically": false,
        "terrain_size": size,
        "position_y": steps.low_m * scale,
    });
    with_scale(importer, scale)
}
