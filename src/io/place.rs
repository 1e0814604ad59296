//! Where a raster lies, on Earth or on its own plane.

use serde::{Deserialize, Serialize};

use super::Crs;
use crate::error::{Result, refuse};
use crate::resample::Frame;

/// A north-up grid's position, in the units of its coordinate system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The outer north-west corner of the first cell: east, north.
    pub corner: [f64; 2],
    /// A cell's extent eastward and southward.
    pub step: [f64; 2],
    /// The coordinate system, if the file named one.
    pub crs: Option<Crs>,
}

impl Place {
    /// Ground that is nowhere on Earth, in metres east and north of its south-west corner.
    pub fn local(cell_m: f64, rows: usize) -> Self {
        Self { corner: [0.0, cell_m * rows as f64], step: [cell_m; 2], crs: Some(Crs::local()) }
    }

    /// The coordinates of a point, given in cells east and south of the outer north-west corner.
    pub fn locate(&self, cells: glam::DVec2) -> [f64; 2] {
        [self.corner[0] + cells.x * self.step[0], self.corner[1] - cells.y * self.step[1]]
    }

    /// Refuses a place that no grid has, or that could not be written.
    pub fn check(&self) -> Result<()> {
        let [east, north] = self.corner;
        if !self.step.iter().all(|step| (1e-12..1e12).contains(step)) {
            refuse!(
                "its cell size is {:?} by {:?}, but must be a positive number",
                self.step[0],
                self.step[1]
            );
        }
        if !(east.abs() < 1e15 && north.abs() < 1e15) {
            refuse!("its corner, {east:?}, {north:?}, is nowhere");
        }
        let sound = |crs: &Crs| {
            let small = crs.keys.len().max(crs.doubles.len()) <= 1024 && crs.text.len() <= 1 << 16;
            small && crs.doubles.iter().all(|value| value.is_finite()) && crs.text.chars().all(Crs::allows)
        };
        if !self.crs.iter().all(sound) {
            refuse!("its coordinate system is damaged");
        }
        Ok(())
    }

    /// Whether its coordinates mean anything. Those of a grid of some rows that was put at the origin for want
    /// of any do not.
    pub(super) fn is_on_earth(&self, rows: usize) -> bool {
        let ([west, north], [dx, dy]) = (self.corner, self.step);
        let is_at_origin = west.abs() <= dx && north.abs().min((north - dy * rows as f64).abs()) <= dy;
        !is_at_origin || self.crs.as_ref().is_some_and(|crs| *crs != Crs::local())
    }

    /// Another grid of the same system, measured in this one's cells.
    pub(super) fn frame_of(&self, other: &Self, size: (usize, usize)) -> Frame {
        let step = glam::DVec2::from(self.step);
        let offset = glam::DVec2::new(other.corner[0] - self.corner[0], self.corner[1] - other.corner[1]);
        Frame { size, corner: offset / step, step: glam::DVec2::from(other.step) / step }
    }

    /// The place of another grid over the same ground.
    pub(super) fn reframed(&self, frame: &Frame) -> Self {
        let step = [self.step[0] * frame.step.x, self.step[1] * frame.step.y];
        Self { corner: self.locate(frame.corner), step, crs: self.crs.clone() }
    }
}
