//! Running the trail passes over one placement of the nodes, again for each choice of teases.

use super::home::{Home, side_index};
use super::nodes::Placement;
use super::pads::Pads;
use super::router::Router;
use super::search::Search;
use super::spanner::{self, Offers, Pair};
use super::teases::{self, Prospect, View};
use super::{Layout, Pins, Rule, banks, loops};
use crate::hex::Tile;

/// How often the passes are run under guard before a placement makes do with the teases that it has.
const GUARDED_RUNS: u32 = 3;

/// A finished layout that a better one may yet replace.
pub(super) struct Draft {
    pub layout: Layout,
    pub invalid_crossings: Vec<Tile>,
}

impl Draft {
    /// Greater for a draft that keeps higher rules, then has more teases, then cuts fewer vistas.
    pub fn merit(&self) -> impl Ord + use<> {
        let Layout { gave_way, teases, .. } = &self.layout;
        let kept =
            [Rule::Pins, Rule::Crossings, Rule::Loop, Rule::Move].map(|rule| !gave_way.contains(&rule));
        (kept, teases.len(), teases.iter().filter(|tease| !tease.vista).count())
    }
}

/// Lays trails with no guard, to learn which node of each pair is reached first, and then under guard of
/// the best prospects. One that breaks all the same is struck off, and another takes its place.
pub(super) fn lay(home: &Home, pins: &Pins, placement: Placement) -> Draft {
    let pads = Pads::new(home, placement.nodes);
    let pairs = spanner::pairs(home, &pads);
    let bare = Router::new(home, &pads, pins.trails.iter().map(|&side| side_index(home.ground, side)));
    let mut search = Search::new(pads.lattice);
    let mut prospects = teases::prospects(&pads);
    prospects.retain(|prospect| {
        prospect.walk_ms(&pads, &bare.network, &mut search).is_none_or(|ms| ms >= prospect.shortest_ms)
    });

    let mut offers = Offers::default();
    let mut run = |guarded: &[Prospect]| {
        let mut router = bare.clone();
        guarded.iter().for_each(|&prospect| router.guard(prospect));
        run_passes(&mut router, &pairs, &mut offers);
        (finish(&mut router, &prospects, placement.all_moved), router)
    };
    let (mut best, unguarded) = run(&[]);
    let mut untried = prospects.clone();
    untried.sort_by_key(|prospect| !unguarded.viewer_first(prospect));
    for _ in 0..GUARDED_RUNS {
        let guarded = teases::pick(&pads, &untried, |_| true);
        let natural = guarded.iter().filter(|prospect| prospect.view == View::Natural).count();
        let held = &best.layout.teases;
        if (held.len(), held.iter().filter(|tease| !tease.vista).count()) >= (guarded.len(), natural) {
            break;
        }
        let (next, mut router) = run(&guarded);
        if next.merit() > best.merit() {
            best = next;
        }
        let Some(broken) = guarded.iter().rfind(|prospect| !router.holds(prospect)) else {
            break;
        };
        untried.retain(|prospect| prospect != broken);
    }
    best
}

fn run_passes(router: &mut Router, pairs: &[Pair], offers: &mut Offers) {
    loops::join_ports(router);
    spanner::span(router, pairs, offers);
    spanner::connect(router);
    loops::open_spurs(router);
    loops::break_tree(router);
    banks::lay(router);
}

/// Takes up the pinned trails that are still dead ends, and finds which rules the network keeps.
fn finish(router: &mut Router, prospects: &[Prospect], all_moved: bool) -> Draft {
    let pads = router.pads;
    let pins_kept = !router.network.prune(pads);
    let held = teases::pick(pads, prospects, |prospect| router.holds(prospect));
    let network = &router.network;
    let invalid_crossings = banks::invalid(network, pads);
    let rules = [
        (Rule::Pins, pins_kept),
        (Rule::Crossings, invalid_crossings.is_empty()),
        (Rule::Loop, network.has_loop(pads)),
        (Rule::Move, all_moved),
        (Rule::Teases, held.len() == pads.ground.settings().layout.teases as usize),
    ];
    let layout = Layout {
        nodes: pads.nodes.clone(),
        trails: network.trails(pads),
        teases: held.iter().map(|prospect| prospect.tease(pads)).collect(),
        gave_way: rules.into_iter().filter(|&(_, kept)| !kept).map(|(rule, _)| rule).collect(),
    };
    Draft { layout, invalid_crossings }
}
