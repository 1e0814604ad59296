//! ESRI's binary grids, `.flt`, `.bil`, `.bip` and `.bsq`: bare samples, described by a `.hdr` beside them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};

use super::companions::number;
use super::source::Source;
use super::stored::{Stored, Values, allocate};
use crate::error::{Result, refuse};
use crate::io::input::unreadable;
use crate::io::{MAX_TYPED_BYTES, Place, in_file, read_text};
use crate::raster;

/// Names and values, in lower case.
struct Header<'a>(BTreeMap<&'a str, &'a str>);

/// How the first band's samples lie in the file.
struct Layout {
    size: (usize, usize),
    sample_bytes: usize,
    /// From one sample to the next of its band, and from one row to the next.
    pixel_bytes: usize,
    row_bytes: usize,
    skipped_bytes: usize,
    /// Of the whole file.
    total_bytes: u64,
    is_big_endian: bool,
    is_float: bool,
    is_signed: bool,
}

pub(super) fn read(mut file: BufReader<File>, length: u64, source: &Source) -> Result<Stored> {
    let Some(path) = source.companion(&["hdr"]).or(source.appended("hdr")) else {
        refuse!(
            "its header, {}, is missing",
            source.name.with_extension("hdr").file_name().unwrap_or_default().display()
        );
    };
    let text = read_text(&path, MAX_TYPED_BYTES)?.to_lowercase();
    if text.trim_start().starts_with("envi") {
        return Err(source.unread("ENVI's format is not read", "gdal_translate"));
    }
    let (layout, place, nodata) = in_file(&path, || {
        let header = Header::parse(&text);
        let layout = header.layout(&source.extension(), length)?;
        let place = header.place(layout.size.1)?;
        Ok((layout, place, header.nodata()?))
    })?;
    let (width, height) = layout.size;
    if length != layout.total_bytes {
        let fault = if length < layout.total_bytes { "the file is truncated" } else { "its header is wrong" };
        refuse!("{fault}: {width}x{height} cells take {} bytes, but there are {length}", layout.total_bytes);
    }
    let mut cells = allocate(width, height)?;
    let mut line = vec![0; (width - 1) * layout.pixel_bytes + layout.sample_bytes];
    let mut gap = layout.skipped_bytes;
    for row in cells.cells_mut().chunks_mut(width) {
        file.seek_relative(gap as i64).and_then(|()| file.read_exact(&mut line)).map_err(unreadable)?;
        row.iter_mut()
            .zip(line.chunks(layout.pixel_bytes))
            .for_each(|(cell, bytes)| *cell = layout.value(bytes));
        gap = layout.row_bytes - line.len();
    }
    let bits = 8 * layout.sample_bytes as u8;
    let values = if layout.is_float { Values::Heights } else { Values::whole(bits, layout.is_signed) };
    let mut stored = Stored { place, ..Stored::new(format!("ESRI binary grid, {bits}-bit"), cells, values) };
    nodata.into_iter().for_each(|nodata| stored.blank(nodata));
    Ok(stored)
}

impl Layout {
    #[inline]
    fn value(&self, bytes: &[u8]) -> f64 {
        let (bytes, join) =
            (bytes[..self.sample_bytes].iter(), |word: u64, &byte: &u8| word << 8 | u64::from(byte));
        let word = if self.is_big_endian { bytes.fold(0, join) } else { bytes.rfold(0, join) };
        let unused = 64 - 8 * self.sample_bytes;
        match (self.is_float, self.sample_bytes) {
            (true, 4) => f32::from_bits(word as u32).into(),
            (true, _) => f64::from_bits(word),
            _ if self.is_signed => ((word << unused) as i64 >> unused) as f64,
            _ => word as f64,
        }
    }
}

