//! A stage's files: `stage.json`, `height.tif` and `stage.png`.

mod picture;
mod saved;

pub use self::{
    picture::{MAX_SHEET_STAGES, colours, contact_sheet, picture},
    saved::{FORMAT, parse, read, to_json},
};
use super::{Output, Place, geotiff};
use crate::fixed;
use crate::stage::Stage;

const HEIGHTS: &str = "height.tif";

/// Adds a stage's three files to a result.
pub fn add_files<'a>(output: Output<'a>, stage: &'a Stage) -> Output<'a> {
    let place = Place::local(stage.cell_m(), stage.heights.height());
    output
        .saved(FORMAT, || to_json(stage))
        .file(HEIGHTS, move |file| {
            geotiff::write(file, &stage.heights, &place, |&height| fixed::to_metres(height))
        })
        .made("stage.png", || picture(stage).png())
}
