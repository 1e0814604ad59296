//! What a job generates when it is given no rasters: outlets, starting ground and maps.

mod gates;
mod lattice;
mod maps;
mod plane;
mod sea;
mod structure;
mod valleys;

use std::borrow::Cow;
use std::cell::OnceCell;

use glam::DVec2;

use self::lattice::Lattice;
use self::plane::Plane;
use self::valleys::Valleys;
use super::{Inputs, Model};
use crate::error::{Result, refuse};
use crate::settings::{Edge, Edges};
use crate::{Raster, Settings, fixed, random, raster, settings};

/// The slope of a through river in the starting ground, and that of the trench that it lies in.
const RIVER_SLOPE: f64 = 0.0005;
const TRENCH_SLOPE: f64 = 0.3;

/// How far that river lies below the ground about it.
const TRENCH_M: f64 = 12.0;

/// A job's outlets, from which the rest of its start follows. What is given wins over what is generated. Its
/// rasters include any margin.
pub(super) struct Start<'a> {
    seed: u64,
    settings: &'a Settings,
    knobs: &'a settings::Region,
    inputs: &'a Inputs,
    plane: Plane,
    sea_floor: Option<Raster<i32>>,
    /// The course of a river that crosses generated ground, if one does.
    river: Vec<DVec2>,
    valleys: OnceCell<Valleys>,
    pub outlets: Cow<'a, Raster<bool>>,
}

impl<'a> Start<'a> {
    /// Checks the knobs and the given rasters, and finds the outlets.
    pub fn new(seed: u64, settings: &'a Settings, inputs: &'a Inputs) -> Result<Self> {
        settings.validate()?;
        let (knobs, is_generated) = (&settings.region, inputs.heights.is_none());
        let plane = Plane::new(seed, knobs, inputs.checked_size(knobs)?)?;
        raster::check_memory(plane.size, Model::LEAST_BYTES_A_CELL)?;
        let has_sea = knobs.sea > 0.0 || (plane.wraps && inputs.outlets.is_none());
        let sea_floor = (has_sea && is_generated).then(|| sea::floor(seed, knobs, &plane));
        let is_crossed = settings.rain.inflow_km2 > 0.0 && is_generated && !has_sea && !plane.wraps;
        let river = if is_crossed {
            gates::through_river(seed, knobs, &plane, settings.rain.inflow_edge)
        } else {
            Vec::new()
        };
        let outlets = Cow::Owned(Raster::filled(0, 0, false));
        let mut start = Self {
            seed,
            settings,
            knobs,
            inputs,
            plane,
            sea_floor,
            river,
            valleys: OnceCell::new(),
            outlets,
        };
        start.outlets =
            start.given_or(&inputs.outlets, || Some(start.generated_outlets())).expect("there are some");
        // Given heights may yet turn out to hold a sea.
        if is_generated {
            start.check_drains(&Raster::filled(0, 0, 0))?;
        }
        Ok(start)
    }

    pub fn margin(&self) -> usize {
        self.plane.margin
    }

