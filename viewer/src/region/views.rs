//! What each region view draws, with its legend and read-out.

use egui::Ui;
use glam::{Vec3, Vec3Swizzles};
use quell::fixed;
use quell::layers::cover::Cover;

use super::close_up::CloseUps;
use super::plots::Plots;
use super::{Frame, Numbers, RegionMode, panel, windows};
use crate::View;
use crate::app::Desk;
use crate::board::{self, Laid};
use crate::render::{Block, Datum, Scale, Scene, Tint, lifted};
use crate::shared::Shared;
use crate::ui::legend::{self, Legend};
use crate::ui::theme;
use crate::ui::viewport::Pointer;

impl RegionMode {
    pub fn view(&mut self, ui: &mut Ui, desk: &mut Desk, laid: Option<&Shared<Laid>>) {
        self.brush.shortcuts(ui);
        self.drawing.tool.take_if(|_| self.brush.tool.is_some());
        self.sheet = self.sheet.take().and_then(|sheet| sheet.show(ui, desk));
        if desk.view == View::Compare && self.pinned.is_none() {
            self.pin();
        }
        let pinned = self.pinned.as_ref().filter(|_| self.show_pinned);
        let Some(frame) = pinned.or(self.frame()).cloned() else { return };
        let (mut ground, numbers) = (frame.ground.clone(), frame.numbers.clone());
        // A run is shown against the heights that it will reach, so that colours and camera hold still.
        if let Some(end) = self
            .finished()
            .filter(|end| frame.outcome.is_none() && end.ground.block.size == ground.block.size)
        {
            ground.block.high_m = ground.block.high_m.max(end.ground.block.high_m);
        }
        let cover = Cover::new(frame.project.request.seed, &frame.project.request.settings);
        let (tint, legend) = self.colouring(desk, &frame, &ground.block);
        let rivers = frame.map.is_none()
            && matches!(
                desk.view,
                View::Region | View::Foot | View::Height | View::Area | View::Basins | View::Windows
            );
        let is_plain = tint == Tint::Natural && self.brush.tool.is_none() && !self.show_plots;
        let has_detail = desk.view == View::Foot || (desk.view == View::Region && is_plain);
        let has_detail = has_detail && frame.outcome.is_some();
        let tiles = self.close_ups.of(&frame).filter(|_| has_detail);
        let height_m = |at| {
            let coarse_m = numbers.height_m(at);
            tiles
                .as_ref()
                .and_then(|tiles| tiles.height_m(at))
                .filter(|_| !coarse_m.is_nan())
                .unwrap_or(coarse_m)
        };
        // Detail waits while a slider or a feature is dragged, and leaves the cores to the preview.
        let waits = ui.input(|input| input.pointer.any_down())
            && (!self.pointer_over || self.drawing.tool.is_some())
            && desk.view == View::Region;
        let mut scene = Scene { tint, rivers, ..Scene::new(ground, &cover) };
        let add_detail = |close_ups: &mut CloseUps, desk: &mut Desk| {
            let finest = desk.detail();
            desk.shot
                .iter_mut()
                .filter(|_| has_detail)
                .for_each(|shot| close_ups.add_to(shot, &frame, finest, waits));
        };
        if desk.view == View::Foot {
            self.walk(ui, desk, scene, &height_m);
            return add_detail(&mut self.close_ups, desk);
        }
        if let Some(walker) = self.walker.take() {
            self.viewport.focus(lifted(walker.at, height_m(walker.at)), f32::MAX);
        }
        self.viewport.nearest_m =
            has_detail.then(|| 16.0 * numbers.region.cell_m as f32 / (1 << desk.detail()) as f32);

        let laid = laid.filter(|laid| laid.want.region.as_ref() == Some(&frame.numbers));
        let board =
            laid.filter(|_| (self.show_board && desk.view == View::Region) || desk.view == View::Windows);
        if let Some(laid) = board {
            self.board_strokes.take_if(|(of, _)| of != laid);
            let strokes = || (laid.clone(), board::in_region(laid, laid.ground.edge_m() as f32 / 3.0).into());
            scene.strokes.push(self.board_strokes.get_or_insert_with(strokes).1.clone());
        }
        if !desk.bare {
            egui::Panel::bottom("transport").show(ui, |ui| self.transport(ui, desk));
        }
        if self.show_plots {
            let (width, height) = numbers.flooded.size();
            let through = self.river.filter(|&(x, y)| x < width && y < height).unwrap_or(numbers.mouth);
            self.plots.take_if(|plots| plots.numbers != numbers || plots.through != through);
            let plots = self.plots.get_or_insert_with(|| Plots::new(&numbers, through));
            let panel =
                egui::Panel::bottom("plots").exact_size((0.3 * ui.available_height()).clamp(160.0, 230.0));
            panel.show(ui, |ui| plots.show(ui, &frame.project.request.settings.erosion, &frame.work));
            scene.strokes.push(plots.river.clone());
        }

        let pointer = match () {
            _ if (self.brush.tool.is_some() || self.drawing.tool.is_some()) && !self.show_pinned => {
                Pointer::Paints
            }
            _ if self.show_plots || desk.view == View::Windows => Pointer::Picks,
            _ => Pointer::Focuses,
        };
        let picture = self.viewport.show(ui, desk, scene, pointer, &height_m);
        add_detail(&mut self.close_ups, desk);
        self.pointer_over = picture.response.hovered() || picture.response.dragged();
        let mut figures = picture.hovered.map(|place| self.read_out(desk.view, &frame, &numbers, place));
        if pointer == Pointer::Paints && self.drawing.tool.is_some() {
            self.drawing.follow(ui, desk, &picture, &numbers);
        } else if pointer == Pointer::Paints {
            self.brush.follow(ui, &picture, &numbers);
        } else if let Some(laid) = laid.filter(|_| desk.view == View::Windows) {
            figures = windows::show(&picture, desk, laid, &numbers).or(figures);
        } else if let Some(place) = picture.clicked() {
            self.river = Some(frame.numbers.cell_at(place.xz()));
        }
        if let Some(laid) = board.filter(|_| desk.view == View::Region) {
            board::mark_in_region(&picture, laid, |at| numbers.height_m(at));
        }
        if !desk.bare {
            let legend =
                laid.filter(|_| desk.view == View::Windows).map(|laid| windows::legend(laid)).or(legend);
            legend.inspect(|legend| legend.show(ui, picture.rect()));
            figures.inspect(|figures| legend::read_out(ui, picture.rect(), figures));
        }
    }

