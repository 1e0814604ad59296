//! Writing GeoTIFF: one band, uncompressed, a cell's value standing for its area.

use std::io::{self, Seek, Write};

use tiff::encoder::{TiffEncoder, TiffValue, colortype};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::Place;
use crate::Raster;

/// A type of sample that a GeoTIFF can hold.
pub trait Sample: Copy {
    /// The `tiff` crate's name for it.
    type Band: colortype::ColorType<Inner = Self>;
    /// The value that marks no data, as GDAL spells it.
    const NODATA: Option<&str>;
}

impl Sample for f64 {
    type Band = colortype::Gray64Float;
    const NODATA: Option<&str> = Some("nan");
}

impl Sample for f32 {
    type Band = colortype::Gray32Float;
    const NODATA: Option<&str> = Some("nan");
}

impl Sample for u8 {
    type Band = colortype::Gray8;
    const NODATA: Option<&str> = None;
}

/// Writes `sample(cell)` for every cell, as `f64`, `f32` or `u8`. NaN means no data.
pub fn write<T, S: Sample>(
    file: impl Write + Seek,
    raster: &Raster<T>,
    place: &Place,
    sample: impl Fn(&T) -> S,
) -> io::Result<()>
where
    [S]: TiffValue,
{
    encode(file, raster, place, sample).map_err(|error| match error {
        TiffError::IoError(error) => error,
        other => io::Error::other(other),
    })
}

fn encode<T, S: Sample>(
    file: impl Write + Seek,
    raster: &Raster<T>,
    place: &Place,
    sample: impl Fn(&T) -> S,
) -> TiffResult<()>
where
    [S]: TiffValue,
{
    const STRIP_CELLS: usize = 1 << 15;
    let (width, height) = raster.size();
    let rows = STRIP_CELLS.div_ceil(width).min(height);
    let mut encoder = TiffEncoder::new(file)?;
    let mut image = encoder.new_image::<S::Band>(width as u32, height as u32)?;
    image.rows_per_strip(rows as u32)?;

    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[place.step[0], place.step[1], 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, place.corner[0], place.corner[1], 0.0][..])?;
    if let Some(crs) = &place.crs {
        let header = [[1, 1, 0, crs.keys.len() as u16]];
        tags.write_tag(Tag::GeoKeyDirectoryTag, [&header, &crs.keys[..]].concat().as_flattened())?;
        if !crs.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &crs.doubles[..])?;
        }
        if !crs.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, crs.text.as_str())?;
        }
    }
    if let Some(nodata) = S::NODATA {
        tags.write_tag(Tag::GdalNodata, nodata)?;
    }

    let mut strip = Vec::new();
    for cells in raster.cells().chunks(rows * width) {
        strip.clear();
        strip.extend(cells.iter().map(&sample));
        image.write_strip(&strip)?;
    }
    image.finish()
}
