//! Everything that decides a result.

use std::sync::Arc;

use crate::erosion::{Inputs, Model};
use crate::{Result, Settings};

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

    /// Whether two requests give the same region, whatever they lay on it.
    pub fn erodes_like(&self, other: &Self) -> bool {
        self.seed == other.seed
            && self.settings.region == other.settings.region
            && self.settings.erosion == other.settings.erosion
            && (Arc::ptr_eq(&self.inputs, &other.inputs) || self.inputs == other.inputs)
    }
}
