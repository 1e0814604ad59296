//! The board: its views, the player who stands on it, and regeneration.

mod laying;
mod marks;
mod overlay;
mod panel;
mod scenery;
mod walk;

use std::collections::BTreeSet;

use egui::{Align2, Color32, Ui};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use quell::hex::Tile;
use quell::layout::{Kind, Pass, Travel};

pub use self::laying::Laid;
use self::{laying::Layer, overlay::Overlay, scenery::Scenery, walk::Walker};
use crate::View;
use crate::app::Desk;
use crate::region::RegionMode;
use crate::render::{Palette, Pen, Prop, Scene, Segment, Shared, Tint, lifted};
use crate::ui::viewport::{Picture, Pointer, Viewport};
use crate::ui::{legend, theme};
use crate::worker::Worker;

pub struct BoardMode {
    layouts: Worker<laying::Want, Shared<Laid>>,
    sceneries: Worker<scenery::Want, Scenery>,
    overlays: Worker<overlay::Want, Overlay>,
    /// The landmarks of the nodes that are shown.
    landmarks: Shared<Vec<Prop>>,
    viewport: Viewport,
    walker: Walker,
    /// The ids of the nodes that the player has seen, and the tile that was last looked from.
    found: (BTreeSet<u32>, Option<Tile>),
    only_found: bool,
    passes: usize,
    travel: Travel,
    trees: bool,
    fast_forward: f32,
}

impl BoardMode {
    pub fn new(desk: &Desk) -> Self {
        let (mut layer, for_scenery, for_overlay) =
            (Layer::default(), desk.graphics.clone(), desk.graphics.clone());
        Self {
            layouts: Worker::spawn(&desk.context, move |want, _| layer.make(want)),
            sceneries: Worker::spawn(&desk.context, move |want, hatch| {
                Scenery::new(&for_scenery, &want, hatch)
            }),
            overlays: Worker::spawn(&desk.context, move |want, _| Overlay::new(&for_overlay, want)),
            landmarks: Shared::default(),
            viewport: Viewport::new(0.82, 2.0),
            walker: Walker::default(),
            found: Default::default(),
            only_found: false,
            passes: Pass::ALL.len(),
            travel: Travel::Trail,
            trees: true,
            fast_forward: 15.0,
        }
    }

    /// The last board that was laid, which may be of earlier settings.
    pub fn laid(&self) -> Option<&Shared<Laid>> {
        self.layouts.latest.as_ref()
    }

    /// The board of the document as it is now.
    pub fn current(&self, desk: &Desk) -> Option<&Shared<Laid>> {
        let state = &desk.document.state;
        self.laid().filter(|laid| laid.want.project == state.project && laid.want.kept == state.board)
    }

    pub fn busy(&self) -> bool {
        self.layouts.busy() || self.sceneries.busy() || self.overlays.busy()
    }

    pub fn failure(&self) -> Option<&String> {
        [&self.layouts.failure, &self.sceneries.failure, &self.overlays.failure]
            .into_iter()
            .find_map(Option::as_ref)
    }

    /// Takes in what the threads have made.
    pub fn collect(&mut self) {
        let before = self.laid().cloned();
        if self.layouts.collect() {
            self.arrive(before.as_deref());
        }
        if (self.sceneries.collect() | self.overlays.collect())
            && let (Some(scenery), Some(overlay)) = (&self.sceneries.latest, &self.overlays.latest)
        {
            let shown =
                scenery.landmarks.iter().filter(|(id, _)| overlay.nodes.iter().any(|node| node.id == *id));
            self.landmarks = shown.map(|(_, prop)| *prop).collect::<Vec<_>>().into();
        }
    }

    /// Lays a board on the latest finished region.
    pub fn lay(&mut self, desk: &Desk, region: &RegionMode) {
        let state = &desk.document.state;
        if state.board_is_opened {
            self.layouts.ask(laying::Want {
                project: state.project.clone(),
                region: None,
                kept: state.board.clone(),
            });
        } else if let Some(frame) = region.finished() {
            // While a slider is dragged the region lags behind it, and the board follows the region.
            let current = frame.project.request.erodes_like(&state.project.request);
            let (project, kept) = if current {
                (state.project.clone(), state.board.clone())
            } else {
                (frame.project.clone(), None)
            };
            self.layouts.ask(laying::Want { project, region: Some(frame.numbers.clone()), kept });
        }
    }

