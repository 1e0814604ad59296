//! Writing a result's files whole and together, and never over an input.

mod staging;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::staging::Staging;
pub(super) use self::staging::recover;
use super::Format;
use crate::error::{Error, Result, refuse};

/// Results that each have a `height.tif`, and so cannot share a folder.
const RIVALS: [&str; 2] = ["region.json", "stage.json"];

type Writer<'a> = Box<dyn FnOnce(&mut BufWriter<File>) -> io::Result<()> + Send + 'a>;

/// The files of one result. Nothing is written until [`commit`](Self::commit).
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// quell::io::Output::new(folder.path()).bytes("a.txt", "one").bytes("b.txt", "two").commit()?;
/// # Ok::<(), quell::Error>(())
/// ```
#[must_use = "nothing is written until `commit`"]
pub struct Output<'a> {
    folder: PathBuf,
    spared: Vec<PathBuf>,
    files: Vec<(String, Writer<'a>)>,
    dropped: Vec<String>,
}

impl<'a> Output<'a> {
    /// A result in a folder, which is made if need be. Other files there are left alone.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), spared: Vec::new(), files: Vec::new(), dropped: Vec::new() }
    }

    /// A result of one file, in the folder that its path names.
    pub fn single(path: &Path, bytes: impl AsRef<[u8]> + Send + 'a) -> Result<Self> {
        let Some(name) = path.file_name().and_then(|name| name.to_str()).filter(|_| !path.is_dir()) else {
            refuse!("{} is not a file name", path.display());
        };
        Ok(Self::new(folder_of(path)).bytes(name, bytes))
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Names inputs that must not be written over, under whatever path.
    pub fn sparing(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.spared.extend(inputs.into_iter().map(|input| input.as_ref().into()));
        self
    }

    /// Adds a file whose bytes are ready.
    pub fn bytes(self, name: &str, bytes: impl AsRef<[u8]> + Send + 'a) -> Self {
        self.made(name, || bytes)
    }

    /// Adds a file whose bytes are made while the other files are written.
    pub fn made<B: AsRef<[u8]>>(self, name: &str, make: impl FnOnce() -> B + Send + 'a) -> Self {
        self.file(name, |file| file.write_all(make().as_ref()))
    }

    /// Adds a saved format's file. It fails if the file would be too long to be read again.
    pub fn saved(self, format: Format, make: impl FnOnce() -> Vec<u8> + Send + 'a) -> Self {
        self.file(&format.file_name(), move |file| match make() {
            json if json.len() as u64 <= format.max_bytes => file.write_all(&json),
            _ => {
                Err(io::Error::other(format!("it would be over the limit of {} MiB", format.max_bytes >> 20)))
            }
        })
    }

    /// Adds a file that `write` makes. A result's files are made side by side, on all cores.
    pub fn file(
        mut self,
        name: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()> + Send + 'a,
    ) -> Self {
        self.files.push((name.into(), Box::new(write)));
        self
    }

    /// The names of the files so far.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    /// Deletes a file of the previous result that this one does not have.
    pub(super) fn dropping(mut self, name: &str) -> Self {
        self.dropped.push(name.into());
        self
    }

    /// Refuses names that [`commit`](Self::commit) would refuse. Call it before long work.
    pub fn check(&self, names: &[&str]) -> Result<()> {
        let folder = self.folder.display();
        if self.folder.ancestors().any(Path::is_file) {
            refuse!("{folder} cannot be a folder, as a file has that name: give another --out");
        }
        for name in names {
            let path = self.folder.join(name);
            if self.spares(&path) {
                refuse!("{} is an input, and would be overwritten: give another --out", path.display());
            }
            if path.is_dir() {
                refuse!("{} is a folder, but the result has a file of that name", path.display());
            }
        }
        let bereft = |rival: &&str| !names.contains(rival) && self.folder.join(rival).exists();
        if names.contains(&"height.tif")
            && let Some(rival) = RIVALS.into_iter().find(bereft)
        {
            refuse!("{folder} holds a {rival}, whose height.tif would be overwritten: give another --out");
        }
        Ok(())
    }

    /// Writes every file, or none. Returns their paths.
    pub fn commit(mut self) -> Result<Vec<PathBuf>> {
        let files = std::mem::take(&mut self.files);
        let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
        self.check(&names)?;
        let folder = &self.folder;
        let paths = names.iter().map(|name| folder.join(name)).collect();

        let staging = Staging::new(folder)?;
        files.into_par_iter().try_for_each(|(name, write)| {
            let path = folder.join(&name);
            stage(&staging.path(&name), &path, write).map_err(failed(&path))
        })?;
        let is_ours = |path: PathBuf| path.is_file() && !self.spares(&path);
        staging.publish(self.dropped.iter().filter(|name| is_ours(folder.join(name))))?;
        Ok(paths)
    }

    fn spares(&self, path: &Path) -> bool {
        let mut inputs = self.spared.iter().flat_map(|input| input.canonicalize());
        path.canonicalize().is_ok_and(|path| inputs.any(|input| input == path))
    }
}

/// The folder that a path is, or that its file is in.
pub fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    if path.is_dir() { path } else { parent.unwrap_or(Path::new(".")) }
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write { path: path.into(), source }
}

fn stage(staged: &Path, replaced: &Path, write: Writer) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 16, File::create(staged)?);
    write(&mut file)?;
    let file = file.into_inner()?;
    // Some file systems report a full disk only here. It is worth the wait if there is a file to lose.
    if let Ok(old) = fs::metadata(replaced) {
        file.set_permissions(old.permissions())?;
        file.sync_data()?;
    }
    Ok(())
}
