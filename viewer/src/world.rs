//! A world: its chart, travel and discoveries. A click on a site opens its board or stage.

use egui::{Align2, Color32, FontId, Pos2, Sense, Slider, Stroke, Ui, vec2};
use quell::io::Project;
use quell::io::world::{distance_text, site_colour};
use quell::pipeline::Request;
use quell::pipeline::site::Destination;
use quell::world::{Chart, Pin, Rules, Site, Terrain, World};
use quell::{Result, Settings};

use crate::View;
use crate::app::Desk;
use crate::ui::{knobs, legend, theme};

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
            let project = |request| Project { request, place: None };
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

fn colour(world: &World, site: &Site) -> Color32 {
    let [r, g, b, _] = site_colour(world, site.name()).0;
    Color32::from_rgb(r, g, b).lerp_to_gamma(Color32::WHITE, 0.18)
}

#[derive(Default)]
pub struct WorldMode {
    /// What the last journey found.
    news: Vec<String>,
    /// The part of the chart in sight: its middle, and how far it is enlarged, as a power of two.
    pan: egui::Vec2,
    zoom: f32,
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
        let chart = Chart::new(&world);
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Chart"));
        let rect = response.rect;
        self.pan += response.drag_delta();
        if let Some(cursor) = response.hover_pos() {
            let zoom = (self.zoom
                + ui.input(|input| input.zoom_delta().log2() + 0.004 * input.smooth_scroll_delta.y))
            .clamp(0.0, 6.0);
            self.pan += (self.pan + (rect.center() - cursor)) * ((zoom - self.zoom).exp2() - 1.0);
            self.zoom = zoom;
        }
        let radius = (rect.size().min_elem() / 2.0 - 44.0).max(20.0) * self.zoom.exp2();
        self.pan = self.pan.clamp(egui::Vec2::splat(-radius), egui::Vec2::splat(radius));
        let start = rect.center() + self.pan;
        let on_screen = |[x, y]: [f64; 2]| start + vec2(x as f32, y as f32) * radius;

        painter.rect_filled(rect, 0, theme::WELL);
        let rings_m = [world.generated_to_m()].into_iter().chain(chart.rings_m.iter().rev().copied());
        for (ring, distance_m) in rings_m.enumerate() {
            let reach = chart.radius(distance_m) as f32 * radius;
            let fill = Color32::from_rgb(26, 36, 44)
                .lerp_to_gamma(Color32::from_rgb(58, 80, 62), ring as f32 / (chart.rings_m.len() + 1) as f32);
            painter.circle(start, reach, fill, Stroke::new(1.0, Color32::from_white_alpha(18)));
            let at = start + vec2(-1.0, -1.0).normalized() * reach;
            painter.text(
                at,
                Align2::CENTER_CENTER,
                distance_text(distance_m),
                FontId::proportional(12.0),
                theme::MUTED,
            );
        }
        for (spoke, region) in chart.spokes.iter().zip(world.regions()) {
            let end = on_screen(spoke.end);
            painter.extend(egui::Shape::dashed_line(&[start, end], Stroke::new(1.2, theme::MUTED), 5.0, 5.0));
            painter.line_segment([start, on_screen(spoke.travelled)], Stroke::new(3.5, theme::ACCENT));
            let name = theme::capitalised(&region.name);
            painter.text(
                end + (end - start).normalized() * vec2(34.0, 20.0),
                Align2::CENTER_CENTER,
                name,
                FontId::proportional(16.0),
                theme::TEXT,
            );
        }
        painter.circle(start, 6.0, Color32::WHITE, Stroke::new(2.0, theme::WELL));

        let site = |pin: &Pin| &world.regions()[pin.region].sites()[pin.site];
        let under = |cursor: Pos2| {
            chart.site_at(
                [cursor.x - start.x, cursor.y - start.y].map(|px| f64::from(px / radius)),
                f64::from(16.0 / radius),
            )
        };
        let hovered = response.hover_pos().and_then(under);
        let mut labels = Vec::new();
        for pin in chart.pins.iter().filter(|pin| rect.contains(on_screen(pin.at))) {
            let (site, at) = (site(pin), on_screen(pin.at));
            let (colour, size) = (colour(&world, site), if hovered == Some(*pin) { 12.0 } else { 9.0 });
            let corners = if site.contents.terrain == Terrain::Board { 6 } else { 24 };
            let outline = (0..corners).map(|corner| {
                at + egui::Vec2::angled(std::f32::consts::TAU * corner as f32 / corners as f32) * size
            });
            let fill = if site.discovered { colour } else { theme::WELL };
            painter.add(egui::Shape::convex_polygon(outline.collect(), fill, Stroke::new(2.5, colour)));
            // A name goes beside its spoke, on whichever side is free.
            let name = painter.layout_no_wrap(site.name().into(), FontId::proportional(13.0), theme::TEXT);
            let aside = (at - start).normalized().rot90() * (name.size() / 2.0 + egui::Vec2::splat(16.0));
            let places = [aside, -aside].map(|aside| egui::Rect::from_center_size(at + aside, name.size()));
            if let Some(place) = places
                .into_iter()
                .find(|place| labels.len() < 200 && !labels.iter().any(|&other| place.intersects(other)))
            {
                labels.push(place.expand(3.0));
                painter.galley(place.min, name, theme::TEXT);
            }
        }
        legend::Legend::new("Sites")
            .note("Hexagon: a board")
            .note("Circle: a stage")
            .note("Filled: discovered")
            .show(ui, rect);
        let Some(site) = hovered.as_ref().map(site) else { return };
        ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
        let mut figures = vec![
            ("Site", site.name().into()),
            ("Distance", distance_text(site.distance_m)),
            ("Seed", site.seed.to_string()),
        ];
        figures.extend(site.contents.preset.clone().map(|preset| ("Preset", preset)));
        legend::read_out(ui, rect, &figures);
        if response.clicked() {
            open(desk, site);
        }
    }
}
