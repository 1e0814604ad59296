//! Ground cover: how much of each point is rock, scree, soil, grass, forest, sand, snow and wetland, and its colour.
//!
//! One table of [rules](Cover::rules) decides, from the slope, the sediment, the wetness, the sun and the height. The
//! viewer and the exports both read it. Its heights are metres, so nothing changes when a summit moves.
//!
//! ```
//! use quell::Window;
//! use quell::layers::{cover::{Cover, Layer}, detail::Detail};
//! use quell::pipeline::{Eroder, Request};
//!
//! let request = Request::default();
//! let region = Eroder::default().erode(&request)?.region;
//! let detail = Detail::new(request.seed, &request.settings, &request.inputs, &region)?;
//! let relief = detail.relief(3, Window { x: 400, y: 400, width: 128, height: 128 })?;
//! let cover = Cover::new(request.seed, &request.settings);
//! let covered = cover.over(&relief);
//! assert!(covered.weights(Layer::Grass).cells().iter().any(|&weight| weight > 200));
//! let trees = cover.trees(&relief, &covered);
//! # Ok::<(), quell::Error>(())
//! ```

mod paint;
mod palette;
mod rules;
mod scatter;

pub use self::palette::Colours;
pub use self::rules::{Condition, Factor, Rule};
use super::detail::Relief;
use crate::{Raster, Settings, random};

/// A kind of ground cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Bare bedrock.
    Rock,
    /// Broken rock and gravel.
    Scree,
    /// Bare earth.
    Soil,
    /// Grass, heath or low scrub.
    Grass,
    /// The ground under trees.
    Forest,
    /// Beaches, bars and dry washes.
    Sand,
    /// Lying snow.
    Snow,
    /// Marsh and bog.
    Wetland,
}

impl Layer {
    /// Every layer.
    pub const ALL: [Self; 8] = {
        use Layer::*;
        [Rock, Scree, Soil, Grass, Forest, Sand, Snow, Wetland]
    };

    /// Its name in file names.
    pub fn name(self) -> &'static str {
        ["rock", "scree", "soil", "grass", "forest", "sand", "snow", "wetland"][self as usize]
    }
}

/// The rules and colours that some `cover` knobs give.
#[derive(Clone, Debug, PartialEq)]
pub struct Cover {
    rules: Vec<Rule>,
    tones: [Condition; Layer::ALL.len()],
    colours: Colours,
    key: u32,
    bed_m: f32,
    treeline_m: f32,
    forest: f32,
}

/// The cover of a [`Relief`], point for point.
#[derive(Clone, Debug, PartialEq)]
pub struct Covered {
    weights: [Raster<u8>; Layer::ALL.len()],
    /// The unlit colour in sRGB, with any water.
    pub colours: Raster<[u8; 3]>,
}

impl Covered {
    /// How much of each point a layer covers. A point's weights sum to 255. Where there is no data, it is soil.
    pub fn weights(&self, layer: Layer) -> &Raster<u8> {
        &self.weights[layer as usize]
    }
}

impl Cover {
    /// The cover of the land that a seed and some settings make.
    pub fn new(seed: u64, settings: &Settings) -> Self {
        /// The thickness of the bands in rock that has no beds.
        const BAND_M: f64 = 40.0;
        let knobs = &settings.cover;
        Self {
            rules: rules::table(knobs),
            tones: rules::tones(knobs),
            colours: Colours::of(knobs.palette),
            key: random::key(seed, "cover"),
            bed_m: if settings.rock.contrast > 1.0 { settings.rock.bed_m } else { BAND_M } as f32,
            treeline_m: knobs.treeline_m as f32,
            forest: knobs.forest as f32,
        }
    }

    /// The cover of a board, which has woodland of its own in place of forest.
    pub fn of_board(seed: u64, settings: &Settings) -> Self {
        let mut settings = settings.clone();
        settings.cover.forest = 0.0;
        Self::new(seed, &settings)
    }

    /// The cover of a stage, which has trees of its own, and shows rock where it is too steep to climb.
    pub fn of_stage(seed: u64, settings: &Settings) -> Self {
        let mut settings = settings.clone();
        (settings.cover.rock_slope, settings.cover.moisture) =
            (1.1 * settings.stage.max_slope, settings.cover.moisture.max(0.7));
        Self::of_board(seed, &settings)
    }

    /// The rules, in the order in which they are laid over bare soil.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// For each of [`Layer::ALL`], how far its colour lies from its first tone toward its second.
    pub fn tones(&self) -> &[Condition] {
        &self.tones
    }

    /// The palette.
    pub fn colours(&self) -> &Colours {
        &self.colours
    }

    /// The cover of some ground.
    pub fn over(&self, relief: &Relief) -> Covered {
        paint::paint(self, relief, &[])
    }

    /// The same, with further layers laid over it, each by shares in 255ths.
    #[cfg_attr(not(feature = "io"), allow(dead_code))]
    pub(crate) fn under(&self, relief: &Relief, laid: &[(Layer, Raster<u8>)]) -> Covered {
        paint::paint(self, relief, laid)
    }
}