impl<'a> Header<'a> {
    fn parse(text: &'a str) -> Self {
        let pair = |line: &'a str| {
            let mut words = line.split_whitespace();
            words.next().zip(words.next())
        };
        Self(text.split(['\r', '\n']).filter_map(pair).collect())
    }

    fn number(&self, name: &str) -> Result<Option<f64>> {
        self.0.get(name).map(|text| number(text)).transpose()
    }

    fn nodata(&self) -> Result<Option<f64>> {
        Ok(self.number("nodata")?.or(self.number("nodata_value")?))
    }

    fn count(&self, name: &str) -> Result<Option<usize>> {
        match self.number(name)? {
            Some(count) if count.fract() != 0.0 || !(0.0..1e9).contains(&count) => {
                refuse!("{name} is {count:?}, but must be a whole number")
            }
            count => Ok(count.map(|count| count as usize)),
        }
    }

    fn layout(&self, extension: &str, length: u64) -> Result<Layout> {
        let (Some(width), Some(height)) = (self.count("ncols")?, self.count("nrows")?) else {
            refuse!("the header has no ncols, or no nrows");
        };
        raster::check_size(width, height)?;
        let pixel_type = self.0.get("pixeltype").copied();
        let is_float = pixel_type.map_or(extension == "flt", |name| name.starts_with('f'));
        let bands = self.count("nbands")?.unwrap_or(1);
        let bits = self.count("nbits")?.unwrap_or(if is_float {
            32
        } else {
            8 * length as usize / (width * height)
        });
        if ![8, 16, 32, 64].contains(&bits) || (is_float && bits < 32) || !(1..=16).contains(&bands) {
            refuse!("it has {bands} bands of {bits} bits: save the heights as one band of 8, 16, 32 or 64");
        }
        let is_big_endian = match self.0.get("byteorder").and_then(|order| order.chars().next()) {
            Some('i' | 'l') => false,
            Some('m') => true,
            _ if bits == 8 => false,
            _ => refuse!(
                "the header gives no byte order: add the line \"byteorder I\", or M if it is big-endian"
            ),
        };
        let (sample_bytes, interleaving) = (bits / 8, self.0.get("layout").copied().unwrap_or(extension));
        let (bands_a_row, planes) = if interleaving == "bsq" { (1, bands) } else { (bands, 1) };
        let least_row_bytes = width * bands_a_row * sample_bytes;
        let row_bytes =
            self.count("totalrowbytes")?.filter(|_| planes == 1).unwrap_or(0).max(least_row_bytes);
        let skipped_bytes = self.count("skipbytes")?.unwrap_or(0);
        let gaps = (planes - 1) * self.count("bandgapbytes")?.unwrap_or(0);
        // Headers of signed heights often leave the type out. No height needs an unsigned top bit, but nodata may.
        let needs_top_bit = self.nodata()? >= Some((1_u64 << (bits - 1)) as f64);
        Ok(Layout {
            size: (width, height),
            sample_bytes,
            pixel_bytes: sample_bytes * if interleaving == "bip" { bands } else { 1 },
            row_bytes,
            skipped_bytes,
            total_bytes: (skipped_bytes + planes * height * row_bytes + gaps) as u64,
            is_big_endian,
            is_float,
            is_signed: pixel_type.map_or(bits > 8 && !needs_top_bit, |name| name.starts_with('s')),
        })
    }

    /// A `.flt`'s header gives it as an ASCII grid's does, and a `.bil`'s by the first cell's centre.
    fn place(&self, rows: usize) -> Result<Option<Place>> {
        let step = |name| Ok::<_, crate::Error>(self.number(name)?.or(self.number("cellsize")?));
        let (Some(dx), Some(dy)) = (step("xdim")?, step("ydim")?) else { return Ok(None) };
        let edge = |centre: &str, corner: &str, step: f64| {
            Ok::<_, crate::Error>(
                self.number(centre)?.map(|centre| centre - step / 2.0).or(self.number(corner)?),
            )
        };
        let west =
            self.number("ulxmap")?.map(|centre| centre - dx / 2.0).or(edge("xllcenter", "xllcorner", dx)?);
        let south = edge("yllcenter", "yllcorner", dy)?.unwrap_or(0.0);
        let north = self.number("ulymap")?.map_or(south + dy * rows as f64, |centre| centre + dy / 2.0);
        let place = Place { corner: [west.unwrap_or(0.0), north], step: [dx, dy], crs: None };
        place.check().map(|()| Some(place))
    }
}
