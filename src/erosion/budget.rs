//! Where a run's mass has gone.

use crate::fixed::UNITS_PER_M;

/// The mass budget of a run with sediment, in [`fixed`](crate::fixed) height units times cells. Each part is counted
/// on its own, and `uplift` is exactly the sum of the others. It covers an inland region's margin too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Uplift, less subsidence.
    pub uplift: i128,
    /// How much more ground there is than at the start, rock and sediment alike.
    pub storage: i128,
    /// What has reached an outlet, or has washed out as fines.
    pub export: i128,
    /// The load that is still on its way.
    pub in_transit: i128,
}

impl Budget {
    /// The volume of one unit, on cells of some side.
    pub fn unit_m3(cell_m: f64) -> f64 {
        cell_m * cell_m / f64::from(UNITS_PER_M)
    }
}
