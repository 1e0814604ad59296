//! Walking a finished layout: routes, times and the board's figures.

use serde::{Deserialize, Serialize};

use super::home::Home;
use super::network::Network;
use super::pads::Pads;
use super::search::{Search, UNREACHED};
use crate::ground::{SIDE_LENGTH, minutes_from_ms};
use crate::hex::{Corner, Grid, Tile};

/// What a side off the trails adds to a walk's price: more than any way round by trail.
const OFF_TRAIL: u64 = 1 << 35;

/// Which way a walker goes. Neither crosses a creek but at a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Travel {
    /// By trails and pads, leaving them for as few sides as can be.
    Trail,
    /// By any sides.
    Country,
}

/// The way between two tiles.
#[derive(Clone, Debug, PartialEq)]
pub struct Walk {
    /// Its Tobler time.
    pub minutes: f64,
    /// The corners passed, from a corner of the first tile to one of the last.
    pub corners: Vec<Corner>,
}

/// Tobler times from one tile to everywhere.
#[derive(Clone, Debug)]
pub struct Minutes {
    grid: Grid,
    tile_ms: Vec<u64>,
}

impl Minutes {
    /// The time to a tile, or `None` if it cannot be reached.
    pub fn to_tile(&self, tile: Tile) -> Option<f64> {
        let ms = self.tile_ms[self.grid.index(tile)?];
        (ms != UNREACHED).then(|| minutes_from_ms(ms))
    }
}

/// A board's figures. Walks run from pad to pad.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// The smoothed length of the trails.
    pub trail_km: f64,
    /// The time to walk each trail once, pads left out.
    pub walk_all_min: f64,
    /// The walk from a node to its nearest, averaged over the nodes.
    pub nearest_node_min: f64,
    /// The walk from spawn to the farthest node.
    pub farthest_node_min: f64,
    /// The highest playable tile less the lowest.
    pub relief_m: f64,
}

/// A layout on its ground, ready for questions. Keep one until the next regeneration.
#[derive(Clone, Debug)]
pub struct Walks<'a> {
    pub(super) home: Home<'a>,
    pub(super) pads: Pads<'a>,
    pub(super) network: Network,
}

impl<'a> Walks<'a> {
    pub(super) fn by_network_from_spawn(&self) -> Search<'a> {
        let mut search = Search::new(self.pads.lattice);
        search.start(&self.pads.corners[self.pads.spawn]);
        search.spread(UNREACHED, |side| self.network.side_ms(&self.pads, side));
        search
    }

    fn price(&self, travel: Travel, side: usize) -> Option<u64> {
        let off_trail = travel == Travel::Trail && !self.network.is_walkable(side);
        self.home.side_ms(side).map(|ms| ms + if off_trail { OFF_TRAIL } else { 0 })
    }

    /// Whether a tile is on the home ground, where a player can be.
    pub fn is_home(&self, tile: Tile) -> bool {
        self.home.footing(tile).is_some()
    }

    /// The walk between two tiles, or `None` if either is outside the home ground.
    pub fn walk(&self, from: Tile, to: Tile, travel: Travel) -> Option<Walk> {
        let lattice = self.pads.lattice;
        let goal = self.home.footing(to)?;
        let mut search = Search::new(lattice);
        search.start(&self.home.footing(from)?);
        let (end, _) = search.find(|corner| goal.contains(&corner), |side| self.price(travel, side))?;
        let steps = search.route(end).back;
        let corners = steps.iter().rev().map(|step| step.to as usize).chain([end]);
        Some(Walk {
            minutes: minutes_from_ms(
                steps.iter().map(|step| u64::from(lattice.side_ms[step.side as usize])).sum(),
            ),
            corners: corners.map(|corner| self.pads.ground.grid().corner(corner)).collect(),
        })
    }

    /// The times from a tile to everywhere, or `None` if it is outside the home ground.
    pub fn minutes_from(&self, from: Tile, travel: Travel) -> Option<Minutes> {
        let (lattice, grid) = (self.pads.lattice, self.pads.ground.grid());
        let mut search = Search::new(lattice);
        search.start(&self.home.footing(from)?);
        let mut corner_ms = vec![UNREACHED; lattice.corner_count()];
        while let Some((corner, _)) = search.next(|_, _| true, |side| self.price(travel, side)) {
            let step = search.step_back(corner);
            corner_ms[corner] = step.map_or(0, |step| {
                corner_ms[step.to as usize] + u64::from(lattice.side_ms[step.side as usize])
            });
        }
        let tile_ms = |tile: Tile| {
            let corners = self.home.footing(tile).into_iter().flatten();
            corners
                .min_by_key(|&corner| (search.cost(corner), corner))
                .map_or(UNREACHED, |corner| corner_ms[corner])
        };
        Some(Minutes { grid, tile_ms: grid.tiles().map(tile_ms).collect() })
    }

    /// The board's figures.
    pub fn stats(&self) -> Stats {
        let Self { pads, network, .. } = self;
        let mut search = self.by_network_from_spawn();
        let farthest_ms = pads.corners.iter().map(|corners| search.least(corners)).max().unwrap_or(0);
        let nearest_ms = |(node, corners): (usize, &Vec<usize>)| {
            search.start(corners);
            let another = |corner: usize| pads.at(corner).any(|other| other != node);
            search.find(another, |side| network.side_ms(pads, side)).map_or(0, |(_, ms)| ms)
        };
        let nearest_ms: u64 = pads.corners.iter().enumerate().map(nearest_ms).sum();
        let all_ms = network.laid.iter().map(|&(side, _)| u64::from(pads.lattice.side_ms[side])).sum();
        Stats {
            trail_km: network.laid.len() as f64 * SIDE_LENGTH * pads.ground.edge_m() / 1000.0,
            walk_all_min: minutes_from_ms(all_ms),
            nearest_node_min: minutes_from_ms(nearest_ms) / pads.nodes.len() as f64,
            farthest_node_min: minutes_from_ms(farthest_ms),
            relief_m: pads.ground.span().relief_m(),
        }
    }
}
