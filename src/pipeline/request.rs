//! Everything that decides a result.

use std::sync::Arc;

use crate::erosion::{Inputs, Model, Region};
use crate::settings::knobs;
use crate::{Raster, Result, Settings};

/// Everything that decides a result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// At most [`MAX_SEED`](crate::random::MAX_SEED).
    pub seed: u64,
    /// Every knob.
    pub settings: Settings,
    /// Starting heights and maps.
    pub inputs: Arc<Inputs>,
}

impl Request {
    /// A request for generated ground.
    pub fn new(seed: u64, settings: Settings) -> Self {
        Self { seed, settings, inputs: Arc::default() }
    }

    /// The region's columns and rows.
    pub fn size(&self) -> (usize, usize) {
        self.inputs.size(&self.settings.region)
    }

    /// The erosion job.
    pub fn model(&self) -> Result<Model> {
        Model::new(self.seed, &self.settings, &self.inputs)
    }

    /// Starts from the region that an earlier request gave. With the same seed, knobs and maps, the result is
    /// then that of one unbroken run of both requests' passes.
    ///
    /// The heights alone would not do. They lack the ground under the last fill, the outlets of a generated
    /// sea, and the [`origin`](Inputs::origin). A request with other water or weathering takes only the heights.
    ///
    /// A run that [has a history](Settings::has_history) or [is drawn](Self::is_drawn) is done again from its start, with
    /// the passes of both. If anything else differs, only the heights and the sea are taken.
    pub fn go_on_from(&mut self, earlier: &Self, region: &Region) -> Result<()> {
        if (self.settings.has_history() || self.is_drawn()) && self.differs_in_start_and_passes_alone(earlier)
        {
            self.settings.erosion.passes += earlier.settings.erosion.passes;
            self.inputs = earlier.inputs.clone();
            return self.settings.validate();
        }
        let kind = |settings: &Settings| (settings.water.clone(), settings.weather.strength > 0.0);
        let (water, weathers) = kind(&self.settings);
        let inputs = Arc::make_mut(&mut self.inputs);
        let heights = inputs.heights.insert(region.heights.clone());
        inputs.origin = None;
        if earlier.is_drawn() || kind(&earlier.settings) != (water.clone(), weathers) {
            return Ok(());
        }
        let fill = region.fill.iter().flat_map(Raster::cells);
        heights.cells_mut().iter_mut().zip(fill).for_each(|(height, fill)| *height -= fill);
        let (start, sea) = earlier.inputs.ground(earlier.seed, &earlier.settings)?;
        inputs.outlets = inputs.outlets.take().or(sea);
        if water.is_on() || weathers || inputs.protection.is_some() {
            inputs.origin =
                earlier.inputs.origin.clone().or((earlier.settings.erosion.passes > 0).then_some(start));
        }
        Ok(())
    }

    /// Whether it has features or a lock.
    pub fn is_drawn(&self) -> bool {
        !self.inputs.features.is_empty() || self.settings.weather.locked
    }

    fn differs_in_start_and_passes_alone(&self, other: &Self) -> bool {
        let mut same = self.clone();
        let inputs = Arc::make_mut(&mut same.inputs);
        (inputs.heights, inputs.origin) = (other.inputs.heights.clone(), other.inputs.origin.clone());
        same.settings.erosion.passes = other.settings.erosion.passes;
        same.erodes_like(other)
    }

    /// Whether two requests give the same region, whatever they lay on it.
    pub fn erodes_like(&self, other: &Self) -> bool {
        self.seed == other.seed
            && self.settings.eras == other.settings.eras
            && knobs()
                .filter(|knob| knob.shapes_region())
                .all(|knob| knob.get(&self.settings) == knob.get(&other.settings))
            && (Arc::ptr_eq(&self.inputs, &other.inputs) || self.inputs == other.inputs)
    }
}
