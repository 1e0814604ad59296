//! The model written as plainly as it can be: a heap flood, and everything recomputed each pass.
//! It works from the knobs in 64-bit integers, and shares no arithmetic with the back ends. What a job
//! prepares before its first pass, such as its outlets and the shape to keep, is taken from the model.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use quell::erosion::flow::{FIRST_DIAGONAL, OUTLET, OUTSIDE, STEPS};
use quell::erosion::{CpuRun, Field, Inputs, Model, Region, Run, Snapshot, Work};
use quell::fixed::{LIMIT, NODATA};
use quell::pipeline::Request;
use quell::{Error, Raster, Result, random, settings};

use crate::reference_water::add_water;

type Cell = (usize, usize);

const ERODES: u8 = 10;
const PASS_TIME: i64 = 1 << 15;
const NEVER: i64 = 1 << 30;

pub struct Reference {
    request: Request,
    model: Model,
    /// The given and generated maps.
    maps: Inputs,
    /// The region before any pass, with the water that stands from the start.
    start: Region,
    roles: Raster<u8>,
    step_key: u32,
    state: Snapshot,
    /// The flooded heights, and how far they stood above the ground.
    surface: Raster<i32>,
    depths: Raster<i32>,
    /// The upstream sum of rain, and what a cell under ordinary rain adds to it.
    sums: Raster<u32>,
    unit: i64,
    /// The heights before this pass's uplift.
    before: Raster<i32>,
    top_lift: i64,
    pass: u32,
    settled: bool,
}

impl Reference {
    pub fn new(request: &Request) -> Self {
        let model = request.model().expect("a valid job");
        let maps = request.inputs.effective(request.seed, &request.settings).unwrap();
        let (width, height) = model.size();
        let roles = Raster::from_fn(width, height, |x, y| match model.start()[(x, y)] {
            NODATA => OUTSIDE,
            _ if model.is_outlet(x, y) => OUTLET,
            _ => ERODES,
        });
        let region = Region::new(model.cell_m(), model.start().clone(), roles.clone(), roles.map(|_| 0));
        let factors = |map| (0..height).flat_map(move |y| (0..width).map(move |x| factor(map, (x, y))));
        let top_lift =
            (model.knobs().uplift_m * 65_536.0).round() as i64 * factors(&maps.uplift).max().unwrap() / 1024;
        let fits =
            |unit: &i64| factors(&maps.rain).map(|rain| (rain * unit + 512) / 1024).sum::<i64>() < 1 << 28;
        Self {
            start: CpuRun::new(&model).unwrap().snapshot().unwrap().region,
            before: model.start().clone(),
            surface: model.start().clone(),
            depths: roles.map(|_| 0),
            sums: roles.map(|_| 0),
            unit: if maps.rain.is_some() { (0..=8).map(|bits| 1 << bits).rfind(fits).unwrap() } else { 1 },
            top_lift,
            request: request.clone(),
            state: Snapshot { region, flooded: roles.map(|_| false) },
            roles,
            step_key: random::key(request.seed, "flood steps"),
            model,
            maps,
            pass: 0,
            settled: false,
        }
    }

    fn knobs(&self) -> &settings::Erosion {
        self.model.knobs()
    }

    fn has_lakes(&self) -> bool {
        self.request.settings.water.depressions == settings::Depressions::Lakes
    }

    fn level(&self, cell: Cell) -> i64 {
        self.surface[cell].into()
    }

    fn cell_m(&self) -> f64 {
        self.state.region.cell_m
    }

    fn uplift(&self) -> i64 {
        (self.knobs().uplift_m * 65_536.0).round() as i64
    }

    fn step(&self, (x, y): Cell) -> i64 {
        1 << ((random::hash_cell(self.step_key, x as i32, y as i32) >> 16) * 6 / 65_536)
    }

