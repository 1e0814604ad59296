//! Writing PNG.

use std::io::{self, Write};

pub use png::ColorType;

/// Writes samples of 8 bits, or of 16 big-endian bits if there are twice as many bytes.
pub fn write_png(
    file: impl Write,
    (width, height): (usize, usize),
    colour: ColorType,
    bytes: &[u8],
) -> io::Result<()> {
    let wide = bytes.len() > width * height * colour.samples();
    write_png_in_bands(
        file,
        (width, height),
        colour.samples(),
        if wide { 16 } else { 8 },
        [Ok(bytes)].into_iter(),
    )
}

/// Writes grey, grey with alpha, RGB or RGBA, by its number of channels, from bands of whole rows.
pub(super) fn write_png_in_bands(
    file: impl Write,
    (width, height): (usize, usize),
    channels: usize,
    bits: u8,
    bands: impl Iterator<Item = io::Result<impl AsRef<[u8]>>>,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, width as u32, height as u32);
    encoder.set_color(
        [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba][channels - 1],
    );
    encoder.set_depth(if bits == 16 { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 17)?;
    for band in bands {
        stream.write_all(band?.as_ref())?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}
