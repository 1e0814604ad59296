//! A whole level of detail as a region of its own, with its drainage.

use std::sync::Arc;

use super::Detail;
use crate::erosion::flow::{OUTLET, STEPS};
use crate::erosion::{Inputs, Model, Recipe, Region};
use crate::error::{Result, refuse};
use crate::fixed::NODATA;
use crate::raster::MAX_SIDE;
use crate::{Raster, Settings, Window, settings};

/// Erodes a job to its end, on any back end.
pub type Erode<'a> = dyn FnMut(&Model) -> Result<Arc<Region>> + 'a;

/// A region with `levels` doublings of [`Detail`]: the same footprint, valleys, outlets, water and nodata. `seed`,
/// `settings` and `inputs` are those that made it. `erode` finds its drainage, and fills any small pits that it has.
pub fn region(
    seed: u64,
    settings: &Settings,
    inputs: &Inputs,
    region: &Region,
    levels: u32,
    erode: &mut Erode,
) -> Result<Arc<Region>> {
    check_levels(region.heights.size(), levels)?;
    if levels == 0 {
        return Ok(Arc::new(region.clone()));
    }
    check_seamless(settings, levels)?;
    let detail = Detail::new(seed, settings, inputs, region)?;
    let (width, height) = detail.size(levels);
    let shore_at = |x: i32, y: i32| detail.shores.as_ref().map(|shores| shores.at(levels, x, y));
    let beds_and_depths = detail.assembled(levels, Window::whole((width, height)), |tile, depths_m| {
        Raster::from_fn(tile.window.width, tile.window.height, |x, y| {
            let (bed, shore) =
                (tile.heights[(x, y)], shore_at(tile.window.x + x as i32, tile.window.y + y as i32));
            let is_wet = bed != NODATA && depths_m.as_ref().is_some_and(|depths_m| depths_m[(x, y)] > 0.0);
            [bed, shore.filter(|_| is_wet).map_or(0, |shore| shore.level - bed)]
        })
    })?;

    let on_rim = |heights: &Raster<i32>, x: usize, y: usize| {
        STEPS
            .iter()
            .any(|(dx, dy)| heights.get(x as isize + dx, y as isize + dy).is_none_or(|&it| it == NODATA))
    };
    // Water is routed over the surface of the sea and the lakes, as if they were ice.
    let surface = beds_and_depths.par_map(|[bed, depth]| bed + depth);
    let outlets = Raster::from_fn(width, height, |x, y| {
        let (cell, middle) = ((x >> levels, y >> levels), 1 << (levels - 1));
        match beds_and_depths[(x, y)] {
            [NODATA, _] => false,
            [_, depth] if depth > 0 && shore_at(x as i32, y as i32).is_some_and(|shore| shore.is_outlet) => {
                true
            }
            _ if region.receivers[cell] != OUTLET => false,
            _ if on_rim(&region.heights, cell.0, cell.1) => on_rim(&surface, x, y),
            _ => (x % (2 * middle), y % (2 * middle)) == (middle, middle),
        }
    });
    let still = settings::Erosion { passes: 0, creep_m2: 0.0, ..Default::default() };
    let model = Recipe::new(seed, still, detail.cell_m(levels), surface, &outlets).model()?;
    let mut fine = Arc::unwrap_or_clone(erode(&model)?);
    for (height, &[bed, depth]) in fine.heights.cells_mut().iter_mut().zip(beds_and_depths.cells()) {
        *height = if depth > 0 { bed } else { *height };
    }
    fine.water = region.water.as_ref().map(|_| beds_and_depths.par_map(|[_, depth]| *depth));
    Ok(Arc::new(fine))
}

/// Refuses detail for a region that wraps.
pub(crate) fn check_seamless(settings: &Settings, levels: u32) -> Result<()> {
    if levels > 0 && settings.region.edges == settings::Edges::Wrap {
        refuse!(
            "detail does not wrap, so it would leave a seam: erode more cells of a smaller region.cell_m instead"
        );
    }
    Ok(())
}

/// Refuses more levels than one raster of some size has room for.
pub fn check_levels((width, height): (usize, usize), levels: u32) -> Result<()> {
    let most = (MAX_SIDE / width.max(height).max(1)).max(1).ilog2().min(super::MOST_LEVELS);
    if levels > most {
        refuse!(
            "detail {levels} would take {width}x{height} cells past the limit of {MAX_SIDE} a side: \
             the most that fits is {most}"
        );
    }
    Ok(())
}
