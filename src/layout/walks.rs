//! Walking a finished layout: routes, times and the board's figures.

use serde::{Deserialize, Serialize};

use super::home::{Home, Parts, side_index};
use super::network::Network;
use super::pads::Pads;
use super::search::{Search, UNREACHED};
use super::{Kind, Layout, Pins, teases};
use crate::error::{Result, refuse};
use crate::ground::{Ground, SIDE_LENGTH, minutes_from_ms};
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
    corner_ms: Vec<u64>,
    tile_ms: Vec<u64>,
}

impl Minutes {
    /// The time to a corner, or `None` if it cannot be reached.
    pub fn to_corner(&self, corner: Corner) -> Option<f64> {
        reached(self.corner_ms[self.grid.corner_index(corner)?])
    }

    /// The time to a tile, or `None` if it cannot be reached.
    pub fn to_tile(&self, tile: Tile) -> Option<f64> {
        reached(self.tile_ms[self.grid.index(tile)?])
    }
}

fn reached(ms: u64) -> Option<f64> {
    (ms != UNREACHED).then(|| minutes_from_ms(ms))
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
    home: Home<'a>,
    pads: Pads<'a>,
    network: Network,
}

impl<'a> Walks<'a> {
    /// Refuses a layout that does not suit the ground, has a dead end, or would strand a player.
    pub fn new(ground: &'a Ground, layout: &Layout) -> Result<Self> {
        if layout.nodes_of(Kind::Spawn).next().is_none() || layout.nodes.len() < 2 {
            refuse!("a layout needs a spawn and at least one other node");
        }
        if let Some(tease) = layout.teases.iter().find(|tease| layout.ends(tease).is_none()) {
            refuse!(
                "the tease from node {} to node {} names a node that is missing",
                tease.viewer,
                tease.target
            );
        }
        let trails = layout.trails.iter().map(|trail| trail.side).collect();
        let pins = Pins { fixed: layout.nodes.clone(), trails, ..Pins::default() };
        pins.check(ground)?;
        let home = pins.home(&Parts::new(ground), &[])?;
        let pads = Pads::new(&home, pins.fixed);
        let mut network = Network::new(&pads);
        for (count, trail) in layout.trails.iter().enumerate() {
            network.lay(side_index(ground, trail.side), trail.pass);
            if network.laid.len() == count {
                refuse!("the trail {} is listed twice, or is the side of a pad", trail.side);
            }
        }
        let walks = Self { home, pads, network };
        walks.check_joined()?;
        Ok(walks)
    }

    fn check_joined(&self) -> Result<()> {
        let Self { pads, network, .. } = self;
        let from_spawn = self.by_network_from_spawn();
        for (node, corners) in pads.nodes.iter().zip(&pads.corners) {
            if from_spawn.least(corners) == UNREACHED {
                refuse!("no trail leads from spawn to {node}");
            }
        }
        for corner in network.trail_corners(pads) {
            if network.is_dead_end(pads, corner) || from_spawn.cost(corner) == UNREACHED {
                let tile = pads.ground.grid().corner(corner).tiles()[0];
                refuse!("the trail beside tile {tile} leads nowhere");
            }
        }
        Ok(())
    }

    /// Refuses a tease of the layout that is not true.
    pub fn check_teases(&self, layout: &Layout) -> Result<()> {
        let Self { pads, network, .. } = self;
        let prospects = teases::prospects(pads);
        let (from_spawn, mut search) = (self.by_network_from_spawn(), Search::new(pads.lattice));
        for tease in &layout.teases {
            let prospect = prospects.iter().find(|prospect| prospect.tease(pads) == *tease);
            if !prospect.is_some_and(|prospect| prospect.holds(pads, network, &from_spawn, &mut search)) {
                refuse!(
                    "node {} is listed as a tease from node {}, but is not one",
                    tease.target,
                    tease.viewer
                );
            }
        }
        Ok(())
    }

    fn by_network_from_spawn(&self) -> Search<'a> {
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
        Some(Minutes { grid, tile_ms: grid.tiles().map(tile_ms).collect(), corner_ms })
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
