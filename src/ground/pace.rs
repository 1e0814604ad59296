//! Tobler's hiking function.

use crate::hex::SPACING;

/// What one side adds to a smoothed trail, in edge lengths: √3/2.
pub const SIDE_LENGTH: f64 = SPACING / 2.0;

/// About 19 hours. No walk on one slope takes longer, so that sums of times never overflow.
pub(crate) const LONGEST_MS: u64 = 1 << 26;

/// Walking speed on a slope (rise over run; downhill is negative).
pub fn speed_km_h(slope: f64) -> f64 {
    6.0 * libm::exp(-3.5 * (slope + 0.05).abs())
}

/// The time to walk an even slope, averaged over both directions. It is never 0.
pub fn walk_ms(run_m: f64, rise_m: f64) -> u32 {
    let one_way_ms = |slope: f64| 3600.0 * run_m / speed_km_h(slope);
    let slope = rise_m / run_m;
    (0.5 * (one_way_ms(slope) + one_way_ms(-slope)) + 0.5).clamp(1.0, LONGEST_MS as f64) as u32
}

/// Milliseconds, in which walks are added up, as minutes.
pub fn minutes_from_ms(ms: u64) -> f64 {
    ms as f64 / 60_000.0
}
