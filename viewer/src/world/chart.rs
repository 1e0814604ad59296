//! A world's chart: rings of distance, a spoke for each region, and the sites along them.

use egui::{Align2, Color32, FontId, Painter, Pos2, Response, Sense, Stroke, Ui, vec2};
use quell::io::world::{distance_text, site_colour};
use quell::world::{Chart, Pin, Site, Terrain, World};

use crate::ui::{legend, theme};

/// The part of the chart in sight.
#[derive(Default)]
pub struct ChartView {
    pan: egui::Vec2,
    /// How far it is enlarged, as a power of two.
    zoom: f32,
}

impl ChartView {
    /// Returns the site that was just clicked.
    pub fn show<'a>(&mut self, ui: &mut Ui, world: &'a World) -> Option<&'a Site> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Chart"));
        let radius = self.steer(ui, &response);
        let sheet = Sheet {
            world,
            chart: Chart::new(world),
            painter,
            start: response.rect.center() + self.pan,
            radius,
        };
        let hovered = response.hover_pos().and_then(|cursor| sheet.under(cursor));
        sheet.rings_and_spokes();
        sheet.sites(hovered);
        legend::Legend::new("Sites")
            .note("Hexagon: a board")
            .note("Circle: a stage")
            .note("Filled: discovered")
            .show(ui, response.rect);
        let site = sheet.site(hovered?);
        ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
        let mut figures = vec![
            ("Site", site.name().into()),
            ("Distance", distance_text(site.distance_m)),
            ("Seed", site.seed.to_string()),
        ];
        figures.extend(site.contents.preset.clone().map(|preset| ("Preset", preset)));
        legend::read_out(ui, response.rect, &figures);
        response.clicked().then_some(site)
    }

    /// Follows a drag and the wheel. Returns the chart's radius in the window.
    fn steer(&mut self, ui: &Ui, response: &Response) -> f32 {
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
        radius
    }
}

/// A chart, in its place in the window.
struct Sheet<'a> {
    world: &'a World,
    chart: Chart,
    painter: Painter,
    start: Pos2,
    radius: f32,
}

impl<'a> Sheet<'a> {
    fn on_screen(&self, [x, y]: [f64; 2]) -> Pos2 {
        self.start + vec2(x as f32, y as f32) * self.radius
    }

    fn under(&self, cursor: Pos2) -> Option<Pin> {
        let at = (cursor - self.start) / self.radius;
        self.chart.site_at([at.x.into(), at.y.into()], f64::from(16.0 / self.radius))
    }

    fn site(&self, pin: Pin) -> &'a Site {
        &self.world.regions()[pin.region].sites()[pin.site]
    }

    fn rings_and_spokes(&self) {
        let &Self { world, ref chart, ref painter, start, radius } = self;
        painter.rect_filled(painter.clip_rect(), 0, theme::WELL);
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
            let end = self.on_screen(spoke.end);
            painter.extend(egui::Shape::dashed_line(&[start, end], Stroke::new(1.2, theme::MUTED), 5.0, 5.0));
            painter.line_segment([start, self.on_screen(spoke.travelled)], Stroke::new(3.5, theme::ACCENT));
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
    }

    fn sites(&self, hovered: Option<Pin>) {
        let &Self { world, ref chart, ref painter, start, .. } = self;
        let mut labels = Vec::new();
        for pin in chart.pins.iter().filter(|pin| painter.clip_rect().contains(self.on_screen(pin.at))) {
            let (site, at) = (self.site(*pin), self.on_screen(pin.at));
            let (colour, size) = (colour(world, site), if hovered == Some(*pin) { 12.0 } else { 9.0 });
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
    }
}

fn colour(world: &World, site: &Site) -> Color32 {
    let [r, g, b, _] = site_colour(world, site.name()).0;
    Color32::from_rgb(r, g, b).lerp_to_gamma(Color32::WHITE, 0.18)
}
