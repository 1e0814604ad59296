//! Trails and creeks as smooth lines.
//!
//! A honeycomb path zig-zags every second side, and across the grain every fourth. Averaging neighbours
//! removes both. No point strays far, so a trail stays on its own bank of a creek.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, FloatExt};

use crate::ground::{Creek, Ground};
use crate::hex::{Corner, Tile};
use crate::layout::Layout;

/// Rounds of averaging along a trail, and how far from its corner a point may go, in edge lengths.
const TRAIL_SMOOTHING: (u32, f64) = (4, 0.5);

/// The same for a creek and its tiles' centres.
const CREEK_SMOOTHING: (u32, f64) = (2, 0.3);

/// Rounds of corner cutting, each of which doubles a line's points.
const ROUNDINGS: u32 = 2;

/// One creek from its head to where it joins another or leaves the board.
#[derive(Clone, Debug, PartialEq)]
pub struct CreekLine {
    /// Its course, downstream.
    pub points: Vec<DVec2>,
    /// The area that drains through each point.
    pub areas_ha: Vec<f64>,
}

/// The width of a creek's water: about 3 m at 40 ha, and never more than half an edge.
pub fn creek_width_m(area_ha: f64, edge_m: f64) -> f64 {
    (0.5 * area_ha.sqrt()).min(0.5 * edge_m)
}

/// Averages each point with its neighbours, but for the ends, within a leash of where it began.
fn relax(points: &[DVec2], (rounds, leash): (u32, f64), edge_m: f64) -> Vec<DVec2> {
    let mut relaxed = points.to_vec();
    for _ in 0..rounds {
        let before = relaxed.clone();
        for (place, three) in before.windows(3).enumerate() {
            let (home, mean) = (points[place + 1], 0.25 * (three[0] + 2.0 * three[1] + three[2]));
            relaxed[place + 1] = home + (mean - home).clamp_length_max(leash * edge_m);
        }
    }
    relaxed
}

/// Chaikin's corner cutting, which keeps both ends.
fn round<T: Copy>(mut values: Vec<T>, mix: impl Fn(T, T, f64) -> T) -> Vec<T> {
    for _ in 0..ROUNDINGS {
        let [first, _, .., last] = values[..] else { break };
        let cuts = values.windows(2).flat_map(|pair| [0.25, 0.75].map(|share| mix(pair[0], pair[1], share)));
        let inner = cuts.skip(1).take(2 * values.len() - 4);
        values = [first].into_iter().chain(inner).chain([last]).collect();
    }
    values
}

/// A way along corners, such as a [`Walk`](crate::layout::Walk)'s, as a smooth line.
pub fn smooth_walk(ground: &Ground, corners: &[Corner]) -> Vec<DVec2> {
    let points: Vec<DVec2> = corners.iter().map(|&corner| ground.point(corner)).collect();
    round(relax(&points, TRAIL_SMOOTHING, ground.edge_m()), DVec2::lerp)
}

/// The trails, as one line for each stretch between forks and pads. Each ends on a fork or a pad's corner.
pub fn trail_lines(ground: &Ground, layout: &Layout) -> Vec<Vec<DVec2>> {
    let mut ways: BTreeMap<Corner, Vec<Corner>> = BTreeMap::new();
    for [a, b] in layout.trails.iter().map(|trail| trail.side.corners()) {
        ways.entry(a).or_default().push(b);
        ways.entry(b).or_default().push(a);
    }
    let pads: BTreeSet<Corner> = layout.nodes.iter().flat_map(|node| node.tile.corners()).collect();
    let is_stop = |corner: &Corner| ways[corner].len() != 2 || pads.contains(corner);
    let mut lines = Vec::new();
    for (&start, firsts) in ways.iter().filter(|(corner, _)| is_stop(corner)) {
        for &first in firsts {
            let mut chain = vec![start, first];
            while let [.., before, last] = chain[..]
                && !is_stop(&last)
            {
                chain.extend(ways[&last].iter().filter(|&&next| next != before));
            }
            // Each stretch is found from both ends.
            if chain.iter().lt(chain.iter().rev()) {
                lines.push(smooth_walk(ground, &chain));
            }
        }
    }
    lines
}

/// The creeks, margin included. Each branch ends on the line of the creek that it joins, which comes first.
pub fn creek_lines(ground: &Ground) -> Vec<CreekLine> {
    let creeks = ground.creeks();
    let mut mouths: Vec<(&Creek, Option<DVec2>)> =
        creeks.all().iter().filter(|creek| creek.downstream.is_none()).map(|creek| (creek, None)).collect();
    let mut lines = Vec::new();
    while let Some((mouth, confluence)) = mouths.pop() {
        let largest_above =
            |creek: &&Creek| creeks.upstream(creek.tile).max_by(|a, b| a.area_ha.total_cmp(&b.area_ha));
        let mut stem: Vec<&Creek> = std::iter::successors(Some(mouth), largest_above).collect();
        stem.reverse();
        let tiles: Vec<Tile> = stem.iter().map(|creek| creek.tile).collect();
        let centres: Vec<DVec2> = tiles.iter().map(|&tile| ground.centre(tile)).chain(confluence).collect();
        let areas_ha = stem.iter().chain(confluence.map(|_| &mouth)).map(|creek| creek.area_ha);
        let points = round(relax(&centres, CREEK_SMOOTHING, ground.edge_m()), DVec2::lerp);
        for (place, &tile) in tiles.iter().enumerate() {
            let centre = ground.centre(tile);
            for branch in creeks.upstream(tile).filter(|branch| place == 0 || branch.tile != tiles[place - 1])
            {
                let nearest = points.iter().min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)));
                mouths.push((branch, nearest.copied()));
            }
        }
        if points.len() > 1 {
            lines.push(CreekLine { points, areas_ha: round(areas_ha.collect(), f64::lerp_monotonic) });
        }
    }
    lines
}
