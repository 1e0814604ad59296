//! Nodes and trails: all that a regeneration changes. [`layout`] is one pure function of the ground,
//! the [`Pins`] and a seed; the first layout is the case with nothing pinned.
//!
//! Nobody is stranded, by construction: nodes stand only on the home ground, the corners that can be
//! reached from spawn, and the connection pass joins whatever the other passes leave apart.

mod banks;
mod check;
mod crossings;
mod home;
mod loops;
mod moves;
mod network;
mod nodes;
mod pads;
mod pins;
mod placer;
mod router;
mod search;
mod spanner;
mod teases;
mod trails;
mod types;
mod walks;

pub use pins::{Pins, Regeneration};
pub use types::{Bearing, Kind, Layout, Node, Pass, Rule, Tease, Trail};
pub use walks::{Minutes, Stats, Travel, Walk, Walks};

use crate::error::Result;
use crate::ground::Ground;
use crate::hex::Tile;
use crate::random::{self, Stream};
use home::{Home, Parts};
use trails::Draft;

/// The least distance between two nodes, in hexes. Only a regenerated spawn may stand nearer.
pub const NODE_SPACING: u32 = 3;

/// How many placements of the nodes are tried before a lesser rule gives way.
const PLACEMENTS: u32 = 3;

/// Lays nodes and trails on some ground, by the `layout` and `woodland` knobs of its settings.
///
/// It refuses pins that contradict each other or the ground, and more nodes than fit.
pub fn layout(ground: &Ground, pins: &Pins, seed: u64) -> Result<Layout> {
    pins.check(ground)?;
    let parts = Parts::new(ground);
    let mut stream = random::stream(seed, "layout");
    let mut added = if pins.player.is_none() { crossings::choose(&parts, pins) } else { Vec::new() };
    loop {
        let home = pins.home(&parts, &added)?;
        let draft = best_draft(&home, pins, &added, &mut stream)?;
        // The last to be chosen goes first, since others may lie beyond an earlier one.
        match added.iter().rposition(|tile| draft.invalid_crossings.contains(tile)) {
            Some(invalid) => added.remove(invalid),
            None => return Ok(draft.layout),
        };
        added = crossings::still_reached(&parts, pins, added);
    }
}

/// The first placement in which no rule gives way, or else the one that keeps the higher rules.
fn best_draft(home: &Home, pins: &Pins, crossings: &[Tile], stream: &mut Stream) -> Result<Draft> {
    let mut place = || nodes::place(home, pins, crossings, stream);
    let mut best = trails::lay(home, pins, place()?);
    for _ in 1..PLACEMENTS {
        let Some(&highest) = best.layout.gave_way.first() else { break };
        let placement = place()?;
        // Trails are most of the work, and cannot mend a move.
        if !placement.all_moved && highest >= Rule::Move {
            continue;
        }
        let next = trails::lay(home, pins, placement);
        if next.merit() > best.merit() {
            best = next;
        }
    }
    Ok(best)
}
