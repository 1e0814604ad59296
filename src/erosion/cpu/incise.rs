//! Incision: each channel cell takes the height found one pass of travel time downstream.
//!
//! Walks differ in length, and a branch on that would be mispredicted at every cell. So a batch's
//! walks advance one link a round, and are sorted into finished and unfinished without branching.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::CpuRun;
use super::grid::{CHUNK, Grid, direction, erodes, list_marked, mark};
use crate::erosion::flow::{FIRST_DIAGONAL, OUTLET};
use crate::erosion::rates::{FACTOR_BITS, MANTISSA_BITS, NEVER, PASS_TIME, Rates, area_class};
use crate::fixed::scale;

/// Walks that advance together: enough that the few long ones do not wait on memory one by one.
const BATCH: usize = 1 << 13;

/// The model's travel times, laid out for the fewest instructions: a row for the leading bits of
/// the area as a float, and a column for a side, a diagonal or no link.
pub struct TravelTimes(Box<[[u32; 4]; Self::ROWS]>);

impl TravelTimes {
    const ROWS: usize = 32 << MANTISSA_BITS;

    pub fn new(by_class: &[[u32; 2]]) -> Self {
        let mut rows = Box::new([[NEVER; 4]; Self::ROWS]);
        let leading = 1 << MANTISSA_BITS..2 << MANTISSA_BITS;
        let areas = (0..32 - MANTISSA_BITS).flat_map(|shift| leading.clone().map(move |bits| bits << shift));
        for area in (1..leading.start).chain(areas).take_while(|&area| area_class(area) < by_class.len()) {
            rows[Self::row(area)][..2].copy_from_slice(&by_class[area_class(area)]);
        }
        Self(rows)
    }

    #[inline(always)]
    fn row(area: u32) -> usize {
        (f64::from(area).to_bits() >> (f64::MANTISSA_DIGITS - 1 - MANTISSA_BITS)) as usize % Self::ROWS
    }
}

/// A walk in one register: the cell reached, the time left, and its number in its batch.
#[derive(Clone, Copy, Default)]
struct Walk(u64);

impl Walk {
    #[inline(always)]
    fn new(cell: usize, number: usize) -> Self {
        Self((cell as u64) << 32 | (number as u64) << 16 | u64::from(PASS_TIME))
    }

    #[inline(always)]
    fn cell(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    fn number(self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }

    #[inline(always)]
    fn time_left(self) -> u32 {
        u32::from(self.0 as u16)
    }

    /// The walk one link on. It means nothing if the link takes more than the time left.
    #[inline(always)]
    fn after(self, link: Link) -> Self {
        Self(self.0.wrapping_add(u64::from(link.offset) << 32).wrapping_sub(link.time.into()))
    }
}

/// The way from a cell to its receiver. An outlet's has no offset.
#[derive(Clone, Copy)]
struct Link {
    offset: u32,
    time: u32,
}

#[derive(Clone, Copy)]
struct Rivers<'a, const MAPPED: bool> {
    grid: &'a Grid,
    rates: Rates,
    travel_times: &'a [[u32; 4]; TravelTimes::ROWS],
    surface: &'a [i32],
    flow: &'a [u8],
    areas: &'a [u32],
    factors: &'a [u32],
    unlifted: &'a [i32],
}

impl CpuRun {
    /// Takes this pass's uplift off the flooded heights, and with it any fill behind the dam that
    /// uneven uplift makes. Even uplift makes none, and is simply subtracted where it is needed.
    pub(super) fn note_unlifted(&mut self) {
        if self.factors.is_empty() {
            return;
        }
        let (rates, ground, surface) = (self.model.rates, &self.ground[..], &self.surface[..]);
        let (flow, factors) = (&self.flow[..], &self.factors[..]);
        self.grid.each_band(&mut self.unlifted, |first, band| {
            unlift(rates, &ground[first..], &surface[first..], &flow[first..], &factors[first..], band);
        });
    }

    /// Cuts `surface` into `ground`.
    pub(super) fn incise(&mut self) {
        if self.factors.is_empty() { self.incise_bands::<false>() } else { self.incise_bands::<true>() }
    }

