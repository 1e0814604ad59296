//! Which pairs of nodes could be teases, and which of them a network holds.

use super::network::Network;
use super::pads::Pads;
use super::search::Search;
use super::{Kind, Node, Tease};
use crate::ground::{Ground, LONGEST_MS, SIGHT_HEXES, Sight, walk_ms};
use crate::hex::Tile;

/// The least distance from a viewer to its target.
pub(super) const NEAREST_HEXES: u32 = 3;

/// Ranking stops rewarding drops beyond this.
const BEST_DROP_M: f64 = 24.0;

/// How a target is seen. The greater is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum View {
    /// Only if a vista is cut.
    Vista,
    /// Through or over the trees as they stand.
    Natural,
}

/// A viewer and a target that are a tease if the trails keep them apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Prospect {
    pub viewer: usize,
    pub target: usize,
    pub view: View,
    /// The shortest walk between their pads that is a tease.
    pub shortest_ms: u64,
    longest_ms: u64,
}

fn drop_m(ground: &Ground, viewer: Tile, target: Tile) -> f64 {
    ground.tile_height_m(viewer) - ground.tile_height_m(target)
}

/// Whether one tile is far enough below another for a tease.
pub(super) fn drops(ground: &Ground, viewer: Tile, target: Tile) -> bool {
    drop_m(ground, viewer, target) >= ground.settings().layout.tease_drop_m
}

/// How one node sees another, if it can.
pub(super) fn view(ground: &Ground, viewer: &Node, target: &Node) -> Option<View> {
    let sees = |sight: Sight| sight.sees_tile(viewer.tile, target.tile, target.tall_m(ground));
    if sees(Sight::new(ground, Vec::new())) {
        return Some(View::Natural);
    }
    (ground.settings().woodland.vistas && sees(Sight::open(ground))).then_some(View::Vista)
}

/// Every prospect: the natural ones first, and then by drop.
pub(super) fn prospects(pads: &Pads) -> Vec<Prospect> {
    let (ground, knobs) = (pads.ground, &pads.ground.settings().layout);
    let mut ranked = Vec::new();
    for (target, to) in pads.nodes.iter().enumerate().filter(|(_, node)| node.kind == Kind::Poi) {
        for (viewer, from) in pads.nodes.iter().enumerate() {
            if (NEAREST_HEXES..=SIGHT_HEXES).contains(&from.tile.distance(to.tile))
                && drops(ground, from.tile, to.tile)
                && let Some(view) = view(ground, from, to)
            {
                let straight_ms =
                    f64::from(walk_ms(ground.centre(from.tile).distance(ground.centre(to.tile)), 0.0));
                // Side times are rounded to milliseconds, so the ratio is kept with a little to spare.
                let shortest_ms = (straight_ms * knobs.tease_ratio * 1.001) as u64;
                let longest_ms = ((straight_ms * knobs.tease_ratio_cap * 0.999) as u64).min(LONGEST_MS - 1);
                let prospect = Prospect { viewer, target, view, shortest_ms, longest_ms };
                ranked.push((prospect, drop_m(ground, from.tile, to.tile).min(BEST_DROP_M)));
            }
        }
    }
    ranked.sort_by(|(a, a_m), (b, b_m)| b.view.cmp(&a.view).then(b_m.total_cmp(a_m)));
    ranked.into_iter().map(|(prospect, _)| prospect).collect()
}

impl Prospect {
    /// Whether the viewer is reached first, given the times from spawn. A time that may hold a cliff's
    /// capped one is too low, so it proves nothing.
    pub fn viewer_first(&self, pads: &Pads, from_spawn: &Search) -> bool {
        from_spawn.least(&pads.corners[self.viewer])
            < from_spawn.least(&pads.corners[self.target]).min(LONGEST_MS)
    }

    /// The walk between its pads, unless that is too long for a tease or there is none yet.
    pub fn walk_ms(&self, pads: &Pads, network: &Network, search: &mut Search) -> Option<u64> {
        network.walk_ms(pads, search, [self.viewer, self.target], self.longest_ms)
    }

    /// Whether it is a tease on a finished network.
    pub fn holds(&self, pads: &Pads, network: &Network, from_spawn: &Search, search: &mut Search) -> bool {
        self.viewer_first(pads, from_spawn)
            && self.walk_ms(pads, network, search).is_some_and(|ms| ms >= self.shortest_ms)
    }

    pub fn tease(&self, pads: &Pads) -> Tease {
        let [viewer, target] = [self.viewer, self.target].map(|node| pads.nodes[node].id);
        Tease { viewer, target, vista: self.view == View::Vista }
    }
}

/// The first prospects that pass a test, each with a target of its own, up to `layout.teases`.
pub(super) fn pick(
    pads: &Pads,
    prospects: &[Prospect],
    mut test: impl FnMut(&Prospect) -> bool,
) -> Vec<Prospect> {
    let mut picked: Vec<Prospect> = Vec::new();
    for prospect in prospects {
        if picked.len() < pads.ground.settings().layout.teases as usize
            && picked.iter().all(|other| other.target != prospect.target)
            && test(prospect)
        {
            picked.push(*prospect);
        }
    }
    picked
}
