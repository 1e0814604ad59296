//! From a region's drainage to the nodes of its rivers.

use glam::{DVec2, FloatExt, Vec2};
use rayon::prelude::*;

use super::{Channel, NONE, Node, Rivers, SQUARE_CELLS};
use crate::erosion::Region;
use crate::fixed::to_metres;
use crate::{Raster, random, settings};

/// A meander's length along the valley, and its swing to each side, in channel widths (Leopold and Wolman 1960).
const WAVELENGTH: f32 = 12.0;
const SWING: f32 = 2.4;

/// A stream steeper than this runs nearly straight.
const STEEPEST_MEANDERING: f32 = 0.05;

const MOST_SMOOTHINGS: u32 = 40;

impl Rivers {
    /// The rivers of the cells that drain `least_cells`. `ground` is the region's, and `depths` its standing water's.
    pub fn new(
        seed: u64,
        knobs: &settings::Detail,
        region: &Region,
        ground: &Raster<i32>,
        depths: Option<&Raster<i32>>,
        least_cells: u32,
    ) -> Self {
        let (width, height) = region.areas.size();
        let squares = [width, height].map(|side| (side as f64 / SQUARE_CELLS).ceil() as usize);
        let mut rivers = Self {
            key: random::key(seed, "meanders"),
            cell_m: region.cell_m,
            nodes: nodes(knobs, region, ground, depths, least_cells),
            squares: Raster::filled(squares[0], squares[1], Vec::new()),
        };
        rivers.grade();
        rivers.smooth();
        rivers.reach_the_border(DVec2::new(width as f64, height as f64) * region.cell_m);
        rivers.fit_to_valleys(knobs, ground);
        rivers.meander();
        for link in Vec::from_iter(rivers.links()) {
            let [columns, rows] = rivers.squares_in(rivers.bounds(link));
            itertools::iproduct!(columns, rows).for_each(|square| rivers.squares[square].push(link));
        }
        rivers
    }

    /// Makes the water fall all the way, and meet standing water at its level.
    fn grade(&mut self) {
        for number in 0..self.nodes.len() {
            let Node { below, channel, .. } = self.nodes[number];
            if let Some(below) = self.nodes.get_mut(below as usize).filter(|below| !below.is_drowned) {
                below.channel.level_m = below.channel.level_m.min(channel.level_m);
            }
        }
        for number in (0..self.nodes.len()).rev() {
            let below_m =
                self.nodes.get(self.nodes[number].below as usize).map(|below| below.channel.level_m);
            let channel = &mut self.nodes[number].channel;
            let raised_m = below_m.map_or(channel.level_m, |below_m| below_m.max(channel.level_m));
            (channel.level_m, channel.bank_m) =
                (raised_m, (channel.bank_m + channel.level_m - raised_m).max(0.3 * channel.bank_m));
        }
    }

    /// Rounds off the grid's steps, over a longer way for a wider river.
    fn smooth(&mut self) {
        let cells = Vec::from_iter(self.nodes.iter().map(|node| node.point));
        let smoothings =
            |node: &Node| 2.0 + 30.0 * (f64::from(node.channel.half_width_m) / self.cell_m).powi(2);
        let mut moving = Vec::from_iter(
            (0..self.nodes.len())
                .filter(|&number| self.nodes[number].above != NONE && self.nodes[number].below != NONE),
        );
        let smoothings = Vec::from_iter(self.nodes.iter().map(smoothings));
        for smoothing in 0..MOST_SMOOTHINGS {
            moving.retain(|&number| f64::from(smoothing) + 1.0 <= smoothings[number]);
            let moved = Vec::from_iter(moving.iter().map(|&number| {
                let node = &self.nodes[number];
                let middle =
                    0.5 * node.point + 0.25 * (self.node(node.above).point + self.node(node.below).point);
                cells[number].move_towards(middle, 0.5 * self.cell_m + f64::from(node.channel.half_width_m))
            }));
            moving.iter().zip(moved).for_each(|(&number, point)| self.nodes[number].point = point);
        }
    }

    /// Moves each end that lies in a border cell out to the border, and narrows each other source to a spring.
    fn reach_the_border(&mut self, extent_m: DVec2) {
        for node in self.nodes.iter_mut().filter(|node| node.above == NONE || node.below == NONE) {
            let (low, high) = (DVec2::splat(self.cell_m), extent_m - self.cell_m);
            let moved = DVec2::select(
                node.point.cmplt(low),
                DVec2::ZERO,
                DVec2::select(node.point.cmpgt(high), extent_m, node.point),
            );
            if moved == node.point && node.above == NONE && !node.is_drowned {
                node.channel.half_width_m *= 0.25;
                node.channel.depth_m *= 0.25;
            }
            node.point = moved;
        }
    }

