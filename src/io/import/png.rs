//! PNG: grey of any depth, or Terrain-RGB. A fully transparent pixel has no data.

use std::io::{BufRead, Seek};

use png::{BitDepth, Decoder, Transformations};
use rayon::prelude::*;

use super::stored::{Stored, Values, allocate, check_claim, damaged};
use crate::error::{Result, refuse};
use crate::raster;

/// Deflate shrinks by at most this much.
const BEST_RATIO: u64 = 1032;

pub(super) fn read(file: impl BufRead + Seek, length: u64) -> Result<Stored> {
    let damaged = |cause| damaged("PNG", cause);
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = (header.width as usize, header.height as usize);
    check_claim((width, height), length, (BEST_RATIO * 8).div_ceil(header.bits_per_pixel() as u64))?;

    let mut reader = decoder.read_info().map_err(damaged)?;
    let Some(length) = reader.output_buffer_size() else { refuse!("it is too large for this processor") };
    raster::check_memory((width, height), length / (width * height) + size_of::<f64>())?;
    let mut bytes = vec![0; length];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    if (frame.width as usize, frame.height as usize) != (width, height) {
        refuse!("it is an animation: save one picture");
    }
    let wide = frame.bit_depth == BitDepth::Sixteen;
    let samples = frame.color_type.samples();
    let (coloured, has_alpha) = (samples >= 3, samples.is_multiple_of(2));
    let sample_bytes = 1 + usize::from(wide);
    let pixel_bytes = samples * sample_bytes;
    if wide && coloured && bytes.chunks_exact(pixel_bytes).any(|pixel| pixel[..4] != pixel[2..6]) {
        refuse!("it is a 16-bit colour picture: save the heights as grey");
    }

    let value_bytes = if coloured && !wide { 3 } else { sample_bytes };
    let mut cells = allocate(width, height)?;
    let rows = cells.cells_mut().par_chunks_mut(width).zip(bytes.par_chunks(frame.line_size));
    rows.for_each(|(row, bytes)| {
        for (cell, pixel) in row.iter_mut().zip(bytes.chunks_exact(pixel_bytes)) {
            let clear = has_alpha && pixel[pixel_bytes - sample_bytes..].iter().all(|&byte| byte == 0);
            let value = pixel[..value_bytes].iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
            *cell = if clear { f64::NAN } else { value.into() };
        }
    });
    if coloured && !wide {
        return Stored::colours("PNG", cells);
    }
    let values = Values::Shades { white: if wide { 65535.0 } else { 255.0 } };
    Ok(Stored { kind: format!("PNG, {}-bit grey", 8 * sample_bytes), cells, values, place: None })
}
