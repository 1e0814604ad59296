//! The world mode: travel and discoveries. A click on a site of the chart opens its board or stage.

mod chart;

use egui::{Slider, Ui};
use quell::io::Project;
use quell::io::world::distance_text;
use quell::pipeline::Request;
use quell::pipeline::site::Destination;
use quell::world::{Rules, Site, World};
use quell::{Result, Settings};

use self::chart::ChartView;
use crate::View;
use crate::app::Desk;
use crate::ui::{knobs, theme};

/// A world that reaches a little past its last rule's range.
pub fn new_world(seed: u64, rules: Rules, settings: Settings) -> Result<World> {
    let last_m = rules.rules().iter().map(|rule| rule.distance_m[1]).fold(1000.0, f64::max);
    let mut world = World::new(seed, rules);
    world.settings = settings;
    world.extend((last_m * 1.1 / 1000.0).ceil().min(1e6) * 1000.0)?;
    Ok(world)
}

fn edit(desk: &mut Desk, change: impl FnOnce(&mut World) -> Result<()>) {
    let mut world = World::clone(&desk.document.state.world);
    match change(&mut world) {
        Ok(()) => desk.document.state.world = world.into(),
        Err(error) => desk.complain(error.to_string()),
    }
}

fn open(desk: &mut Desk, site: &Site) {
    match Destination::of(site, &desk.document.state.world.settings) {
        Ok(destination) => desk.replace_project(move |desk| {
            let state = &mut desk.document.state;
            let project = |request| Project { request, ..Project::default() };
            match destination {
                Destination::Board(request) => {
                    state.open(project(request));
                    desk.view = View::Board;
                }
                Destination::Stage(plan, settings) => {
                    state.open(project(Request::new(plan.seed, settings)));
                    (state.plan, desk.view) = (plan, View::Stage);
                }
            }
        }),
        Err(error) => desk.complain(error.to_string()),
    }
}

#[derive(Default)]
pub struct WorldMode {
    /// What the last journey found.
    news: Vec<String>,
    chart: ChartView,
}

impl WorldMode {
    pub fn panel(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let world = desk.document.state.world.clone();
        let seed = knobs::seed_picker(ui, world.seed());
        if seed != world.seed() {
            self.news.clear();
            edit(desk, |world| {
                new_world(seed, world.rules().clone(), world.settings.clone()).map(|new| *world = new)
            });
        }
        theme::row(ui, "Frontier", |ui, _| {
            ui.label(distance_text(world.generated_to_m()));
            if ui.button("Extend").on_hover_text("Generates half as far again").clicked() {
                edit(desk, |world| world.extend((1.5 * world.generated_to_m()).max(1000.0).round()));
            }
            if ui.button("Soft reset").on_hover_text("Starts the next world, by the same rules").clicked() {
                self.news.clear();
                edit(desk, |world| {
                    let frontier_m = world.generated_to_m();
                    *world = world.reset();
                    world.extend(frontier_m)
                });
            }
        });
        theme::hint(
            ui,
            "Click a site to open its board or stage. Open or drop a rules file to change the rules.",
        );
        theme::section(ui, "Travel", true, |ui| {
            for region in world.regions() {
                let (mut to_km, next) =
                    (region.travelled_m / 1e3, region.sites().iter().find(|site| !site.discovered));
                let to_m = theme::row(ui, &theme::capitalised(&region.name), |ui, label| {
                    ui.spacing_mut().slider_width = 70.0;
                    let slider = Slider::new(&mut to_km, 0.0..=world.generated_to_m() / 1e3)
                        .clamping(egui::SliderClamping::Edits);
                    let moved = ui
                        .add(slider.logarithmic(true).smallest_positive(0.05).max_decimals(1).suffix(" km"))
                        .labelled_by(label.id);
                    let onward = ui
                        .add_enabled(next.is_some(), egui::Button::new("Onward"))
                        .on_hover_text("Walks to the next site");
                    next.filter(|_| onward.clicked())
                        .map(|site| site.distance_m)
                        .or(moved.changed().then_some(to_km * 1e3))
                });
                if let Some(to_m) = to_m.filter(|&to_m| to_m > region.travelled_m) {
                    edit(desk, |world| {
                        let found = world.travel(&region.name, to_m)?;
                        self.news.extend(found.into_iter().map(|discovery| discovery.message));
                        Ok(())
                    });
                }
            }
        });
        theme::section(ui, "Discoveries", true, |ui| {
            let unlocked = Vec::from_iter(world.unlocked());
            ui.weak(if unlocked.is_empty() {
                "Nothing is unlocked yet.".into()
            } else {
                format!("Unlocked: {}", unlocked.join(", "))
            });
            for message in self.news.iter().rev().take(8) {
                ui.label(message);
            }
        });
    }

    pub fn view(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let world = desk.document.state.world.clone();
        if let Some(site) = self.chart.show(ui, &world) {
            open(desk, site);
        }
    }
}
