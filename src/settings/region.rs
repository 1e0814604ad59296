//! Knobs of the region's size and starting ground.

super::knob::section! {
    /// The region's size and starting ground.
    region: Region {
        /// Cells from west to east.
        width: u32 = 151, 3..=16_384, "cells";
        /// Cells from north to south.
        height: u32 = 174, 3..=16_384, "cells";
        /// The side of one square cell.
        cell_m: f64 = 33.0, 0.01..=100_000, "m";
        /// How fast the starting ground rises from the nearest edge.
        fall: f64 = 0.002, 0..=0.1, "m/m";
        /// Height of the starting ground's rolling rises.
        rolling_m: f64 = 4.0, 0..=2000, "m";
        /// Distance across one rolling rise.
        rolling_across_m: f64 = 1500.0, 1..=100_000, "m";
        /// White noise on the starting ground. It breaks up channels that would follow the grid.
        roughness_m: f64 = 1.0, 0..=100, "m";
    }
}
