//! Making one tile, from the library's detail and ground cover.

use glam::Vec2;
use half::f16;
use quell::layers::cover::{Cover, Layer};
use quell::layers::detail::Detail;
use quell::{Raster, Result, Window};

use crate::render::{Prop, TILE_CELLS, TILE_MARGIN, TILE_TEXELS, Tile, TileId};

/// Trees stand on the coarsest level whose cells are under the first of these, and boulders likewise by the second.
const PROP_CELLS_M: [f64; 2] = [4.4, 1.1];

pub fn make(detail: &Detail, cover: &Cover, TileId { level, place }: TileId) -> Result<Tile> {
    let half_cell = if level > 0 { 1 << (level - 1) } else { 0 };
    let first = place * TILE_CELLS as i32 + half_cell - TILE_MARGIN as i32;
    let window = Window { x: first.x, y: first.y, width: TILE_TEXELS, height: TILE_TEXELS };
    let relief = match u32::try_from(level) {
        Ok(level) => detail.relief(level, window)?,
        Err(_) => detail.overview(1 << -level, window)?,
    };
    let (covered, openness) = (cover.over(&relief), relief.openness());
    let to_scene = -0.5 * detail.cell_m(0);

    let is_level_of = |cell_m: f64| {
        level >= 0 && relief.cell_m() < cell_m && (level == 0 || 2.0 * relief.cell_m() >= cell_m)
    };
    let trees = is_level_of(PROP_CELLS_M[0]).then(|| cover.trees(&relief, &covered));
    let boulders = is_level_of(PROP_CELLS_M[1]).then(|| cover.boulders(&relief, &covered));
    let [low, high] =
        [TILE_MARGIN, TILE_MARGIN + TILE_CELLS].map(|at| relief.point(at, at) - 0.5 * relief.cell_m());
    let own = trees
        .into_iter()
        .chain(boulders)
        .flatten()
        .filter(|it| it.point.cmpge(low).all() && it.point.cmplt(high).all());
    let props =
        own.map(|prop| Prop::from(quell::layers::props::Prop { point: prop.point + to_scene, ..prop }));

    let known = nearest_known(&relief.heights_m);
    let [rock, scree, forest] =
        [Layer::Rock, Layer::Scree, Layer::Forest].map(|layer| covered.weights(layer).cells());
    Ok(Tile {
        origin: (relief.point(0, 0) + to_scene).as_vec2(),
        cell_m: relief.cell_m() as f32,
        levels_m: known.map(|&at| {
            // `max` passes over the NaN of a tile with no data.
            let height_m = relief.heights_m.cells()[at].max(detail.range_m()[0] as f32);
            [height_m + relief.water.cells()[at].depth_m.max(0.0), height_m + relief.beds_m.cells()[at]]
        }),
        rises: known.map(|&at| {
            relief.rises.cells()[at].clamp(Vec2::splat(-1e3), Vec2::splat(1e3)).to_array().map(f16::from_f32)
        }),
        colours: known.map(|&at| {
            let [red, green, blue] = covered.colours.cells()[at];
            [red, green, blue, relief.water.cells()[at].share]
        }),
        makeup: known.map(|&at| [rock[at], scree[at], forest[at], openness.cells()[at]]),
        turf: known.map(|&at| {
            let [grass, wetland] =
                [Layer::Grass, Layer::Wetland].map(|layer| covered.weights(layer).cells()[at]);
            if relief.water.cells()[at].share > 0 { 0 } else { grass + wetland + forest[at] / 3 }
        }),
        props: Vec::from_iter(props).into(),
    })
}

/// For each cell, the index of one near it that has data, so that the ground's outline has no cliff.
fn nearest_known(heights_m: &Raster<f32>) -> Raster<usize> {
    let (width, count) = (heights_m.width(), heights_m.cells().len());
    let mut known = Vec::from_iter(0..count);
    let is_known = |at: usize| !heights_m.cells()[at].is_nan();
    let away =
        |from: usize, to: usize| (from % width).abs_diff(to % width) + (from / width).abs_diff(to / width);
    let gaps = Vec::from_iter((0..count).filter(|&at| !is_known(at)));
    for &at in gaps.iter().chain(gaps.iter().rev()) {
        let beside = [at.wrapping_sub(1), at + 1, at.wrapping_sub(width), at + width, at].into_iter();
        let sources = beside.filter_map(|other| known.get(other).copied()).filter(|&source| is_known(source));
        known[at] = sources.min_by_key(|&source| away(at, source)).unwrap_or(at);
    }
    Raster::new(width, heights_m.height(), known)
}
