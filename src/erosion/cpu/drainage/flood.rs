//! The flood: the surface becomes the lowest one on or above the ground down which every cell drains. It
//! is what priority-flood with a gradient gives (Barnes and others, 2014).
//!
//! With a drainage tree from the last pass, cells are first raised until each stands a step above
//! its old receiver. That surface drains, so it lies at or above the answer; the raised cells are
//! then lowered by the flood equation. Both sweeps are monotone, so any order ends at the same bits.
//! Each band raises its own water while it is in cache, which leaves the seams and the lowering.
//!
//! Lakes start from where they stood in the last pass, and a cell of them is raised only if it no longer
//! drains by any neighbour. So still water costs nothing.

use itertools::izip;
use multiversion::multiversion;

use super::flood_cells::{DRY, Flood};
use super::route::Router;
use super::{Band, Drainage};
use crate::erosion::cpu::clock::Clock;
use crate::erosion::cpu::grid::{BLOCK, Grid, direction};
use crate::erosion::flow::OUTSIDE;
use crate::erosion::stages::{FLOOD, ROUTE};
use crate::fixed::LIMIT;

/// With over one cell in this many raised, lowering whole tiles in vectors is quicker.
const WIDE_FLOOD: usize = 16;

/// It is quicker, too, once the lakes of one cell in this many have been lowered singly.
const WIDE_EBB: usize = 256;

/// One band's share of the drainage, for it to begin its flood with.
pub struct BandFlood<'a> {
    grid: &'a Grid,
    router: Router<&'a [u16]>,
    flow: &'a [u8],
    lakes: bool,
    first: usize,
    beds: &'a mut [i32],
    stale: &'a mut [u8],
    band: &'a mut Band,
}

/// What processes may read of the drainage while its bands flood.
pub struct Unchanged<'a> {
    pub surface: &'a [i32],
    pub flow: &'a [u8],
    pub links: &'a [super::Link],
}

impl BandFlood<'_> {
    /// Raises and routes the band's own water, given its part of the surface.
    pub fn begin(self, surface: &mut [i32], clock: &mut Clock) {
        let Self { grid, router, flow, lakes, first, beds, stale, band: Band { rising, reroutes } } = self;
        if lakes {
            rising.forget()
        } else {
            rising.dry(beds)
        }
        reroutes.clear();
        let band = first..first + surface.len();
        let (inner, flow, router) = (grid.inside(&band, grid.reach), &flow[band], router.shifted(first));
        let outdated = router.find_outdated(grid, (surface, lakes.then_some(beds)), flow, inner.clone());
        clock.lap(ROUTE);
        let mut flood = Flood { grid, flow, lakes, surface, beds, stale };
        flood.raise(&outdated, inner.clone(), if lakes { inner.len() / 2 } else { usize::MAX }, rising);
        if lakes {
            flood.review_lakes(&outdated, rising);
        }
        clock.lap(FLOOD);
        // So much water will be lowered again, and routing it can wait.
        if !rising.overflowed {
            router.route_stale(grid, (surface, 0), flow, stale, inner, reroutes);
        }
        clock.lap(ROUTE);
    }
}

impl Drainage {
    /// Readies a flood that goes on from the last one's tree, and gives each band's share of it.
    pub fn band_floods(&mut self) -> (Unchanged<'_>, impl Iterator<Item = BandFlood<'_>>) {
        let lakes = self.routing.lakes;
        if lakes {
            self.seams.forget();
        } else {
            self.seams.dry(&mut self.beds);
            if self.beds_unlisted {
                self.dry_everywhere();
            }
        }
        let (grid, router, flow) = (&self.grid, self.router.borrow(), &self.flow[..]);
        let shares =
            izip!(grid.bands(&mut self.beds), self.stale.chunks_mut(grid.band_len / BLOCK), &mut self.bands);
        let floods = shares.map(move |((first, beds), stale, band)| BandFlood {
            grid,
            router,
            flow,
            lakes,
            first,
            beds,
            stale,
            band,
        });
        (Unchanged { surface: &self.surface, flow, links: &self.links }, floods)
    }

    pub(super) fn dry_everywhere(&mut self) {
        self.grid.each_band(&mut self.beds, |_, beds| beds.fill(DRY));
        self.beds_unlisted = false;
    }

