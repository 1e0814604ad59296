//! The part of `import.json` that lets an exported heightmap be read again.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::output::newest_names;
use super::{Format, Place, folder_of, in_file, read_text};
use crate::error::{Result, refuse};
use crate::raster;

/// What an exported heightmap cannot say for itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sidecar {
    /// The heightmap's file name, if the target has one.
    pub heightmap: Option<String>,
    pub width: usize,
    pub height: usize,
    /// The height of black, in a file of whole numbers.
    pub min_m: f64,
    /// The height of white.
    pub max_m: f64,
    pub cell_m: f64,
    pub south_row_first: bool,
    /// Whether [`Self::HOLES`] marks cells with no data.
    pub has_holes: bool,
    pub place: Place,
}

impl Sidecar {
    pub const FORMAT: Format = Format { name: "import", version: 2, max_bytes: 16 << 20 };
    pub const HOLES: &str = "holes.png";

    /// The names in a folder that may be sidecars', the newest first.
    pub fn names_in(folder: &Path) -> Vec<String> {
        let names = newest_names(folder).into_iter();
        let long = names.filter(|name| name.starts_with("import-") && name.ends_with(".json"));
        [Self::FORMAT.file_name()].into_iter().chain(long).collect()
    }

    /// The sidecar that describes a file, if Quell wrote one beside it.
    pub fn beside(file: &Path) -> Result<Option<Self>> {
        let name = file.file_name().and_then(|name| name.to_str());
        for path in Self::names_in(folder_of(file)).into_iter().map(|name| file.with_file_name(name)) {
            // Another tool's file of that name is none of our business.
            let text =
                read_text(&path, Self::FORMAT.max_bytes).ok().filter(|text| Self::FORMAT.matches(text));
            let sidecar = text.map(|text| in_file(&path, || Self::parse(&text))).transpose()?;
            if let Some(sidecar) = sidecar.filter(|sidecar| sidecar.heightmap.as_deref() == name) {
                return Ok(Some(sidecar));
            }
        }
        Ok(None)
    }

    fn parse(text: &str) -> Result<Self> {
        let sidecar: Self = Self::FORMAT.parse(text)?.body;
        // Tiles may be larger in all than any one heightmap.
        if sidecar.heightmap.is_some() {
            raster::check_size(sidecar.width, sidecar.height)?;
        }
        sidecar.place.check()?;
        if sidecar.min_m > sidecar.max_m {
            refuse!("min_m is above max_m");
        }
        Ok(sidecar)
    }
}
