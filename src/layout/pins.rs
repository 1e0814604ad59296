//! What a layout must keep, and the refusal of pins that cannot all be kept.

use super::home::{Home, Parts, corner_index, side_index};
use super::{Kind, Layout, NODE_SPACING, Node};
use crate::error::{Result, refuse};
use crate::ground::Ground;
use crate::hex::{Side, Tile};
use crate::settings::knob;

/// How much a regeneration changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regeneration {
    /// Everything within `layout.pin_radius` of the player stays.
    Partial,
    /// Only the crossings stay, and the node that the player stands on.
    Fear,
}

/// What a layout must keep. The default pins nothing, and gives a first layout.
///
/// Nodes are added to the pinned ones up to `layout.nodes`. Crossings are added only where there is no
/// `player`, so a regeneration must list them all in `fixed`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pins {
    /// The player's tile, which becomes the spawn. A spawn in `movable` lends it its id.
    pub player: Option<Tile>,
    /// The node that the player stands on, which stays.
    pub standing_on: Option<Node>,
    /// Nodes that stay.
    pub fixed: Vec<Node>,
    /// Nodes that move 2 to 4 hexes from these tiles.
    pub movable: Vec<Node>,
    /// Trails that stay. Their open ends are ports, which join the new network.
    pub trails: Vec<Side>,
    /// Moving nodes keep more than this many hexes from the player, where they can.
    pub clear_hexes: u32,
}

impl Pins {
    /// The pins of a regeneration round the player, which also keeps the nodes with some ids.
    pub fn regeneration(
        ground: &Ground,
        before: &Layout,
        player: Tile,
        kind: Regeneration,
        keep: &[u32],
    ) -> Result<Self> {
        check_playable(ground, "the player's tile", player)?;
        for &id in keep {
            match before.node(id) {
                None => refuse!("there is no node {id} to keep"),
                Some(node) if node.kind == Kind::Spawn => {
                    refuse!("{node} cannot be kept, as the spawn moves to the player")
                }
                Some(_) => {}
            }
        }
        let radius = (kind == Regeneration::Partial).then_some(ground.settings().layout.pin_radius);
        let near = |tile: Tile| radius.is_some_and(|radius| tile.distance(player) <= radius);
        let mut pins = Self { player: Some(player), clear_hexes: radius.unwrap_or(0), ..Self::default() };
        for &node in &before.nodes {
            match node.kind {
                Kind::Spawn => pins.movable.push(node),
                Kind::Crossing => pins.fixed.push(node),
                _ if node.tile == player => pins.standing_on = Some(node),
                _ if near(node.tile) || keep.contains(&node.id) => pins.fixed.push(node),
                _ => pins.movable.push(node),
            }
        }
        let sides = before.trails.iter().map(|trail| trail.side);
        pins.trails = sides.filter(|side| side.tiles().into_iter().any(near)).collect();
        Ok(pins)
    }

    /// The nodes that stay.
    pub(super) fn staying(&self) -> impl Iterator<Item = &Node> {
        self.fixed.iter().chain(&self.standing_on)
    }