    /// Puts the player on a new board's spawn, facing a trail, unless they already stand there.
    fn arrive(&mut self, before: Option<&Laid>) {
        let Some(laid) = self.laid().cloned() else { return };
        if before.is_some_and(|before| {
            before.layout == laid.layout && before.ground.window() == laid.ground.window()
        }) {
            return;
        }
        self.found = Default::default();
        let Some(spawn) = laid.layout.nodes_of(Kind::Spawn).next() else { return };
        if before.is_none() || self.player(&laid) != spawn.tile {
            let centre = laid.ground.centre(spawn.tile);
            let corners = laid.layout.trails.iter().flat_map(|trail| trail.side.corners());
            let way_out = corners.into_iter().find(|corner| corner.tiles().contains(&spawn.tile));
            let towards = way_out.map_or(DVec2::NEG_Y, |corner| laid.ground.point(corner) - centre);
            self.walker = Walker::default();
            self.walker.at = (centre + 0.6 * towards).as_vec2();
            self.walker.bearing = towards.x.atan2(-towards.y) as f32;
        }
    }

    fn player(&self, laid: &Laid) -> Tile {
        laid.ground.tile_at(self.walker.at.as_dvec2())
    }

    /// Asks for what the view draws.
    pub fn dress(&mut self, desk: &Desk, region: &RegionMode) {
        let Some(laid) = self.laid().cloned().filter(|_| desk.view.mode() == crate::Mode::Board) else {
            return;
        };
        let player = self.player(&laid);
        if self.found.1.replace(player) != Some(player) {
            let seen = laid.layout.visible_nodes(&laid.ground, laid.ground.centre(player));
            self.found.0.extend(seen.iter().chain(laid.layout.nodes_of(Kind::Spawn)).map(|node| node.id));
        }
        let walking = desk.view == View::Walk;
        if walking || desk.view == View::Board {
            let gpu = region.finished().and_then(|frame| frame.gpu.clone());
            self.sceneries.ask(scenery::Want {
                laid: laid.clone(),
                detail: desk.detail.unwrap_or(BOARD_DETAIL),
                gpu,
            });
        }
        self.overlays.ask(overlay::Want {
            view: desk.view,
            from: matches!(desk.view, View::Minutes | View::Sight).then_some(player),
            travel: self.travel,
            passes: if walking { Pass::ALL.len() } else { self.passes },
            found: (self.only_found && !walking).then(|| self.found.0.iter().copied().collect()),
            false_colour: desk.look.false_colour(),
            laid,
        });
    }

    pub fn view(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some(overlay) = &self.overlays.latest else { return };
        let laid = &overlay.want.laid;
        let palette = desk.look.palette(laid.settings(), &overlay.ground.block).close_up();
        let (scene, scenery) = match (&overlay.tiles, &self.sceneries.latest) {
            (Some(tiles), _) => {
                let scene = Scene::new(overlay.ground.clone(), Palette::PRAIRIE);
                (Scene { tiles: Some(tiles.clone()), strokes: vec![overlay.strokes.clone()], ..scene }, None)
            }
            (None, Some(scenery)) => {
                let mut scene = Scene::new(scenery.ground.clone(), palette);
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
                self.walker.instruments(ui, &picture, scenery);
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
                self.walker.at = ground.centre(tile).as_vec2();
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

/// Doublings of detail on a board, unless the user chooses.
pub const BOARD_DETAIL: u32 = 3;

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

/// A board's outline and trails, where they lie in its region.
pub fn in_region(laid: &Laid, step_m: f32) -> Vec<Segment> {
    let mut segments = Vec::new();
    let corners = laid.ground.window().outline_m(laid.settings());
    let outline: Vec<_> = (0..=4).map(|corner| corners[corner % 4].as_vec2()).collect();
    Pen::ink(Color32::WHITE, 1.6).drape(&outline, step_m, &mut segments);
    for line in scenery::trail_lines(&laid.ground, &laid.layout) {
        let line: Vec<_> = line.into_iter().map(|point| laid.ground.to_region_m(point).as_vec2()).collect();
        Pen { width_m: scenery::TRAIL.width_m, ..Pen::ink(Color32::from_rgb(250, 226, 180), 1.4) }.drape(
            &line,
            step_m,
            &mut segments,
        );
    }
    segments
}

/// A board's billboards, where they lie in its region.
pub fn mark_in_region(picture: &Picture, laid: &Laid, height_m: impl Fn(Vec2) -> f32) {
    let foot = |tile| laid.ground.to_region_m(laid.ground.centre(tile)).as_vec2();
    let nodes =
        laid.layout.nodes.iter().map(|node| (*node, lifted(foot(node.tile), height_m(foot(node.tile)))));
    let edge_px =
        laid.ground.edge_m() as f32 * picture.rect().height() / (picture.pose.field * picture.pose.focus_m);
    if edge_px > 2.5 {
        marks::billboards(picture, nodes.collect(), &[], (0.72 * edge_px).min(6.0));
    }
}
