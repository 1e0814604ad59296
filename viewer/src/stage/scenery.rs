//! A stage as it is drawn: its ground, trees, rocks and pens, and the corridor.

use std::f32::consts::TAU;

use egui::Color32;
use glam::{DVec2, Vec2};
use quell::stage::{ObstacleKind, Point, Stage, WATER_LEVEL_M};
use quell::{Raster, random};

use crate::cells;
use crate::graphics::Graphics;
use crate::render::{Block, Ground, Pen, Prop, Segment, Shape, lifted};
use crate::shared::Shared;

pub const CORRIDOR: Color32 = Color32::from_rgb(255, 226, 130);
pub const GATEWAY: Color32 = Color32::from_rgb(255, 255, 255);
pub const PEN_FLOOR: Color32 = Color32::from_rgb(176, 150, 100);

pub struct Scenery {
    pub stage: Shared<Stage>,
    pub ground: Ground,
    /// Without the corridor, and with it.
    pub paints: [wgpu::Buffer; 2],
    pub props: Shared<Vec<Prop>>,
    pub corridor: Shared<Vec<Segment>>,
}

pub fn flat(point: Point) -> Vec2 {
    DVec2::from(point).as_vec2()
}

/// Points round a circle, about `spacing_m` apart. The last is the first.
fn circle(centre: Vec2, radius_m: f32, spacing_m: f32) -> Vec<Vec2> {
    let steps = (TAU * radius_m / spacing_m).ceil().max(8.0);
    (0..=steps as u32).map(|step| centre + Vec2::from_angle(TAU * step as f32 / steps) * radius_m).collect()
}

impl Scenery {
    pub fn new(graphics: &Graphics, stage: Shared<Stage>) -> Self {
        let block =
            Block::of(&stage.heights, stage.cell_m() as f32, Vec2::ZERO).flooded_to(WATER_LEVEL_M as f32);
        let line: Vec<_> = stage.corridor.line.iter().copied().map(flat).collect();
        let mut paint = stage.heights.map(|_| Color32::TRANSPARENT);
        for pen in [stage.start, stage.goal] {
            daub(&mut paint, &block, flat(pen), stage.pen_radius_m as f32, PEN_FLOOR.gamma_multiply(0.8));
        }
        let plain = graphics.cells(paint.map(Color32::to_array).cells());
        for pair in line.windows(2) {
            let dabs = (pair[0].distance(pair[1]) / block.cell_m).ceil();
            for dab in 0..dabs as u32 {
                let at = pair[0].lerp(pair[1], dab as f32 / dabs);
                daub(
                    &mut paint,
                    &block,
                    at,
                    stage.corridor.width as f32 / 2.0,
                    CORRIDOR.gamma_multiply(0.36),
                );
            }
        }
        let mut corridor = Vec::new();
        Pen::ink(CORRIDOR, 2.0).drape(&line, 1.0, &mut corridor);
        for gateway in &stage.corridor.gateways {
            Pen::ink(GATEWAY, 1.2).drape(
                &circle(flat(gateway.at), gateway.radius as f32, 0.7),
                1.0,
                &mut corridor,
            );
        }
        Self {
            ground: Ground { block, heights: graphics.cells(stage.heights.cells()), drainage: None },
            paints: [plain, graphics.cells(paint.map(Color32::to_array).cells())],
            props: props(&stage, &line).into(),
            corridor: corridor.into(),
            stage,
        }
    }
}

/// Paints a disc with a soft edge, wherever that is stronger than what is there.
fn daub(paint: &mut Raster<Color32>, block: &Block, centre: Vec2, radius_m: f32, colour: Color32) {
    let reach = radius_m / block.cell_m + 0.5;
    for (cell, distance) in cells::round(paint.size(), block.cell_at(centre), reach) {
        let here = colour.gamma_multiply((reach - distance).clamp(0.0, 1.0));
        if here.a() > paint[cell].a() {
            paint[cell] = here;
        }
    }
}

fn props(stage: &Stage, line: &[Vec2]) -> Vec<Prop> {
    let foot = |at: Vec2| lifted(at, stage.height_m(at.as_dvec2().into()) as f32);
    let obstacles = (0..).zip(&stage.obstacles).map(|(index, obstacle)| {
        let draw = |what| random::signed_unit(random::hash(what, index)) as f32;
        let (at, radius_m) = (flat(obstacle.at), obstacle.radius as f32);
        let firs = random::noise(stage.plan.index, obstacle.at[0] / 30.0, obstacle.at[1] / 30.0) as f32
            + 0.3 * draw(1)
            > 0.0;
        let (shape, size, colours) = match obstacle.kind {
            ObstacleKind::Rock => (Shape::Rock, Vec2::new(1.0, 1.0 + 0.25 * draw(2)), [Color32::WHITE; 2]),
            ObstacleKind::Tree if firs => (
                Shape::Pine,
                Vec2::new(7.5, 8.5),
                [Color32::from_rgb(52, 92, 62), Color32::from_rgb(80, 118, 66)],
            ),
            ObstacleKind::Tree => (
                Shape::Oak,
                Vec2::new(6.0, 7.0),
                [Color32::from_rgb(84, 130, 60), Color32::from_rgb(156, 160, 62)],
            ),
        };
        Prop::new(
            shape,
            foot(at),
            size * radius_m,
            3.0 * draw(3),
            colours[0].lerp_to_gamma(colours[1], 0.5 + 0.5 * draw(4)),
        )
    });
    let mut props: Vec<_> = obstacles.collect();
    // Each fence has a gate where the corridor leaves its pen.
    let radius_m = stage.pen_radius_m as f32;
    for pen in [stage.start, stage.goal].map(flat) {
        let gate = line
            .iter()
            .filter(|at| at.distance(pen) >= radius_m)
            .min_by(|a, b| a.distance(pen).total_cmp(&b.distance(pen)));
        let gate = gate.map_or(pen, |&at| pen.move_towards(at, radius_m));
        for rail in circle(pen, radius_m, 1.3).windows(2) {
            if rail.iter().all(|post| post.distance(gate) > stage.corridor.width as f32 / 2.0) {
                let size = Vec2::new(rail[0].distance(rail[1]), 1.0);
                props.push(Prop::new(
                    Shape::Fence,
                    foot(rail[0]),
                    size,
                    (rail[1] - rail[0]).to_angle(),
                    Color32::WHITE,
                ));
            }
        }
    }
    props
}
