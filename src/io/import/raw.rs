//! Files with no header: little-endian RAW, and SRTM `.hgt` tiles.

use std::io::Read;
use std::path::Path;

use super::keys;
use super::stored::{Stored, Values, allocate};
use crate::error::{Result, refuse};
use crate::io::Place;
use crate::io::input::unreadable;
use crate::{Raster, raster};

/// `.r16` holds 16-bit shades and `.r32` floats. `.raw` holds whichever fits its length, or 8 bits.
pub(super) fn read(
    file: impl Read,
    length: u64,
    extension: &str,
    size: Option<(u32, u32)>,
) -> Result<Stored> {
    let depths: &[u64] = match extension {
        "r16" => &[2],
        "r32" => &[4],
        _ => &[2, 4, 1],
    };
    let fits = depths.iter().filter_map(|&bytes| {
        let side = (length / bytes).isqrt();
        let (width, height) = size.map_or((side, side), |(width, height)| (width.into(), height.into()));
        ((width * height).checked_mul(bytes) == Some(length)).then_some((bytes, width, height))
    });
    let (bytes, size) = match (&fits.collect::<Vec<_>>()[..], size) {
        (&[(bytes, width, height)], _) => (bytes, (width as usize, height as usize)),
        (&[(_, floats, _), (_, shades, _)], _) => {
            refuse!("it may be {floats}x{floats} floats or {shades}x{shades} bytes: give --raw-size WxH")
        }
        (_, Some((width, height))) => {
            raster::check_size(width as usize, height as usize)?;
            refuse!(
                "its {length} bytes are not {width}x{height} cells: it is truncated, or the size is wrong"
            )
        }
        (_, None) => {
            refuse!("its {length} bytes make no square: give --raw-size WxH, unless it is truncated")
        }
    };
    let (cells, white) = match bytes {
        1 => (samples(file, size, |[byte]| byte.into())?, 255.0),
        2 => (samples(file, size, |bytes| u16::from_le_bytes(bytes).into())?, 65535.0),
        _ => {
            let cells = samples(file, size, |bytes| f32::from_le_bytes(bytes).into())?;
            return Ok(Stored::floats("RAW, 32-bit float".into(), cells));
        }
    };
    Ok(Stored {
        kind: format!("RAW, {}-bit", 8 * bytes),
        cells,
        values: Values::Shades { white },
        place: None,
    })
}

/// A tile of one degree. Its name gives the centre of its south-west cell.
pub(super) fn read_hgt(file: impl Read, length: u64, path: &Path) -> Result<Stored> {
    let Some(side) = [1201, 3601].into_iter().find(|side| (2 * side * side) as u64 == length) else {
        refuse!(
            "its {length} bytes are neither 1201x1201 nor 3601x3601 cells: it is truncated, or no SRTM tile"
        );
    };
    let step = 1.0 / (side - 1) as f64;
    let place =
        south_west(&path.file_name().unwrap_or_default().to_string_lossy()).map(|[east, north]| Place {
            corner: [east - step / 2.0, north + 1.0 + step / 2.0],
            step: [step; 2],
            crs: Some(keys::wgs84()),
        });
    let cells = samples(file, (side, side), |bytes| i16::from_be_bytes(bytes).into())?;
    Ok(Stored { kind: "SRTM tile".into(), cells, values: Values::Heights { unit_m: Some(1.0) }, place })
}

/// Longitude and latitude from a name that holds something like `N47E008`.
fn south_west(name: &str) -> Option<[f64; 2]> {
    let degrees = |part: &[u8], [positive, negative]: [u8; 2], limit: f64| {
        let digits =
            part[1..].iter().try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?))?;
        let sign = [(positive, 1.0), (negative, -1.0)].into_iter().find(|&(letter, _)| letter == part[0])?.1;
        Some(sign * f64::from(digits)).filter(|value| (-limit..limit).contains(value))
    };
    let name = name.to_ascii_uppercase();
    let position =
        |part: &[u8]| Some([degrees(&part[3..], *b"EW", 180.0)?, degrees(&part[..3], *b"NS", 90.0)?]);
    name.as_bytes().windows(7).find_map(position)
}

fn samples<const BYTES: usize>(
    mut file: impl Read,
    (width, height): (usize, usize),
    value: impl Fn([u8; BYTES]) -> f64,
) -> Result<Raster<f64>> {
    let mut cells = allocate(width, height)?;
    let mut line = vec![[0; BYTES]; width];
    for row in cells.cells_mut().chunks_mut(width) {
        file.read_exact(line.as_flattened_mut()).map_err(unreadable)?;
        row.iter_mut().zip(&line).for_each(|(cell, &bytes)| *cell = value(bytes));
    }
    Ok(cells)
}
