//! How far a cell rises or sinks, which several processes must agree on.

use crate::Settings;
use crate::erosion::units::{ONE, apply_factor};
use crate::fixed::UNITS_PER_M;

/// An uplift and a subsidence, before the uplift map.
#[derive(Clone, Copy)]
pub struct Tectonics {
    pub uplift: u32,
    pub subsidence: u32,
}

impl Tectonics {
    /// Those of one pass, in height units.
    pub fn of(settings: &Settings) -> Self {
        let units = |metres: f64| (metres * f64::from(UNITS_PER_M)).round() as u32;
        Self { uplift: units(settings.erosion.uplift_m), subsidence: units(settings.erosion.subsidence_m) }
    }

    /// How far a cell with a factor in the uplift map sinks. It is in full where that is 0, and not at all from 1 up.
    #[inline(always)]
    pub fn sinking(self, factor: i32) -> i32 {
        apply_factor(self.subsidence, (ONE - factor).max(0) as u32) as i32
    }

    /// How far it rises, less how far it sinks.
    #[inline(always)]
    pub fn net(self, factor: i32) -> i32 {
        (apply_factor(self.uplift, factor as u32) as i32).wrapping_sub(self.sinking(factor))
    }
}