    /// The pinned result, if it has the same cells as a frame.
    fn comparable(&self, frame: &Frame) -> Option<&Frame> {
        self.pinned.as_ref().filter(|pinned| pinned.numbers.flooded.size() == frame.numbers.flooded.size())
    }

    fn colouring(&self, desk: &Desk, frame: &Frame, block: &Block) -> (Tint, Option<Legend>) {
        if let Some(map) = &frame.map {
            let (scale, legend) = map.scale_and_legend();
            return (Tint::Data(Datum::Field(map.cells.clone()), scale), Some(legend));
        }
        let numbers = &frame.numbers;
        let barred = |datum, title: &str, scale: Scale, shown: fn(f64) -> f64| {
            let legend = Legend::new(title).bar(&scale, shown);
            (Tint::Data(datum, scale), Some(legend))
        };
        let diverging = |most_m: f32| Scale::new(colorous::RED_BLUE, [0.92, 0.08], [-most_m, most_m]);
        let same = |value| value;
        match (desk.view, desk.look.false_colour()) {
            (View::Windows, _) => {
                (Tint::heights(Scale::new(colorous::GREYS, [0.8, 0.55], [block.low_m, block.high_m])), None)
            }
            (View::Region | View::Height, Some(scale)) => barred(Datum::HeightM, "Height (m)", scale, same),
            (View::Height, None) => {
                barred(Datum::HeightM, "Height (m)", Scale::land([block.deepest_m, block.high_m]), same)
            }
            (View::Area, _) => {
                let cell_ha = numbers.region.cell_m.powi(2) / 1e4;
                let range = [cell_ha, cell_ha * numbers.flooded.cells().len() as f64 / 6.0]
                    .map(|ha| ha.log10() as f32);
                let scale = Scale::new(colorous::YELLOW_GREEN_BLUE, [0.04, 1.0], range);
                barred(Datum::Area, "Drainage area (ha)", scale, |log_ha| 10f64.powf(log_ha))
            }
            (View::Slope, _) => {
                let most = (numbers.usual_slope().atan().to_degrees() / 2.0).ceil().max(1.0) * 2.0;
                barred(
                    Datum::SlopeDegrees,
                    "Slope (degrees)",
                    Scale::new(colorous::MAGMA, [1.0, 0.2], [0.0, most]),
                    same,
                )
            }
            (View::Basins, _) => {
                let scale = Scale::new(colorous::SPECTRAL, [0.08, 0.95], [0.0, 1.0]);
                let legend = Legend::new("Basins")
                    .key(scale.colour(0.2), "Drains to one outlet")
                    .key(scale.colour(0.85), "Drains to another");
                (Tint::Data(Datum::Basin, scale), Some(legend))
            }
            (View::Flooded, _) => {
                let scale = Scale::new(colorous::BLUES, [0.1, 0.85], [0.0, 1.0]);
                let legend = Legend::new("The last flood")
                    .key(scale.colour(1.0), "Raised to drain")
                    .key(scale.colour(0.0), "Drained already");
                (Tint::Data(Datum::Flooded, scale), Some(legend))
            }
            (View::Change, _) => {
                let most_m = numbers.before.as_ref().map_or(0.1, |before| numbers.usual_change_m(before));
                barred(
                    Datum::Change(frame.before.clone()),
                    "Change in the last pass (m)",
                    diverging(most_m),
                    same,
                )
            }
            (View::Compare, _) => match self.comparable(frame) {
                Some(pinned) => {
                    let scale = diverging(numbers.usual_change_m(&pinned.numbers.region.heights).max(0.01));
                    let legend = Legend::new("Height above the pinned result (m)").bar(&scale, same);
                    let legend = panel::changes(pinned, frame).into_iter().take(8).fold(legend, Legend::note);
                    (Tint::Data(Datum::Change(pinned.ground.heights.clone()), scale), Some(legend))
                }
                None => (Tint::Natural, Some(Legend::new("Under Compare, pin a result of this size"))),
            },
            _ => (Tint::Natural, None),
        }
    }

