//! Many small jobs in shared dispatches.
//!
//! A small region leaves most of a GPU idle. Jobs with the same size and rates are stacked north
//! to south with a wall between them, and erode as one region. A seed acts only through the start,
//! the maps and the flow words, so each keeps its own bits.

use std::sync::Arc;

use super::faults::guarded;
use super::state::{unrouted_flow, upload};
use super::{Gpu, GpuRun};
use crate::erosion::flow::OUTSIDE;
use crate::erosion::readout::Readout;
use crate::erosion::routing::Routing;
use crate::erosion::units::ONE;
use crate::erosion::{Budget, Field, Model, Region, Run};
use crate::fixed::NODATA;
use crate::{Raster, Result};

/// Enough cells to fill any GPU.
const STACKED_CELLS: usize = 1 << 22;

/// Few enough rows for one dispatch at any tiling.
const STACKED_ROWS: usize = 1 << 18;

/// Erodes each model, sharing dispatches among neighbours in the list that differ only in seed,
/// start, outlets or maps.
pub fn erode_together(gpu: &Gpu, models: &[&Model]) -> Vec<Result<Region>> {
    erode_with_budgets(gpu, models).into_iter().map(|outcome| Ok(outcome?.0)).collect()
}

pub(crate) fn erode_with_budgets(gpu: &Gpu, models: &[&Model]) -> Vec<Result<(Region, Option<Budget>)>> {
    let stacks = models.chunk_by(|a, b| stackable(a, b)).flat_map(|alike| {
        let (width, height) = alike[0].size();
        alike.chunks((STACKED_CELLS / width).min(STACKED_ROWS).div_ceil(height + wall_rows(alike[0])))
    });
    let alone = |model: &&Model| {
        let mut run = GpuRun::new(gpu, model)?;
        run.advance(model.passes())?;
        Ok((run.finish()?, run.budget()?))
    };
    let erode = |stack: &[&Model]| match (stack.len() > 1).then(|| erode_stack(gpu, stack)) {
        Some(Ok(regions)) => Vec::from_iter(regions.into_iter().map(|region| Ok((region, None)))),
        // One job's failure is not the others'.
        _ => stack.iter().map(alone).collect(),
    };
    stacks.flat_map(erode).collect()
}

fn stackable(a: &Model, b: &Model) -> bool {
    let traits = |model: &Model| {
        let fields = model.words.each_ref().map(Option::is_some);
        (model.size(), model.passes(), fields, Routing { key: 0, ..model.routing })
    };
    // A stack has one budget, one border and one era.
    let is_plain =
        |model: &Model| !model.plot.has_sediment && !model.plot.wraps && model.span.end == u32::MAX;
    is_plain(a)
        && is_plain(b)
        && traits(a) == traits(b)
        && a.active_plans().eq(b.active_plans())
        && a.tasks == b.tasks
        && a.travel_times == b.travel_times
}

/// The rows of wall between two jobs: enough that no step reaches across.
fn wall_rows(model: &Model) -> usize {
    model.tasks.iter().flatten().map(|task| task.reach).fold(1, usize::max)
}

fn erode_stack(gpu: &Gpu, models: &[&Model]) -> Result<Vec<Region>> {
    let words = |field: Field| {
        let word = |model: &Model, x, y| model.words(field).map_or(ONE, |words| words[(x, y)]);
        models[0].words(field).map(|_| Arc::new(stacked(models, ONE, word)))
    };
    let whole = Model {
        start: Arc::new(stacked(models, NODATA, |model, x, y| model.start[(x, y)])),
        roles: Arc::new(stacked(models, OUTSIDE, |model, x, y| model.roles[(x, y)])),
        words: Field::ALL.map(words),
        ..models[0].clone()
    };
    let mut run = GpuRun::new(gpu, &whole)?;
    guarded(&gpu.device, || {
        upload(gpu, &run.buffers().flow, stacked(models, OUTSIDE.into(), unrouted_flow).cells());
        Ok(())
    })?;
    run.advance(whole.passes())?;
    run.settle()?;
    let (all, _) = run.readout(|_, _| true)?;
    let region = |(i, model): (usize, &&Model)| {
        let (heights, receivers) = (layer(&all.heights, i, model), layer(&all.receivers, i, model));
        let depths = all.depths.as_ref().filter(|_| model.needs_depths(true, &heights, &receivers));
        model.region(Readout {
            depths: depths.map(|depths| layer(depths, i, model)),
            sums: layer(&all.sums, i, model),
            states: all.states.iter().map(|(field, words)| (*field, layer(words, i, model))).collect(),
            heights,
            receivers,
        })
    };
    Ok(models.iter().enumerate().map(region).collect())
}

fn stacked<T>(models: &[&Model], wall: T, cell: impl Fn(&Model, usize, usize) -> T + Sync) -> Raster<T>
where
    T: Copy + Default + Send + Sync,
{
    let ((width, rows), walls) = (models[0].size(), wall_rows(models[0]));
    Raster::from_fn(width, models.len() * (rows + walls) - walls, |x, y| {
        let (job, row) = (y / (rows + walls), y % (rows + walls));
        if row >= rows { wall } else { cell(models[job], x, row) }
    })
}

/// The part of a stack that is one job's.
fn layer<T: Copy>(stack: &Raster<T>, index: usize, model: &Model) -> Raster<T> {
    let (width, rows) = model.size();
    Raster::new(
        width,
        rows,
        stack.cells()[index * (rows + wall_rows(model)) * width..][..rows * width].to_vec(),
    )
}
