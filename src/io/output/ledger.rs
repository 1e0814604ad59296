//! The record of the files that Quell wrote in a folder, by which it knows them from the user's.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::io::{MAX_TYPED_BYTES, read_text};

/// The hidden subfolder that holds the ledger and the lock.
pub(super) const HOME: &str = ".quell";
pub(super) const FILE_NAME: &str = "written.json";

/// An entry for each file, by name. It holds no time or path, so it stays true when the folder is copied.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger(pub BTreeMap<String, Entry>);

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// The kind of result that the file is part of.
    pub of: String,
    pub checksum: String,
}

impl Ledger {
    /// A folder's ledger. A missing or damaged one vouches for nothing.
    pub fn read(folder: &Path) -> Self {
        let text = read_text(&folder.join(HOME).join(FILE_NAME), MAX_TYPED_BYTES).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    /// Whether Quell wrote a file, and it is unchanged since.
    pub fn vouches_for(&self, folder: &Path, name: &str, checksums: &Checksums) -> bool {
        let is_unchanged = |entry: &Entry| checksums.of(&folder.join(name)).as_ref() == Some(&entry.checksum);
        self.0.get(name).is_some_and(is_unchanged)
    }
}

/// The checksums of files, each kept for as long as its file keeps its length and time.
#[derive(Default)]
pub(super) struct Checksums(Mutex<BTreeMap<(PathBuf, u64, SystemTime), String>>);

impl Checksums {
    fn of(&self, path: &Path) -> Option<String> {
        let found = path.metadata().ok().filter(|found| found.is_file())?;
        let key = (path.to_owned(), found.len(), found.modified().ok()?);
        if let Some(known) = self.0.lock().ok()?.get(&key) {
            return Some(known.clone());
        }
        let checksum = checksum(path).ok()?;
        self.0.lock().ok()?.insert(key, checksum.clone());
        Some(checksum)
    }
}

/// XXH3 of a file's bytes.
pub(super) fn checksum(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 17, File::open(path)?), Xxh3::new());
    while let block @ [_, ..] = file.fill_buf()? {
        hasher.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(format!("{:016x}", hasher.digest()))
}
