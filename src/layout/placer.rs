//! Choosing a node's tile by weighted farthest-point sampling.

use super::home::{Home, corner_index};
use super::search::{Search, UNREACHED};
use super::teases::{self, View};
use super::{Kind, NODE_SPACING, Node, Pins};
use crate::ground::SIGHT_HEXES;
use crate::hex::{Corner, Tile};
use crate::random;

/// A bench's weight is this plus its tile's bench score.
const BENCH_BASE: f64 = 0.3;

/// How much a landmark favours a tile that a placed node sees, through the trees or by a vista.
const NATURAL_WEIGHT: f64 = 2.6;
const VISTA_WEIGHT: f64 = 1.5;

/// Landmarks favour such tiles until there are this many more of them than teases wanted.
const SPARE_TEASES: u32 = 1;

/// How far chance may move a tile's score, as a share of it.
const JITTER: f64 = 0.12;

/// The weight of a tile that is a last resort.
const SHUNNED: f64 = 0.01;

/// Nodes placed so far, and what they make of each tile.
#[derive(Clone)]
pub(super) struct Placer<'a> {
    pub home: &'a Home<'a>,
    pins: &'a Pins,
    pub nodes: Vec<Node>,
    /// For each tile, whether it is a dry home tile with no node too near it.
    free: Vec<bool>,
    /// For each tile, hexes to the nearest node, up to `ample`. The board's edge, one hex beyond the rim,
    /// counts as a node at twice its distance.
    room: Vec<u32>,
    /// Room beyond which more is no better: well over what each node will have in the end.
    ample: u32,
    /// For each tile, the best view of it from a node that is nearer to spawn.
    views: Vec<Option<View>>,
    /// How many nodes have had their views noted.
    viewers: usize,
    views_wanted: u32,
    /// Times from spawn across country, once it is placed.
    from_spawn: Option<Search<'a>>,
    noise: u32,
}

impl<'a> Placer<'a> {
    pub fn new(home: &'a Home<'a>, pins: &'a Pins, noise: u32) -> Self {
        let (grid, knobs) = (home.ground.grid(), &home.ground.settings().layout);
        let ample = (3 * grid.columns * grid.rows / knobs.nodes).isqrt().max(NODE_SPACING);
        Self {
            home,
            pins,
            nodes: Vec::new(),
            free: grid.tiles().map(|tile| home.has_dry_tile(tile)).collect(),
            room: grid.tiles().map(|tile| ample.min(2 * (grid.inset(tile).max(0) as u32 + 1))).collect(),
            ample,
            views: vec![None; grid.tile_count()],
            viewers: 0,
            views_wanted: if knobs.teases == 0 { 0 } else { knobs.teases + SPARE_TEASES },
            from_spawn: None,
            noise,
        }
    }

    fn index(&self, tile: Tile) -> usize {
        self.home.ground.grid().index(tile).expect("nodes stand on playable tiles")
    }

    pub fn add(&mut self, node: Node) {
        let home = self.home;
        if node.kind == Kind::Poi && self.views[self.index(node.tile)].is_some() {
            self.views_wanted = self.views_wanted.saturating_sub(1);
        }
        if node.kind == Kind::Spawn {
            let mut search = Search::new(home.ground.lattice());
            search.start(&home.footing(node.tile).expect("the spawn is on the home ground"));
            search.spread(UNREACHED, |side| home.side_ms(side));
            self.from_spawn = Some(search);
        }
        let keeps_others_off = node.kind != Kind::Spawn || self.pins.player.is_none();
        node.tile.around(0, self.ample - 1).for_each(|tile| {
            let Some(index) = home.ground.grid().index(tile) else { return };
            let hexes = tile.distance(node.tile);
            self.room[index] = self.room[index].min(hexes);
            self.free[index] &= hexes >= NODE_SPACING || !keeps_others_off;
        });
        self.nodes.push(node);
    }

    /// Whether a node may stand on a tile.
    pub fn is_free(&self, tile: Tile) -> bool {
        self.home.ground.grid().index(tile).is_some_and(|index| self.free[index])
    }

    fn free_indices(&self) -> impl Iterator<Item = usize> {
        self.free.iter().enumerate().filter_map(|(index, &free)| free.then_some(index))
    }

    /// The tiles on which a node may stand, north row first.
    pub fn free_tiles(&self) -> impl Iterator<Item = Tile> {
        self.free_indices().map(|index| self.home.ground.grid().tile(index))
    }

