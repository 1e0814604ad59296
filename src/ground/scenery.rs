//! The bench score: how quiet a tile is, and how far down it looks.

use rayon::prelude::*;

use super::{Ground, LANDMARK_M, SIGHT_HEXES, Sight, Span};
use crate::hex::Tile;

/// The drop of a full overlook.
pub(super) const OVERLOOK_M: f64 = 12.0;

/// `(1 − view) · quiet⁴ + view · overlook⁴` for each tile, both ranked among the playable ones.
pub(super) fn bench_scores(ground: &Ground) -> Vec<f64> {
    let grid = ground.grid();
    let tiles: Vec<Tile> = grid.playable().collect();
    let sight = Sight::rough(ground);
    let offsets: Vec<Tile> = Tile::default().around(1, SIGHT_HEXES).collect();
    let quiet = ranks(tiles.iter().map(|&tile| -roughness_m(ground, tile)).collect());
    let overlook = ranks(tiles.par_iter().map(|&tile| overlook_m(ground, &sight, tile, &offsets)).collect());
    let view = ground.settings().layout.view;
    let fourth = |rank: f64| (rank * rank) * (rank * rank);
    let mut scores = vec![0.0; grid.tile_count()];
    for (place, index) in tiles.iter().filter_map(|&tile| grid.index(tile)).enumerate() {
        scores[index] = (1.0 - view) * fourth(quiet[place]) + view * fourth(overlook[place]);
    }
    scores
}

fn roughness_m(ground: &Ground, tile: Tile) -> f64 {
    Span::of(tile.neighbours().into_iter().chain([tile]).map(|near| ground.tile_height_m(near))).relief_m()
}

/// The largest drop visible from a tile, up to [`OVERLOOK_M`].
fn overlook_m(ground: &Ground, sight: &Sight, tile: Tile, offsets: &[Tile]) -> f64 {
    let here_m = ground.tile_height_m(tile);
    let mut largest_m = 0.0;
    for offset in offsets {
        let target = Tile::new(tile.q + offset.q, tile.r + offset.r);
        let Some(index) = ground.grid().index(target) else { continue };
        let drop_m = (here_m - ground.tile_heights_m[index]).min(OVERLOOK_M);
        if drop_m > largest_m && sight.sees_tile(tile, target, LANDMARK_M) {
            largest_m = drop_m;
        }
    }
    largest_m
}

/// For each value, the share of the values that are no greater.
fn ranks(values: Vec<f64>) -> Vec<f64> {
    let mut sorted = values.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let share = |value: f64| sorted.partition_point(|&other| other <= value) as f64 / sorted.len() as f64;
    values.into_iter().map(share).collect()
}
