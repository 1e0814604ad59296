//! What a job generates when it is given no rasters: outlets, starting ground and maps.

mod lattice;
mod maps;
mod sea;
mod valleys;

use std::borrow::Cow;
use std::cell::OnceCell;

use self::lattice::{Lattice, fractal};
use super::{Inputs, Model};
use crate::error::{Result, refuse};
use crate::settings::Edge;
use crate::{Raster, fixed, random, raster, settings};

/// Cells between the lattice points of smooth noise.
const NOISE_STEP: usize = 4;

/// A job's outlets, from which the rest of its start follows. What is given wins over what is generated.
pub(super) struct Start<'a> {
    seed: u64,
    knobs: &'a settings::Region,
    inputs: &'a Inputs,
    sea_floor: Option<Raster<i32>>,
    valleys: OnceCell<Lattice>,
    pub outlets: Cow<'a, Raster<bool>>,
}

impl<'a> Start<'a> {
    /// Checks the knobs and the given rasters, and finds the outlets.
    pub fn new(seed: u64, settings: &'a settings::Settings, inputs: &'a Inputs) -> Result<Self> {
        settings.validate()?;
        let knobs = &settings.region;
        let (width, height) = inputs.checked_size(knobs)?;
        raster::check_memory((width, height), Model::LEAST_BYTES_A_CELL)?;
        let sea_floor =
            (knobs.sea > 0.0 && inputs.heights.is_none()).then(|| sea::floor(seed, knobs, (width, height)));
        let outlets = inputs.outlets.as_ref().map(Cow::Borrowed).unwrap_or_else(|| {
            let wet = sea_floor.as_ref().map(|floor| floor.map(|&height| height < 0));
            Cow::Owned(with_edges(
                wet.unwrap_or_else(|| Raster::filled(width, height, false)),
                &knobs.outlet_edges,
            ))
        });
        let start = Self { seed, knobs, inputs, sea_floor, valleys: OnceCell::new(), outlets };
        // Given heights may yet turn out to hold a sea.
        if inputs.heights.is_none() {
            start.check_drains(&Raster::filled(0, 0, 0))?;
        }
        Ok(start)
    }

    /// Refuses a job whose water has nowhere to leave. The cells beside nodata are outlets too.
    pub fn check_drains(&self, heights: &Raster<i32>) -> Result<()> {
        if !self.outlets.cells().contains(&true) && !heights.cells().contains(&fixed::NODATA) {
            refuse!("region.outlet_edges is empty and there is no sea, so water has nowhere to leave");
        }
        Ok(())
    }

    /// Takes the outlets that were found in the heights. Generated uplift then fades toward those.
    pub fn set_outlets(&mut self, outlets: &Raster<bool>) {
        if *self.outlets != *outlets {
            (self.outlets, self.valleys) = (Cow::Owned(outlets.clone()), OnceCell::new());
        }
    }

    pub fn generates_sea(&self) -> bool {
        self.sea_floor.is_some() && self.inputs.outlets.is_none()
    }

    pub fn generates_uplift(&self) -> bool {
        self.inputs.uplift.is_none() && (self.knobs.ranges > 0.0 || self.knobs.foothills_m > 0.0)
    }

    /// Starting heights. Generated outlets lie at 0, or on the sea floor.
    pub fn heights(&self) -> Raster<i32> {
        if let Some(given) = &self.inputs.heights {
            return given.clone();
        }
        let (knobs, outlets) = (self.knobs, &*self.outlets);
        let smooth_m = self.smooth_ground_m();
        let roughness = random::key(self.seed, "roughness");
        let (scarp_m, rough_m) = (knobs.scarp_m as f32, knobs.roughness_m as f32 / (1 << 24) as f32);
        let mut heights = smooth_m.raster(outlets.size(), |x, y, smooth_m| {
            let rough_m = rough_m * (random::hash_cell(roughness, x as i32, y as i32) >> 8) as f32;
            let ground_m = if scarp_m > 0.01 { scarp_m * benched(smooth_m / scarp_m) } else { smooth_m };
            ((ground_m + rough_m) * fixed::UNITS_PER_M as f32) as i32
        });
        for (at, _) in outlets.cells().iter().enumerate().filter(|(_, outlet)| **outlet) {
            heights.cells_mut()[at] = self.sea_floor.as_ref().map_or(0, |floor| floor.cells()[at]);
        }
        heights
    }

    /// The uplift map, unless uplift is even.
    pub fn uplift(&self) -> Option<Cow<'a, Raster<f32>>> {
        let generated =
            || Cow::Owned(maps::uplift(self.seed, self.knobs, self.outlets.size(), self.valleys()));
        self.generates_uplift().then(generated).or(self.inputs.uplift.as_ref().map(Cow::Borrowed))
    }

    /// The hardness map, unless the rock is even.
    pub fn hardness(&self) -> Option<Cow<'a, Raster<f32>>> {
        let uneven = self.knobs.rock_contrast > 1.0;
        let generated = || maps::hardness(self.seed, self.knobs, self.outlets.size());
        self.inputs.hardness.as_ref().map(Cow::Borrowed).or_else(|| uneven.then(|| Cow::Owned(generated())))
    }

    /// How far inland each place is, in cells, along valleys that count for less than the hills.
    fn valleys(&self) -> &Lattice {
        self.valleys.get_or_init(|| valleys::generate(self.seed, &self.outlets))
    }

    /// Valleys and rolling rises.
    fn smooth_ground_m(&self) -> Lattice {
        let (knobs, valleys) = (self.knobs, self.valleys());
        let rise_m = (knobs.fall * knobs.cell_m).min(knobs.crest_m / valleys.highest().max(1.0));
        let (key, across) = (random::key(self.seed, "rolling"), knobs.rolling_across_m / knobs.cell_m);
        let finest = across / f64::from(1 << (knobs.rolling_octaves - 1));
        Lattice::from_fn(self.outlets.size(), 2 * NOISE_STEP, |x, y| {
            let rolling = 0.5 + 0.5 * fractal(key, (x, y), across, finest, 0.5);
            rise_m * valleys.at(x, y) + knobs.rolling_m * rolling.max(0.0)
        })
    }
}

fn with_edges(mut outlets: Raster<bool>, edges: &[Edge]) -> Raster<bool> {
    let (width, height) = outlets.size();
    for edge in edges {
        let (first, apart, count) = match edge {
            Edge::North => (0, 1, width),
            Edge::East => (width - 1, width, height),
            Edge::South => ((height - 1) * width, 1, width),
            Edge::West => (0, width, height),
        };
        outlets.cells_mut()[first..].iter_mut().step_by(apart).take(count).for_each(|outlet| *outlet = true);
    }
    outlets
}

/// A height, counted in scarps, on ground that climbs by benches. They slope just enough to drain.
fn benched(height: f32) -> f32 {
    let (scarp, tilt) = (0.3, 0.1);
    let below = height as i32 as f32;
    let climbed = ((height - below - (1.0 - scarp)) / scarp).max(0.0);
    tilt * height + (1.0 - tilt) * (below + climbed)
}
