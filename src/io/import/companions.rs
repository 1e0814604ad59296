//! The files that GIS tools keep beside a raster: a world file, a `.prj`, and GDAL's `.aux.xml` and `.msk`.

use std::path::PathBuf;

use roxmltree::{Document, Node};

use super::source::Source;
use super::stored::Stored;
use super::tiff_cells;
use crate::error::{Error, Result, refuse};
use crate::io::{Crs, MAX_TYPED_BYTES, Place, in_file, read_text};

/// As in GDAL, an `.aux.xml` wins over the file, and the file wins over a world file and a `.prj`.
pub(super) fn apply(stored: &mut Stored, source: &Source) -> Result<()> {
    let mut crs = stored.place.as_ref().and_then(|place| place.crs.clone());
    if let Some(path) = source.appended("msk") {
        in_file(&path, || {
            stored.blank_where(&tiff_cells::read_own(&path, |value| value as u8)?, |mark| mark == 0)
        })?;
    }
    parse(source.appended("aux.xml"), |text| apply_aux(stored, &mut crs, source, text))?;
    if stored.place.is_none() {
        parse(world_file(source), |text| stored.put_at(world_place(text, source)?))?;
    }
    if let Some(place) = &mut stored.place {
        let of_prj = || parse(source.companion(&["prj"]), Crs::parse);
        place.crs = if crs.is_some() { crs } else { of_prj()?.flatten() };
        place.check()?;
    }
    Ok(())
}

/// Parses a file, if there is one. Errors name it.
fn parse<T>(path: Option<PathBuf>, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    let read = |path: PathBuf| {
        let text = read_text(&path, MAX_TYPED_BYTES)?;
        in_file(&path, || parse(&text))
    };
    path.map(read).transpose()
}

/// That of `dem.tif` is `dem.tfw`, `dem.tifw` or `dem.wld`.
fn world_file(source: &Source) -> Option<PathBuf> {
    let ending = source.extension();
    let short: String = ending.chars().take(1).chain(ending.chars().last()).chain(['w']).collect();
    source.companion(&[&short, &format!("{ending}w"), "wld"])
}

/// A world file's six numbers end with the centre of the first cell.
fn world_place(text: &str, source: &Source) -> Result<Place> {
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(super::ascii::number).collect();
    let Some(&[dx, shear_y, shear_x, dy, east, north]) = numbers.as_deref() else {
        refuse!("a world file holds six numbers, one to a line");
    };
    transformed([east - dx / 2.0, dx, shear_x, north - dy / 2.0, shear_y, dy], source)
}

/// The place that a geotransform gives, in GDAL's order. Its southward step may be negative.
pub(super) fn transformed(
    [east, dx, shear_x, north, shear_y, dy]: [f64; 6],
    source: &Source,
) -> Result<Place> {
    if shear_x.abs() + shear_y.abs() > 1e-9 * dx.abs() {
        return Err(source.unread("its grid is rotated", "gdalwarp -r cubic -dstnodata -9999"));
    }
    Ok(Place { corner: [east, north], step: [dx, -dy], crs: None })
}

fn apply_aux(stored: &mut Stored, crs: &mut Option<Crs>, source: &Source, text: &str) -> Result<()> {
    let document =
        Document::parse(text).map_err(|cause| Error::Input(format!("{cause}: mend it or remove it")))?;
    let dataset = document.root_element();
    if let Some(text) = child_text(dataset, "SRS") {
        *crs = Crs::parse(text)?;
    }
    if let Some(text) = child_text(dataset, "GeoTransform") {
        let numbers: Vec<f64> = text.split(',').map(number).collect::<Result<_>>()?;
        let Ok(numbers) = numbers.try_into() else { refuse!("a GeoTransform holds six numbers") };
        stored.put_at(transformed(numbers, source)?)?;
    }
    let is_first_band =
        |node: &Node| node.has_tag_name("PAMRasterBand") && node.attribute("band") == Some("1");
    let Some(band) = dataset.children().find(is_first_band) else { return Ok(()) };
    let value = |name| child_text(band, name).map(number).transpose();
    value("NoDataValue")?.into_iter().for_each(|nodata| stored.blank(nodata));
    stored.scale = scaling(value("Scale")?, value("Offset")?)?.or(stored.scale);
    stored.unit = child_text(band, "UnitType").map(String::from).or(stored.unit.take());
    Ok(())
}

/// A band's scale and offset, unless they change nothing.
pub(super) fn scaling(scale: Option<f64>, offset: Option<f64>) -> Result<Option<(f64, f64)>> {
    let (scale, offset) = (scale.unwrap_or(1.0), offset.unwrap_or(0.0));
    if !(scale.is_normal() && offset.is_finite()) {
        refuse!("its scale, {scale}, and offset, {offset}, give no heights");
    }
    Ok(Some((scale, offset)).filter(|&scaling| scaling != (1.0, 0.0)))
}

fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    Some(node.children().find(|child| child.has_tag_name(name))?.text()?.trim())
        .filter(|text| !text.is_empty())
}

pub(super) fn number(text: &str) -> Result<f64> {
    super::ascii::number(text.trim()).ok_or_else(|| Error::Input(format!("{text:?} is not a number")))
}
