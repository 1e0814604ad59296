//! The masks that come from a region's drainage and fields: 8 bits, black to white.

use glam::DVec2;

use crate::erosion::field::{Colours, Layer};
use crate::erosion::{Field, Model, Region};
use crate::grid::Grid;
use crate::io::canvas::cover;
use crate::layers::detail::{Detail, Erode, Relief};
use crate::resample::{Part, resample_window};
use crate::{Raster, Result, Settings, Window, fixed};

/// A share from 0 to 1 as a shade. NaN is black.
pub(super) fn shade(share: f64) -> u8 {
    (255.0 * share + 0.5) as u8
}

/// Masks on a region's own cells, to be sampled on any grid.
pub(super) struct CellMasks {
    grid: Grid,
    shares: Vec<(&'static str, Raster<f32>)>,
    /// The white of `flow`, in square metres, and that of `wear`, in metres.
    pub largest_m2: f32,
    pub hardest_m: f32,
}

impl CellMasks {
    /// `flow`, the logarithm of drainage area; `wear`, how hard water cuts: √area × slope; and each of
    /// [`further_fields`], whose white is about its greatest value.
    pub fn new(region: &Region, grid: Grid) -> Self {
        let (width, height) = region.areas.size();
        let largest = region.areas.cells().iter().copied().max().unwrap_or(1).max(2);
        let per_log = libm::logf(largest as f32).recip();
        let share = |cells: u32| libm::logf(cells.max(1) as f32) * per_log;
        // Nearly every cell drains only a few others.
        let of_few: Vec<f32> = (0..1024).map(share).collect();
        let flow = region
            .areas
            .par_map(|&cells| of_few.get(cells as usize).copied().unwrap_or_else(|| share(cells)));
        let wear_m = Raster::from_fn(width, height, |x, y| {
            let Some((to_x, to_y)) = region.receiver(x, y) else { return 0.0 };
            let drop = (region.height_m(x, y) - region.height_m(to_x, to_y)).max(0.0) as f32;
            let run_squared = if to_x != x && to_y != y { 2.0 } else { 1.0 };
            drop * (region.areas[(x, y)] as f32 / run_squared).sqrt()
        });
        let (wear, hardest_m) = relative(wear_m);
        let of_field = |(field, layer): (Field, &dyn Layer)| {
            let per_cell = (region.cell_m * region.cell_m).recip();
            let is_log = field.spec().colours == Colours::LogBlues;
            (
                field.name(),
                relative(
                    layer
                        .numbers()
                        .par_map(|&it| if is_log { libm::log1p(it * per_cell) } else { it } as f32),
                )
                .0,
            )
        };
        let shares = [("flow", flow), ("wear", wear)]
            .into_iter()
            .chain(further_fields(region).map(of_field))
            .collect();
        Self { grid, shares, largest_m2: largest as f32 * (region.cell_m * region.cell_m) as f32, hardest_m }
    }

    /// A mask at the points of a relief, if it is one of these.
    pub fn at(&self, name: &str, relief: &Relief) -> Option<Raster<u8>> {
        let (_, shares) = self.shares.iter().find(|(known, _)| *known == name)?;
        let frame = relief.grid.frame_on(&self.grid);
        Some(resample_window(Part::whole(shares), &frame, relief.window, |&share| share.into(), shade))
    }
}

/// A region's fields that have no mask of their own making.
pub(super) fn further_fields(region: &Region) -> impl Iterator<Item = (Field, &dyn Layer)> {
    let has_own = |field| [Field::Height, Field::Area, Field::Water].contains(&field);
    region.layers().filter(move |&(field, _)| field.spec().in_checksum && !has_own(field))
}

/// The drainage of a board or a stage, which keeps none: its masks, and the traits of its land.
pub(super) struct Drained {
    pub masks: CellMasks,
    traits: Detail,
}

impl Drained {
    /// Routes water over some heights on a grid.
    pub fn new(
        seed: u64,
        settings: &Settings,
        grid: Grid,
        heights_m: &Raster<f32>,
        erode: &mut Erode,
    ) -> Result<Self> {
        let heights = heights_m.par_map(|&metres| fixed::or_nodata(metres.into()));
        let region = erode(&Model::draining(seed, grid.cell_m, heights)?)?;
        Ok(Self {
            masks: CellMasks::new(&region, grid),
            traits: Detail::without_rivers(seed, settings, &region)?,
        })
    }

    /// The dry relief of a window of a grid. The heights have a margin of one sample, and are cut to `own`'s bounds.
    pub fn relief(&self, grid: &Grid, window: Window, own: &Grid, mut heights_m: Raster<f32>) -> Relief {
        grid.frame_on(own).blank_outside(own.size, window.grown(1), &mut heights_m);
        let mut relief = Relief::new(*grid, window, &heights_m);
        self.traits
            .lend_traits(&mut relief, &Grid { first: grid.first - self.masks.grid.bounds()[0], ..*grid });
        relief
    }

    pub fn range_m(&self) -> [f64; 2] {
        self.traits.range_m()
    }
}

/// White lines through `(point, width in metres)` at the points of a relief, each at least a sample wide.
pub(super) fn of_lines(
    relief: &Relief,
    lines: impl IntoIterator<Item = impl IntoIterator<Item = (DVec2, f64)>>,
) -> Raster<u8> {
    let (Window { width, height, .. }, cell_m) = (relief.window, relief.cell_m());
    let corner = relief.point(0, 0) - 0.5 * cell_m;
    let in_pixels = |(point, width_m): (DVec2, f64)| {
        (((point - corner) / cell_m).as_vec2(), (width_m / cell_m).max(1.0) as f32)
    };
    let mut mask = Raster::filled(width, height, 0);
    cover(&mut mask, lines.into_iter().map(|line| line.into_iter().map(in_pixels)), |_, _| ());
    mask
}

/// Values as shares of the one that about a cell in five hundred passes, so that a few extremes do not darken a mask,
/// and that value.
fn relative(mut values: Raster<f32>) -> (Raster<f32>, f32) {
    let (width, height) = values.size();
    let stride = (width * height).isqrt() / 300 + 1;
    let cells = (0..height).step_by(stride).flat_map(|y| (0..width).step_by(stride).map(move |x| (x, y)));
    let mut sample: Vec<f32> =
        cells.map(|cell| values[cell]).filter(|value| !value.is_nan()).chain([0.0]).collect();
    let rank = sample.len() - 1 - sample.len() / 500;
    let white = sample.select_nth_unstable_by(rank, f32::total_cmp).1.max(1e-9);
    values.cells_mut().iter_mut().for_each(|value| *value /= white);
    (values, white)
}
