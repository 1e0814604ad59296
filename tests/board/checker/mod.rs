//! Holds a board to every rule. It reads the board's plain data and shares no logic with the generator:
//! its hexes, heights, pace, sight and searches are its own.

mod geometry;
mod sight;

use std::collections::{BTreeMap, BTreeSet};

use quell::hex::Tile;
use quell::layout::{Kind, Node, Regeneration, Rule};
use quell::pipeline::board::Board;

use geometry::{Corner, Hex, Side, Terrain, corners, distance, ends, side, sides};

/// What is wrong with a board.
pub type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($fault:tt)*) => {
        $holds.then_some(()).ok_or_else(|| format!($($fault)*))?
    };
}

pub fn hex(tile: Tile) -> Hex {
    (tile.q, tile.r)
}

fn trail_sides(board: &Board) -> Vec<Side> {
    board.layout.trails.iter().map(|trail| trail.side.tiles()).map(|[a, b]| side(hex(a), hex(b))).collect()
}

type Graph = BTreeMap<Corner, Vec<Corner>>;

fn graph(sides: impl IntoIterator<Item = Side>) -> Graph {
    let mut graph = Graph::new();
    for [a, b] in sides.into_iter().map(ends) {
        graph.entry(a).or_default().push(b);
        graph.entry(b).or_default().push(a);
    }
    graph
}

/// The corners reached from some others, going on only from those that `onward` allows.
fn flood(graph: &Graph, from: &[Corner], onward: impl Fn(Corner) -> bool) -> BTreeSet<Corner> {
    let mut seen: BTreeSet<Corner> = from.iter().copied().collect();
    let mut stack = from.to_vec();
    while let Some(corner) = stack.pop() {
        for &next in graph.get(&corner).into_iter().flatten() {
            if seen.insert(next) && onward(next) {
                stack.push(next);
            }
        }
    }
    seen
}

/// A board, taken apart.
pub struct Checker<'a> {
    board: &'a Board,
    pub terrain: Terrain<'a>,
    closed: BTreeSet<Side>,
    trails: Vec<Side>,
    pub home: BTreeSet<Corner>,
    pads: BTreeMap<u32, Vec<Corner>>,
    pad_sides: BTreeSet<Side>,
    network: Graph,
}

impl<'a> Checker<'a> {
    pub fn new(board: &'a Board) -> Self {
        let terrain = Terrain::new(board);
        let creeks = board.ground.creeks().all().iter();
        let closed: BTreeSet<Side> =
            creeks.filter_map(|c| Some(side(hex(c.tile), hex(c.downstream?)))).collect();
        let nodes = &board.layout.nodes;
        let crossings = nodes.iter().filter(|node| node.kind == Kind::Crossing);
        let forded: BTreeSet<Side> = crossings.flat_map(|node| sides(hex(node.tile))).collect();
        let all: BTreeSet<Side> = terrain.playable().flat_map(sides).collect();
        let country = graph(all.into_iter().filter(|side| !closed.contains(side) || forded.contains(side)));
        let settled = nodes.iter().find(|node| node.kind != Kind::Spawn).expect("there are two nodes");
        let mut checker = Self {
            board,
            terrain,
            closed,
            trails: trail_sides(board),
            home: flood(&country, &corners(hex(settled.tile)), |_| true),
            pads: BTreeMap::new(),
            pad_sides: forded,
            network: Graph::new(),
        };
        nodes.iter().for_each(|node| checker.add_pad(node));
        checker.network = graph(checker.trails.iter().chain(&checker.pad_sides).copied());
        checker
    }

    fn add_pad(&mut self, node: &Node) {
        let tile = hex(node.tile);
        let mut pad = corners(tile).to_vec();
        if node.kind == Kind::Spawn {
            // Of home banks with equally many corners, it is the one that the trails lead to.
            let trails = graph(self.trails.iter().copied());
            let others = self.board.layout.nodes.iter().filter(|other| other.id != node.id);
            let others: Vec<Corner> = others.flat_map(|other| corners(hex(other.tile))).collect();
            let served = |bank: &Vec<Corner>| {
                let dead_end = |corner| {
                    trails.get(corner).is_some_and(|ways| ways.len() == 1) && !others.contains(corner)
                };
                let all_trail =
                    sides(tile).iter().any(|s| self.trails.contains(s) && bank.contains(&ends(*s)[0]));
                let touched =
                    bank.iter().any(|corner| trails.contains_key(corner) || others.contains(corner));
                (bank.iter().any(dead_end), !all_trail, touched)
            };
            let banks = self.banks(tile).into_iter().filter(|bank| self.home.contains(&bank[0]));
            pad = banks.max_by_key(|bank| (bank.len(), served(bank))).unwrap_or_default();
        }
        let own = sides(tile)
            .into_iter()
            .filter(|side| !self.closed.contains(side) && pad.contains(&ends(*side)[0]));
        self.pad_sides.extend(own.collect::<Vec<_>>());
        self.pads.insert(node.id, pad);
    }

