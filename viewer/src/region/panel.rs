//! The region's controls: the transport bar, the brushes, the comparison and the back end.

use egui::{Button, DragValue, Key, Label, Rangef, Slider, Ui};
use quell::pipeline::Backend;
use quell::settings::{Kind, Value};

use super::{Frame, RegionMode, Sheet};
use crate::View;
use crate::app::Desk;
use crate::ui::{eras, plain, pressed, theme};

impl RegionMode {
    /// Play, pause, step, restart and scrub.
    pub(super) fn transport(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let passes = desk.document.request().settings.erosion.passes;
        let shown = self.pass();
        let playhead = &mut self.playhead;
        let mut pass = playhead.pass.map_or(shown, |pass| pass as u32);
        ui.add_space(3.0);
        let row = ui.horizontal(|ui| {
            if ui.button("Restart").on_hover_text("Back to pass 0").clicked() {
                (playhead.pass, playhead.paused) = (Some(0.0), false);
            }
            let running = playhead.playing || (playhead.pass.is_none() && shown < passes && self.runs.busy());
            let play = Button::new(if running { "Pause" } else { "Play" }).min_size([54.0, 0.0].into());
            if ui.add(play).on_hover_text("Key: Space").clicked() || pressed(ui, Key::Space) {
                playhead.pass = Some(if !running && pass >= passes { 0.0 } else { pass as f32 });
                (playhead.playing, playhead.paused) = (!running, running);
            }
            if ui.add_enabled(pass < passes, Button::new("Step")).on_hover_text("One pass on").clicked() {
                playhead.seek(Some(pass + 1));
            }
            let label = ui.label("Pass");
            ui.spacing_mut().slider_width = (ui.available_width() - 250.0).max(40.0);
            let scrubber =
                Slider::new(&mut pass, 0..=passes).clamping(egui::SliderClamping::Edits).smart_aim(false);
            let track = Rangef::new(ui.cursor().left(), ui.cursor().left() + ui.spacing().slider_width);
            if ui.add(scrubber).labelled_by(label.id).changed() {
                playhead.seek(Some(pass));
            }
            let pace = DragValue::new(&mut playhead.passes_a_second).range(1.0..=10_000.0).max_decimals(0);
            ui.add(pace.suffix(" passes/s")).on_hover_text("How fast it plays, at most");
            ui.toggle_value(&mut self.show_plots, "Plots")
                .on_hover_text("With the plots open, click a river to see its profile");
            track
        });
        eras::bars(ui, &mut desk.document, row.inner);
        ui.add_space(1.0);
    }

    pub fn panel(&mut self, ui: &mut Ui, desk: &mut Desk, no_board: Option<&String>) {
        if desk.view == View::Fields {
            let choices = self
                .showable_fields()
                .map(|field| (field, theme::capitalised(field.name()), field.spec().about));
            let shown = theme::capitalised(self.shown_field().name());
            self.field = theme::row(ui, "Field", |ui, label| theme::picker(ui, &label, &shown, choices))
                .or(self.field);
        }
        self.sheet = Sheet::buttons(ui, desk).or(self.sheet.take());
        plain::sliders(ui, &mut desk.document);
        desk.detail_slider(ui);
        theme::row(ui, "Show", |ui, _| ui.checkbox(&mut self.show_board, "The board"));
        if let Some(cause) = no_board.filter(|_| self.show_board) {
            theme::hint(ui, &format!("There is no board, as {cause}"));
        }
        let land = self.current(desk).cloned();
        theme::section(ui, "Draw", true, |ui| {
            self.drawing.panel(ui, desk, land.as_ref(), self.runs.latest.as_ref())
        });
        self.brush.tool.take_if(|_| self.drawing.tool.is_some());
        theme::section(ui, "Paint", true, |ui| self.brush.panel(ui, &mut desk.document));
        if desk.document.request().inputs.heights.is_some()
            && theme::row(ui, "Ground", |ui, _| {
                ui.button("Generate it again").on_hover_text("Drops the imported or locked heights").clicked()
            })
        {
            desk.document.edit_project(|project| {
                let inputs = project.inputs_mut();
                (inputs.heights, inputs.origin) = (None, None);
                project.request.settings.weather.locked = false;
                project.place = None;
            });
        }
        theme::section(ui, "Back end", true, |ui| self.backends(ui, desk));
        theme::section(ui, "Compare", false, |ui| self.comparison(ui, desk));
    }