    /// The time to cross a cell's link, from the middle of the areas that share its leading 8 bits.
    fn travel_time(&self, cell: Cell) -> i64 {
        let (area, cell_m) = (self.sums[cell], self.cell_m());
        let spread = 1 << area.ilog2().saturating_sub(7);
        let middle = (f64::from(area / spread * spread) + f64::from(spread - 1) / 2.0) / self.unit as f64;
        let speed_m =
            self.knobs().erodibility * libm::pow(middle * cell_m * cell_m, self.knobs().area_exponent);
        let diagonal = self.state.region.receivers[cell] >= FIRST_DIAGONAL;
        let link_m = if diagonal { cell_m * 2f64.sqrt() } else { cell_m };
        let least =
            if diagonal { 2f64.sqrt() } else { 1.0 } / self.model.top_speed_cells() * PASS_TIME as f64;
        let plain = ((link_m / speed_m * PASS_TIME as f64).round() as i64).max(least as i64).clamp(1, NEVER);
        let hardness = factor(&self.maps.hardness, cell);
        if plain == NEVER { NEVER } else { (plain * hardness / 1024).clamp(1, NEVER) }
    }

    fn creep_steps(&self) -> f64 {
        (self.knobs().creep_m2 / (self.cell_m() * self.cell_m()) / 0.2).ceil()
    }

    fn cells(&self, role: u8) -> Vec<Cell> {
        let (width, height) = self.roles.size();
        let all = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        all.filter(|&cell| self.roles[cell] == role).collect()
    }

    fn neighbours(&self, (x, y): Cell) -> impl Iterator<Item = (u8, Cell)> {
        (0..).zip(STEPS).filter_map(move |(direction, (dx, dy))| {
            let (x, y) = (x as isize + dx, y as isize + dy);
            (*self.roles.get(x, y)? != OUTSIDE).then_some((direction, (x as usize, y as usize)))
        })
    }

    fn height(&self, cell: Cell) -> i64 {
        self.state.region.heights[cell].into()
    }

    fn lift(&self, cell: Cell) -> i64 {
        if self.roles[cell] == ERODES { self.uplift() * factor(&self.maps.uplift, cell) / 1024 } else { 0 }
    }

    fn is_channel(&self, cell: Cell) -> bool {
        let least = self.knobs().channel_ha * 1e4 / (self.cell_m() * self.cell_m()) * self.unit as f64;
        self.sums[cell] > 0 && f64::from(self.sums[cell]) >= least
    }

    /// Gives every cell that erodes a new height, all from the old ones.
    fn update(&mut self, height: impl Fn(&Self, Cell) -> i64) {
        let mut heights = self.state.region.heights.clone();
        for cell in self.cells(ERODES) {
            heights[cell] = height(self, cell).try_into().expect("a height fits 32 bits");
        }
        self.state.region.heights = heights;
    }

    fn flood(&mut self) -> Result<()> {
        let mut reached = self.roles.map(|&role| (role == OUTLET).then_some(0));
        let outlets = self.cells(OUTLET).into_iter();
        let mut heap: BinaryHeap<_> = outlets.map(|cell| Reverse((self.height(cell), cell))).collect();
        while let Some(Reverse((level, cell))) = heap.pop() {
            if level > LIMIT.into() {
                return Err(Error::Input(format!(
                    "the ground rises past the limit of 16000 m after {} passes: \
                     lower erosion.uplift_m or erosion.passes, or raise erosion.erodibility",
                    self.pass
                )));
            }
            for (_, next) in self.neighbours(cell) {
                if reached[next].is_none() {
                    let level = self.height(next).max(level + self.step(next));
                    reached[next] = Some(level - self.height(next));
                    heap.push(Reverse((level, next)));
                }
            }
        }
        self.depths = reached.map(|depth| depth.unwrap_or(0) as i32);
        self.state.flooded = self.depths.map(|&depth| depth > 0);
        let (width, height) = self.roles.size();
        self.surface =
            Raster::from_fn(width, height, |x, y| self.state.region.heights[(x, y)] + self.depths[(x, y)]);
        if !self.has_lakes() {
            self.update(Self::level);
        }
        Ok(())
    }

    /// The neighbour with the greatest drop by a cell's own weights, if it lies on an open slope.
    fn wandering(&self, cell: Cell) -> Option<u8> {
        let drops = || {
            self.neighbours(cell).map(|(direction, next)| (direction, self.level(cell) - self.level(next)))
        };
        let spread =
            (random::hash_cell(!self.step_key, cell.0 as i32, cell.1 as i32) >> 16).wrapping_mul(0x9e37_79b1);
        let pull = |&(direction, drop): &(u8, i64)| {
            let full = if direction < FIRST_DIAGONAL { 255 } else { 180 };
            let loss = (self.knobs().wander * (full - 1) as f64 * 16.0 / 15.0) as i64;
            drop.div_euclid(256)
                * (full - i64::from((spread ^ spread >> 15) >> (4 * direction) & 15) * loss / 16)
        };
        let is_open = self.knobs().wander > 0.0 && drops().filter(|&(_, drop)| drop > 0).count() >= 3;
        drops()
            .min_by_key(|drop| -pull(drop))
            .filter(|drop| is_open && pull(drop) > 0)
            .map(|(direction, _)| direction)
    }

