//! A stage's files: `stage.json`, `height.tif` and `stage.png`.

mod picture;
mod saved;

use serde::de::IgnoredAny;

pub use self::{
    picture::{MAX_SHEET_STAGES, colours, contact_sheet, picture},
    saved::{FORMAT, parse, read, to_json},
};
use super::output::{Earlier, Succession};
use super::{Output, Place, Saved, geotiff};
use crate::stage::Stage;
use crate::{Result, fixed};

const HEIGHTS: &str = "height.tif";
const FILE_NAMES: [&str; 3] = ["stage.json", HEIGHTS, "stage.png"];

/// Refuses a folder that a stage could not be saved in. Call it before long work.
pub fn check_output(output: &Output) -> Result<()> {
    output.check_as(&succession(), &FILE_NAMES)
}

fn succession() -> Succession<'static> {
    Succession::new(FORMAT.name, |folder, recorded| {
        let mut earlier =
            Earlier::saved(folder, recorded, (FORMAT, &FILE_NAMES), |_: &Saved<IgnoredAny>| false);
        earlier.editable.push(HEIGHTS.into());
        earlier
    })
}

/// Adds a stage's three files to a result.
pub fn add_files<'a>(output: Output<'a>, stage: &'a Stage) -> Output<'a> {
    let place = Place::local(stage.cell_m(), stage.heights.height());
    output
        .succeeding(succession())
        .saved(FORMAT, || to_json(stage))
        .file(HEIGHTS, move |file| {
            geotiff::write(file, &stage.heights, &place, |&height| fixed::to_metres(height))
        })
        .made(FILE_NAMES[2], || picture(stage).png())
}
