//! The time spent in each stage, when threads take bands through several stages at once.

use std::time::Instant;

use crate::erosion::stages::STAGES;

pub struct Clock {
    pub seconds: [f64; STAGES],
    last: Instant,
}

impl Clock {
    pub fn start() -> Self {
        Self { seconds: [0.0; STAGES], last: Instant::now() }
    }

    /// The seconds since the last lap.
    pub fn restart(&mut self) -> f64 {
        let last = std::mem::replace(&mut self.last, Instant::now());
        (self.last - last).as_secs_f64()
    }

    /// Gives the time since the last lap to a stage.
    pub fn lap(&mut self, stage: usize) {
        self.seconds[stage] += self.restart();
    }

    /// Shares the time since the last lap among the stages, as the bands' own clocks did theirs.
    pub fn lap_like(&mut self, bands: &[Self]) {
        let total: f64 = bands.iter().flat_map(|band| band.seconds).sum();
        let scale = self.restart() / total.max(1e-12);
        for band in bands {
            self.seconds.iter_mut().zip(band.seconds).for_each(|(all, part)| *all += part * scale);
        }
    }
}
