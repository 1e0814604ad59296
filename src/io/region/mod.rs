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

pub use self::picture::picture;
use super::output::{Earlier, Succession};
use super::{Format, Output, Place, Project, Saved, features, geotiff};
use crate::erosion::field::Layer;
use crate::erosion::sketch::Feature;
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
    rasters: Listing,
}

/// The checksum of each raster's cells and of any features, by file name.
type Listing = BTreeMap<String, String>;

fn file_name(field: Field) -> String {
    format!("{}.tif", field.name())
}

/// Whether a field is saved with an eroded region.
fn is_result(field: Field) -> bool {
    matches!(field.spec().usage, Usage::State | Usage::Output)
}

impl Project {
    /// Refuses a folder that [`Self::save`] would refuse with the eroded region. Call it before eroding.
    pub fn check_output(&self, output: &Output) -> Result<()> {
        let Request { settings, inputs, .. } = &self.request;
        let is_on = |field: &Field| match field {
            Field::Water => settings.water.is_on(),
            Field::Runoff => {
                inputs.rain.is_some() || settings.rain.wind > 0.0 || settings.rain.inflow_km2 > 0.0
            }
            Field::Sediment => settings.in_some_era(|now| now.sediment.share > 0.0),
            Field::Floor => settings.in_some_era(|now| now.floors.width_m > 0.0),
            Field::Ice => settings.in_some_era(|now| now.ice.erodibility > 0.0),
            Field::Rock => settings.carves(),
            Field::Fill => inputs.uplift.is_some(),
            _ => is_result(*field),
        };
        let results = Field::ALL.into_iter().filter(is_on);
        let rasters = inputs.layers().map(|(field, _)| field).chain(results).map(file_name);
        let drawn = (!inputs.features.is_empty()).then(|| features::FILE_NAME.into());
        let names = Vec::from_iter(rasters.chain(drawn).chain([FORMAT.file_name(), PICTURE.into()]));
        output.check_as(&succession(None), &names)
    }

    /// Saves the project, and its eroded region if there is one, whole or not at all.
    pub fn save(&self, region: Option<&Region>, output: Output) -> Result<Vec<PathBuf>> {
        let Request { seed, settings, inputs } = &self.request;
        let (place, cell_m) = (&self.place_or_local(), settings.region.cell_m);
        let layers = Vec::from_iter(inputs.layers().chain(region.into_iter().flat_map(Region::layers)));
        let listing = |&(field, layer): &(Field, &dyn Layer)| {
            (file_name(field), checksum(layer, field.unit_scale(cell_m)))
        };
        let (mut rasters, checksum): (Listing, _) =
            rayon::join(|| layers.par_iter().map(listing).collect(), || region.map(Region::checksum));
        // A new binding lets the output borrow this function's locals.
        let mut output = output;
        if !inputs.features.is_empty() {
            inputs.features.iter().try_for_each(Feature::check)?;
            rasters.insert(features::FILE_NAME.into(), features::checksum(&inputs.features));
            output = output.made(features::FILE_NAME, || self.features_json());
        }
        output = output.succeeding(succession(Some(rasters.clone())));
        if let Some(region) = region {
            output = output.made(PICTURE, || picture(region, &self.request).png());
        }
        for &(field, layer) in &layers {
            let write =
                move |file: &mut _| geotiff::write_layer(file, layer, field.unit_scale(cell_m), place);
            output = output.file(&file_name(field), write);
        }
        let (width, height) = self.size();
        let body = Body { width, height, cell_m, checksum, place: self.place.clone(), rasters };
        let generator = self.made_by.unwrap_or(GENERATOR);
        output.saved(FORMAT, move || FORMAT.to_json_by(generator, *seed, settings, &body)).commit()
    }
}

/// An earlier project is irreplaceable if it has starting heights, a map or features that are not among the `new` rasters.
fn succession(new: Option<Listing>) -> Succession<'static> {
    Succession::new(FORMAT.name, move |folder, recorded| {
        let (mut old, mut has_picture) = (Listing::new(), false);
        let mut earlier =
            Earlier::saved(folder, recorded, (FORMAT, &["region.json"]), |saved: &Saved<Body>| {
                (old, has_picture) = (saved.body.rasters.clone(), saved.body.checksum.is_some());
                false
            });
        let names = Field::ALL.map(file_name).into_iter().chain([features::FILE_NAME.into()]);
        earlier.files.extend(names.filter(|name| old.contains_key(name)));
        earlier.files.extend(has_picture.then(|| PICTURE.into()));
        let inputs = Field::ALL.into_iter().filter(|field| field.spec().usage == Usage::Input).map(file_name);
        for name in inputs.chain([features::FILE_NAME.into()]).filter(|name| earlier.files.contains(name)) {
            let kept = new.as_ref().and_then(|new| new.get(&name));
            earlier.is_irreplaceable |= kept.is_none() || kept != old.get(&name);
            earlier.editable.push(name);
        }
        earlier
    })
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
