//! Finding routes and laying them, each one guarded so that it breaks no tease.
//!
//! The guard keeps the walking times from spawn and from each viewer. A new trail only shortens them, so
//! they are updated from its corners outward, and the update is undone if the trail is refused.

use super::Pass;
use super::home::Home;
use super::network::Network;
use super::pads::Pads;
use super::search::{Route, Search, UNREACHED};
use super::teases::Prospect;

/// Route prices are times in these parts, so that the discount and the penalty stay whole numbers.
const PRICE_UNIT: f64 = 64.0;

/// How many ends a trail tries before it gives up, or before a tease gives way to it.
const ENDS_TRIED: usize = 48;

/// Whether a trail may be left unlaid for a tease's sake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Optional,
    Required,
}

/// A new trail from some corners to the first pad or trail that it meets.
pub(super) struct Wish<'w> {
    pub from: &'w [usize],
    /// Sides that it may not use.
    pub barred: &'w [usize],
    /// It is given up beyond this time, were it all beside other trails.
    pub limit_ms: u64,
}

impl<'w> Wish<'w> {
    pub fn new(from: &'w [usize]) -> Self {
        Self { from, barred: &[], limit_ms: UNREACHED }
    }
}

/// What each side costs a new route.
#[derive(Clone)]
struct Prices {
    /// 0 where the side cannot be walked.
    of_side: Vec<u64>,
    reuse: u64,
    alongside: u64,
}

#[derive(Clone)]
pub(super) struct Router<'a> {
    pub pads: &'a Pads<'a>,
    pub network: Network,
    prices: Prices,
    search: Search<'a>,
    from_spawn: Search<'a>,
    /// Each guarded tease, with the times from its viewer.
    guards: Vec<(Prospect, Search<'a>)>,
}

impl<'a> Router<'a> {
    /// A network of the pads and the pinned trails.
    pub fn new(home: &Home, pads: &'a Pads<'a>, pinned: impl Iterator<Item = usize>) -> Self {
        let knobs = &pads.ground.settings().layout;
        let open = |side: usize| home.side_ms(side).map_or(0, |ms| ms * PRICE_UNIT as u64);
        let prices = Prices {
            of_side: (0..pads.lattice.side_ms.len()).map(open).collect(),
            reuse: (knobs.reuse * PRICE_UNIT + 0.5) as u64,
            alongside: (knobs.alongside * PRICE_UNIT + 0.5) as u64,
        };
        let search = Search::new(pads.lattice);
        let mut router = Self {
            pads,
            network: Network::new(pads),
            prices,
            from_spawn: search.clone(),
            search,
            guards: Vec::new(),
        };
        pinned.for_each(|side| router.network.lay(side, Pass::Pinned));
        for &side in &pads.sides {
            router.prices.of_side[side] = router.prices.reuse * u64::from(pads.lattice.side_ms[side]);
        }
        router.reprice(0);
        router.from_spawn.start(&pads.corners[pads.spawn]);
        router.update_times();
        router
    }

    /// Guards a tease from now on.
    pub fn guard(&mut self, prospect: Prospect) {
        let mut from_viewer = Search::new(self.pads.lattice);
        from_viewer.start(&self.pads.corners[prospect.viewer]);
        self.guards.push((prospect, from_viewer));
        self.update_times();
    }

    /// Prices the trail sides after the first `count`, and the sides that share a tile with them.
    fn reprice(&mut self, count: usize) {
        let Self { pads, network, prices, .. } = self;
        for &(laid, _) in &network.laid[count..] {
            for side in sides_beside(pads, laid) {
                if prices.of_side[side] > 0 {
                    let factor = if network.is_walkable(side) { prices.reuse } else { prices.alongside };
                    prices.of_side[side] = factor * u64::from(pads.lattice.side_ms[side]);
                }
            }
        }
    }

    fn update_times(&mut self) {
        let side_ms = |side: usize| self.network.side_ms(self.pads, side);
        self.from_spawn.spread(UNREACHED, side_ms);
        for (prospect, from_viewer) in &mut self.guards {
            from_viewer.spread(prospect.shortest_ms, side_ms);
        }
    }

    /// How many guarded teases have too short a walk, or a target that is reached before their viewer.
    fn broken(&self) -> usize {
        let is_broken = |(prospect, from_viewer): &&(Prospect, Search)| {
            let target = &self.pads.corners[prospect.target];
            from_viewer.least(target) < prospect.shortest_ms
                || (self.reaches(target[0]) && !self.viewer_first(prospect))
        };
        self.guards.iter().filter(is_broken).count()
    }

