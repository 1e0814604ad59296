//! The model written as plainly as it can be: a heap flood, and everything recomputed each pass.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::flow::{FIRST_DIAGONAL, OUTLET, OUTSIDE, STEPS};
use super::model::{UNROUTED, too_high};
use super::rates::{DIAGONAL, NEVER, PASS_TIME, area_class};
use super::run::check_open;
use super::{Model, Region, Run, Snapshot, Work};
use crate::fixed::{LIMIT, NODATA};
use crate::{Raster, Result};

type Cell = (usize, usize);

/// A run on the CPU.
pub struct CpuRun {
    model: Model,
    state: Snapshot,
    pass: u32,
    ended: bool,
}

impl CpuRun {
    /// A run at pass 0.
    pub fn new(model: &Model) -> Self {
        let region = Region {
            cell_m: model.cell_m,
            heights: model.start().clone(),
            receivers: (*model.roles).clone(),
            areas: model.roles.map(|&role| u32::from(role != OUTSIDE)),
        };
        let state = Snapshot { region, flooded: model.roles.map(|_| false) };
        Self { model: model.clone(), state, pass: 0, ended: false }
    }

    fn cells(&self, role: u8) -> Vec<Cell> {
        let (width, height) = self.model.size();
        let all = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        all.filter(|&cell| self.model.roles[cell] == role).collect()
    }

    fn neighbours(&self, (x, y): Cell) -> impl Iterator<Item = (u8, Cell)> {
        (0..).zip(STEPS).filter_map(move |(direction, (dx, dy))| {
            let (x, y) = (x as isize + dx, y as isize + dy);
            (*self.model.roles.get(x, y)? != OUTSIDE).then_some((direction, (x as usize, y as usize)))
        })
    }

    fn height(&self, cell: Cell) -> i64 {
        self.state.region.heights[cell].into()
    }

    /// Uplift and hardness, in 1024ths.
    fn factors(&self, cell: Cell) -> (i64, i64) {
        let packed = self.model.factors.as_ref().map_or(1024 | 1024 << 16, |factors| factors[cell]);
        (i64::from(packed & 0xffff), i64::from(packed >> 16))
    }

    fn lift(&self, cell: Cell) -> i64 {
        let moves = self.model.roles[cell] == UNROUTED;
        if moves { i64::from(self.model.rates.uplift) * self.factors(cell).0 / 1024 } else { 0 }
    }

    fn is_channel(&self, cell: Cell) -> bool {
        self.state.region.areas[cell] >= self.model.rates.channel_cells
    }

    /// Gives every cell that erodes a new height, all from the old ones.
    fn update(&mut self, height: impl Fn(&Self, Cell) -> i64) {
        let mut heights = self.state.region.heights.clone();
        for cell in self.cells(UNROUTED) {
            heights[cell] = height(self, cell).try_into().expect("a height fits 32 bits");
        }
        self.state.region.heights = heights;
    }

    fn flood(&mut self) -> Result<()> {
        let mut reached = self.model.roles.map(|&role| (role == OUTLET).then_some(0));
        let outlets = self.cells(OUTLET).into_iter();
        let mut heap: BinaryHeap<_> = outlets.map(|cell| Reverse((self.height(cell), cell))).collect();
        while let Some(Reverse((level, cell))) = heap.pop() {
            if level > LIMIT.into() {
                self.ended = true;
                return Err(too_high(self.pass));
            }
            for (_, next) in self.neighbours(cell) {
                if reached[next].is_none() {
                    let level =
                        self.height(next).max(level + i64::from(self.model.rates.flood_step(next.0, next.1)));
                    reached[next] = Some(level - self.height(next));
                    heap.push(Reverse((level, next)));
                }
            }
        }
        self.update(|run, cell| run.height(cell) + reached[cell].expect("every cell is reached"));
        self.state.flooded = reached.map(|depth| depth.is_some_and(|depth| depth > 0));
        Ok(())
    }

    fn route(&mut self) {
        let mut receivers = (*self.model.roles).clone();
        for cell in self.cells(UNROUTED) {
            let steepest = self.neighbours(cell).min_by_key(|&(direction, next)| {
                let weight = if direction < FIRST_DIAGONAL { 1 << 16 } else { DIAGONAL };
                (self.height(next) - self.height(cell)) * i64::from(weight)
            });
            receivers[cell] = steepest.expect("every cell has a neighbour").0;
        }
        self.state.region.receivers = receivers;
    }

