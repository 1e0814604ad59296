//! From a region to a board, and from one board to the next.

use std::sync::Arc;

use super::Request;
use crate::erosion::Region;
use crate::error::{Result, refuse};
use crate::ground::{self, Ground};
use crate::hex::Tile;
use crate::layers::Layers;
use crate::layout::{Layout, Pins, Regeneration, Walks, layout};
use crate::{Settings, random};

/// Ground with a layout on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    /// The seed of the region, the window and the first layout.
    pub seed: u64,
    /// Regenerations so far.
    pub count: u32,
    /// What a regeneration never changes.
    pub ground: Arc<Ground>,
    /// The nodes and trails.
    pub layout: Layout,
}

impl Board {
    /// Refuses a request that can give no board, such as too small a region, so that nobody waits for it to erode.
    pub fn check_request(request: &Request) -> Result<()> {
        let settings = &request.settings;
        settings.validate()?;
        ground::check_room(request.size(), settings.region.cell_m, settings)
    }

    /// Picks a region's window and lays out its first board.
    pub fn from_region(region: &Region, seed: u64, settings: &Settings) -> Result<Self> {
        Self::on_ground(Arc::new(Ground::choose(region, seed, settings)?), seed)
    }

    /// The first layout on some ground.
    pub fn on_ground(ground: Arc<Ground>, seed: u64) -> Result<Self> {
        let layout = layout(&ground, &Pins::default(), layout_seed(seed, 0))?;
        Ok(Self { seed, count: 0, ground, layout })
    }

    /// The board after a regeneration round the player, in which the nodes with some ids also stay.
    /// It is refused on a crossing and outside the home ground.
    pub fn regenerate(&self, player: Tile, kind: Regeneration, keep: &[u32]) -> Result<Self> {
        self.regenerate_pinned(&Pins::regeneration(&self.ground, &self.layout, player, kind, keep)?)
    }

    /// The board after a regeneration with any pins.
    pub fn regenerate_pinned(&self, pins: &Pins) -> Result<Self> {
        let Some(count) = self.count.checked_add(1) else {
            refuse!("the board has been regenerated {} times, which is the limit", self.count);
        };
        let layout = layout(&self.ground, pins, layout_seed(self.seed, count))?;
        Ok(Self { seed: self.seed, count, ground: self.ground.clone(), layout })
    }

    /// Every knob.
    pub fn settings(&self) -> &Settings {
        self.ground.settings()
    }

    /// Routes, times and figures. It fails only for a layout that was changed by hand.
    pub fn walks(&self) -> Result<Walks<'_>> {
        Walks::new(&self.ground, &self.layout)
    }

    /// What is drawn over the ground.
    pub fn layers(&self) -> Layers<'_> {
        Layers::new(&self.ground, &self.layout)
    }
}

fn layout_seed(seed: u64, count: u32) -> u64 {
    random::derive_seed(seed, "regeneration", count.into())
}
