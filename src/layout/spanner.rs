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

/// The routes that one run of the spanner offered. A run under other guards offers the same ones until
/// it first answers differently, so up to there it need not search.
#[derive(Default)]
pub(super) struct Offers {
    /// The trails that the run began with.
    before: Vec<(usize, Pass)>,
    list: Vec<Offer>,
}

struct Offer {
    /// Its place among the pairs.
    pair: usize,
    route: Route,
    taken: bool,
}

impl Offers {
    /// Makes the same offers to a router while they hold, and returns how many pairs that settles.
    fn repeat(&mut self, router: &mut Router) -> usize {
        if self.before != router.network.laid {
            *self = Self { before: router.network.laid.clone(), list: Vec::new() };
        }
        let differs = |offer: &Offer| router.lay(&offer.route, Pass::Spanner, Need::Optional) != offer.taken;
        if let Some(first) = self.list.iter().position(differs) {
            self.list.truncate(first + 1);
            self.list[first].taken ^= true;
        }
        self.list.last().map_or(0, |offer| offer.pair + 1)
    }
}

/// Routes a trail between each pair whose walk is over `layout.stretch` times its way across country.
pub(super) fn span(router: &mut Router, pairs: &[Pair], offers: &mut Offers) {
    let pads = router.pads;
    let stretch = pads.ground.settings().layout.stretch;
    let limit_ms = |pair: &Pair| (pair.country_ms as f64 * stretch) as u64;
    let mut pairs_of = vec![Vec::new(); pads.nodes.len()];
    pairs.iter().enumerate().for_each(|(place, pair)| pairs_of[pair.nodes[0]].push(place));
    // Walks only shorten, so a pair that is once found near enough needs no second look.
    let mut served = vec![false; pairs.len()];
    let mut search = Search::new(pads.lattice);
    for (place, pair) in pairs.iter().enumerate().skip(offers.repeat(router)) {
        if served[place] {
            continue;
        }
        // One search answers for all of a node's pairs to come, unless it shows that a trail is needed.
        let open = &mut pairs_of[pair.nodes[0]];
        open.retain(|&other| other >= place && !served[other]);
        search.start(&pads.corners[pair.nodes[0]]);
        while let Some(&last) = open.iter().rfind(|&&other| !served[other])
            && let Some((corner, ms)) = search.next(|_, _| true, |side| router.network.side_ms(pads, side))
            && ms <= limit_ms(if served[place] { &pairs[last] } else { pair })
        {
            for to in pads.at(corner) {
                if let Some(&other) = open.iter().find(|&&other| pairs[other].nodes[1] == to) {
                    served[other] |= ms <= limit_ms(&pairs[other]);
                }
            }
        }
        if !served[place]
            && let Some(route) = router.route(pair.nodes)
        {
            let taken = router.lay(&route, Pass::Spanner, Need::Optional);
            offers.list.push(Offer { pair: place, route, taken });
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
            let joined = router.extend(&Wish::new(&island), Pass::Connection, Need::Required, elsewhere);
            assert!(joined, "the home ground is connected");
        }
    }
}
