//! Detail on a board: ravines and creek channels that give way to trails and pads.

use std::sync::Arc;

use glam::{DVec2, FloatExt};

use super::channels::Channels;
use super::{Erode, check_levels, refine};
use crate::erosion::{Inputs, Model};
use crate::ground::cubic_m;
use crate::layers::nearby::Nearby;
use crate::layers::{Layers, TRAIL_WIDTH_M};
use crate::{Raster, Result};

/// The width over which detail fades in beside a trail, in edge lengths.
const VERGE: f64 = 0.4;

/// A board's displayed ground, with detail. Trails and pads lie exactly where [`Layers::height_m`]
/// has them, so no walk changes. A creek's channel runs on through the pad of a crossing.
#[derive(Clone, Debug)]
pub struct BoardDetail<'a> {
    layers: &'a Layers<'a>,
    /// The ground's heightmap with ravines, over the same footprint.
    ravines: Raster<i32>,
    cell_m: f64,
    channels: Channels,
    near_trails: Nearby<[DVec2; 2]>,
}

/// A board with `levels` doublings of detail, and its creeks in channels 2 to 5 m deep. `seed` is the
/// board's. A regeneration leaves the ravines and channels as they were.
pub fn board<'a>(seed: u64, layers: &'a Layers, levels: u32, erode: &mut Erode) -> Result<BoardDetail<'a>> {
    let ground = layers.ground();
    check_levels(ground.heights().size(), levels)?;
    let mut settings = ground.settings().clone();
    (settings.region.cell_m, settings.erosion.passes, settings.erosion.creep_m2) = (ground.cell_m(), 0, 0.0);
    let inputs = Inputs { heights: Some(ground.heights().clone()), ..Inputs::default() };
    let drained = erode(&Model::new(seed, &settings, &inputs)?)?;
    let fine = refine(seed, &settings.erosion, None, &drained, levels, erode)?;
    let reach_m = 0.5 * TRAIL_WIDTH_M + VERGE * ground.edge_m();
    Ok(BoardDetail {
        layers,
        cell_m: fine.cell_m,
        ravines: Arc::unwrap_or_clone(fine).heights,
        channels: Channels::new(seed, ground, layers.creek_lines()),
        near_trails: Nearby::lines(ground, layers.trail_lines(), reach_m),
    })
}

impl BoardDetail<'_> {
    /// The spacing of samples that shows all of the ravines.
    pub fn cell_m(&self) -> f64 {
        self.cell_m
    }

    /// The displayed height at a point of the board.
    pub fn height_m(&self, point: DVec2) -> f64 {
        let ground = self.layers.ground();
        let grading = self.layers.grading(point);
        let creek = self.channels.near(point);
        let rough_m = self.ravines_m(point);
        let graded_m = grading.over(creek.map_or(rough_m, |creek| creek.with_banks(rough_m)));
        // Banks steepen toward a pad, so that only the pad of a crossing is cut.
        let cut_m = creek.map_or(graded_m, |creek| creek.with_bed(graded_m, 1.0 - 0.5 * grading.weight));
        let off_tread_m = self.near_trails.distance_m(point) - 0.5 * TRAIL_WIDTH_M;
        // A verge narrows where it would reach into the water.
        let room_m = off_tread_m + creek.map_or(f64::INFINITY, |creek| creek.outside_m.max(0.0));
        let verge_m = room_m.clamp(f64::EPSILON, VERGE * ground.edge_m());
        if off_tread_m >= verge_m {
            return cut_m;
        }
        grading.over(ground.height_m(point)).lerp_monotonic(cut_m, off_tread_m.smoothstep(0.0, verge_m))
    }

    /// The height of the surface of the creek whose banks a point lies within, if there is one.
    pub fn water_m(&self, point: DVec2) -> Option<f64> {
        self.channels.near(point)?.water_m()
    }

    fn ravines_m(&self, point: DVec2) -> f64 {
        let ground = self.layers.ground();
        let cell = (point - ground.bounds()[0] + 0.5 * ground.cell_m()) / self.cell_m - 0.5;
        cubic_m(&self.ravines, cell)
    }
}
