//! The stage mode: a stepper through the campaign, and the view.

mod scenery;

use egui::{Align2, Button, DragValue, Key, Ui};
use glam::{Vec2, Vec3Swizzles};
use quell::Settings;
use quell::stage::{Archetype, JOURNEY, ObstacleKind, Plan, Stage};

use self::scenery::{CORRIDOR, GATEWAY, PEN_FLOOR, Scenery, flat};
use crate::app::Desk;
use crate::cells;
use crate::render::{Scene, Tint, lifted};
use crate::shared::Shared;
use crate::ui::legend::{self, Legend};
use crate::ui::viewport::{Pointer, Viewport};
use crate::ui::{pressed, theme};
use crate::worker::Worker;
use quell::layers::cover::Cover;

#[derive(Clone, PartialEq)]
struct Want {
    plan: Plan,
    settings: Settings,
    opened: Option<Shared<Stage>>,
}

pub struct StageMode {
    stages: Worker<Want, Scenery>,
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
            Ok(Scenery::new(&graphics, stage))
        });
        Self { stages, viewport: Viewport::new(0.72, 1.0), show_corridor: true }
    }

    /// The stage of the document as it is now.
    pub fn current(&self) -> Option<&Shared<Stage>> {
        self.stages
            .latest
            .as_ref()
            .map(|scenery| &scenery.stage)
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
            let Some(Scenery { stage, .. }) = &self.stages.latest else { return };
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
        let Some(scenery) = &self.stages.latest else { return };
        let (stage, block) = (&scenery.stage, scenery.ground.block);
        let mut scene =
            Scene::new(scenery.ground.clone(), &Cover::of_stage(stage.plan.seed, &stage.settings));
        scene.tint = Tint::Paint(scenery.paints[usize::from(self.show_corridor)].clone());
        scene.props = vec![scenery.props.clone()];
        scene.strokes.extend(self.show_corridor.then(|| scenery.corridor.clone()));
        let height_m = |at| cells::height_m(&stage.heights, block.cell_at(at));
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