    fn incise_bands<const MAPPED: bool>(&mut self) {
        let rivers = Rivers::<MAPPED> {
            grid: &self.grid,
            rates: self.model.rates,
            travel_times: &self.travel_times.0,
            surface: &self.surface,
            flow: &self.flow,
            areas: &self.areas,
            factors: &self.factors,
            unlifted: &self.unlifted,
        };
        self.grid.each_band(&mut self.ground, |first, band| incise_band(rivers, first, band));
    }
}

#[multiversion(targets = "simd")]
fn unlift(rates: Rates, ground: &[i32], surface: &[i32], flow: &[u8], factors: &[u32], unlifted: &mut [i32]) {
    let len = unlifted.len();
    let (ground, surface, flow, factors) = (&ground[..len], &surface[..len], &flow[..len], &factors[..len]);
    for i in 0..len {
        let lift = if erodes(flow[i]) { rates.lift(factors[i] & 0xffff) } else { 0 };
        unlifted[i] = (ground[i] - lift).max(surface[i] - rates.top_uplift);
    }
}

/// Some walks, one array a field, so that the sums over them vectorise.
#[derive(Default)]
struct Batch {
    /// Where each began, counted from the start of the band.
    origins: Vec<u32>,
    /// Uplift factor times time, summed over the links that each walked.
    lifted: Vec<u32>,
    walking: Vec<Walk>,
    /// Each walk as it stood before its latest link.
    ended: Vec<Walk>,
    /// The travel time of the link that each could not finish.
    times: Vec<u32>,
    /// The height at the top of that link, without this pass's uplift but with the walk's.
    heights: Vec<i32>,
    /// The fall along that link.
    falls: Vec<i32>,
}

/// The fields of a [`Batch`] that each step writes.
struct Trail<'a> {
    ended: &'a mut [Walk],
    times: &'a mut [u32],
    lifted: &'a mut [u32],
}

#[multiversion(targets = "simd")]
fn incise_band<const MAPPED: bool>(rivers: Rivers<MAPPED>, band_first: usize, ground: &mut [i32]) {
    // With equal lengths, one bounds check serves all three.
    let len = rivers.flow.len();
    let rivers = Rivers { surface: &rivers.surface[..len], areas: &rivers.areas[..len], ..rivers };
    let mut batch = Batch { origins: Vec::with_capacity(BATCH + CHUNK), ..Batch::default() };
    let mut marks = [0; CHUNK];
    for place in (0..ground.len()).step_by(CHUNK) {
        let (first, len) = (band_first + place, CHUNK.min(ground.len() - place));
        let (areas, flow) = (&rivers.areas[first..][..len], &rivers.flow[first..][..len]);
        let (uncut, surface) = (&mut ground[place..][..len], &rivers.surface[first..][..len]);
        for i in 0..len {
            uncut[i] = surface[i];
            marks[i] = mark((areas[i] >= rivers.rates.channel_cells) & (direction(flow[i]) < OUTLET));
        }
        list_marked(&mut marks, len, place, &mut batch.origins);
        if batch.origins.len() >= BATCH || place + len == ground.len() {
            rivers.walk(band_first, &mut batch);
            rivers.cut(&mut batch, ground);
            batch.origins.clear();
        }
    }
}

/// A slice of scratch space.
#[inline(always)]
fn room<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> &mut [T] {
    items.resize(len, T::default());
    &mut items[..len]
}

/// The part of a link's fall that lies within the time left.
#[inline(always)]
fn fall_within(fall: i32, time_left: u32, time: u32) -> i32 {
    let shift = (time | PASS_TIME).ilog2() - PASS_TIME.ilog2();
    // Integers have no vector division. This quotient of exact floats is under 2¹⁷, and never
    // within 2⁻¹⁶ of a whole number unless it is one, so rounding it down is exact. Adding 2⁵² rounds
    // to the nearest whole number, and leaves it in the low bits.
    let quotient = f64::from(time_left as i32) * 65_536.0 / f64::from((time >> shift) as i32);
    let fraction = (quotient - (0.5 - 1.0 / 131_072.0) + 1.5 * (1u64 << 52) as f64).to_bits() as u32;
    if time == NEVER { 0 } else { scale(fall, fraction) >> shift }
}

