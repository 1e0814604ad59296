//! What a regeneration never changes: the window on the region, its heights, creeks, pace and sight.
//!
//! Points are in metres on the board: `x` grows eastward, `y` southward, and the centre of tile
//! `[0, 0]` is the origin. The board's north is its own; its [`Window`] says how it lies in the region.

mod creeks;
mod heights;
mod lattice;
mod pace;
mod rank;
mod scenery;
mod segment;
mod sight;
mod trace;
mod window;

use std::sync::{Arc, OnceLock};

use glam::{DAffine2, DVec2};

pub use creeks::{Creek, Creeks};
pub use heights::Span;
pub(crate) use heights::cubic_m;
pub(crate) use lattice::{Lattice, Link};
pub(crate) use pace::LONGEST_MS;
pub use pace::{SIDE_LENGTH, minutes_from_ms, speed_km_h, walk_ms};
pub(crate) use rank::pick_window;
pub use rank::{Candidate, Features, choose_window, rank_windows};
pub(crate) use segment::{distance_to_segment, nearest_share};
pub use sight::{EYE_M, LANDMARK_M, SIGHT_HEXES, Sight, Vista};
pub use window::Window;
pub(crate) use window::check_room;

use crate::erosion::Region;
use crate::error::{Result, refuse};
use crate::hex::{Corner, Grid, Side, Tile};
use crate::{Raster, Settings, fixed};

/// Raster cells along one hex edge.
const CELLS_PER_EDGE: f64 = 2.0;

/// A board's terrain, with the settings that layouts on it follow.
#[derive(Clone, Debug)]
pub struct Ground {
    settings: Settings,
    window: Window,
    to_region: DAffine2,
    heights: Raster<i32>,
    creeks: Creeks,
    tile_heights_m: Vec<f64>,
    lattice: Lattice,
    /// Worked out when first needed, and shared with every copy whose knobs give the same.
    bench_scores: Arc<OnceLock<Vec<f64>>>,
}

/// The tiles that some settings ask for.
pub fn grid(settings: &Settings) -> Grid {
    Grid { columns: settings.board.columns, rows: settings.board.rows, margin: settings.board.margin }
}

fn raster_size(grid: Grid) -> (usize, usize) {
    let [first, last] = grid.bounds();
    let cells = ((last - first) * CELLS_PER_EDGE).ceil();
    (cells.x as usize + 1, cells.y as usize + 1)
}

impl Ground {
    /// The ground in the window that [`choose_window`] picks.
    pub fn choose(region: &Region, seed: u64, settings: &Settings) -> Result<Self> {
        Self::sample(region, choose_window(region, seed, settings)?.window, settings)
    }

    /// Any window of a region. It must lie wholly on data.
    pub fn sample(region: &Region, window: Window, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let view = window::View::new(region, window, settings);
        if !view.is_on_data() {
            refuse!("the window at {:.0?} m does not lie wholly on the region's data", window.centre_m);
        }
        let (width, height) = raster_size(view.grid);
        let origin = view.grid.bounds()[0];
        let heights = Raster::from_fn(width, height, |x, y| {
            let height_m = view.smooth_height_m(origin + DVec2::new(x as f64, y as f64) / CELLS_PER_EDGE);
            let limit_m = f64::from(fixed::LIMIT_M);
            fixed::from_metres(height_m.clamp(-limit_m, limit_m)).expect("the height was clamped")
        });
        Self::new(settings, window, heights, trace::trace(&view, settings.board.creek_ha))
    }

    /// Ground from its saved parts, or a refusal that says which of them is wrong.
    pub fn new(
        settings: &Settings,
        window: Window,
        heights: Raster<i32>,
        creeks: Vec<Creek>,
    ) -> Result<Self> {
        settings.validate()?;
        let grid = grid(settings);
        let (width, height) = raster_size(grid);
        if heights.size() != (width, height) {
            let (has_width, has_height) = heights.size();
            refuse!("the ground is {has_width}x{has_height} cells, but this board needs {width}x{height}");
        }
        if heights.cells().iter().any(|height| !(-fixed::LIMIT..=fixed::LIMIT).contains(height)) {
            refuse!("the ground has a height beyond ±{} m", fixed::LIMIT_M);
        }
        let creeks = Creeks::new(grid, creeks)?;
        let mut ground = Self {
            settings: settings.clone(),
            window,
            to_region: window.transform(settings),
            heights,
            creeks,
            tile_heights_m: Vec::new(),
            lattice: Lattice::default(),
            bench_scores: Arc::default(),
        };
        ground.tile_heights_m = grid.tiles().map(|tile| ground.height_m(ground.centre(tile))).collect();
        ground.lattice = Lattice::new(&ground);
        Ok(ground)
    }