    fn banks(&self, tile: Hex) -> Vec<Vec<Corner>> {
        let ring = graph(sides(tile).into_iter().filter(|side| !self.closed.contains(side)));
        let banks: BTreeSet<_> =
            corners(tile).into_iter().map(|corner| flood(&ring, &[corner], |_| true)).collect();
        banks.into_iter().map(Vec::from_iter).collect()
    }

    /// Whether a player can be on a tile.
    pub fn is_home(&self, tile: Hex) -> bool {
        self.terrain.is_playable(tile) && corners(tile).iter().any(|corner| self.home.contains(corner))
    }

    fn owners(&self, corner: Corner) -> impl Iterator<Item = u32> {
        self.pads.iter().filter(move |(_, pad)| pad.contains(&corner)).map(|(&id, _)| id)
    }

    /// Minutes along the network from one node to each that can be reached.
    pub fn minutes_from(&self, id: u32) -> BTreeMap<u32, f64> {
        let mut settled: BTreeMap<Corner, f64> = BTreeMap::new();
        let mut open: Vec<(f64, Corner)> = self.pads[&id].iter().map(|&corner| (0.0, corner)).collect();
        while let Some(next) = (0..open.len()).min_by(|&a, &b| open[a].0.total_cmp(&open[b].0)) {
            let (minutes, corner) = open.swap_remove(next);
            if settled.contains_key(&corner) {
                continue;
            }
            settled.insert(corner, minutes);
            let onward =
                self.network.get(&corner).into_iter().flatten().filter(|to| !settled.contains_key(to));
            open.extend(onward.map(|&to| (minutes + self.terrain.side_minutes([corner, to]), to)));
        }
        let nearest =
            |pad: &Vec<Corner>| pad.iter().filter_map(|corner| settled.get(corner).copied()).reduce(f64::min);
        self.pads.iter().filter_map(|(&id, pad)| Some((id, nearest(pad)?))).collect()
    }

    pub fn spawn(&self) -> &Node {
        self.board.layout.nodes.iter().find(|node| node.kind == Kind::Spawn).expect("there is a spawn")
    }

    /// The time to walk each trail once.
    pub fn walk_all_minutes(&self) -> f64 {
        self.trails.iter().map(|&side| self.terrain.side_minutes(ends(side))).sum()
    }

    /// Every rule that holds on every board.
    pub fn check(&self) -> Verdict {
        self.check_nodes()?;
        self.check_trails()?;
        self.check_teases()?;
        let gave_way = |rule| self.board.layout.gave_way.contains(&rule);
        require!(self.has_loop() != gave_way(Rule::Loop), "gave_way is wrong about the loop");
        let crossings = self.board.layout.nodes.iter().filter(|node| node.kind == Kind::Crossing);
        let invalid = crossings.into_iter().find(|node| !self.leads_to_two_nodes(node));
        require!(
            invalid.is_some() == gave_way(Rule::Crossings),
            "gave_way is wrong about crossings: {invalid:?}"
        );
        require!(self.board.count > 0 || invalid.is_none(), "a first layout kept the invalid {invalid:?}");
        Ok(())
    }

    fn check_nodes(&self) -> Verdict {
        let (nodes, knobs) = (&self.board.layout.nodes, &self.board.settings().layout);
        let count = |kind| nodes.iter().filter(|node| node.kind == kind).count() as u32;
        require!(count(Kind::Spawn) == 1, "there are {} spawns", count(Kind::Spawn));
        require!(count(Kind::Crossing) <= knobs.crossings, "there are too many crossings");
        require!(nodes.len() as u32 - count(Kind::Crossing) == knobs.nodes, "the count of nodes is wrong");
        require!(self.pads.len() == nodes.len(), "an id is repeated");
        let reached = self.minutes_from(self.spawn().id);
        let free = |node: &Node| node.kind == Kind::Spawn && self.board.count > 0;
        for node in nodes {
            require!(self.is_home(hex(node.tile)), "{node} is off the home ground");
            require!(reached.contains_key(&node.id), "{node} cannot be reached");
            let on_creek = self.board.ground.creeks().all().iter().any(|creek| creek.tile == node.tile);
            require!(
                free(node) || on_creek == (node.kind == Kind::Crossing),
                "{node} is on the wrong ground"
            );
            for other in nodes.iter().filter(|other| other.id < node.id && !free(other) && !free(node)) {
                require!(distance(hex(node.tile), hex(other.tile)) >= 3, "{node} is too near {other}");
            }
        }
        Ok(())
    }

