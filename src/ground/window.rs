//! Where a board lies in its region.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::Range;

use glam::{DAffine2, DVec2, Vec2Swizzles};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::heights::{cubic_m, linear_m};
use crate::erosion::Region;
use crate::erosion::flow::{OUTLET, OUTSIDE};
use crate::error::{Error, Result, refuse};
use crate::hex::Grid;
use crate::{Settings, random};

/// Random places tried for each window wanted, where some do not fit.
const TRIES_PER_WINDOW: u32 = 200;

/// The fewest places tried, however few windows are wanted.
const LEAST_TRIES: u32 = 12_000;

/// The place and rotation of a board in its region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// The middle of the board, in metres east and south of the centre of the region's first cell.
    pub centre_m: [f64; 2],
    /// How far the board is turned clockwise: the bearing of its north in the region.
    pub angle_rad: f64,
}

impl Window {
    /// From metres on the board to metres in the region.
    pub fn transform(self, settings: &Settings) -> DAffine2 {
        let [first, last] = super::grid(settings).bounds();
        DAffine2::from_angle_translation(self.angle_rad, self.centre_m.into())
            * DAffine2::from_translation(-0.5 * (first + last) * settings.board.edge_m)
    }

    /// The four corners of the playable area, in metres in the region.
    pub fn outline_m(self, settings: &Settings) -> [DVec2; 4] {
        let transform = self.transform(settings);
        rectangle(super::grid(settings).playable_bounds())
            .map(|corner| transform.transform_point2(corner * settings.board.edge_m))
    }
}

fn rectangle([first, last]: [DVec2; 2]) -> [DVec2; 4] {
    [first, DVec2::new(last.x, first.y), last, DVec2::new(first.x, last.y)]
}

/// A region seen through a window. Positions are on the board, in edge lengths.
pub(super) struct View<'a> {
    pub region: &'a Region,
    pub grid: Grid,
    pub edge_m: f64,
    to_cells: DAffine2,
    to_board: DAffine2,
}

impl<'a> View<'a> {
    pub fn new(region: &'a Region, window: Window, settings: &Settings) -> Self {
        let edge_m = settings.board.edge_m;
        let to_cells = DAffine2::from_scale(DVec2::splat(1.0 / region.cell_m))
            * window.transform(settings)
            * DAffine2::from_scale(DVec2::splat(edge_m));
        Self { region, grid: super::grid(settings), edge_m, to_cells, to_board: to_cells.inverse() }
    }

    /// The position of a cell's centre.
    #[inline]
    pub fn position(&self, (x, y): (usize, usize)) -> DVec2 {
        self.to_board.transform_point2(DVec2::new(x as f64, y as f64))
    }

    /// The region's height, interpolated bilinearly.
    #[inline]
    pub fn height_m(&self, position: DVec2) -> f64 {
        linear_m(&self.region.heights, self.to_cells.transform_point2(position))
    }

    /// The region's height, interpolated cubically.
    #[inline]
    pub fn smooth_height_m(&self, position: DVec2) -> f64 {
        cubic_m(&self.region.heights, self.to_cells.transform_point2(position))
    }

    /// The board's rectangle grown by `cells` on every side.
    pub fn grown_bounds(&self, cells: f64) -> [DVec2; 2] {
        let [first, last] = self.grid.bounds();
        let growth = cells * self.region.cell_m / self.edge_m;
        [first - growth, last + growth]
    }

    /// The region's cells inside a rectangle of the board, as the columns of each row.
    pub fn rows(&self, bounds: [DVec2; 2]) -> impl Iterator<Item = (usize, Range<usize>)> {
        let corners = rectangle(bounds).map(|corner| self.to_cells.transform_point2(corner));
        let whole = |low: f64, high: f64, count: usize| {
            let end = ((high + 1.0) as usize).min(count);
            (low.ceil() as usize).min(end)..end
        };
        let extent = |(low, high): (f64, f64), at: f64| (low.min(at), high.max(at));
        let empty = (f64::INFINITY, f64::NEG_INFINITY);
        let (top, bottom) = corners.iter().map(|corner| corner.y).fold(empty, extent);
        let (width, height) = self.region.heights.size();
        whole(top, bottom, height).map(move |y| {
            let cuts = (0..4).filter_map(|side| {
                let (a, b) = (corners[side], corners[(side + 1) % 4]);
                let along = (y as f64 - a.y) / (b.y - a.y);
                (0.0..=1.0).contains(&along).then_some(a.x + along * (b.x - a.x))
            });
            let (left, right) = cuts.fold(empty, extent);
            (y, whole(left, right, width))
        })
    }

