//! Heightmaps and masks for Unreal, Unity and Godot's Terrain3D.

use std::io::{self, Write};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use serde_json::{Value, json};

use super::scene::{Samples, Scene};
use super::{Package, Target, masks};
use crate::Result;
use crate::io::Output;
use crate::io::image::{ColorType, write_png};
use crate::io::sidecar::Sidecar;
use crate::layers::detail::Erode;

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

fn unreal<'a>(samples: &'a Samples, output: Output<'a>) -> Package<'a> {
    const NAME: &str = "height.png";
    let steps = Steps::new(samples);
    let cell_cm = 100.0 * samples.grid.cell_m;
    let importer = json!({
        "scale_x": cell_cm,
        "scale_y": cell_cm,
        "scale_z": steps.full_m * 100.0 / 512.0,
        "location_z": 100.0 * (steps.low_m + 0.5 * steps.full_m),
    });
    let output = output.file(NAME, move |file| {
        let pairs = samples.heights.map(|&height| steps.of(height).to_be_bytes());
        write_png(file, pairs.size(), ColorType::Grayscale, pairs.cells().as_flattened())
    });
    Package { output, sidecar: samples.sidecar(Some(NAME)), importer }
}

fn unity<'a>(samples: &'a Samples, output: Output<'a>) -> Package<'a> {
    const NAME: &str = "height.raw";
    let (steps, side) = (Steps::new(samples), samples.grid.size.0);
    let side_m = (side - 1) as f64 * samples.grid.cell_m;
    let importer = json!({
        "depth": 16,
        "resolution": side,
        "byte_order": "Windows",
        "flip_vertically": false,
        "terrain_size": [side_m, steps.full_m, side_m],
        "position_y": steps.low_m,
    });
    let output = output.file(NAME, move |file| {
        samples.heights.cells().chunks(side).rev().try_for_each(|row| {
            let pairs: Vec<_> = row.iter().map(|&height| steps.of(height).to_le_bytes()).collect();
            file.write_all(pairs.as_flattened())
        })
    });
    let sidecar = Sidecar { south_row_first: true, ..samples.sidecar(Some(NAME)) };
    Package { output, sidecar, importer }
}

fn godot<'a>(samples: &'a Samples, output: Output<'a>) -> Package<'a> {
    const NAME: &str = "height.exr";
    let importer =
        json!({ "vertex_spacing": samples.grid.cell_m, "import_scale": 1.0, "height_offset": 0.0 });
    let output = output.file(NAME, move |file| {
        let channels = SpecificChannels::rgb(|Vec2(x, y)| {
            // This also turns NaN, which Terrain3D cannot hold, into the lowest height.
            let height = samples.heights[(x, y)].max(samples.summary.min_m as f32);
            (height, height, height)
        });
        // Deflating would take three times as long as the rest of the export.
        let image = Image::from_encoded_channels(samples.grid.size, Encoding::UNCOMPRESSED, channels);
        image.write().non_parallel().to_buffered(file).map_err(|error| match error {
            exr::error::Error::Io(error) => error,
            other => io::Error::other(other),
        })
    });
    Package { output, sidecar: samples.sidecar(Some(NAME)), importer }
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
        Target::Unreal => unreal(samples, output),
        Target::Unity => unity(samples, output),
        _ => godot(samples, output),
    };
    let size = samples.grid.size;
    let (masks, white_deg) = masks::all(scene, samples, erode)?;
    importer["slope_white_deg"] = Value::from(white_deg);
    let normals = masks::normals(samples, engine == Target::Unreal);
    output = output.file("normals.png", move |file| {
        write_png(file, size, ColorType::Rgb, normals.cells().as_flattened())
    });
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
