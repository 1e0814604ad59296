//! Knobs of the region's size, starting ground and generated maps.

super::value::choice! {
    /// A side of the region.
    Edge {
        /// The first row.
        North = "north",
        /// The last column.
        East = "east",
        /// The last row.
        South = "south",
        /// The first column.
        West = "west",
    }
}

super::knob::section! {
    /// The region's size, starting ground and generated maps.
    region: Region {
        /// Cells from west to east.
        width: u32 = 151, 3..=16_384, "cells";
        /// Cells from north to south.
        height: u32 = 174, 3..=16_384, "cells";
        /// The side of one square cell.
        cell_m: f64 = 33.0, 0.01..=100_000, "m";
        /// The edges where water leaves. The others are walls. An outlet mask replaces it.
        outlet_edges: Vec<Edge> = vec![Edge::North, Edge::East, Edge::South, Edge::West];
        /// The level of the sea, under water.sea.
        sea_level_m: f64 = 0.0, -15_000..=15_000, "m";
        /// How fast the starting ground rises from the nearest outlet, on average.
        fall: f64 = 0.002, 0..=0.5, "m/m";
        /// The most that this rise comes to. In a region large enough to pass it, the fall is gentler.
        crest_m: f64 = 8000.0, 0..=8000, "m";
        /// Height of the starting ground's rolling rises.
        rolling_m: f64 = 4.0, 0..=2000, "m";
        /// Distance across one rolling rise.
        rolling_across_m: f64 = 1500.0, 1..=100_000, "m";
        /// Sizes of rolling rise, each half as wide and high as the one before.
        rolling_octaves: u32 = 1, 1..=8, "octaves";
        /// White noise on the starting ground. It breaks up channels that would follow the grid.
        roughness_m: f64 = 1.0, 0..=100, "m";
        /// Steps the starting ground into level benches, with scarps this high between them. 0 makes none.
        scarp_m: f64 = 0.0, 0..=2000, "m";
        /// The share of generated ground that is sea, round an island. An outlet mask replaces it.
        sea: f64 = 0.0, 0..=0.9, "";
        /// About how far inland uplift reaches its full rate: farther up the valleys, nearer on the spurs. An uplift map replaces it.
        foothills_m: f64 = 0.0, 0..=100_000, "m";
        /// How much of the uplift is kept to ranges, with basins between. An uplift map replaces it.
        ranges: f64 = 0.0, 0..=1, "";
        /// Distance across one range.
        ranges_across_m: f64 = 5000.0, 1..=100_000, "m";
        /// Hard rock is up to this many times as hard as usual, and soft rock as soft. A hardness map replaces it.
        rock_contrast: f64 = 1.0, 1..=20, "";
        /// Distance across one patch of hard or soft rock.
        rock_across_m: f64 = 2000.0, 1..=100_000, "m";
    }
}
