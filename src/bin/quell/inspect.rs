//! `quell inspect`.

use std::path::PathBuf;

use quell::flags::{Common, Reading, hide};
use quell::io::Kind;
use quell::io::import::{Heightmap, Missing, Summary};
use quell::refuse;
use serde_json::json;

use crate::report::{self, Report};

/// Say how an elevation file is read
#[derive(clap::Args)]
#[command(mut_args(hide(&["seed", "preset", "config", "set", "size", "backend"])))]
pub struct Args {
    /// A heightmap, or adjacent tiles of one: a GeoTIFF, another grid, a picture or RAW, zipped or not
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> quell::Result<()> {
    args.common.start_threads()?;
    for file in &args.files {
        if Kind::of(file)? != Kind::Heightmap {
            refuse!(
                "{} is not an elevation file, but one of Quell's own: open it with quell-viewer, or convert it with quell export",
                file.display()
            );
        }
    }
    let heightmap = Heightmap::read_tiles(&args.files, &args.reading.hints())?;
    let Summary { min_m, max_m, mean_m, nodata_cells } = heightmap.summary();
    let (width, height) = heightmap.heights.size();
    let Heightmap { kind, cell_m, place, missing, .. } = heightmap;
    let advice: Vec<_> = missing.iter().map(|missing| missing.advice()).collect();

    if args.report.json {
        report::print_json(&json!({
            "kind": kind,
            "width": width,
            "height": height,
            "cell_m": cell_m,
            "min_m": min_m,
            "max_m": max_m,
            "mean_m": mean_m,
            "nodata_cells": nodata_cells,
            "corner": place.map(|place| place.corner),
            "missing": advice,
        }))?;
    } else {
        let unscaled = missing.iter().any(|missing| matches!(missing, Missing::Range | Missing::HeightUnit));
        let unit = if unscaled { "as stored" } else { "m" };
        let cell = cell_m.map_or("unknown".into(), |[east, north]| format!("{east:.3} by {north:.3} m"));
        let corner =
            place.map_or("unknown".into(), |place| format!("{}, {}", place.corner[0], place.corner[1]));
        report::print(&format!(
            "kind     {kind}\n\
             size     {width}x{height} cells, {nodata_cells} with no data\n\
             cell     {cell}\n\
             heights  {min_m:.3} to {max_m:.3} {unit}, mean {mean_m:.3}\n\
             corner   {corner}"
        ))?;
    }
    advice.iter().for_each(|advice| report::note(&format!("note: {advice}")));
    Ok(())
}
