//! The exports that a folder already holds, and what becomes of each when another is written there.
//!
//! One that shares no file name with the new export stays, and its `import.json` takes a longer name. Any other
//! goes whole, since a heightmap is of no use with another's masks or without its scale.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;

use crate::GENERATOR;
use crate::io::output::{Earlier, Succession};
use crate::io::sidecar::Sidecar;
use crate::io::{Output, read_text};
use crate::pipeline::sweep::Shard;

/// An export in a folder.
struct Found {
    /// The name of its JSON file, and that file's text.
    name: String,
    text: String,
    generator: u32,
    listing: Listing,
}

#[derive(Deserialize)]
struct Listing {
    #[serde(flatten)]
    kind: Kind,
    files: Vec<String>,
}

/// Each shard of some tiles is a kind of its own, so that all can share a folder.
#[derive(Clone, Deserialize, PartialEq)]
struct Kind {
    subject: String,
    target: String,
    shard: Option<String>,
}

impl Kind {
    /// The name that an export's JSON file takes when a later export in its folder needs `import.json`.
    fn long_name(&self) -> String {
        let shard =
            self.shard.as_ref().map_or(String::new(), |shard| format!("-{}", shard.replace('/', "-of-")));
        format!("import-{}-{}{shard}.json", self.subject, self.target)
    }

    /// Whether its words, which were read from a file, are fit for a file's name.
    fn is_sound(&self) -> bool {
        let is_word = |word: &String| word.chars().all(|letter| letter.is_ascii_lowercase());
        is_word(&self.subject)
            && is_word(&self.target)
            && self.shard.iter().all(|shard| shard.parse::<Shard>().is_ok())
    }
}

/// A new export.
pub(super) struct Newcomer {
    kind: Kind,
    files: BTreeSet<String>,
}

impl Newcomer {
    pub fn new(subject: &str, target: &str, shard: Option<String>, files: &[String]) -> Self {
        Self {
            kind: Kind { subject: subject.into(), target: target.into(), shard },
            files: files.iter().cloned().collect(),
        }
    }

    /// The names of its JSON file. A shard has its long name from the start, since others may be writing at the same time.
    pub fn sidecars(&self) -> Vec<String> {
        self.kind.shard.iter().map(|_| self.kind.long_name()).chain([Sidecar::FORMAT.file_name()]).collect()
    }

    /// Makes an output replace the exports that it must, and keep the others' scales.
    pub fn settle<'a>(self, mut output: Output<'a>) -> Output<'a> {
        let newest = Sidecar::FORMAT.file_name();
        let staying =
            all_in(output.folder()).into_iter().find(|old| old.name == newest && !self.displaces(old));
        if let Some(Found { text, listing, .. }) = staying.filter(|old| old.listing.kind.shard.is_none()) {
            output = output.bytes(&listing.kind.long_name(), text);
        }
        output.succeeding(self.succession())
    }

    fn succession(self) -> Succession<'static> {
        Succession::new("export", move |folder, _| {
            let mut earlier = Earlier::default();
            for old in all_in(folder) {
                if self.displaces(&old) {
                    // The result that another kind of export was made from may be long gone.
                    earlier.is_irreplaceable |= !self.is_like(&old) || old.generator != GENERATOR;
                    earlier.files.extend(old.listing.files.into_iter().chain([old.name]));
                } else if old.name == Sidecar::FORMAT.file_name() {
                    earlier.files.push(old.name);
                }
            }
            earlier
        })
    }

    fn is_like(&self, old: &Found) -> bool {
        self.kind == old.listing.kind
    }

    fn displaces(&self, old: &Found) -> bool {
        self.is_like(old) || old.listing.files.iter().any(|name| self.files.contains(name))
    }
}

fn all_in(folder: &Path) -> Vec<Found> {
    let read = |name: String| {
        let text = read_text(&folder.join(&name), Sidecar::FORMAT.max_bytes).ok()?;
        let saved = Sidecar::FORMAT.parse::<Listing>(&text).ok()?;
        saved.body.kind.is_sound().then_some(Found {
            name,
            text,
            generator: saved.generator,
            listing: saved.body,
        })
    };
    Sidecar::names_in(folder).into_iter().filter_map(read).collect()
}
