//! Fine detail: a region at twice its resolution, and twice that, in any window.
//!
//! Each doubling is a fixed number of local steps, steered by traits that it inherits from the level above. So a window
//! has the bits that it has in the whole, and costs the same however large the whole is.
//!
//! ```
//! use quell::Window;
//! use quell::layers::detail::Detail;
//! use quell::pipeline::{Eroder, Request};
//!
//! let request = Request::default();
//! let region = Eroder::default().erode(&request)?.region;
//! let detail = Detail::new(request.seed, &request.settings, &request.inputs, &region)?;
//! let heights = detail.heights(6, Window { x: 4000, y: 5000, width: 256, height: 256 })?;
//! assert!(detail.cell_m(6) < 0.52 && heights.size() == (256, 256));
//! # Ok::<(), quell::Error>(())
//! ```

mod base;
mod board;
mod channels;
mod doubling;
#[cfg(feature = "gpu")]
mod gpu;
mod level;
mod rates;
mod relief;
mod rivers;
mod sampling;
mod shores;
mod whole;

use rayon::prelude::*;

#[cfg(feature = "io")]
pub(crate) use self::base::log2;
pub use self::board::{BoardDetail, Ravines, board};
pub(crate) use self::level::{FLOW_DOUBLING, Trait};
use self::level::{Level, packed};
use self::rates::Rates;
pub use self::relief::{Relief, Water};
use self::rivers::Rivers;
use self::shores::Shores;
#[cfg(feature = "io")]
pub(crate) use self::whole::check_seamless;
pub use self::whole::{Erode, check_levels, region};
use crate::erosion::{Inputs, Region};
use crate::error::{Result, refuse};
use crate::fixed::{self, LIMIT, NODATA, UNITS_PER_M};
use crate::grid::Grid;
use crate::{Raster, Settings, Window, raster};

/// The most doublings.
pub const MOST_LEVELS: u32 = 12;

/// A channel drains at least this many of the region's cells. The ground does not show the course of a smaller one.
const LEAST_CHANNEL_CELLS: f64 = 30.0;

/// The side of the windows that a large one is made in. Smaller ones spend more on their margins, and larger ones miss
/// the processor's cache.
pub(crate) const BLOCK: usize = 384;

/// A region, ready to be doubled. Level 0 is the region itself, and each level has twice the columns and rows of the
/// last, over the same ground.
#[derive(Debug)]
pub struct Detail {
    cell_m: f64,
    /// The region's own heights.
    heights: Raster<i32>,
    base: Level,
    pub(crate) rivers: Rivers,
    shores: Option<Shores>,
    stream_ha: f32,
    /// The lowest and the highest that any level reaches.
    range: [i32; 2],
    /// The rates of each doubling.
    rates: Vec<Rates>,
    #[cfg(feature = "gpu")]
    gpu: Option<gpu::Doubler>,
}

impl Detail {
    /// `seed`, `settings` and `inputs` are those that made the region. Its `detail` and `cover` knobs may differ.
    pub fn new(seed: u64, settings: &Settings, inputs: &Inputs, region: &Region) -> Result<Self> {
        settings.validate()?;
        let cells = settings.detail.channel_ha * 1e4 / (region.cell_m * region.cell_m);
        Self::with_channels(seed, settings, inputs, region, cells.max(LEAST_CHANNEL_CELLS) as u32)
    }

    /// The detail of ground that has creeks of its own, such as a board's.
    pub(crate) fn without_rivers(seed: u64, settings: &Settings, drained: &Region) -> Result<Self> {
        let settings = Settings { detail: settings.detail.clone(), ..Settings::default() };
        let inputs = Inputs { heights: Some(drained.heights.clone()), ..Inputs::default() };
        Self::with_channels(seed, &settings, &inputs, drained, u32::MAX)
    }

