//! Protection that fades out round the cells that are held, so that they stand on no step.

use crate::Raster;
use crate::erosion::flow::STEPS;
use crate::erosion::units::ONE;

/// Full protection on the held cells, which falls to none `width` cells from them, in 1024ths.
pub fn round(held: &Raster<bool>, width: f64) -> Raster<i32> {
    let reach = width as isize;
    let offsets = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (dx, dy)));
    let share = |(dx, dy): (isize, isize)| {
        // Protection acts again in every pass, so a little goes a long way.
        let near = (1.0 - ((dx * dx + dy * dy) as f64).sqrt() / width).max(0.0);
        (near * near * near * f64::from(ONE)) as i32
    };
    let side = 2 * reach as usize + 1;
    let stamp = Raster::new(side, side, offsets.map(share).collect());

    let on_shore =
        |x: isize, y: isize| STEPS[..4].iter().any(|(dx, dy)| held.get(x + dx, y + dy) == Some(&false));
    let shore_in = |y| {
        Vec::from_iter(
            (0..).zip(held.row(y)).filter(|&(x, &held)| held && on_shore(x, y as isize)).map(|(x, _)| x),
        )
    };
    let shores = Raster::from_fn(1, held.height(), |_, y| shore_in(y));
    Raster::from_rows(held.width(), held.height(), |y, row| {
        row.iter_mut().zip(held.row(y)).for_each(|(share, &held)| *share = if held { ONE } else { 0 });
        for dy in -reach..=reach {
            for &x in shores.get(0, y as isize + dy).into_iter().flatten() {
                let (first, line) = (x - reach, stamp.row((dy + reach) as usize));
                let shares = row[first.max(0) as usize..].iter_mut();
                shares
                    .zip(&line[(-first).max(0) as usize..])
                    .for_each(|(share, &near)| *share = near.max(*share));
            }
        }
    })
}

/// A map of protection, with a verge round the cells that it protects wholly.
pub fn with_verge(map: &Raster<f32>, width: f64) -> Raster<f32> {
    let verge = round(&map.par_map(|&share| share >= 1.0), width);
    Raster::from_fn(map.width(), map.height(), |x, y| map[(x, y)].max(verge[(x, y)] as f32 / ONE as f32))
}
