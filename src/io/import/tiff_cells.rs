//! The cells of one image in a TIFF, decoded on all cores.

use std::path::Path;

use bytemuck::Zeroable;
use rayon::prelude::*;
use tiff::decoder::DecodingResult;
use tiff::tags::Tag;

use super::colours;
use super::stored::{allocate, check_claim, damaged, length};
use super::tiff_decoder::{Decoder, Patch, broken, decoder, patches};
use crate::error::{Result, refuse};
use crate::io::input::unreadable;
use crate::{Raster, raster};

/// Takes the values of one row of a strip or tile.
type StoreRow<'a> = &'a mut dyn FnMut(usize, &[f64]);

/// `cell(value)` for each cell of a TIFF of plain numbers, such as Quell writes.
pub(in crate::io) fn read_own<T: Zeroable + Send>(
    path: &Path,
    cell: impl Fn(f64) -> T + Sync,
) -> Result<Raster<T>> {
    Image::at(path, &mut decoder(path, &[])?, 0)?.decode(cell)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float,
}

/// How an image's samples are to be shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Photometric {
    WhiteIsZero,
    Grey,
    Rgb,
    Palette,
}

/// How an image's cells are stored.
pub(super) struct Image<'a> {
    path: &'a Path,
    index: usize,
    patches: Vec<Patch>,
    size: (usize, usize),
    chunk: (usize, usize),
    /// The stored length of each strip or tile. An empty one is sparse.
    chunk_bytes: Vec<u64>,
    compression: u64,
    /// The bands, and whether each has strips or tiles of its own.
    samples: usize,
    is_planar: bool,
    alpha: Option<usize>,
    pub bits: u8,
    pub number: Number,
    pub photometric: Photometric,
}

impl<'a> Image<'a> {
    /// The image that `tags` is at, which has some index in its file.
    pub fn at(path: &'a Path, tags: &mut Decoder, index: usize) -> Result<Self> {
        let (width, height) = tags.dimensions().map_err(broken)?;
        let size = (width as usize, height as usize);
        raster::check_size(size.0, size.1)?;
        let length = length(&tags.inner().file)?;
        let mut numbers = |names: &[Tag]| {
            names.iter().find_map(|&tag| tags.find_tag_unsigned_vec::<u64>(tag).ok()?).unwrap_or_default()
        };
        let offsets = numbers(&[Tag::StripOffsets, Tag::TileOffsets]);
        let chunk_bytes = numbers(&[Tag::StripByteCounts, Tag::TileByteCounts]);
        if offsets.iter().zip(&chunk_bytes).any(|(offset, &bytes)| offset.saturating_add(bytes) > length) {
            refuse!("the file is truncated: its cells run past its {length} bytes");
        }
        let extras = numbers(&[Tag::ExtraSamples]);
        let mut first = |tag| numbers(&[tag]).first().copied().unwrap_or(1);
        let (compression, samples) = (first(Tag::Compression), first(Tag::SamplesPerPixel) as usize);
        let (bits, is_planar) =
            (first(Tag::BitsPerSample) as u8, first(Tag::PlanarConfiguration) == 2 && samples > 1);
        let number = match first(Tag::SampleFormat) {
            2 => Number::Signed,
            3 => Number::Float,
            _ => Number::Unsigned,
        };
        let photometric = match first(Tag::PhotometricInterpretation) {
            0 => Photometric::WhiteIsZero,
            1 | 4 => Photometric::Grey,
            2 if samples >= 3 => Photometric::Rgb,
            3 => Photometric::Palette,
            _ => refuse!("its pixels are neither grey nor RGB: save the heights as grey"),
        };
        let is_packed = [1, 2, 4].contains(&bits) && samples == 1 && number == Number::Unsigned;
        if !(is_packed || [8, 16, 32, 64].contains(&bits)) || samples > 16 || extras.len() >= samples {
            refuse!("it has {samples} bands of {bits} bits: save the heights as one band of 8, 16, 32 or 64");
        }
        let alpha =
            extras.iter().position(|extra| [1, 2].contains(extra)).map(|at| samples - extras.len() + at);

        let (across, down) = tags.chunk_dimensions();
        let chunk = (across as usize, size.1.min(down as usize));
        raster::check_size(chunk.0, chunk.1)?;
        let ratio = match compression {
            1 => 1,
            // LZW shrinks by less than this, and deflate and PackBits by less again.
            5 | 8 | 32773 | 32946 => 1 << 12,
            _ => 1 << 16,
        };
        // The last strip may be short, so only the first is judged. An empty one is no claim.
        let Some(&first_bytes) = chunk_bytes.first() else { refuse!("it holds no cells") };
        if first_bytes > 0 {
            check_claim(chunk, first_bytes * 8 / u64::from(bits) + 1, ratio)?;
        }
        let patches = patches(tags, size.0.next_multiple_of(chunk.0) as u16).map_err(unreadable)?;
        Ok(Self {
            path,
            index,
            patches,
            size,
            chunk,
            chunk_bytes,
            compression,
            samples,
            is_planar,
            alpha,
            bits,
            number,
            photometric,
        })
    }

