//! Strokes of a brush, and the maps that they paint.

use std::sync::Arc;

use glam::Vec2;
use quell::erosion::{Field, Inputs};
use quell::pipeline::Request;
use quell::{Raster, Result};

use crate::cells;
use crate::shared::Shared;

/// Whether a map's cells are only on or off.
pub fn is_mask(field: Field) -> bool {
    field.spec().map.is_some_and(|map| map.is_mask)
}

/// A map among some effective inputs of a size. One that is off has its neutral value throughout.
pub fn values(field: Field, effective: &Inputs, (width, height): (usize, usize)) -> Raster<f32> {
    let neutral = || Raster::filled(width, height, field.spec().map.map_or(0.0, |map| map.neutral));
    effective.get(field).map_or_else(neutral, |layer| layer.numbers().par_map(|&number| number as f32))
}

/// What a stroke is painted with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tip {
    /// The map that it paints.
    pub field: Field,
    /// In cells.
    pub radius: f32,
    /// What the map is drawn towards.
    pub value: f32,
}

impl Tip {
    fn dab(self, map: &mut Raster<f32>, centre: Vec2) {
        for (cell, distance) in cells::round(map.size(), centre, self.radius) {
            let inside = (1.0 - (distance / self.radius).powi(2)).max(0.0);
            let share = if is_mask(self.field) { inside.ceil() } else { 0.6 * inside * inside };
            map[cell] = egui::lerp(map[cell]..=self.value, share);
        }
    }
}

/// One drag of a brush, in columns and rows.
#[derive(Clone, Debug)]
pub struct Stroke {
    tip: Tip,
    dabs: Vec<Vec2>,
}

impl Stroke {
    pub fn new(tip: Tip, at: Vec2) -> Self {
        Self { tip, dabs: vec![at] }
    }

    /// The stroke carried on to a place, with a dab every third of a radius, if that adds any.
    pub fn extended(&self, to: Vec2) -> Option<Self> {
        let (from, spacing) = (*self.dabs.last()?, self.tip.radius / 3.0);
        let count = (from.distance(to) / spacing) as u32;
        let more = (1..=count).map(|dab| from.move_towards(to, dab as f32 * spacing));
        (count > 0).then(|| Self { tip: self.tip, dabs: self.dabs.iter().copied().chain(more).collect() })
    }
}

/// A stroke, painted into a request's maps.
#[derive(Clone)]
pub struct Painted {
    pub stroke: Shared<Stroke>,
    /// Every raster is given, so that a run can take them up without generating any.
    pub inputs: Arc<Inputs>,
}

impl Painted {
    /// Only the dabs that `earlier` lacks are painted, if the stroke carries on from it.
    pub fn new(request: &Request, stroke: &Shared<Stroke>, earlier: Option<Self>) -> Result<Self> {
        let leads_here = |earlier: &Self| {
            earlier.stroke.tip == stroke.tip && stroke.dabs.starts_with(&earlier.stroke.dabs)
        };
        let (mut inputs, done) = match earlier.filter(leads_here) {
            Some(earlier) => (Arc::unwrap_or_clone(earlier.inputs), earlier.stroke.dabs.len()),
            None => (request.inputs.effective(request.seed, &request.settings)?, 0),
        };
        let mut map = values(stroke.tip.field, &inputs, request.size());
        stroke.dabs[done..].iter().for_each(|&centre| stroke.tip.dab(&mut map, centre));
        // A run keeps its own ground, so level heights serve as well as generated ones, unless water or a
        // shape to keep is found in them.
        let settings = &request.settings;
        let reads_ground =
            settings.water.is_on() || settings.weather.strength > 0.0 || inputs.protection.is_some();
        if !reads_ground && stroke.tip.field != Field::Protection {
            inputs.heights.get_or_insert_with(|| Raster::filled(map.width(), map.height(), 0));
        }
        inputs.set(stroke.tip.field, Some(&map.par_map(|&value| value.into())));
        Ok(Self { stroke: stroke.clone(), inputs: inputs.into() })
    }

    /// Puts the painted map, and no other, in some inputs.
    pub fn keep(&self, inputs: &mut Inputs) {
        let field = self.stroke.tip.field;
        inputs.set(field, self.inputs.get(field).map(|layer| layer.numbers()).as_ref());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stroke_paints_the_same_map_whole_or_piece_by_piece() {
        let request = Request::default();
        let start = Stroke::new(Tip { field: Field::Uplift, radius: 9.0, value: 3.0 }, Vec2::splat(2.0));
        let whole = Shared::from(start.extended(Vec2::new(60.0, 40.0)).unwrap());
        let other = Stroke::new(start.tip, Vec2::splat(99.0));
        let paint = |stroke: &Shared<Stroke>, earlier| Painted::new(&request, stroke, earlier).unwrap();
        let at_once = paint(&whole, None).inputs;
        assert!(at_once.uplift.as_ref().unwrap()[(31, 21)] > 2.5);
        for earlier in [start, other] {
            assert!(paint(&whole, Some(paint(&earlier.into(), None))).inputs == at_once);
        }
    }
}
