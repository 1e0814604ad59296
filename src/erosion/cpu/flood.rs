//! The flood: the heights become the lowest surface on or above them down which every cell drains.
//!
//! With a drainage tree from the last pass, cells are first raised until each stands a step above
//! its old receiver. That surface drains, so it lies at or above the answer; the raised cells are
//! then lowered by the flood equation. Both sweeps are monotone, so any order ends at the same bits.
//! Each band raises its own water while it is in cache, which leaves the seams and the lowering.

use super::CpuRun;
use super::grid::direction;
use super::route::find_restless;
use super::water::{DRY, Water};
use crate::erosion::flow::OUTSIDE;
use crate::fixed::LIMIT;

/// With over one cell in this many raised, lowering whole tiles in vectors is quicker.
const WIDE_FLOOD: usize = 16;

impl CpuRun {
    /// Forgets the last flood, but for what each band can forget as it is swept.
    pub(super) fn dry(&mut self) {
        self.seams.dry(&mut self.beds);
        if self.awash {
            self.dry_everywhere();
        }
    }

    pub(super) fn dry_everywhere(&mut self) {
        self.grid.each_band(&mut self.beds, |_, beds| beds.fill(DRY));
        self.awash = false;
    }

    /// Ends the flood that each band began.
    pub(super) fn finish_flood(&mut self) {
        let (grid, seams) = (&self.grid, &mut self.seams);
        let restless = grid.each((1..grid.band_count()).map(|band| band * grid.band_len), |first| {
            find_restless(grid, &self.heights, &self.flow, grid.clip(grid.with_halo(&(first..first), 1)))
        });
        let (surface, beds, stale) = (&mut self.heights, &mut self.beds, &mut self.stale);
        let mut water = Water { grid, flow: &self.flow, surface, beds, stale };
        water.raise(&restless.concat(), grid.span(), seams);
        let risings = || self.bands.iter().map(|band| &band.rising).chain([&*seams]);
        self.ceiling = risings().map(|rising| rising.top).fold(self.ceiling, i32::max);
        if risings().map(|rising| rising.count).sum::<usize>() > grid.len() / WIDE_FLOOD {
            return self.lower_by_tiles();
        }
        for (band, first) in self.bands.iter().zip((0..).step_by(grid.band_len)) {
            water.lower(band.rising.loose.iter().map(|cell| first + cell));
        }
        water.lower(seams.loose.iter().copied());
    }

    /// Whether every cell is within the range of heights. It looks only if the ceiling is not.
    pub(super) fn is_in_range(&mut self) -> bool {
        if self.ceiling > LIMIT {
            let highest = self.grid.each_band(&mut self.heights, |first, band| {
                let heights = band.iter().zip(&self.flow[first..]);
                heights
                    .map(|(&height, &flow)| if direction(flow) == OUTSIDE { i32::MIN } else { height })
                    .max()
            });
            self.ceiling = highest.into_iter().flatten().fold(i32::MIN, i32::max);
        }
        self.ceiling <= LIMIT
    }
}