    /// The same ground under the `layout` and `woodland` knobs of other settings.
    pub fn with_knobs(&self, knobs: &Settings) -> Result<Self> {
        knobs.validate()?;
        let mut ground = self.clone();
        ground.settings.layout = knobs.layout.clone();
        ground.settings.woodland = knobs.woodland.clone();
        if (knobs.layout.view, &knobs.woodland) != (self.settings.layout.view, &self.settings.woodland) {
            ground.bench_scores = Arc::default();
        }
        Ok(ground)
    }

    /// The settings that made it, and that layouts on it follow.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its tiles.
    #[inline]
    pub fn grid(&self) -> Grid {
        grid(&self.settings)
    }

    /// The side of one hex.
    #[inline]
    pub fn edge_m(&self) -> f64 {
        self.settings.board.edge_m
    }

    /// Where it lies in its region.
    pub fn window(&self) -> Window {
        self.window
    }

    /// A point of the board, in metres east and south of the centre of the region's first cell.
    pub fn to_region_m(&self, point: DVec2) -> DVec2 {
        self.to_region.transform_point2(point)
    }

    /// The heightmap, in [`fixed`] units. Cell `(0, 0)` lies at the first of [`Self::bounds`].
    pub fn heights(&self) -> &Raster<i32> {
        &self.heights
    }

    /// The side of one cell of [`Self::heights`].
    #[inline]
    pub fn cell_m(&self) -> f64 {
        self.edge_m() / CELLS_PER_EDGE
    }

    /// The north-west and south-east corners of the rectangle round every tile.
    #[inline]
    pub fn bounds(&self) -> [DVec2; 2] {
        self.grid().bounds().map(|corner| corner * self.edge_m())
    }

    /// The centre of a tile.
    #[inline]
    pub fn centre(&self, tile: Tile) -> DVec2 {
        tile.centre() * self.edge_m()
    }

    /// Where a corner is.
    pub fn point(&self, corner: Corner) -> DVec2 {
        corner.position() * self.edge_m()
    }

    /// The tile that holds a point.
    #[inline]
    pub fn tile_at(&self, point: DVec2) -> Tile {
        Tile::at(point / self.edge_m())
    }

    /// The heightmap at a point, interpolated cubically. Layers are not in it.
    #[inline]
    pub fn height_m(&self, point: DVec2) -> f64 {
        cubic_m(&self.heights, self.cell_at(point))
    }

    /// As [`Self::height_m`], but bilinear, which is quicker.
    #[inline]
    fn rough_height_m(&self, point: DVec2) -> f64 {
        heights::linear_m(&self.heights, self.cell_at(point))
    }

    #[inline]
    fn cell_at(&self, point: DVec2) -> DVec2 {
        (point - self.bounds()[0]) / self.cell_m()
    }

    /// The height of a tile's centre.
    #[inline]
    pub fn tile_height_m(&self, tile: Tile) -> f64 {
        match self.grid().index(tile) {
            Some(index) => self.tile_heights_m[index],
            None => self.height_m(self.centre(tile)),
        }
    }

    /// The lowest and highest of the playable tiles' centres.
    pub fn span(&self) -> Span {
        Span::of(self.grid().playable().map(|tile| self.tile_height_m(tile)))
    }

    /// Its creeks.
    pub fn creeks(&self) -> &Creeks {
        &self.creeks
    }

    /// How far the open ground reaches on each side of a creek's line.
    pub fn corridor_m(&self) -> f64 {
        self.settings.woodland.corridor_m.min(0.5 * self.edge_m())
    }

    /// How far a tile's highest corner stands above its centre.
    pub fn bank_m(&self, tile: Tile) -> f64 {
        creeks::bank_m(tile, |position| self.height_m(position * self.edge_m()))
    }

    /// Tiles of the main creek with banks within 3 m, at least 4 hexes apart.
    pub fn ford_sites(&self) -> Vec<Tile> {
        self.creeks.ford_sites(|tile| self.bank_m(tile))
    }

    /// The Tobler time along a side of a playable tile, closed or not.
    pub fn side_minutes(&self, side: Side) -> Option<f64> {
        let ms = self.lattice.side_ms[self.grid().side_index(side)?];
        (ms > 0).then(|| minutes_from_ms(ms.into()))
    }

    /// The walkable graph.
    pub(crate) fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// How good a place a tile is for a bench, from 0 to 1. The margin scores 0.
    pub fn bench_score(&self, tile: Tile) -> f64 {
        // They are worked out before the lock is taken, as a thread that waits in rayon may come here again.
        let scores = self.bench_scores.get().unwrap_or_else(|| {
            let scores = scenery::bench_scores(self);
            self.bench_scores.get_or_init(|| scores)
        });
        self.grid().index(tile).map_or(0.0, |index| scores[index])
    }
}

impl PartialEq for Ground {
    fn eq(&self, other: &Self) -> bool {
        (&self.settings, self.window, &self.heights, &self.creeks)
            == (&other.settings, other.window, &other.heights, &other.creeks)
    }
}
