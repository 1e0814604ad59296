//! Rivers and lakes. A river's bed falls all the way, and meets each lake on its line at that lake's level.

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles};

use super::Feature;
use super::canvas::Canvas;
use super::field::{Field, Line};

/// The least slope of a river's bed, and the most that one is given where its heights are left to be chosen.
const LEAST_SLOPE: f32 = 0.0008;
const USUAL_SLOPE: f32 = 0.02;

/// How far a floodplain and a lake's rim stand above the water, and how they rise from it.
const BANK_M: f32 = 0.7;
const FLOOR_SLOPE: f32 = 0.012;

/// A valley's side is this many times as wide as it is high.
const SIDE_RUN: f32 = 3.2;

/// A river's line, with the height of its bed.
pub struct Bed {
    pub line: Line,
}

struct Lake {
    outline: Line,
    level_m: f32,
    shore_m: f32,
    inside: Field,
    has_outflow: bool,
}

impl Lake {
    fn new(canvas: &Canvas, feature: &Feature) -> Self {
        let outline =
            Line::from_iter(canvas.curve(feature, true, 0.09).into_iter().map(|(at, _)| at.extend(0.0)));
        let banks_m = || outline.iter().map(|at| canvas.height_m(at.xy()));
        let level_m = feature.height_m(0).map_or(banks_m().fold(f32::MAX, f32::min), |it| it as f32);
        let step_m = banks_m().map(|bank_m| (bank_m - level_m).abs()).fold(0.0, f32::max);
        let shore_m = canvas
            .width_m(feature, (1.5 * SIDE_RUN * step_m).clamp(0.04 * canvas.side_m(), 0.2 * canvas.side_m()));
        Self {
            inside: canvas.field(&outline, true, canvas.cell_m),
            outline,
            level_m,
            shore_m,
            has_outflow: false,
        }
    }

    fn holds(&self, at: Vec2) -> bool {
        let cell = at.round().as_ivec2();
        self.inside
            .cells
            .get((cell.x - self.inside.window.x) as isize, (cell.y - self.inside.window.y) as isize)
            .is_some_and(|it| it[0] < 0.0)
    }

    fn dig(&self, canvas: &mut Canvas) {
        let (cell_m, level_m) = (canvas.cell_m, self.level_m);
        canvas.along(&self.outline, true, 1.3 * self.shore_m, |cell, away_m, _| {
            if away_m < 0.0 {
                // Water that leaves nowhere stands on an outlet, which has no depth of its own.
                let depth_m = if self.has_outflow {
                    2.5 + (-0.09 * away_m * (1.0 + 0.4 * cell.noise)).min(40.0)
                } else {
                    0.0
                };
                (cell.height_m, cell.hold) = (level_m - depth_m, 1.0);
            } else {
                let inland = (away_m / self.shore_m * (1.0 + 0.23 * cell.noise)).smoothstep(0.0, 1.0);
                cell.height_m = (level_m + BANK_M + FLOOR_SLOPE * away_m).lerp(cell.height_m, inland);
                cell.hold = cell.hold.max(1.5 - away_m / (3.0 * cell_m));
            }
        });
        let window = self.inside.window;
        for (y, x) in itertools::iproduct!(0..window.height, 0..window.width).filter(|_| !self.has_outflow) {
            canvas.ponds[(window.x as usize + x, window.y as usize + y)] |=
                self.inside.cells[(x, y)][0] < 0.0;
        }
    }
}

/// Shapes the valleys and the lakes, and returns the beds that are still to be cut.
pub fn lay(canvas: &mut Canvas, rivers: &[(usize, &Feature)], drawn_lakes: &[(usize, &Feature)]) -> Vec<Bed> {
    let mut lakes = Vec::from_iter(drawn_lakes.iter().map(|(_, lake)| Lake::new(canvas, lake)));
    let mut beds: Vec<Bed> = Vec::new();
    for &(number, river) in rivers {
        let bed = Bed::new(canvas, number, river, &mut lakes, &beds);
        bed.open_valley(canvas, river);
        beds.push(bed);
    }
    for (lake, &(number, _)) in lakes.iter().zip(drawn_lakes) {
        if lake.outline.iter().any(|at| canvas.height_m(at.xy()) < canvas.sea_m.min(lake.level_m) - 0.3) {
            canvas.clash(
                number,
                lake.outline[0].xy(),
                "this lake reaches into the sea, so a bank is raised round it",
            );
        }
        lake.dig(canvas);
    }
    beds
}

