//! A viewer under test.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use clap::Parser;
use egui::accesskit::Role;
use egui::{Pos2, Rect};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use quell::Raster;
use quell::pipeline::{Backend, Eroder, Request};
use quell_viewer::{App, Args, Graphics};

static GRAPHICS: LazyLock<Graphics> = LazyLock::new(|| Graphics::headless().unwrap());

/// Tall enough that no control is scrolled out of sight.
pub const SIZE: [f32; 2] = [860.0, 760.0];

pub type Pixels = Raster<[u8; 4]>;

/// The checksum that the library gives a request.
pub fn checksum_of(request: &Request) -> String {
    Eroder::new(Backend::Cpu).erode(request).unwrap().region.checksum()
}

/// The share of a picture's pixels whose red, green and blue pass a test.
pub fn share(pixels: &Pixels, test: impl Fn(i32, i32, i32) -> bool) -> f64 {
    let passing = pixels.cells().iter().filter(|&&[r, g, b, _]| test(r.into(), g.into(), b.into()));
    passing.count() as f64 / pixels.cells().len() as f64
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

pub struct Session {
    pub harness: Harness<'static, Option<App>>,
    pub graphics: Graphics,
}

impl Session {
    pub fn new(flags: &[&str]) -> Self {
        Self::on(GRAPHICS.clone(), flags)
    }

    pub fn on(graphics: Graphics, flags: &[&str]) -> Self {
        let args = Args::parse_from(["quell-viewer", "--detail", "0"].iter().chain(flags));
        let device = graphics.clone();
        let frame = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            app.get_or_insert_with(|| App::new(&args, &device, ui.ctx()).unwrap()).ui(ui);
        };
        let harness = Harness::builder().with_size(SIZE).with_step_dt(0.1).build_ui_state(frame, None);
        let mut session = Self { harness, graphics };
        session.settle();
        session
    }

    pub fn app(&self) -> &App {
        self.harness.state().as_ref().unwrap()
    }

    pub fn app_mut(&mut self) -> &mut App {
        self.harness.state_mut().as_mut().unwrap()
    }

    /// Runs frames until something holds.
    pub fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.harness.step();
        while !done(self) {
            assert!(started.elapsed().as_secs() < 180, "the viewer is stuck");
            std::thread::sleep(Duration::from_millis(10));
            self.harness.step();
        }
    }

    /// Runs frames until all work is done and shown.
    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.until(|session| !session.app().busy());
        }
    }

    /// Clicks the last control with a label, which is a dialog's if one is open.
    pub fn click(&mut self, label: &str) {
        let control =
            self.harness.query_all_by_label(label).rfind(|node| node.accesskit_node().role() != Role::Label);
        control.unwrap_or_else(|| panic!("there is no {label}")).click_accesskit();
        self.settle();
    }

    pub fn control<'a>(&'a self, role: Role, label: &'a str) -> Node<'a> {
        self.harness.get_by_role_and_label(role, label)
    }

    pub fn slide(&mut self, label: &str, value: f64) {
        self.control(Role::Slider, label).set_value_accesskit(value);
        self.settle();
    }

    pub fn choose(&mut self, label: &str, choice: &str) {
        self.control(Role::ComboBox, label).click();
        self.settle();
        self.click(choice);
    }

    pub fn fill(&mut self, label: &str, text: &str) {
        self.control(Role::TextInput, label).set_text_value_accesskit(text);
        self.settle();
    }

    pub fn drop_file(&mut self, path: &Path) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
        self.settle();
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn rect(&self, label: &str) -> Rect {
        self.harness.get_by_label(label).rect()
    }

    pub fn hover(&mut self, at: Pos2) {
        self.harness.hover_at(at);
        self.harness.run_steps(3);
    }

    pub fn press(&mut self, pos: Pos2, pressed: bool) {
        let (button, modifiers) = (egui::PointerButton::Primary, egui::Modifiers::NONE);
        self.harness.event(egui::Event::PointerButton { pos, button, pressed, modifiers });
        self.harness.step();
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.hover(at);
        self.press(at, true);
        self.press(at, false);
        self.settle();
    }

    pub fn checksum(&self) -> String {
        self.app().region().unwrap().checksum()
    }

    /// The picture, without the panels and cards.
    pub fn picture(&mut self) -> Pixels {
        let texture = self.app_mut().draw().unwrap().texture().clone();
        self.graphics.read(&texture).unwrap()
    }
}
