//! The viewer with no window, for `--screenshot`, tests and benchmarks.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use quell::{Error, Raster, Result};

use super::painter::Painter;
use crate::{App, Args, Graphics};

/// Frames that egui takes to measure and place everything.
const LAYOUT_FRAMES: u32 = 3;

/// An [`App`] that draws into a texture.
pub struct Offscreen {
    /// The application.
    pub app: App,
    /// The input of the next frame.
    pub events: Vec<egui::Event>,
    graphics: Graphics,
    context: egui::Context,
    painter: Painter,
    target: wgpu::Texture,
    time: f64,
    wakes: Receiver<()>,
}

impl Offscreen {
    /// Starts the application, at the size that `args` gives.
    pub fn new(args: &Args, graphics: &Graphics) -> Result<Self> {
        let (size, most) = (<[u32; 2]>::from(args.window), graphics.device.limits().max_texture_dimension_2d);
        if size.iter().any(|side| !(64..=most).contains(side)) {
            return Err(Error::Input(format!("each side of --window must be from 64 to {most} pixels")));
        }
        let (context, (wake, wakes)) = (egui::Context::default(), channel());
        context.set_request_repaint_callback(move |_| _ = wake.send(()));
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        Ok(Self {
            app: App::new(args, graphics, &context)?,
            events: Vec::new(),
            painter: Painter::new(graphics, format),
            target: graphics.texture(size, format, usage, [1, 1]),
            graphics: graphics.clone(),
            context,
            time: 0.0,
            wakes,
        })
    }

    fn frame(&mut self, draw: bool) {
        self.time += 1.0 / 60.0;
        let size = egui::vec2(self.target.width() as f32, self.target.height() as f32);
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let events = std::mem::take(&mut self.events);
        let input = egui::RawInput { screen_rect, time: Some(self.time), events, ..Default::default() };
        let output = self.context.run_ui(input, |ui| self.app.ui(ui));
        self.painter.paint(&self.context, output, &mut self.app, draw.then_some(&self.target));
    }

    /// Runs frames, without drawing them, until `done` or until no work is left. Fails if the work did.
    pub fn run_until(&mut self, done: impl Fn(&App) -> bool) -> Result<()> {
        loop {
            self.wakes.try_iter().for_each(drop);
            self.frame(false);
            if let Some(fault) = self.graphics.fault() {
                return Err(Error::Gpu(fault));
            }
            if done(&self.app) || !self.app.busy() {
                return self.app.failure().map_or(Ok(()), |failure| Err(Error::Input(failure)));
            }
            _ = self.wakes.recv_timeout(Duration::from_millis(50));
        }
    }

    /// The whole window, once all its work is done.
    pub fn screenshot(&mut self) -> Result<Raster<[u8; 4]>> {
        for _ in 0..LAYOUT_FRAMES {
            self.run_until(|_| false)?;
        }
        self.frame(true);
        self.graphics.read(&self.target)
    }

    /// Times frames from start to finish on the device: orbiting, and then orbiting while erosion plays.
    pub fn frame_times(&mut self) -> Result<String> {
        let orbiting = self.time_frames()?;
        let mut report = format!(
            "{}, {}x{}\norbiting: {orbiting}",
            self.graphics.name(),
            self.target.width(),
            self.target.height()
        );
        if self.app.replay() {
            report += &format!("\neroding: {}, to pass {}", self.time_frames()?, self.app.pass());
        }
        Ok(report)
    }

    /// The camera turns, so that every frame is drawn anew.
    fn time_frames(&mut self) -> Result<String> {
        let (mut times, started) = (Vec::new(), Instant::now());
        while times.len() < 5 || (times.len() < 240 && started.elapsed().as_secs() < 4) {
            self.app.desk.aim = self.app.desk.aim.turned(0.02);
            let frame_started = Instant::now();
            self.frame(true);
            self.graphics.wait()?;
            times.push(frame_started.elapsed());
            // A display would hold the next frame back, and leave the device to the simulation.
            std::thread::sleep(Duration::from_micros(16_667).saturating_sub(frame_started.elapsed()));
        }
        times.sort();
        let [median, slow, slowest] = [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
        Ok(format!(
            "{} frames, median {median:.1?}, 95% under {slow:.1?}, slowest {slowest:.1?}",
            times.len()
        ))
    }
}
