//! GeoTIFF and plain TIFF: the first band of the first image, decoded on all cores.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use bytemuck::Zeroable;
use rayon::prelude::*;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffResult};

use super::stored::{Stored, USUAL_NODATA, Values, allocate, check_claim, damaged, flip_rows, open};
use super::{FOOT_M, keys};
use crate::error::{Error, Result, refuse};
use crate::io::input::unreadable;
use crate::io::{Crs, Place};
use crate::{Raster, raster};

type Decoder = tiff::decoder::Decoder<BufReader<File>>;

/// Takes the values of one row of a strip or tile.
type StoreRow<'a> = &'a mut dyn FnMut(usize, &[f64]);

/// LZW shrinks by less than this, and deflate by less again.
const BEST_RATIO: u64 = 4096;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(super) fn read(path: &Path, length: u64) -> Result<Stored> {
    let mut decoder = decoder(path)?;
    let layout = Layout::read(&mut decoder, length)?;
    let place = place(&mut decoder).map_err(broken)?;
    let metadata = text(&mut decoder, GDAL_METADATA).unwrap_or_default();
    let mut cells = layout.decode(path, |value| value)?;

    let place = place.map(|place| north_up(place, &mut cells)).transpose()?;
    let format = if place.is_some() { "GeoTIFF" } else { "TIFF" };
    if layout.packs_colours {
        return Ok(Stored { place, ..Stored::colours(format, cells)? });
    }
    let sample = ["unsigned", "signed", "float"][layout.number as usize];
    let kind = format!("{format}, {}-bit {sample}", layout.bits);
    let factor = |role| item(&metadata, role).and_then(|value| value.parse::<f64>().ok());
    let (scale, offset) = (factor("scale").unwrap_or(1.0), factor("offset").unwrap_or(0.0));
    if (scale, offset) != (1.0, 0.0) {
        cells.cells_mut().iter_mut().for_each(|cell| *cell = *cell * scale + offset);
    } else if place.is_none() && layout.number == Number::Float {
        return Ok(Stored::floats(kind, cells));
    } else if place.is_none() && layout.number == Number::Unsigned {
        let values = Values::Shades { white: (u64::MAX >> (64 - layout.bits)) as f64 };
        return Ok(Stored { kind, cells, values, place });
    }
    let named = item(&metadata, "unittype").map(str::to_lowercase).and_then(|unit| match unit.as_str() {
        "m" | "metre" | "meter" | "metres" | "meters" => Some(1.0),
        unit => ["ft", "foot", "feet"].iter().any(|foot| unit.contains(foot)).then_some(FOOT_M),
    });
    let unit_m = place.as_ref().and_then(|place| keys::height_unit_m(place.crs.as_ref()?)).or(named);
    Ok(Stored { kind, cells, values: Values::Heights { unit_m }, place })
}

/// `cell(value)` for each cell of a GeoTIFF that Quell wrote, in which only NaN is no data.
pub(in crate::io) fn read_own<T: Zeroable + Send>(
    path: &Path,
    cell: impl Fn(f64) -> T + Sync,
) -> Result<Raster<T>> {
    let length = std::fs::metadata(path).map_err(unreadable)?.len();
    Layout::read(&mut decoder(path)?, length)?.decode(path, cell)
}

fn decoder(path: &Path) -> Result<Decoder> {
    // A whole image may be one strip. `Layout` checks each strip's size against its bytes.
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 31, 1 << 31);
    Ok(Decoder::new(open(path)?).map_err(broken)?.with_limits(limits))
}

