//! A region's rivers as lines, which every level of detail follows.
//!
//! The network has a node for each cell of a channel. A link's line between two nodes is a formula, so it can be drawn as
//! finely as any level needs, and only where a window needs it. Its water level never rises downstream.

mod course;
mod network;
mod sections;

use glam::{DVec2, Vec2};

pub use self::sections::{Section, Sections};

/// In place of a node's number: there is none.
const NONE: u32 = u32::MAX;

/// Links are listed by squares of this many of the region's cells.
const SQUARE_CELLS: f64 = 8.0;

/// A river where it passes one of the region's cells.
#[derive(Clone, Debug, Default)]
struct Node {
    /// In metres from the region's outer north-west corner, before any meander.
    point: DVec2,
    /// The next node downstream, and the largest upstream.
    below: u32,
    above: u32,
    /// Whether it lies in a lake or the sea.
    is_drowned: bool,
    channel: Channel,
    /// How far its meanders swing to each side.
    swing_m: f32,
    /// How many bends lie below it, and how many of those lie in its own link.
    bends: f64,
    link_bends: f32,
    /// How far the meander of a river that it joins has dragged it.
    drag_m: Vec2,
}

/// A river's cross-section.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Channel {
    /// The height of the water's surface.
    pub level_m: f32,
    pub half_width_m: f32,
    /// The depth in the middle.
    pub depth_m: f32,
    /// How far the banks stand above the water.
    pub bank_m: f32,
    /// The drainage area, and the same weighted by rain.
    pub area_ha: f32,
    pub runoff_ha: f32,
}

/// A point on a river's line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Station {
    pub point: DVec2,
    pub channel: Channel,
}

#[derive(Debug)]
pub struct Rivers {
    key: u32,
    /// The side of the region's cells.
    cell_m: f64,
    /// Each comes after all those upstream of it.
    nodes: Vec<Node>,
    /// The links that reach into each square, by their upper nodes.
    squares: crate::Raster<Vec<u32>>,
}

impl Rivers {
    /// The nodes that start a link with some dry ground.
    fn links(&self) -> impl Iterator<Item = u32> {
        let is_link =
            |node: &Node| node.below != NONE && !(node.is_drowned && self.node(node.below).is_drowned);
        (0..).zip(&self.nodes).filter(move |(_, node)| is_link(node)).map(|(number, _)| number)
    }

    fn node(&self, number: u32) -> &Node {
        &self.nodes[number as usize]
    }

    /// The lowest bed, unless there is no river.
    pub fn lowest_m(&self) -> Option<f32> {
        self.nodes.iter().map(|node| node.channel.level_m - node.channel.depth_m).reduce(f32::min)
    }

    /// The depth of the deepest channel.
    #[cfg(feature = "io")]
    pub fn deepest_m(&self) -> f32 {
        self.nodes.iter().map(|node| node.channel.depth_m).fold(0.0, f32::max)
    }

    /// Each river that drains some area, from its source or a lake to where it joins a larger one, meets standing
    /// water or leaves. The largest comes first. Its stations are fine enough for cells of `cell_m`.
    #[cfg_attr(not(feature = "io"), allow(dead_code))]
    pub fn lines(&self, least_ha: f32, cell_m: f64) -> Vec<Vec<Station>> {
        let mut is_drawn = vec![false; self.nodes.len()];
        for link in self.links() {
            is_drawn[link as usize] = self.node(link).channel.area_ha >= least_ha;
        }
        let is_drawn = |link: &u32| *link != NONE && is_drawn[*link as usize];
        let next = |&link: &u32| {
            Some(self.node(link).below).filter(|below| is_drawn(below) && self.node(*below).above == link)
        };
        let heads = self.links().filter(|link| is_drawn(link) && !is_drawn(&self.node(*link).above));
        let line = |head: u32| {
            let mut stations = Vec::new();
            for link in std::iter::successors(Some(head), next) {
                stations.pop();
                stations.extend(self.stations(link, cell_m));
            }
            stations
        };
        let mut lines = Vec::from_iter(heads.map(line));
        let area_ha = |line: &[Station]| line[line.len() - 1].channel.area_ha;
        lines.sort_by(|a, b| area_ha(b).total_cmp(&area_ha(a)));
        lines
    }
}
