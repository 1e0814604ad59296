//! Placing nodes by weighted farthest-point sampling.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::home::{Home, corner_index};
use super::search::Search;
use super::teases::{self, View};
use super::{Kind, NODE_SPACING, Node, Pins, moves};
use crate::error::{Result, refuse};
use crate::ground::SIGHT_HEXES;
use crate::hex::{Corner, Tile};
use crate::random::{self, Stream};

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

/// The nodes of one layout, by rising id.
pub(super) struct Placement {
    pub nodes: Vec<Node>,
    /// Whether every movable node moved 2 to 4 hexes.
    pub all_moved: bool,
}

/// Nodes placed so far, and what they make of each tile.
#[derive(Clone)]
pub(super) struct Placer<'a> {
    pub home: &'a Home<'a>,
    pins: &'a Pins,
    pub nodes: Vec<Node>,
    /// The dry home tiles, north row first.
    dry: Vec<Tile>,
    /// For each tile, whether it is one of those and no node is too near it.
    free: Vec<bool>,
    /// For each tile, hexes to the nearest node, up to `ample`.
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

/// Keeps, moves and adds nodes as the pins and knobs ask.
pub(super) fn place(home: &Home, pins: &Pins, crossings: &[Tile], stream: &mut Stream) -> Result<Placement> {
    let mut new = new_nodes(home, pins, crossings);
    let mut movable = pins.movable.clone();
    let mut placer = Placer::new(home, pins, stream.random());
    pins.staying().for_each(|&node| placer.add(node));
    new.extract_if(.., |node| node.kind == Kind::Crossing).for_each(|node| placer.add(node));
    if let Some(tile) = pins.player {
        for list in [&mut movable, &mut new] {
            list.extract_if(.., |node| node.kind == Kind::Spawn)
                .for_each(|node| placer.add(Node { tile, ..node }));
        }
    }
    let all_moved = moves::shift(&mut placer, movable, stream)?;
    let mut nodes = match placer.clone().scatter(&new) {
        Some(nodes) => nodes,
        None => placer.pack(new, stream)?,
    };
    nodes.sort_by_key(|node| node.id);
    Ok(Placement { nodes, all_moved })
}

/// The nodes that the pins leave to be made, in the order of their placing. Only crossings have tiles yet.
fn new_nodes(home: &Home, pins: &Pins, crossings: &[Tile]) -> Vec<Node> {
    let knobs = &home.ground.settings().layout;
    let pinned = |kind: Kind| pins.nodes().filter(|node| node.kind == kind).count();
    let others = (knobs.nodes as usize - 1).saturating_sub(pinned(Kind::Bench) + pinned(Kind::Poi));
    let benches = (f64::from(knobs.nodes) * knobs.bench_share) as usize;
    let benches = benches.saturating_sub(pinned(Kind::Bench)).min(others);
    let counts =
        [(Kind::Spawn, 1 - pinned(Kind::Spawn)), (Kind::Bench, benches), (Kind::Poi, others - benches)];
    let unplaced =
        counts.into_iter().flat_map(|(kind, count)| std::iter::repeat_n((kind, Tile::default()), count));
    let mut keys = knobs.key_landmarks.saturating_sub(pins.nodes().filter(|node| node.key).count() as u32);
    let ids = (0..).filter(|&id| pins.nodes().all(|node| node.id != id));
    let node = |((kind, tile), id)| {
        let key = kind == Kind::Poi && keys > 0;
        keys -= u32::from(key);
        Node { id, kind, tile, key }
    };
    unplaced.chain(crossings.iter().map(|&tile| (Kind::Crossing, tile))).zip(ids).map(node).collect()
}

impl<'a> Placer<'a> {
    fn new(home: &'a Home<'a>, pins: &'a Pins, noise: u32) -> Self {
        let (grid, knobs) = (home.ground.grid(), &home.ground.settings().layout);
        let free: Vec<bool> = grid.tiles().map(|tile| home.has_dry_tile(tile)).collect();
        let ample = (3 * grid.columns * grid.rows / knobs.nodes).isqrt().max(NODE_SPACING);
        Self {
            home,
            pins,
            nodes: Vec::new(),
            dry: grid.tiles().zip(&free).filter(|&(_, &free)| free).map(|(tile, _)| tile).collect(),
            free,
            room: vec![ample; grid.tile_count()],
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
            search.spread(u64::MAX, |side| home.side_ms(side));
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

    /// The tiles on which a node may stand, north row first.
    pub fn free_tiles(&self) -> impl Iterator<Item = Tile> {
        self.dry.iter().copied().filter(|&tile| self.is_free(tile))
    }

    /// The best of some free tiles for a node of a kind. `crowd` holds nodes that have yet to move.
    pub fn best(&mut self, kind: Kind, tiles: &[Tile], crowd: &[Node]) -> Option<Tile> {
        if kind == Kind::Poi && self.views_wanted > 0 {
            self.note_views();
        }
        let scored = tiles.iter().map(|&tile| (self.score(kind, tile, crowd), tile));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tile)| tile)
    }

    fn score(&self, kind: Kind, tile: Tile, crowd: &[Node]) -> f64 {
        let (ground, index) = (self.home.ground, self.index(tile));
        // The board's edge, one hex beyond the rim, counts as a pad at twice its distance.
        let room = self.room[index].min(2 * (ground.grid().inset(tile) as u32 + 1));
        let room = crowd.iter().fold(room, |room, node| room.min(node.tile.distance(tile) + 1));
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
        let clear_hexes = (self.pins.clear_hexes + 1).max(NODE_SPACING - 1);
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

    /// Adds nodes far from each other, one at least beyond each crossing, unless they run out of room.
    fn scatter(mut self, new: &[Node]) -> Option<Vec<Node>> {
        for (placed, &node) in new.iter().enumerate() {
            // Parts mostly fill by themselves, so they are seen to only by the last few nodes.
            let empty = self.empty_parts();
            let needy =
                empty.iter().filter(|_| node.kind != Kind::Spawn && new.len() - placed <= empty.len() + 2);
            let tiles = needy.map(|&(part, _)| self.free_in(part)).find(|tiles| !tiles.is_empty());
            let tiles = tiles.unwrap_or_else(|| self.free_tiles().collect());
            let tile = self.best(node.kind, &tiles, &[])?;
            self.add(Node { tile, ..node });
        }
        Some(self.nodes)
    }

    /// Adds nodes as tightly as row order packs them, or refuses with the number that fit.
    fn pack(mut self, mut new: Vec<Node>, stream: &mut Stream) -> Result<Vec<Node>> {
        let wanted = self.home.ground.settings().layout.nodes as usize;
        new.shuffle(stream);
        for (placed, &node) in new.iter().enumerate() {
            let Some(tile) = self.free_tiles().next() else {
                refuse!(
                    "layout.nodes is {wanted}, but only {} fit {NODE_SPACING} hexes apart on the ground that \
                     trails can reach; lower it, or raise board.columns, board.rows or layout.crossings",
                    wanted - (new.len() - placed)
                );
            };
            self.add(Node { tile, ..node });
        }
        Ok(self.nodes)
    }
}
