//! Putting a result's files in place, so that no reader finds old and new ones together.
//!
//! The files are written in a hidden folder inside the result's own, and one rename marks it complete.
//! Each name in the result then becomes a link to its old file, by way of one shared link. Turning that
//! link shows all the new files at once, and they then replace their links. Any step can be done again,
//! so the next read or write finishes the work of a killed writer.
//!
//! Exchanging whole folders would be shorter, but would carry off the user's own files and strand a
//! shell that works there.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::failed;
use crate::error::Result;

const UNFINISHED: &str = ".quell-unfinished-";
const FINISHED: &str = ".quell-finished";

/// No result takes this long to write.
const ABANDONED: Duration = Duration::from_hours(24);

/// In the hidden folder: the new files.
const NEW: &str = "new";
/// An empty file for each old one that has no successor.
const GONE: &str = "gone";
/// A second name for each old file.
const OLD: &str = "old";
/// The link to [`OLD`] or [`NEW`].
const SHOWN: &str = "shown";

/// The hidden folder of a result that is being written. Dropping it leaves the old result as it was.
pub(super) struct Staging<'a> {
    folder: &'a Path,
    hidden: TempDir,
    _lock: Option<File>,
}

impl<'a> Staging<'a> {
    /// Waits for other writers, and clears up after killed ones.
    pub fn new(folder: &'a Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(failed(folder))?;
        let lock = lock(folder);
        finish(folder)?;
        for name in names_in(folder).unwrap_or_default() {
            // Without the lock, only its age shows that such a folder is no living writer's.
            let is_old = || {
                folder.join(&name).metadata().ok()?.modified().ok()?.elapsed().ok().map(|age| age > ABANDONED)
            };
            if name.to_string_lossy().starts_with(UNFINISHED) && (lock.is_some() || is_old() == Some(true)) {
                let _ = fs::remove_dir_all(folder.join(name));
            }
        }
        let hidden = TempDir::with_prefix_in(UNFINISHED, folder).map_err(failed(folder))?;
        for part in [NEW, GONE, OLD] {
            fs::create_dir(hidden.path().join(part)).map_err(failed(folder))?;
        }
        Ok(Self { folder, hidden, _lock: lock })
    }

    /// Where to write a new file.
    pub fn path(&self, name: &str) -> PathBuf {
        self.hidden.path().join(NEW).join(name)
    }

    /// Puts the new files in place, and takes away the old ones named in `gone`.
    pub fn publish<'n>(self, gone: impl Iterator<Item = &'n String>) -> Result<()> {
        for name in gone {
            File::create(self.hidden.path().join(GONE).join(name)).map_err(failed(self.folder))?;
        }
        fs::rename(self.hidden.path(), self.folder.join(FINISHED)).map_err(failed(self.folder))?;
        finish(self.folder)
    }
}

/// Finishes a result whose writer was killed while its files moved into place.
pub(in crate::io) fn recover(folder: &Path) -> Result<()> {
    if !folder.join(FINISHED).exists() {
        return Ok(());
    }
    let _lock = lock(folder);
    finish(folder)
}

/// Waits until no other process writes in a folder, on systems that can lock one.
fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

fn finish(folder: &Path) -> Result<()> {
    let hidden = folder.join(FINISHED);
    let list = |part| names_in(&hidden.join(part)).map_err(failed(folder));
    let (mut new, gone) = (list(NEW)?, list(GONE)?);
    // Where there are no links, every old file goes before any new one comes. The JSON file, which
    // says that there is a result, is the first to go and the last to come.
    new.sort_by_key(|name| Path::new(name).extension() == Some("json".as_ref()));
    let all: Vec<_> = new.iter().rev().chain(&gone).collect();
    let shown = all.len() <= 1 || show_at_once(folder, &all).is_ok();
    for name in all.into_iter().filter(|name| !shown || gone.contains(name)) {
        let path = folder.join(name);
        unless(ErrorKind::NotFound, fs::remove_file(&path)).map_err(failed(&path))?;
    }
    for name in new {
        let path = folder.join(&name);
        fs::rename(hidden.join(NEW).join(name), &path).map_err(failed(&path))?;
    }
    unless(ErrorKind::NotFound, fs::remove_dir_all(&hidden)).map_err(failed(&hidden))
}

/// Makes each name lead to its new file, all in one step.
fn show_at_once(folder: &Path, names: &[&OsString]) -> io::Result<()> {
    let hidden = folder.join(FINISHED);
    let point = |link: PathBuf, target: &Path| {
        let spare = hidden.join("link");
        unless(ErrorKind::NotFound, fs::remove_file(&spare))?;
        symlink(target, &spare)?;
        fs::rename(spare, link)
    };
    unless(ErrorKind::AlreadyExists, symlink(OLD.as_ref(), &hidden.join(SHOWN)))?;
    for name in names {
        if let Ok(old) = folder.join(name).canonicalize() {
            unless(ErrorKind::AlreadyExists, fs::hard_link(old, hidden.join(OLD).join(name)))?;
        }
        point(folder.join(name), &Path::new(FINISHED).join(SHOWN).join(name))?;
    }
    point(hidden.join(SHOWN), NEW.as_ref())
}

fn symlink(_target: &Path, _link: &Path) -> io::Result<()> {
    cfg_select! {
        unix => std::os::unix::fs::symlink(_target, _link),
        // Windows keeps links for privileged users.
        _ => Err(ErrorKind::Unsupported.into()),
    }
}

fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let names = |entries: fs::ReadDir| entries.map(|entry| Ok(entry?.file_name())).collect();
    unless(ErrorKind::NotFound, fs::read_dir(folder).and_then(names))
}

/// An outcome in which one kind of error means that there was nothing to do.
fn unless<T: Default>(harmless: ErrorKind, outcome: io::Result<T>) -> io::Result<T> {
    outcome.or_else(|error| if error.kind() == harmless { Ok(T::default()) } else { Err(error) })
}
