//! Trails that close rings: from ports, out of spurs, and the one that keeps a network from being a tree.

use super::network::Network;
use super::pads::Pads;
use super::router::{Need, Router, Wish, sides_beside};
use super::search::{Route, Search};
use super::{Kind, Pass};

/// A new trail should end at least this many sides' walk from its start, or it makes a ring too small
/// to be worth walking.
const LEAST_DETOUR_SIDES: u64 = 10;

/// The old way to a new trail's end should also be this many times as long as it, or the two run side by side.
const LEAST_SAVING: f64 = 1.6;

/// The shortest old way that justifies a new trail of some sides.
fn detour_sides(new_sides: usize) -> u64 {
    LEAST_DETOUR_SIDES.max((new_sides as f64 * LEAST_SAVING) as u64)
}

/// Counts the sides from some corners along the network, as far as any rule here looks.
fn count_sides(search: &mut Search, router: &Router, from: &[usize]) {
    let reach = detour_sides(router.pads.ground.settings().layout.loop_sides as usize);
    search.start(from);
    search.spread(reach, |side| router.network.is_walkable(side).then_some(1));
}

/// Whether a route opens a new way, rather than doubling one that `sides` has counted.
fn opens_a_way(sides: &Search, route: &Route) -> bool {
    sides.cost(route.end) >= detour_sides(route.back.len())
}

/// Joins each open end of a pinned trail to the network, where any way leads on from it.
pub(super) fn join_ports(router: &mut Router) {
    let pads = router.pads;
    let mut sides = Search::new(pads.lattice);
    for port in router.network.trail_corners(pads) {
        if router.network.is_dead_end(pads, port) {
            let from = [port];
            count_sides(&mut sides, router, &from);
            let wish = Wish::new(&from);
            if !router.extend(&wish, Pass::Port, Need::Required, |_, route| opens_a_way(&sides, route)) {
                router.extend(&wish, Pass::Port, Need::Required, |_, _| true);
            }
        }
    }
}

/// The sides from a node to the first fork or pad, if only one trail leaves it.
fn spur(network: &Network, pads: &Pads, node: usize) -> Option<Vec<usize>> {
    let mut exits = pads.corners[node].iter().flat_map(|&corner| network.trails_from(pads, corner));
    let (Some(mut step), None) = (exits.next(), exits.next()) else { return None };
    let mut sides = vec![step.side as usize];
    while !pads.has(step.to as usize) {
        let mut onward = network.trails_from(pads, step.to as usize).filter(|link| link.side != step.side);
        let (Some(next), None) = (onward.next(), onward.next()) else { break };
        drop(onward);
        step = next;
        sides.push(step.side as usize);
    }
    Some(sides)
}

/// Gives each node at the end of a spur a second way out, where that is cheap and clear of the spur.
pub(super) fn open_spurs(router: &mut Router) {
    let pads = router.pads;
    let knobs = &pads.ground.settings().layout;
    let side_ms = |side: usize| u64::from(pads.lattice.side_ms[side]);
    let mut sides = Search::new(pads.lattice);
    // A crossing's second way out is its other bank, which has a pass of its own.
    for node in (0..pads.nodes.len()).filter(|&node| pads.nodes[node].kind != Kind::Crossing) {
        let Some(spur) = spur(&router.network, pads, node) else { continue };
        let limit_ms = (spur.iter().map(|&side| side_ms(side)).sum::<u64>() as f64 * knobs.loop_ratio) as u64;
        let barred: Vec<usize> = spur.iter().flat_map(|&side| sides_beside(pads, side)).collect();
        count_sides(&mut sides, router, &pads.corners[node]);
        let cheap = |_: &Network, route: &Route| {
            route.back.len() <= knobs.loop_sides as usize
                && route.back.iter().map(|step| side_ms(step.side as usize)).sum::<u64>() <= limit_ms
                && opens_a_way(&sides, route)
        };
        router.extend(
            &Wish { from: &pads.corners[node], barred: &barred, limit_ms },
            Pass::Loop,
            Need::Optional,
            cheap,
        );
    }
}

/// Adds the cheapest loop to a network that has none, whatever it costs.
pub(super) fn break_tree(router: &mut Router) {
    let pads = router.pads;
    if router.network.has_loop(pads) {
        return;
    }
    let mut sides = Search::new(pads.lattice);
    let worthwhile: fn(&Search, &Route) -> bool = opens_a_way;
    let off_the_pad: fn(&Search, &Route) -> bool = |sides, route| sides.cost(route.end) > 0;
    // A network too small for a worthwhile ring gets one clear of its trails, or else any at all.
    let beside: Vec<usize> =
        router.network.laid.iter().flat_map(|&(side, _)| sides_beside(pads, side)).collect();
    for (accept, barred) in [(worthwhile, &[][..]), (off_the_pad, &beside), (off_the_pad, &[])] {
        let mut routes: Vec<Route> = Vec::new();
        for corners in &pads.corners {
            count_sides(&mut sides, router, corners);
            let wish = Wish { barred, ..Wish::new(corners) };
            routes.extend(router.first_way(&wish, |_, route| accept(&sides, route)));
        }
        routes.sort_by_key(|route| route.cost);
        if let Some(cheapest) = routes.first() {
            if !routes.iter().any(|route| router.lay(route, Pass::NoTree, Need::Optional)) {
                router.lay(cheapest, Pass::NoTree, Need::Required);
            }
            return;
        }
    }
}
