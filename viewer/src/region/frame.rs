//! One moment of a run: the cells to draw, and the numbers behind the read-out and the plots.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};
use quell::erosion::{Region, Snapshot, flow, gpu};
use quell::{Raster, fixed};
use rayon::prelude::*;

use crate::cells::{self, Cell};
use crate::graphics::Graphics;
use crate::render::{Block, Drainage, Ground, NO_WATER_M, lifted, nearly_largest};

/// A region in main memory.
#[derive(Debug)]
pub struct Numbers {
    pub region: Arc<Region>,
    pub flooded: Raster<bool>,
    /// The heights a pass earlier.
    pub before: Option<Raster<i32>>,
    /// The block that is drawn, which may be thinned.
    pub block: Block,
    stride: usize,
    /// The cell with the largest drainage area.
    pub mouth: Cell,
    water: OnceLock<Option<wgpu::Buffer>>,
}

impl Numbers {
    pub fn new(
        Snapshot { region, flooded }: Snapshot,
        before: Option<Raster<i32>>,
        most_cells: usize,
    ) -> Self {
        let region = Arc::new(region);
        let (width, height) = region.heights.size();
        let stride = stride(&region.heights, most_cells);
        let size = [width, height].map(|side| side.div_ceil(stride) as u32);
        let mut block = Block::of(&region.heights, (region.cell_m * stride as f64) as f32, Vec2::ZERO);
        block.size = size;
        if let Some(level_m) = region.sea_level_m() {
            block = block.flooded_to(level_m as f32 + 0.01);
        }
        let largest = region.areas.cells().par_iter().enumerate().max_by_key(|&(index, &area)| (area, index));
        let mouth = largest.map_or((0, 0), |(index, _)| (index % width, index / width));
        Self { region, flooded, before, block, stride, mouth, water: OnceLock::new() }
    }

    /// Sends the cells to the device.
    pub fn upload(&self, graphics: &Graphics) -> Ground {
        let (flow, areas) = self.drainage();
        let drainage = Drainage {
            flow: graphics.cells(flow.cells()),
            areas: graphics.cells(areas.cells()),
            water: self.water(graphics),
        };
        Ground {
            block: self.block,
            heights: upload(graphics, &self.region.heights),
            drainage: Some(drainage),
        }
    }

    /// The sheet of its sea and lakes on the device, if it has any.
    pub fn water(&self, graphics: &Graphics) -> Option<wgpu::Buffer> {
        let or_dry = |&[level_m, depth_m]: &[f32; 2]| {
            if level_m.is_nan() { [NO_WATER_M, 0.0] } else { [level_m, depth_m] }
        };
        self.water.get_or_init(|| Some(upload(graphics, &self.region.water_sheet()?.par_map(or_dry)))).clone()
    }

    /// Flow words and areas. A thinned cell drains as the largest river in it does.
    fn drainage(&self) -> (Raster<u32>, Cow<'_, Raster<u32>>) {
        let (region, stride) = (&self.region, self.stride);
        let word = |direction: u8, cell: Cell| {
            u32::from(direction) | if self.flooded[cell] { gpu::FLOODED } else { 0 }
        };
        let [width, height] = self.block.size.map(|side| side as usize);
        if stride == 1 {
            return (
                Raster::from_fn(width, height, |x, y| word(region.receivers[(x, y)], (x, y))),
                Cow::Borrowed(&region.areas),
            );
        }
        let cells = Raster::from_fn(width, height, |x, y| {
            let span = |at: usize, cells: usize| at * stride..((at + 1) * stride).min(cells);
            let inside = span(y, region.areas.height())
                .flat_map(|y| span(x, region.areas.width()).map(move |x| (x, y)));
            let river =
                inside.max_by_key(|&cell| region.areas[cell]).expect("a thinned cell covers a real one");
            let (to_x, to_y) = region.receiver(river.0, river.1).unwrap_or(river);
            let step = ((to_x / stride) as isize - x as isize, (to_y / stride) as isize - y as isize);
            let direction =
                flow::STEPS.iter().position(|&known| known == step).map_or(flow::OUTLET, |at| at as u8);
            (word(direction, river), region.areas[river].div_ceil((stride * stride) as u32))
        });
        (cells.map(|cell| cell.0), Cow::Owned(cells.map(|cell| cell.1)))
    }

    /// A position in columns and rows of the region.
    pub fn grid_at(&self, position: Vec2) -> Vec2 {
        (position - self.block.origin) / self.region.cell_m as f32
    }

    pub fn cell_at(&self, position: Vec2) -> Cell {
        let (at, (width, height)) = (self.grid_at(position).round(), self.region.heights.size());
        ((at.x as usize).min(width - 1), (at.y as usize).min(height - 1))
    }

    pub fn place(&self, (x, y): Cell) -> Vec3 {
        let position = self.block.origin + Vec2::new(x as f32, y as f32) * self.region.cell_m as f32;
        lifted(position, self.region.height_m(x, y) as f32)
    }

    /// NaN where there is no data.
    pub fn height_m(&self, position: Vec2) -> f32 {
        cells::height_m(&self.region.heights, self.grid_at(position))
    }

