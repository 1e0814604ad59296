//! A heightmap inside a zip or a gzip file. It is unpacked into a temporary folder, up to its format's limit.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::source::{Format, Source, extension};
use super::stored::{Stored, damaged};
use super::{GRID_EXTENSIONS, Hints, PICTURE_EXTENSIONS, ascii};
use crate::error::{Error, Result, refuse};
use crate::io::in_file;

/// The most companions that are unpacked with a heightmap, and the most bytes of each.
const MOST_COMPANIONS: usize = 16;
const MAX_COMPANION_BYTES: u64 = 64 << 20;

pub(super) fn read_gzip(file: impl BufRead, archive: &Source, hints: &Hints) -> Result<Stored> {
    let folder = scratch()?;
    let source =
        Source { bytes: &folder.path().join("unpacked"), name: &archive.name.with_extension(""), ..*archive };
    unpack_heights(flate2::bufread::MultiGzDecoder::new(file), None, &source)?;
    source.read(hints).map(|stored| Stored { kind: format!("{}, gzipped", stored.kind), ..stored })
}

/// A zip may hold anything else, but only one heightmap. A picture beside a grid is taken for its preview.
pub(super) fn read_zip(file: impl Read + Seek, archive: &Source, hints: &Hints) -> Result<Stored> {
    let broken = |cause| damaged("zip", cause);
    let mut zip = zip::ZipArchive::new(file).map_err(broken)?;
    let mut entries: Vec<(usize, PathBuf)> = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(broken)?;
        // macOS adds a hidden twin of each file.
        let is_shown =
            |path: &PathBuf| path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.'));
        entries.extend(
            entry.enclosed_name().filter(|path| entry.is_file() && is_shown(path)).map(|path| (index, path)),
        );
    }
    let with = |endings: &[&str]| {
        Vec::from_iter(entries.iter().filter(|(_, path)| endings.contains(&&*extension(path))))
    };
    let candidates = [GRID_EXTENSIONS, PICTURE_EXTENSIONS, &["csv", "txt", "dem"]].map(with);
    let (index, inner) = match candidates.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
        Some(&[only]) => only,
        Some([first, second, ..]) => refuse!(
            "it holds several heightmaps, such as {} and {}: unzip it, and give those that you want",
            first.1.display(),
            second.1.display()
        ),
        _ => refuse!("the zip holds no file with a heightmap's ending"),
    };

    let folder = scratch()?;
    let unpacked = |path: &Path| folder.path().join(path.file_name().unwrap_or_default());
    let is_companion = |path: &Path| {
        path != inner && path.parent() == inner.parent() && path.file_prefix() == inner.file_prefix()
    };
    let is_needed = |path: &Path| {
        let ending = extension(path);
        ["prj", "hdr", "xml", "msk", "wld"].contains(&&*ending) || ending.ends_with('w')
    };
    for (index, path) in
        entries.iter().filter(|(_, path)| is_companion(path) && is_needed(path)).take(MOST_COMPANIONS)
    {
        in_file(path, || {
            unpack(zip.by_index(*index).map_err(broken)?, &unpacked(path), MAX_COMPANION_BYTES)
        })?;
    }
    in_file(inner, || {
        let (path, entry) = (unpacked(inner), zip.by_index(*index).map_err(broken)?);
        let (source, stated) = (Source { bytes: &path, name: &path, ..*archive }, entry.size());
        unpack_heights(entry, Some(stated), &source)?;
        source.read(hints).map(|stored| Stored { kind: format!("{}, zipped", stored.kind), ..stored })
    })
}

/// The first block is judged before the rest is unpacked, so that a false file costs nothing.
fn unpack_heights(mut packed: impl Read, stated_bytes: Option<u64>, source: &Source) -> Result<()> {
    let mut start = Vec::new();
    packed.by_ref().take(1 << 16).read_to_end(&mut start).map_err(|cause| damaged("archive", cause))?;
    let format = source.format(&start)?;
    let mut most = format.max_bytes();
    if format == Format::Ascii {
        most = most.min(ascii::most_bytes(&start)?);
    }
    if stated_bytes > Some(most) {
        return Err(too_long(most));
    }
    unpack(start.chain(packed), source.bytes, most)
}

fn unpack(packed: impl Read, to: &Path, most_bytes: u64) -> Result<()> {
    let unwritable = |source| Error::Write { path: to.into(), source };
    let mut file = io::BufWriter::with_capacity(1 << 16, File::create(to).map_err(unwritable)?);
    let copied =
        io::copy(&mut packed.take(most_bytes + 1), &mut file).map_err(|cause| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => unwritable(cause),
            _ => damaged("archive", cause),
        })?;
    file.into_inner().map_err(|error| unwritable(error.into_error()))?;
    if copied > most_bytes { Err(too_long(most_bytes)) } else { Ok(()) }
}

fn too_long(most_bytes: u64) -> Error {
    Error::Input(format!(
        "it unpacks to over {} MiB, the limit for such a file",
        most_bytes.div_ceil(1 << 20)
    ))
}

fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("quell-").map_err(|source| Error::Write { path: std::env::temp_dir(), source })
}
