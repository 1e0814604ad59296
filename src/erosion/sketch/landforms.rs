//! Mountains, plateaus, coasts and the strokes of brushes.

use glam::{FloatExt, Vec2, Vec3Swizzles};

use super::canvas::{Canvas, Cell};
use super::field::Line;
use super::{Feature, Landform};
use crate::{Raster, Window, random};

/// With no height given, a mountain rises by this share of the region's side, and a plateau or a stroke by that. A side
/// counts only up to [`USUAL_SIDE_M`], so that a feature on a large region stays local.
const USUAL_MOUNTAIN: f32 = 0.13;
const USUAL_STEP: f32 = 0.03;
const USUAL_SIDE_M: f32 = 5000.0;

/// With no width given, a mountain is this many times as wide as it is high.
const USUAL_SPREAD: f32 = 5.0;

/// A saddle lies below the summits beside it by up to this share of the distance between them.
const SADDLE: f32 = 0.11;

/// Works in a feature, if it is of a kind that only raises or lowers the ground.
pub fn shape(canvas: &mut Canvas, number: usize, feature: &Feature) {
    match feature.kind {
        Landform::Ridge | Landform::Peak | Landform::Volcano => mountain(canvas, number, feature),
        Landform::Plateau => plateau(canvas, feature),
        kind if kind.is_stroke() => stroke(canvas, feature),
        _ => {}
    }
}

fn mountain(canvas: &mut Canvas, number: usize, feature: &Feature) {
    let (points, cell_m) = (canvas.points(feature), canvas.cell_m);
    let summit_m = |at: usize| {
        feature
            .height_m(at)
            .map_or(canvas.height_m(points[at]) + USUAL_MOUNTAIN * canvas.side_m().min(USUAL_SIDE_M), |it| {
                it as f32
            })
    };
    let summits_m = Vec::from_iter((0..points.len()).map(summit_m));
    let rise_m =
        points.iter().zip(&summits_m).map(|(&at, top_m)| top_m - canvas.height_m(at)).fold(0.0, f32::max);
    let crest = |(at, place): (Vec2, f32)| {
        let (from, t) = (place as usize, place - place.floor());
        let to = (from + 1).min(points.len() - 1);
        let depth = 0.7 + 0.3 * random::signed_unit(random::hash(number as u32, from as u32)) as f32;
        let knolls = 1.0 + 0.9 * random::noise(number as u32, f64::from(3.7 * place), 0.4) as f32;
        let saddle_m = (SADDLE * points[from].distance(points[to]) * cell_m).min(0.3 * rise_m);
        at.extend(summits_m[from].lerp(summits_m[to], t) - saddle_m * depth * knolls * 4.0 * t * (1.0 - t))
    };
    let line = Line::from_iter(canvas.curve(feature, false, 0.08).into_iter().map(crest));
    let half_m = 0.5 * canvas.width_m(feature, USUAL_SPREAD * rise_m);
    let (crater_m, is_volcano) =
        if feature.kind == Landform::Volcano { (0.11 * half_m, true) } else { (0.0, false) };
    // A volcano is an even cone, and other mountains have spurs and hollows.
    let raggedness = if is_volcano { 0.12 } else { 0.42 };
    canvas.along(&line, false, crater_m + half_m / (1.0 - raggedness), |cell: &mut Cell, away_m, top_m| {
        let off_m = away_m - crater_m;
        let down = (off_m.abs() / half_m * (1.0 + raggedness * cell.noise)).min(1.0);
        let share = if off_m < 0.0 {
            1.0 - 1.3 * down * (1.0 + 0.5 * off_m / crater_m)
        } else {
            (1.0 - down) * (1.0 - 0.6 * down * (2.0 - down))
        };
        cell.height_m = cell.height_m.max(cell.height_m.lerp(top_m, share));
        cell.hold = cell.hold.max(if off_m < 0.0 { 1.0 } else { 0.6 * (1.0 - off_m / (2.5 * cell_m)) });
    });
}

/// Marks each summit that other features or the ground have left more than 5% from its drawn height.
pub fn check_summits(canvas: &mut Canvas, features: &[Feature]) {
    for (number, feature) in
        features.iter().enumerate().filter(|(_, it)| matches!(it.kind, Landform::Ridge | Landform::Peak))
    {
        for (at, point) in canvas.points(feature).into_iter().enumerate() {
            let is_on_grid = canvas.cells.get(point.x.round() as isize, point.y.round() as isize).is_some();
            let off = |drawn_m: f64| {
                (canvas.height_m(point) - drawn_m as f32).abs()
                    > (0.05 * drawn_m.abs() as f32).max(canvas.cell_m)
            };
            if is_on_grid && feature.height_m(at).is_some_and(off) {
                canvas.clash(
                    number,
                    point,
                    "this summit is not at its height, as higher ground or water lies over it",
                );
            }
        }
    }
}