    /// A given raster, or else a generated one. A given one's margin is generated too, or else its mirror image.
    fn given_or<T: Copy + Default + Send + Sync>(
        &self,
        given: &'a Option<Raster<T>>,
        generate: impl FnOnce() -> Option<Raster<T>>,
    ) -> Option<Cow<'a, Raster<T>>> {
        match given {
            Some(given) if self.plane.margin == 0 => Some(Cow::Borrowed(given)),
            Some(given) => Some(Cow::Owned(self.plane.extend(given, generate().as_ref()))),
            None => generate().map(Cow::Owned),
        }
    }

    /// A raster that is never generated, with its margin.
    pub fn given<T: Copy + Default + Send + Sync>(
        &self,
        given: &'a Option<Raster<T>>,
    ) -> Option<Cow<'a, Raster<T>>> {
        self.given_or(given, || None)
    }

    fn generated_outlets(&self) -> Raster<bool> {
        let ((width, height), rain) = (self.plane.size, &self.settings.rain);
        let wet = self.sea_floor.as_ref().map(|floor| floor.map(|&height| height < 0));
        let mut outlets = wet.unwrap_or_else(|| Raster::filled(width, height, false));
        let mut edges = self.knobs.outlet_edges.clone();
        edges.retain(|&edge| rain.inflow_km2 == 0.0 || edge != rain.inflow_edge);
        self.river
            .last()
            .into_iter()
            .for_each(|mouth| outlets[(mouth.x.round() as usize, mouth.y.round() as usize)] = true);
        let is_dry = !outlets.cells().contains(&true);
        match (self.knobs.edges, &self.inputs.heights) {
            (Edges::Wrap, _) if !is_dry => {}
            (Edges::Wrap, given) => {
                let lowest = given
                    .as_ref()
                    .and_then(|heights| (0..).zip(heights.cells()).min_by_key(|&(_, height)| height));
                outlets.cells_mut()[lowest.map_or(0, |(cell, _)| cell)] = true;
            }
            (Edges::Inland, None) if self.sea_floor.is_some() && !is_dry => {}
            (Edges::Inland, None) => gates::open(self.seed, self.knobs, &edges, is_dry, &mut outlets),
            _ => open_edges(&mut outlets, &edges),
        }
        outlets
    }

    /// The cell at which the inflow enters: the lowest that erodes, in the middle of its edge or as near to that as any.
    pub fn inlet(
        &self,
        heights: &Raster<i32>,
        erodes: impl Fn((usize, usize)) -> bool,
    ) -> Option<(usize, usize)> {
        let ((width, height), rain) = (self.plane.size, &self.settings.rain);
        let runs_east = matches!(rain.inflow_edge, Edge::North | Edge::South);
        let (length, depth) = if runs_east { (width, height) } else { (height, width) };
        let lowest_in = |inward: usize| {
            let line = if matches!(rain.inflow_edge, Edge::North | Edge::West) {
                inward
            } else {
                depth - 1 - inward
            };
            let cells = (length / 8..length - length / 8)
                .map(|along| if runs_east { (along, line) } else { (line, along) });
            cells.filter(|&cell| erodes(cell)).min_by_key(|&cell| heights[cell])
        };
        (0..depth).filter(|_| rain.inflow_km2 > 0.0).find_map(lowest_in)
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
        self.inputs.uplift.is_none() && self.has_uneven_uplift()
    }

    fn has_uneven_uplift(&self) -> bool {
        self.knobs.ranges > 0.0 || self.knobs.foothills_m > 0.0
    }

    /// Starting heights. Generated outlets lie at 0, or on the sea floor.
    pub fn heights(&self) -> Raster<i32> {
        if let Some(given) = self.given(&self.inputs.heights) {
            return given.into_owned();
        }
        let (knobs, outlets) = (self.knobs, &*self.outlets);
        let roughness = random::key(self.seed, "roughness");
        let (scarp_m, rough_m) = (knobs.scarp_m as f32, knobs.roughness_m as f32 / (1 << 24) as f32);
        let ground_m = |x: usize, y: usize, smooth_m: f32| {
            let rough_m = rough_m * (random::hash_cell(roughness, x as i32, y as i32) >> 8) as f32;
            (if scarp_m > 0.01 { scarp_m * benched(smooth_m / scarp_m) } else { smooth_m }) + rough_m
        };
        let in_units = |metres: f32| (metres * fixed::UNITS_PER_M as f32) as i32;
        let mut heights = if self.river.is_empty() {
            self.smooth_ground_m().raster(outlets.size(), |x, y, smooth_m| in_units(ground_m(x, y, smooth_m)))
        } else {
            let length_m =
                knobs.cell_m * self.river.array_windows().map(|[from, to]| from.distance(*to)).sum::<f64>();
            let source_m = (RIVER_SLOPE * length_m).min(1000.0);
            let bench_m = (source_m + TRENCH_M) as f32;
            let mut heights_m = self
                .smooth_ground_m()
                .raster(outlets.size(), |x, y, smooth_m| bench_m + ground_m(x, y, smooth_m));
            let reach = (3.0 * TRENCH_M / TRENCH_SLOPE / knobs.cell_m).clamp(1.0, 16.0) as isize;
            gates::cut_trench(
                &self.river,
                source_m as f32,
                (TRENCH_SLOPE * knobs.cell_m) as f32,
                reach,
                &mut heights_m,
            );
            heights_m.map(|&metres| in_units(metres))
        };
        for (at, _) in outlets.cells().iter().enumerate().filter(|(_, outlet)| **outlet) {
            heights.cells_mut()[at] = self.sea_floor.as_ref().map_or(0, |floor| floor.cells()[at]);
        }
        heights
    }

    /// The uplift map, unless uplift is even.
    pub fn uplift(&self) -> Option<Cow<'a, Raster<f32>>> {
        let generated = || maps::uplift(self.seed, self.knobs, &self.plane, self.valleys());
        self.given_or(&self.inputs.uplift, || self.has_uneven_uplift().then(generated))
    }

    /// The hardness map, unless the rock is even.
    pub fn hardness(&self) -> Option<Cow<'a, Raster<f32>>> {
        let generated = || maps::hardness(self.seed, self.knobs, &self.plane);
        self.given_or(&self.inputs.hardness, || (self.knobs.rock_contrast > 1.0).then(generated))
    }

    /// The words of the rock's structure with the hardness map, unless all rock is alike.
    pub fn structure(&self) -> Option<Raster<i32>> {
        let hardness = self.hardness().filter(|map| map.cells().iter().any(|&factor| factor != 1.0));
        (hardness.is_some() || self.settings.has_structure())
            .then(|| structure::words(self.seed, self.settings, &self.plane, hardness.as_deref()))
    }

    /// How far inland each place is, in cells, along valleys that count for less than the hills.
    fn valleys(&self) -> &Valleys {
        self.valleys.get_or_init(|| {
            let mut shores = Cow::Borrowed(&*self.outlets);
            self.river.iter().for_each(|point| {
                shores.to_mut()[(point.x.round() as usize, point.y.round() as usize)] = true
            });
            valleys::generate(self.seed, self.knobs, &self.plane, &shores)
        })
    }

    /// Valleys and rolling rises.
    fn smooth_ground_m(&self) -> Lattice {
        let (knobs, valleys, plane) = (self.knobs, self.valleys(), &self.plane);
        let rise_m = (knobs.fall * knobs.cell_m).min(knobs.crest_m / valleys.highest().max(1.0));
        let (key, across) = (random::key(self.seed, "rolling"), knobs.rolling_across_m / knobs.cell_m);
        let finest = across / f64::from(1 << (knobs.rolling_octaves - 1));
        plane.smooth(plane.smooth_step, |x, y| {
            let rolling = 0.5 + 0.5 * plane.noise(key, (x, y), across, finest, 0.5);
            let inland = valleys.at(x, y);
            // Rises that stood at full height by the shore would end in cliffs, and dam the rivers' mouths.
            let share =
                if plane.is_metric { (inland * knobs.cell_m / knobs.valleys_m / 4.0).min(1.0) } else { 1.0 };
            rise_m * inland + knobs.rolling_m * rolling.max(0.0) * share
        })
    }
}

fn open_edges(outlets: &mut Raster<bool>, edges: &[Edge]) {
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
}

/// A height, counted in scarps, on ground that climbs by benches. They slope just enough to drain.
fn benched(height: f32) -> f32 {
    let (scarp, tilt) = (0.3, 0.1);
    let below = height as i32 as f32;
    let climbed = ((height - below - (1.0 - scarp)) / scarp).max(0.0);
    tilt * height + (1.0 - tilt) * (below + climbed)
}