impl Bed {
    fn new(
        canvas: &mut Canvas,
        number: usize,
        river: &Feature,
        lakes: &mut [Lake],
        earlier: &[Self],
    ) -> Self {
        let mut curve = canvas.curve(river, false, 0.0);
        // The height that the water must have at a point, if a lake, the sea or another river fixes it.
        let fixed_m = |canvas: &Canvas, lakes: &[Lake], at: Vec2| {
            let lake_m = lakes.iter().find(|lake| lake.holds(at)).map(|lake| lake.level_m);
            lake_m.or((canvas.height_m(at) < canvas.sea_m).then_some(canvas.sea_m))
        };
        let end_m = |canvas: &Canvas, lakes: &[Lake], (at, place): (Vec2, f32)| {
            let drawn_m = river
                .heights_m
                .get(place as usize)
                .filter(|_| river.heights_m.len() > 1)
                .map(|&it| it as f32);
            fixed_m(canvas, lakes, at).or(drawn_m).unwrap_or(canvas.height_m(at) - BANK_M)
        };
        if end_m(canvas, lakes, curve[0]) + 1.0 < end_m(canvas, lakes, curve[curve.len() - 1]) {
            canvas.clash(number, curve[0].0, "this river was drawn uphill, so it runs the other way");
            curve.reverse();
        }
        let snap = 0.03 * canvas.side_m() / canvas.cell_m;
        let (mouth, last_place) = curve[curve.len() - 1];
        let others =
            earlier.iter().flat_map(|bed| &bed.line).filter(|other| other.xy().distance(mouth) < snap);
        let joined = others.min_by(|a, b| a.xy().distance(mouth).total_cmp(&b.xy().distance(mouth))).copied();
        let edge = Vec2::new(canvas.cells.width() as f32, canvas.cells.height() as f32) - 1.0;
        let ends_in_water = fixed_m(canvas, lakes, mouth).is_some();
        let at_border = Vec2::select(
            mouth.cmplt(Vec2::splat(snap)),
            Vec2::NEG_ONE,
            Vec2::select(mouth.cmpgt(edge - snap), edge + 1.0, mouth),
        );
        match joined.filter(|_| !ends_in_water) {
            Some(other) => curve.push((other.xy(), last_place)),
            None if at_border != mouth => curve.push((at_border, last_place)),
            None if !ends_in_water => {
                canvas.clash(number, mouth, "this river ends on dry land, and finds its own way on from here")
            }
            None => {}
        }

        let last = curve.len() - 1;
        let mut levels_m = Vec::from_iter(curve.iter().map(|&(at, _)| fixed_m(canvas, lakes, at)));
        // The first point past a lake is its sill, and holds its level.
        (1..last).rev().for_each(|at| levels_m[at] = levels_m[at].or(levels_m[at - 1]));
        levels_m[last] =
            levels_m[last].or(joined.map(|other| other.z)).or(Some(end_m(canvas, lakes, curve[last])));
        let (mut line, mut below_m) =
            (Line::from_iter(curve.iter().map(|(at, _)| at.extend(0.0))), levels_m[last].unwrap_or_default());
        // Going upstream, the bed stays under all the ground that the water has yet to cross, as far as it can.
        let ceilings_m = curve.iter().scan(f32::MAX, |lowest_m, &(at, _)| {
            *lowest_m = lowest_m.min(fixed_m(canvas, lakes, at).unwrap_or(canvas.height_m(at) - BANK_M));
            Some(*lowest_m)
        });
        let ceilings_m = Vec::from_iter(ceilings_m);
        let (mut climbed_m, mut has_clashed) = (0.0, false);
        for at in (0..=last).rev() {
            let run_m = curve[at].0.distance(curve[(at + 1).min(last)].0) * canvas.cell_m;
            let (from, t) = (curve[at].1 as usize, curve[at].1 - curve[at].1.floor());
            let drawn_m = river
                .height_m(from)
                .zip(river.height_m((from + 1).min(river.points.len() - 1)))
                .filter(|_| river.heights_m.len() > 1);
            climbed_m += run_m;
            // A river is gentlest where it meets standing water, and steepens toward its source.
            let usual_m =
                below_m + run_m * USUAL_SLOPE * (0.15 + 14.0 * (climbed_m / canvas.side_m()).powi(2));
            let next_lake = levels_m[..=at]
                .iter()
                .rev()
                .enumerate()
                .find_map(|(ahead, level_m)| Some((ahead, (*level_m)?)));
            let toward_lake_m =
                next_lake.map(|(ahead, level_m)| below_m + (level_m - below_m) / (ahead + 1) as f32);
            let wanted_m = drawn_m
                .map(|(a, b)| a.lerp(b, t.into()) as f32)
                .or(toward_lake_m)
                .unwrap_or(usual_m.min(ceilings_m[at]));
            let least_m = below_m + LEAST_SLOPE * run_m;
            let level_m = match (levels_m[at], next_lake) {
                (Some(level_m), _) => {
                    climbed_m = 0.0;
                    level_m
                }
                (None, Some((_, lake_m))) => wanted_m.max(least_m).min(lake_m).max(below_m),
                (None, None) => wanted_m.max(least_m),
            };
            if level_m < below_m - 0.01 && !std::mem::replace(&mut has_clashed, true) {
                canvas.clash(
                    number,
                    curve[at].0,
                    "this water lies lower than the river below it, so it will stand higher than drawn",
                );
            }
            below_m = level_m.max(below_m);
            line[at].z = below_m;
        }
        for lake in lakes {
            lake.has_outflow |= !lake.holds(line[last].xy()) && line.iter().any(|at| lake.holds(at.xy()));
        }
        Self { line }
    }