    fn read_out(
        &self,
        view: View,
        frame: &Frame,
        numbers: &Numbers,
        place: Vec3,
    ) -> Vec<(&'static str, String)> {
        let (cell, region) = (numbers.cell_at(place.xz()), &numbers.region);
        let (x, y) = frame.numbers.cell_at(place.xz());
        let hectares = |(x, y)| format!("{} ha", theme::short(region.area_m2(x, y) / 1e4));
        let above = |other: &quell::Raster<i32>| {
            let above_m = region.height_m(cell.0, cell.1) - fixed::to_metres(other[cell]);
            format!("{}{} m", if above_m > 0.0 { "+" } else { "" }, theme::short(above_m))
        };
        let mut figures = vec![
            ("Cell", format!("{x}, {y}")),
            ("Height", format!("{:.1} m", region.height_m(cell.0, cell.1))),
            ("Slope", format!("{:.1}°", numbers.slope(cell).atan().to_degrees())),
            ("Drainage area", hectares(cell)),
        ];
        let depth = region.water.as_ref().map(|water| water[cell]).filter(|&depth| depth > 0);
        figures.extend(
            depth.map(|depth| ("Water depth", format!("{} m", theme::short(fixed::to_metres(depth))))),
        );
        figures.extend(match view {
            View::Basins => numbers
                .downstream(cell)
                .last()
                .map(|(x, y)| ("Basin", format!("{}, leaving at {x}, {y}", hectares((x, y))))),
            View::Flooded => Some(("Flooded", if numbers.flooded[cell] { "yes" } else { "no" }.into())),
            View::Change => numbers.before.as_ref().map(|before| ("Change", above(before))),
            View::Compare => self
                .comparable(frame)
                .map(|pinned| ("Above the pinned", above(&pinned.numbers.region.heights))),
            _ => None,
        });
        figures.extend(frame.map.as_ref().map(|map| ("Value", map.read_out((x, y)))));
        figures
    }
}
