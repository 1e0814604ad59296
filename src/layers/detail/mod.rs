//! Fine detail: double the resolution, add roughness, erode briefly, and repeat.
//!
//! Every level is the same job measured in cells, and cuts in proportion to the slope that it finds.
//! So one recipe suits plains and mountains at any cell size, and level ground stays level.

mod board;
mod channels;
mod double;
mod water;

use std::sync::Arc;

pub use self::board::{BoardDetail, Ravines, board};
use self::double::double;
use crate::erosion::{Field, Inputs, Model, Recipe, Region};
use crate::error::{Result, refuse};
use crate::raster::MAX_SIDE;
use crate::{Raster, Settings, random, settings};

/// The strength of the first levels; later ones keep the last. The sides of each level's ravines
/// are the next level's slopes, so an even strength would turn the ground to fur.
const STRENGTHS: [f64; 5] = [1.0, 0.75, 0.55, 0.4, 0.3];

/// The most cells that a river's profile moves upstream in a pass, so that large rivers keep their beds.
const TOP_SPEED_CELLS: f64 = 0.7;

/// Erodes a job to its end, on any back end.
pub type Erode<'a> = dyn FnMut(&Model) -> Result<Arc<Region>> + 'a;

/// A region with `levels` doublings of detail: the same footprint, valleys, outlets, water and nodata,
/// and new ravines. `seed`, `settings` and `inputs` are those that made it. Hard rock gets shallower
/// ravines, and under a slope limit they have flat faces.
pub fn region(
    seed: u64,
    settings: &Settings,
    inputs: &Inputs,
    region: &Region,
    levels: u32,
    erode: &mut Erode,
) -> Result<Arc<Region>> {
    check_levels(region.heights.size(), levels)?;
    if levels > 0 && settings.region.edges == settings::Edges::Wrap {
        refuse!(
            "detail does not wrap, so it would leave a seam: erode more cells of a smaller region.cell_m instead"
        );
    }
    let hardness = inputs.hardness_map(seed, settings)?;
    let mut refined =
        |coarse: &Region| refine(seed, &settings.erosion, hardness.as_ref(), coarse, levels, erode);
    match &region.water {
        Some(depths) if levels > 0 => {
            let fine = Arc::unwrap_or_clone(refined(&water::frozen(region, depths))?);
            Ok(Arc::new(water::thawed(fine, region, depths)))
        }
        _ => refined(region),
    }
}

fn refine(
    seed: u64,
    knobs: &settings::Erosion,
    hardness: Option<&Raster<f32>>,
    coarse: &Region,
    levels: u32,
    erode: &mut Erode,
) -> Result<Arc<Region>> {
    let mut fine: Option<Arc<Region>> = None;
    for level in 1..=levels {
        let seed = random::derive_seed(seed, "detail", level.into());
        let strength = STRENGTHS[STRENGTHS.len().min(level as usize) - 1];
        let cell_m = coarse.cell_m / f64::from(1 << level);
        let (heights, outlets) = double(seed, fine.take().as_deref().unwrap_or(coarse), strength);
        let hardness = hardness.map(|map| stretched(map, heights.size()));
        let knobs = recipe(knobs, cell_m, strength);
        let recipe =
            Recipe::new(seed, knobs, cell_m, heights, &outlets).with_map(Field::Hardness, hardness.as_ref());
        let model = Recipe { top_speed_cells: TOP_SPEED_CELLS, ..recipe }.model()?;
        drop((outlets, hardness));
        fine = Some(erode(&model)?);
    }
    Ok(fine.unwrap_or_else(|| Arc::new(coarse.clone())))
}

/// Refuses more levels than a raster of some size has room for.
pub fn check_levels((width, height): (usize, usize), levels: u32) -> Result<()> {
    let most = (MAX_SIDE / width.max(height).max(1)).max(1).ilog2();
    if levels > most {
        refuse!(
            "detail {levels} would take {width}x{height} cells past the limit of {MAX_SIDE} a side: \
             the most that fits is {most}"
        );
    }
    Ok(())
}

/// A map over the same footprint at another size.
fn stretched(map: &Raster<f32>, (width, height): (usize, usize)) -> Raster<f32> {
    let scale = map.width() as f64 / width as f64;
    let at = |cell: usize| (cell as f64 + 0.5) * scale - 0.5;
    Raster::from_fn(width, height, |x, y| map.linear(at(x), at(y), |&value| value.into()) as f32)
}

/// The brief erosion of one level. At an area exponent of ½, erodibility needs no scaling with the cell.
fn recipe(coarse: &settings::Erosion, cell_m: f64, strength: f64) -> settings::Erosion {
    let cell_m2 = cell_m * cell_m;
    settings::Erosion {
        passes: 3,
        uplift_m: 0.0,
        erodibility: 0.055 * strength,
        area_exponent: 0.5,
        channel_ha: 11.5 * cell_m2 / 1e4,
        creep_m2: 0.06 * cell_m2,
        infill: 0.1,
        // A ravine in a face that stands at the limit needs steeper sides than the face.
        max_slope: 1.6 * coarse.max_slope,
        wander: coarse.wander,
        ..Default::default()
    }
}