    fn accumulate(&mut self) {
        let mut order = self.cells(UNROUTED);
        order.sort_unstable_by_key(|&cell| Reverse(self.height(cell)));
        let region = &mut self.state.region;
        region.areas = self.model.roles.map(|&role| u32::from(role != OUTSIDE));
        for (x, y) in order {
            let receiver = region.receiver(x, y).expect("every cell drains");
            region.areas[receiver] += region.areas[(x, y)];
        }
    }

    fn drain(&mut self) -> Result<()> {
        self.flood()?;
        self.route();
        self.accumulate();
        Ok(())
    }

    fn incised(&self, start: Cell) -> i64 {
        if !self.is_channel(start) {
            return self.height(start);
        }
        let region = &self.state.region;
        let unlifted = |cell| self.height(cell) - self.lift(cell);
        let (mut cell, mut left, mut lifted, mut cut) = (start, i64::from(PASS_TIME), 0, 0);
        while let Some(next) = region.receiver(cell.0, cell.1) {
            let (uplift, hardness) = self.factors(cell);
            let diagonal = usize::from(region.receivers[cell] >= FIRST_DIAGONAL);
            let plain = self.model.travel_times[area_class(region.areas[cell])][diagonal];
            let time = if plain == NEVER {
                NEVER.into()
            } else {
                (i64::from(plain) * hardness / 1024).clamp(1, NEVER.into())
            };
            lifted += uplift * time.min(left);
            if time > left {
                let shift = time.ilog2().saturating_sub(15);
                let fraction = if time == NEVER.into() { 0 } else { (left << 16) / (time >> shift) };
                cut = ((unlifted(cell) - unlifted(next)) * fraction) >> (16 + shift);
                break;
            }
            (cell, left) = (next, left - time);
        }
        let uplift = i64::from(self.model.rates.uplift);
        let gain = ((uplift * (lifted >> 15)) >> 10) + ((uplift * (lifted & 0x7fff)) >> 25);
        self.height(start).min(unlifted(cell) - cut + gain)
    }

    fn slid(&self, cell: Cell) -> i64 {
        let lowest = |axis: u8| {
            let pair = self.neighbours(cell).filter(|(direction, _)| direction / 2 == axis);
            pair.map(|(_, next)| self.height(next)).min().unwrap_or(NODATA.into())
        };
        let (low, high) = (lowest(0).min(lowest(1)), lowest(0).max(lowest(1)));
        let rates = &self.model.rates;
        let side = low + i64::from(rates.slide_side);
        let quarter = low + (high - low) / 4 + i64::from(rates.slide_quarter);
        let half = low + (high - low) / 2 + i64::from(rates.slide_half);
        self.height(cell).min(side).min(quarter).min(half)
    }

    fn crept(&self, cell: Cell) -> i64 {
        let rates = &self.model.rates;
        let sides = self.neighbours(cell).filter(|&(direction, _)| direction < FIRST_DIAGONAL);
        let bend: i64 = sides.map(|(_, next)| self.height(next) - self.height(cell)).sum();
        let shift = 16 + rates.creep_shift;
        let gain = (bend * i64::from(rates.creep_factor) + (1 << (shift - 1))) >> shift;
        let kept =
            if gain > 0 && self.is_channel(cell) { (gain * i64::from(rates.infill)) >> 16 } else { gain };
        self.height(cell) + kept
    }
}

impl Run for CpuRun {
    fn pass(&self) -> u32 {
        self.pass
    }

    fn advance(&mut self, passes: u32) -> Result<()> {
        check_open(self.ended)?;
        for _ in 0..passes {
            self.update(|run, cell| run.height(cell) + run.lift(cell));
            self.drain()?;
            self.update(Self::incised);
            if self.model.rates.slide_side > 0 {
                self.update(Self::slid);
            }
            for _ in 0..self.model.rates.creep_steps {
                self.update(Self::crept);
            }
            self.pass += 1;
        }
        Ok(())
    }

    fn repaint(&mut self, model: &Model) -> Result<()> {
        model.check_replaces(&self.model)?;
        self.model = model.clone();
        Ok(())
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(self.state.clone())
    }

    fn settle(&mut self) -> Result<()> {
        self.ended = true;
        self.drain()
    }

    fn work(&self) -> Work {
        Work::default()
    }
}
