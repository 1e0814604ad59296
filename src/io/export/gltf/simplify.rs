//! Triangles over a grid of heights that stay within some error of every one.
//!
//! They are a right-triangulated irregular network (Evans, Kirkpatrick and Townsend 2001): a triangle is halved across its
//! long side for as long as it errs too much. Each midpoint's error here includes those of all the midpoints under it, so it
//! is a true bound, and two triangles that share a long side always split together.

use glam::IVec2;

use crate::Raster;

/// Triangles by the columns and rows of their corners, anticlockwise from above. NaN is a hole. `weight` multiplies the
/// error at a sample, and is at least 1.
pub fn triangles(
    heights: &Raster<f32>,
    most_error: f32,
    weight: impl Fn(IVec2) -> f32 + Sync,
) -> Vec<[IVec2; 3]> {
    let side = (heights.width().max(heights.height()) - 1).next_power_of_two() as i32;
    let height = |at: IVec2| heights.get(at.x as isize, at.y as isize).copied().unwrap_or(f32::NAN);
    let mut errors = Raster::filled(heights.width(), heights.height(), 0.0_f32);
    // Past the grid's far sides every triangle is divided, so that the mesh ends exactly there.
    let error = |errors: &Raster<f32>, at: IVec2| match errors.get(at.x as isize, at.y as isize) {
        Some(&error) => error,
        None if at.min_element() < 0 || at.max_element() > side => 0.0,
        None => f32::INFINITY,
    };
    for step in (0..side.ilog2()).map(|doublings| 1 << doublings) {
        // The middles of the sides of squares come first, and then the middles of the squares.
        for is_centre in [false, true] {
            for row in 0..=(heights.height() as i32 - 1) / step {
                let first = if is_centre { 1 } else { 1 - row % 2 };
                let columns = (first..=(heights.width() as i32 - 1) / step).step_by(2);
                for column in columns.filter(|_| !is_centre || row % 2 == 1) {
                    let at = IVec2::new(column, row) * step;
                    let (along, under) = match is_centre {
                        true => {
                            (IVec2::new(1, if (column + row) % 4 == 2 { 1 } else { -1 }), IVec2::new(step, 0))
                        }
                        false => (IVec2::new(column % 2, row % 2), IVec2::splat(step / 2)),
                    };
                    let own = (height(at) - 0.5 * (height(at + along * step) + height(at - along * step)))
                        .abs()
                        * weight(at);
                    let children =
                        [under, under.perp(), -under, -under.perp()].map(|way| error(&errors, at + way));
                    let sum = own + children.into_iter().fold(0.0, f32::max);
                    errors[(at.x as usize, at.y as usize)] = if sum.is_nan() { f32::INFINITY } else { sum };
                }
            }
        }
    }

    let [a, b, c, d] = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|corner| corner * side);
    let (mut open, mut kept) = (vec![[c, a, b], [a, c, d]], Vec::new());
    while let Some(corners @ [from, to, apex]) = open.pop() {
        let (nearest, middle) = (from.min(to).min(apex), (from + to) / 2);
        if nearest.x + 1 >= heights.width() as i32 || nearest.y + 1 >= heights.height() as i32 {
            continue;
        }
        if (from - to).abs().max_element() > 1 && error(&errors, middle) > most_error {
            open.extend([[apex, from, middle], [to, apex, middle]]);
        } else if corners.iter().all(|&corner| !height(corner).is_nan()) {
            kept.push(corners);
        }
    }
    kept
}
