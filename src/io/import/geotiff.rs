//! GeoTIFF and plain TIFF: what the tags say of the first image's cells.

use roxmltree::Document;
use tiff::TiffResult;
use tiff::tags::Tag;

use super::companions::{number, scaling, transformed};
use super::source::Source;
use super::stored::{Stored, Values};
use super::tiff_cells::{Image, Number, Photometric};
use super::tiff_decoder::{Decoder, broken, decoder};
use super::{Hints, colours};
use crate::error::Result;
use crate::io::{Crs, Place};

const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(super) fn read(source: &Source, hints: &Hints) -> Result<Stored> {
    let tags = &mut decoder(source.bytes, &[])?;
    let image = Image::at(source.bytes, tags, 0)?;
    if let Some(name) = image.unread_compression() {
        return Err(source.unread(&format!("{name} compression is not read"), "gdal_translate"));
    }
    let (transform, height_scaling) = position(tags).map_err(broken)?.unzip();
    let crs = crs(tags).map_err(broken)?;
    let format = if transform.is_some() { "GeoTIFF" } else { "TIFF" };
    let nodata = text(tags, Tag::GdalNodata).and_then(|text| number(&text).ok());
    let mut stored = cells(&image, tags, (format, nodata), hints)?;

    image.sparse_chunks(|left, top, (columns, rows)| {
        let width = stored.cells.width();
        for row in stored.cells.cells_mut().chunks_mut(width).skip(top).take(rows) {
            row[left..][..columns].fill(if nodata.is_some() { f64::NAN } else { 0.0 });
        }
    });
    nodata.filter(|_| !image.is_coloured()).into_iter().for_each(|nodata| stored.blank(nodata));
    let metadata = text(tags, GDAL_METADATA).unwrap_or_default();
    if let Some(mask) = image.mask(tags)? {
        stored.blank_where(&mask, |mark| mark == 0)?;
    }

    let metadata = Document::parse(&metadata).ok();
    let item = |role| {
        let mut items = metadata.iter().flat_map(|document| document.descendants());
        let item =
            items.find(|item| item.attribute("role") == Some(role) && item.attribute("sample") == Some("0"));
        Some(item?.text()?.trim()).filter(|text| !text.is_empty())
    };
    let factor = |role| item(role).map(number).transpose();
    let (scale, offset) =
        height_scaling.flatten().filter(|_| crs.as_ref().is_some_and(Crs::has_vertical_system)).unzip();
    stored.scale = scaling(factor("scale")?, factor("offset")?)?.or(scaling(scale, offset)?);
    stored.unit = stored.unit.or(item("unittype").map(String::from));
    if let Some(transform) = transform {
        let Place { mut corner, step, .. } = transformed(transform, source)?;
        if crs.as_ref().is_some_and(Crs::counts_from_centres) {
            corner = [corner[0] - step[0] / 2.0, corner[1] + step[1] / 2.0];
        }
        stored.put_at(Place { corner, step, crs })?;
    }
    Ok(stored)
}

/// A GeoTIFF's numbers are heights, however they are to be shown. A plain TIFF is a picture.
fn cells(
    image: &Image,
    tags: &mut Decoder,
    (format, nodata): (&str, Option<f64>),
    hints: &Hints,
) -> Result<Stored> {
    let (is_picture, white) = (format == "TIFF", f64::from(image.bits).exp2() - 1.0);
    let kind =
        format!("{format}, {}-bit {}", image.bits, ["unsigned", "signed", "float"][image.number as usize]);
    let (cells, values) = match (image.photometric, image.number) {
        _ if image.is_coloured() => {
            let blank = nodata.map(|nodata| colours::pack([nodata as u16; 3]));
            let cells = image.decode(|colour| if Some(colour) == blank { f64::NAN } else { colour })?;
            return colours::read(format, cells, white, hints);
        }
        (Photometric::Palette, _) if is_picture => {
            let palette = tags.get_tag_u16_vec(Tag::ColorMap).map_err(broken)?;
            let entry =
                |index: f64, channel: usize| palette.get(channel * (palette.len() / 3) + index as usize);
            let colour = |index: f64| {
                colours::pack([0, 1, 2].map(|channel| entry(index, channel).map_or(0, |value| value >> 8)))
            };
            let cells = image.decode(|index| if index.is_nan() { index } else { colour(index) })?;
            return colours::read(format, cells, 255.0, hints);
        }
        (Photometric::WhiteIsZero, Number::Unsigned) if is_picture => {
            (image.decode(|value| white - value)?, Values::Shades { white })
        }
        (_, number) => {
            let values = match number {
                Number::Float if is_picture => Values::Floats,
                Number::Float => Values::Heights,
                Number::Unsigned if is_picture => Values::Shades { white },
                _ => Values::whole(image.bits, number == Number::Signed),
            };
            (image.decode(|value| value)?, values)
        }
    };
    Ok(Stored::new(kind, cells, values))
}

/// A scale and an offset of heights.
type Scaling = Option<(f64, f64)>;

/// The geotransform in GDAL's order, and what the same tags say of heights.
fn position(tags: &mut Decoder) -> TiffResult<Option<([f64; 6], Scaling)>> {
    let [scale, ties, matrix] = [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag];
    Ok(match (&doubles(tags, scale)?[..], &doubles(tags, ties)?[..], &doubles(tags, matrix)?[..]) {
        (&[dx, dy, ref dz @ ..], &[column, row, level, east, north, ref up @ ..], _) => {
            let (dz, up) =
                (dz.first().copied().filter(|&dz| dz != 0.0).unwrap_or(1.0), up.first().unwrap_or(&0.0));
            Some(([east - column * dx, dx, 0.0, north + row * dy, 0.0, -dy], Some((dz, up - level * dz))))
        }
        (_, _, &[dx, shear_x, _, east, shear_y, dy, _, north, ..]) => {
            Some(([east, dx, shear_x, north, shear_y, dy], None))
        }
        (&[dx, dy, ..], ..) => Some(([0.0, dx, 0.0, 0.0, 0.0, -dy], None)),
        _ => None,
    })
}

fn crs(tags: &mut Decoder) -> TiffResult<Option<Crs>> {
    let doubles = doubles(tags, Tag::GeoDoubleParamsTag)?;
    let directory = tags.find_tag_unsigned_vec::<u16>(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    Ok(directory.as_chunks::<4>().0.split_first().map(|(header, keys)| Crs {
        keys: keys.iter().take(header[3].into()).copied().collect(),
        doubles,
        // Keys count bytes, so each byte that cannot be written again leaves one in its place.
        text: (text(tags, Tag::GeoAsciiParamsTag).unwrap_or_default().bytes().map(char::from))
            .map(|letter| if Crs::allows(letter) { letter } else { '?' })
            .collect(),
    }))
}

fn doubles(tags: &mut Decoder, tag: Tag) -> TiffResult<Vec<f64>> {
    tags.find_tag(tag)?.map_or(Ok(Vec::new()), |value| value.into_f64_vec())
}

fn text(tags: &mut Decoder, tag: Tag) -> Option<String> {
    tags.find_tag(tag).ok()??.into_string().ok()
}
