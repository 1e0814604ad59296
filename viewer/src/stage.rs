//! A stage: its ground, water, trees, rocks and pens, the corridor, and a stepper through the campaign.

use std::f32::consts::TAU;

use egui::{Align2, Button, Color32, DragValue, Key, Ui};
use glam::{DVec2, Vec2, Vec3Swizzles};
use quell::stage::{Archetype, JOURNEY, ObstacleKind, Plan, Point, Stage, WATER_LEVEL_M};
use quell::{Raster, Settings, random};

use crate::app::Desk;
use crate::graphics::Graphics;
use crate::region::height_m;
use crate::render::{Block, Ground, Palette, Pen, Prop, Scene, Segment, Shape, Shared, Tint, lifted};
use crate::ui::legend::{self, Legend};
use crate::ui::viewport::{Pointer, Viewport};
use crate::ui::{pressed, theme};
use crate::worker::Worker;

const CORRIDOR: Color32 = Color32::from_rgb(255, 226, 130);
const GATEWAY: Color32 = Color32::from_rgb(255, 255, 255);
const PEN_FLOOR: Color32 = Color32::from_rgb(176, 150, 100);

#[derive(Clone, PartialEq)]
struct Want {
    plan: Plan,
    settings: Settings,
    opened: Option<Shared<Stage>>,
}

struct Built {
    stage: Shared<Stage>,
    ground: Ground,
    /// Without the corridor, and with it.
    paints: [wgpu::Buffer; 2],
    props: Shared<Vec<Prop>>,
    corridor: Shared<Vec<Segment>>,
}

pub struct StageMode {
    stages: Worker<Want, Built>,
    viewport: Viewport,
    show_corridor: bool,
}

impl StageMode {
    pub fn new(desk: &Desk) -> Self {
        let graphics = desk.graphics.clone();
        let stages = Worker::spawn(&desk.context, move |Want { plan, settings, opened }, _| {
            let stage =
                match opened.filter(|stage| stage.plan == plan && stage.settings.stage == settings.stage) {
                    Some(stage) => stage,
                    None => Stage::build(&plan, &settings)?.into(),
                };
            Ok(Built::new(&graphics, stage))
        });
        Self { stages, viewport: Viewport::new(0.72, 1.0), show_corridor: true }
    }

    /// The stage of the document as it is now.
    pub fn current(&self) -> Option<&Shared<Stage>> {
        self.stages
            .latest
            .as_ref()
            .map(|built| &built.stage)
            .filter(|_| !self.busy() && self.failure().is_none())
    }

    pub fn busy(&self) -> bool {
        self.stages.busy()
    }

    pub fn failure(&self) -> Option<&String> {
        self.stages.failure.as_ref()
    }

    pub fn collect(&mut self) {
        self.stages.collect();
    }

    pub fn build(&mut self, desk: &Desk) {
        let state = &desk.document.state;
        if desk.view == crate::View::Stage {
            self.stages.ask(Want {
                plan: state.plan,
                settings: state.project.request.settings.clone(),
                opened: state.stage.clone(),
            });
        }
    }

    pub fn panel(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let plan = &mut desk.document.state.plan;
        theme::section(ui, "Campaign", true, |ui| {
            let mut index = plan.index;
            theme::row(ui, "Stage index", |ui, label| {
                let back =
                    ui.add_enabled(index > 0, Button::new("Previous")).on_hover_text("Key: left arrow");
                index = index.saturating_sub((back.clicked() || pressed(ui, Key::ArrowLeft)).into());
                ui.add(DragValue::new(&mut index).speed(0.05)).labelled_by(label.id);
                let on = ui.button("Next stage").on_hover_text("Key: right arrow");
                index = index.saturating_add((on.clicked() || pressed(ui, Key::ArrowRight)).into());
            });
            let first = plan.index / JOURNEY * JOURNEY;
            egui::Grid::new("journey").spacing([4.0, 4.0]).show(ui, |ui| {
                for step in first..first.saturating_add(JOURNEY) {
                    let button = Button::new(format!("{step} {}", Plan::campaign(plan.seed, step).title()))
                        .selected(step == plan.index);
                    if ui.add_sized([104.0, 21.0], button).clicked() {
                        index = step;
                    }
                    if (step + 1).is_multiple_of(quell::stage::BLOCK) {
                        ui.end_row();
                    }
                }
            });
            if index != plan.index {
                *plan = Plan::campaign(plan.seed, index);
            }
            theme::row(ui, "Archetype", |ui, label| {
                let choices =
                    Archetype::ALL.into_iter().map(|archetype| (archetype, archetype.name().into(), ""));
                if let Some(archetype) = theme::picker(ui, &label, plan.archetype.name(), choices) {
                    *plan = Plan::campaign(plan.seed, plan.index).with_archetype(archetype);
                }
            });
            theme::row(ui, "Show", |ui, _| ui.checkbox(&mut self.show_corridor, "The corridor"));
            let Some(Built { stage, .. }) = &self.stages.latest else { return };
            let count = |kind| stage.obstacles.iter().filter(|obstacle| obstacle.kind == kind).count();
            let corridor = format!(
                "{} long, {} wide",
                theme::length(stage.corridor.length_m()),
                theme::length(stage.corridor.width)
            );
            let obstacles =
                format!("{} trees, {} rocks", count(ObstacleKind::Tree), count(ObstacleKind::Rock));
            theme::figures(ui, "stage figures", &[("Route", corridor), ("Obstacles", obstacles)]);
        });
    }