fn broken(cause: tiff::TiffError) -> Error {
    match cause {
        tiff::TiffError::UnsupportedError(cause) => Error::Input(format!(
            "this kind of TIFF is not read ({cause}): convert it with gdal_translate -co COMPRESS=DEFLATE"
        )),
        cause => damaged("TIFF", cause),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Unsigned,
    Signed,
    Float,
}

/// How the cells are stored.
struct Layout {
    size: (usize, usize),
    chunk: (usize, usize),
    /// The stored length of each strip or tile. An empty one has no data.
    chunk_bytes: Vec<u64>,
    bits: u8,
    number: Number,
    packs_colours: bool,
    has_alpha: bool,
    nodata: f64,
}

impl Layout {
    fn read(decoder: &mut Decoder, length: u64) -> Result<Self> {
        let (width, height) = decoder.dimensions().map_err(broken)?;
        let size = (width as usize, height as usize);
        raster::check_size(size.0, size.1)?;
        let mut numbers = |tags: &[Tag]| {
            let found = tags.iter().find_map(|&tag| decoder.find_tag_unsigned_vec::<u64>(tag).ok()?);
            found.unwrap_or_default()
        };
        let offsets = numbers(&[Tag::StripOffsets, Tag::TileOffsets]);
        let chunk_bytes = numbers(&[Tag::StripByteCounts, Tag::TileByteCounts]);
        if offsets.iter().zip(&chunk_bytes).any(|(offset, &bytes)| offset.saturating_add(bytes) > length) {
            refuse!("the file is truncated: its cells run past its {length} bytes");
        }
        let mut first = |tag| numbers(&[tag]).first().copied().unwrap_or(1);
        let (ratio, samples) =
            (if first(Tag::Compression) == 1 { 1 } else { BEST_RATIO }, first(Tag::SamplesPerPixel));
        let planar = first(Tag::PlanarConfiguration) == 2 && samples > 1;
        let number = match first(Tag::SampleFormat) {
            2 => Number::Signed,
            3 => Number::Float,
            _ => Number::Unsigned,
        };
        let has_alpha = !planar && matches!(numbers(&[Tag::ExtraSamples])[..], [1 | 2]);

        let colour = decoder.colortype().map_err(broken)?;
        let bits = colour.bit_depth();
        let packs_colours = matches!(colour, ColorType::RGB(8) | ColorType::RGBA(8));
        let plain = matches!(
            colour,
            ColorType::Gray(_) | ColorType::Multiband { .. } | ColorType::RGB(_) | ColorType::RGBA(_)
        );
        if !plain || ![8, 16, 32, 64].contains(&bits) || (packs_colours && planar) || samples > 16 {
            refuse!("its pixels are {colour:?}: save the heights as one band of 8, 16, 32 or 64 bits");
        }
        let (across, down) = decoder.chunk_dimensions();
        let chunk = (across as usize, size.1.min(down as usize));
        raster::check_size(chunk.0, chunk.1)?;
        // The last strip may be short, so only the first is judged. An empty one is no claim.
        let Some(&first_bytes) = chunk_bytes.first() else { refuse!("it holds no cells") };
        if first_bytes > 0 {
            check_claim(chunk, first_bytes / u64::from(bits / 8) + 1, ratio)?;
        }

        let typed =
            text(decoder, Tag::GdalNodata).and_then(|text| text.trim().replace(',', ".").parse().ok());
        let nodata: f64 = typed.unwrap_or(USUAL_NODATA);
        let nodata = if number == Number::Float && bits <= 32 { f64::from(nodata as f32) } else { nodata };
        Ok(Self { size, chunk, chunk_bytes, bits, number, packs_colours, has_alpha, nodata })
    }

    fn decode<T: Zeroable + Send>(&self, path: &Path, cell: impl Fn(f64) -> T + Sync) -> Result<Raster<T>> {
        let (width, height) = self.size;
        let mut cells = allocate(width, height)?;
        let across = width.div_ceil(self.chunk.0);
        // Each task opens the file again, so there are only a few to a thread.
        let bands_a_task = height.div_ceil(self.chunk.1).div_ceil(4 * rayon::current_num_threads());
        let tasks = cells.cells_mut().par_chunks_mut(width * self.chunk.1 * bands_a_task).enumerate();
        let failure = tasks.find_map_first(|(task, cells)| {
            let decoded = decoder(path).and_then(|mut decoder| {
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
        if self.chunk_bytes.get(index) == Some(&0) {
            let empty = vec![f64::NAN; size.0];
            (0..size.1).for_each(|y| store(y, &empty));
            return Ok(());
        }
        match decoder.read_chunk(index as u32).map_err(broken)? {
            DecodingResult::U8(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::U16(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::U32(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::U64(samples) => self.copy(&samples, size, store, |sample| sample as f64),
            DecodingResult::I8(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::I16(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::I32(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::I64(samples) => self.copy(&samples, size, store, |sample| sample as f64),
            DecodingResult::F16(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::F32(samples) => self.copy(&samples, size, store, f64::from),
            DecodingResult::F64(samples) => self.copy(&samples, size, store, f64::from),
        }
    }

    fn copy<T: Copy>(
        &self,
        samples: &[T],
        (columns, rows): (usize, usize),
        store: StoreRow,
        value: impl Fn(T) -> f64,
    ) -> Result<()> {
        let row_samples = samples.len() / rows;
        let depth = row_samples / columns;
        if depth < if self.packs_colours { 3 } else { 1 } {
            return Err(damaged("TIFF", "a strip or tile is too short"));
        }
        let known = |first: f64| if first == self.nodata { f64::NAN } else { first };
        let of_pixel = |pixel: &[T]| match value(pixel[0]) {
            _ if self.has_alpha && depth.is_multiple_of(2) && value(pixel[depth - 1]) == 0.0 => f64::NAN,
            red if self.packs_colours => 65536.0 * red + 256.0 * value(pixel[1]) + value(pixel[2]),
            first => known(first),
        };
        let mut row = Vec::with_capacity(columns);
        for (y, samples) in samples.chunks(row_samples).take(rows).enumerate() {
            row.clear();
            match depth {
                1 => row.extend(samples[..columns].iter().map(|&sample| known(value(sample)))),
                _ => row.extend(samples.chunks_exact(depth).take(columns).map(of_pixel)),
            }
            store(y, &row);
        }
        Ok(())
    }
}

/// The grid's position, and whether its axes are turned. Its southward step may be negative.
fn place(decoder: &mut Decoder) -> TiffResult<Option<(Place, bool)>> {
    let mut doubles = |tag| decoder.find_tag(tag)?.map_or(Ok(Vec::new()), |value| value.into_f64_vec());
    let (scale, ties) = (doubles(Tag::ModelPixelScaleTag)?, doubles(Tag::ModelTiepointTag)?);
    let (mut corner, step, turned) = match (&scale[..], &ties[..], &doubles(Tag::ModelTransformationTag)?[..])
    {
        (&[dx, dy, ..], &[column, row, _, east, north, ..], _) => {
            ([east - column * dx, north + row * dy], [dx, dy], false)
        }
        (_, _, &[dx, shear_x, _, east, shear_y, dy, _, north, ..]) => {
            ([east, north], [dx, -dy], shear_x.abs() + shear_y.abs() > 1e-9 * dx.abs())
        }
        (&[dx, dy, ..], ..) => ([0.0; 2], [dx, dy], false),
        _ => return Ok(None),
    };
    let doubles = doubles(Tag::GeoDoubleParamsTag)?;
    let directory = decoder.find_tag_unsigned_vec::<u16>(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    let crs = directory.as_chunks::<4>().0.split_first().map(|(header, keys)| Crs {
        keys: keys.iter().take(header[3].into()).copied().collect(),
        doubles,
        // Keys count bytes, so each byte that cannot be written again leaves one in its place.
        text: (text(decoder, Tag::GeoAsciiParamsTag).unwrap_or_default().bytes().map(char::from))
            .map(|letter| if Crs::allows(letter) { letter } else { '?' })
            .collect(),
    });
    if crs.as_ref().is_some_and(|crs| keys::short(crs, keys::RASTER_TYPE) == Some(2)) {
        corner = [corner[0] - step[0] / 2.0, corner[1] + step[1] / 2.0];
    }
    Ok(Some((Place { corner, step, crs }, turned)))
}

fn north_up((mut place, turned): (Place, bool), cells: &mut Raster<f64>) -> Result<Place> {
    if turned {
        refuse!("its grid is rotated: make it north-up with gdalwarp");
    }
    if place.step[1] < 0.0 {
        flip_rows(cells);
        place.step[1] = -place.step[1];
        place.corner[1] += place.step[1] * cells.height() as f64;
    }
    place.check()?;
    Ok(place)
}

fn text(decoder: &mut Decoder, tag: Tag) -> Option<String> {
    decoder.find_tag(tag).ok()??.into_string().ok()
}

/// The first band's entry with a role in GDAL's metadata: `<Item ... role="scale">0.1</Item>`.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let (_, rest) = metadata.split_once(&format!("sample=\"0\" role=\"{role}\">"))?;
    Some(rest.split_once('<')?.0.trim())
}
