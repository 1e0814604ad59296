//! Putting a result's files in place, so that a kill loses nothing and no reader finds old and new together.
//!
//! The files are written in a hidden folder inside the result's own, and one rename marks it finished. Then
//! every old file goes, and after that the new ones come. From the rename on, each new file is either in the
//! hidden folder or in its place, so [`newest`] finds the whole result without writing. Any step can be done
//! again, and the next writer completes the work of a killed one.
//!
//! Exchanging whole folders would be shorter, but would carry off the user's own files and strand a
//! shell that works there.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::ledger::{self, Checksums, Ledger};
use super::patience::retrying;
use super::succession::Plan;
use super::{failed, is_taken};
use crate::error::Result;
use crate::io::to_json;

const UNFINISHED: &str = ".quell-unfinished-";
const FINISHED: &str = ".quell-finished";

/// No result takes this long to write.
const ABANDONED: Duration = Duration::from_hours(24);

/// In the hidden folder: the new files.
const NEW: &str = "new";
/// An empty file for each old one that has no successor.
const GONE: &str = "gone";
/// If the old files are to be set aside, a file that holds the number of their subfolder.
const ASIDE: &str = "aside";

/// The right to write in a folder, on systems that can lock a file.
pub(super) struct Lock(Option<File>);

impl Lock {
    /// Makes the folder, and waits until no other process writes in it.
    pub fn wait(folder: &Path) -> Result<Self> {
        let home = folder.join(ledger::HOME);
        fs::create_dir_all(&home).map_err(failed(folder))?;
        let file = File::options().create(true).truncate(false).write(true).open(home.join("lock"));
        Ok(Self(file.ok().filter(|file| file.lock().is_ok())))
    }
}

/// Whether a writer has been in a folder.
pub(super) fn is_used(folder: &Path) -> bool {
    [ledger::HOME, FINISHED].iter().any(|name| folder.join(name).exists())
}

/// The hidden folder of a result that is being written. Dropping it leaves the old result as it was.
pub(super) struct Staging<'a> {
    folder: &'a Path,
    hidden: TempDir,
}

impl<'a> Staging<'a> {
    /// It clears away what killed writers left unfinished.
    pub fn new(folder: &'a Path, lock: &Lock) -> Result<Self> {
        for name in names_in(folder)?.iter().filter(|name| name.starts_with(UNFINISHED)) {
            let age = || folder.join(name).metadata().ok()?.modified().ok()?.elapsed().ok();
            // Without the lock, only its age shows that such a folder is no living writer's.
            if lock.0.is_some() || age() > Some(ABANDONED) {
                let _ = fs::remove_dir_all(folder.join(name));
            }
        }
        let hidden = TempDir::with_prefix_in(UNFINISHED, folder).map_err(failed(folder))?;
        for part in [NEW, GONE] {
            fs::create_dir(hidden.path().join(part)).map_err(failed(folder))?;
        }
        Ok(Self { folder, hidden })
    }

    /// Where to write a new file.
    pub fn path(&self, name: &str) -> PathBuf {
        self.hidden.path().join(NEW).join(name)
    }

    /// Marks the new files as the result, for [`finish`] to put in place.
    pub fn seal(self, plan: &Plan, ledger: &Ledger) -> Result<()> {
        let (folder, hidden) = (self.folder, self.hidden.path());
        let note = |path: PathBuf, bytes: &[u8]| fs::write(path, bytes).map_err(failed(folder));
        for name in plan.leaving.iter().filter(|name| !self.path(name).exists()) {
            note(hidden.join(GONE).join(name), &[])?;
        }
        if plan.sets_aside {
            note(hidden.join(ASIDE), free_number(folder).to_string().as_bytes())?;
        }
        note(hidden.join(ledger::FILE_NAME), &to_json(ledger))?;
        retrying(|| fs::rename(hidden, folder.join(FINISHED))).map_err(failed(folder))
    }
}

/// Where a file of the newest result is: at its path, unless its writer has yet to put it there.
pub(in crate::io) fn newest(path: &Path) -> PathBuf {
    let waiting = path.file_name().map(|name| path.with_file_name(FINISHED).join(NEW).join(name));
    waiting.filter(|waiting| waiting.is_file()).unwrap_or(path.into())
}

/// The names in a folder, with those that a writer has yet to put there.
pub(in crate::io) fn newest_names(folder: &Path) -> BTreeSet<String> {
    [folder, &folder.join(FINISHED).join(NEW)].into_iter().flat_map(names_in).flatten().collect()
}

/// Puts a sealed result's files in place, if there is one. The caller holds the lock.
///
/// Days may have passed since a writer was killed, so each old file is judged again before it is deleted.
pub(super) fn finish(folder: &Path, checksums: &Checksums, on_set_aside: &dyn Fn(&Path)) -> Result<()> {
    let hidden = folder.join(FINISHED);
    if !is_real_folder(&hidden) {
        return Ok(());
    }
    let list = |part: PathBuf| if is_real_folder(&part) { names_in(&part) } else { Ok(Vec::new()) };
    let (mut new, gone) = (list(hidden.join(NEW))?, list(hidden.join(GONE))?);
    // The JSON file, which says that there is a result, is the first to go and the last to come.
    new.sort_by_key(|name| name.ends_with(".json"));
    let planned = fs::read_to_string(hidden.join(ASIDE)).ok().and_then(|number| number.parse().ok());
    let (ledger, mut asides) = (Ledger::read(folder), Vec::from_iter(planned));
    for name in new.iter().rev().chain(&gone).filter(|name| is_taken(&folder.join(name))) {
        let path = folder.join(name);
        if planned.is_none() && ledger.vouches_for(folder, name, checksums) {
            retrying(|| fs::remove_file(&path)).map_err(failed(&path))?;
        } else if planned.is_some() || hidden.join(NEW).join(name).exists() {
            let has_room = |&number: &u32| !is_taken(&aside(folder, number).join(name));
            let number = asides.iter().copied().find(has_room).unwrap_or_else(|| free_number(folder));
            let to = aside(folder, number);
            fs::create_dir_all(&to).map_err(failed(&to))?;
            retrying(|| fs::rename(&path, to.join(name))).map_err(failed(&path))?;
            asides.extend((!asides.contains(&number)).then_some(number));
        }
    }
    asides
        .iter()
        .map(|&number| aside(folder, number))
        .filter(|to| to.exists())
        .for_each(|to| on_set_aside(&to));

    let moves = new.iter().map(|name| (hidden.join(NEW).join(name), folder.join(name)));
    let record = (hidden.join(ledger::FILE_NAME), folder.join(ledger::HOME).join(ledger::FILE_NAME));
    for (from, to) in moves.chain(record.0.is_file().then_some(record)) {
        retrying(|| fs::rename(&from, &to)).map_err(failed(&to))?;
    }
    retrying(|| fs::remove_dir_all(&hidden)).map_err(failed(&hidden))
}

/// A subfolder for files that are set aside.
fn aside(folder: &Path, number: u32) -> PathBuf {
    folder.join(format!("replaced-{number}"))
}

fn free_number(folder: &Path) -> u32 {
    (1..).find(|&number| !is_taken(&aside(folder, number))).expect("no folder has that many")
}

/// A link to a folder is not one: following it would move another folder's files.
fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    fs::read_dir(folder).and_then(|entries| entries.map(name).collect()).map_err(failed(folder))
}
