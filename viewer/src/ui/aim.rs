//! The camera that each mode starts with, as `--camera` gives it.

use glam::Vec2;

use crate::camera::Orbit;
use crate::render::{Block, lifted};

/// A bearing, and how near and how steeply to look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    bearing: f32,
    /// With none, the mode chooses.
    pub(super) dip: Option<f32>,
    zoom: f32,
    /// The target, in shares of the block from its north-west corner.
    target: Option<Vec2>,
}

impl Default for Aim {
    fn default() -> Self {
        Self { bearing: Orbit::default().bearing, dip: None, zoom: 1.0, target: None }
    }
}

impl std::str::FromStr for Aim {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split(',')
            .map(|number| number.trim().parse().ok().filter(|number: &f32| number.is_finite()));
        let (bearing, dip, zoom, target) = match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[bearing, dip]) => (bearing, dip, 1.0, None),
            Some(&[bearing, dip, zoom]) => (bearing, dip, zoom, None),
            Some(&[bearing, dip, zoom, x, y]) => (bearing, dip, zoom, Some(Vec2::new(x, y))),
            _ => return Err("give 2, 3 or 5 numbers, such as 330,25,2"),
        };
        if !(0.1..=1000.0).contains(&zoom) {
            return Err("the zoom must be from 0.1 to 1000");
        }
        Ok(Self { bearing: bearing.to_radians(), dip: Some(dip.to_radians()), zoom, target })
    }
}

impl Aim {
    /// The same aim, turned by some radians.
    pub fn turned(self, by: f32) -> Self {
        Self { bearing: self.bearing + by, ..self }
    }

    pub(super) fn orbit(
        self,
        usual_dip: f32,
        block: &Block,
        exaggeration: f32,
        aspect: f32,
        height_m: &dyn Fn(Vec2) -> f32,
    ) -> Orbit {
        let mut orbit = Orbit { bearing: self.bearing, dip: 0.0, ..Orbit::default() };
        orbit.turn(egui::vec2(0.0, self.dip.unwrap_or(usual_dip)));
        orbit = orbit.framed(block, exaggeration, aspect);
        orbit.distance_m /= self.zoom;
        if let Some(share) = self.target {
            let at = block.origin + share.clamp(Vec2::ZERO, Vec2::ONE) * block.extent_m();
            orbit.target = lifted(at, height_m(at).max(block.low_m));
        }
        orbit
    }
}
