//! A level of detail at the points of any grid, with its water.

use glam::FloatExt;

use super::Detail;
use super::level::{BED_BITS, Level};
use super::relief::{Relief, Water, bilinear};
use super::rivers::Section;
use crate::fixed::{self, NODATA};
use crate::grid::Grid;
use crate::resample::{Part, resample_window};
use crate::{Raster, Result, Window};

/// A beach reaches this far above the sea, and a third as far above a lake.
const BEACH_M: f32 = 1.8;

fn byte(share: f32) -> u8 {
    (255.0 * share + 0.5) as u8
}

impl Detail {
    /// The ground and its water in a window of a level. Past the border there is no data.
    pub fn relief(&self, level: u32, window: Window) -> Result<Relief> {
        self.relief_on(level, &self.grid(level), window)
    }

    /// The same for level 0, at every `step`th cell from the first, to show a large region from afar.
    pub fn overview(&self, step: usize, window: Window) -> Result<Relief> {
        let own = self.grid(0);
        let size = (own.size.0.div_ceil(step.max(1)), own.size.1.div_ceil(step.max(1)));
        self.relief_on(0, &Grid { cell_m: own.cell_m * step.max(1) as f64, size, ..own }, window)
    }

    /// The same, at the points of a window of any grid.
    pub(crate) fn relief_on(&self, level: u32, grid: &Grid, window: Window) -> Result<Relief> {
        self.check(level)?;
        crate::raster::check_size(window.width, window.height)?;
        let (own, with_margin) = (self.grid(level), window.grown(1));
        let frame = grid.frame_on(&own);
        let (tile, depths_m) = self.tile(level, frame.source_of(with_margin, own.size))?;
        let heights = Part { cells: &tile.heights, window: tile.window, of: own.size };
        let mut heights_m =
            resample_window(heights, &frame, with_margin, |&it| fixed::to_metres(it), |it| it as f32);
        frame.blank_outside(own.size, with_margin, &mut heights_m);
        let mut relief = Relief::new(*grid, window, &heights_m);
        add_traits(&mut relief, &tile, grid, &own);
        if let Some(depths_m) = &depths_m {
            let depths_m =
                bilinear(Part { cells: depths_m, window: tile.window, of: own.size }, &frame, window);
            self.add_standing_water(&mut relief, &depths_m);
        }
        for (index, section) in self.rivers.near(grid, window, own.cell_m.min(grid.cell_m)).iter() {
            let height_m = relief.heights_m.cells()[index];
            add_river(
                &mut relief.water.cells_mut()[index],
                &section,
                height_m,
                grid.cell_m as f32,
                self.stream_ha,
            );
        }
        Ok(relief)
    }

    /// Gives the traits of level 0 to other heights over the same land, whose grid is `grid` in this one's metres.
    #[cfg_attr(not(feature = "io"), allow(dead_code))]
    pub(crate) fn lend_traits(&self, relief: &mut Relief, grid: &Grid) {
        let source = grid.frame_on(&self.grid(0)).source_of(relief.window, self.size(0));
        add_traits(relief, &self.base.cut(source), grid, &self.grid(0));
    }

    /// The depth of the deepest water, and at least a metre.
    #[cfg(feature = "io")]
    pub(crate) fn deepest_water_m(&self) -> f64 {
        let standing =
            self.shores.iter().flat_map(|shores| shores.cells.cells().iter().zip(self.heights.cells()));
        let depths =
            standing.filter(|(shore, _)| shore.level != NODATA).map(|(shore, bed)| shore.level - bed);
        fixed::to_metres(depths.max().unwrap_or(0)).max(self.rivers.deepest_m().into()).max(1.0)
    }

    /// The depth of the sea and lakes over a whole level, which passes through 0 at their shores, unless there are none.
    #[cfg(feature = "io")]
    pub(crate) fn standing_depths_m(&self, level: u32) -> Result<Option<Raster<f32>>> {
        let read = |tile: Level, depths_m: Option<Raster<f32>>| {
            let depth_m =
                |x, y| depths_m.as_ref().filter(|_| tile.heights[(x, y)] != NODATA).map(|it| it[(x, y)]);
            Raster::from_fn(tile.window.width, tile.window.height, |x, y| {
                depth_m(x, y).unwrap_or(super::shores::DRY_M)
            })
        };
        self.shores.as_ref().map(|_| self.assembled(level, Window::whole(self.size(level)), read)).transpose()
    }