    fn open_valley(&self, canvas: &mut Canvas, river: &Feature) {
        let (sea_m, source_m) = (canvas.sea_m, self.line[0].z);
        let half_m = 0.5 * canvas.width_m(river, 0.05 * canvas.side_m());
        let depth_m = self.line.iter().map(|at| (canvas.height_m(at.xy()) - at.z).abs()).fold(0.0, f32::max);
        let reach_m = half_m + (SIDE_RUN * depth_m).clamp(2.0 * half_m, 0.3 * canvas.side_m());
        let fall_m = (source_m - self.line[self.line.len() - 1].z).max(1.0);
        canvas.along(&self.line, false, 1.3 * reach_m, |cell, away_m, bed_m| {
            if cell.height_m < sea_m {
                return;
            }
            // The floodplain narrows toward the source.
            let floor_m =
                half_m * (0.25 + 1.5 * (source_m - bed_m) / fall_m).min(1.0) * (1.0 + 0.5 * cell.noise);
            let side_m = (SIDE_RUN * (cell.height_m - bed_m).abs())
                .clamp(2.0 * half_m, (reach_m - half_m).max(2.0 * half_m));
            let up = ((away_m - floor_m) / side_m).clamp(0.0, 1.0);
            let plain_m = bed_m + BANK_M + FLOOR_SLOPE * away_m.min(floor_m + side_m);
            cell.height_m = plain_m.lerp(cell.height_m, up * (0.4 + up * (2.2 - 1.6 * up)));
            cell.hold = (cell.hold * up).max(0.25 * (1.0 - 6.0 * up));
        });
    }

    /// Cuts the channel, and holds it with its banks.
    pub fn cut(&self, canvas: &mut Canvas) {
        let cell_m = canvas.cell_m;
        canvas.along(&self.line, false, 5.0 * cell_m, |cell, away_m, bed_m| {
            let up_bank = (away_m / cell_m - 0.75).max(0.0) / 1.5;
            if up_bank < 1.0 {
                cell.height_m = cell.height_m.min(bed_m.lerp(cell.height_m.max(bed_m), up_bank));
            }
            cell.hold = cell.hold.max(2.0 - away_m / (2.5 * cell_m));
        });
    }

    /// A point of its line that lies within some cells of a field's line, or inside it.
    pub fn meets(&self, field: &Field, within: f32) -> Option<Vec2> {
        let is_near = |at: &Vec2| {
            let cell = at.round().as_ivec2();
            field
                .cells
                .get((cell.x - field.window.x) as isize, (cell.y - field.window.y) as isize)
                .is_some_and(|it| it[0] < within)
        };
        let steps =
            |&[from, to]: &[Vec3; 2]| (0..8).map(move |step| from.xy().lerp(to.xy(), step as f32 / 8.0));
        self.line.array_windows().flat_map(steps).find(is_near)
    }
}