    fn route(&mut self) {
        let mut receivers = self.roles.clone();
        for cell in self.cells(ERODES) {
            let steepest = self.neighbours(cell).min_by_key(|&(direction, next)| {
                let weight = if direction < FIRST_DIAGONAL { 1 << 16 } else { 46_341 };
                (self.level(next) - self.level(cell)) * weight
            });
            receivers[cell] = self.wandering(cell).unwrap_or(steepest.expect("every cell has a neighbour").0);
        }
        self.state.region.receivers = receivers;
    }

    fn accumulate(&mut self) {
        let mut order = self.cells(ERODES);
        order.sort_unstable_by_key(|&cell| Reverse(self.level(cell)));
        let region = &mut self.state.region;
        region.areas = self.roles.map(|&role| u32::from(role != OUTSIDE));
        self.sums = Raster::from_fn(self.roles.width(), self.roles.height(), |x, y| {
            region.areas[(x, y)] * ((factor(&self.maps.rain, (x, y)) * self.unit + 512) / 1024) as u32
        });
        for (x, y) in order {
            let receiver = region.receiver(x, y).expect("every cell drains");
            region.areas[receiver] += region.areas[(x, y)];
            self.sums[receiver] += self.sums[(x, y)];
        }
    }

    fn drain(&mut self) -> Result<()> {
        self.flood()?;
        self.route();
        self.accumulate();
        Ok(())
    }

    fn incised(&self, start: Cell) -> i64 {
        if !self.is_channel(start) || self.height(start) < self.level(start) {
            return self.height(start);
        }
        let region = &self.state.region;
        let unlifted = |cell| i64::from(self.before[cell]).max(self.level(cell) - self.top_lift);
        let (mut cell, mut left, mut lifted, mut cut) = (start, PASS_TIME, 0, 0);
        while let Some(next) = region.receiver(cell.0, cell.1) {
            let time = self.travel_time(cell);
            lifted += factor(&self.maps.uplift, cell) * time.min(left);
            if time > left {
                let shift = time.ilog2().saturating_sub(15);
                let fraction = if time == NEVER { 0 } else { (left << 16) / (time >> shift) };
                cut = ((unlifted(cell) - unlifted(next)) * fraction) >> (16 + shift);
                break;
            }
            (cell, left) = (next, left - time);
        }
        let uplift = self.uplift();
        let gain = ((uplift * (lifted >> 15)) >> 10) + ((uplift * (lifted & 0x7fff)) >> 25);
        self.height(start).min(unlifted(cell) - cut + gain)
    }

    fn slid(&self, cell: Cell) -> i64 {
        let mean =
            ((self.knobs().max_slope * self.cell_m() * 65_536.0).ceil() as i64).min((LIMIT / 2).into());
        let crag = i64::from(random::hash_cell(self.step_key, cell.0 as i32, cell.1 as i32) >> 8 & 0xff);
        let side = mean - mean / 4 + mean / 2 * crag / 256;
        let limits = self.neighbours(cell).map(|(direction, next)| {
            self.height(next) + if direction < FIRST_DIAGONAL { side } else { side * 46_341 / 65_536 * 2 }
        });
        limits.fold(self.height(cell), i64::min)
    }

    fn crept(&self, cell: Cell) -> i64 {
        let sides = self.neighbours(cell).filter(|&(direction, _)| direction < FIRST_DIAGONAL);
        let bend: i64 = sides.map(|(_, next)| self.height(next) - self.height(cell)).sum();
        let share = self.knobs().creep_m2 / (self.cell_m() * self.cell_m()) / self.creep_steps();
        let scaled = |shift: u32| (share * (1u64 << shift) as f64).round() as i64;
        let shift = (16..=40).rfind(|&shift| scaled(shift) < 1 << 14).expect("a share is under a quarter");
        let gain = (bend * scaled(shift) + (1 << (shift - 1))) >> shift;
        let infill = (self.knobs().infill * 65_536.0).round() as i64;
        let kept = if gain > 0 && self.is_channel(cell) { (gain * infill) >> 16 } else { gain };
        self.height(cell) + kept
    }