    fn check_trails(&self) -> Verdict {
        require!(
            self.trails.iter().collect::<BTreeSet<_>>().len() == self.trails.len(),
            "a trail is repeated"
        );
        let reached = flood(&self.network, &self.pads[&self.spawn().id], |_| true);
        for side in &self.trails {
            require!(side.iter().any(|&tile| self.terrain.is_playable(tile)), "{side:?} is in the margin");
            require!(!self.closed.contains(side), "{side:?} crosses a creek");
            require!(!self.pad_sides.contains(side), "{side:?} is a pad's own side");
            for end in ends(*side) {
                require!(
                    self.network[&end].len() > 1 || self.owners(end).count() > 0,
                    "{side:?} is a dead end"
                );
                require!(reached.contains(&end), "{side:?} cannot be reached");
            }
        }
        Ok(())
    }

    fn check_teases(&self) -> Verdict {
        let (layout, knobs) = (&self.board.layout, &self.board.settings().layout);
        let short = layout.teases.len() < knobs.teases as usize;
        require!(short == layout.gave_way.contains(&Rule::Teases), "gave_way is wrong about teases");
        let from_spawn = self.minutes_from(self.spawn().id);
        for tease in &layout.teases {
            let node = |id| layout.nodes.iter().find(|node| node.id == id).ok_or("a tease's node is missing");
            let (viewer, target) = (node(tease.viewer)?, node(tease.target)?);
            let [from, to] = [viewer, target].map(|node| self.terrain.centre(hex(node.tile)));
            let drop_m = self.terrain.height_m(from) - self.terrain.height_m(to);
            let ratio = self.minutes_from(viewer.id)[&target.id] / geometry::minutes(from.distance(to), 0.0);
            require!(target.kind == Kind::Poi, "{tease:?} shows no landmark");
            require!(
                (3..=6).contains(&distance(hex(viewer.tile), hex(target.tile))),
                "{tease:?} is out of range"
            );
            require!(drop_m >= knobs.tease_drop_m - 1e-6, "{tease:?} drops {drop_m} m");
            require!(
                (knobs.tease_ratio..=knobs.tease_ratio_cap).contains(&ratio),
                "{tease:?} has the ratio {ratio}"
            );
            require!(
                from_spawn[&viewer.id] < from_spawn[&target.id] + 1e-3,
                "{tease:?} is reached target first"
            );
            sight::check(self.board, &self.terrain, [from, to], target.key, tease.vista)
                .map_err(|fault| format!("{tease:?} {fault}"))?;
        }
        Ok(())
    }

    /// Whether the ends of some side of trail are also joined another way.
    fn has_loop(&self) -> bool {
        self.trails.iter().rev().any(|&side| {
            let [a, b] = ends(side);
            let others: Vec<Corner> = self.network[&a].iter().copied().filter(|&next| next != b).collect();
            flood(&self.network, &others, |corner| corner != a).contains(&b)
        })
    }

    fn leads_to_two_nodes(&self, crossing: &Node) -> bool {
        let trails = graph(self.trails.iter().copied());
        let leads = |bank: Vec<Corner>| -> BTreeSet<u32> {
            let reached = flood(&trails, &bank, |corner| self.owners(corner).count() == 0);
            reached
                .into_iter()
                .flat_map(|corner| self.owners(corner))
                .filter(|&id| id != crossing.id)
                .collect()
        };
        let leads: Vec<_> = self.banks(hex(crossing.tile)).into_iter().map(leads).collect();
        leads.iter().filter(|nodes| !nodes.is_empty()).count() >= 2
            && leads.iter().flatten().collect::<BTreeSet<_>>().len() >= 2
    }

    /// The rules that tie a board to the one before it.
    pub fn check_follows(&self, before: &Board, player: Tile, kind: Regeneration) -> Verdict {
        let (board, radius) = (self.board, before.settings().layout.pin_radius as i32);
        require!(board.ground == before.ground, "the ground changed");
        require!(board.count == before.count + 1, "the count is wrong");
        require!(board.layout.nodes.len() == before.layout.nodes.len(), "nodes came or went");
        let near = |tile: Hex| kind == Regeneration::Partial && distance(tile, hex(player)) <= radius;
        let mut all_moved = true;
        for (old, new) in before.layout.nodes.iter().zip(&board.layout.nodes) {
            require!((old.id, old.kind, old.key) == (new.id, new.kind, new.key), "{old} became {new}");
            let hexes = distance(hex(old.tile), hex(new.tile));
            if old.kind == Kind::Spawn {
                require!(new.tile == player, "the spawn is not at the player");
            } else if old.kind == Kind::Crossing || old.tile == player || near(hex(old.tile)) {
                require!(hexes == 0, "the pinned {old} moved");
            } else {
                all_moved &= (2..=4).contains(&hexes);
            }
        }
        require!(all_moved != board.layout.gave_way.contains(&Rule::Move), "gave_way is wrong about moves");
        let pinned = trail_sides(before).into_iter().filter(|side| side.iter().any(|&tile| near(tile)));
        let kept =
            pinned.into_iter().all(|side| self.trails.contains(&side) || self.pad_sides.contains(&side));
        require!(
            kept != board.layout.gave_way.contains(&Rule::Pins),
            "gave_way is wrong about pinned trails"
        );
        Ok(())
    }
}
