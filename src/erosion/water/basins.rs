//! Closed (endorheic) basins: depressions that their inflow would not fill.
//!
//! A lake is in balance when `water.evaporation` times its own area drains to it. If a depression would
//! need more than it gets to reach its sill, its lake stands at the level of balance. The cells under that
//! lake become outlets, so no river leaves the basin or cuts its rim.

use super::Found;
use super::depression::{Depression, Survey};
use crate::{Raster, Result, Settings};

/// Closing a basin may lay bare smaller depressions inside it. They are searched for this many times over.
const NESTINGS: usize = 2;

/// That search is made only if some basin has laid bare one cell in this many.
const BARED: usize = 50;

/// A lake of this many cells is part of the shape that weathering keeps.
const LARGE_LAKE_CELLS: usize = 2000;

/// A closed basin's playa, its all but level floor, reaches one part in this many of the way from its lake to its sill.
const PLAYA_SHARE: i32 = 24;

/// Closes every basin that should be closed, and notes the channels by which large lakes overflow.
pub fn close(found: &mut Found, heights: &Raster<i32>, settings: &Settings) -> Result<()> {
    let knobs = &settings.water;
    for _ in 0..=NESTINGS {
        let Some(survey) = Survey::new(found, heights)? else { break };
        let mut bared = 0;
        for depression in survey.depressions(knobs.least_lake_cells as usize) {
            let in_balance = depression.catchment() as f64 / knobs.evaporation;
            if in_balance < depression.area() as f64
                && depression.mean_depth_m(depression.sill()) >= knobs.least_lake_depth_m
            {
                let floor = sink(found, heights, &depression, in_balance as usize, settings);
                bared = bared.max(depression.area() - floor);
            } else if depression.area() >= LARGE_LAKE_CELLS {
                found.outflows.extend(depression.outflow_channel());
            }
        }
        if bared * BARED < heights.cells().len() {
            break;
        }
    }
    Ok(())
}

/// Closes a basin under a lake of about some cells, or under the one that its file stores. Counts its floor.
fn sink(
    found: &mut Found,
    heights: &Raster<i32>,
    basin: &Depression,
    lake_cells: usize,
    settings: &Settings,
) -> usize {
    let height = |cell: &u32| heights.cells()[*cell as usize];
    let stored =
        basin.cells().filter(|&cell| found.depths.cells()[cell as usize] > 0).map(|cell| height(&cell)).min();
    let level = stored.unwrap_or_else(|| basin.level_covering(lake_cells));
    let floor = Vec::from_iter(basin.cells().filter(|cell| height(cell) <= level));
    let is_lake = floor.len() >= settings.water.least_lake_cells as usize
        && basin.mean_depth_m(level) >= settings.water.least_lake_depth_m;
    if is_lake || stored.is_some() {
        found.sink(&floor, heights, level);
    } else {
        floor.iter().for_each(|&cell| found.outlets.cells_mut()[cell as usize] = true);
    }
    let playa_top = level + (basin.sill() - level) / PLAYA_SHARE;
    found
        .rims_and_playas
        .extend(basin.cells().filter(|cell| height(cell) <= playa_top).chain(basin.thin_rim()));
    found.closed_basins += 1;
    floor.len()
}
