//! Where the first layout puts its crossings.

use std::cmp::Reverse;

use super::home::{Parts, banks};
use super::{NODE_SPACING, Pins};
use crate::ground::Creek;
use crate::hex::Tile;

/// A cut-off part with fewer dry tiles than this has no room for a node to move in, and is left.
const LEAST_ROOM: u32 = 12;

/// A creek tile with two banks that trails can leave.
struct Site {
    tile: Tile,
    /// The part that each bank is in.
    parts: [usize; 2],
    /// Whether it is on the main creek, and clear of its head and of the board's rim.
    main: bool,
    area_ha: f64,
}

/// Every site, lowest banks first.
fn sites(parts: &Parts) -> Vec<Site> {
    let (ground, creeks) = (parts.ground, parts.ground.creeks());
    let site = |creek: &Creek| {
        let Creek { tile, area_ha, .. } = *creek;
        let [left, right] = &banks(ground, tile)[..] else { return None };
        let inset = ground.grid().inset(tile);
        let below_head = creeks.upstream(tile).any(|above| creeks.upstream(above.tile).next().is_some());
        let main = creeks.is_main(creek) && below_head && inset >= 2;
        let parts = [left, right].map(|bank| parts.of_corner(bank[0]));
        (inset >= 1).then(|| (ground.bank_m(tile), Site { tile, parts, main, area_ha }))
    };
    let mut sites: Vec<_> = creeks.playable().filter_map(site).collect();
    sites.sort_by(|a, b| a.0.total_cmp(&b.0));
    sites.into_iter().map(|(_, site)| site).collect()
}

/// The crossings to add to the pinned ones: first those that join cut-off parts, the largest part
/// first and at its lowest banks, then others along the main creek, as far apart as can be.
pub(super) fn choose(parts: &Parts, pins: &Pins) -> Vec<Tile> {
    let knobs = &parts.ground.settings().layout;
    let start = pins.start(parts);
    let mut room = parts.room.clone();
    for node in pins.staying() {
        room[parts.of_tile(node.tile)] = u32::MAX;
    }
    let mut sites = sites(parts);
    let mut taken: Vec<Tile> = pins.staying().map(|node| node.tile).collect();
    let mut crossings = pins.crossings(&[]);
    let pinned = crossings.len();
    while crossings.len() < knobs.crossings as usize {
        sites.retain(|site| taken.iter().all(|tile| tile.distance(site.tile) >= NODE_SPACING));
        let joined = parts.joined(start, &crossings);
        // Each part needs a node of its own for its crossing to lead to.
        let spare_node = joined.iter().filter(|&&joined| joined).count() < knobs.nodes as usize;
        let joining = sites.iter().filter_map(|site| {
            let [a, b] = site.parts;
            let gained = room[if joined[a] { b } else { a }];
            (spare_node && joined[a] != joined[b] && gained >= LEAST_ROOM).then_some((site, gained))
        });
        let spreading = sites.iter().filter(|site| site.main && site.parts.iter().all(|&part| joined[part]));
        let isolation = |site: &Site| match crossings.iter().map(|tile| tile.distance(site.tile)).min() {
            Some(hexes) => f64::from(hexes),
            None => site.area_ha,
        };
        let chosen = joining.min_by_key(|&(_, gained)| Reverse(gained)).map(|(site, _)| site);
        let chosen = chosen.or_else(|| spreading.min_by(|a, b| isolation(b).total_cmp(&isolation(a))));
        let Some(site) = chosen else { break };
        crossings.push(site.tile);
        taken.push(site.tile);
    }
    crossings.split_off(pinned)
}

/// The added crossings that can still be reached after one has been dropped.
pub(super) fn still_reached(parts: &Parts, pins: &Pins, mut added: Vec<Tile>) -> Vec<Tile> {
    let joined = parts.joined(pins.start(parts), &pins.crossings(&added));
    added.retain(|&tile| joined[parts.of_tile(tile)]);
    added
}