impl<const MAPPED: bool> Rivers<'_, MAPPED> {
    /// Takes every walk to the link that it cannot finish.
    #[inline(always)]
    fn walk(&self, band_first: usize, batch: &mut Batch) {
        let count = batch.origins.len();
        batch.lifted.clear();
        batch.lifted.resize(if MAPPED { count } else { 0 }, 0);
        let (ended, times) = (room(&mut batch.ended, count), room(&mut batch.times, count));
        let mut walking = room(&mut batch.walking, count);
        let mut trail = Trail { ended, times, lifted: &mut batch.lifted };
        let mut kept = 0;
        for (number, &origin) in batch.origins.iter().enumerate() {
            let goes_on;
            (walking[kept], goes_on) =
                self.step(Walk::new(band_first + origin as usize, number), number, &mut trail);
            kept += usize::from(goes_on);
        }
        while kept > 0 {
            walking = &mut walking[..std::mem::take(&mut kept)];
            for i in 0..walking.len() {
                let goes_on;
                (walking[kept], goes_on) = self.step(walking[i], walking[i].number(), &mut trail);
                kept += usize::from(goes_on);
            }
        }
    }

    /// Notes where a walk stands. Gives it one link on, and whether it has the time for that link.
    #[inline(always)]
    fn step(&self, walk: Walk, number: usize, trail: &mut Trail) -> (Walk, bool) {
        let link = self.link(walk.cell());
        if MAPPED && link.offset != 0 {
            trail.lifted[number] += self.uplift(walk.cell()) * link.time.min(walk.time_left());
        }
        (trail.ended[number], trail.times[number]) = (walk, link.time);
        (walk.after(link), link.time <= walk.time_left())
    }

    /// Lowers each walk's origin to the height where it ended.
    #[inline(always)]
    fn cut(&self, batch: &mut Batch, ground: &mut [i32]) {
        let count = batch.origins.len();
        let (ended, times) = (&batch.ended[..count], &batch.times[..count]);
        let (heights, falls) = (room(&mut batch.heights, count), room(&mut batch.falls, count));
        for i in 0..count {
            (heights[i], falls[i]) = self.last_link(ended[i], if MAPPED { batch.lifted[i] } else { 0 });
        }
        for i in 0..count {
            heights[i] -= fall_within(falls[i], ended[i].time_left(), times[i]);
        }
        for (&origin, &reached) in batch.origins.iter().zip(&*heights) {
            let height = &mut ground[origin as usize];
            *height = reached.min(*height);
        }
    }

    #[inline(always)]
    fn uplift(&self, cell: usize) -> u32 {
        self.factors[cell] & 0xffff
    }

    #[inline(always)]
    fn link(&self, cell: usize) -> Link {
        let heading = direction(self.flow[cell]);
        let row = &self.travel_times[TravelTimes::row(self.areas[cell])];
        let mut time = row[usize::from(heading / FIRST_DIAGONAL)];
        if MAPPED && time != NEVER {
            let hardened = (u64::from(time) * u64::from(self.factors[cell] >> 16)) >> FACTOR_BITS;
            time = hardened.clamp(1, NEVER.into()) as u32;
        }
        Link { offset: self.grid.offsets[usize::from(heading)], time }
    }

    /// The height and the fall of [`Batch`].
    #[inline(always)]
    fn last_link(&self, walk: Walk, lifted: u32) -> (i32, i32) {
        let cell = walk.cell();
        let next = self.grid.receiver(cell as u32, self.flow[cell]) as usize;
        let uplift = self.rates.uplift as i32;
        if MAPPED {
            (self.unlifted[cell] + self.rates.lift_over(lifted), self.unlifted[cell] - self.unlifted[next])
        } else if next == cell {
            (self.surface[cell] + self.rates.lift_over((PASS_TIME - walk.time_left()) << FACTOR_BITS), 0)
        } else {
            let unrisen = select_unpredictable(direction(self.flow[next]) < OUTLET, 0, uplift);
            (self.surface[cell], self.surface[cell] - self.surface[next] - unrisen)
        }
    }
}
