//! Walks downstream from each of some cells, until one pass of travel time is spent.
//!
//! Walks differ in length, and a branch on that would be mispredicted at every cell. So a batch's
//! walks advance one link a round, and those that finish are marked, listed and taken out.
//! Each loop does little, so that it either vectorises or has many loads under way at once.

use std::hint::select_unpredictable;

use super::Link;
use super::grid::Grid;
use super::marks::{CHUNK, Marks, mark};
use super::travel::TravelTimes;
use crate::erosion::units::{FACTOR_BITS, NEVER, PASS_TIME};

/// The most walks that advance together: enough that the few long ones do not wait one by one.
pub const BATCH: usize = 1 << 13;

/// Walks that go through a round's loops together, in the first-level cache.
pub const GROUP: usize = 256;

/// An entry for each walk of a batch, and a few more so that the arrays fall in different cache sets.
type Each<T> = [T; BATCH + 80];

/// A walk's number in its batch, above the time that it has left.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Ticket(u32);

impl Ticket {
    #[inline(always)]
    fn new(number: usize) -> Self {
        Self((number as u32) << 16 | PASS_TIME)
    }

    #[inline(always)]
    fn number(self) -> usize {
        (self.0 >> 16) as usize % BATCH
    }

    #[inline(always)]
    pub fn time_left(self) -> u32 {
        self.0 & 0xffff
    }

    /// It means nothing if the link takes more than the time left.
    #[inline(always)]
    fn after(self, time: u32) -> Self {
        Self(self.0.wrapping_sub(time))
    }
}

/// A batch of walks, each at the link that it could not finish.
#[derive(bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Walks {
    pub cells: Each<u32>,
    /// Their receivers. An outlet is its own.
    pub nexts: Each<u32>,
    pub tickets: Each<Ticket>,
    /// The links' travel times.
    pub times: Each<u32>,
    /// With an uplift map, its factor times time, summed along each walk.
    pub lifted: Each<u32>,
    going: Going,
}

/// The walks that are still under way, in no order.
#[derive(bytemuck::Zeroable)]
struct Going {
    cells: Each<u32>,
    tickets: Each<Ticket>,
    lifted: Each<u32>,
}

/// What walks read.
#[derive(Clone, Copy)]
pub struct Rivers<'a> {
    pub grid: &'a Grid,
    pub travel_times: &'a TravelTimes,
    pub links: &'a [Link],
    /// The uplift map, or nothing. With one, walks are `MAPPED`.
    pub uplift: &'a [i32],
    /// The hardness map, or nothing.
    pub hardness: &'a [i32],
}

/// Fetches the values of some cells, four to a turn of the loop. Vector gathers are slower.
#[inline(always)]
pub fn gather<T: Copy>(from: &[T], cells: &[u32], into: &mut [T]) {
    let ((fours, rest), (into_fours, into_rest)) =
        (cells.as_chunks::<4>(), into[..cells.len()].as_chunks_mut::<4>());
    for (values, cells) in into_fours.iter_mut().zip(fours) {
        for i in 0..4 {
            values[i] = from[cells[i] as usize];
        }
    }
    for (value, &cell) in into_rest.iter_mut().zip(rest) {
        *value = from[cell as usize];
    }
}

