//! Level of detail: a quadtree of equal patches, finer near the eye (Strugar's CDLOD).
//!
//! A patch is split while the eye is nearer than `lod_range` times its side, so the triangles in a
//! frame depend on the window and hardly at all on the grid. The vertex shader morphs each patch
//! into its parent as it recedes, which closes the cracks for any range above 2.4.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Block, Pose, lifted};

/// Quads along a patch's side.
pub const QUADS: u32 = 32;

/// Triangles of one patch, with its ring of wall vertices.
pub fn indices() -> Vec<u16> {
    let row = QUADS as u16 + 3;
    let quads = (0..row - 1).flat_map(|y| (0..row - 1).map(move |x| y * row + x));
    quads.flat_map(|at| [at, at + row, at + row + 1, at, at + row + 1, at + 1]).collect()
}

/// The patches in sight, nearest first, each as its north-west corner and side in cells. No quad is under
/// `finest_quad` cells wide.
pub fn select(block: &Block, pose: &Pose, lod_range: f32, lod_lift_m: f32, finest_quad: f32) -> Vec<Vec3> {
    let last = block.extent_m() / block.cell_m;
    let heights = [block.base_m(pose.exaggeration), block.high_m + 0.1 * (block.high_m - block.low_m)];
    let [bottom, top] = heights.map(|height_m| height_m * pose.exaggeration);
    let sees = pose.frustum();
    let mut open = vec![(Vec2::ZERO, (last.max_element() as u32).next_power_of_two() as f32)];
    let mut chosen = Vec::new();
    while let Some((corner, side)) = open.pop() {
        let [low, high] = [corner, (corner + side).min(last)].map(|cell| block.origin + cell * block.cell_m);
        if corner.cmpge(last).any() || !sees(lifted(low, bottom), lifted(high, top)) {
            continue;
        }
        let range_m = pose.eye.xz().distance(pose.eye.xz().clamp(low, high)).hypot(lod_lift_m);
        if side > finest_quad * QUADS as f32 && range_m < lod_range * side * block.cell_m {
            let half = side / 2.0;
            open.extend([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| (corner + step * half, half)));
        } else {
            chosen.push((range_m, corner.extend(side)));
        }
    }
    chosen.sort_by(|a, b| a.0.total_cmp(&b.0));
    chosen.into_iter().map(|(_, square)| square).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::camera::Orbit;

    #[test]
    fn a_framed_block_is_covered_once_by_as_few_patches_at_any_size() {
        let counts = [257, 4097].map(|side| {
            let (cell_m, origin) = (4096.0 / (side - 1) as f32, Vec2::ZERO);
            let block = Block {
                size: [side; 2],
                cell_m,
                origin,
                low_m: 0.0,
                high_m: 90.0,
                deepest_m: 0.0,
                water_m: None,
            };
            let pose = Orbit::default().framed(&block, 1.0, 1.5).pose(1.0, 1.5);
            let patches = select(&block, &pose, 6.0, pose.eye.y, 0.25);
            assert_eq!(patches.iter().map(|patch| patch.z * patch.z).sum::<f32>(), (side - 1).pow(2) as f32);
            patches.len()
        });
        assert_eq!(counts[0], counts[1]);
    }
}