fn plateau(canvas: &mut Canvas, feature: &Feature) {
    let line = Line::from_iter(canvas.curve(feature, true, 0.07).into_iter().map(|(at, _)| at.extend(0.0)));
    let ground_m = line.iter().map(|at| canvas.height_m(at.xy())).sum::<f32>() / line.len() as f32;
    let top_m = feature
        .height_m(0)
        .map_or(ground_m + 1.5 * USUAL_STEP * canvas.side_m().min(USUAL_SIDE_M), |it| it as f32);
    let skirt_m = canvas.width_m(feature, 2.6 * (top_m - ground_m).abs());
    canvas.along(&line, true, 1.3 * skirt_m, |cell, away_m, _| {
        let down = (away_m / skirt_m + 0.3 * cell.noise).clamp(0.0, 1.0);
        // The top falls a little toward the rim, so that it drains.
        let surface_m = top_m - 0.01 * (skirt_m + away_m).clamp(0.0, skirt_m) + 0.004 * skirt_m * cell.noise;
        cell.height_m = cell.height_m.lerp(surface_m, (1.0 - down) * (1.0 - down) * (1.0 - 0.5 * down));
    });
}

fn stroke(canvas: &mut Canvas, feature: &Feature) {
    let points = canvas.points(feature);
    let line = Line::from_iter(points.iter().map(|at| at.extend(0.0)));
    let radius_m = 0.5 * canvas.width_m(feature, 0.14 * canvas.side_m());
    let strength = |away_m: f32| 1.0 - away_m.smoothstep(0.0, radius_m);
    let given_m = feature.height_m(0).map(|it| it as f32);
    let step_m = given_m.unwrap_or(USUAL_STEP * canvas.side_m().min(USUAL_SIDE_M));
    match feature.kind {
        Landform::Raise => {
            canvas.along(&line, false, radius_m, |cell, away_m, _| cell.height_m += step_m * strength(away_m))
        }
        Landform::Lower => {
            canvas.along(&line, false, radius_m, |cell, away_m, _| cell.height_m -= step_m * strength(away_m))
        }
        Landform::Flatten => {
            let level_m = given_m.unwrap_or(canvas.height_m(points[0]));
            canvas.along(&line, false, radius_m, |cell, away_m, _| {
                cell.height_m = cell.height_m.lerp(level_m, (2.0 * strength(away_m)).min(1.0))
            });
        }
        _ => {
            let field = canvas.field(&line, false, radius_m);
            let mut blurred =
                Window::whole(canvas.cells.size()).cut(&canvas.cells, field.window).map(|cell| cell.height_m);
            for apart in
                (0..=((0.4 * radius_m / canvas.cell_m) as u32).max(2).ilog2()).map(|doublings| 1 << doublings)
            {
                blurred = Raster::from_fn(blurred.width(), blurred.height(), |x, y| {
                    let near = |(dx, dy): (isize, isize)| {
                        *blurred.clamped(x as isize + apart * dx, y as isize + apart * dy)
                    };
                    let known = crate::erosion::flow::STEPS
                        .map(near)
                        .map(|it: f32| if it.is_nan() { blurred[(x, y)] } else { it });
                    (4.0 * blurred[(x, y)]
                        + 2.0 * known[..4].iter().sum::<f32>()
                        + known[4..].iter().sum::<f32>())
                        / 16.0
                });
            }
            for (y, x) in itertools::iproduct!(0..field.window.height, 0..field.window.width) {
                let cell = &mut canvas.cells[(field.window.x as usize + x, field.window.y as usize + y)];
                let share = (2.0 * strength(field.cells[(x, y)][0] * canvas.cell_m)).min(1.0);
                if share > 0.001 {
                    (cell.height_m, cell.hold) =
                        (cell.height_m.lerp(blurred[(x, y)], share), cell.hold.max(0.3 * share));
                }
            }
        }
    }
}

/// Sinks the sea, and brings the land down to meet it.
pub fn coast(canvas: &mut Canvas, number: usize, feature: &Feature) {
    let is_closed = feature.points.len() > 3 && feature.points.first() == feature.points.last();
    let open = Feature { points: feature.points[usize::from(is_closed)..].into(), ..feature.clone() };
    let mut line =
        Line::from_iter(canvas.curve(&open, is_closed, 0.07).into_iter().map(|(at, _)| at.extend(0.0)));
    let (first, last, far) = (line[0], line[line.len() - 1], 4.0 * canvas.side_m() / canvas.cell_m);
    if !is_closed {
        let along = (last - first).xy().normalize_or(Vec2::X) * far;
        line.extend([last + along.extend(0.0), last + (along + along.perp()).extend(0.0)]);
        line.extend([first + (along.perp() - along).extend(0.0), first - along.extend(0.0), first]);
    }
    let (sea_m, plain_m) = (canvas.sea_m, canvas.width_m(feature, 0.16 * canvas.side_m()));
    canvas.along(&line, true, 1.5 * plain_m, |cell, away_m, _| {
        if away_m < 0.0 {
            cell.height_m = cell.height_m.min(sea_m - 0.4 + 0.035 * away_m * (1.0 + 0.5 * cell.noise));
        } else {
            let inland = (away_m / plain_m * (1.0 + 0.33 * cell.noise)).min(1.0);
            let shore_m = sea_m + 0.3 + 0.008 * away_m;
            cell.height_m = shore_m
                .lerp(cell.height_m.max(sea_m + 0.3), inland * (0.35 + inland * (2.3 - 1.65 * inland)));
        }
    });
    let (width, height) = canvas.cells.size();
    let mut border = (0..width)
        .flat_map(|x| [(x, 0), (x, height - 1)])
        .chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
    if !border.any(|cell| canvas.cells[cell].height_m < sea_m) {
        canvas.clash(
            number,
            first.xy(),
            "this sea does not reach the border, so it is only a hollow: draw a lake instead",
        );
    }
}
