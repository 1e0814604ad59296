//! From a heightmap to starting ground: square cells, fixed-point heights and no inner voids.

use super::Heightmap;
use crate::erosion::Region;
use crate::error::{Result, refuse};
use crate::io::{Place, Project};
use crate::raster::MAX_SIDE;
use crate::resample::{Frame, resample};
use crate::settings::knobs;
use crate::{Raster, fixed, raster};

/// The cells that a heightmap is eroded on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fit {
    /// Its own or, if they are not square, squares of their shorter side.
    #[default]
    Stored,
    /// Squares of this side in metres.
    Cell(f64),
    /// The smallest squares that need no more than these columns and rows.
    Within(u32, u32),
}

/// A heightmap, ready to erode.
#[derive(Clone, Debug, PartialEq)]
pub struct StartingGround {
    /// Heights in [`fixed`] units. The only nodata is joined to the border.
    pub heights: Raster<i32>,
    /// The side of one cell.
    pub cell_m: f64,
    /// Where it lies.
    pub place: Option<Place>,
}

impl Heightmap {
    /// Resamples to square cells and fills inner voids. Refuses while anything is missing.
    pub fn to_ground(self, fit: Fit) -> Result<StartingGround> {
        let Self { mut heights, cell_m, place, missing, .. } = self;
        let Some([east_m, north_m]) = cell_m.filter(|_| missing.is_empty()) else {
            refuse!("{}", missing.iter().map(|missing| missing.advice()).collect::<Vec<_>>().join("; "));
        };
        let stored = heights.size();
        if let Some(at) = heights.cells().iter().position(|height| height.abs() > f64::from(fixed::LIMIT_M)) {
            let (x, y, height) = (at % stored.0, at / stored.0, heights.cells()[at]);
            refuse!(
                "the height at column {x}, row {y} is {height:?} m, beyond ±{} m: if it means no data, give --nodata; if \
                 the numbers are shades, give --range LOW:HIGH",
                fixed::LIMIT_M
            );
        }
        let extent_m = [east_m * stored.0 as f64, north_m * stored.1 as f64];
        let within = |width: f64, height: f64| (extent_m[0] / width).max(extent_m[1] / height);
        let nearly_square = (east_m / north_m - 1.0).abs() < 0.01;
        let cell_m = match fit {
            Fit::Stored if nearly_square => east_m,
            Fit::Stored => east_m.min(north_m).max(within(MAX_SIDE as f64, MAX_SIDE as f64)),
            Fit::Cell(cell_m) => cell_m,
            Fit::Within(width, height) => within(width.into(), height.into()),
        };
        let [width, height] = extent_m.map(|extent| (extent / cell_m).round() as usize);
        let size = if nearly_square && cell_m == east_m { stored } else { (width, height) };
        raster::check_size(size.0, size.1)?;
        if size.0.min(size.1) < 3 {
            refuse!("it makes {}x{} cells, but a region needs at least 3x3", size.0, size.1);
        }
        crate::Settings::default().set("region.cell_m", cell_m)?;

        raster::check_memory(size, if size == stored { 4 } else { 12 })?;
        fill_inner_voids(&mut heights);
        // A cubic may overshoot the limit a little.
        let limit = f64::from(fixed::LIMIT_M);
        let to_fixed = |metres: f64| fixed::or_nodata(metres.clamp(-limit, limit));
        let frame = Frame::spanning(stored, size);
        let heights = if size == stored {
            Raster::from_fn(size.0, size.1, |x, y| to_fixed(heights[(x, y)]))
        } else {
            // Shrinking can cut a bay of nodata off from the border.
            let mut resampled = resample(&heights, &frame, |&metres| metres, |metres| metres);
            fill_inner_voids(&mut resampled);
            resampled.map(|&metres| to_fixed(metres))
        };
        if heights.cells().iter().all(|&height| height == fixed::NODATA) {
            refuse!("no cell has data");
        }
        Ok(StartingGround { heights, cell_m, place: place.map(|place| place.reframed(&frame)) })
    }
}

impl Project {
    /// Starts from this ground: its size and cell replace the knobs'. Maps are stretched to fit it.
    ///
    /// `erosion.channel_ha` and `erosion.creep_m2` are areas that suit one size of cell: on far larger
    /// cells they plane the ground flat, and on far smaller ones they melt it. So they are scaled with
    /// the cell's area, once it is under half or over four times what it was.
    pub fn set_ground(&mut self, ground: StartingGround) {
        let settings = &mut self.request.settings;
        let areas = (ground.cell_m * ground.cell_m) / (settings.region.cell_m * settings.region.cell_m);
        for knob in knobs().filter(|knob| ["erosion.channel_ha", "erosion.creep_m2"].contains(&knob.key)) {
            let scaled = knob.get(settings).items()[0] * (areas / areas.clamp(0.5, 4.0));
            knob.set(settings, scaled.max(knob.min).min(knob.max)).expect("it is within the knob's range");
        }
        let region = &mut settings.region;
        (region.width, region.height) = (ground.heights.width() as u32, ground.heights.height() as u32);
        region.cell_m = ground.cell_m;
        self.place = ground.place;
        let inputs = self.inputs_mut();
        (inputs.heights, inputs.origin) = (Some(ground.heights), None);
        self.fit_maps();
    }

