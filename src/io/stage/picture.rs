//! Maps of stages, and the colours of their ground.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use glam::DVec2;
use rayon::prelude::*;

use crate::error::{Result, refuse};
use crate::io::canvas::{Canvas, Colour, Relief, Shape, Sheet, Symbol, Text, Tint};
use crate::stage::{Archetype, JOURNEY, Obstacle, ObstacleKind, Plan, Point, Stage, WATER_LEVEL_M};
use crate::{Raster, Settings, fixed, random};

/// The most stages on a contact sheet.
pub const MAX_SHEET_STAGES: u32 = 480;

const MAP_PX: usize = 900;
const THUMBNAIL_PX: usize = 200;

const GROUND: Tint = Tint(&[0x9cc47e, 0xa3c47c, 0xb9c683, 0xc9c08d, 0xc0b097, 0xc4bbb0, 0xe4e0da]);
const SAND: Colour = Colour::hex(0xe0d3a0);
const CORRIDOR: Colour = Colour::hex(0xf6e9bd);
const CROWNS: [Colour; 2] = [Colour::hex(0x2f6b3c), Colour::hex(0x4f8440)];
const STONES: [Colour; 2] = [Colour::hex(0x66676b), Colour::hex(0x8a867f)];
const SHADOW: Colour = Colour::hex(0x1c2a2a).alpha(0.3);
const FENCE: Colour = Colour::hex(0x5a3a1c);
const START: Colour = Colour::hex(0xfffdf5);
const GOAL: Colour = Colour::hex(0xf2b134);

/// A stage's map, with its title and legend.
pub fn picture(stage: &Stage) -> Canvas {
    let (plan, knobs) = (&stage.plan, &stage.settings.stage);
    let subtitle = format!(
        "seed {} · {:.0} m from pen to pen · flock {} m wide",
        plan.seed,
        stage.corridor.length_m(),
        knobs.flock_width
    );
    let sheet = Sheet::new(format!("Stage {}: {}", plan.index, plan.title()), subtitle);
    with_legend(sheet.heights(&relief(stage))).around(&map(stage, MAP_PX))
}

/// The first `count` stages of a seed's campaign, half a journey to a row.
pub fn contact_sheet(seed: u64, settings: &Settings, count: u32) -> Result<Canvas> {
    const COLUMNS: usize = JOURNEY as usize / 2;
    const PITCH: (usize, usize) = (THUMBNAIL_PX + 8, THUMBNAIL_PX + 30);
    if !(1..=MAX_SHEET_STAGES).contains(&count) {
        refuse!("a contact sheet has 1 to {MAX_SHEET_STAGES} stages, not {count}");
    }
    let plans: Vec<_> = (0..count).map(|index| Plan::campaign(seed, index)).collect();
    let maps = plans.par_iter().map(|plan| Ok(map(&Stage::build(plan, settings)?, THUMBNAIL_PX)));
    let mut grid =
        Canvas::new(COLUMNS.min(plans.len()) * PITCH.0 - 8, plans.len().div_ceil(COLUMNS) * PITCH.1);
    for (place, (plan, map)) in plans.iter().zip(maps.collect::<Result<Vec<_>>>()?).enumerate() {
        let (left, top) = (place % COLUMNS * PITCH.0, place / COLUMNS * PITCH.1);
        grid.paste(&map, left, top);
        let caption = format!("{} {}", plan.index, plan.title());
        grid.text([left as f64, (top + THUMBNAIL_PX + 12) as f64], &caption, Text::new(16.0));
    }
    let subtitle = format!("seed {seed} · stages 0 to {}", count - 1);
    Ok(with_legend(Sheet::new("Campaign", subtitle).unit(None)).around(&grid))
}

/// An unlit sRGB colour for each cell: grass by height, bare rock where the flock cannot climb, and
/// sand round and under the water.
pub fn colours(stage: &Stage) -> Raster<[u8; 3]> {
    const GRASS: Tint = Tint(&[0x7fae5a, 0x8bb25c, 0xa3b466, 0xb3ad76]);
    const ROCK: Colour = Colour::hex(0x958c80);
    let (top_m, max_slope) = (relief(stage).high, stage.settings.stage.max_slope as f32);
    let heights = stage.heights.map(|&height| fixed::to_metres(height));
    Raster::from_fn(heights.width(), heights.height(), |x, y| {
        let (height_m, slope) =
            (heights[(x, y)] as f32, crate::stage::slope(&heights, x, y, stage.cell_m()) as f32);
        let bare = ((slope / max_slope - 0.9) * 1.6).clamp(0.0, 1.0);
        let beach = ((0.45 - height_m) * 4.0).clamp(0.0, 1.0);
        let Colour([red, green, blue, _]) = GRASS.at(height_m / top_m).mix(ROCK, bare).mix(SAND, beach);
        [red, green, blue]
    })
}

