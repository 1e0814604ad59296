//! `stage.json`. It carries checksums of itself and of `height.tif`, since the guarantee does not
//! survive an edit to either.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::HEIGHTS;
use crate::error::{Result, refuse};
use crate::io::import::read_own_geotiff;
use crate::io::{Format, Saved, in_file};
use crate::stage::{Archetype, Corridor, Obstacle, Plan, Point, Stage, WATER_LEVEL_M};
use crate::{Raster, fixed};

/// The saved format of a stage.
pub const FORMAT: Format = Format { name: "stage", version: 2, max_bytes: 64 << 20 };

#[derive(Serialize, Deserialize)]
struct Body {
    index: u32,
    archetype: Archetype,
    direction_deg: f64,
    /// Cells on a side of the heights.
    cells: usize,
    cell: f64,
    water_level: f64,
    flock_width: f64,
    max_slope: f64,
    start: Point,
    goal: Point,
    pen_radius: f64,
    ford: Option<Point>,
    corridor: Corridor,
    obstacles: Vec<Obstacle>,
    heights_checksum: String,
}

fn heights_checksum(heights: &Raster<i32>) -> String {
    format!("{:016x}", xxh3_64(heights.map(|height| height.to_le_bytes()).cells().as_flattened()))
}

/// The bytes of `stage.json`.
pub fn to_json(stage: &Stage) -> Vec<u8> {
    let knobs = &stage.settings.stage;
    let body = Body {
        index: stage.plan.index,
        archetype: stage.plan.archetype,
        direction_deg: stage.plan.direction_deg,
        cells: stage.heights.width(),
        cell: knobs.cell,
        water_level: WATER_LEVEL_M,
        flock_width: knobs.flock_width,
        max_slope: knobs.max_slope,
        start: stage.start,
        goal: stage.goal,
        pen_radius: stage.pen_radius_m,
        ford: stage.ford,
        corridor: stage.corridor.clone(),
        obstacles: stage.obstacles.clone(),
        heights_checksum: heights_checksum(&stage.heights),
    };
    FORMAT.to_sealed_json(crate::GENERATOR, stage.plan.seed, &stage.settings, &body)
}

/// Reads `stage.json`, or the one in a folder, and the `height.tif` beside it.
pub fn read(path: &Path) -> Result<Stage> {
    let (saved, path) = (FORMAT.read(path)?, FORMAT.locate(path));
    let beside = path.with_file_name(HEIGHTS);
    let heights = in_file(&beside, || read_own_geotiff(&beside, fixed::or_nodata))?;
    in_file(&path, || assemble(saved, heights))
}

/// The stage of a `stage.json`'s text and its heights.
pub fn parse(text: &str, heights: Raster<i32>) -> Result<Stage> {
    assemble(FORMAT.parse(text)?, heights)
}

fn assemble(saved: Saved<Body>, heights: Raster<i32>) -> Result<Stage> {
    const REMEDY: &str = "so the flock might not get through: build the stage again with `quell stage`";
    let is_sealed = saved.is_sealed();
    let Saved { seed, settings, body, .. } = saved;
    let knobs = &settings.stage;
    let knobs_agree =
        [knobs.cell, knobs.flock_width, knobs.max_slope] == [body.cell, body.flock_width, body.max_slope];
    if !is_sealed || !knobs_agree {
        refuse!("it has been changed since it was written, {REMEDY}");
    }
    if heights.size() != (body.cells, body.cells) || heights_checksum(&heights) != body.heights_checksum {
        refuse!("{HEIGHTS} is not the one that was written with it, {REMEDY}");
    }
    let Body { index, archetype, direction_deg, start, goal, ford, corridor, obstacles, .. } = body;
    let plan = Plan { seed, index, archetype, coast: ford.is_some(), direction_deg };
    Ok(Stage {
        plan,
        settings,
        heights,
        start,
        goal,
        pen_radius_m: body.pen_radius,
        ford,
        corridor,
        obstacles,
    })
}
