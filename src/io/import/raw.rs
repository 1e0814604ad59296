//! Files with no header: RAW, and SRTM `.hgt` tiles.

use std::io::Read;
use std::path::Path;

use super::Hints;
use super::stored::{Stored, Values, allocate};
use crate::error::{Result, refuse};
use crate::io::input::unreadable;
use crate::io::{Crs, Place};
use crate::{Raster, raster};

/// `.r16` holds 16-bit shades and `.r32` floats. `.raw` holds whichever fits its length, or 8 bits.
pub(super) fn read(file: impl Read, length: u64, extension: &str, hints: &Hints) -> Result<Stored> {
    let size = hints.raw_size;
    let depths: &[u64] = match extension {
        _ if hints.is_signed == Some(true) => &[2],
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
    let (is_big_endian, is_signed) = (hints.is_big_endian == Some(true), hints.is_signed == Some(true));
    let (cells, values) = match bytes {
        1 => (samples(file, size, |[byte]| f64::from(byte))?, Values::Shades { white: 255.0 }),
        2 => {
            let cells = samples(file, size, |bytes| {
                let word = if is_big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) };
                if is_signed { f64::from(word as i16) } else { f64::from(word) }
            })?;
            check_words(&cells, hints)?;
            (cells, if is_signed { Values::whole(16, true) } else { Values::Shades { white: 65535.0 } })
        }
        _ => {
            let cells = samples(file, size, |bytes| {
                f64::from(if is_big_endian { f32::from_be_bytes(bytes) } else { f32::from_le_bytes(bytes) })
            })?;
            check_floats(&cells, hints)?;
            (cells, Values::Floats)
        }
    };
    Ok(Stored::new(
        format!("RAW, {}-bit{}", 8 * bytes, if bytes == 4 { " float" } else { "" }),
        cells,
        values,
    ))
}

const SWAPPED: &str = "it is noise if little-endian, and smooth if big-endian: give --big-endian or save it \
    little-endian. --little-endian reads it as it is";

/// Up to 128 evenly spaced rows, as the words that the file holds.
fn sampled_rows<T>(cells: &Raster<f64>, word: impl Fn(f64) -> T) -> Vec<Vec<T>> {
    let rows = (0..cells.height()).step_by(cells.height() / 128 + 1);
    rows.map(|y| cells.row(y).iter().map(|&cell| word(cell)).collect()).collect()
}

/// Refuses floats of which far more would be believable in the other byte order.
fn check_floats(cells: &Raster<f64>, hints: &Hints) -> Result<()> {
    let words = sampled_rows(cells, |cell| (cell as f32).to_bits());
    let believable = |order: fn(u32) -> u32| {
        let magnitudes = words.iter().flatten().map(|&word| f32::from_bits(order(word)).abs());
        magnitudes.filter(|magnitude| (1e-6..1e6).contains(magnitude)).count()
    };
    if hints.is_big_endian.is_none() && believable(u32::swap_bytes) > 2 * believable(|word| word) + 56 {
        refuse!("{SWAPPED}");
    }
    Ok(())
}

/// Refuses 16-bit samples that would be far smoother in another byte order or sign than the one assumed.
fn check_words(cells: &Raster<f64>, hints: &Hints) -> Result<()> {
    let words = sampled_rows(cells, |cell| cell as i32 as u16);
    let values = || words.iter().flatten().copied();
    let variation = |value: &dyn Fn(u16) -> f64| -> f64 {
        words
            .iter()
            .flat_map(|row| row.array_windows())
            .map(|&[west, east]| (value(west) - value(east)).abs())
            .sum()
    };
    // A byte order is judged by its steps against its spread, as swapping changes the size of both.
    let roughness = |value: &dyn Fn(u16) -> f64| {
        let mean = values().map(value).sum::<f64>() / values().count() as f64;
        variation(value) / values().map(|word| (value(word) - mean).abs()).sum::<f64>()
    };
    if hints.is_big_endian.is_none()
        && values().count() >= 256
        && roughness(&|word| word.into()) > (3.0 * roughness(&|word| word.swap_bytes().into())).max(0.03)
    {
        refuse!("{SWAPPED}");
    }
    // Pure white would be −1, but a picture of black and white is no such ground.
    let has_negatives = values().any(|word| (0x8001..u16::MAX).contains(&word));
    if hints.is_signed.is_none()
        && !hints.is_map
        && has_negatives
        && (variation(&|word| word.into()) > 2.0 * variation(&|word| (word as i16).into()))
    {
        refuse!(
            "it leaps from black to white, as signed heights do at sea level: give --signed, or --unsigned if it should"
        );
    }
    Ok(())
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
            crs: Some(Crs::wgs84()),
        });
    let cells = samples(file, (side, side), |bytes| f64::from(i16::from_be_bytes(bytes)))?;
    Ok(Stored { place, ..Stored::new("SRTM tile", cells, Values::Heights).in_metres() })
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
