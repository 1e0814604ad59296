//! The part of `import.json` that lets an exported heightmap be read again.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Format, Place, folder_of, in_file, output, read_text};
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
    pub const FORMAT: Format = Format { name: "import", version: 2, max_bytes: 1 << 20 };
    pub const HOLES: &str = "holes.png";

    /// The sidecar that describes a file, if Quell wrote one beside it.
    pub fn beside(file: &Path) -> Result<Option<Self>> {
        output::recover(folder_of(file))?;
        let path = file.with_file_name(Self::FORMAT.file_name());
        let name = file.file_name().and_then(|name| name.to_str());
        // Another tool's file of that name is none of our business.
        let text = read_text(&path, Self::FORMAT.max_bytes).ok().filter(|text| Self::FORMAT.matches(text));
        let Some(text) = text else { return Ok(None) };
        in_file(&path, || {
            let sidecar: Self = Self::FORMAT.parse(&text)?.body;
            raster::check_size(sidecar.width, sidecar.height)?;
            sidecar.place.check()?;
            if sidecar.min_m > sidecar.max_m {
                refuse!("min_m is above max_m");
            }
            Ok(Some(sidecar).filter(|sidecar| sidecar.heightmap.as_deref() == name))
        })
    }
}