    /// The name of its compression, if there is no decoder for that.
    pub fn unread_compression(&self) -> Option<String> {
        match self.compression {
            1 | 4 | 5 | 7 | 8 | 32773 | 32946 | 50000 => None,
            34887 => Some("LERC".into()),
            34925 => Some("LZMA".into()),
            50001 => Some("WebP".into()),
            other => Some(format!("type {other} of")),
        }
    }

    /// Whether its cells are [packed](colours::pack) colours. Of wider samples, only the first band is read.
    pub fn is_coloured(&self) -> bool {
        self.photometric == Photometric::Rgb && self.bits <= 16 && self.number == Number::Unsigned
    }

    /// GDAL's internal mask, a later image of the same size that is 0 where there is no data.
    pub fn mask(&self, tags: &mut Decoder) -> Result<Option<Raster<u8>>> {
        const MOST_IMAGES: usize = 64;
        const WHOLE_MASK: u32 = 4;
        for index in 1..MOST_IMAGES {
            if !tags.more_images() {
                break;
            }
            tags.next_image().map_err(broken)?;
            if tags.find_tag_unsigned(Tag::NewSubfileType).map_err(broken)? == Some(WHOLE_MASK) {
                return Self::at(self.path, tags, index)?.decode(|mark| mark as u8).map(Some);
            }
        }
        Ok(None)
    }

    /// Calls `visit` with the first column, the first row and the size of each sparse strip or tile.
    pub fn sparse_chunks(&self, mut visit: impl FnMut(usize, usize, (usize, usize))) {
        let (across, down) = (self.size.0.div_ceil(self.chunk.0), self.size.1.div_ceil(self.chunk.1));
        // Its alpha would be 0 as well, and so it has no data already.
        for index in (0..across * down).filter(|&index| self.alpha.is_none() && self.is_sparse(index)) {
            let (left, top) = (index % across * self.chunk.0, index / across * self.chunk.1);
            visit(left, top, (self.chunk.0.min(self.size.0 - left), self.chunk.1.min(self.size.1 - top)));
        }
    }

    fn is_sparse(&self, chunk: usize) -> bool {
        self.chunk_bytes.get(chunk) == Some(&0)
    }

    /// `cell(value)` for the first band or the colour of each cell. The value is NaN where alpha is 0.
    pub fn decode<T: Zeroable + Send>(&self, cell: impl Fn(f64) -> T + Sync) -> Result<Raster<T>> {
        let (width, height) = self.size;
        let mut cells = allocate(width, height)?;
        let across = width.div_ceil(self.chunk.0);
        // Each task opens the file again, so there are only a few to a thread.
        let bands_a_task = height.div_ceil(self.chunk.1).div_ceil(4 * rayon::current_num_threads());
        let tasks = cells.cells_mut().par_chunks_mut(width * self.chunk.1 * bands_a_task).enumerate();
        let failure = tasks.find_map_first(|(task, cells)| {
            let decoded = decoder(self.path, &self.patches).and_then(|mut decoder| {
                if self.index > 0 {
                    decoder.seek_to_image(self.index).map_err(broken)?;
                }
                for (band, cells) in (task * bands_a_task..).zip(cells.chunks_mut(width * self.chunk.1)) {
                    for column in 0..across {
                        let left = column * self.chunk.0;
                        let size = (self.chunk.0.min(width - left), cells.len() / width);
                        self.decode_chunk(&mut decoder, band * across + column, size, &mut |y, values| {
                            let pairs = cells[y * width + left..].iter_mut().zip(values);
                            pairs.for_each(|(stored, &value)| *stored = cell(value));
                        })?;
                    }
                }
                Ok(())
            });
            decoded.err()
        });
        failure.map_or(Ok(cells), Err)
    }

