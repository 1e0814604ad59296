//! A saved project, with or without its eroded region.
//!
//! Each [field](crate::erosion::field) is a GeoTIFF of its own name. `region.json` holds the seed, the settings
//! and a checksum of each raster beside it, so that files of different runs are never taken for one result.

mod creeks;
mod open;
mod picture;

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

pub(super) use self::creeks::reaches;
pub use self::picture::picture;
use super::{Format, Output, Place, Project, geotiff};
use crate::erosion::field::Layer;
use crate::erosion::{Field, Region, Usage};
use crate::pipeline::Request;
use crate::{GENERATOR, Result};

/// `region.json`.
pub const FORMAT: Format = Format { name: "region", version: 2, max_bytes: 1 << 20 };

const PICTURE: &str = "region.png";

#[derive(Serialize, Deserialize)]
struct Body {
    width: usize,
    height: usize,
    cell_m: f64,
    /// Of the eroded region, if it is saved.
    checksum: Option<String>,
    place: Option<Place>,
    /// The checksum of each raster's cells, by file name.
    rasters: BTreeMap<String, String>,
}

fn file_name(field: Field) -> String {
    format!("{}.tif", field.name())
}

/// Whether a field is saved with an eroded region.
fn is_result(field: Field) -> bool {
    matches!(field.spec().usage, Usage::State | Usage::Output)
}

impl Project {
    /// The files that [`Self::save`] may write, for [`Output::check`].
    pub fn file_names(&self, with_region: bool) -> Vec<String> {
        let saved =
            |&field: &Field| self.request.inputs.get(field).is_some() || (with_region && is_result(field));
        let rasters = Field::ALL.into_iter().filter(saved).map(file_name);
        [FORMAT.file_name()].into_iter().chain(rasters).chain(with_region.then(|| PICTURE.into())).collect()
    }

    /// Saves the project, and its eroded region if there is one, whole or not at all.
    pub fn save(&self, region: Option<&Region>, output: Output) -> Result<Vec<PathBuf>> {
        let Request { seed, settings, inputs } = &self.request;
        let (place, cell_m) = (&self.place_or_local(), settings.region.cell_m);
        let layers = Vec::from_iter(inputs.layers().chain(region.into_iter().flat_map(Region::layers)));
        let mut output = output;
        if let Some(region) = region {
            output = output.made(PICTURE, || picture(region, &self.request).png());
        }
        for &(field, layer) in &layers {
            let write =
                move |file: &mut _| geotiff::write_layer(file, layer, field.unit_scale(cell_m), place);
            output = output.file(&file_name(field), write);
        }

        // Only what the old project lists is ours to delete: a user's own uplift.tif may lie here too.
        if let Ok(old) = FORMAT.read::<Body>(output.folder()) {
            let listed =
                Field::ALL.into_iter().map(file_name).filter(|name| old.body.rasters.contains_key(name));
            let listed = listed.chain(old.body.checksum.as_ref().map(|_| PICTURE.into()));
            let stale = Vec::from_iter(listed.filter(|name| output.names().all(|kept| kept != name)));
            output = stale.iter().fold(output, |output, name| output.dropping(name));
        }
        let json = move || {
            let (width, height) = self.size();
            let listing = |&(field, layer): &(Field, &dyn Layer)| {
                (file_name(field), checksum(layer, field.unit_scale(cell_m)))
            };
            let (rasters, checksum) =
                rayon::join(|| layers.par_iter().map(listing).collect(), || region.map(Region::checksum));
            let body = Body { width, height, cell_m, checksum, place: self.place.clone(), rasters };
            FORMAT.to_json_by(self.made_by.unwrap_or(GENERATOR), *seed, settings, &body)
        };
        output.saved(FORMAT, json).commit()
    }
}

/// XXH3 of a layer's numbers times a scale, as little-endian doubles with one spelling of NaN.
fn checksum(layer: &dyn Layer, scale: f64) -> String {
    const CHUNK: usize = 1 << 11;
    let bits = |value: f64| if value.is_nan() { u64::MAX } else { value.to_bits().to_le() };
    let (mut hasher, mut numbers, cells) = (Xxh3::new(), [0.0; CHUNK], layer.size().0 * layer.size().1);
    for first in (0..cells).step_by(CHUNK) {
        let numbers = &mut numbers[..CHUNK.min(cells - first)];
        layer.read(first, numbers);
        numbers.iter_mut().for_each(|number| *number = f64::from_bits(bits(*number * scale)));
        hasher.update(bytemuck::cast_slice(numbers));
    }
    format!("{:016x}", hasher.digest())
}