    pub fn view(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some(built) = &self.stages.latest else { return };
        let (stage, block) = (&built.stage, built.ground.block);
        // Rock shows where the flock cannot climb.
        let palette = desk.look.chosen_palette().unwrap_or(Palette::PASTURE);
        let mut scene =
            Scene::new(built.ground.clone(), palette.rocky_from(stage.settings.stage.max_slope as f32));
        scene.tint = Tint::Paint(built.paints[usize::from(self.show_corridor)].clone());
        scene.props = vec![built.props.clone()];
        scene.strokes.extend(self.show_corridor.then(|| built.corridor.clone()));
        let height_m = |at| height_m(&stage.heights, block.cell_at(at));
        let picture = self.viewport.show(ui, desk, scene, Pointer::Focuses, &height_m);
        for (name, at) in [("Start", Some(stage.start)), ("Goal", Some(stage.goal)), ("Ford", stage.ford)] {
            if let Some(at) = at.and_then(|at| picture.project(lifted(flat(at), height_m(flat(at)) + 3.0))) {
                picture.tag(at, Align2::CENTER_BOTTOM, name, theme::TEXT);
            }
        }
        if desk.bare {
            return;
        }
        if self.show_corridor {
            Legend::new("Always passable")
                .key(CORRIDOR, "Corridor")
                .key(GATEWAY, "Gateway")
                .key(PEN_FLOOR, "Pen")
                .show(ui, picture.rect());
        }
        if let Some(at) = picture.hovered.map(|place| place.xz()) {
            let rise = |step: Vec2| (height_m(at + step * 0.25) - height_m(at - step * 0.25)) * 2.0;
            let position = ("Position", format!("{:.1}, {:.1} m", at.x, at.y));
            let slope = ("Slope", format!("{:.2}", rise(Vec2::X).hypot(rise(Vec2::Y))));
            legend::read_out(
                ui,
                picture.rect(),
                &[position, ("Height", format!("{:.2} m", height_m(at))), slope],
            );
        }
    }
}

fn flat(point: Point) -> Vec2 {
    DVec2::from(point).as_vec2()
}

/// Points round a circle, about `spacing_m` apart. The last is the first.
fn circle(centre: Vec2, radius_m: f32, spacing_m: f32) -> Vec<Vec2> {
    let steps = (TAU * radius_m / spacing_m).ceil().max(8.0);
    (0..=steps as u32).map(|step| centre + Vec2::from_angle(TAU * step as f32 / steps) * radius_m).collect()
}

impl Built {
    fn new(graphics: &Graphics, stage: Shared<Stage>) -> Self {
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
    let (centre, radius) = (block.cell_at(centre), radius_m / block.cell_m);
    let span =
        |at: f32, cells: usize| (at - radius - 1.0) as usize..((at + radius + 2.0) as usize).min(cells);
    let (columns, rows) = (span(centre.x, paint.width()), span(centre.y, paint.height()));
    for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let here = colour
            .gamma_multiply((radius + 0.5 - centre.distance(Vec2::new(x as f32, y as f32))).clamp(0.0, 1.0));
        if here.a() > paint[(x, y)].a() {
            paint[(x, y)] = here;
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
