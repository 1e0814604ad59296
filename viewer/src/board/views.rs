//! The board's picture: what it is made of, what lies over it, and what a click does.

use egui::{Align2, Color32, Ui};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use quell::hex::Tile;
use quell::layers::cover::Cover;

use super::overlay::Overlay;
use super::{BoardMode, marks};
use crate::View;
use crate::app::Desk;
use crate::render::{Scene, Tint, lifted};
use crate::ui::picture::Picture;
use crate::ui::viewport::Pointer;
use crate::ui::{legend, theme};

impl BoardMode {
    pub fn view(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some(overlay) = &self.overlays.latest else { return };
        let laid = &overlay.want.laid;
        let cover = Cover::of_board(laid.seed, laid.settings());
        let (scene, scenery) = match (&overlay.tiles, &self.sceneries.latest) {
            (Some(tiles), _) => {
                let scene = Scene::new(overlay.ground.clone(), &cover);
                (Scene { tiles: Some(tiles.clone()), strokes: vec![overlay.strokes.clone()], ..scene }, None)
            }
            (None, Some(scenery)) => {
                let mut scene = Scene::new(scenery.ground.clone(), &cover);
                scene.tint =
                    desk.look.false_colour().map_or(Tint::Paint(scenery.paint.clone()), Tint::heights);
                scene.strokes = vec![overlay.strokes.clone(), scenery.creeks.clone()];
                scene.props = [self.landmarks.clone()]
                    .into_iter()
                    .chain(self.trees.then(|| scenery.trees.clone()))
                    .collect();
                (scene, Some(scenery))
            }
            (None, None) => return,
        };
        if let Some(scenery) = scenery.filter(|_| overlay.want.view == View::Walk) {
            let picture = Picture::new(ui, desk, scene, |ui, response| {
                self.walker.steer(ui, response, scenery, self.fast_forward)
            });
            if !desk.bare {
                self.walker.instruments(ui, &picture);
                self.walker.pointer(ui, &picture, scenery);
            }
            return;
        }

        let ground = &laid.ground;
        let height_m = |at: Vec2| match scenery {
            Some(scenery) => scenery.height_m(at),
            None => ground
                .grid()
                .index(ground.tile_at(at.as_dvec2()))
                .map_or(f32::NAN, |_| ground.height_m(at.as_dvec2()) as f32),
        };
        let place = |point: DVec2| lifted(point.as_vec2(), height_m(point.as_vec2()));
        self.viewport.subject =
            Some(ground.grid().playable_bounds().map(|corner| (corner * ground.edge_m()).as_vec2()));
        let picture = self.viewport.show(ui, desk, scene, Pointer::Picks, &height_m);
        let outline = |tile: Tile, stroke| {
            picture.trace((0..=6).map(|corner| place(ground.point(tile.corners()[corner % 6]))), stroke)
        };
        let hovered = picture.hovered.map(|place| ground.tile_at(place.xz().as_dvec2()));
        hovered
            .into_iter()
            .for_each(|tile| outline(tile, egui::Stroke::new(1.2, Color32::from_white_alpha(200))));
        if !desk.bare {
            outline(self.player(laid), egui::Stroke::new(2.0, theme::ACCENT));
        }
        let nodes = overlay.nodes.iter().map(|node| (*node, place(ground.centre(node.tile)))).collect();
        let node = marks::billboards(&picture, nodes, &desk.document.state.pinned, 6.0);
        for (at, text) in
            overlay.tags.iter().filter_map(|(place, text)| Some((picture.project(*place)?, text)))
        {
            picture.tag(at + egui::vec2(0.0, 16.0), Align2::CENTER_TOP, text, theme::TEXT);
        }
        if picture.response.clicked() {
            if let Some(node) = node {
                self.viewport.focus(place(ground.centre(node.tile)), 14.0 * ground.edge_m() as f32);
            }
            if let Some(tile) =
                node.map(|node| node.tile).or(hovered).filter(|&tile| ground.grid().is_playable(tile))
            {
                self.walker.stand_on(laid, tile);
                ui.ctx().request_repaint();
            }
        }
        if !desk.bare {
            overlay.legend.show(ui, picture.rect());
            picture
                .hovered
                .into_iter()
                .for_each(|place| legend::read_out(ui, picture.rect(), &read_out(overlay, place)));
        }
    }
}

fn read_out(overlay: &Overlay, place: Vec3) -> Vec<(&'static str, String)> {
    let (ground, point) = (&overlay.want.laid.ground, place.xz().as_dvec2());
    let tile = ground.tile_at(point);
    let margin = if ground.grid().is_playable(tile) { "" } else { " (margin)" };
    let mut figures = vec![("Tile", format!("{tile}{margin}")), ("Height", format!("{:.1} m", place.y))];
    figures.extend(
        overlay.nodes.iter().filter(|node| node.tile == tile).map(|node| ("Node", marks::name(node))),
    );
    figures.extend(
        ground.creeks().get(tile).map(|creek| ("Creek", format!("{} ha", theme::short(creek.area_ha)))),
    );
    let own = ground.grid().index(tile).and_then(|index| overlay.figures.1.get(index));
    figures.extend(own.filter(|figure| !figure.is_empty()).map(|figure| (overlay.figures.0, figure.clone())));
    if overlay.want.view == View::Cost {
        let off_m = |side: &quell::hex::Side| {
            side.corners().iter().map(|&corner| ground.point(corner).distance(point)).sum::<f64>()
        };
        let side = tile.sides().into_iter().min_by(|a, b| off_m(a).total_cmp(&off_m(b))).expect("six sides");
        let closed = if ground.creeks().closes(side) { ", closed" } else { "" };
        figures.extend(
            ground
                .side_minutes(side)
                .map(|minutes| ("Nearest side", format!("{:.1} s{closed}", 60.0 * minutes))),
        );
    }
    figures
}
