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

super::value::choice! {
    /// What lies beyond the border.
    Edges {
        /// Nothing: the edges are level outlets, or walls.
        Level = "level",
        /// More of the same land.
        Inland = "inland",
        /// The region's own far side.
        Wrap = "wrap",
    }
}

super::value::choice! {
    /// Where a generated sea lies.
    Shore {
        /// Round an island.
        Island = "island",
        /// Along one side.
        Coast = "coast",
        /// In the basins between ranges.
        Basin = "basin",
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
        /// What lies beyond the border. level holds the edges still; inland erodes a margin and cuts it off, so that nothing shows the border; wrap tiles.
        edges: Edges = Edges::Level;
        /// How much of an inland region's border there is to each river that leaves it.
        gates_m: f64 = 30_000.0, 1..=1_000_000, "m";
        /// The edges where water leaves. The others are walls. An outlet mask replaces it.
        outlet_edges: Vec<Edge> = vec![Edge::North, Edge::East, Edge::South, Edge::West];
        /// The level of the sea, under water.sea.
        sea_level_m: f64 = 0.0, -15_000..=15_000, "m";
        /// The spacing of the finest valleys in the starting ground. With it set, other cell sizes give the same land. 0 means 12 cells.
        valleys_m: f64 = 0.0, 0..=100_000, "m";
        /// How many times longer than wide ranges, folds and patches of rock are. The seed sets their bearing.
        grain: f64 = 1.0, 1..=10, "";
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
        /// The share of generated ground that is sea. An outlet mask replaces it.
        sea: f64 = 0.0, 0..=0.9, "";
        /// Where that sea lies: round an island, along a coast, or in the basins between ranges.
        shore: Shore = Shore::Island;
        /// About how far inland uplift reaches its full rate: farther up the valleys, nearer on the spurs. An uplift map replaces it.
        foothills_m: f64 = 0.0, 0..=100_000, "m";
        /// How much of the uplift is kept to ranges, with basins between. An uplift map replaces it.
        ranges: f64 = 0.0, 0..=1, "";
        /// How abruptly uplift ends at the foot of a range. 1 is a fault.
        front: f64 = 0.0, 0..=1, "";
        /// Distance across one range.
        ranges_across_m: f64 = 5000.0, 1..=100_000, "m";
        /// Hard rock is up to this many times as hard as usual, and soft rock as soft. A hardness map replaces it.
        rock_contrast: f64 = 1.0, 1..=20, "";
        /// Distance across one patch of hard or soft rock.
        rock_across_m: f64 = 2000.0, 1..=100_000, "m";
    }
}
