//! What a layout is made of.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::ground::{Ground, LANDMARK_M, Sight, Vista};
use crate::hex::{Side, Tile};

/// How far a vista reaches on each side of its sight line, in edge lengths.
const VISTA_HALF_WIDTH: f64 = 0.25;

/// What a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Where the player starts, and stands after a regeneration.
    Spawn,
    /// A resting place, on level ground or at an overlook.
    Bench,
    /// A landmark, which a tease may show.
    Poi,
    /// A ford or bridge. It never moves.
    Crossing,
}

impl Kind {
    /// Its name in saved files.
    pub fn name(self) -> &'static str {
        ["spawn", "bench", "poi", "crossing"][self as usize]
    }
}

/// A place on the trail network. It owns one tile, its pad, whose sides are walkable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// It keeps this through every regeneration.
    pub id: u32,
    /// What it is.
    pub kind: Kind,
    /// Its pad.
    pub tile: Tile,
    /// Whether it is a key location, which stands above the canopy.
    #[serde(default)]
    pub key: bool,
}

impl Node {
    /// The height of its landmark.
    pub fn tall_m(&self, ground: &Ground) -> f64 {
        let woodland = &ground.settings().woodland;
        if self.key { woodland.canopy_m + woodland.key_above_canopy_m } else { LANDMARK_M }
    }
}

impl std::fmt::Display for Node {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "node {} (the {} at {})", self.id, self.kind.name(), self.tile)
    }
}

/// The passes that lay trails, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pass {
    /// Kept from before a regeneration.
    Pinned,
    /// Joins the open end of a pinned trail.
    Port,
    /// Links two nodes whose walk was too long.
    Spanner,
    /// Joins what the spanner left apart.
    Connection,
    /// A second way out of a spur.
    Loop,
    /// The one loop of a network that was still a tree.
    NoTree,
    /// Leads away from a bank of a crossing.
    Bank,
}

impl Pass {
    /// Every pass, in order.
    pub const ALL: [Self; 7] =
        [Self::Pinned, Self::Port, Self::Spanner, Self::Connection, Self::Loop, Self::NoTree, Self::Bank];

    /// Its name in saved files.
    pub fn name(self) -> &'static str {
        ["pinned", "port", "spanner", "connection", "loop", "no-tree", "bank"][self as usize]
    }
}

/// One side of trail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trail {
    /// Where it runs.
    pub side: Side,
    /// The pass that laid it.
    pub pass: Pass,
}

/// A landmark in plain view below a node, but a long walk from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tease {
    /// The id of the node that it is seen from, which is nearer to spawn on foot.
    pub viewer: u32,
    /// The id of the landmark.
    pub target: u32,
    /// Whether a vista is cut through the trees to show it.
    #[serde(default)]
    pub vista: bool,
}

/// A rule that may give way to a higher one, highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// A pinned trail was cut back, as it could only have been a dead end.
    Pins,
    /// A crossing does not lead to two different nodes.
    Crossings,
    /// The network has no loop.
    Loop,
    /// A node that should have moved 2 to 4 hexes did not.
    Move,
    /// There are fewer teases than `layout.teases`.
    Teases,
}

impl Rule {
    /// Its name in saved files.
    pub fn name(self) -> &'static str {
        ["pins", "crossings", "loop", "move", "teases"][self as usize]
    }
}

/// Where a node lies from a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bearing {
    /// The node.
    pub node: Node,
    /// The straight line to its centre.
    pub distance_m: f64,
    /// Clockwise from the board's north, from 0 up to 360.
    pub degrees: f64,
}

/// The nodes and trails of a board.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The nodes, by rising id.
    pub nodes: Vec<Node>,
    /// The trails in the order in which they were laid, without the pads' own sides.
    pub trails: Vec<Trail>,
    /// The teases, best first.
    pub teases: Vec<Tease>,
    /// The rules that had to give way, highest first.
    pub gave_way: Vec<Rule>,
}

impl Layout {
    /// The node with an id.
    pub fn node(&self, id: u32) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    /// The nodes of one kind.
    pub fn nodes_of(&self, kind: Kind) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(move |node| node.kind == kind)
    }

    /// The node nearest to a point in a straight line; of two on one tile, not the spawn.
    pub fn nearest_node(&self, ground: &Ground, from: DVec2) -> Option<Bearing> {
        let offset = |node: &Node| ground.centre(node.tile) - from;
        let nearer = |a: &&Node, b: &&Node| {
            offset(a).length_squared().total_cmp(&offset(b).length_squared()).then(b.kind.cmp(&a.kind))
        };
        self.nodes.iter().min_by(nearer).map(|&node| {
            let offset = offset(&node);
            let degrees = (libm::atan2(offset.x, -offset.y).to_degrees() + 360.0) % 360.0;
            Bearing { node, distance_m: offset.length(), degrees }
        })
    }

    /// The viewer and target of a tease.
    pub fn ends(&self, tease: &Tease) -> Option<[&Node; 2]> {
        Some([self.node(tease.viewer)?, self.node(tease.target)?])
    }

    /// The strips cleared for teases.
    pub fn vistas(&self, ground: &Ground) -> Vec<Vista> {
        let cut = self.teases.iter().filter(|tease| tease.vista).filter_map(|tease| self.ends(tease));
        let half_width_m = VISTA_HALF_WIDTH * ground.edge_m();
        cut.map(|ends| Vista { line: ends.map(|node| ground.centre(node.tile)), half_width_m }).collect()
    }

    /// Sight through the woodland, with this layout's vistas cut.
    pub fn sight<'a>(&self, ground: &'a Ground) -> Sight<'a> {
        Sight::new(ground, self.vistas(ground))
    }

    /// The nodes whose landmarks are visible from a point.
    pub fn visible_nodes(&self, ground: &Ground, from: DVec2) -> Vec<Node> {
        let sight = self.sight(ground);
        let visible = |node: &&Node| sight.sees(from, ground.centre(node.tile), node.tall_m(ground));
        self.nodes.iter().filter(visible).copied().collect()
    }
}
