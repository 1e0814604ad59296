//! What a sweep measures of each board.

use crate::Result;
use crate::ground::Candidate;
use crate::layout::{Kind, Stats};
use crate::pipeline::board::Board;

/// A column of a sweep's table.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    /// Its name in `sweep.csv`.
    pub name: &'static str,
    read: fn(&Board, &Candidate, &Stats) -> f64,
}

/// Every figure. The first, `score`, is the window's score, plus ½ for each natural tease and ¼ for each
/// cut one, less 1 for each rule that gave way.
pub const FIGURES: [Figure; 13] = [
    Figure {
        name: "score",
        read: |board, window, _| {
            let teases: f64 =
                board.layout.teases.iter().map(|tease| if tease.vista { 0.25 } else { 0.5 }).sum();
            window.score + teases - board.layout.gave_way.len() as f64
        },
    },
    Figure { name: "relief_m", read: |_, _, stats| stats.relief_m },
    Figure { name: "trail_km", read: |_, _, stats| stats.trail_km },
    Figure { name: "walk_all_min", read: |_, _, stats| stats.walk_all_min },
    Figure { name: "nearest_node_min", read: |_, _, stats| stats.nearest_node_min },
    Figure { name: "farthest_node_min", read: |_, _, stats| stats.farthest_node_min },
    Figure { name: "crossings", read: |board, _, _| board.layout.nodes_of(Kind::Crossing).count() as f64 },
    Figure { name: "teases", read: |board, _, _| board.layout.teases.len() as f64 },
    Figure { name: "vistas", read: |board, _, _| board.layout.vistas(&board.ground).len() as f64 },
    Figure { name: "window_score", read: |_, window, _| window.score },
    Figure { name: "creek_tiles", read: |_, window, _| window.features.creek_tiles.into() },
    Figure { name: "ford_sites", read: |_, window, _| window.features.ford_sites.into() },
    Figure { name: "tease_spots", read: |_, window, _| window.features.tease_spots.into() },
];

/// Each of [`FIGURES`], for a board and the window that it lies in.
pub(super) fn measure(board: &Board, window: &Candidate) -> Result<[f64; FIGURES.len()]> {
    let stats = board.walks()?.stats();
    Ok(FIGURES.map(|figure| (figure.read)(board, window, &stats)))
}
