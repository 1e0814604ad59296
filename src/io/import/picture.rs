//! PNG, JPEG, BMP and WebP. A fully transparent pixel has no data.

use std::io::{BufRead, Cursor, Seek};

use image::{ImageDecoder, ImageFormat, ImageReader};
use png::{BitDepth, Decoder, Transformations};
use rayon::prelude::*;

use super::stored::{Stored, Values, allocate, check_claim, damaged};
use super::{Hints, colours};
use crate::error::{Result, refuse};
use crate::io::input::unreadable;
use crate::raster;

/// Deflate shrinks by at most this much.
const BEST_RATIO: u64 = 1032;

/// A JPEG spends at least a bit on each block of 8 × 8 pixels.
const JPEG_CELLS_A_BYTE: u64 = 8 * 64;

/// A decoded picture: grey or RGB, perhaps with alpha, in samples of one byte or two big-endian ones.
struct Pixels {
    size: (usize, usize),
    samples: usize,
    is_wide: bool,
    bytes: Vec<u8>,
}

/// It goes straight to the `png` crate, which can give the header alone, so that a false one costs nothing.
pub(super) fn read_png(file: impl BufRead + Seek, length: u64, hints: &Hints) -> Result<Stored> {
    let damaged = |cause| damaged("PNG", cause);
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = (header.width as usize, header.height as usize);
    check_claim(size, length, (BEST_RATIO * 8).div_ceil(header.bits_per_pixel() as u64))?;

    let mut reader = decoder.read_info().map_err(damaged)?;
    let Some(length) = reader.output_buffer_size() else { refuse!("it is too large for this processor") };
    let mut bytes = buffer(size, length)?;
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    if (frame.width as usize, frame.height as usize) != size {
        refuse!("it is an animation: save one picture");
    }
    let (samples, is_wide) = (frame.color_type.samples(), frame.bit_depth == BitDepth::Sixteen);
    Pixels { size, samples, is_wide, bytes }.stored("PNG", hints)
}

/// A picture of 8-bit samples.
pub(super) fn read(mut file: impl BufRead + Seek, format: ImageFormat, hints: &Hints) -> Result<Stored> {
    let name = match format {
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Bmp => "BMP",
        _ => "WebP",
    };
    let broken = |cause| damaged(name, cause);
    let (width, height) = ImageReader::with_format(&mut file, format).into_dimensions().map_err(broken)?;
    let size = (width as usize, height as usize);
    raster::check_size(size.0, size.1)?;
    let mut packed = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut packed)).map_err(unreadable)?;
    // The decoder would paint the missing part of a JPEG grey. A whole one ends its last scan with a marker.
    let last = |marker: u8| packed.windows(2).rposition(|pair| pair == [0xff, marker]);
    if format == ImageFormat::Jpeg && !packed.ends_with(&[0xff, 0xd9]) && last(0xd9) < last(0xda) {
        refuse!("this JPEG is truncated");
    }
    if format == ImageFormat::Jpeg {
        check_claim(size, packed.len() as u64, JPEG_CELLS_A_BYTE)?;
    }
    let mut reader = ImageReader::with_format(Cursor::new(packed), format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(broken)?;
    let samples = decoder.color_type().channel_count().into();
    let mut bytes = buffer(size, decoder.total_bytes() as usize)?;
    decoder.read_image(&mut bytes).map_err(broken)?;
    Pixels { size, samples, is_wide: false, bytes }.stored(name, hints)
}

fn buffer((width, height): (usize, usize), length: usize) -> Result<Vec<u8>> {
    raster::check_memory((width, height), length / (width * height) + size_of::<f64>())?;
    Ok(vec![0; length])
}

impl Pixels {
    fn stored(self, format: &str, hints: &Hints) -> Result<Stored> {
        let Self { size: (width, height), samples, is_wide, bytes } = self;
        let (is_coloured, has_alpha) = (samples >= 3, samples.is_multiple_of(2));
        let pixel_bytes = samples << usize::from(is_wide);
        let mut cells = allocate(width, height)?;
        let rows = cells.cells_mut().par_chunks_mut(width).zip(bytes.par_chunks(width * pixel_bytes));
        rows.for_each(|(row, bytes)| {
            for (cell, pixel) in row.iter_mut().zip(bytes.chunks_exact(pixel_bytes)) {
                let sample = |at: usize| {
                    if is_wide {
                        u16::from_be_bytes([pixel[2 * at], pixel[2 * at + 1]])
                    } else {
                        pixel[at].into()
                    }
                };
                *cell = match () {
                    () if has_alpha && sample(samples - 1) == 0 => f64::NAN,
                    () if is_coloured => colours::pack([0, 1, 2].map(sample)),
                    () => sample(0).into(),
                };
            }
        });
        let (bits, white) = if is_wide { (16, 65535.0) } else { (8, 255.0) };
        if is_coloured {
            return colours::read(format, cells, white, hints);
        }
        Ok(Stored::new(format!("{format}, {bits}-bit grey"), cells, Values::Shades { white }))
    }
}