    /// The best of some free tiles for a node of a kind, or with `None` of all. `crowd` holds nodes that
    /// have yet to move.
    pub fn best(&mut self, kind: Kind, tiles: Option<&[Tile]>, crowd: &[Node]) -> Option<Tile> {
        let seeks_view = kind == Kind::Poi && self.views_wanted > 0;
        if seeks_view {
            self.note_views();
        }
        let (mut best, mut best_score) = (None, f64::MIN);
        let mut consider = |index: usize| {
            let heaviest = match kind {
                Kind::Spawn => f64::INFINITY,
                Kind::Bench => BENCH_BASE + 1.0,
                _ if seeks_view && self.views[index].is_some() => NATURAL_WEIGHT,
                _ => 1.0,
            };
            // Most tiles have too little room to win, and need no score.
            if f64::from(self.room[index]) * heaviest * (1.0 + JITTER) < best_score {
                return;
            }
            let tile = self.home.ground.grid().tile(index);
            let score = self.score(kind, tile, crowd);
            if score >= best_score {
                (best, best_score) = (Some(tile), score);
            }
        };
        match tiles {
            Some(tiles) => tiles.iter().for_each(|&tile| consider(self.index(tile))),
            None => self.free_indices().for_each(consider),
        }
        best
    }

    fn score(&self, kind: Kind, tile: Tile, crowd: &[Node]) -> f64 {
        let (ground, index) = (self.home.ground, self.index(tile));
        let room = crowd.iter().fold(self.room[index], |room, node| room.min(node.tile.distance(tile) + 1));
        let chance = random::signed_unit(random::hash(self.noise, index as u32));
        let weight = match (kind, self.views[index].filter(|_| self.views_wanted > 0)) {
            // Anywhere clear of the rim will do for the spawn.
            (Kind::Spawn, _) => return f64::from(room.min(NODE_SPACING)) + 0.5 * chance,
            (Kind::Bench, _) => BENCH_BASE + ground.bench_score(tile),
            (_, Some(View::Natural)) => NATURAL_WEIGHT,
            (_, Some(View::Vista)) => VISTA_WEIGHT,
            (_, None) => 1.0,
        };
        // One hex more keeps a pad off the pinned trails.
        let clear_hexes = self.pins.clear_hexes.saturating_add(1).max(NODE_SPACING - 1);
        let near_player = self.pins.player.is_some_and(|player| player.distance(tile) <= clear_hexes);
        f64::from(room) * weight * (1.0 + JITTER * chance) * if near_player { SHUNNED } else { 1.0 }
    }

    /// Notes the tiles on which a landmark could be a tease's target from the nodes added since last time.
    fn note_views(&mut self) {
        let (ground, Some(from_spawn)) = (self.home.ground, &self.from_spawn) else { return };
        let remoteness = |tile: Tile| from_spawn.cost(corner_index(ground, Corner::of(tile, 0)));
        for viewer in &self.nodes[self.viewers..] {
            for tile in viewer.tile.around(teases::NEAREST_HEXES, SIGHT_HEXES) {
                let Some(index) = ground.grid().index(tile) else { continue };
                if self.views[index] != Some(View::Natural)
                    && teases::drops(ground, viewer.tile, tile)
                    && self.is_free(tile)
                    && (viewer.kind == Kind::Spawn || remoteness(viewer.tile) < remoteness(tile))
                {
                    let target = Node { kind: Kind::Poi, tile, key: false, ..*viewer };
                    self.views[index] = self.views[index].max(teases::view(ground, viewer, &target));
                }
            }
        }
        self.viewers = self.nodes.len();
    }

    /// The parts that a crossing leads to and that hold no node yet, the smallest first. Those that hold
    /// only the spawn, which the next regeneration takes away, come last, marked `false`.
    pub fn empty_parts(&self) -> Vec<(usize, bool)> {
        let (home, parts) = (self.home, &self.home.parts);
        let part_of = |node: &Node| home.footing(node.tile).map(|corners| parts.of_corner(corners[0]));
        let mut empty: Vec<usize> = home.crossings.iter().flat_map(|&tile| parts.round(tile)).collect();
        let settled = self.nodes.iter().filter(|node| matches!(node.kind, Kind::Bench | Kind::Poi));
        for node in settled {
            empty.retain(|&part| part != parts.of_tile(node.tile));
        }
        let spawn_part = self.nodes.iter().find(|node| node.kind == Kind::Spawn).and_then(part_of);
        empty.sort_unstable_by_key(|&part| (Some(part) == spawn_part, parts.room[part], part));
        empty.dedup();
        empty.into_iter().map(|part| (part, Some(part) != spawn_part)).collect()
    }

    /// The free tiles of a part.
    pub fn free_in(&self, part: usize) -> Vec<Tile> {
        self.free_tiles().filter(|&tile| self.home.parts.of_tile(tile) == part).collect()
    }
}
