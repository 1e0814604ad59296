//! A project: everything that decides a region.

use std::sync::Arc;

use super::Place;
use crate::erosion::Inputs;
use crate::pipeline::Request;

/// A request, and where its ground lies. [`region`](super::region) saves and opens one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    /// The seed, every knob, and any starting heights and maps.
    pub request: Request,
    /// Where the starting heights lie, if their file said.
    pub place: Option<Place>,
    /// The [`GENERATOR`](crate::GENERATOR) that it was saved by, if that is not this one. Eroding it again may
    /// then give other ground than was saved, so clear this before saving such a region.
    pub made_by: Option<u32>,
}

impl Project {
    /// The region's columns and rows.
    pub fn size(&self) -> (usize, usize) {
        self.request.size()
    }

    /// The starting heights and maps, to change.
    pub fn inputs_mut(&mut self) -> &mut Inputs {
        Arc::make_mut(&mut self.request.inputs)
    }

    /// Where the region lies: on Earth, or else on a plane of its own.
    pub fn place_or_local(&self) -> Place {
        let local = || Place::local(self.request.settings.region.cell_m, self.size().1);
        self.place.clone().unwrap_or_else(local)
    }
}
