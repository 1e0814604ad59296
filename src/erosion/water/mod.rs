//! Standing water: the sea, lakes and closed basins.
//!
//! Some is found once, in the starting ground: the [sea], lakes that a file stores as [flats], and the
//! lakes of closed [basins]. The rest is wherever the last flood stands deep and wide enough: see [`lakes`].

mod basins;
mod cover;
mod depression;
pub(super) mod flats;
mod lakes;
mod open_sea;
mod sea;

use std::sync::Arc;

pub use self::cover::WaterCover;
use self::flats::Flat;
pub(super) use self::lakes::StandingWater;
pub(crate) use self::open_sea::OpenSea;
use super::flow::{OUTLET, OUTSIDE, STEPS};
use super::patches::Patch;
use super::recipe::roles;
use crate::settings::{Depressions, Edges};
use crate::{Raster, Result, Settings, fixed};

/// The depth given to water whose bed is unknown, such as a lake that a file stores as a flat: 1/128 m.
pub const FILM: i32 = fixed::UNITS_PER_M / 128;

/// The water that stands in a job's starting ground.
pub(super) struct Found {
    /// The job's outlets, with the sea and the floors of closed basins.
    pub outlets: Raster<bool>,
    /// One more than the depth of the water over each cell, and 0 on land.
    depths: Raster<i32>,
    /// The sea's level, if there is a sea.
    pub sea_level: Option<i32>,
    /// The parts of the sea.
    sea: Vec<Patch>,
    /// Cells that must not move, so that stored lakes stay level and still.
    pub held: Vec<u32>,
    /// The ground's flats, if they have been searched for.
    pub flats: Option<Vec<Flat>>,
    pub closed_basins: usize,
    /// The floors of closed basins, and the cells round them where a new valley could soon break in.
    pub rims_and_playas: Vec<u32>,
    /// The cells of the channels by which large lakes overflow.
    pub outflows: Vec<u32>,
}

impl Found {
    /// Finds the water in some heights, given the outlets that the job has besides.
    pub fn new(settings: &Settings, heights: &Raster<i32>, outlets: &Raster<bool>) -> Result<Self> {
        let (knobs, roles) = (&settings.water, roles(heights, outlets));
        let mut found = Self {
            outlets: outlets.clone(),
            depths: open_outlets(&roles),
            sea_level: None,
            sea: Vec::new(),
            held: Vec::new(),
            flats: None,
            closed_basins: 0,
            rims_and_playas: Vec::new(),
            outflows: Vec::new(),
        };
        if knobs.sea {
            let level = fixed::or_nodata(settings.region.sea_level_m);
            for patch in sea::find(heights, &roles, level, knobs.least_lake_cells as usize) {
                found.sink(&patch, heights, level);
                found.sea_level = Some(level);
                found.sea.push(patch);
            }
        }
        if knobs.depressions == Depressions::Lakes {
            let flats = flats::find(heights, &found.outlets, knobs.least_lake_cells as usize);
            for lake in flats.iter().filter(|flat| flat.is_lake) {
                lake.cells.iter().for_each(|&cell| found.depths.cells_mut()[cell as usize] = 1);
                found.held.extend(lake.cells.iter().chain(&lake.banks));
            }
            found.flats = Some(flats);
            basins::close(&mut found, heights, settings)?;
        }
        Ok(found)
    }

    /// Leaves of the sea only its mouths as outlets, and none of it as water that stands from the start.
    pub fn open_sea(&mut self, settings: &Settings, heights: &Raster<i32>) -> OpenSea {
        let (roles, wraps) = (roles(heights, &self.outlets), settings.region.edges == Edges::Wrap);
        for part in &self.sea {
            for cell in part.iter().map(|&cell| cell as usize) {
                (self.outlets.cells_mut()[cell], self.depths.cells_mut()[cell]) = (false, 0);
            }
            let mouths = OpenSea::mouths(part, heights, &roles, wraps);
            mouths.into_iter().for_each(|cell| self.outlets.cells_mut()[cell as usize] = true);
        }
        let roles = super::recipe::roles(heights, &self.outlets);
        let bare = (0..)
            .zip(roles.cells().iter().zip(self.depths.cells()))
            .filter(|&(_, (&role, &depth))| role == OUTLET && depth == 0);
        OpenSea(bare.map(|(cell, _)| (cell, heights.cells()[cell as usize])).collect())
    }

    /// Makes some cells outlets, under water that stands at a level.
    fn sink(&mut self, cells: &[u32], heights: &Raster<i32>, level: i32) {
        for cell in cells.iter().map(|&cell| cell as usize) {
            self.outlets.cells_mut()[cell] = true;
            self.depths.cells_mut()[cell] = level - heights.cells()[cell] + 1;
        }
    }

    /// Some heights with this water's surface in place of its bed. A run sees only that, so it cuts no
    /// land below the water.
    pub fn surface_over(&self, heights: Arc<Raster<i32>>) -> Arc<Raster<i32>> {
        if self.depths.cells().iter().all(|&depth| depth <= 1) {
            return heights;
        }
        let surface = |x, y| surface(heights[(x, y)], self.depths[(x, y)]);
        Arc::new(Raster::from_fn(heights.width(), heights.height(), surface))
    }
}

/// The top of a cell's ground or water, within the range of heights. `depth` is as [`Found`] holds it.
#[inline]
fn surface(bed: i32, depth: i32) -> i32 {
    bed.saturating_add((depth - 1).max(0)).min(fixed::LIMIT.max(bed))
}

/// The outlets that are open water, given each cell's role or receiver. Those that only line the border
/// or nodata are dry land, unless they touch such water.
fn open_outlets<T: From<bool> + Clone + Default + Send>(roles: &Raster<u8>) -> Raster<T> {
    let around = |x: isize, y: isize| STEPS.iter().map(move |(dx, dy)| (x + dx, y + dy));
    let inner = |(x, y)| roles.get(x, y) == Some(&OUTLET) && is_inland(roles, x, y);
    Raster::from_rows(roles.width(), roles.height(), |y, row| {
        for (x, _) in (0..).zip(roles.row(y)).filter(|(_, role)| **role == OUTLET) {
            if inner((x, y as isize)) || around(x, y as isize).any(inner) {
                row[x as usize] = true.into();
            }
        }
    })
}

/// Whether all eight neighbours of a cell have data.
fn is_inland(roles: &Raster<u8>, x: isize, y: isize) -> bool {
    STEPS.iter().all(|(dx, dy)| roles.get(x + dx, y + dy).is_some_and(|&role| role != OUTSIDE))
}