impl Rivers<'_> {
    /// Walks from at most [`BATCH`] cells.
    #[inline(always)]
    pub fn walk<const MAPPED: bool>(&self, origins: &[u32], walks: &mut Walks) {
        let mut marks = Marks::NONE;
        let mut going = self.set_out::<MAPPED>(origins, walks, &mut marks);
        let [mut nexts, mut times, mut uplifts] = [[0; GROUP]; 3];
        while going > 0 {
            // From the back, so that the last walk, which fills a finished one's place, has had its turn.
            let mut end = going;
            while end > 0 {
                let first = (end - 1) / GROUP * GROUP;
                let (group, len) = (first..end, (end - first).min(GROUP));
                let Going { cells, tickets, lifted } = &mut walks.going;
                let (cells, tickets, lifted) =
                    (&mut cells[group.clone()], &mut tickets[group.clone()], &mut lifted[group]);
                self.look::<MAPPED>(cells, &mut nexts, &mut times, &mut uplifts);
                for i in 0..len {
                    let (ticket, time) = (tickets[i], times[i]);
                    if MAPPED {
                        lifted[i] += uplifts[i] * time.min(ticket.time_left());
                    }
                    let ends = time > ticket.time_left();
                    (cells[i], tickets[i]) =
                        select_unpredictable(ends, (cells[i], ticket), (nexts[i], ticket.after(time)));
                    marks[i] = mark(ends);
                }
                for i in marks.list(len, 0).rev().map(|i| i as usize % GROUP) {
                    going -= 1;
                    let (at, last, going) = ((first + i) % BATCH, going % BATCH, &mut walks.going);
                    let number = going.tickets[at].number();
                    (walks.cells[number], walks.nexts[number]) = (going.cells[at], nexts[i]);
                    (walks.tickets[number], walks.times[number]) = (going.tickets[at], times[i]);
                    (going.cells[at], going.tickets[at]) = (going.cells[last], going.tickets[last]);
                    if MAPPED {
                        (walks.lifted[number], going.lifted[at]) = (going.lifted[at], going.lifted[last]);
                    }
                }
                end = first;
            }
        }
    }

    /// The first round, in which most walks end and all lie in order. Counts those that go on.
    #[inline(always)]
    fn set_out<const MAPPED: bool>(&self, origins: &[u32], walks: &mut Walks, marks: &mut Marks) -> usize {
        let count = origins.len();
        walks.cells[..count].copy_from_slice(origins);
        for (number, ticket) in walks.tickets[..count].iter_mut().enumerate() {
            *ticket = Ticket::new(number);
        }
        for (cells, first) in origins.chunks(GROUP).zip((0..).step_by(GROUP)) {
            self.look::<MAPPED>(
                cells,
                &mut walks.nexts[first..],
                &mut walks.times[first..],
                &mut walks.lifted[first..],
            );
        }
        if MAPPED {
            for (lifted, time) in walks.lifted[..count].iter_mut().zip(&walks.times) {
                *lifted *= PASS_TIME.min(*time);
            }
        }
        let mut going = 0;
        for (times, first) in walks.times[..count].chunks(CHUNK).zip((0..).step_by(CHUNK)) {
            for (goes_on, &time) in marks.iter_mut().zip(times) {
                *goes_on = mark(time <= PASS_TIME);
            }
            for number in marks.list(times.len(), first) {
                let number = number as usize % BATCH;
                walks.going.cells[going % BATCH] = walks.nexts[number];
                walks.going.tickets[going % BATCH] = Ticket::new(number).after(walks.times[number]);
                if MAPPED {
                    walks.going.lifted[going % BATCH] = walks.lifted[number];
                }
                going += 1;
            }
        }
        going
    }

    /// Finds the receivers and travel times of at most [`GROUP`] cells, and any uplift factors.
    #[inline(always)]
    fn look<const MAPPED: bool>(
        &self,
        cells: &[u32],
        nexts: &mut [u32],
        times: &mut [u32],
        uplifts: &mut [u32],
    ) {
        let len = cells.len().min(GROUP);
        let (mut links, mut indices, nexts) = ([Link::default(); GROUP], [0; GROUP], &mut nexts[..len]);
        gather(self.links, cells, &mut links);
        for i in 0..len {
            nexts[i] = cells[i].wrapping_add(self.grid.offset(links[i].direction()));
            indices[i] = TravelTimes::index(links[i]);
        }
        gather(self.travel_times, &indices[..len], times);
        if !self.hardness.is_empty() {
            let (times, mut hardness) = (&mut times[..len], indices);
            gather(bytemuck::cast_slice(self.hardness), cells, &mut hardness);
            for i in 0..len {
                let hardened = (u64::from(times[i]) * u64::from(hardness[i])) >> FACTOR_BITS;
                times[i] = if times[i] == NEVER { NEVER } else { hardened.clamp(1, NEVER.into()) as u32 };
            }
        }
        if MAPPED {
            let uplifts = &mut uplifts[..len];
            gather(bytemuck::cast_slice(self.uplift), cells, uplifts);
            for i in 0..len {
                uplifts[i] = if nexts[i] == cells[i] { 0 } else { uplifts[i] };
            }
        }
    }
}
