//! From what a back end holds to a [`Region`].

use super::flow::{OUTLET, OUTSIDE, STEPS};
use super::patches::place;
use super::{Field, Model, Region};
use crate::{Raster, fixed};

/// A run's state, as either back end copies it out.
pub(super) struct Readout {
    pub heights: Raster<i32>,
    pub receivers: Raster<u8>,
    /// The upstream sum of [`Model::weight`].
    pub sums: Raster<u32>,
    /// How far the last flood stands above the ground, if [`Model::needs_depths`].
    pub depths: Option<Raster<i32>>,
    /// The words of [`Model::other_states`].
    pub states: Vec<(Field, Raster<i32>)>,
}

impl Model {
    /// Whether a region needs the depth of the last flood: to find its lakes, or to give its [`Field::Fill`].
    ///
    /// Even uplift lifts a fill and its sill alike, so the next flood would make the same fill again. Only
    /// an uplift map, or a fill that rests on an outlet, makes the ground under it matter.
    pub(super) fn needs_depths(&self, settled: bool, heights: &Raster<i32>, receivers: &Raster<u8>) -> bool {
        let rests_on = |outlet: usize| {
            let (x, y) = place(outlet as u32, heights.width());
            STEPS.iter().map(|(dx, dy)| (x + dx, y + dy)).any(|(x, y)| {
                let step = || {
                    1 << (self.routing.step_and_crag(x as usize, y as usize) as u8 >> super::flow::STEP_SHIFT)
                };
                receivers.get(x, y).is_some_and(|&receiver| receiver < OUTLET)
                    && heights.get(x, y) == Some(&(heights.cells()[outlet] + step()))
            })
        };
        let mut outlets = (0..).zip(receivers.cells()).filter(|(_, receiver)| **receiver == OUTLET);
        self.routing.lakes
            || settled
                && self.knobs.uplift_m > 0.0
                && (self.words(Field::Uplift).is_some() || outlets.any(|(outlet, _)| rests_on(outlet)))
    }

    pub(super) fn region(&self, Readout { heights, receivers, sums, depths, states }: Readout) -> Region {
        let mut region = Region::new(self.cell_m, heights, receivers, sums);
        if self.words(Field::Rain).is_some() {
            let unit_m2 = self.cell_m * self.cell_m / f64::from(self.unit_weight);
            region.runoff = Some(region.areas.par_map(|&sum| (f64::from(sum) * unit_m2) as f32));
            region.areas = count_upstream(&region);
        }
        let (flood, fill) = if self.routing.lakes { (depths, None) } else { (None, depths) };
        region.fill = fill.filter(|fill| fill.cells().iter().any(|&depth| depth > 0));
        if let Some(water) = &self.water {
            water.add_to(&mut region, flood);
        }
        for (field, words) in states {
            region.set(field, &words.par_map(|&word| fixed::to_metres(word)));
        }
        region
    }
}

/// How many cells drain through each cell, by Kahn's order from the divides down.
fn count_upstream(region: &Region) -> Raster<u32> {
    let (width, height) = region.receivers.size();
    let cells = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let mut counts = region.receivers.map(|&receiver| u32::from(receiver != OUTSIDE));
    let mut donors_left = Raster::filled(width, height, 0u8);
    cells().filter_map(|(x, y)| region.receiver(x, y)).for_each(|receiver| donors_left[receiver] += 1);
    for mut cell in cells() {
        while donors_left[cell] == 0 {
            donors_left[cell] = u8::MAX;
            let Some(receiver) = region.receiver(cell.0, cell.1) else { break };
            counts[receiver] += counts[cell];
            donors_left[receiver] -= 1;
            cell = receiver;
        }
    }
    counts
}
