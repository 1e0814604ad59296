//! The rows of the field table.

use super::Colours::{AroundOne, Blues, Codes, LogBlues, Share, Terrain};
use super::Usage::{Input, Output, State, Working};
use super::layer::from_numbers;
use super::{Layer, Spec};
use crate::Raster;

/// The largest value in an uplift, hardness or rain map.
pub const MAX_FACTOR: f32 = 60.0;

super::fields! {
    inputs {
        /// Starting heights in [`fixed`](crate::fixed) units. Their size replaces `region.width` and
        /// `region.height`. [`NODATA`](crate::fixed::NODATA) cells are outside the region, and the
        /// cells that touch them are outlets, so interpolate inner voids first.
        Start heights: i32 = Spec::new(Input, "start", "m", Terrain).about("starting heights");
        /// For a run that goes on from another's result, the heights that the first one started from.
        /// The sea, closed basins and the shape to keep are then found in these.
        Origin origin: i32 = Spec::new(Input, "origin", "m", Terrain).about("the first run's starting heights");
        /// Multiplies `erosion.uplift_m`: 0 to [`MAX_FACTOR`], in steps of 1/1024.
        Uplift uplift: f32 = Spec::new(Input, "uplift", "", AroundOne)
            .about("multiplies uplift")
            .map("uplift", (0.0, 1.0), 1.0, MAX_FACTOR);
        /// Divides `erosion.erodibility`: 0 to [`MAX_FACTOR`], in steps of 1/1024.
        Hardness hardness: f32 = Spec::new(Input, "hardness", "", AroundOne)
            .about("divides erodibility")
            .map("hardness", (1.0, 4.0), 1.0, MAX_FACTOR);
        /// What each cell adds to the drainage area that drives incision, as a multiple of its own
        /// area: 0 to [`MAX_FACTOR`].
        Rain rain: f32 = Spec::new(Input, "rain", "", AroundOne)
            .about("multiplies rain")
            .map("rain", (0.0, 1.0), 1.0, MAX_FACTOR);
        /// The share of the way back to its starting height that each cell is put after every pass:
        /// 0 to 1, in steps of 1/1024.
        Protection protection: f32 = Spec::new(Input, "protection", "", Share)
            .about("is white where the ground must not change")
            .map("protect", (0.0, 1.0), 0.0, 1.0);
        /// Where water leaves, in place of the edges and a generated sea. Outlets never move.
        Outlets outlets: bool = Spec::new(Input, "outlets", "", Share)
            .about("is white where water leaves, in place of the edges")
            .mask("outlet");
    }
    always {
        /// The ground in [`fixed`](crate::fixed) units, or [`NODATA`](crate::fixed::NODATA). Under
        /// water it is the bed.
        Height heights: i32 = Spec::new(State, "height", "m", Terrain).about("height");
        /// Each cell's direction of [`flow`](crate::erosion::flow). It follows from the heights, so the
        /// checksum leaves it out.
        Receivers receivers: u8 = Spec::new(Output, "receivers", "", Codes)
            .about("flow direction")
            .outside_checksum();
        /// How many cells drain through each cell, itself included; 0 where there is no data.
        Area areas: u32 = Spec::new(Output, "area", "m²", LogBlues).about("drainage area").counts_cells();
    }
    optional {
        /// The depth of the sea and of lakes in [`fixed`](crate::fixed) units, and 0 on land. It is on
        /// under `water.sea`, or where `water.depressions` is `lakes`.
        Water water: i32 = Spec::new(Output, "water", "m", Blues).about("water depth");
        /// With a rain map, the drainage area in m² with each cell weighted by its rain.
        Runoff runoff: f32 = Spec::new(Output, "runoff", "m²", LogBlues).about("rain-weighted drainage area");
        /// With sediment, the depth of loose ground in [`fixed`](crate::fixed) units. It is part of the height.
        Sediment sediment: i32 = Spec::new(State, "sediment", "m", Blues).about("depth of loose ground");
        /// With valley floors, how much further a river's floor reaches beyond each cell, in [`fixed`](crate::fixed) units.
        Floor floor: i32 = Spec::new(State, "floor", "m", Blues).about("reach of the valley floor");
        /// With ice, how much further the last glacier reached beyond each cell, in [`fixed`](crate::fixed) units.
        Ice ice: i32 = Spec::new(State, "ice", "m", Blues).about("reach of the last glacier");
        /// With beds, faults or sediment, the hardness at the surface. A run holds its logarithm.
        Rock rock: f32 = Spec::new(State, "rock", "", AroundOne).about("hardness at the surface");
        /// How much of each height is fill from the last flood, where a run that goes on from this
        /// region would need to know. It is no part of the land, so the checksum leaves it out.
        Fill fill: i32 = Spec::new(Output, "fill", "m", Blues).about("depth of the last fill").outside_checksum();
    }
    working {
        /// The flooded heights, down which water is routed.
        Surface = Spec::new(Working, "surface", "m", Terrain);
        /// The surface without this pass's uneven uplift.
        Unlifted = Spec::new(Working, "unlifted", "m", Terrain);
        /// The heights that weathering and protection hold the ground to.
        Shape = Spec::new(Working, "shape", "m", Terrain);
        /// How far the ground lies below that shape, blurred.
        Drift = Spec::new(Working, "drift", "m", Blues);
        /// How far the beds are shifted, above half the logarithm of the hardness that lies in no bed.
        Structure = Spec::new(Working, "structure", "", Codes);
        /// The direction, travel time and kept rise of each link, for carving.
        Course = Spec::new(Working, "course", "", Codes);
        /// The logarithm of the slope that the slope exponent acts on.
        Slope = Spec::new(Working, "slope", "", Codes);
        /// The ice that flows through each cell.
        IceFlow = Spec::new(Working, "ice_flow", "", LogBlues).lasting();
        /// The sediment that is on its way, in 256ths of a metre over one cell.
        Load = Spec::new(Working, "load", "m", Blues).lasting();
        /// The heights that the load and the sediment have been brought up to date with.
        Datum = Spec::new(Working, "datum", "m", Terrain);
    }
}
