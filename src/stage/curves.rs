//! The few curves that all of a stage's ground is made of.
//!
//! A stage takes several of them at each cell, so they are read from tables that `libm` fills once.

use std::sync::LazyLock;

use glam::FloatExt;

/// The Gaussian is exactly 0 from this many widths on.
pub const GAUSSIAN_REACH: f64 = 3.0;

const STEPS: usize = 1024;

/// A curve that falls to 0 at `reach`.
struct Table {
    steps_a_unit: f64,
    values: [f64; STEPS + 2],
}

impl Table {
    fn new(reach: f64, curve: fn(f64) -> f64) -> Self {
        let value = |step: usize| if step < STEPS { curve(step as f64 * reach / STEPS as f64) } else { 0.0 };
        Self { steps_a_unit: STEPS as f64 / reach, values: std::array::from_fn(value) }
    }

    #[inline]
    fn at(&self, distance: f64) -> f64 {
        let steps = distance.abs() * self.steps_a_unit;
        if steps >= STEPS as f64 {
            return 0.0;
        }
        let step = steps as u32;
        self.values[step as usize].lerp(self.values[step as usize + 1], steps - f64::from(step))
    }
}

/// `exp(-d²)`, for a distance `d` in widths.
#[inline]
pub fn gaussian(widths: f64) -> f64 {
    static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(GAUSSIAN_REACH, |d| libm::exp(-d * d)));
    TABLE.at(widths)
}

/// `ln(1 + exp(2d)) / 2`: a smooth `max(0, d)`, never below it.
#[inline]
pub fn softplus(d: f64) -> f64 {
    static TABLE: LazyLock<Table> =
        LazyLock::new(|| Table::new(5.0, |d| libm::log1p(libm::exp(-2.0 * d)) / 2.0));
    d.max(0.0) + TABLE.at(d)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_follow_their_formulas() {
        for d in (-800..=800).map(|step| f64::from(step) * 0.0123) {
            assert!((gaussian(d) - (-d * d).exp()).abs() < 2e-4, "gaussian({d})");
            assert!((softplus(d) - (2.0 * d).exp().ln_1p() / 2.0).abs() < 1e-4, "softplus({d})");
        }
        assert_eq!((gaussian(0.0), gaussian(GAUSSIAN_REACH)), (1.0, 0.0));
    }
}
