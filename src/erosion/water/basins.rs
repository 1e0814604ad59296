//! Closed (endorheic) basins: depressions that their inflow would not fill.
//!
//! A lake is in balance when `water.evaporation` times its own area drains to it. If a depression would
//! need more than it gets to reach its sill, its lake stands at the level of balance. The cells under that
//! lake become outlets, so no river leaves the basin or cuts its rim.

use std::sync::Arc;

use super::Found;
use super::lakes::wet_in;
use crate::erosion::flow::{OUTLET, STEPS};
use crate::erosion::patches::{Patch, patches, place};
use crate::erosion::readout::Readout;
use crate::erosion::{CpuRun, Recipe};
use crate::{Raster, Result, Settings, fixed, settings};

/// Closing a basin may lay bare smaller depressions inside it. They are searched for this many times over.
const NESTINGS: usize = 2;

/// That search is made only if closing laid bare one cell in this many.
const BARED: usize = 50;

/// Closes every basin that should be closed. Where a stored lake overflows, its sill is held too.
pub fn close(found: &mut Found, heights: &Arc<Raster<i32>>, settings: &Settings) -> Result<()> {
    let knobs = &settings.water;
    for _ in 0..=NESTINGS {
        if !found.outlets.cells().contains(&true) {
            return Ok(());
        }
        let Readout { heights: ground, receivers, sums, depths, .. } = drain(found, heights, settings)?;
        let depths = depths.expect("a flood with lakes gives its depths");
        let mut bared = 0;
        for cells in patches(heights.size(), knobs.least_lake_cells as usize, wet_in(&depths)) {
            let depression = Depression { cells, ground: &ground, depths: &depths };
            let stored = depression.cells.iter().filter(|&&cell| found.depths.cells()[cell as usize] > 0);
            let stored_level = stored.map(|&cell| ground.cells()[cell as usize]).min();
            let in_balance = depression.outflow(&receivers, &sums) as f64 / knobs.evaporation;
            if in_balance < depression.cells.len() as f64 && depression.is_deep(knobs) {
                let level = stored_level.unwrap_or_else(|| depression.level_covering(in_balance as usize));
                let floor = depression.cells.iter().filter(|&&cell| ground.cells()[cell as usize] <= level);
                let floor = Vec::from_iter(floor.copied());
                if floor.len() < knobs.least_lake_cells as usize {
                    // A lake no larger than a pit is not shown, and the basin stands dry.
                    floor.iter().for_each(|&cell| found.outlets.cells_mut()[cell as usize] = true);
                } else {
                    found.sink(&floor, heights, level);
                }
                found.thin_rims.extend(depression.thin_rim());
                found.closed_basins += 1;
                bared += depression.cells.len() - floor.len();
            } else if stored_level.is_some() {
                found.held.extend(depression.shore().flat_map(|(wet, dry)| [wet, dry]));
            }
        }
        if bared * BARED < heights.cells().len() {
            break;
        }
    }
    Ok(())
}

/// How the ground drains to the outlets found so far.
fn drain(found: &Found, heights: &Arc<Raster<i32>>, settings: &Settings) -> Result<Readout> {
    let still = settings::Erosion { uplift_m: 0.0, creep_m2: 0.0, ..Default::default() };
    let surface = found.surface_over(heights.clone());
    let recipe =
        Recipe { lakes: true, ..Recipe::new(0, still, settings.region.cell_m, surface, &found.outlets) };
    CpuRun::new(&recipe.model()?)?.into_readout()
}

struct Depression<'a> {
    cells: Patch,
    ground: &'a Raster<i32>,
    depths: &'a Raster<i32>,
}

impl Depression<'_> {
    fn is_deep(&self, knobs: &settings::Water) -> bool {
        let total: i64 = self.cells.iter().map(|&cell| i64::from(self.depths.cells()[cell as usize])).sum();
        total as f64 / self.cells.len() as f64 >= knobs.least_lake_depth_m * f64::from(fixed::UNITS_PER_M)
    }

    /// The cells that drain through it.
    fn outflow(&self, receivers: &Raster<u8>, areas: &Raster<u32>) -> u64 {
        let leaves = |&&cell: &&u32| {
            let ((x, y), receiver) = (place(cell, receivers.width()), receivers.cells()[cell as usize]);
            let (dx, dy) = STEPS[usize::from(receiver % OUTLET)];
            self.depths.get(x + dx, y + dy) == Some(&0)
        };
        self.cells.iter().filter(leaves).map(|&cell| u64::from(areas.cells()[cell as usize])).sum()
    }

    /// The level of a lake over its lowest cells.
    fn level_covering(&self, cells: usize) -> i32 {
        let mut beds = Vec::from_iter(self.cells.iter().map(|&cell| self.ground.cells()[cell as usize]));
        *beds.select_nth_unstable(cells).1
    }

    /// Each pair of one of its cells and a dry neighbour.
    fn shore(&self) -> impl Iterator<Item = (u32, u32)> {
        let width = self.depths.width();
        self.cells.iter().flat_map(move |&cell| {
            let (x, y) = place(cell, width);
            let dry = STEPS.iter().map(move |(dx, dy)| (x + dx, y + dy));
            let dry = dry.filter(|&(x, y)| self.depths.get(x, y) == Some(&0));
            dry.map(move |(x, y)| (cell, (y as usize * width + x as usize) as u32))
        })
    }

    /// The cells round it, where a valley from outside could soon break in.
    fn thin_rim(&self) -> Vec<u32> {
        /// A rim is thin where lower ground lies within this many cells beyond it.
        const THIN: [isize; 4] = [4, 8, 16, 32];
        let surface = |cell: usize| self.ground.cells()[cell] + self.depths.cells()[cell];
        let sill = self.cells.iter().map(|&cell| surface(cell as usize)).min().expect("a patch has cells");
        let is_thin = |&(wet, dry): &(u32, u32)| {
            let [(x, y), (to_x, to_y)] = [wet, dry].map(|cell| place(cell, self.ground.width()));
            THIN.iter().map(|far| (x + far * (to_x - x), y + far * (to_y - y))).any(|(x, y)| {
                self.depths.get(x, y).is_some_and(|depth| self.ground.clamped(x, y) + depth < sill)
            })
        };
        self.shore().filter(is_thin).map(|(_, dry)| dry).collect()
    }
}