    fn word(&self, field: Field, cell: Cell) -> i64 {
        self.model.words(field).expect("the field is on")[cell].into()
    }

    fn keep_shape(&mut self, blurs: u32, floor: i64) {
        let mut drift = self.roles.map(|_| 0);
        for cell in self.cells(ERODES) {
            drift[cell] = (self.word(Field::Shape, cell) - self.height(cell)).clamp(-1 << 28, 1 << 28);
        }
        for apart in (0..blurs).map(|blur| 1 << blur) {
            let (before, mean) = (drift.clone(), |[a, b, c]: [i64; 3]| (a + 2 * b + c + 2).div_euclid(4));
            for (x, y) in self.cells(ERODES) {
                let at = |dx, dy| before.get(x as isize + dx, y as isize + dy).copied().unwrap_or(0);
                drift[(x, y)] =
                    mean([-apart, 0, apart].map(|dx| mean([-apart, 0, apart].map(|dy| at(dx, dy)))));
            }
        }
        self.update(|run, cell| {
            (run.height(cell) + drift[cell]).clamp(floor.min(run.height(cell)), LIMIT.into())
        });
    }

    fn protected(&self, cell: Cell) -> i64 {
        let drift = self.word(Field::Shape, cell) - self.height(cell);
        self.height(cell) + (drift * self.word(Field::Protection, cell)).div_euclid(1024)
    }

    /// The last fill, if uplift is uneven or some cell stands just a step above an outlet.
    fn fill(&self) -> Option<Raster<i32>> {
        let rests = |cell: &Cell| {
            self.neighbours(*cell).any(|(_, next)| {
                self.roles[next] == OUTLET && self.height(*cell) == self.height(next) + self.step(*cell)
            })
        };
        let matters = self.model.words(Field::Uplift).is_some() || self.cells(ERODES).iter().any(rests);
        let is_kept = self.settled && !self.has_lakes() && self.uplift() > 0 && matters;
        (is_kept && self.state.flooded.cells().contains(&true)).then(|| self.depths.clone())
    }
}

impl Run for Reference {
    fn pass(&self) -> u32 {
        self.pass
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        for _ in 0..passes {
            self.before = self.state.region.heights.clone();
            self.update(|run, cell| run.height(cell) + run.lift(cell));
            self.drain()?;
            self.update(Self::incised);
            if self.knobs().max_slope > 0.0 {
                self.update(Self::slid);
            }
            for _ in 0..self.creep_steps() as u32 {
                self.update(Self::crept);
            }
            if let Some(keeping) = self.model.keeping() {
                self.keep_shape(keeping.blurs, keeping.floor.into());
            }
            if self.model.words(Field::Protection).is_some() {
                self.update(Self::protected);
            }
            self.pass += 1;
        }
        Ok(())
    }

    fn repaint(&mut self, _: &Model) -> Result<()> {
        unimplemented!("a reference keeps its request")
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let Snapshot { mut region, flooded } = self.state.clone();
        let unit_m2 = self.cell_m() * self.cell_m() / self.unit as f64;
        region.runoff =
            self.maps.rain.as_ref().map(|_| self.sums.map(|&sum| (f64::from(sum) * unit_m2) as f32));
        region.fill = self.fill();
        let flood = Raster::from_fn(flooded.width(), flooded.height(), |x, y| {
            if flooded[(x, y)] && self.has_lakes() {
                self.surface[(x, y)] - region.heights[(x, y)]
            } else {
                0
            }
        });
        add_water(&mut region, &self.start, &flood, &self.request.settings.water);
        Ok(Snapshot { region, flooded })
    }

    fn settle(&mut self) -> Result<()> {
        self.settled = true;
        self.drain()
    }

    fn work(&self) -> Work {
        Work::default()
    }
}

/// A map's value in 1024ths.
fn factor(map: &Option<Raster<f32>>, cell: Cell) -> i64 {
    map.as_ref().map_or(1024, |map| (map[cell] * 1024.0).round() as i64)
}