    fn backends(&self, ui: &mut Ui, desk: &mut Desk) {
        theme::row(ui, "Erode on", |ui, _| {
            ui.selectable_value(&mut desk.backend, Backend::Auto, "Auto")
                .on_hover_text("Whichever is faster");
            ui.selectable_value(&mut desk.backend, Backend::Cpu, "CPU");
            ui.selectable_value(&mut desk.backend, Backend::Gpu, "GPU").on_hover_text(desk.graphics.name());
        });
        let outcomes = ["CPU time", "GPU time"].into_iter().zip(&self.outcomes).map(|(name, outcome)| {
            let figures =
                outcome.as_ref().map(|it| format!("{}  ·  {}", theme::duration(it.seconds), it.checksum));
            (name, figures.unwrap_or("Switch to measure".into()))
        });
        theme::figures(ui, "back ends", &outcomes.collect::<Vec<_>>());
        // The line is always there, so that the sliders below it hold still.
        let (colour, verdict) = match &self.outcomes {
            [Some(cpu), Some(gpu)] if cpu.checksum == gpu.checksum => (theme::GOOD, "The checksums agree"),
            [Some(_), Some(_)] => (theme::BAD, "The checksums differ"),
            _ => (theme::MUTED, "Run both to compare their checksums"),
        };
        ui.colored_label(colour, verdict);
        let fallback = self.kernels.unusable().or(self.frame().and_then(|frame| frame.fallback.as_deref()));
        if let Some(cause) = fallback.filter(|_| desk.backend != Backend::Cpu) {
            ui.colored_label(theme::ACCENT, format!("Eroding on the CPU, as {cause}"));
        } else if desk.backend == Backend::Gpu && self.kernels.busy() {
            theme::hint(ui, "Compiling the kernels…");
        } else if desk.backend == Backend::Gpu && desk.graphics.is_software() {
            theme::hint(ui, "This adapter is a software one, so its time is not a GPU's.");
        }
    }

    fn comparison(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.horizontal(|ui| {
            let finished = self.frame().is_some_and(|frame| frame.outcome.is_some());
            if ui.add_enabled(finished, Button::new("Pin this result")).clicked() {
                self.pin();
            }
            ui.add_enabled_ui(self.pinned.is_some(), |ui| {
                ui.toggle_value(&mut self.show_pinned, "Show pinned");
                if ui.button("Show difference").clicked() {
                    (desk.view, self.show_pinned) = (View::Compare, false);
                }
            });
        });
        if let Some((pinned, frame)) = self.pinned.as_ref().zip(self.frame()) {
            ui.add(Label::new(egui::RichText::new(changes(pinned, frame).join(", ")).weak()).truncate());
        }
    }

    /// Pins the result on show, if it is finished.
    pub(super) fn pin(&mut self) {
        let finished = self.frame().filter(|frame| frame.outcome.is_some());
        self.pinned = finished.map(|frame| Frame { map: None, ..frame.clone() });
    }
}

/// What was changed between a pinned result and a frame.
pub fn changes(pinned: &Frame, frame: &Frame) -> Vec<String> {
    let (then, now) = (&pinned.project.request, &frame.project.request);
    let mut changes = Vec::new();
    changes.extend((then.seed != now.seed).then(|| format!("seed {} to {}", then.seed, now.seed)));
    for knob in quell::settings::knobs() {
        let [from, to] = [then, now].map(|request| knob.get(&request.settings));
        let shown = |value: &Value| match (knob.kind, value) {
            (Kind::Real, &Value::One(number)) => theme::short(number),
            _ => knob.show(value),
        };
        changes.extend((from != to).then(|| format!("{} {} to {}", knob.key, shown(&from), shown(&to))));
    }
    changes.extend((then.settings.eras != now.settings.eras).then(|| "other eras".into()));
    changes.extend((!std::sync::Arc::ptr_eq(&then.inputs, &now.inputs)).then(|| "other maps".into()));
    changes.extend((pinned.gpu != frame.gpu).then(|| "other kernels".into()));
    changes.extend((pinned.pass != frame.pass).then(|| format!("pass {} to {}", pinned.pass, frame.pass)));
    if changes.is_empty() {
        changes.push("Nothing has changed since the pin".into());
    }
    changes
}
