//! Heightmaps for engines, as pictures with masks beside them. Terrain3D's is in `godot`.

use std::io::Write;

use serde_json::{Value, json};

use super::scene::{Samples, Scene};
use super::{Package, Target, godot, masks};
use crate::Result;
use crate::io::Output;
use crate::io::image::{ColorType, write_png};
use crate::io::sidecar::Sidecar;
use crate::layers::detail::Erode;

pub(super) const NORMALS: &str = "normals.png";

/// Heights as 16-bit numbers, from 0 at the lowest to 65535 at the highest.
struct Steps {
    low_m: f64,
    /// The height of 65536 steps, which is what the engines are told.
    full_m: f64,
}

impl Steps {
    fn new(samples: &Samples) -> Self {
        let span_m = samples.summary.max_m - samples.summary.min_m;
        // An engine cannot take a scale of 0, and level ground is all step 0 at any scale.
        Self {
            low_m: samples.summary.min_m,
            full_m: if span_m > 0.0 { span_m * 65536.0 / 65535.0 } else { 1.0 },
        }
    }

    /// No data is 0.
    fn of(&self, height_m: f32) -> u16 {
        ((f64::from(height_m) - self.low_m) * (65536.0 / self.full_m) + 0.5) as u16
    }
}

/// The name of an engine's heightmap.
pub(super) fn heightmap(engine: Target) -> &'static str {
    match engine {
        Target::Godot => godot::HEIGHTS,
        Target::Unity | Target::Raw => "height.raw",
        _ => "height.png",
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

fn unreal_importer(samples: &Samples, steps: &Steps) -> Value {
    let cell_cm = 100.0 * samples.grid.cell_m;
    json!({
        "scale_x": cell_cm,
        "scale_y": cell_cm,
        "scale_z": steps.full_m * 100.0 / 512.0,
        "location_z": 100.0 * (steps.low_m + 0.5 * steps.full_m),
    })
}

fn unity_importer(samples: &Samples, steps: &Steps) -> Value {
    /// Unity's editor clamps a terrain's width and height to these.
    const MOST: [f64; 2] = [100_000.0, 10_000.0];
    let side = samples.grid.size.0;
    let side_m = (side - 1) as f64 * samples.grid.cell_m;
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

/// A heightmap of 16-bit steps, as a PNG or a little-endian RAW.
fn in_steps<'a>(engine: Target, samples: &'a Samples, output: Output<'a>) -> Package<'a> {
    let (name, steps, (width, height)) = (heightmap(engine), Steps::new(samples), samples.grid.size);
    let importer = match engine {
        Target::Unreal => unreal_importer(samples, &steps),
        Target::Unity => unity_importer(samples, &steps),
        _ => json!({ "black_m": samples.summary.min_m, "white_m": samples.summary.max_m }),
    };
    let south_row_first = engine == Target::Unity;
    let output = output.file(name, move |file| {
        if name.ends_with("png") {
            let pairs = samples.heights.map(|&height| steps.of(height).to_be_bytes());
            return write_png(file, pairs.size(), ColorType::Grayscale, pairs.cells().as_flattened());
        }
        let mut pairs = Vec::with_capacity(width);
        (0..height).try_for_each(|y| {
            let row = samples.heights.row(if south_row_first { height - 1 - y } else { y });
            pairs.clear();
            pairs.extend(row.iter().map(|&height| steps.of(height).to_le_bytes()));
            file.write_all(pairs.as_flattened())
        })
    });
    Package { output, sidecar: Sidecar { south_row_first, ..samples.sidecar(Some(name)) }, importer }
}

/// An engine's heightmap, and the masks that go with it.
pub(super) fn package<'a>(
    engine: Target,
    scene: &dyn Scene,
    samples: &'a Samples,
    erode: &mut Erode,
    output: Output<'a>,
) -> Result<Package<'a>> {
    let Package { mut output, mut sidecar, mut importer } = match engine {
        Target::Godot => godot::package(samples, output),
        _ => in_steps(engine, samples, output),
    };
    let size = samples.grid.size;
    let masks = masks::all(scene, samples, erode)?;
    importer["slope_white_deg"] = masks::SLOPE_WHITE_DEG.into();
    let normals = masks::normals(samples, engine == Target::Unreal);
    output = output
        .file(NORMALS, move |file| write_png(file, size, ColorType::Rgb, normals.cells().as_flattened()));
    for (name, mask) in masks {
        output = output.file(&format!("{name}.png"), move |file| {
            write_png(file, size, ColorType::Grayscale, mask.cells())
        });
    }
    sidecar.has_holes = samples.summary.nodata_cells > 0;
    if sidecar.has_holes {
        output = output.file(Sidecar::HOLES, move |file| {
            let holes = samples.heights.map(|height| 255 * u8::from(height.is_nan()));
            write_png(file, size, ColorType::Grayscale, holes.cells())
        });
    }
    Ok(Package { output, sidecar, importer })
}
