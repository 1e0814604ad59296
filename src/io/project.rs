//! A project: everything that decides a region.

use super::Place;
use crate::pipeline::Request;

/// A request, and where its ground lies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    /// The seed, every knob, and any starting heights and maps.
    pub request: Request,
    /// Where the starting heights lie, if their file said.
    pub place: Option<Place>,
}
