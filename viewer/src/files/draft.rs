//! Knowing a saved project for an earlier state of the document, so that saving again does not set it aside.

use std::path::Path;

use quell::io::{Project, region};

/// The project that the document was last saved as, or opened from.
#[derive(Clone, PartialEq)]
pub struct Draft {
    /// Its `region.json`, which has the checksum of each map.
    json: Vec<u8>,
    /// Saving at another size would resample its maps.
    size: (usize, usize),
}

impl Draft {
    /// The project that is now in a folder, as a draft of the document's.
    pub fn at(folder: &Path, document: &Project) -> Option<Self> {
        Some(Self { json: std::fs::read(region::FORMAT.locate(folder)).ok()?, size: document.size() })
    }
}
