//! Creeks: a forest of links from tile centre to tile centre, each of which closes one side.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::distance_to_segment;
use crate::error::{Result, refuse};
use crate::hex::{Grid, Side, Tile};

/// The highest banks of a ford site.
const FORD_BANK_M: f64 = 3.0;

/// The least distance between ford sites, in hexes.
const FORD_SPACING: u32 = 4;

/// One tile of a creek.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Creek {
    /// Where it is.
    pub tile: Tile,
    /// The neighbour that it flows to, or `None` where it leaves the board.
    pub downstream: Option<Tile>,
    /// The area that drains through it. It never falls downstream.
    pub area_ha: f64,
}

/// Every creek tile of a board, the margin included.
#[derive(Clone, Debug, PartialEq)]
pub struct Creeks {
    grid: Grid,
    list: Vec<Creek>,
    /// For each tile, its place in `list`.
    places: Vec<Option<u32>>,
    /// For each tile, a bit for each direction in which a creek comes or goes.
    links: Vec<u8>,
    largest_ha: f64,
}

impl Creeks {
    /// Indexes creek tiles, or refuses any that are not a forest of neighbours.
    pub(super) fn new(grid: Grid, list: Vec<Creek>) -> Result<Self> {
        let mut places = vec![None; grid.tile_count()];
        for (place, &Creek { tile, area_ha, .. }) in list.iter().enumerate() {
            let Some(index) = grid.index(tile) else { refuse!("the creek at {tile} is off the board") };
            if places[index].replace(place as u32).is_some() {
                refuse!("the creek at {tile} is listed twice");
            }
            if !(area_ha > 0.0 && area_ha.is_finite()) {
                refuse!("the creek at {tile} drains {area_ha} ha, but must drain some ground");
            }
        }
        let playable = list.iter().filter(|creek| grid.is_playable(creek.tile));
        let largest_ha = playable.fold(0.0, |largest, creek| creek.area_ha.max(largest));
        let mut creeks = Self { grid, list, places, links: vec![0; grid.tile_count()], largest_ha };
        creeks.link()?;
        creeks.check_drains()?;
        Ok(creeks)
    }

    fn link(&mut self) -> Result<()> {
        for &Creek { tile, downstream, area_ha } in &self.list {
            let Some(next) = downstream else { continue };
            let (Some(direction), Some(below)) = (tile.direction_to(next), self.get(next)) else {
                refuse!("the creek at {tile} flows to {next}, which is not a creek tile next to it");
            };
            if below.area_ha < area_ha {
                refuse!("the creek at {tile} loses flow on its way to {next}");
            }
            for (end, direction) in [(tile, direction), (next, (direction + 3) % 6)] {
                self.links[self.grid.index(end).expect("both are creek tiles")] |= 1 << direction;
            }
        }
        Ok(())
    }

    fn check_drains(&self) -> Result<()> {
        // Each walk stops at the first tile that any walk has passed; meeting its own track is a ring.
        let mut first_walk = vec![None; self.list.len()];
        for start in 0..self.list.len() {
            let mut at = Some(start);
            while let Some(place) = at {
                match first_walk[place] {
                    Some(walk) if walk == start => {
                        refuse!("the creek at {} flows in a ring", self.list[place].tile)
                    }
                    Some(_) => break,
                    None => first_walk[place] = Some(start),
                }
                at = self.list[place].downstream.and_then(|next| self.place(next));
            }
        }
        Ok(())
    }

    fn place(&self, tile: Tile) -> Option<usize> {
        self.places[self.grid.index(tile)?].map(|place| place as usize)
    }

    fn link_bits(&self, tile: Tile) -> u8 {
        self.grid.index(tile).map_or(0, |index| self.links[index])
    }

    /// Every creek tile.
    pub fn all(&self) -> &[Creek] {
        &self.list
    }

    /// The playable creek tiles.
    pub fn playable(&self) -> impl Iterator<Item = &Creek> {
        self.list.iter().filter(|creek| self.grid.is_playable(creek.tile))
    }

    /// The creek on a tile.
    pub fn get(&self, tile: Tile) -> Option<&Creek> {
        self.place(tile).map(|place| &self.list[place])
    }

    /// The neighbours that flow into a tile.
    pub fn upstream(&self, tile: Tile) -> impl Iterator<Item = &Creek> {
        let creeks = tile.neighbours().into_iter().filter_map(|neighbour| self.get(neighbour));
        creeks.filter(move |creek| creek.downstream == Some(tile))
    }

    /// Whether a creek runs through a side, which closes it to trails.
    pub fn closes(&self, side: Side) -> bool {
        let [a, b] = side.tiles();
        let bits = self.link_bits(a);
        bits != 0 && a.direction_to(b).is_some_and(|direction| bits >> direction & 1 == 1)
    }

    /// The biggest flow on the playable tiles, or 0.
    pub fn largest_ha(&self) -> f64 {
        self.largest_ha
    }

    /// Whether a creek tile is on the main creek: it has at least half of [`Self::largest_ha`].
    pub fn is_main(&self, creek: &Creek) -> bool {
        2.0 * creek.area_ha >= self.largest_ha
    }

    /// Whether a position is within `reach` of a creek's line. Both are in edge lengths, and a reach
    /// of at most ½ never leaves the creek's own tiles.
    #[inline]
    pub(super) fn is_within(&self, position: DVec2, reach: f64) -> bool {
        let tile = Tile::at(position);
        let bits = self.link_bits(tile);
        let near = |direction: usize| {
            distance_to_segment(position, [tile.centre(), tile.neighbour(direction).centre()]) <= reach
        };
        bits != 0 && (0..6).any(|direction| bits >> direction & 1 == 1 && near(direction))
    }

    /// The ford sites, lowest banks first.
    pub(super) fn ford_sites(&self, bank_m: impl Fn(Tile) -> f64) -> Vec<Tile> {
        let main = self.playable().filter(|creek| self.is_main(creek));
        let mut low: Vec<_> = main.map(|creek| (bank_m(creek.tile), creek.tile)).collect();
        low.retain(|&(bank_m, _)| bank_m <= FORD_BANK_M);
        low.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sites: Vec<Tile> = Vec::new();
        for (_, tile) in low {
            if sites.iter().all(|site| site.distance(tile) >= FORD_SPACING) {
                sites.push(tile);
            }
        }
        sites
    }
}

/// How far a tile's highest corner stands above its centre, given heights by position.
pub(super) fn bank_m(tile: Tile, height_m: impl Fn(DVec2) -> f64) -> f64 {
    let corners = tile.corners().into_iter().map(|corner| height_m(corner.position()));
    corners.fold(f64::NEG_INFINITY, f64::max) - height_m(tile.centre())
}
