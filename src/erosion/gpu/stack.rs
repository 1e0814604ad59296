//! Many small jobs in shared dispatches.
//!
//! A small region leaves most of a GPU idle. Jobs with the same size and rates are stacked north
//! to south with a wall between them, and erode as one region. A seed acts only through the start,
//! the maps and the flow words, so each keeps its own bits.

use std::sync::Arc;

use super::faults::guarded;
use super::state::upload;
use super::{Gpu, GpuRun};
use crate::erosion::flow::OUTSIDE;
use crate::erosion::rates::Rates;
use crate::erosion::{Model, Region, Run};
use crate::fixed::NODATA;
use crate::{Raster, Result};

/// Enough cells to fill any GPU.
const STACKED_CELLS: usize = 1 << 22;

/// Few enough rows for one dispatch at any tiling.
const STACKED_ROWS: usize = 1 << 18;

/// Erodes each model, sharing dispatches among neighbours in the list that differ only in seed,
/// start, outlets or maps.
pub fn erode_together(gpu: &Gpu, models: &[&Model]) -> Vec<Result<Region>> {
    let stacks = models.chunk_by(|a, b| stackable(a, b)).flat_map(|alike| {
        let (width, height) = alike[0].size();
        alike.chunks((STACKED_CELLS / width).min(STACKED_ROWS).div_ceil(height + 1))
    });
    let erode = |stack: &[&Model]| match erode_stack(gpu, stack) {
        Ok(regions) => regions.into_iter().map(Ok).collect(),
        Err(error) if stack.len() == 1 => vec![Err(error)],
        // One job's failure is not the others'.
        Err(_) => stack.iter().flat_map(|&model| erode_together(gpu, &[model])).collect(),
    };
    stacks.flat_map(erode).collect()
}

fn stackable(a: &Model, b: &Model) -> bool {
    let traits = |model: &Model| {
        (model.size(), model.passes, model.factors.is_some(), Rates { step_key: 0, ..model.rates })
    };
    traits(a) == traits(b) && a.travel_times == b.travel_times
}

fn erode_stack(gpu: &Gpu, models: &[&Model]) -> Result<Vec<Region>> {
    let factor = |model: &Model, x, y| model.factors.as_ref().map_or(0, |factors| factors[(x, y)]);
    let whole = Model {
        start: Arc::new(stacked(models, NODATA, |model, x, y| model.start[(x, y)])),
        roles: Arc::new(stacked(models, OUTSIDE, |model, x, y| model.roles[(x, y)])),
        factors: models[0].factors.as_ref().map(|_| Arc::new(stacked(models, u32::MAX, factor))),
        ..models[0].clone()
    };
    let mut run = GpuRun::new(gpu, &whole)?;
    guarded(&gpu.device, || {
        upload(gpu, &run.buffers().flow, stacked(models, OUTSIDE.into(), Model::unrouted_flow).cells());
        Ok(())
    })?;
    run.advance(whole.passes)?;
    let all = run.finish()?;
    let rows = models[0].size().1;
    let region = |(i, model): (usize, &&Model)| Region {
        cell_m: model.cell_m,
        heights: layer(&all.heights, i, rows),
        receivers: layer(&all.receivers, i, rows),
        areas: layer(&all.areas, i, rows),
    };
    Ok(models.iter().enumerate().map(region).collect())
}

fn stacked<T>(models: &[&Model], wall: T, cell: impl Fn(&Model, usize, usize) -> T + Sync) -> Raster<T>
where
    T: Copy + Default + Send + Sync,
{
    let (width, rows) = models[0].size();
    Raster::from_fn(width, models.len() * (rows + 1) - 1, |x, y| {
        if y % (rows + 1) == rows { wall } else { cell(models[y / (rows + 1)], x, y % (rows + 1)) }
    })
}

fn layer<T: Copy>(stack: &Raster<T>, index: usize, rows: usize) -> Raster<T> {
    let width = stack.width();
    Raster::new(width, rows, stack.cells()[index * (rows + 1) * width..][..rows * width].to_vec())
}
