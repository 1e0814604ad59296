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
    let mut encoder = png::Encoder::new(file, width as u32, height as u32);
    encoder.set_color(colour);
    encoder.set_depth(if wide { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}
