//! The exports that a folder already holds, and what becomes of each when another is written there.
//!
//! One that shares no file name with the new export stays, and its `import.json` takes a longer name. Any other
//! goes whole, since a heightmap is of no use with another's masks or without its scale.

use std::path::Path;

use serde::Deserialize;

use crate::GENERATOR;
use crate::io::output::{Earlier, Succession};
use crate::io::sidecar::Sidecar;
use crate::io::{Output, read_text};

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
    subject: String,
    target: String,
    files: Vec<String>,
}

/// A new export's subject, target and files.
#[derive(Clone)]
pub(super) struct Newcomer {
    pub subject: &'static str,
    pub target: &'static str,
    pub files: Vec<String>,
}

impl Newcomer {
    /// Makes an output replace the exports that it must, and keep the others' scales.
    pub fn settle<'a>(self, mut output: Output<'a>) -> Output<'a> {
        let newest = Sidecar::FORMAT.file_name();
        let staying =
            all_in(output.folder()).into_iter().find(|old| old.name == newest && !self.displaces(old));
        if let Some(Found { text, listing, .. }) = staying {
            output = output.bytes(&Sidecar::long_name(&listing.subject, &listing.target), text);
        }
        output.succeeding(self.succession())
    }

    pub fn succession(self) -> Succession<'static> {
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
        (self.subject, self.target) == (&old.listing.subject, &old.listing.target)
    }

    fn displaces(&self, old: &Found) -> bool {
        self.is_like(old) || old.listing.files.iter().any(|name| self.files.contains(name))
    }
}

fn all_in(folder: &Path) -> Vec<Found> {
    let read = |name: String| {
        let text = read_text(&folder.join(&name), Sidecar::FORMAT.max_bytes).ok()?;
        let saved = Sidecar::FORMAT.parse::<Listing>(&text).ok()?;
        let is_word = |word: &String| word.chars().all(|letter| letter.is_ascii_lowercase());
        let is_sound = is_word(&saved.body.subject) && is_word(&saved.body.target);
        is_sound.then_some(Found { name, text, generator: saved.generator, listing: saved.body })
    };
    Sidecar::names_in(folder).into_iter().filter_map(read).collect()
}
