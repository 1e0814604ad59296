//! A sheet of pictures to pick from: the presets, or variations on the present land.

use egui::{Button, ColorImage, Image, TextureHandle, Ui};
use quell::pipeline::Request;
use quell::random::MAX_SEED;
use quell::settings::{FOR_IMPORTS, PRESETS};
use quell::{Raster, Settings};

use crate::app::Desk;
use crate::shared::Shared;
use crate::ui::theme;
use crate::worker::Worker;

const COLUMNS: usize = 4;
const VARIATIONS: u64 = 12;
const PICTURE_PX: f32 = 170.0;

struct Choice {
    name: String,
    help: &'static str,
    request: Request,
}

pub struct Sheet {
    choices: Shared<Vec<Choice>>,
    is_of_presets: bool,
    /// As many as have been drawn, in order.
    pictures: Worker<Shared<Vec<Choice>>, Vec<TextureHandle>>,
}

impl Sheet {
    /// The buttons that open one.
    pub fn buttons(ui: &mut Ui, desk: &Desk) -> Option<Self> {
        let request = desk.document.request();
        let (presets, variations) = theme::row(ui, "Browse", |ui, _| {
            (ui.button("Presets…").clicked(), ui.button("Variations…").clicked())
        });
        let choices = if presets {
            Vec::from_iter(PRESETS.iter().filter(|preset| preset.name != FOR_IMPORTS).filter_map(|preset| {
                let request = Request::new(request.seed, Settings::preset(preset.name).ok()?);
                Some(Choice { name: theme::capitalised(preset.name), help: preset.help, request })
            }))
        } else if variations {
            let seeds = (1..=VARIATIONS).map(|step| (request.seed + step) & MAX_SEED);
            let help = "The same knobs, maps and features, with another seed";
            Vec::from_iter(seeds.map(|seed| Choice {
                name: format!("Seed {seed}"),
                help,
                request: Request { seed, ..request.clone() },
            }))
        } else {
            return None;
        };
        let (context, choices) = (desk.context.clone(), Shared::from(choices));
        let mut pictures = Worker::spawn(&desk.context, move |choices: Shared<Vec<Choice>>, hatch| {
            let (mut erode, mut pictures) = (super::erode_while_wanted(None, hatch), Vec::new());
            for Choice { name, request, .. } in choices.iter() {
                let map = quell::io::region::picture(&*erode(&request.model()?)?, request);
                pictures.push(context.load_texture(name, shrunk(map.pixels()), egui::TextureOptions::LINEAR));
                hatch.show(pictures.clone());
            }
            Ok(pictures)
        });
        pictures.ask(choices.clone());
        Some(Self { choices, is_of_presets: presets, pictures })
    }

    pub fn busy(&self) -> bool {
        self.pictures.busy()
    }

    /// Shows it, and returns it for as long as it stays open.
    pub fn show(mut self, ui: &Ui, desk: &mut Desk) -> Option<Self> {
        self.pictures.collect();
        let mut chosen = None;
        let modal = egui::Modal::new(egui::Id::unique("sheet")).show(ui.ctx(), |ui| {
            egui::Grid::new("choices").show(ui, |ui| {
                for (number, choice) in self.choices.iter().enumerate() {
                    ui.vertical(|ui| {
                        let size = egui::Vec2::splat(PICTURE_PX);
                        let picture = self.pictures.latest.as_ref().and_then(|pictures| pictures.get(number));
                        let button = picture.map_or(Button::new("…"), |it| {
                            Button::image(Image::new(it).fit_to_exact_size(size))
                        });
                        let picked = ui.add(button.frame(false).min_size(size)) | ui.button(&choice.name);
                        chosen = picked
                            .on_hover_text(choice.help)
                            .clicked()
                            .then(|| choice.request.clone())
                            .or(chosen.take());
                    });
                    if (number + 1).is_multiple_of(COLUMNS) {
                        ui.end_row();
                    }
                }
            });
            self.pictures.failure.as_ref().map(|failure| ui.colored_label(theme::BAD, failure));
            ui.button("Cancel").clicked()
        });
        match chosen {
            Some(request) if self.is_of_presets => desk.replace_project(|desk| {
                desk.document.state.open(quell::io::Project { request, ..Default::default() });
            }),
            Some(other) => desk.document.edit_request(|request| request.seed = other.seed),
            None => return (!modal.inner && !modal.should_close()).then_some(self),
        }
        None
    }
}

/// A picture at about twice the size that is shown, each pixel the mean of a square.
fn shrunk(pixels: &Raster<[u8; 4]>) -> ColorImage {
    let step = (pixels.width().max(pixels.height()) / (2 * PICTURE_PX as usize)).max(1);
    let (width, height) = (pixels.width().div_ceil(step), pixels.height().div_ceil(step));
    let small = Raster::from_fn(width, height, |x, y| {
        let square = (0..step * step)
            .map(|at| pixels.clamped((x * step + at % step) as isize, (y * step + at / step) as isize));
        [0, 1, 2].map(|channel| {
            (square.clone().map(|pixel| usize::from(pixel[channel])).sum::<usize>() / (step * step)) as u8
        })
    });
    ColorImage::from_rgb([width, height], small.cells().as_flattened())
}