    /// As [`Self::set_ground`], for the region that an earlier project gave.
    pub fn take_ground_of(&mut self, earlier: &Self, region: &Region) {
        let unscaled = self.request.settings.erosion.clone();
        let (heights, place) = (region.heights.clone(), earlier.place.clone());
        self.set_ground(StartingGround { heights, cell_m: region.cell_m, place });
        // A knob that the earlier run used as it is already suits the cell.
        let (used, knobs) = (&earlier.request.settings.erosion, &mut self.request.settings.erosion);
        if used.channel_ha == unscaled.channel_ha {
            knobs.channel_ha = used.channel_ha;
        }
        if used.creep_m2 == unscaled.creep_m2 {
            knobs.creep_m2 = used.creep_m2;
        }
    }
}

impl Fit {
    /// Whether it leaves a region's cells as they are.
    pub fn keeps(self, region: &Region) -> bool {
        let (width, height) = region.heights.size();
        match self {
            Self::Stored => true,
            Self::Cell(cell_m) => cell_m == region.cell_m,
            Self::Within(columns, rows) => {
                (columns as usize).cmp(&width).min((rows as usize).cmp(&height)).is_eq()
            }
        }
    }
}

/// Interpolates across every patch of NaN that does not reach the border. Left open, it would be a drain.
fn fill_inner_voids(heights: &mut Raster<f64>) {
    const SMOOTHING_ROUNDS: usize = 24;
    let (width, height) = heights.size();
    let voids = inner_voids(heights.map(|height| height.is_nan()));
    let cells = heights.cells_mut();

    // Each void cell takes the straight lines across its row and its column, the shorter counting more.
    let mut blends = vec![(0.0, 0.0); voids.len()];
    for stride in [1, width] {
        for (index, &start) in voids.iter().enumerate().filter(|&(_, &at)| !cells[at - stride].is_nan()) {
            let gap = (1..height.max(width)).find(|gap| !cells[start + gap * stride].is_nan()).unwrap_or(1);
            let (before, after) = (cells[start - stride], cells[start + gap * stride]);
            let mut index = index;
            for step in 0..gap {
                let ahead = &voids[index..voids.len().min(index + stride + 1)];
                index += ahead.partition_point(|&at| at < start + step * stride);
                let weight = 1.0 / ((step + 1) * (gap - step)) as f64;
                let line = before + (after - before) * (step + 1) as f64 / (gap + 1) as f64;
                blends[index] = (blends[index].0 + weight * line, blends[index].1 + weight);
            }
        }
    }
    voids.iter().zip(blends).for_each(|(&at, (sum, weight))| cells[at] = sum / weight);
    // Those lines leave streaks, which relaxing toward the neighbours' mean takes out.
    for _ in 0..SMOOTHING_ROUNDS {
        for &at in &voids {
            cells[at] = 0.25 * (cells[at - width] + cells[at + width] + cells[at + 1] + cells[at - 1]);
        }
    }
}

/// The indices, in order, of the void cells that no chain of sides or corners joins to the border.
pub(super) fn inner_voids(is_void: Raster<bool>) -> Vec<usize> {
    let ((width, height), mut unreached) = (is_void.size(), is_void);
    let (last_x, last_y) = (width as isize - 1, height as isize - 1);
    let rows = (0..=last_x).flat_map(|x| [(x, 0), (x, last_y)]);
    let mut front: Vec<_> = rows.chain((0..=last_y).flat_map(|y| [(0, y), (last_x, y)])).collect();
    front.retain(|&(x, y)| std::mem::take(&mut unreached[(x as usize, y as usize)]));
    while let Some((x, y)) = front.pop() {
        for (x, y) in crate::erosion::flow::STEPS.map(|(dx, dy)| (x + dx, y + dy)) {
            if unreached.get(x, y) == Some(&true) {
                unreached[(x as usize, y as usize)] = false;
                front.push((x, y));
            }
        }
    }
    unreached.cells().iter().enumerate().filter(|(_, void)| **void).map(|(at, _)| at).collect()
}