    /// Finds how much level ground lies to each side, and keeps the channel and its meanders within it.
    fn fit_to_valleys(&mut self, knobs: &settings::Detail, ground: &Raster<i32>) {
        const PROBES: u32 = 8;
        let fit = |node: &Node| {
            let Channel { level_m, half_width_m, bank_m, .. } = node.channel;
            let [above, below] =
                [node.above, node.below].map(|other| self.nodes.get(other as usize).unwrap_or(node));
            let along = below.point - above.point;
            let slope =
                (above.channel.level_m - below.channel.level_m) / along.length().max(self.cell_m) as f32;
            let free_m = 2.0 * half_width_m * SWING * knobs.meanders as f32;
            let step =
                along.normalize_or_zero().perp() * f64::from(1.5 * free_m + half_width_m) / f64::from(PROBES);
            let height_m = |point: DVec2| {
                let at = point / self.cell_m - 0.5;
                ground.linear(at.x, at.y, |&height| to_metres(height)) as f32
            };
            let floor_m = height_m(node.point).max(level_m) + 1.5 * bank_m;
            let room = |side: f64| {
                (1..=PROBES)
                    .take_while(|&probe| height_m(node.point + step * side * f64::from(probe)) < floor_m)
                    .count()
            };
            let room_m = 0.5 * (room(1.0) + room(-1.0)) as f32 * step.length() as f32;
            let half_width_m = half_width_m.min(room_m.max(0.5 * half_width_m));
            let gentle = 1.0 - 0.8 * slope.smoothstep(0.1 * STEEPEST_MEANDERING, STEEPEST_MEANDERING);
            (half_width_m, (free_m * gentle).min(0.65 * (room_m - half_width_m).max(0.3 * half_width_m)))
        };
        let mut fits: Vec<_> = self.nodes.par_iter().map(fit).map(Vec2::from).collect();
        for _ in 0..8 {
            let near = |own: Vec2, other: u32| fits.get(other as usize).copied().unwrap_or(own);
            let smoothed = self.nodes.iter().zip(&fits).enumerate().map(|(number, (node, &own))| {
                let is_main = node.below != NONE && self.node(node.below).above == number as u32;
                (own + near(own, node.above) + near(own, if is_main { node.below } else { NONE })) / 3.0
            });
            fits = smoothed.collect();
        }
        for (node, fit) in self.nodes.iter_mut().zip(fits) {
            let is_end = node.is_drowned || node.below == NONE || node.above == NONE;
            (node.channel.half_width_m, node.swing_m) = (fit.x, if is_end { 0.0 } else { fit.y });
        }
    }

    /// Counts the bends up each river, and lets each tributary's mouth follow the river that it joins.
    fn meander(&mut self) {
        for number in (0..self.nodes.len() as u32).rev() {
            let node = self.node(number);
            let Some(below) = self.nodes.get(node.below as usize) else { continue };
            let length_m = node.point.distance(below.point) as f32;
            let link_bends = length_m / (WAVELENGTH * node.channel.half_width_m.max(0.25));
            let (bends, drag_m) = if below.above == number {
                (below.bends, below.drag_m)
            } else {
                (f64::from(random::hash(self.key, number) >> 18), self.offset_m(node.below).as_vec2())
            };
            let node = &mut self.nodes[number as usize];
            (node.bends, node.link_bends) = (bends + f64::from(link_bends), link_bends);
            node.drag_m = drag_m.move_towards(Vec2::ZERO, 0.4 * length_m);
        }
    }
}

fn nodes(
    knobs: &settings::Detail,
    region: &Region,
    ground: &Raster<i32>,
    depths: Option<&Raster<i32>>,
    least_cells: u32,
) -> Vec<Node> {
    let ((width, height), cell_ha) = (region.areas.size(), (region.cell_m * region.cell_m / 1e4) as f32);
    let runoff_ha = |cell| {
        region.runoff.as_ref().map_or(region.areas[cell] as f32 * cell_ha, |runoff| runoff[cell] / 1e4)
    };
    let is_channel = |&cell: &(usize, usize)| {
        region.areas[cell] >= least_cells || runoff_ha(cell) >= least_cells as f32 * cell_ha
    };
    let mut cells: Vec<_> = (0..height)
        .into_par_iter()
        .flat_map_iter(|y| (0..width).map(move |x| (x, y)).filter(is_channel))
        .collect();
    let rank = |&(x, y): &(usize, usize)| (region.areas[(x, y)], y, x);
    cells.par_sort_unstable_by_key(rank);
    let node = |&cell: &(usize, usize)| {
        let receiver =
            region.receiver(cell.0, cell.1).filter(|&below| region.areas[below] > region.areas[cell]);
        let below = receiver.and_then(|below| cells.binary_search_by_key(&rank(&below), rank).ok());
        let width_m = knobs.river_m as f32 * libm::powf(runoff_ha(cell).max(0.01) / 100.0, 0.42);
        let (depth_m, depth) = (0.17 * libm::powf(width_m, 0.65), depths.map_or(0, |depths| depths[cell]));
        let bank_m = 0.15 + 0.8 * depth_m;
        let level_m = if depth > 0 {
            to_metres(region.heights[cell] + depth) as f32
        } else {
            to_metres(ground[cell]) as f32 - bank_m
        };
        let area_ha = region.areas[cell] as f32 * cell_ha;
        Node {
            point: (DVec2::new(cell.0 as f64, cell.1 as f64) + 0.5) * region.cell_m,
            below: below.map_or(NONE, |below| below as u32),
            above: NONE,
            is_drowned: depth > 0,
            channel: Channel {
                level_m,
                half_width_m: 0.5 * width_m,
                depth_m,
                bank_m,
                area_ha,
                runoff_ha: runoff_ha(cell),
            },
            ..Node::default()
        }
    };
    let mut nodes: Vec<Node> = cells.par_iter().map(node).collect();
    for number in 0..nodes.len() {
        let Node { below, channel, .. } = nodes[number];
        let rival = nodes.get(below as usize).map(|below| nodes.get(below.above as usize));
        if rival.is_some_and(|rival| rival.is_none_or(|rival| rival.channel.runoff_ha <= channel.runoff_ha)) {
            nodes[below as usize].above = number as u32;
        }
    }
    nodes
}
