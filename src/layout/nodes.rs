//! The nodes of a layout: those that stay, those that move and those that are new.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::home::Home;
use super::placer::Placer;
use super::{Kind, NODE_SPACING, Node, Pins, moves};
use crate::error::{Result, refuse};
use crate::hex::Tile;
use crate::random::Stream;

/// The nodes of one layout, by rising id.
pub(super) struct Placement {
    pub nodes: Vec<Node>,
    /// Whether every movable node moved 2 to 4 hexes.
    pub all_moved: bool,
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
    let mut nodes = match scatter(placer.clone(), &new) {
        Some(nodes) => nodes,
        None => pack(placer, new, stream)?,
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

/// Adds nodes far from each other, one at least beyond each crossing, unless they run out of room.
fn scatter(mut placer: Placer, new: &[Node]) -> Option<Vec<Node>> {
    for (placed, &node) in new.iter().enumerate() {
        // Parts mostly fill by themselves, so they are seen to only by the last few nodes.
        let empty = placer.empty_parts();
        let needy =
            empty.iter().filter(|_| node.kind != Kind::Spawn && new.len() - placed <= empty.len() + 2);
        let tiles = needy.map(|&(part, _)| placer.free_in(part)).find(|tiles| !tiles.is_empty());
        let tile = placer.best(node.kind, tiles.as_deref(), &[])?;
        placer.add(Node { tile, ..node });
    }
    Some(placer.nodes)
}

/// Adds nodes as tightly as row order packs them, or refuses with the number that fit.
fn pack(mut placer: Placer, mut new: Vec<Node>, stream: &mut Stream) -> Result<Vec<Node>> {
    let wanted = placer.home.ground.settings().layout.nodes as usize;
    new.shuffle(stream);
    for (placed, &node) in new.iter().enumerate() {
        let Some(tile) = placer.free_tiles().next() else {
            refuse!(
                "layout.nodes is {wanted}, but only {} fit {NODE_SPACING} hexes apart on the ground that \
                 trails can reach; lower it, or raise board.columns, board.rows or layout.crossings",
                wanted - (new.len() - placed)
            );
        };
        placer.add(Node { tile, ..node });
    }
    Ok(placer.nodes)
}
