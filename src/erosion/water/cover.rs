//! A region's water, as maps, exports and boards see it.

use std::borrow::Cow;

use super::lakes::wet_in;
use super::{FILM, open_outlets};
use crate::Raster;
use crate::erosion::Region;
use crate::erosion::flow::{OUTLET, STEPS};
use crate::erosion::patches::patches;
use crate::fixed::{self, NODATA};

/// How much of a region is under water.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaterCover {
    /// Cells with data.
    pub cells: usize,
    /// Cells of the sea.
    pub sea_cells: usize,
    /// How many lakes there are.
    pub lakes: usize,
    /// Their cells.
    pub lake_cells: usize,
}

impl Region {
    /// The cells of open water that are outlets: the sea, the lakes of closed basins, and the seas and
    /// lakes of an outlet mask.
    pub fn sea(&self) -> Raster<bool> {
        let Some(water) = &self.water else { return open_outlets(&self.receivers) };
        Raster::from_fn(water.width(), water.height(), |x, y| {
            water[(x, y)] > 0 && self.receivers[(x, y)] == OUTLET
        })
    }

    /// The depth of all standing water in [`fixed`] units, unless there is none. It is [`Self::water`] if
    /// that is on. Otherwise the water is that of [`Self::sea`], up to 0 m or else a [`FILM`].
    pub fn water_depths(&self) -> Option<Cow<'_, Raster<i32>>> {
        let depths =
            self.water.as_ref().map_or_else(|| Cow::Owned(self.depths_over_outlets()), Cow::Borrowed);
        depths.cells().iter().any(|&depth| depth > 0).then_some(depths)
    }

    fn depths_over_outlets(&self) -> Raster<i32> {
        let sea = self.sea();
        let cells = || self.heights.cells().iter().zip(sea.cells());
        // A generated sea has its floor below 0, and nearly all of the land above.
        let drowned = cells().filter(|&(&height, &wet)| wet && height < 0).count();
        let astray = cells().filter(|&(&height, &wet)| if wet { height > 0 } else { height < 0 }).count();
        let depth = |height: i32| if drowned > 20 * astray && height < 0 { -height } else { FILM };
        Raster::from_fn(
            sea.width(),
            sea.height(),
            |x, y| if sea[(x, y)] { depth(self.heights[(x, y)]) } else { 0 },
        )
    }

    /// The water as a sheet to draw, unless there is none: for each wet cell and each cell beside one, its
    /// level and its depth in metres. Both are NaN elsewhere.
    ///
    /// The depth is negative on land, so the shore lies where it passes through 0, which is finer than a cell.
    /// Where the bed is unknown, the shore is put half-way to the bank.
    pub fn water_sheet(&self) -> Option<Raster<[f32; 2]>> {
        let depths = self.water_depths()?;
        let metres = |units: i32| fixed::to_metres(units) as f32;
        let sheet_at = |x: isize, y: isize| {
            let (own, depth) = (*self.heights.clamped(x, y), *depths.clamped(x, y));
            let around = STEPS
                .iter()
                .map(|(dx, dy)| (*self.heights.clamped(x + dx, y + dy), *depths.clamped(x + dx, y + dy)));
            if depth == FILM {
                let banks = around.filter(|&(height, depth)| depth == 0 && height != NODATA);
                let bank =
                    banks.map(|(height, _)| height.saturating_sub(own).saturating_abs()).fold(FILM, i32::max);
                return Some([metres(own + FILM), metres(bank.min(fixed::LIMIT))]);
            }
            if depth > 0 || own == NODATA {
                return (depth > 0).then(|| [metres(own + depth), metres(depth)]);
            }
            let level = around.filter(|&(_, depth)| depth > 0).map(|(bed, depth)| bed + depth).min()?;
            // Below a lake's lip, the sheet dips under the ground.
            let under_m = (metres(own) - metres(level)).abs().max(metres(FILM));
            Some([metres(own) - under_m, -under_m])
        };
        Some(Raster::from_rows(depths.width(), depths.height(), |y, row| {
            let [north, here, south] =
                [y.saturating_sub(1), y, (y + 1).min(depths.height() - 1)].map(|y| depths.row(y));
            let columns = Vec::from_iter(north.iter().zip(here).zip(south).map(|((a, b), c)| a | b | c));
            for (x, cell) in row.iter_mut().enumerate() {
                let is_near =
                    columns[x.saturating_sub(1)] | columns[x] | columns[(x + 1).min(columns.len() - 1)] != 0;
                *cell = is_near.then(|| sheet_at(x as isize, y as isize)).flatten().unwrap_or([f32::NAN; 2]);
            }
        }))
    }

    /// The lowest level of its [`sea`](Self::sea), if all ground below that is under water, so that one
    /// level sheet can draw it.
    pub fn sea_level_m(&self) -> Option<f64> {
        let depths = self.water_depths()?;
        let cells = || self.heights.cells().iter().zip(depths.cells());
        let open = cells()
            .zip(self.receivers.cells())
            .filter(|&((_, &depth), &receiver)| depth > FILM && receiver == OUTLET);
        let level = open.map(|((bed, depth), _)| bed + depth).min()?;
        cells().all(|(&height, &depth)| depth > 0 || height >= level).then(|| fixed::to_metres(level))
    }

    /// How much is sea and how much is lake, given the sea's level if there may be a sea.
    pub fn water_cover(&self, sea_level_m: Option<f64>) -> WaterCover {
        let cells = self.heights.cells().iter().filter(|&&height| height != NODATA).count();
        let mut cover = WaterCover { cells, ..WaterCover::default() };
        let Some(depths) = self.water_depths() else { return cover };
        for patch in patches(depths.size(), 1, wet_in(&depths)) {
            let first = patch[0] as usize;
            let level = self.heights.cells()[first] + depths.cells()[first];
            let at_sea_level =
                sea_level_m.is_some_and(|sea_m| level.abs_diff(fixed::or_nodata(sea_m)) <= FILM as u32);
            if at_sea_level && self.receivers.cells()[first] == OUTLET {
                cover.sea_cells += patch.len();
            } else {
                (cover.lakes, cover.lake_cells) = (cover.lakes + 1, cover.lake_cells + patch.len());
            }
        }
        cover
    }
}