    fn with_channels(
        seed: u64,
        settings: &Settings,
        inputs: &Inputs,
        region: &Region,
        least_cells: u32,
    ) -> Result<Self> {
        raster::check_memory(region.heights.size(), 32)?;
        let (knobs, depths) = (&settings.detail, region.water_depths());
        let shores = depths.as_ref().map(|depths| Shores::new(region, depths, knobs.waves));
        let mut ground = base::without_gaps(&region.heights);
        base::fill_trenches(&mut ground, region, settings, least_cells);
        let rivers = Rivers::new(seed, knobs, region, &ground, depths.as_deref(), least_cells);
        shores.iter().for_each(|shores| shores.deepen(&mut ground));

        let (low, high) =
            ground.cells().iter().fold((LIMIT, -LIMIT), |(low, high), &it| (low.min(it), high.max(it)));
        let low =
            rivers.lowest_m().map_or(low, |bed_m| low.min((bed_m * UNITS_PER_M as f32) as i32).max(-LIMIT));
        let room = ((high - low) / 25).min((0.5 * region.cell_m * f64::from(UNITS_PER_M)) as i32);
        let range = [(low - room).max(-LIMIT), (high + room).min(LIMIT - 16 * UNITS_PER_M).max(high)];
        let rates = |level: u32| Rates::new(seed, knobs, level, region.cell_m / f64::from(1 << level), range);
        Ok(Self {
            cell_m: region.cell_m,
            heights: region.heights.clone(),
            base: base::level(seed, settings, inputs, region, ground)?,
            rivers,
            shores,
            stream_ha: settings.cover.stream_ha as f32,
            range,
            rates: (1..=MOST_LEVELS).map(rates).collect(),
            #[cfg(feature = "gpu")]
            gpu: None,
        })
    }

    /// The same detail, with its doublings done on a device. No bit changes.
    #[cfg(feature = "gpu")]
    pub fn on_gpu(self, gpu: &crate::erosion::gpu::Gpu) -> Result<Self> {
        Ok(Self { gpu: Some(gpu::Doubler::new(gpu)?), ..self })
    }

    /// A level's columns and rows.
    pub fn size(&self, level: u32) -> (usize, usize) {
        (self.heights.width() << level.min(MOST_LEVELS), self.heights.height() << level.min(MOST_LEVELS))
    }

    /// The side of a level's cells.
    pub fn cell_m(&self, level: u32) -> f64 {
        self.cell_m / f64::from(1 << level.min(MOST_LEVELS))
    }

    /// Heights that no level passes: the lowest, and the highest.
    pub fn range_m(&self) -> [f64; 2] {
        self.range.map(fixed::to_metres)
    }

    /// The heights in a window of a level, in [`fixed`] units. Under water they are the bed's, and past the border
    /// there is no data.
    pub fn heights(&self, level: u32, window: Window) -> Result<Raster<i32>> {
        self.assembled(level, window, |tile, _| tile.heights)
    }

    pub(crate) fn grid(&self, level: u32) -> Grid {
        Grid::of_cells(self.cell_m(level), self.size(level))
    }

    fn check(&self, level: u32) -> Result<()> {
        if level > MOST_LEVELS {
            refuse!("detail is {level} doublings, but must be from 0 to {MOST_LEVELS}");
        }
        Ok(())
    }

    /// A window of any size, made in blocks on all cores.
    fn assembled<T: Copy + Default + Send>(
        &self,
        level: u32,
        window: Window,
        read: impl Fn(Level, Option<Raster<f32>>) -> Raster<T> + Sync,
    ) -> Result<Raster<T>> {
        self.check(level)?;
        raster::check_size(window.width, window.height)?;
        raster::check_memory(window.size(), size_of::<T>())?;
        let whole = std::sync::Mutex::new(Raster::filled(window.width, window.height, T::default()));
        window.parts((BLOCK, BLOCK)).into_par_iter().try_for_each(|block| {
            let (tile, depths_m) = self.tile(level, block)?;
            let patch = read(tile, depths_m);
            window.paste(&mut whole.lock().expect("no holder panics"), block, &patch);
            Ok::<_, crate::Error>(())
        })?;
        Ok(whole.into_inner().expect("no holder panics"))
    }