    /// Decodes a strip or tile that has some columns and rows within the image.
    fn decode_chunk(
        &self,
        decoder: &mut Decoder,
        index: usize,
        size: (usize, usize),
        store: StoreRow,
    ) -> Result<()> {
        let chunks_a_plane = self.size.0.div_ceil(self.chunk.0) * self.size.1.div_ceil(self.chunk.1);
        let wanted = Vec::from_iter((0..if self.is_coloured() { 3 } else { 1 }).chain(self.alpha));
        let mut read = |plane: usize| {
            let index = plane * chunks_a_plane + index;
            (!self.is_sparse(index)).then(|| decoder.read_chunk(index as u32).map_err(broken)).transpose()
        };
        let planes = if self.is_planar { &wanted[..] } else { &[0] };
        let planes: Vec<_> = planes.iter().map(|&plane| read(plane)).collect::<Result<_>>()?;
        let mut rows = vec![vec![0.0; size.0]; wanted.len()];
        for y in 0..size.1 {
            for (at, (row, &band)) in rows.iter_mut().zip(&wanted).enumerate() {
                let (plane, first, stride) =
                    if self.is_planar { (at, 0, 1) } else { (0, band, self.samples) };
                let line = Line { y, columns: self.chunk.0, first, stride, bits: self.bits.into() };
                let copied = planes[plane].as_ref().map_or(Some(()), |samples| line.copy(samples, row));
                copied.ok_or_else(|| damaged("TIFF", "a strip or tile is too short"))?;
            }
            let (values, others) = rows.split_at_mut(1);
            if let [green, blue, ..] = &*others {
                let colours = values[0].iter_mut().zip(green.iter().zip(blue));
                colours.for_each(|(red, (&green, &blue))| {
                    *red = colours::pack([*red, green, blue].map(|channel| channel as u16))
                });
            }
            if let Some(alpha) = others.last().filter(|_| self.alpha.is_some()) {
                values[0]
                    .iter_mut()
                    .zip(alpha)
                    .filter(|(_, alpha)| **alpha == 0.0)
                    .for_each(|(value, _)| *value = f64::NAN);
            }
            store(y, &values[0]);
            if planes[0].is_none() {
                values[0].fill(0.0);
            }
        }
        Ok(())
    }
}

/// One band of one row of a decoded strip or tile.
struct Line {
    y: usize,
    /// Of the strip or tile, with any beyond the image.
    columns: usize,
    first: usize,
    stride: usize,
    bits: usize,
}

impl Line {
    /// `None` if there are too few samples.
    fn copy(&self, samples: &DecodingResult, row: &mut [f64]) -> Option<()> {
        match samples {
            DecodingResult::U8(bytes) if self.bits < 8 => {
                let row_bytes = (self.columns * self.bits).div_ceil(8);
                let bytes = bytes.get(self.y * row_bytes..)?.get(..row_bytes)?;
                for (bit, cell) in (0..).step_by(self.bits).zip(row) {
                    *cell = (bytes[bit / 8] << (bit % 8) >> (8 - self.bits)).into();
                }
                Some(())
            }
            DecodingResult::U8(samples) => self.convert(samples, row, f64::from),
            DecodingResult::U16(samples) => self.convert(samples, row, f64::from),
            DecodingResult::U32(samples) => self.convert(samples, row, f64::from),
            DecodingResult::U64(samples) => self.convert(samples, row, |sample| sample as f64),
            DecodingResult::I8(samples) => self.convert(samples, row, f64::from),
            DecodingResult::I16(samples) => self.convert(samples, row, f64::from),
            DecodingResult::I32(samples) => self.convert(samples, row, f64::from),
            DecodingResult::I64(samples) => self.convert(samples, row, |sample| sample as f64),
            DecodingResult::F16(samples) => self.convert(samples, row, f64::from),
            DecodingResult::F32(samples) => self.convert(samples, row, f64::from),
            DecodingResult::F64(samples) => self.convert(samples, row, f64::from),
        }
    }

    fn convert<T: Copy>(&self, samples: &[T], row: &mut [f64], value: impl Fn(T) -> f64) -> Option<()> {
        let length = self.columns * self.stride;
        let samples = samples.get(self.y * length..)?.get(self.first..length)?;
        match self.stride {
            1 => row.iter_mut().zip(samples).for_each(|(cell, &sample)| *cell = value(sample)),
            _ => row
                .iter_mut()
                .zip(samples.iter().step_by(self.stride))
                .for_each(|(cell, &sample)| *cell = value(sample)),
        }
        Some(())
    }
}
