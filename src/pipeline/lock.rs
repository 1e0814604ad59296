//! Locking a region's land, so that features change only the ground near them.

use std::sync::Arc;

use super::Request;
use crate::erosion::sketch::Feature;
use crate::erosion::{FILM, Inputs, Region};
use crate::settings::{Depressions, Edges, FOR_IMPORTS};
use crate::{Raster, Result, Settings};

/// Under a lock, erosion keeps the shapes that are wider than this share of the region's side.
const KEPT_SHARE: f64 = 0.19;

impl Request {
    /// Whether erosion keeps the shape of the starting ground, as features need it to. If not, [lock](Self::lock) the land first.
    pub fn keeps_shape(&self) -> bool {
        self.settings.weather.strength > 0.0
    }

    /// Replaces the features, and turns on the sea and the lakes that they need.
    pub fn set_features(&mut self, features: Vec<Feature>) {
        Arc::make_mut(&mut self.inputs).features = features;
        self.inputs.turn_on_water(&mut self.settings);
    }

    /// Makes this request's region its starting ground, with `weather.locked` on. Features that are added then change no bit
    /// of the heights away from them. The knobs of erosion become weathering's, and the features and maps that made the
    /// region are dropped, but for rain and protection.
    pub fn lock(&mut self, region: &Region) -> Result<()> {
        let (old, weathering) =
            (self.settings.at_pass(self.settings.erosion.passes), Settings::preset(FOR_IMPORTS)?);
        let settings = &mut self.settings;
        settings.take_region_knobs(&weathering);
        (settings.water, settings.rain) = (old.water, old.rain);
        (settings.water.depressions, settings.water.evaporation) = (Depressions::Lakes, 0.0);
        let (knobs, (width, height)) = (&mut settings.region, region.heights.size());
        (knobs.width, knobs.height, knobs.cell_m, knobs.edges) =
            (width as u32, height as u32, region.cell_m, Edges::Level);
        knobs.sea_level_m = old.region.sea_level_m;
        settings.weather.keep_m = (KEPT_SHARE * width.max(height) as f64 * region.cell_m).round().min(1e6);
        settings.weather.locked = true;

        let (depths, sea_m) =
            (region.water_depths(), settings.water.sea.then_some(settings.region.sea_level_m));
        let outlets = Some(Raster::from_fn(width, height, |x, y| {
            let depth = depths.as_ref().map_or(0, |depths| depths[(x, y)]);
            if x == 0 || y == 0 || x == width - 1 || y == height - 1 {
                // A lake that the border cuts would drain through an outlet in its bed.
                depth <= FILM || sea_m.is_some_and(|sea_m| region.height_m(x, y) <= sea_m)
            } else {
                // Still water that has no bed, such as a drawn lake that no river leaves, stands only on outlets.
                depth == FILM && region.receiver(x, y).is_none()
            }
        }));
        let Inputs { rain, protection, .. } = Inputs::clone(&self.inputs);
        self.inputs = Arc::new(Inputs {
            heights: Some(region.heights.clone()),
            rain,
            protection,
            outlets,
            ..Inputs::default()
        });
        self.settings.validate()
    }
}