    /// Whether the board lies inside the region, and every cell that sampling it reads has data.
    pub fn is_on_data(&self) -> bool {
        let receivers = &self.region.receivers;
        let last = DVec2::new(receivers.width() as f64, receivers.height() as f64) - 0.5;
        let corner_fits = |corner: DVec2| {
            let cell = self.to_cells.transform_point2(corner);
            let inside = cell.cmpge(DVec2::splat(-0.5 - 1e-6)).all() && cell.cmple(last + 1e-6).all();
            inside && *receivers.clamped((cell.x + 0.5) as isize, (cell.y + 0.5) as isize) != OUTSIDE
        };
        // A cubic reads 2 cells each way, 2√2 diagonally; the raster overhangs by under half an edge.
        let read = self.grown_bounds(2.9 + 0.5 * self.edge_m / self.region.cell_m);
        rectangle(self.grid.bounds()).into_iter().all(corner_fits) && self.is_without(OUTSIDE, read)
    }

    /// Whether a rectangle of the board holds no outlet and no lake.
    fn is_dry(&self, bounds: [DVec2; 2]) -> bool {
        let is_land = |depths: &[i32]| depths.iter().fold(0, |any, depth| any | depth) == 0;
        self.is_without(OUTLET, bounds)
            && self
                .region
                .water
                .iter()
                .all(|water| self.rows(bounds).all(|(y, columns)| is_land(&water.row(y)[columns])))
    }

    /// Whether a rectangle of the board holds no cell whose receiver is `barred` or above.
    fn is_without(&self, barred: u8, bounds: [DVec2; 2]) -> bool {
        let worst = |row: &[u8]| row.iter().fold(0, |worst, &receiver| receiver.max(worst));
        self.rows(bounds).all(|(y, columns)| worst(&self.region.receivers.row(y)[columns]) < barred)
    }
}

/// The extents of a board and of a region.
struct Room {
    needed_m: DVec2,
    region_m: DVec2,
    cell_m: f64,
}

impl Room {
    fn new((width, height): (usize, usize), cell_m: f64, settings: &Settings) -> Self {
        let [first, last] = super::grid(settings).bounds();
        let region_m = DVec2::new(width as f64, height as f64) * cell_m;
        Self { needed_m: (last - first) * settings.board.edge_m, region_m, cell_m }
    }

    /// How far the board can slide each way at an angle, if it fits at all.
    fn slack_m(&self, angle_rad: f64) -> Option<DVec2> {
        let turn = DVec2::from_angle(angle_rad).abs();
        let slack_m = self.region_m - DVec2::new(turn.dot(self.needed_m), turn.dot(self.needed_m.yx()));
        (slack_m.min_element() >= 0.0).then_some(slack_m)
    }

    fn refusal(&self) -> Error {
        let sizes = [self.needed_m.ceil(), (self.needed_m / self.cell_m).ceil(), self.region_m];
        let [needed, cells, region] = sizes.map(|size| format!("{:.0} x {:.0}", size.x, size.y));
        Error::Input(format!(
            "no window fits: the board and its margin need {needed} m ({cells} cells) of unbroken land, \
             and the region is {region} m in all; use a larger region, or lower board.edge_m, \
             board.columns, board.rows or board.margin"
        ))
    }
}

/// Refuses knobs that no region of some size could give a window for, whatever its ground.
pub(crate) fn check_room(size: (usize, usize), cell_m: f64, settings: &Settings) -> Result<()> {
    let (rank, candidates) = (settings.board.window, settings.board.candidates);
    if rank > candidates {
        refuse!("board.window is {rank}, but board.candidates is only {candidates}");
    }
    let room = Room::new(size, cell_m, settings);
    room.slack_m(0.0).or(room.slack_m(FRAC_PI_2)).map(drop).ok_or_else(|| room.refusal())
}

/// Up to `board.candidates` random windows that fit, or a refusal that gives the size needed.
pub(super) fn draw(region: &Region, seed: u64, settings: &Settings) -> Result<Vec<Window>> {
    let (grid, room) = (super::grid(settings), Room::new(region.heights.size(), region.cell_m, settings));
    let wanted = settings.board.candidates;
    // Outlets are the sea or the region's rim. They and lakes may lie in the margin only if they must.
    for dry in [grid.bounds(), grid.playable_bounds()] {
        let mut stream = random::stream(seed, "windows");
        let tries = (0..LEAST_TRIES.max(wanted * TRIES_PER_WINDOW)).filter_map(|_| {
            let [turn, x, y]: [f64; 3] = std::array::from_fn(|_| stream.random());
            // In a tight region only a board that lies square to it fits.
            let angles = [turn * TAU, (turn * 4.0).floor() * FRAC_PI_2];
            let (angle_rad, slack_m) =
                angles.into_iter().find_map(|angle| Some((angle, room.slack_m(angle)?)))?;
            let centre_m = 0.5 * (room.region_m - region.cell_m) + slack_m * (DVec2::new(x, y) - 0.5);
            Some(Window { centre_m: centre_m.into(), angle_rad })
        });
        let fitting = tries.filter(|&window| {
            let view = View::new(region, window, settings);
            view.is_on_data() && view.is_dry(dry)
        });
        let windows: Vec<_> = fitting.take(wanted as usize).collect();
        if !windows.is_empty() {
            return Ok(windows);
        }
    }
    Err(room.refusal())
}
