//! Writing a result's files whole and together.
//!
//! The files are written into a hidden folder inside the result's own. One rename marks that folder
//! complete, and the files then move into place, which takes no time and no disk space. A kill or a
//! full disk before the mark leaves the old result untouched. After a kill among the moves, the next
//! read or write of the folder finishes them. Swapping the whole folder would be one step, but it
//! may hold the user's own files, or be a shell's working directory.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::{Error, Result, refuse};

const UNFINISHED: &str = ".quell-unfinished-";
const FINISHED: &str = ".quell-finished";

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
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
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
        self.spared.extend(inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok()));
        self
    }

    /// Adds a file whose bytes are ready.
    pub fn bytes(self, name: &str, bytes: impl AsRef<[u8]> + Send + 'a) -> Self {
        self.file(name, move |file| io::Write::write_all(file, bytes.as_ref()))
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

        fs::create_dir_all(folder).map_err(failed(folder))?;
        let lock = lock(folder);
        move_into_place(folder).map_err(failed(folder))?;
        if lock.is_some() {
            remove_unfinished(folder);
        }
        let staging = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(folder);
        let staging = staging.map_err(failed(folder))?;
        files.into_par_iter().try_for_each(|(name, write)| {
            let path = folder.join(&name);
            stage(&staging.path().join(&name), &path, write).map_err(failed(&path))
        })?;
        fs::rename(staging.path(), folder.join(FINISHED)).map_err(failed(folder))?;
        move_into_place(folder).map_err(failed(folder))?;
        for path in self.dropped.iter().map(|name| folder.join(name)).filter(|path| !self.spares(path)) {
            // Nothing names the file any more, so it does no harm if it stays.
            let _ = fs::remove_file(path);
        }
        Ok(paths)
    }

    fn spares(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.spared.contains(&path))
    }
}

/// The folder that a file is in.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Finishes a result whose writer was killed while its files moved into place.
pub(super) fn recover(folder: &Path) -> Result<()> {
    if folder.join(FINISHED).exists() {
        let _lock = lock(folder);
        move_into_place(folder).map_err(failed(folder))?;
    }
    Ok(())
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write { path: path.into(), source }
}

/// Waits until no other process writes in a folder, on systems that can lock one.
fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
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

fn move_into_place(folder: &Path) -> io::Result<()> {
    let finished = folder.join(FINISHED);
    let names: Vec<_> = match fs::read_dir(&finished) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?,
    };
    // An open file is freed when it closes. Freeing a large one between two moves would be slow.
    let old = names.iter().map(|name| folder.join(name)).filter(|path| cfg!(unix) && path.is_file());
    let _held: Vec<_> = old.map(File::open).collect();
    for name in &names {
        fs::rename(finished.join(name), folder.join(name))?;
    }
    fs::remove_dir(finished)
}

/// Clears away what killed writers left.
fn remove_unfinished(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
