//! Writing GeoTIFF. A cell's value stands for its area.

use std::io::{self, Seek, Write};
use std::ops::Range;

use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKindStandard, TiffValue, colortype};
use tiff::tags::{CompressionMethod, PhotometricInterpretation, Predictor, Tag};
use tiff::{TiffError, TiffResult};

use super::{Crs, Place};
use crate::Raster;
use crate::erosion::field::{Layer, Precision};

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
    let fill =
        |cells: Range<usize>, strip: &mut Vec<S>| strip.extend(raster.cells()[cells].iter().map(&sample));
    encode(file, raster.size(), place, fill).map_err(to_io)
}

/// Writes a field's numbers times a scale, in the narrowest type that holds them.
pub fn write_layer(file: impl Write + Seek, layer: &dyn Layer, scale: f64, place: &Place) -> io::Result<()> {
    fn filler<S>(layer: &dyn Layer, sample: impl Fn(f64) -> S) -> impl FnMut(Range<usize>, &mut Vec<S>) {
        let mut numbers = Vec::new();
        move |cells, strip| {
            numbers.resize(cells.len(), 0.0);
            layer.read(cells.start, &mut numbers);
            strip.extend(numbers.iter().map(|&number| sample(number)));
        }
    }
    let written = match layer.precision() {
        Precision::Byte => encode(file, layer.size(), place, filler(layer, |number| (number * scale) as u8)),
        Precision::Single => {
            encode(file, layer.size(), place, filler(layer, |number| (number * scale) as f32))
        }
        Precision::Double => encode(file, layer.size(), place, filler(layer, |number| number * scale)),
    };
    written.map_err(to_io)
}

fn to_io(error: TiffError) -> io::Error {
    match error {
        TiffError::IoError(error) => error,
        other => io::Error::other(other),
    }
}

/// `fill` adds the samples of some cells to a strip.
fn encode<S: Sample>(
    file: impl Write + Seek,
    (width, height): (usize, usize),
    place: &Place,
    mut fill: impl FnMut(Range<usize>, &mut Vec<S>),
) -> TiffResult<()>
where
    [S]: TiffValue,
{
    const STRIP_CELLS: usize = 1 << 15;
    let rows = STRIP_CELLS.div_ceil(width).min(height);
    let mut encoder = TiffEncoder::new(file)?;
    let mut image = encoder.new_image::<S::Band>(width as u32, height as u32)?;
    image.rows_per_strip(rows as u32)?;

    let tags = image.encoder();
    write_place(tags, place)?;
    if let Some(nodata) = S::NODATA {
        tags.write_tag(Tag::GdalNodata, nodata)?;
    }

    let mut strip = Vec::new();
    for top in (0..height).step_by(rows) {
        strip.clear();
        fill(top * width..height.min(top + rows) * width, &mut strip);
        image.write_strip(&strip)?;
    }
    image.finish()
}

fn write_place<W: Write + Seek>(
    tags: &mut DirectoryEncoder<W, TiffKindStandard>,
    place: &Place,
) -> TiffResult<()> {
    let is_vertical = place.crs.as_ref().is_some_and(Crs::has_vertical_system);
    tags.write_tag(Tag::ModelPixelScaleTag, &[place.step[0], place.step[1], is_vertical.into()][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, place.corner[0], place.corner[1], 0.0][..])?;
    if let Some(crs) = &place.crs {
        // Readers ignore a vertical system in keys of revision 1.0.
        let header = [[1, 1, is_vertical.into(), crs.keys.len() as u16]];
        tags.write_tag(Tag::GeoKeyDirectoryTag, [&header, &crs.keys[..]].concat().as_flattened())?;
        if !crs.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &crs.doubles[..])?;
        }
        if !crs.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, crs.text.as_str())?;
        }
    }
    Ok(())
}

/// Writes a grey or RGB picture of bytes, deflated. Each band but the last has `band_rows` rows.
pub(super) fn write_in_bands(
    file: impl Write + Seek,
    (width, height): (usize, usize),
    channels: usize,
    place: &Place,
    band_rows: usize,
    bands: impl Iterator<Item = io::Result<Vec<u8>>>,
) -> io::Result<()> {
    // The `tiff` crate compresses only an image that is given to it whole, so the strips and their tags are written here.
    let write = || -> TiffResult<()> {
        let mut encoder = TiffEncoder::new(file)?;
        let mut tags = encoder.image_directory()?;
        let (mut offsets, mut lengths, mut differences) = (Vec::new(), Vec::new(), Vec::new());
        for band in bands {
            differences.clear();
            for row in band?.chunks(width * channels) {
                differences.extend(&row[..channels]);
                differences
                    .extend(row[channels..].iter().zip(row).map(|(byte, before)| byte.wrapping_sub(*before)));
            }
            let strip = fdeflate::compress_to_vec(&differences);
            offsets.push(tags.write_data(&strip[..])? as u32);
            lengths.push(strip.len() as u32);
        }
        let colours = if channels == 1 {
            PhotometricInterpretation::BlackIsZero
        } else {
            PhotometricInterpretation::RGB
        };
        for (tag, count) in
            [(Tag::ImageWidth, width), (Tag::ImageLength, height), (Tag::RowsPerStrip, band_rows)]
        {
            tags.write_tag(tag, count as u32)?;
        }
        tags.write_tag(Tag::SamplesPerPixel, channels as u16)?;
        tags.write_tag(Tag::BitsPerSample, &[8_u16; 4][..channels])?;
        tags.write_tag(Tag::PhotometricInterpretation, colours.to_u16())?;
        tags.write_tag(Tag::Compression, CompressionMethod::Deflate.to_u16())?;
        tags.write_tag(Tag::Predictor, Predictor::Horizontal.to_u16())?;
        tags.write_tag(Tag::StripOffsets, &offsets[..])?;
        tags.write_tag(Tag::StripByteCounts, &lengths[..])?;
        write_place(&mut tags, place)?;
        tags.finish()
    };
    write().map_err(to_io)
}
