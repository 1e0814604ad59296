//! Writing a result's files whole and together, with nothing of the user's lost.
//!
//! `ledger` records what Quell wrote in a folder, `succession` decides by it what may be replaced, and
//! `staging` puts the new files in place.

mod ledger;
mod patience;
mod staging;
mod succession;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;

use self::ledger::{Checksums, Entry, Ledger};
use self::staging::{Lock, Staging};
pub(super) use self::staging::{newest, newest_names};
pub(super) use self::succession::{Earlier, Succession};
use super::Format;
use crate::error::{Error, Result, refuse};

type Writer<'a> = Box<dyn FnOnce(&mut BufWriter<File>) -> io::Result<()> + Send + 'a>;

/// The files of one result. Nothing is written until [`commit`](Self::commit).
///
/// It replaces only files that Quell wrote and that are unchanged since. An earlier result that holds work
/// which no command could make again is first moved to a subfolder, `replaced-1` or the next free number.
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
    is_revision: bool,
    succession: Succession<'a>,
    files: Vec<(String, Writer<'a>)>,
    checksums: Checksums,
    on_set_aside: Box<dyn Fn(&Path) + Send + 'a>,
}

impl<'a> Output<'a> {
    /// A result in a folder, which is made if need be. Other files there are left alone.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            spared: Vec::new(),
            is_revision: false,
            succession: Succession::new("picture", |_, _| Earlier::default()),
            files: Vec::new(),
            checksums: Checksums::default(),
            on_set_aside: Box::new(|_| ()),
        }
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

    /// Says whether the result was made from the one in the folder, as its next state. If so, that one is
    /// not kept, unless its files have been edited.
    pub fn revising(self, is_revision: bool) -> Self {
        Self { is_revision, ..self }
    }

    /// Calls `tell` with the subfolder that earlier work is moved to, if any is.
    pub fn on_set_aside(self, tell: impl Fn(&Path) + Send + 'a) -> Self {
        Self { on_set_aside: Box::new(tell), ..self }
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

    /// Says what kind of result this is, and how to find the one that it replaces.
    pub(super) fn succeeding(self, succession: Succession<'a>) -> Self {
        Self { succession, ..self }
    }

    /// Refuses what [`commit`](Self::commit) would refuse of plain files with these names. Call it before long
    /// work. Each kind of result has a `check_output` of its own.
    pub fn check(&self, names: &[&str]) -> Result<()> {
        self.check_as(&self.succession, names)
    }

    /// As [`Self::check`], for the files of a kind of result.
    pub(super) fn check_as(&self, succession: &Succession, names: &[impl AsRef<str>]) -> Result<()> {
        self.check_folder()?;
        let names = Vec::from_iter(names.iter().map(AsRef::as_ref));
        if !names.iter().any(|name| is_taken(&self.folder.join(name))) {
            return Ok(());
        }
        // A refusal leaves no trace in a folder that Quell has never written in.
        let _lock = staging::is_used(&self.folder).then(|| self.take_turn()).transpose()?;
        succession.plan(self, &Ledger::read(&self.folder), &names).map(drop)
    }

    /// Writes every file, or none. Returns their paths.
    pub fn commit(self) -> Result<Vec<PathBuf>> {
        Ok(self.commit_with(Vec::new(), |_| Ok(()))?.0)
    }

    /// As [`Self::commit`], with further files of some names, which `make` writes together.
    pub(super) fn commit_with<T>(
        mut self,
        further: Vec<String>,
        make: impl FnOnce(&Files) -> Result<T>,
    ) -> Result<(Vec<PathBuf>, T)> {
        let (names, writers): (Vec<_>, Vec<_>) = std::mem::take(&mut self.files).into_iter().unzip();
        let (folder, names) =
            (&self.folder, Vec::from_iter(names.iter().chain(&further).map(String::as_str)));
        self.check(&names)?;
        let lock = self.take_turn()?;
        let files = Files { folder, staging: Staging::new(folder, &lock)?, checksums: Mutex::default() };
        names.par_iter().zip(writers).try_for_each(|(name, write)| files.write(name, write))?;
        let made = make(&files)?;
        let (staging, checksums) = (files.staging, files.checksums.into_inner().expect("no holder panics"));

        // Writing takes time, in which the user may have saved something here.
        let mut ledger = Ledger::read(folder);
        let plan = self.succession.plan(&self, &ledger, &names)?;
        ledger.0.retain(|name, _| !plan.leaving.contains(name) && is_taken(&folder.join(name)));
        for (name, checksum) in checksums {
            ledger.0.insert(name, Entry { of: self.succession.kind.into(), checksum });
        }
        staging.seal(&plan, &ledger)?;
        staging::finish(folder, &self.checksums, &self.on_set_aside)?;
        Ok((names.iter().map(|name| folder.join(name)).collect(), made))
    }

    /// Waits for other writers, and completes the work of a killed one.
    fn take_turn(&self) -> Result<Lock> {
        let lock = Lock::wait(&self.folder)?;
        staging::finish(&self.folder, &self.checksums, &self.on_set_aside)?;
        Ok(lock)
    }

    fn check_folder(&self) -> Result<()> {
        let folder = self.folder.display();
        if self.folder.ancestors().any(Path::is_file) {
            refuse!("{folder} cannot be a folder, as a file has that name: give another --out");
        }
        // Permissions do not tell of a read-only disk or share. Only a trial does.
        let existing = self.folder.ancestors().find(|path| is_taken(path)).unwrap_or(Path::new("."));
        if let Err(cause) = tempfile::tempfile_in(existing) {
            refuse!("{folder} cannot be written in ({}): give another --out", cause.kind());
        }
        Ok(())
    }

    fn spares(&self, path: &Path) -> bool {
        self.spared.iter().any(|input| is_same_file(input, path))
    }
}

/// The files of a result that is being written.
pub(super) struct Files<'a> {
    folder: &'a Path,
    staging: Staging<'a>,
    checksums: Mutex<Vec<(String, String)>>,
}

impl Files<'_> {
    /// Writes one of them.
    pub fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.folder.join(name);
        let checksum = stage(&self.staging.path(name), &path, write).map_err(failed(&path))?;
        self.checksums.lock().expect("no holder panics").push((name.into(), checksum));
        Ok(())
    }
}

/// The folder that a path is, or that its file is in.
pub fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    if path.is_dir() { path } else { parent.unwrap_or(Path::new(".")) }
}

/// Whether two paths lead to one file that exists.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

/// Whether anything has a name, be it a link that leads nowhere.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write { path: path.into(), source }
}

/// Writes a file that is to replace another, and returns its checksum.
fn stage(
    staged: &Path,
    replaced: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<String> {
    let mut file = BufWriter::with_capacity(1 << 16, File::create(staged)?);
    write(&mut file)?;
    let file = file.into_inner()?;
    let checksum = ledger::checksum(staged)?;
    // Some file systems report a full disk only here. It is worth the wait if there is a file to lose.
    if let Ok(old) = fs::metadata(replaced) {
        patience::where_supported(file.sync_data())?;
        patience::where_supported(file.set_permissions(old.permissions()))?;
    }
    Ok(checksum)
}
