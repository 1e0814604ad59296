//! What a colour picture means: grey that is slightly off, one channel in use, or heights coded in all three.

use rayon::prelude::*;

use super::Hints;
use super::stored::{Stored, Values};
use crate::Raster;
use crate::error::{Result, refuse};

/// A way to code a height in the red, green and blue of a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Encoding {
    /// Mapbox's: tenths of a metre above −10,000 m
    TerrainRgb,
    /// Mapzen's and AWS's: 256ths of a metre above −32,768 m
    Terrarium,
    /// Japan's GSI: signed centimetres
    Gsi,
}

impl Encoding {
    fn name(self) -> &'static str {
        ["Terrain-RGB", "Terrarium", "GSI centimetres"][self as usize]
    }

    fn metres(self, colour: [f64; 3]) -> f64 {
        const HALF: f64 = 8_388_608.0;
        let code = code(colour);
        match self {
            Self::TerrainRgb => (code - 100_000.0) / 10.0,
            Self::Terrarium => (code - HALF) / 256.0,
            Self::Gsi if code == HALF => f64::NAN,
            Self::Gsi => (if code > HALF { code - 2.0 * HALF } else { code }) / 100.0,
        }
    }
}

/// Channels of up to 16 bits as one number, which a cell can hold until the picture is understood.
pub(super) fn pack([red, green, blue]: [u16; 3]) -> f64 {
    (u64::from(red) << 32 | u64::from(green) << 16 | u64::from(blue)) as f64
}

fn unpack(cell: f64) -> [f64; 3] {
    [32, 16, 0].map(|shift| f64::from((cell as i64 >> shift) as u16))
}

fn code([red, green, blue]: [f64; 3]) -> f64 {
    65536.0 * red + 256.0 * green + blue
}

/// Understands a picture whose cells are [packed](pack) colours, with channels from 0 to `white`.
pub(super) fn read(format: &str, mut cells: Raster<f64>, white: f64, hints: &Hints) -> Result<Stored> {
    let colours = || cells.cells().par_iter().filter(|cell| !cell.is_nan()).map(|&cell| unpack(cell));
    let spread = |[red, green, blue]: [f64; 3]| red.max(green).max(blue) - red.min(green).min(blue);
    // Lossy formats and dithering tint every pixel a little, and a stray click tints a few a lot.
    let is_grey =
        || colours().filter(|&colour| spread(colour) > white / 40.0).count() <= cells.cells().len() / 1000;
    let only = |channel: &usize| colours().all(|colour| colour.iter().sum::<f64>() == colour[*channel]);
    let convert = |mut cells: Raster<f64>, value: &(dyn Fn([f64; 3]) -> f64 + Sync)| {
        cells
            .cells_mut()
            .par_iter_mut()
            .filter(|cell| !cell.is_nan())
            .for_each(|cell| *cell = value(unpack(*cell)));
        cells
    };
    let (bits, shades) = (if white > 255.0 { 16 } else { 8 }, Values::Shades { white });
    if hints.encoding.is_none() && is_grey() {
        let median = |[red, green, blue]: [f64; 3]| red.clamp(green.min(blue), green.max(blue));
        return Ok(Stored::new(format!("{format}, {bits}-bit grey"), convert(cells, &median), shades));
    }
    if let Some(channel) = (0..3).filter(|_| hints.encoding.is_none()).find(only) {
        let kind = format!("{format}, {bits}-bit {}", ["red", "green", "blue"][channel]);
        return Ok(Stored::new(kind, convert(cells, &|colour| colour[channel]), shades));
    }
    let likely = || {
        [Encoding::TerrainRgb, Encoding::Terrarium]
            .into_iter()
            .find(|&encoding| fits(encoding, &cells, hints))
    };
    let Some(encoding) = hints.encoding.or_else(likely).filter(|_| bits == 8) else {
        refuse!(
            "it is a colour picture, and its colours are not plainly heights: save the heights as grey or, if they are \
             coded in 8-bit colours, give --encoding terrain-rgb, terrarium or gsi"
        );
    };
    cells = convert(cells, &|colour| encoding.metres(colour));
    Ok(Stored::new(format!("{format}, {}", encoding.name()), cells, Values::Heights).in_metres())
}

/// Whether an encoding makes believable ground of a picture.
fn fits(encoding: Encoding, cells: &Raster<f64>, hints: &Hints) -> bool {
    const STEEPEST_MEDIAN: f64 = 2.5;
    // GSI's colours for low land are Terrain-RGB's for the deep sea, which Mapbox's own tiles do not hold.
    let heights_m = if encoding == Encoding::TerrainRgb { -500.0..=9000.0 } else { -11_000.0..=9000.0 };
    if !cells
        .cells()
        .par_iter()
        .all(|&cell| cell.is_nan() || heights_m.contains(&encoding.metres(unpack(cell))))
    {
        return false;
    }
    let rows = (0..cells.height()).step_by(cells.height() / 256 + 1);
    let pairs =
        rows.flat_map(|y| cells.row(y).array_windows()).filter(|[west, east]| !(west + east).is_nan());
    let (mut red_steps, mut steps_at_red, mut rises_m) = (0.0, 0.0, Vec::new());
    for [west, east] in pairs.map(|pair| pair.map(unpack)) {
        if west[0] != east[0] {
            red_steps += 65536.0 * (west[0] - east[0]).abs();
            steps_at_red += (code(west) - code(east)).abs();
        }
        rises_m.push((encoding.metres(west) - encoding.metres(east)).abs());
    }
    let is_too_steep = |cell_m: f64| {
        rises_m.len() >= 256
            && rises_m.iter().filter(|&&rise_m| rise_m > STEEPEST_MEDIAN * cell_m).count() > rises_m.len() / 2
    };
    // Where red steps up in a code, green wraps round and undoes most of the step. In a painting it does not.
    steps_at_red <= 0.9 * red_steps && !hints.cell_m.is_some_and(is_too_steep)
}