    /// Whether a prospect's viewer is reached from spawn before its target.
    pub fn viewer_first(&self, prospect: &Prospect) -> bool {
        prospect.viewer_first(self.pads, &self.from_spawn)
    }

    /// Whether a prospect is a tease on the network as it stands.
    pub fn holds(&mut self, prospect: &Prospect) -> bool {
        prospect.holds(self.pads, &self.network, &self.from_spawn, &mut self.search)
    }

    /// Whether the network leads from spawn to a corner.
    pub fn reaches(&self, corner: usize) -> bool {
        self.from_spawn.cost(corner) != UNREACHED
    }

    fn times(&mut self) -> impl Iterator<Item = &mut Search<'a>> {
        self.guards.iter_mut().map(|(_, from_viewer)| from_viewer).chain([&mut self.from_spawn])
    }

    /// Lays a route, unless it is optional and breaks more teases than are broken already.
    pub fn lay(&mut self, route: &Route, pass: Pass, need: Need) -> bool {
        let (count, broken) = (self.network.laid.len(), self.broken());
        let marks: Vec<usize> = self.times().map(|times| times.mark()).collect();
        for step in &route.back {
            self.network.lay(step.side as usize, pass);
        }
        for times in self.times() {
            times.revisit(route.end);
            route.back.iter().for_each(|step| times.revisit(step.to as usize));
        }
        self.update_times();
        if need == Need::Optional && self.broken() > broken {
            self.network.keep_first(count);
            self.times().zip(marks).for_each(|(times, mark)| times.undo(mark));
            return false;
        }
        self.reprice(count);
        true
    }

    /// The cheapest route between two nodes, which may follow trails and pass other pads.
    pub fn route(&mut self, [from, to]: [usize; 2]) -> Option<Route> {
        self.search.start(&self.pads.corners[from]);
        let price = |side: usize| Some(self.prices.of_side[side]).filter(|&price| price > 0);
        let (end, _) = self.search.find(|corner| self.pads.owns(to, corner), price)?;
        Some(self.search.route(end))
    }

    /// The cheapest route for a wish that `accept` takes.
    pub fn first_way(&mut self, wish: &Wish, accept: impl FnMut(&Network, &Route) -> bool) -> Option<Route> {
        self.search.start(wish.from);
        self.next_way(wish, accept)
    }

    fn next_way(&mut self, wish: &Wish, mut accept: impl FnMut(&Network, &Route) -> bool) -> Option<Route> {
        let Self { pads, network, prices, search, .. } = self;
        let limit = wish.limit_ms.saturating_mul(prices.alongside);
        let is_end = |corner: usize, cost: u64| cost > 0 && network.touches(pads, corner);
        let price = |side: usize| {
            let wild = prices.of_side[side] > 0 && !network.is_walkable(side);
            (wild && !wish.barred.contains(&side)).then_some(prices.of_side[side])
        };
        while let Some((corner, cost)) =
            search.next(|corner, cost| cost < limit && !is_end(corner, cost), price)
        {
            if is_end(corner, cost)
                && let route = search.route(corner)
                && accept(network, &route)
            {
                return Some(route);
            }
        }
        None
    }

    /// Lays the cheapest accepted route for a wish that breaks no tease. Failing that, a required trail
    /// takes the cheapest accepted route of all.
    pub fn extend(
        &mut self,
        wish: &Wish,
        pass: Pass,
        need: Need,
        mut accept: impl FnMut(&Network, &Route) -> bool,
    ) -> bool {
        let Some(cheapest) = self.first_way(wish, &mut accept) else { return false };
        if self.lay(&cheapest, pass, Need::Optional) {
            return true;
        }
        for _ in 1..ENDS_TRIED {
            let Some(route) = self.next_way(wish, &mut accept) else { break };
            if self.lay(&route, pass, Need::Optional) {
                return true;
            }
        }
        need == Need::Required && self.lay(&cheapest, pass, need)
    }
}

/// The sides of the two tiles that a side separates.
pub(super) fn sides_beside(pads: &Pads, side: usize) -> impl Iterator<Item = usize> {
    let grid = pads.ground.grid();
    grid.side(side)
        .tiles()
        .into_iter()
        .flat_map(|tile| tile.sides())
        .filter_map(move |side| grid.side_index(side))
}
