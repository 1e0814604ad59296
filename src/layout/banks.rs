//! Trails from both banks of a crossing, and whether it leads anywhere.

use super::home::banks;
use super::network::Network;
use super::pads::Pads;
use super::router::{Need, Router, Wish};
use super::search::Route;
use super::{Kind, Pass};
use crate::hex::Tile;

/// The crossings among some pads.
fn crossings<'a>(pads: &'a Pads) -> impl Iterator<Item = usize> + 'a {
    (0..pads.nodes.len()).filter(|&node| pads.nodes[node].kind == Kind::Crossing)
}

/// The first nodes that trails lead to from some corners, without passing over a crossing's pad.
fn leads(network: &Network, pads: &Pads, crossing: usize, from: &[usize]) -> Vec<usize> {
    let mut seen = from.to_vec();
    let mut nodes = Vec::new();
    let mut next = 0;
    while let Some(&corner) = seen.get(next) {
        nodes.extend(pads.at(corner).filter(|&node| node != crossing));
        if !pads.has(corner) || (next < from.len() && pads.owns(crossing, corner)) {
            for link in network.trails_from(pads, corner) {
                if !seen.contains(&(link.to as usize)) {
                    seen.push(link.to as usize);
                }
            }
        }
        next += 1;
    }
    nodes
}

/// Whether one can go from a node in the first list to a different node in the second.
fn differ(one: &[usize], other: &[usize]) -> bool {
    one.iter().any(|a| other.iter().any(|b| a != b))
}

/// Whether two banks of a crossing lead to two different nodes.
fn is_valid(network: &Network, pads: &Pads, crossing: usize) -> bool {
    let banks = banks(pads.ground, pads.nodes[crossing].tile);
    let leads: Vec<_> = banks.iter().map(|bank| leads(network, pads, crossing, bank)).collect();
    (0..leads.len()).any(|bank| leads[..bank].iter().any(|other| differ(&leads[bank], other)))
}

/// The crossings that do not lead to two different nodes.
pub(super) fn invalid(network: &Network, pads: &Pads) -> Vec<Tile> {
    let invalid = crossings(pads).filter(|&crossing| !is_valid(network, pads, crossing));
    invalid.map(|crossing| pads.nodes[crossing].tile).collect()
}

/// Gives each bank of each crossing a trail, and one more where both lead to the same node.
pub(super) fn lay(router: &mut Router) {
    let pads = router.pads;
    for crossing in crossings(pads) {
        let banks = banks(pads.ground, pads.nodes[crossing].tile);
        let leads_on = |network: &Network, route: &Route| {
            if pads.owns(crossing, route.end) {
                Vec::new()
            } else {
                leads(network, pads, crossing, &[route.end])
            }
        };
        for bank in &banks {
            if leads(&router.network, pads, crossing, bank).is_empty() {
                let anywhere = |network: &Network, route: &Route| !leads_on(network, route).is_empty();
                router.extend(&Wish::new(bank), Pass::Bank, Need::Required, anywhere);
            }
        }
        for (bank, opposite) in banks.iter().zip(banks.iter().cycle().skip(1)) {
            if !is_valid(&router.network, pads, crossing) {
                let beyond = leads(&router.network, pads, crossing, opposite);
                let elsewhere = |network: &Network, route: &Route| differ(&leads_on(network, route), &beyond);
                router.extend(&Wish::new(bank), Pass::Bank, Need::Required, elsewhere);
            }
        }
    }
}
