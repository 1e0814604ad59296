//! Refusing a layout that [`layout`](super::layout) could not have made, such as one from an edited file.

use super::home::{Parts, side_index};
use super::network::Network;
use super::pads::Pads;
use super::search::{Search, UNREACHED};
use super::{Kind, Layout, Pins, Rule, Tease, Walks, banks, teases};
use crate::error::{Result, refuse};
use crate::ground::Ground;

impl<'a> Walks<'a> {
    /// Refuses a layout that does not suit the ground, has a dead end, or would strand a player.
    pub fn new(ground: &'a Ground, layout: &Layout) -> Result<Self> {
        if layout.nodes_of(Kind::Spawn).next().is_none() || layout.nodes.len() < 2 {
            refuse!("a layout needs a spawn and at least one other node");
        }
        if !layout.nodes.is_sorted_by_key(|node| node.id) {
            refuse!("the nodes are not in the order of their ids");
        }
        let trails = layout.trails.iter().map(|trail| trail.side).collect();
        let pins = Pins { fixed: layout.nodes.clone(), trails, ..Pins::default() };
        pins.check(ground)?;
        let home = pins.home(&Parts::new(ground), &[])?;
        let pads = Pads::new(&home, pins.fixed);
        let mut network = Network::new(&pads);
        for (count, trail) in layout.trails.iter().enumerate() {
            network.lay(side_index(ground, trail.side), trail.pass);
            if network.laid.len() == count {
                refuse!("the trail {} is listed twice, or is the side of a pad", trail.side);
            }
        }
        let walks = Self { home, pads, network };
        walks.check_joined()?;
        Ok(walks)
    }

    fn check_joined(&self) -> Result<()> {
        let Self { pads, network, .. } = self;
        let from_spawn = self.by_network_from_spawn();
        for (node, corners) in pads.nodes.iter().zip(&pads.corners) {
            if from_spawn.least(corners) == UNREACHED {
                refuse!("no trail leads from spawn to {node}");
            }
        }
        for corner in network.trail_corners(pads) {
            if network.is_dead_end(pads, corner) || from_spawn.cost(corner) == UNREACHED {
                let tile = pads.ground.grid().corner(corner).tiles()[0];
                refuse!("the trail beside tile {tile} leads nowhere");
            }
        }
        Ok(())
    }

    /// Refuses a layout whose `teases` or `gave_way` say what is not so.
    pub fn check_claims(&self, layout: &Layout) -> Result<()> {
        let Self { pads, network, .. } = self;
        let gave_way = |rule| layout.gave_way.contains(&rule);
        if !layout.gave_way.is_sorted_by(|a, b| a < b)
            || gave_way(Rule::Loop) == network.has_loop(pads)
            || gave_way(Rule::Crossings) == banks::invalid(network, pads).is_empty()
        {
            refuse!("gave_way does not match the nodes and trails");
        }
        self.check_teases(layout)
    }

    fn check_teases(&self, layout: &Layout) -> Result<()> {
        let Self { pads, network, .. } = self;
        let prospects = teases::prospects(pads);
        let (from_spawn, mut search) = (self.by_network_from_spawn(), Search::new(pads.lattice));
        for (place, tease @ &Tease { viewer, target, .. }) in layout.teases.iter().enumerate() {
            if layout.ends(tease).is_none() {
                refuse!("the tease from node {viewer} to node {target} names a node that is missing");
            }
            if layout.teases[..place].iter().any(|other| other.target == target) {
                refuse!("node {target} is listed as a tease twice");
            }
            let prospect = prospects.iter().find(|prospect| prospect.tease(pads) == *tease);
            if !prospect.is_some_and(|prospect| prospect.holds(pads, network, &from_spawn, &mut search)) {
                refuse!("node {target} is listed as a tease from node {viewer}, but is not one");
            }
        }
        Ok(())
    }
}
