//! Which tiles of detail a camera needs.

use std::collections::BinaryHeap;

use glam::{IVec2, Vec2, Vec3Swizzles};

use crate::camera::Pose;
use crate::region::Numbers;
use crate::render::{MOST_TILES, TileId, lifted};

/// A tile is divided while its cells cover more pixels than this.
const MOST_PIXELS_A_CELL: f32 = 2.2;

/// The tiles in sight with all their ancestors, those with the largest cells on screen first.
pub fn needed(numbers: &Numbers, [coarsest, finest]: [i32; 2], pose: &Pose, rows: u32) -> Vec<TileId> {
    let (cell_m, extent_m, sees) = (numbers.region.cell_m as f32, numbers.block.extent_m(), pose.frustum());
    let pixel = 2.0 * (0.5 * pose.field).tan() / rows as f32;
    // A float that is not negative sorts as its bits do.
    let entry = |level: i32, place: IVec2| {
        let side_m = TileId::side_m(level, cell_m);
        let corner = place.as_vec2() * side_m;
        let end = (corner + side_m).min(extent_m);
        let [low_m, high_m] = span_m(numbers, corner, end).map(|height_m| height_m * pose.exaggeration);
        let (low, high) = (lifted(corner, low_m), lifted(end, high_m));
        let distance_m = pose.eye.distance(pose.eye.clamp(low, high.max(low))).max(1.0);
        let pixels = side_m / crate::render::TILE_CELLS as f32 / (distance_m * pixel);
        // What is underfoot is needed to walk on, even when the walker looks away.
        let is_underfoot =
            pose.eye.xz().cmpge(corner).all() && pose.eye.xz().cmple(end).all() && pose.on_foot;
        let is_needed =
            corner.cmplt(extent_m).all() && (level == coarsest || is_underfoot || sees(low, high));
        is_needed.then_some((pixels.to_bits(), level, place.to_array()))
    };
    let across = (extent_m / TileId::side_m(coarsest, cell_m)).ceil().as_ivec2();
    let roots = (0..across.y).flat_map(|y| (0..across.x).map(move |x| IVec2::new(x, y)));
    let mut open = BinaryHeap::from_iter(roots.filter_map(|place| entry(coarsest, place)));
    let mut needed =
        Vec::from_iter(open.iter().map(|&(_, level, place)| TileId { level, place: place.into() }));
    while let Some((pixels, level, place)) = open.pop()
        && f32::from_bits(pixels) > MOST_PIXELS_A_CELL
        && needed.len() + 4 <= MOST_TILES
    {
        let children =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| 2 * IVec2::from(place) + step);
        for child in
            children.into_iter().filter(|_| level < finest).filter_map(|child| entry(level + 1, child))
        {
            needed.push(TileId { level: child.1, place: child.2.into() });
            open.push(child);
        }
    }
    needed
}

/// About the lowest and the highest ground or water between two corners.
fn span_m(numbers: &Numbers, corner: Vec2, end: Vec2) -> [f32; 2] {
    const STEPS: u32 = 6;
    let shares =
        (0..=STEPS).flat_map(|y| (0..=STEPS).map(move |x| Vec2::new(x as f32, y as f32) / STEPS as f32));
    let heights_m = shares.map(|share| numbers.surface_m(corner + share * (end - corner)));
    let (low_m, high_m) = heights_m.fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it), high.max(it)));
    if low_m > high_m {
        return [numbers.block.low_m, numbers.block.high_m];
    }
    let room_m = 0.15 * (high_m - low_m) + 0.15 * numbers.region.cell_m as f32;
    [low_m - room_m, high_m + room_m]
}

/// About how far the eye is from the nearest ground.
pub fn clearance_m(numbers: &Numbers, pose: &Pose) -> f32 {
    let nearest = pose.eye.xz().clamp(Vec2::ZERO, numbers.block.extent_m());
    let distance_m = |at: Vec2| pose.eye.distance(pose.stretch(lifted(at, numbers.surface_m(at))));
    let above_m = distance_m(nearest);
    let around =
        (0..16).map(|step| nearest + Vec2::from_angle(2.4 * step as f32) * above_m * step as f32 / 20.0);
    // `min` passes over the NaN of nodata.
    let least_m = around.map(distance_m).fold(f32::NAN, f32::min);
    (0.7 * least_m - 0.3 * numbers.region.cell_m as f32).max(0.0)
}
