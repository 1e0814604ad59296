//! Scoring windows by what they offer in play. No layout or woodland knob takes part.

use rayon::prelude::*;

use super::scenery::OVERLOOK_M;
use super::sight::{ROUGH_SAMPLES_PER_EDGE, clears_ground};
use super::window::{self, View};
use super::{Creeks, EYE_M, LANDMARK_M, SIGHT_HEXES, Span, Window, creeks, trace};
use crate::Settings;
use crate::erosion::Region;
use crate::error::{Result, refuse};
use crate::hex::Tile;

/// The least distance from a viewer to its target, and between two tease spots, in hexes.
const SPOT_HEXES: u32 = 3;

/// What a window offers, over its playable tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features {
    /// Tiles that a creek runs through.
    pub creek_tiles: u32,
    /// Tiles of the main creek with banks within 3 m, at least 4 hexes apart.
    pub ford_sites: u32,
    /// Viewers, at least 3 hexes apart, that see ground 12 m lower and 3 to 6 hexes away.
    pub tease_spots: u32,
    /// Creek tiles that drain more than `board.river_ha`.
    pub river_tiles: u32,
    /// The highest tile less the lowest.
    pub relief_m: f64,
}

/// A scored window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Where it lies.
    pub window: Window,
    /// What it offers.
    pub features: Features,
    /// Higher is better: at most 3.25.
    pub score: f64,
}

/// The candidate windows of a region, best first. `board.window` counts along them from 1.
pub fn rank_windows(region: &Region, seed: u64, settings: &Settings) -> Result<Vec<Candidate>> {
    settings.validate()?;
    let score = |window: Window| {
        let features = Features::of(&View::new(region, window, settings), settings)?;
        Ok(Candidate { window, features, score: features.score(settings) })
    };
    let windows = window::draw(region, seed, settings)?;
    let mut candidates = windows.into_par_iter().map(score).collect::<Result<Vec<_>>>()?;
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(candidates)
}

/// The candidate that `board.window` picks from [`rank_windows`].
pub fn choose_window(region: &Region, seed: u64, settings: &Settings) -> Result<Candidate> {
    pick_window(&rank_windows(region, seed, settings)?, settings)
}

/// The one of some ranked candidates that `board.window` picks.
pub(crate) fn pick_window(ranked: &[Candidate], settings: &Settings) -> Result<Candidate> {
    let rank = settings.board.window;
    match ranked.get(rank as usize - 1) {
        Some(&chosen) => Ok(chosen),
        None => refuse!("board.window is {rank}, but there are only {} candidate windows", ranked.len()),
    }
}

impl Features {
    fn of(view: &View, settings: &Settings) -> Result<Self> {
        let creeks = Creeks::new(view.grid, trace::trace(view, settings.board.creek_ha))?;
        let heights_m: Vec<f64> = view.grid.playable().map(|tile| view.height_m(tile.centre())).collect();
        let span = Span::of(heights_m.iter().copied());
        let fords = creeks.ford_sites(|tile| creeks::bank_m(tile, |position| view.smooth_height_m(position)));
        let rivers = creeks.playable().filter(|creek| creek.area_ha > settings.board.river_ha);
        Ok(Self {
            creek_tiles: creeks.playable().count() as u32,
            ford_sites: fords.len() as u32,
            tease_spots: tease_spots(view, &heights_m, span),
            river_tiles: rivers.count() as u32,
            relief_m: span.relief_m(),
        })
    }

    /// Each count earns less the more there is of it, so that a window needs some of everything.
    fn score(&self, settings: &Settings) -> f64 {
        let tiles = f64::from(settings.board.columns * settings.board.rows);
        let earned =
            |count: u32, half_at_share: f64| f64::from(count) / (f64::from(count) + half_at_share * tiles);
        let relief_bonus = match self.relief_m {
            ..15.0 => 0.0,
            ..=60.0 => 0.25,
            // Steeper ground takes ever longer to walk, so in mountains the gentler windows win.
            relief_m => -0.5 * libm::log2(relief_m / 60.0),
        };
        earned(self.creek_tiles, 0.05) + earned(self.ford_sites, 0.005) + earned(self.tease_spots, 0.02)
            - earned(self.river_tiles, 0.01)
            + relief_bonus
    }
}

/// Counts tease spots, given the playable tiles' heights in row order.
fn tease_spots(view: &View, heights_m: &[f64], span: Span) -> u32 {
    // In a padded axial array each step between tiles is one stride, and no target needs a bounds test.
    let (grid, pad) = (view.grid, SIGHT_HEXES as i32);
    let (width, skew) = (grid.columns as i32 + 2 * pad, grid.columns as i32 / 2);
    let stride = |step: Tile| step.r * width + step.q;
    let place = |tile: Tile| (stride(tile) + stride(Tile::new(pad, pad + skew))) as usize;
    let mut padded_m = vec![f64::INFINITY; place(Tile::new(0, grid.rows as i32 + pad))];
    grid.playable().zip(heights_m).for_each(|(tile, &height_m)| padded_m[place(tile)] = height_m);
    let steps: Vec<(Tile, isize)> =
        Tile::default().around(SPOT_HEXES, SIGHT_HEXES).map(|step| (step, stride(step) as isize)).collect();

    let mut near_a_spot = vec![false; padded_m.len()];
    let mut spots = 0;
    for (viewer, &viewer_m) in grid.playable().zip(heights_m) {
        let (here, highest_m) = (place(viewer), viewer_m - OVERLOOK_M);
        if near_a_spot[here] || highest_m < span.low_m {
            continue;
        }
        let targets = steps.iter().map(|&(step, stride)| (step, padded_m[here.wrapping_add_signed(stride)]));
        let sees = |(step, target_m): (Tile, f64)| {
            let line = [
                (viewer.centre(), viewer_m + EYE_M),
                (viewer.centre() + step.centre(), target_m + LANDMARK_M),
            ];
            clears_ground(line, 1.0 / ROUGH_SAMPLES_PER_EDGE, |at| view.height_m(at))
        };
        if targets.filter(|&(_, target_m)| target_m <= highest_m).any(sees) {
            spots += 1;
            viewer.around(1, SPOT_HEXES - 1).for_each(|tile| near_a_spot[place(tile)] = true);
        }
    }
    spots
}
