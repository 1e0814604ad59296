//! Telling what kind of file a heightmap is, and choosing its reader.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use image::ImageFormat;

use super::stored::{Stored, length, open};
use super::{Hints, archive, ascii, bil, companions, exr, geotiff, picture, raw, xyz};
use crate::error::{Error, Result, refuse};
use crate::io::input::{quoted, unreadable};
use crate::raster::MAX_SIDE;

/// A file to read.
pub(super) struct Source<'a> {
    /// Where its bytes are.
    pub bytes: &'a Path,
    /// The path that it goes by, beside which its companions lie. Only an unpacked file's is another.
    pub name: &'a Path,
    /// The path that the user gave.
    pub given: &'a Path,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Tiff,
    Png,
    Picture(ImageFormat),
    Exr,
    Ascii,
    Xyz,
    Bil,
    Hgt,
    Raw,
    Zip,
    Gzip,
}

impl Format {
    /// The most bytes that a grid within the limits takes.
    pub fn max_bytes(self) -> u64 {
        let cells = (MAX_SIDE * MAX_SIDE) as u64;
        match self {
            Self::Hgt => 2 * 3601 * 3601,
            Self::Raw => 4 * cells,
            _ => 16 * cells,
        }
    }
}

impl Source<'_> {
    /// Its ending, in lower case.
    pub fn extension(&self) -> String {
        extension(self.name)
    }

    /// Its format by its first bytes or, if that has no signature, by its name.
    pub fn format(&self, start: &[u8]) -> Result<Format> {
        let converted = |format: &str| Err(self.unread(&format!("{format} is not read"), "gdal_translate"));
        let is_xml_of = |root: &str| String::from_utf8_lossy(start).contains(root);
        Ok(match (self.extension().as_str(), start) {
            (_, []) => refuse!("the file is empty"),
            // A download may be a zip under the name of what it holds.
            (_, [b'P', b'K', 3, 4, 10..=63, 0, ..]) => Format::Zip,
            ("hgt", _) => Format::Hgt,
            _ if super::is_raw(self.name) => Format::Raw,
            ("flt" | "bil" | "bip" | "bsq", _) => Format::Bil,
            (_, [0x1f, 0x8b, 8, ..]) => Format::Gzip,
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => Format::Tiff,
            (_, [0x76, 0x2f, 0x31, 0x01, ..]) => Format::Exr,
            (_, [b'C', b'D', b'F', ..] | [0x89, b'H', b'D', b'F', ..]) => return converted("NetCDF or HDF"),
            _ if is_xml_of("<VRTDataset") => return converted("a GDAL VRT"),
            ("hdr", _) => refuse!("it is only a header: give the .flt or .bil file beside it"),
            (_, start) if ascii::starts_grid(start) => Format::Ascii,
            ("xyz" | "csv", _) => Format::Xyz,
            (ending, start) => match image::guess_format(start) {
                Ok(ImageFormat::Png) => Format::Png,
                Ok(format @ (ImageFormat::Jpeg | ImageFormat::Bmp | ImageFormat::WebP)) => {
                    Format::Picture(format)
                }
                _ if xyz::starts_points(start) => Format::Xyz,
                _ if ending == "asc" => Format::Ascii,
                _ if self.companion(&["hdr"]).is_some() => Format::Bil,
                _ => {
                    let cause = "it is not a GeoTIFF, ESRI grid, XYZ grid, .hgt, picture or RAW file";
                    return Err(self.unread(cause, "gdal_translate"));
                }
            },
        })
    }

    /// A file of the same name with one of some other endings, in either case.
    pub fn companion(&self, endings: &[&str]) -> Option<PathBuf> {
        let spellings = endings.iter().flat_map(|ending| [ending.to_lowercase(), ending.to_uppercase()]);
        spellings.map(|ending| self.name.with_extension(ending)).find(|path| path.is_file())
    }

    /// A file whose name is this one's and then more.
    pub fn appended(&self, ending: &str) -> Option<PathBuf> {
        Some(self.name.with_added_extension(ending)).filter(|path| path.is_file())
    }

    /// The refusal of a file that one of GDAL's commands can make readable.
    pub fn unread(&self, cause: &str, command: &str) -> Error {
        // A name that starts with a dash would be taken for a flag.
        let given = if self.given.to_string_lossy().starts_with('-') {
            &Path::new(".").join(self.given)
        } else {
            self.given
        };
        let (from, to) = (quoted(given), quoted(&given.with_extension("converted.tif")));
        let unpack = if self.bytes == self.given { "" } else { "unpack it, and then " };
        Error::Input(format!(
            "{cause}. To convert it, {unpack}run: {command} -of GTiff -co COMPRESS=DEFLATE {from} {to}"
        ))
    }

    /// Reads the file, and the companions that say more of it.
    pub fn read(&self, hints: &Hints) -> Result<Stored> {
        let mut file = open(self.bytes)?;
        let length = length(&file)?;
        let format = self.format(file.fill_buf().map_err(unreadable)?)?;
        let is_raw = format == Format::Raw;
        let mut stored = match format {
            Format::Zip | Format::Gzip if self.bytes != self.given => {
                refuse!("it is itself an archive: unpack it")
            }
            Format::Zip => return archive::read_zip(file, self, hints),
            Format::Gzip => return archive::read_gzip(file, self, hints),
            _ if !is_raw && (hints.is_big_endian, hints.is_signed) != (None, None) => {
                refuse!("it is not a RAW file, so leave out the flags for byte order and sign")
            }
            Format::Tiff => geotiff::read(self, hints)?,
            Format::Png => picture::read_png(file, length, hints)?,
            Format::Picture(format) => picture::read(file, format, hints)?,
            Format::Exr => exr::read(file, length)?,
            Format::Ascii => ascii::read(file, length, self.bytes)?,
            Format::Xyz => xyz::read(self.bytes)?,
            Format::Bil => bil::read(file, length, self)?,
            Format::Hgt => raw::read_hgt(file, length, self.name)?,
            Format::Raw => raw::read(file, length, &self.extension(), hints)?,
        };
        companions::apply(&mut stored, self)?;
        Ok(stored)
    }
}

impl Stored {
    /// Reads a file of any kind.
    pub fn read(path: &Path, hints: &Hints) -> Result<Self> {
        if std::fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            refuse!("it is not a file");
        }
        let mut stored = Source { bytes: path, name: path, given: path }.read(hints)?;
        stored.resolve(hints);
        Ok(stored)
    }
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
