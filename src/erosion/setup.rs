//! From a seed, settings and inputs to a [`Model`]: the start, its water, and any weathering.

use std::borrow::Cow;
use std::sync::Arc;

use super::model::UNROUTED;
use super::recipe::roles;
use super::start::Start;
use super::units::{ONE, STRUCTURE_BITS, STRUCTURE_LOG_BITS};
use super::water::{Found, StandingWater};
use super::weather::Weathering;
use super::weather::verge::with_verge;
use super::{Field, Inputs, Model, Recipe};
use crate::error::{Result, refuse};
use crate::settings::{Depressions, Edges};
use crate::{Raster, Settings};

/// Weathering fades in over this many cells round protected ground.
const VERGE_CELLS: f64 = 6.0;

/// What a job found in its starting ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Findings {
    /// Depressions that swallow their water.
    pub closed_basins: usize,
    /// Under weathering, the width of the shapes that stay.
    pub keep_m: Option<f64>,
}

/// A job's start, with the outlets and the water that are found in it.
struct Setup<'a> {
    start: Start<'a>,
    heights: Arc<Raster<i32>>,
    /// The heights that the first run on this ground started from.
    origin: Arc<Raster<i32>>,
    water: Option<Found>,
}

impl<'a> Setup<'a> {
    fn new(mut start: Start<'a>, settings: &Settings, inputs: &'a Inputs) -> Result<Self> {
        let heights = Arc::new(start.heights());
        let origin = start
            .given(&inputs.origin)
            .map_or_else(|| heights.clone(), |origin| Arc::new(origin.into_owned()));
        let water =
            settings.water.is_on().then(|| Found::new(settings, &origin, &start.outlets)).transpose()?;
        if let Some(found) = &water {
            start.set_outlets(&found.outlets);
        }
        start.check_drains(&heights)?;
        Ok(Self { start, heights, origin, water })
    }
}

impl Model {
    /// Checks a job and generates whatever `inputs` leaves out.
    pub fn new(seed: u64, settings: &Settings, inputs: &Inputs) -> Result<Self> {
        if let Some(sketched) = inputs.sketched(seed, settings)? {
            return Self::new(seed, &sketched.settings, &sketched.inputs);
        }
        let Setup { start, heights, origin, mut water } =
            Setup::new(Start::new(seed, settings, inputs)?, settings, inputs)?;
        check_combination(settings)?;
        let sea =
            water.as_mut().filter(|_| settings.has_open_sea()).map(|found| found.open_sea(settings, &origin));
        let outlets = water.as_ref().map_or(&*start.outlets, |found| &found.outlets);
        let is_fresh = Arc::ptr_eq(&heights, &origin);
        let with_water = |heights| match &water {
            Some(found) => found.surface_over(heights),
            None => heights,
        };
        let origin = with_water(origin);
        let heights = if is_fresh { origin.clone() } else { with_water(heights) };
        let inlet = (settings.rain.inflow_km2 > 0.0).then(|| roles(&heights, outlets));
        let inlet = inlet.and_then(|roles| start.inlet(&heights, |cell| roles[cell] == UNROUTED));
        let protection = start.given(&inputs.protection);
        let verged = protection
            .as_ref()
            .filter(|_| settings.weather.strength > 0.0)
            .map(|map| with_verge(map, VERGE_CELLS));
        let mut recipe =
            Recipe::new(seed, settings.erosion.clone(), settings.region.cell_m, heights, outlets)
                .with_map(Field::Uplift, start.uplift().as_deref())
                .with_map(Field::Rain, start.given(&inputs.rain).as_deref())
                .with_map(Field::Protection, verged.as_ref().or(protection.as_deref()));
        (recipe.settings, recipe.inlet, recipe.sea, recipe.margin) =
            (settings.clone(), inlet, sea, start.margin());
        if settings.carves() {
            recipe.words[Field::Structure as usize] = start.structure().map(Arc::new);
        } else {
            recipe = recipe.with_map(Field::Hardness, start.hardness().as_deref());
        }
        recipe.lakes = settings.water.depressions == Depressions::Lakes;
        if let Some(found) = water.as_ref().filter(|found| !found.held.is_empty()) {
            let (width, height) = origin.size();
            let protection = recipe.words[Field::Protection as usize]
                .get_or_insert_with(|| Arc::new(Raster::filled(width, height, 0)));
            let shares = Arc::make_mut(protection).cells_mut();
            found.held.iter().for_each(|&cell| shares[cell as usize] = ONE);
        }

        let mut findings =
            Findings { closed_basins: water.as_ref().map_or(0, |found| found.closed_basins), keep_m: None };
        if settings.weather.strength > 0.0 {
            let weathering = Weathering::new(settings, &origin, water.as_ref());
            findings.keep_m = Some(weathering.keep_m());
            weathering.apply(&mut recipe, is_fresh)?;
        } else if recipe.words[Field::Protection as usize].is_some() {
            recipe.words[Field::Shape as usize] = Some(origin);
        }
        let model = recipe.model()?;
        Ok(Self {
            water: water.map(|found| Arc::new(StandingWater::new(found, settings))),
            findings,
            ..model
        })
    }

