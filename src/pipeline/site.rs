//! From a site of a world to the terrain that is there.

use super::Request;
use crate::settings::knobs;
use crate::stage::{JOURNEY, Plan};
use crate::world::{Site, Terrain};
use crate::{Result, Settings};

/// What to build for a site.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A request for the [`board`](super::board) pipeline.
    Board(Request),
    /// The arguments of [`Stage::build`](crate::stage::Stage::build).
    Stage(Plan, Settings),
}

impl Destination {
    /// The terrain of a site, in a world with some settings. If the site names a preset, that decides
    /// its region and erosion, and every other knob that the world leaves at its default.
    pub fn of(site: &Site, world_settings: &Settings) -> Result<Self> {
        let settings = match &site.contents.preset {
            Some(preset) => under_preset(preset, world_settings)?,
            None => world_settings.clone(),
        };
        Ok(match site.contents.terrain {
            Terrain::Board => Self::Board(Request::new(site.seed, settings)),
            // The seed also picks the stage of the journey, so that sites have every archetype.
            Terrain::Stage => {
                Self::Stage(Plan::campaign(site.seed, (site.seed % u64::from(JOURNEY)) as u32), settings)
            }
        })
    }
}

fn under_preset(preset: &str, world_settings: &Settings) -> Result<Settings> {
    let (mut settings, defaults) = (Settings::preset(preset)?, Settings::default());
    for knob in knobs().filter(|knob| !knob.shapes_region()) {
        if knob.get(world_settings) != knob.get(&defaults) {
            knob.set(&mut settings, knob.get(world_settings))?;
        }
    }
    Ok(settings)
}
