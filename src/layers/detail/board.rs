//! Detail on a board: ravines and creek channels that give way to trails and pads.

use std::sync::Arc;

use glam::{DVec2, FloatExt};

use super::channels::{Channels, Section};
use super::{Detail, Erode, check_levels};
use crate::erosion::Model;
use crate::ground::{Ground, cubic_m};
use crate::layers::nearby::Nearby;
use crate::layers::{Layers, TRAIL_WIDTH_M};
use crate::{Raster, Result, Window};

/// The width over which detail fades in beside a trail, in edge lengths.
const VERGE: f64 = 0.4;

/// The detail of a board's ground, which no layout changes: ravines, and channels 2 to 5 m deep for its
/// creeks. Keep it through regenerations. Clones share their data.
#[derive(Clone, Debug)]
pub struct Ravines {
    /// The ground's heightmap with ravines, over the same footprint.
    heights: Arc<Raster<i32>>,
    cell_m: f64,
    channels: Arc<Channels>,
}

/// A board's displayed ground, with detail. Trails and pads lie exactly where [`Layers::height_m`]
/// has them, so no walk changes. A creek's channel runs on through the pad of a crossing.
#[derive(Clone, Debug)]
pub struct BoardDetail<'a> {
    layers: &'a Layers<'a>,
    ravines: Ravines,
    near_trails: Nearby<[DVec2; 2]>,
}

/// [`Ravines::new`] and [`Ravines::under`] in one call, for a single layout.
pub fn board<'a>(seed: u64, layers: &'a Layers, levels: u32, erode: &mut Erode) -> Result<BoardDetail<'a>> {
    Ok(Ravines::new(seed, layers.ground(), levels, erode)?.under(layers))
}

impl Ravines {
    /// Some ground with `levels` doublings of detail. `seed` is the board's.
    pub fn new(seed: u64, ground: &Ground, levels: u32, erode: &mut Erode) -> Result<Self> {
        check_levels(ground.heights().size(), levels)?;
        let drained = erode(&Model::draining(seed, ground.cell_m(), ground.heights().clone())?)?;
        let detail = Detail::without_rivers(seed, ground.settings(), &drained)?;
        Ok(Self {
            heights: detail.heights(levels, Window::whole(detail.size(levels)))?.into(),
            cell_m: detail.cell_m(levels),
            channels: Channels::new(seed, ground).into(),
        })
    }

    /// The detail under the trails and pads of a layout on the same ground.
    pub fn under<'a>(&self, layers: &'a Layers) -> BoardDetail<'a> {
        let reach_m = 0.5 * TRAIL_WIDTH_M + VERGE * layers.ground().edge_m();
        let near_trails = Nearby::lines(layers.ground(), layers.trail_lines(), reach_m);
        BoardDetail { layers, ravines: self.clone(), near_trails }
    }
}

impl BoardDetail<'_> {
    /// The spacing of samples that shows all of the ravines.
    pub fn cell_m(&self) -> f64 {
        self.ravines.cell_m
    }

    /// The displayed height at a point of the board.
    pub fn height_m(&self, point: DVec2) -> f64 {
        let ground = self.layers.ground();
        let grading = self.layers.grading(point);
        let creek = self.ravines.channels.near(point);
        let rough_m = self.ravines_m(point);
        let graded_m = grading.over(creek.map_or(rough_m, |creek| creek.with_banks(rough_m)));
        // Banks steepen toward a pad, and end at its edge unless it is a crossing's.
        let cut = |creek: Section| {
            creek.with_bed(graded_m, 1.0 - 0.5 * grading.weight, self.layers.off_dry_pads_m(point))
        };
        let cut_m = creek.map_or(graded_m, cut);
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
        self.ravines.channels.near(point)?.water_m()
    }

    fn ravines_m(&self, point: DVec2) -> f64 {
        let ground = self.layers.ground();
        let cell = (point - ground.bounds()[0] + 0.5 * ground.cell_m()) / self.cell_m() - 0.5;
        cubic_m(&self.ravines.heights, cell)
    }
}
