//! The `tiff` crate's decoder, made to give an image's samples as they are stored.
//!
//! Version 0.11 refuses palettes and masks, inverts images in which white is zero, and can fail on an LZW tile
//! that overhangs the image. So it is shown each image as plain grey, and as wide as its tiles.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use tiff::decoder::Limits;
use tiff::tags::{ByteOrder, Tag, Type};

use super::stored::{damaged, open};
use crate::error::{Error, Result};

pub(super) type Decoder = tiff::decoder::Decoder<Patched>;

/// A position in a file, and the byte that is read there.
pub(super) type Patch = (u64, u8);

/// A decoder at a file's first image.
pub(super) fn decoder(path: &Path, patches: &[Patch]) -> Result<Decoder> {
    // A whole image may be one strip. `Image` checks each strip's size against its bytes.
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 31, 1 << 31);
    let file = Patched { file: open(path)?, position: 0, patches: patches.into() };
    Ok(Decoder::new(file).map_err(broken)?.with_limits(limits))
}

pub(super) fn broken(cause: tiff::TiffError) -> Error {
    damaged("TIFF", cause)
}

/// The patches that make the decoder's current image grey, and of some width.
pub(super) fn patches(tags: &mut Decoder, width: u16) -> io::Result<Vec<Patch>> {
    const BIG_TIFF: u16 = 43;
    const BLACK_IS_ZERO: u16 = 1;
    let (mut patches, is_big_endian) = (Vec::new(), tags.byte_order() == ByteOrder::BigEndian);
    let Some(directory) = tags.ifd_pointer() else { return Ok(patches) };
    tags.goto_offset_u64(2)?;
    // The bytes of the count of entries, and of an entry before its value and in all.
    let (count, head, entry) = if tags.read_short()? == BIG_TIFF { (8, 12, 20) } else { (2, 8, 12) };
    for start in (directory.0 + count..).step_by(entry).take(tags.image_ifd().directory().len()) {
        tags.goto_offset_u64(start)?;
        let value = match Tag::from_u16(tags.read_short()?) {
            Some(Tag::ImageWidth) => width,
            Some(Tag::PhotometricInterpretation) => BLACK_IS_ZERO,
            _ => continue,
        };
        let length = match Type::from_u16(tags.read_short()?) {
            Some(Type::LONG8) => 8,
            Some(Type::LONG) => 4,
            _ => 2,
        };
        let bytes = (0..2).map(|low| start + head + if is_big_endian { length - 1 - low } else { low });
        patches.extend(bytes.zip(value.to_le_bytes()));
    }
    Ok(patches)
}

/// A file in which a few bytes read as others.
pub(super) struct Patched {
    pub file: BufReader<File>,
    position: u64,
    patches: Vec<Patch>,
}

impl Read for Patched {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(bytes)?;
        let read = self.position..self.position + length as u64;
        for &(position, byte) in self.patches.iter().filter(|(position, _)| read.contains(position)) {
            bytes[(position - read.start) as usize] = byte;
        }
        self.position = read.end;
        Ok(length)
    }
}

impl Seek for Patched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).inspect(|&position| self.position = position)
    }
}
