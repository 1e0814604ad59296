//! Knobs of standing water.

super::value::choice! {
    /// What becomes of a depression: ground from which no path leads downhill to an outlet.
    Depressions {
        /// The ground is raised until it drains.
        Fill = "fill",
        /// The ground stays, and water stands on it.
        Lakes = "lakes",
    }
}

super::knob::section! {
    /// Standing water.
    water: Water {
        /// Whether ground at or below region.sea_level_m that joins the border is sea: an outlet that never erodes, and that no land is cut below.
        sea: bool = false;
        /// What becomes of a depression. fill raises the ground until it drains; lakes leaves the ground, and stands water on it.
        depressions: Depressions = Depressions::Fill;
        /// How many times its own area must drain to a lake to keep it full. A depression with less is a closed basin, which swallows its water and stands part full or dry. 0 lets every lake overflow.
        evaporation: f64 = 12.0, 0..=1000, "";
        /// Water that covers fewer cells than this is a pit, and is not shown as a lake.
        least_lake_cells: u32 = 100, 1..=1_000_000, "cells";
        /// A depression that is shallower than this, on average, is not shown as a lake.
        least_lake_depth_m: f64 = 2.0, 0..=1000, "m";
    }
}

impl Water {
    /// Whether a region can have a sea or lakes.
    pub fn is_on(&self) -> bool {
        self.sea || self.depressions == Depressions::Lakes
    }
}