    /// Begins a flood over ground that is kept apart from the surface, with each lake where it last stood.
    pub fn begin_over(&mut self, ground: &[i32], clock: &mut Clock) {
        let (grid, rise) = (self.grid, self.routing.lake_rise);
        if !self.routed {
            grid.each_band(&mut self.surface, |first, band| {
                band.copy_from_slice(&ground[first..][..band.len()])
            });
            return;
        }
        let mut surface = std::mem::take(&mut self.surface);
        let clocks =
            grid.each(grid.bands(&mut surface).zip(self.band_floods().1), |((first, surface), flood)| {
                let mut clock = Clock::start();
                keep_lakes(&ground[first..], rise, surface, flood.beds);
                clock.lap(FLOOD);
                flood.begin(surface, &mut clock);
                clock
            });
        clock.lap_like(&clocks);
        self.surface = surface;
    }

    /// Ends the flood that each band began.
    pub(super) fn finish_flood(&mut self) {
        let (grid, seams, router) = (&self.grid, &mut self.seams, self.router.borrow());
        let lake_beds = self.routing.lakes.then_some(&self.beds[..]);
        let outdated = grid.each((1..grid.band_count()).map(|band| band * grid.band_len), |first| {
            let seam = grid.clip(grid.with_halo(&(first..first), 1));
            router.find_outdated(grid, (&self.surface, lake_beds), &self.flow, seam)
        });
        let (surface, beds, stale) = (&mut self.surface, &mut self.beds, &mut self.stale);
        let (mut flood, outdated) = (
            Flood { grid, flow: &self.flow, lakes: self.routing.lakes, surface, beds, stale },
            outdated.concat(),
        );
        // A wide lake whose sill rises would be raised cell by cell, and more than once.
        let mut budget = if self.routing.lakes { grid.len() / WIDE_FLOOD } else { usize::MAX };
        if self.bands.iter().any(|band| band.rising.gave_up) {
            budget = 0;
        }
        flood.raise(&outdated, grid.span(), budget, seams);
        if budget == 0 || seams.gave_up {
            return self.flood_from_outlets();
        }
        if self.routing.lakes {
            flood.review_lakes(&outdated, seams);
        }
        let risings = || self.bands.iter().map(|band| &band.rising).chain([&*seams]);
        self.ceiling = risings().map(|rising| rising.top).fold(self.ceiling, i32::max);
        if risings().map(|rising| rising.count).sum::<usize>() > grid.len() / WIDE_FLOOD {
            return self.lower_by_tiles();
        }
        let mut budget = if self.routing.lakes { 1 + grid.len() / WIDE_EBB } else { usize::MAX };
        for (band, first) in self.bands.iter().zip((0..).step_by(grid.band_len)) {
            flood.lower(band.rising.loose.iter().map(|cell| first + cell), &mut budget);
        }
        flood.lower(seams.loose.iter().copied(), &mut budget);
        if budget == 0 {
            self.lower_by_tiles();
        }
    }

    /// Whether the whole surface is within the range of heights. The cells are searched only when the
    /// ceiling, which is a bound on them, is out of range.
    pub(super) fn is_in_range(&mut self) -> bool {
        if self.ceiling > LIMIT {
            let highest =
                self.grid.each_band(&mut self.surface, |first, band| highest(band, &self.flow[first..]));
            self.ceiling = highest.into_iter().fold(i32::MIN, i32::max);
        }
        self.ceiling <= LIMIT
    }
}

/// Turns the last flood's surface and beds into those that the next one starts from.
#[multiversion(targets = "simd")]
fn keep_lakes(ground: &[i32], rise: i32, surface: &mut [i32], beds: &mut [i32]) {
    for ((level, bed), &ground) in surface.iter_mut().zip(beds).zip(ground) {
        *level = if *bed == DRY { ground } else { ground.max((*level + rise).min(LIMIT)) };
        *bed = if *level > ground { ground } else { DRY };
    }
}

#[multiversion(targets = "simd")]
fn highest(surface: &[i32], flow: &[u8]) -> i32 {
    let levels = surface.iter().zip(flow);
    levels
        .map(|(&level, &flow)| if direction(flow) == OUTSIDE { i32::MIN } else { level })
        .fold(i32::MIN, i32::max)
}