fn with_legend(sheet: Sheet) -> Sheet {
    sheet
        .key(Symbol::Area(CORRIDOR.mix(GROUND.at(0.0), 0.3)), "Corridor")
        .key(Symbol::Mark(Shape::Circle, START, FENCE), "Start pen")
        .key(Symbol::Mark(Shape::Circle, GOAL, FENCE), "Goal pen")
        .key(Symbol::Mark(Shape::Circle, CROWNS[0], CROWNS[0]), "Tree")
        .key(Symbol::Mark(Shape::Circle, STONES[0], STONES[0]), "Rock")
}

/// One look for every stage of a campaign, so that heights compare from map to map.
fn relief(stage: &Stage) -> Relief {
    static WITH_BEACH: LazyLock<[u32; 40]> = LazyLock::new(|| {
        let stop = |step: usize| if step == 0 { SAND } else { GROUND.at(step as f32 / 39.0) };
        std::array::from_fn(|step| u32::from_be_bytes(stop(step).0) >> 8)
    });
    let knobs = &stage.settings.stage;
    let top_m = (knobs.size_m / 128.0 * (4.0 + 15.0 * knobs.relief)) as f32;
    let is_flat = stage.plan.coast || stage.plan.archetype == Archetype::Maze;
    Relief {
        tint: Tint(WITH_BEACH.as_slice()),
        water_level: Some(WATER_LEVEL_M as f32),
        shading: if is_flat { 0.45 } else { 0.9 },
        ..Relief::new(stage.cell_m(), 0.0, top_m)
    }
}

fn map(stage: &Stage, side_px: usize) -> Canvas {
    let mut map = Canvas::showing([0.0; 2], [stage.side_m(); 2], side_px);
    let px_a_m = map.px_per_unit() as f32;
    let look = relief(stage);
    let look = Relief { contour: if side_px < MAP_PX { 0.0 } else { look.contour }, ..look };
    map.relief(&stage.heights, |&height| fixed::to_metres(height) as f32, &look);

    let line = &stage.corridor.line;
    map.line(line.iter().copied(), stage.corridor.width as f32 * px_a_m, CORRIDOR.alpha(0.6));
    let stroke_px = (side_px as f32 / 450.0).max(0.9);
    map.dashed(line.iter().copied(), stroke_px, 4.0 * stroke_px, Colour::TRAIL.alpha(0.8));
    draw_pen(&mut map, stage, line.iter().copied(), START, 1.4 * stroke_px);
    draw_pen(&mut map, stage, line.iter().rev().copied(), GOAL, 1.4 * stroke_px);
    draw_obstacles(&mut map, stage);
    map
}

/// The pen at the head of a line, with its gate where the line leaves it.
fn draw_pen(
    map: &mut Canvas,
    stage: &Stage,
    mut line: impl Iterator<Item = Point>,
    floor: Colour,
    fence_px: f32,
) {
    let Some(centre) = line.next().map(DVec2::from) else { return };
    let radius = stage.pen_radius_m;
    let way_out = line.map(|at| DVec2::from(at) - centre).find(|offset| offset.length() > radius);
    let gate = way_out.map_or(0.0, DVec2::to_angle);
    let half_gate = libm::asin(stage.corridor.width / 2.0 / radius);
    let posts = (0..=40).map(|post| gate + half_gate + (TAU - 2.0 * half_gate) * f64::from(post) / 40.0);
    map.disc(centre, (radius * map.px_per_unit()) as f32, floor);
    map.line(posts.map(|angle| centre + DVec2::from_angle(angle) * radius), fence_px, FENCE);
}

fn draw_obstacles(map: &mut Canvas, stage: &Stage) {
    /// A crown is drawn wider than the trunk and undergrowth that block the flock.
    const CROWN_SPREAD: f64 = 1.9;
    let px_a_m = map.px_per_unit();
    let drawn_radius = |obstacle: &Obstacle| match obstacle.kind {
        ObstacleKind::Tree => obstacle.radius * CROWN_SPREAD,
        ObstacleKind::Rock => obstacle.radius * 1.1,
    };
    let shadows = stage.obstacles.iter().map(|obstacle| {
        let radius = drawn_radius(obstacle);
        [(DVec2::from(obstacle.at) + 0.3 * radius, (2.0 * radius * px_a_m) as f32); 2]
    });
    map.tapered(shadows, SHADOW);
    for (obstacle, number) in stage.obstacles.iter().zip(0..) {
        let draw = |n: u32| random::signed_unit(random::hash(random::hash(0, number), n));
        let [dark, light] = [CROWNS, STONES][obstacle.kind as usize];
        let colour = dark.mix(light, draw(0).abs() as f32);
        let (at, radius) = (DVec2::from(obstacle.at), drawn_radius(obstacle));
        let lit = (at - 0.25 * radius, 0.6 * radius, colour.mix(Colour::hex(0xf6f7d8), 0.24));
        for (at, radius, colour) in [(at, radius, colour), lit] {
            if obstacle.kind == ObstacleKind::Rock && radius * px_a_m > 2.0 {
                let corner =
                    |n: u32| DVec2::from_angle(TAU * (draw(1) + (f64::from(n) + 0.3 * draw(n + 2)) / 6.0));
                map.polygon((0..6).map(|n| at + corner(n) * radius), colour);
            } else {
                map.disc(at, (radius * px_a_m) as f32, colour);
            }
        }
    }
}