    /// A job that only finds how some ground drains, with its depressions filled.
    pub(crate) fn draining(seed: u64, cell_m: f64, heights: Raster<i32>) -> Result<Self> {
        let mut settings = Settings::default();
        (settings.region.cell_m, settings.erosion.passes, settings.erosion.creep_m2) = (cell_m, 0, 0.0);
        Self::new(seed, &settings, &Inputs { heights: Some(heights), ..Inputs::default() })
    }
}

/// Refuses knobs that are each sound, but that cannot work together.
fn check_combination(settings: &Settings) -> Result<()> {
    if settings.region.edges == Edges::Wrap && settings.weather.strength > 0.0 {
        refuse!(
            "weathering cannot wrap: set weather.strength=0 and an erosion.erodibility, or other region.edges"
        );
    }
    if !settings.has_open_sea()
        && settings.in_some_era(|now| now.region.sea_level_m != settings.region.sea_level_m)
    {
        refuse!(
            "an era can change region.sea_level_m only with water.sea=true, water.depressions=lakes and weather.strength=0"
        );
    }
    Ok(())
}

impl Inputs {
    /// A copy with the uplift and hardness maps and the outlets filled in as a job would use them: where
    /// painting starts. It gives the same result as `self`.
    pub fn effective(&self, seed: u64, settings: &Settings) -> Result<Self> {
        let start = Start::new(seed, settings, self)?;
        let (margin, outlets) = (start.margin(), start.outlets.trimmed(start.margin()));
        // Generated uplift fades toward every outlet, and a sea that is found in the heights adds some.
        let start = if start.generates_uplift() { Setup::new(start, settings, self)?.start } else { start };
        let (width, height) = outlets.size();
        let or_even = |map: Option<Cow<Raster<f32>>>| {
            map.map_or_else(|| Raster::filled(width, height, 1.0), |map| map.trimmed(margin))
        };
        Ok(Self {
            uplift: Some(or_even(start.uplift())),
            hardness: Some(or_even(start.hardness())),
            outlets: outlets.cells().contains(&true).then_some(outlets),
            ..self.clone()
        })
    }

    /// The given or generated starting heights, with the outlets that they were generated for, if those
    /// are more than edges.
    pub(crate) fn ground(
        &self,
        seed: u64,
        settings: &Settings,
    ) -> Result<(Raster<i32>, Option<Raster<bool>>)> {
        let start = Start::new(seed, settings, self)?;
        let generates_sea = start.generates_sea();
        Ok((
            start.heights().trimmed(start.margin()),
            generates_sea.then(|| start.outlets.trimmed(start.margin())),
        ))
    }

    /// How far dip and folds lower the beds under each cell, unless the rock has no beds.
    pub(crate) fn bed_shifts_m(&self, seed: u64, settings: &Settings) -> Result<Option<Raster<f32>>> {
        if settings.rock.contrast == 1.0 {
            return Ok(None);
        }
        // A fault's throw would crowd every bed that it cuts into one cell, which would show as stripes.
        let mut unbroken = settings.clone();
        (unbroken.rock.faults, unbroken.rock.joints, unbroken.region.rock_contrast) = (1.0, 1.0, 1.0);
        let start = Start::new(seed, &unbroken, self)?;
        let metres = |word: &i32| (word >> STRUCTURE_LOG_BITS) as f32 / (1 << STRUCTURE_BITS) as f32;
        Ok(start.structure().map(|words| words.trimmed(start.margin()).par_map(metres)))
    }

    /// The given or generated hardness map, unless the rock is even.
    pub(crate) fn hardness_map(&self, seed: u64, settings: &Settings) -> Result<Option<Raster<f32>>> {
        let start = Start::new(seed, settings, self)?;
        Ok(start.hardness().map(|map| map.trimmed(start.margin())))
    }
}