    /// Every pinned node.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.staying().chain(&self.movable)
    }

    /// The pinned crossings, and then some others.
    pub(super) fn crossings(&self, added: &[Tile]) -> Vec<Tile> {
        let pinned = self.fixed.iter().filter(|node| node.kind == Kind::Crossing);
        pinned.map(|node| node.tile).chain(added.iter().copied()).collect()
    }

    /// Refuses pins that contradict each other or the ground.
    pub(super) fn check(&self, ground: &Ground) -> Result<()> {
        let nodes: Vec<Node> = self.nodes().copied().collect();
        check_nodes(ground, &nodes)?;
        check_spacing(&self.staying().copied().collect::<Vec<_>>())?;
        if let Some(node) = self.movable.iter().find(|node| node.kind == Kind::Crossing) {
            refuse!("{node} is pinned as movable, but crossings never move");
        }
        if let Some(node) = self.standing_on.filter(|node| Some(node.tile) != self.player) {
            refuse!("the player is pinned as standing on {node}, but is not on its tile");
        }
        let Some(player) = self.player else { return Ok(()) };
        check_playable(ground, "the player's tile", player)?;
        for node in self.staying() {
            if node.kind == Kind::Crossing && node.tile == player {
                refuse!("the player stands on {node}, and there is no regeneration on a crossing");
            }
            if node.kind == Kind::Spawn && node.tile != player {
                refuse!("{node} is pinned as fixed, but the spawn must move to the player at {player}");
            }
        }
        Ok(())
    }

    /// The part that the home ground grows from: that of a pinned node, the player's, or the largest.
    pub(super) fn start(&self, parts: &Parts) -> usize {
        let anchor = self.nodes().min_by_key(|node| node.kind == Kind::Spawn);
        let anchor = anchor.filter(|node| node.kind != Kind::Spawn || self.player.is_none());
        let candidates = match anchor.map(|node| node.tile).or(self.player) {
            Some(tile) => parts.round(tile).to_vec(),
            None => (0..parts.room.len()).collect(),
        };
        candidates.into_iter().max_by_key(|&part| parts.room[part]).expect("a board has corners")
    }

    /// The home ground with some crossings added, or a refusal that names a pin outside it.
    pub(super) fn home<'a>(&self, parts: &Parts<'a>, added: &[Tile]) -> Result<Home<'a>> {
        const CUT_OFF: &str = "is outside the home ground: creeks cut it off from the rest, with no crossing";
        let ground = parts.ground;
        let home = Home::new(parts, self.start(parts), self.crossings(added));
        if let Some(player) = self.player.filter(|&player| home.footing(player).is_none()) {
            refuse!("the player's tile {player} {CUT_OFF}");
        }
        if let Some(node) = self.staying().find(|node| home.footing(node.tile).is_none()) {
            refuse!("{node} {CUT_OFF}");
        }
        for &side in &self.trails {
            if ground.side_minutes(side).is_none() {
                refuse!("the trail {side} is not on a playable tile");
            }
            if home.side_ms(side_index(ground, side)).is_none() {
                refuse!("the trail {side} crosses a creek where there is no crossing");
            }
            if !home.has_corner(corner_index(ground, side.corners()[0])) {
                refuse!("the trail {side} {CUT_OFF}");
            }
        }
        Ok(home)
    }
}

fn check_playable(ground: &Ground, what: &str, tile: Tile) -> Result<()> {
    let grid = ground.grid();
    if !grid.is_playable(tile) {
        refuse!(
            "{what} {tile} is not playable: Q must be 0 to {}, and R + floor(Q / 2) must be 0 to {}",
            grid.columns - 1,
            grid.rows - 1
        );
    }
    Ok(())
}

/// Refuses too many nodes, a node on the wrong sort of tile, a repeated id and a second spawn.
fn check_nodes(ground: &Ground, nodes: &[Node]) -> Result<()> {
    let count = |kinds: &[Kind]| nodes.iter().filter(|node| kinds.contains(&node.kind)).count();
    let with_spawn = 1 + count(&[Kind::Bench, Kind::Poi]);
    for (what, count) in [("nodes", with_spawn), ("crossings", count(&[Kind::Crossing]))] {
        let most = knob(&format!("layout.{what}"))?.max;
        if count as f64 > most {
            refuse!("there are {count} {what}, but the limit is {most}");
        }
    }
    for (place, node) in nodes.iter().enumerate() {
        check_playable(ground, &format!("node {}'s tile", node.id), node.tile)?;
        match (node.kind, ground.creeks().get(node.tile)) {
            (Kind::Crossing, None) => refuse!("{node} is not on a creek"),
            (Kind::Poi | Kind::Bench, Some(_)) => refuse!("{node} is on a creek"),
            _ => {}
        }
        if node.key && node.kind != Kind::Poi {
            refuse!("{node} is a key location, which only a landmark can be");
        }
        for other in &nodes[..place] {
            if other.id == node.id {
                refuse!("{other} and {node} have the same id");
            }
            if other.kind == Kind::Spawn && node.kind == Kind::Spawn {
                refuse!("{other} and {node} are both the spawn");
            }
        }
    }
    Ok(())
}

fn check_spacing(nodes: &[Node]) -> Result<()> {
    let spaced: Vec<&Node> = nodes.iter().filter(|node| node.kind != Kind::Spawn).collect();
    for (place, node) in spaced.iter().enumerate() {
        if let Some(other) =
            spaced[..place].iter().find(|other| other.tile.distance(node.tile) < NODE_SPACING)
        {
            refuse!("{other} and {node} are less than {NODE_SPACING} hexes apart");
        }
    }
    Ok(())
}
