//! Pads and roads, which erosion leaves exactly as they are graded.

use glam::{FloatExt, Vec3Swizzles};

use super::canvas::Canvas;
use super::field::Line;
use super::rivers::Bed;
use super::{Feature, Landform};

/// A cutting or an embankment is this many times as wide as it is high.
const BATTER_RUN: f32 = 3.5;

const USUAL_ROAD_M: f32 = 10.0;

/// A pad's level reaches this many cells past its outline, so that it is level in detail too.
const MARGIN_CELLS: f32 = 2.5;

pub fn grade(canvas: &mut Canvas, number: usize, feature: &Feature, rivers: &[Bed]) {
    let (is_pad, cell_m) = (feature.kind == Landform::Pad, canvas.cell_m);
    let line = if is_pad { outline(canvas, feature) } else { road(canvas, feature) };
    let step_m = line.iter().map(|at| (canvas.height_m(at.xy()) - at.z).abs()).fold(0.0, f32::max);
    let usual_m = (BATTER_RUN * step_m).max(6.0 * cell_m);
    let (flat_m, batter_m) = if is_pad {
        (MARGIN_CELLS * cell_m, canvas.width_m(feature, usual_m))
    } else {
        (0.5 * canvas.width_m(feature, USUAL_ROAD_M), usual_m)
    };
    if is_pad && line.iter().all(|at| canvas.height_m(at.xy()) > at.z + 1.0) {
        canvas.clash(
            number,
            line[0].xy(),
            "this pad lies below the ground at every corner, so water may stand on it",
        );
    }
    let pad_m = is_pad.then_some(line[0].z);
    canvas.along(&line, is_pad, flat_m + batter_m, |cell, away_m, level_m| {
        let (beyond, level_m) = (away_m.smoothstep(flat_m, flat_m + batter_m), pad_m.unwrap_or(level_m));
        cell.height_m =
            if beyond == 0.0 { level_m + cell.grain_m } else { level_m.lerp(cell.height_m, beyond) };
        cell.hold = cell.hold.max((1.0 - beyond) * (1.0 - beyond) * (1.0 - beyond));
    });
    let field = canvas.field(&line, is_pad, 4.0 * cell_m);
    if let Some(at) = rivers.iter().find_map(|river| river.meets(&field, 1.0)) {
        canvas.clash(number, at, "a river crosses here, and keeps its channel");
    }
}

/// Straight sides, at the pad's own level or else at the mean of its corners.
fn outline(canvas: &Canvas, feature: &Feature) -> Line {
    let corners = canvas.points(feature);
    let mean_m = corners.iter().map(|&at| canvas.height_m(at)).sum::<f32>() / corners.len() as f32;
    let level_m = feature.height_m(0).map_or(mean_m, |it| it as f32);
    corners.iter().chain(&corners[..1]).map(|at| at.extend(level_m)).collect()
}

/// An even grade from each point to the next.
fn road(canvas: &Canvas, feature: &Feature) -> Line {
    let points = canvas.points(feature);
    let height_m = |at: usize| feature.height_m(at).map_or(canvas.height_m(points[at]), |it| it as f32);
    let graded = canvas.curve(feature, false, 0.0).into_iter().map(|(at, place)| {
        at.extend(
            height_m(place as usize)
                .lerp(height_m((place as usize + 1).min(points.len() - 1)), place - place.floor()),
        )
    });
    graded.collect()
}
