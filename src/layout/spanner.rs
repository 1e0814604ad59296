//! The greedy spanner, and the connection pass that follows it.

use super::Pass;
use super::home::Home;
use super::pads::Pads;
use super::router::{Need, Router, Wish};
use super::search::{Route, Search, UNREACHED};

/// Up to this many nodes, which a default board is within, every pair is looked at.
const FEW_NODES: usize = 16;

/// Beyond that a node is paired with this many of its nearest, which keeps the work in step with the
/// nodes. Far pairs are served by the trails between near ones.
const PARTNERS: usize = 8;

/// Two nodes, and the time between them across country.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    country_ms: u64,
    nodes: [usize; 2],
}

/// Near pairs of nodes, by rising time.
pub(super) fn pairs(home: &Home, pads: &Pads) -> Vec<Pair> {
    let mut search = Search::new(pads.lattice);
    let mut pairs = Vec::new();
    let few = pads.nodes.len() <= FEW_NODES;
    let wanted = if few { pads.nodes.len() } else { PARTNERS + 1 };
    for (from, corners) in pads.corners.iter().enumerate() {
        // Where every pair is wanted, each is searched for from one end only.
        let mut found: Vec<usize> = if few { (0..=from).collect() } else { vec![from] };
        search.start(corners);
        while found.len() < wanted
            && let Some((corner, country_ms)) = search.next(|_, _| true, |side| home.side_ms(side))
        {
            for to in pads.at(corner) {
                if !found.contains(&to) {
                    found.push(to);
                    pairs.push(Pair { country_ms, nodes: [from.min(to), from.max(to)] });
                }
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Routes a trail between each pair whose walk is over `layout.stretch` times its way across country.
pub(super) fn span(router: &mut Router, pairs: &[Pair]) {
    let pads = router.pads;
    let stretch = pads.ground.settings().layout.stretch;
    let mut search = Search::new(pads.lattice);
    // Walks only shorten, so one that a search has once found short enough needs no second look. Each
    // search therefore goes as far as any of its node's pairs will ask.
    let limit_ms = |pair: &Pair| (pair.country_ms as f64 * stretch) as u64;
    let mut reach_ms = vec![0; pads.nodes.len()];
    pairs.iter().for_each(|pair| reach_ms[pair.nodes[0]] = limit_ms(pair));
    let mut known_ms = vec![Vec::new(); pads.nodes.len()];
    let known = |known_ms: &[Vec<(usize, u64)>], [a, b]: [usize; 2], limit_ms: u64| {
        known_ms[a].iter().any(|&(to, ms)| to == b && ms <= limit_ms)
    };
    for pair in pairs {
        let ([a, b], limit_ms) = (pair.nodes, limit_ms(pair));
        if known(&known_ms, [a, b], limit_ms) || known(&known_ms, [b, a], limit_ms) {
            continue;
        }
        known_ms[a].clear();
        search.start(&pads.corners[a]);
        let side_ms = |side: usize| router.network.side_ms(pads, side);
        while let Some((corner, ms)) = search.next(|_, ms| ms < reach_ms[a], side_ms) {
            known_ms[a].extend(pads.at(corner).map(|to| (to, ms)));
        }
        if !known(&known_ms, [a, b], limit_ms)
            && let Some(route) = router.route([a, b])
        {
            router.lay(&route, Pass::Spanner, Need::Optional);
        }
    }
}

/// Joins every pad and trail to the spawn's network. All lie on the home ground, so a way exists.
pub(super) fn connect(router: &mut Router) {
    let pads = router.pads;
    let mut search = Search::new(pads.lattice);
    let pad_corners = pads.corners.iter().map(|corners| corners[0]);
    for corner in pad_corners.chain(router.network.trail_corners(pads)) {
        while !router.reaches(corner) {
            search.start(&[corner]);
            let settled =
                std::iter::from_fn(|| search.next(|_, _| true, |side| router.network.side_ms(pads, side)));
            let island: Vec<usize> = settled.map(|(corner, _)| corner).collect();
            let elsewhere = |_: &_, route: &Route| search.cost(route.end) == UNREACHED;
            let joined = router.extend(&Wish::from(&island), Pass::Connection, Need::Required, elsewhere);
            assert!(joined, "the home ground is connected");
        }
    }
}