    /// A finished window, with its shores, channels and nodata, and the depth of any standing water near it.
    fn tile(&self, level: u32, window: Window) -> Result<(Level, Option<Raster<f32>>)> {
        let shores = self.shores.as_ref().filter(|shores| shores.are_near(level, window));
        let cells =
            || itertools::iproduct!((window.y..).take(window.height), (window.x..).take(window.width));
        let region_at = |x: i32, y: i32| {
            self.heights.get((x >> level) as isize, (y >> level) as isize).copied().unwrap_or(NODATA)
        };
        if level == 0 {
            let heights =
                Raster::new(window.width, window.height, cells().map(|(y, x)| region_at(x, y)).collect());
            let depths_m = shores.map(|shores| {
                let depths_m = cells().map(|(y, x)| *shores.depths_m.clamped(x as isize, y as isize));
                Raster::new(window.width, window.height, depths_m.collect())
            });
            return Ok((Level { heights, ..base::window_of(&self.base, window) }, depths_m));
        }
        let (mut tile, sections) = self.graded(level, window)?;
        let depths_m =
            shores.map(|shores| shores.shape(level, window, &self.base.heights, &mut tile.heights));
        for (index, section) in sections.iter() {
            let is_drowned = depths_m.as_ref().is_some_and(|depths_m| depths_m.cells()[index] > 0.0);
            if !is_drowned {
                self.change(&mut tile.heights.cells_mut()[index], |it| {
                    section.cut_m(it, self.cell_m(level) as f32)
                });
            }
        }
        for (y, row) in (window.y..).zip(tile.heights.cells_mut().chunks_mut(window.width)) {
            for (x, height) in (window.x..).zip(row) {
                *height = if region_at(x, y) == NODATA {
                    NODATA
                } else {
                    (*height).clamp(self.range[0], self.range[1])
                };
            }
        }
        Ok((tile, depths_m))
    }

    /// A window of a doubled level, with its valleys graded to their rivers, and those rivers.
    fn graded(&self, level: u32, window: Window) -> Result<(Level, rivers::Sections)> {
        let needed = window.grown(doubling::HALO);
        let span = |first: i32, count: usize| (((first + count as i32 - 1) >> 1) - (first >> 1) + 1) as usize;
        let above = Window {
            x: needed.x >> 1,
            y: needed.y >> 1,
            width: span(needed.x, needed.width),
            height: span(needed.y, needed.height),
        };
        let coarse =
            if level == 1 { base::window_of(&self.base, above) } else { self.graded(level - 1, above)?.0 };
        let mut fine = self.double(&self.rates[level as usize - 1], &coarse, window)?;

        let cell_m = self.cell_m(level) as f32;
        let sections = self.rivers.near(&self.grid(level), window, cell_m.into());
        for (index, section) in sections.iter() {
            let (height, land) =
                (&mut fine.heights.cells_mut()[index], &mut fine.traits[0].cells_mut()[index]);
            let is_drowned = self.shores.as_ref().is_some_and(|shores| {
                let (x, y) =
                    (window.x + (index % window.width) as i32, window.y + (index / window.width) as i32);
                let standing = shores.at(level, x, y).level;
                *height < standing && section.channel.level_m <= fixed::to_metres(standing) as f32 + 0.01
            });
            if !is_drowned {
                self.change(height, |height_m| section.graded_m(height_m, cell_m));
            }
            // A gentle river lies on its own silt.
            let silt = section.hold(cell_m)
                * (1.0 - 25.0 * section.slope).max(0.0)
                * (section.channel.half_width_m / cell_m).min(1.0);
            *land = *land & !0xff | packed([Trait::Loose.of(*land).max((255.0 * silt) as i32), 0, 0, 0]);
        }
        Ok((fine, sections))
    }

    fn double(&self, rates: &Rates, coarse: &Level, window: Window) -> Result<Level> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return gpu.double(rates, coarse, window);
        }
        Ok(doubling::double(rates, coarse, window))
    }

    /// Changes a height by a rule in metres. Only the change is rounded, so one that the rule leaves keeps its bits.
    fn change(&self, height: &mut i32, rule: impl Fn(f32) -> f32) {
        let height_m = *height as f32 / UNITS_PER_M as f32;
        let change = ((rule(height_m) - height_m) * UNITS_PER_M as f32) as i32;
        *height = height.saturating_add(change).clamp(self.range[0], self.range[1]);
    }
}
