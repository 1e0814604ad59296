//! What became of a region's ground and water, in a line and as JSON.

use quell::erosion::Budget;
use quell::pipeline::{Eroded, Request};
use quell::{Raster, fixed};
use rayon::prelude::*;
use serde_json::{Value, json};

/// The line, unless the ground was generated and has no water, and the fields for `--json`.
pub fn describe(request: &Request, eroded: &Eroded) -> (Option<String>, Value) {
    let (region, settings) = (&eroded.region, &request.settings);
    let mut parts = Vec::new();
    let water = region.water.is_some().then(|| {
        let sea_level_m = settings
            .water
            .sea
            .then(|| settings.at_pass(settings.erosion.passes.saturating_sub(1)).region.sea_level_m);
        let (cover, basins) = (region.water_cover(sea_level_m), eroded.findings.closed_basins);
        let share = |cells: usize| cells as f64 / cover.cells as f64;
        let sea = sea_level_m.filter(|_| cover.sea_cells > 0);
        parts.push(format!(
            "{}, {}{}{}",
            sea.map_or("No sea".into(), |level_m| format!(
                "Sea at {level_m} m over {}",
                percent(share(cover.sea_cells))
            )),
            counted(cover.lakes, "lake"),
            if cover.lakes > 0 {
                format!(" over {}", percent(share(cover.lake_cells)))
            } else {
                String::new()
            },
            if basins > 0 { format!(", {}", counted(basins, "closed basin")) } else { String::new() },
        ));
        json!({
            "sea_level_m": sea,
            "sea_share": share(cover.sea_cells),
            "lakes": cover.lakes,
            "lake_share": share(cover.lake_cells),
            "closed_basins": basins,
        })
    });
    let moved = request.inputs.heights.as_ref().map(|start| {
        let (mean_m, most_m) = moved_m(start, &region.heights);
        parts.extend(water.is_none().then(|| "No sea and no lakes, as depressions fill".into()));
        parts.push(format!(
            "the ground moved {} m on average and {} m at most",
            short(mean_m),
            short(most_m)
        ));
        json!({ "mean": mean_m, "most": most_m })
    });
    let keep_m = eroded.findings.keep_m.filter(|_| settings.erosion.passes > 0);
    parts.extend(keep_m.map(|keep_m| format!("shapes wider than {} m stayed", short(keep_m))));
    (
        (!parts.is_empty()).then(|| parts.join("; ")),
        json!({ "water": water, "moved_m": moved, "keep_m": keep_m }),
    )
}

/// A mass budget in cubic metres. `residual` is taken in whole units, before any rounding.
pub fn budget_m3(budget: Budget, cell_m: f64) -> Value {
    let Budget { uplift, storage, export, in_transit, .. } = budget;
    let volume = |units: i128| units as f64 * Budget::unit_m3(cell_m);
    json!({
        "uplift": volume(uplift),
        "storage": volume(storage),
        "export": volume(export),
        "in_transit": volume(in_transit),
        "residual": volume(uplift - storage - export - in_transit),
    })
}

/// The mean and the greatest change of height, up or down, over the cells with data.
fn moved_m(start: &Raster<i32>, end: &Raster<i32>) -> (f64, f64) {
    let in_row = |y| {
        let known = start.row(y).iter().zip(end.row(y)).filter(|(start, _)| **start != fixed::NODATA);
        known
            .map(|(start, end)| u64::from(start.abs_diff(*end)))
            .fold((0, 0, 0), |all, change| joined(all, (1, change, change)))
    };
    fn joined(a: (u64, u64, u64), b: (u64, u64, u64)) -> (u64, u64, u64) {
        (a.0 + b.0, a.1 + b.1, a.2.max(b.2))
    }
    let (cells, total, most) = (0..start.height()).into_par_iter().map(in_row).reduce(|| (0, 0, 0), joined);
    let unit = f64::from(fixed::UNITS_PER_M);
    (total as f64 / cells as f64 / unit, most as f64 / unit)
}

fn counted(count: usize, thing: &str) -> String {
    match count {
        0 => format!("no {thing}s"),
        1 => format!("1 {thing}"),
        _ => format!("{count} {thing}s"),
    }
}

fn percent(share: f64) -> String {
    format!("{}% of the region", short(100.0 * share))
}

/// A number to two figures, or to a whole number if it is larger.
fn short(number: f64) -> String {
    let decimals = if number > 0.0 { (1.0 - number.log10().floor()).max(0.0) } else { 0.0 };
    format!("{number:.*}", decimals as usize)
}
