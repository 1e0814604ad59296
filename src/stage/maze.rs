//! The maze: a corridor that swings across a lattice, and blind alleys that fill the rest of it.

use glam::{DVec2, IVec2, dvec2, ivec2};
use rand::RngExt;

use super::ObstacleKind;
use super::design::{Design, Maze};
use super::route::HALF_ROUTE;
use crate::random::Stream;

/// Route units between lanes, along and lateral.
const PITCH: DVec2 = dvec2(21.0, 20.0);

/// The furthest that a junction strays from the lattice, on each axis.
const JITTER: f64 = 2.0;

pub fn design(stream: &mut Stream, side: f64) -> Design {
    // The corridor crosses the straight line at each of three columns, and so never follows it.
    let mut row = |side: f64| side as i32 * stream.random_range(1..=2);
    let rows = [0, row(side), row(-side), 0];
    let mut path = vec![ivec2(-2, 0)];
    for column in -1..=1 {
        let (from, to) = (rows[(column + 1) as usize], rows[(column + 2) as usize]);
        path.extend((0..=(to - from).abs()).map(|step| ivec2(column, from + step * (to - from).signum())));
    }
    path.push(ivec2(2, 0));

    let mut place = |junction: IVec2| {
        let jitter = dvec2(stream.random_range(-JITTER..JITTER), stream.random_range(-JITTER..JITTER));
        (junction, junction.as_dvec2() * PITCH + jitter)
    };
    let mut joined: Vec<_> = path.iter().map(|&junction| place(junction)).collect();
    let lattice = (-2..=2).flat_map(|column| (-2..=2).map(move |row| ivec2(column, row)));
    let mut waiting: Vec<_> = lattice.filter(|junction| !path.contains(junction)).map(place).collect();

    let last = joined.len() - 1;
    (joined[0].1, joined[last].1) = (dvec2(-HALF_ROUTE, 0.0), dvec2(HALF_ROUTE, 0.0));
    joined.iter_mut().for_each(|(_, at)| *at = at.clamp_length_max(HALF_ROUTE));
    let waypoints = joined.iter().map(|&(_, at)| at).collect();

    // Each alley joins one new junction, so the lanes form a tree and every alley is blind.
    let mut alleys = Vec::new();
    while !waiting.is_empty() {
        let pairs = (0..waiting.len()).flat_map(|new| joined.iter().map(move |old| (new, *old)));
        let steps: Vec<_> = pairs.filter(|(new, old)| waiting[*new].0.distance_squared(old.0) == 1).collect();
        let (new, (_, from)) = steps[stream.random_range(0..steps.len() as u32) as usize];
        alleys.push([from, waiting[new].1]);
        joined.push(waiting.swap_remove(new));
    }
    let walls = if stream.random_bool(0.6) { ObstacleKind::Tree } else { ObstacleKind::Rock };
    Design { waypoints, maze: Some(Maze { walls, alleys }), ..Design::default() }
}
