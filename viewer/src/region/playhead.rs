//! Where the run should be: at rest on a pass, playing, or at its end.

pub struct Playhead {
    /// With none, the run goes to its end as fast as it can.
    pub pass: Option<f32>,
    pub playing: bool,
    /// Whether it was stopped on its way. A run that has gone a little further then stays there.
    pub paused: bool,
    pub passes_a_second: f32,
}

impl Default for Playhead {
    fn default() -> Self {
        Self { pass: None, playing: false, paused: false, passes_a_second: 50.0 }
    }
}

impl Playhead {
    /// Stops at a pass, or with none, at the end.
    pub fn seek(&mut self, pass: Option<u32>) {
        (self.pass, self.playing, self.paused) = (pass.map(|pass| pass as f32), false, false);
    }

    /// Moves on, but never far ahead of the pass that is `shown`. A brush keeps it going past the last.
    pub fn advance(&mut self, ui: &egui::Ui, shown: u32, passes: u32, painting: bool) {
        let (shown, moving) = (shown as f32, painting || self.playing);
        let now = self.pass.unwrap_or(shown);
        self.paused &= !moving;
        if self.paused {
            self.pass = Some(now.max(shown));
        } else if moving && shown <= now {
            let next = now + self.passes_a_second * ui.input(|input| input.stable_dt).min(0.25);
            self.pass = Some(next.min(shown + 1.0 + 0.25 * self.passes_a_second).max(now));
            ui.ctx().request_repaint();
        }
        if !painting && self.pass.is_some_and(|pass| pass >= passes as f32) {
            self.seek(None);
        }
    }
}