    /// The level of any standing water near a point, and whether water leaves the region there.
    #[cfg(feature = "io")]
    pub(crate) fn standing_water_near(&self, point: glam::DVec2) -> Option<(f64, bool)> {
        let cell = (point / self.cell_m).as_ivec2();
        let shore = self.shores.as_ref()?.at(0, cell.x, cell.y);
        (shore.level != NODATA).then(|| (fixed::to_metres(shore.level), shore.is_outlet))
    }

    fn add_standing_water(&self, relief: &mut Relief, depths_m: &Raster<f32>) {
        let Some(shores) = &self.shores else { return };
        let ((width, height), cell_m) = (depths_m.size(), relief.cell_m() as f32);
        for (y, x) in itertools::iproduct!(0..height, 0..width) {
            let cell = (relief.point(x, y) / self.cell_m(0)).as_ivec2();
            let (shore, seeming_depth_m) = (shores.at(0, cell.x, cell.y), depths_m[(x, y)]);
            if shore.level == NODATA {
                continue;
            }
            let over_m = fixed::to_metres(shore.level) as f32 - relief.heights_m[(x, y)];
            let across_m = (relief.rises[(x, y)].length() * cell_m).max(1e-3);
            let standing = byte((0.5 + seeming_depth_m / across_m).clamp(0.0, 1.0));
            let beach_m = BEACH_M * if shore.is_outlet { 1.0 } else { 0.3 };
            let strand = ((beach_m + seeming_depth_m) / (across_m + 0.5 * beach_m) + 0.5).clamp(0.0, 1.0);
            let is_surf = shore.is_outlet && seeming_depth_m > 0.0;
            relief.water[(x, y)] = Water {
                depth_m: if standing > 0 { over_m } else { -over_m.abs() },
                seeming_depth_m,
                share: standing,
                standing,
                strand: byte(strand),
                foam: byte(
                    f32::from(is_surf) * (0.6 - 4.0 * seeming_depth_m).max(0.0) * (2.0 / cell_m).min(1.0),
                ),
                ..Water::default()
            };
        }
    }
}

fn add_traits(relief: &mut Relief, tile: &Level, grid: &Grid, own: &Grid) {
    let (frame, window) = (grid.frame_on(own), tile.window);
    relief.traits = tile
        .traits
        .each_ref()
        .map(|cells| bilinear(Part { cells, window, of: own.size }, &frame, relief.window));
    let beds_m = tile.beds.map(|&shift| shift as f32 / (1 << BED_BITS) as f32);
    relief.beds_m = bilinear(Part { cells: &beds_m, window, of: own.size }, &frame, relief.window);
}

fn add_river(water: &mut Water, section: &Section, height_m: f32, cell_m: f32, stream_ha: f32) {
    let channel = section.channel;
    // The share of a point's own strip of ground that lies within some way of the river's line.
    let within = |half_m: f32| {
        let off_m = section.outside_m + channel.half_width_m;
        (((off_m + half_m) / cell_m).min(0.5) - ((off_m - half_m) / cell_m).max(-0.5)).max(0.0)
    };
    let (bed, is_wet) = (within(channel.half_width_m), channel.runoff_ha >= stream_ha);
    // A line one sample wide stays in the masks, however narrow its channel is.
    water.channel = byte(within(channel.half_width_m.max(0.65 * cell_m)));
    if water.channel > 0 {
        (water.channel_ha, water.heading) =
            (channel.area_ha, (127.0 * section.heading).to_array().map(|part| part as i8));
    }
    if water.standing > 127 {
        return;
    }
    let bars = if is_wet {
        channel.half_width_m.smoothstep(1.0, 8.0) * (1.0 - section.up_bank()).clamp(0.0, 1.0)
    } else {
        0.0
    };
    water.strand = water.strand.max(byte(bed.max(bars * (channel.half_width_m / cell_m).min(1.0))));
    if is_wet && (bed > 0.0 || water.standing == 0) {
        let across = (1.0 + section.outside_m / channel.half_width_m).min(1.0);
        let over_m = channel.level_m - height_m;
        water.depth_m = if bed > 0.0 { over_m } else { -over_m.abs() };
        water.seeming_depth_m =
            channel.depth_m * (1.0 - across * across * (channel.half_width_m / cell_m).min(1.0));
        water.share = water.share.max(byte(bed));
        water.foam = byte(0.4 * section.slope.smoothstep(0.06, 0.9));
    }
}
