//! The masks that artists texture by: 8 bits, black to white, north row first.

use glam::{DVec2, Vec2};

use super::scene::{Grid, Samples, Scene};
use crate::erosion::field::{Colours, Layer};
use crate::erosion::{Field, Model, Region};
use crate::io::canvas::{ROUNDER, cover};
use crate::layers::detail::Erode;
use crate::{Raster, Result, fixed};

/// Masks by name.
pub(super) type Masks = Vec<(&'static str, Raster<u8>)>;

/// The slope of white in `slope`. It is the same in every export, so that a material made for one suits all.
pub(super) const SLOPE_WHITE_DEG: f32 = 90.0;

/// A share from 0 to 1 as a shade. NaN is black.
pub(super) fn shade(share: f64) -> u8 {
    (255.0 * share + 0.5) as u8
}

/// A scene's masks with `slope`, all black where there is no data.
pub(super) fn all(scene: &dyn Scene, samples: &Samples, erode: &mut Erode) -> Result<Masks> {
    let per_radian = SLOPE_WHITE_DEG.to_radians().recip();
    let mut masks = scene.masks(&samples.grid, erode)?;
    masks.push(("slope", samples.map_gradients(|rise| byte(255.0 * per_radian * incline(rise)))));
    for (_, mask) in masks.iter_mut().filter(|_| samples.summary.nodata_cells > 0) {
        for (shade, height) in mask.cells_mut().iter_mut().zip(samples.heights.cells()) {
            *shade = if height.is_nan() { 0 } else { *shade };
        }
    }
    Ok(masks)
}

/// A tangent-space normal map: red is east, and green is north or, as DirectX has it, south.
pub(super) fn normals(samples: &Samples, green_is_south: bool) -> Raster<[u8; 3]> {
    let green = if green_is_south { -1.0 } else { 1.0 };
    samples.map_gradients(|rise| {
        let scale = 127.5 / (1.0 + rise.length_squared()).sqrt();
        [byte(127.5 - rise.x * scale), byte(127.5 + green * rise.y * scale), byte(127.5 + scale)]
    })
}

/// The angle of a slope, to within 0.00003 radians. Unlike `atan`, it runs in vector lanes.
#[inline(always)]
fn incline(rise: Vec2) -> f32 {
    // The tangent of half the angle is under 1, where Hastings's polynomial holds.
    let half = rise.length() / (1.0 + (1.0 + rise.length_squared()).sqrt());
    let s = half * half;
    2.0 * half * (0.999_866 + s * (-0.330_299_5 + s * (0.180_141 + s * (-0.085_133 + s * 0.020_835_1))))
}

/// The byte nearest to a number that is not negative. Unlike a cast, it runs in vector lanes.
#[inline(always)]
fn byte(value: f32) -> u8 {
    (value.min(255.0) + ROUNDER).to_bits() as u8
}

/// `flow`, the logarithm of drainage area, and `wear`, how hard water cuts: √area × slope.
pub(super) fn of_drainage(region: &Region, from: &Grid, grid: &Grid) -> Masks {
    let (width, height) = region.areas.size();
    let largest = region.areas.cells().iter().copied().max().unwrap_or(1).max(2);
    let per_log = libm::logf(largest as f32).recip();
    let share = |cells: u32| libm::logf(cells.max(1) as f32) * per_log;
    // Nearly every cell drains only a few others.
    let of_few: Vec<f32> = (0..1024).map(share).collect();
    let flow = Raster::from_fn(width, height, |x, y| {
        let cells = region.areas[(x, y)];
        of_few.get(cells as usize).copied().unwrap_or_else(|| share(cells))
    });
    let flow_mask = grid.resample((&flow, from), |&share| share.into(), shade);
    drop(flow);
    let wear = Raster::from_fn(width, height, |x, y| {
        let Some((to_x, to_y)) = region.receiver(x, y) else { return 0.0 };
        let drop = (region.height_m(x, y) - region.height_m(to_x, to_y)).max(0.0) as f32;
        let run_squared = if to_x != x && to_y != y { 2.0 } else { 1.0 };
        drop * (region.areas[(x, y)] as f32 / run_squared).sqrt()
    });
    let white = near_greatest((width, height), |x, y| wear[(x, y)].into());
    vec![
        ("flow", flow_mask),
        ("wear", grid.resample((&wear, from), |&cut| cut.into(), |cut| shade(cut / white))),
    ]
}

/// A region's fields that have no mask of their own making.
pub(super) fn further_fields(region: &Region) -> impl Iterator<Item = (Field, &dyn Layer)> {
    let has_own = |field| [Field::Height, Field::Area, Field::Water].contains(&field);
    region.layers().filter(move |&(field, _)| field.spec().in_checksum && !has_own(field))
}

/// A mask for each of [`further_fields`], under the field's name. White is about its greatest value.
pub(super) fn of_fields(region: &Region, from: &Grid, grid: &Grid) -> Masks {
    let mask = |(field, layer): (Field, &dyn Layer)| {
        let mut numbers = layer.numbers();
        if field.spec().colours == Colours::LogBlues {
            numbers = numbers.par_map(|number| libm::log1p(number / (region.cell_m * region.cell_m)));
        }
        let white = near_greatest(numbers.size(), |x, y| numbers[(x, y)]);
        (field.name(), grid.resample((&numbers, from), |&number| number, |number| shade(number / white)))
    };
    further_fields(region).map(mask).collect()
}

/// [`of_drainage`] for a scene that keeps none, by routing water over its heights on the grid `from`.
pub(super) fn by_draining(scene: &dyn Scene, from: &Grid, grid: &Grid, erode: &mut Erode) -> Result<Masks> {
    let heights = scene.heights(from).map(|&metres| fixed::or_nodata(metres.into()));
    let model = Model::draining(scene.identity().1, from.cell_m, heights)?;
    Ok(of_drainage(&*erode(&model)?, from, grid))
}

/// White lines through `(point, width in metres)`, each at least a sample wide.
pub(super) fn of_lines(
    grid: &Grid,
    lines: impl IntoIterator<Item = impl IntoIterator<Item = (DVec2, f64)>>,
) -> Raster<u8> {
    let corner = grid.bounds()[0];
    let in_pixels = |(point, width_m): (DVec2, f64)| {
        (((point - corner) / grid.cell_m).as_vec2(), (width_m / grid.cell_m).max(1.0) as f32)
    };
    let mut mask = Raster::filled(grid.size.0, grid.size.1, 0);
    cover(&mut mask, lines.into_iter().map(|line| line.into_iter().map(in_pixels)), |_, _| ());
    mask
}

/// The value that about one cell in five hundred passes, so that a few extremes do not darken a mask.
fn near_greatest((width, height): (usize, usize), value: impl Fn(usize, usize) -> f64) -> f64 {
    let stride = (width * height).isqrt() / 300 + 1;
    let cells = (0..height).step_by(stride).flat_map(|y| (0..width).step_by(stride).map(move |x| (x, y)));
    let mut values: Vec<f64> =
        cells.map(|(x, y)| value(x, y)).filter(|value| !value.is_nan()).chain([0.0]).collect();
    let rank = values.len() - 1 - values.len() / 500;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