    /// The height of the ground or of any water over it, at the nearest cell. It is NaN where there is no data.
    pub fn surface_m(&self, position: Vec2) -> f32 {
        let cell = self.cell_at(position);
        let depth_m = self.region.water.as_ref().map_or(0.0, |depths| fixed::to_metres(depths[cell]));
        let surface_m = (self.region.height_m(cell.0, cell.1) + depth_m) as f32;
        if surface_m < self.block.low_m { self.block.low_m } else { surface_m }
    }

    /// The slope of the ground round a cell, as the slope view draws it.
    pub fn slope(&self, (x, y): Cell) -> f64 {
        let height_m =
            |dx, dy| fixed::to_metres(*self.region.heights.clamped(x as isize + dx, y as isize + dy));
        (height_m(1, 0) - height_m(-1, 0)).hypot(height_m(0, 1) - height_m(0, -1))
            / (2.0 * self.region.cell_m)
    }

    /// The cells from one down to its outlet.
    pub fn downstream(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        std::iter::successors(Some(cell), |&(x, y)| self.region.receiver(x, y))
    }

    /// The whole river through a cell, from the head of its largest branch to its outlet.
    pub fn river(&self, cell: Cell) -> Vec<Cell> {
        let region = &self.region;
        let largest_donor = |&(x, y): &Cell| {
            let round =
                flow::STEPS.iter().map(|&(dx, dy)| (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)));
            let on_grid = round.filter(|&(x, y)| x < region.areas.width() && y < region.areas.height());
            on_grid
                .filter(|donor| region.receiver(donor.0, donor.1) == Some((x, y)))
                .max_by_key(|&donor| region.areas[donor])
        };
        self.downstream(std::iter::successors(Some(cell), largest_donor).last().unwrap_or(cell)).collect()
    }

    /// Cells with data, evenly spread, and at most about 40,000 of them.
    pub fn sample(&self) -> impl Iterator<Item = Cell> {
        let (heights, (width, height)) = (&self.region.heights, self.region.heights.size());
        let step = (width * height / 40_000).isqrt() + 1;
        let cells =
            (0..height).step_by(step).flat_map(move |y| (0..width).step_by(step).map(move |x| (x, y)));
        cells.filter(|&cell| heights[cell] != fixed::NODATA)
    }

    /// The difference from other heights that all but a fiftieth of the cells stay within.
    pub fn usual_change_m(&self, other: &Raster<i32>) -> f32 {
        let change_m = |(x, y)| (self.region.height_m(x, y) - fixed::to_metres(other[(x, y)])).abs();
        nearly_largest(self.sample().map(change_m)).max(1e-4)
    }

    /// The slope that all but a fiftieth of the cells stay within.
    pub fn usual_slope(&self) -> f32 {
        nearly_largest(self.sample().map(|cell| self.slope(cell)))
    }
}

/// One cell in this many is drawn, along each side. Every adapter takes textures 8192 wide.
pub fn stride<T>(cells: &Raster<T>, most_cells: usize) -> usize {
    let fits = |&stride: &usize| {
        let [width, height] = [cells.width(), cells.height()].map(|side| side.div_ceil(stride));
        width * height <= most_cells && width.max(height) <= 8192
    };
    (0..).map(|halvings| 1 << halvings).find(fits).expect("one cell fits")
}

/// Sends the cells that are drawn to the device.
pub fn upload<T: bytemuck::Pod + Default + Send + Sync>(
    graphics: &Graphics,
    cells: &Raster<T>,
) -> wgpu::Buffer {
    match stride(cells, graphics.most_cells) {
        1 => graphics.cells(cells.cells()),
        stride => {
            let (width, height) = (cells.width().div_ceil(stride), cells.height().div_ceil(stride));
            graphics.cells(Raster::from_fn(width, height, |x, y| cells[(x * stride, y * stride)]).cells())
        }
    }
}

#[cfg(test)]
mod tests {
    use quell::pipeline::{Backend, Eroder, Request};

    use super::*;

    #[test]
    fn thinned_cells_drain_into_larger_rivers() {
        let mut request = Request::default();
        (request.settings.region.width, request.settings.region.height, request.settings.erosion.passes) =
            (8200, 21, 1);
        let region = Eroder::new(Backend::Cpu).erode(&request).unwrap().region;
        let flooded = region.heights.map(|_| false);
        let numbers =
            Numbers::new(Snapshot { region: Arc::unwrap_or_clone(region), flooded }, None, usize::MAX);
        assert_eq!((numbers.block.size, numbers.block.cell_m), ([4100, 11], 66.0));
        let (flow, areas) = numbers.drainage();
        let mut links = 0;
        for (x, y) in (0..11).flat_map(|y| (0..4100).map(move |x| (x, y))) {
            if let Some((dx, dy)) = flow::STEPS.get(flow[(x, y)] as usize) {
                assert!(areas[(x.wrapping_add_signed(*dx), y.wrapping_add_signed(*dy))] >= areas[(x, y)]);
                links += 1;
            }
        }
        assert!(links > 4000 * 9);
    }
}
