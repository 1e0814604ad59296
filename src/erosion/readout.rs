//! From what a back end holds to a [`Region`].

use super::flow::{OUTLET, OUTSIDE, STEPS};
use super::logarithm::{DOUBLING, exp2};
use super::model::UNROUTED;
use super::patches::place;
use super::water::OpenSea;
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
    /// an uplift map, or a fill that rests on an outlet, makes the ground under it matter. A run with a
    /// history goes on by starting again, so it needs no fill.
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
                && !self.plot.settings.has_history()
                && self.knobs().uplift_m > 0.0
                && (self.words(Field::Uplift).is_some() || outlets.any(|(outlet, _)| rests_on(outlet)))
    }

    pub(super) fn region(&self, Readout { heights, receivers, sums, depths, states }: Readout) -> Region {
        let mut region = Region::new(self.cell_m, heights, receivers, sums);
        if self.words(Field::Rain).is_some() {
            let unit_m2 = self.unit_m2();
            region.runoff = Some(region.areas.par_map(|&sum| (f64::from(sum) * unit_m2) as f32));
            region.areas = count_upstream(&region);
        }
        self.add_states(&mut region, states);
        let (mut flood, fill) = if self.routing.lakes { (depths, None) } else { (None, depths) };
        region.fill = fill.filter(|fill| fill.cells().iter().any(|&depth| depth > 0));
        let open = self.plot.sea.as_ref().zip(self.sea_level);
        let sea = open.map(|(sea, level)| (sea.uncover(level, &mut region, flood.as_mut()), level));
        if let Some(water) = &self.water {
            water.add_to(&mut region, flood);
        }
        sea.into_iter().for_each(|(cells, level)| OpenSea::cover(&cells, level, &mut region));
        if self.plot.wraps || self.margin() > 0 { region.cut_out(self.margin()) } else { region }
    }

    fn add_states(&self, region: &mut Region, states: Vec<(Field, Raster<i32>)>) {
        for (field, words) in states {
            match field {
                Field::Rock => {
                    region.rock = Some(words.par_map(|&log| exp2(log + 16 * DOUBLING) as f32 / 65_536.0))
                }
                // What was laid since the datum is loose too.
                Field::Datum => {
                    let ground = region.heights.cells().iter().zip(words.cells()).zip(self.roles.cells());
                    for (loose, ((&height, &datum), &role)) in
                        region.sediment.iter_mut().flat_map(Raster::cells_mut).zip(ground)
                    {
                        let gained = if role == UNROUTED { height - datum } else { 0 };
                        *loose = loose.saturating_add(gained).clamp(0, fixed::LIMIT);
                    }
                }
                _ => region.set(field, &words.par_map(|&word| fixed::to_metres(word))),
            }
        }
    }
}

impl Region {
    /// A region that wraps, one cell wider and higher, so that copies of it side by side share their edges.
    #[cfg_attr(not(feature = "io"), allow(dead_code))]
    pub(crate) fn with_shared_edges(&self) -> Self {
        let mut region = self.clone();
        region.repeat_first_edges();
        region.cut_out(0)
    }

    /// The region without a margin. Where water then crosses the border, the cell is an outlet.
    fn cut_out(mut self, margin: usize) -> Self {
        if margin > 0 {
            self.trim(margin);
        }
        let (width, height) = self.heights.size();
        let border = (0..width)
            .flat_map(|x| [(x, 0), (x, height - 1)])
            .chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
        for (x, y) in border {
            if self.receiver(x, y).is_some_and(|(x, y)| x >= width || y >= height) {
                self.receivers[(x, y)] = OUTLET;
            }
        }
        self
    }
}

/// How many cells drain through each cell, by Kahn's order from the divides down.
fn count_upstream(region: &Region) -> Raster<u32> {
    let (width, height) = region.receivers.size();
    let cells = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    // Water leaves a grid that does not wrap only at its outlets.
    let receiver = |(x, y)| {
        region.receiver(x, y).map(|(x, y)| (x.wrapping_add(width) % width, y.wrapping_add(height) % height))
    };
    let mut counts = region.receivers.map(|&receiver| u32::from(receiver != OUTSIDE));
    let mut donors_left = Raster::filled(width, height, 0u8);
    cells().filter_map(receiver).for_each(|receiver| donors_left[receiver] += 1);
    for mut cell in cells() {
        while donors_left[cell] == 0 {
            donors_left[cell] = u8::MAX;
            let Some(receiver) = receiver(cell) else { break };
            counts[receiver] += counts[cell];
            donors_left[receiver] -= 1;
            cell = receiver;
        }
    }
    counts
}
