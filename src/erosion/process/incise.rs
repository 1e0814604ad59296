//! Incision: detachment-limited stream power, ∂h/∂t = −K Aᵐ S (Howard and Kerby, 1983), with K =
//! `erosion.erodibility` and m = `erosion.area_exponent`.
//!
//! That equation moves a river's profile upstream at K Aᵐ. So each channel cell takes the height found one
//! pass of travel time downstream, which is stable at any step and needs no ordering of cells. A cell under
//! water is not cut.

use std::cell::RefCell;

use multiversion::multiversion;

use super::uplift::rate_and_top;
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::marks::{CHUNK, Marks, mark};
use crate::erosion::cpu::walk::{BATCH, GROUP, Rivers, Walks, gather};
use crate::erosion::cpu::{Context, Link, Window, WindowMut, erodes};
use crate::erosion::flow::OUTLET;
use crate::erosion::units::{FACTOR_BITS, NEVER, PASS_TIME, apply_factor};
use crate::erosion::{Field, Model};
use crate::fixed::scale;

pub const PROCESS: Process = Process {
    name: "incise",
    reads: &[Field::Surface, Field::Area, Field::Uplift, Field::Hardness],
    rates: RATES,
    kernels: &[
        Kernel { writes: Field::Unlifted, cpu: Cpu::Stencil(take_off_uplift), gpu: Wgsl::Skipped },
        Kernel { writes: Field::Height, cpu: Cpu::Stencil(incise), gpu: Wgsl::Walk("incise") },
    ],
    plan,
    wgsl: include_str!("../../../shaders/incise.wgsl"),
};

super::rates! {
    /// The upstream sum from which a cell is a channel.
    channel: u32,
    /// The uplift in a pass, before the uplift map.
    uplift: u32,
    /// The largest uplift in a pass, after the uplift map.
    top_uplift: i32,
}

impl Rates {
    /// The uplift over a walk, from its sum of uplift factor times travel time.
    #[inline(always)]
    fn lift_over(&self, lifted: u32) -> i32 {
        let rest = scale(self.uplift as i32, lifted % PASS_TIME * 2);
        apply_factor(self.uplift, lifted / PASS_TIME) as i32 + (rest >> FACTOR_BITS)
    }
}

/// Incision is off only where carving takes its place, since on the GPU it is also the step that takes up the flood's fill.
fn plan(model: &Model) -> Result<Plan> {
    let (uplift, top_uplift) = rate_and_top(model)?;
    let unlift = model.words(Field::Uplift).map(|_| (0, 0));
    Ok(Plan::new(
        Rates { channel: model.channel_sum(), uplift, top_uplift },
        unlift.into_iter().chain([(1, 0)]).filter(|_| !model.plot.carves),
    ))
}

/// Even uplift is simply subtracted where it is needed, so this is only for an uplift map.
fn take_off_uplift(context: &Context, _: Window, unlifted: WindowMut) {
    let Rates { uplift, top_uplift, .. } = context.rates();
    unlift(context, uplift, top_uplift, unlifted);
}

/// Takes this pass's uplift off the surface, and with it any fill behind the dam that uneven uplift makes.
#[multiversion(targets = "simd")]
pub(super) fn unlift(context: &Context, uplift: u32, top_uplift: i32, unlifted: WindowMut) {
    let (even, cells) = (context.even_uplift(), unlifted.range());
    let [surface, factors] =
        [Field::Surface, Field::Uplift].map(|field| &context.field_or_zeros(field)[cells.clone()]);
    let (beds, flow) = (&context.beds[cells.clone()], &context.flow[cells]);
    let cells = unlifted.cells.iter_mut().zip(surface.iter().zip(beds)).zip(flow.iter().zip(factors));
    for ((unlifted, (&surface, &bed)), (&flow, &factor)) in cells {
        let lift = apply_factor(uplift, (factor + even) as u32) as i32 & -i32::from(erodes(flow));
        *unlifted = (bed.min(surface) - lift).max(surface - top_uplift);
    }
}

/// What incision reads.
#[derive(Clone, Copy)]
struct Incision<'a> {
    rivers: Rivers<'a>,
    rates: Rates,
    /// The surface or, with an uplift map, [`Field::Unlifted`].
    profile: &'a [i32],
    /// The surface, if it can stand above the ground.
    lakes: Option<&'a [i32]>,
}

fn incise(context: &Context, before: Window, after: WindowMut) {
    thread_local! {
        /// A thread's list of channel cells, and its room for their walks.
        static ROOM: RefCell<(Vec<u32>, Box<Walks>)> = RefCell::new((Vec::new(), bytemuck::zeroed_box()));
    }
    let (rivers, surface) = (context.rivers(), context.field(Field::Surface));
    let mapped = !rivers.uplift.is_empty();
    let incision = Incision {
        rivers,
        rates: context.rates(),
        profile: if mapped { context.field(Field::Unlifted) } else { surface },
        lakes: context.routing.lakes.then_some(surface),
    };
    let (cut, before) =
        (if mapped { cut::<true> } else { cut::<false> }, &before.cells[after.first - before.first..]);
    ROOM.with_borrow_mut(|(channels, walks)| cut(incision, before, after, channels, walks));
}

#[multiversion(targets = "simd")]
fn cut<const MAPPED: bool>(
    incision: Incision,
    before: &[i32],
    after: WindowMut,
    channels: &mut Vec<u32>,
    walks: &mut Walks,
) {
    let mut marks = Marks::NONE;
    channels.clear();
    for (uncut, first) in after.cells.chunks_mut(CHUNK).zip((after.first..).step_by(CHUNK)) {
        uncut.copy_from_slice(&before[first - after.first..][..uncut.len()]);
        for (is_channel, link) in marks.iter_mut().zip(&incision.rivers.links[first..][..uncut.len()]) {
            *is_channel = mark((link.area() >= incision.rates.channel) & (link.direction() < OUTLET));
        }
        if let Some(surface) = incision.lakes {
            for ((is_channel, ground), water) in marks.iter_mut().zip(&*uncut).zip(&surface[first..]) {
                *is_channel &= mark(ground >= water);
            }
        }
        channels.extend(marks.list(uncut.len(), first));
    }
    let mut reached = [0; GROUP];
    for origins in channels.chunks(BATCH) {
        incision.rivers.walk::<MAPPED>(origins, walks);
        for (origins, first) in origins.chunks(GROUP).zip((0..).step_by(GROUP)) {
            incision.heights_reached::<MAPPED>(walks, first, &mut reached[..origins.len()]);
            lower_to(&reached, origins, after.first, after.cells);
        }
    }
}

impl Incision<'_> {
    /// The heights where at most [`GROUP`] walks ended, without this pass's uplift but with their own.
    #[inline(always)]
    fn heights_reached<const MAPPED: bool>(&self, walks: &Walks, first: usize, reached: &mut [i32]) {
        let (rates, len) = (self.rates, reached.len().min(GROUP));
        let (cells, nexts) = (&walks.cells[first..][..len], &walks.nexts[first..][..len]);
        let (tickets, times) = (&walks.tickets[first..][..len], &walks.times[first..][..len]);
        let lifted = &walks.lifted[first..][..len];
        let heights = self.profile;
        let (mut feet, mut below) = ([0; GROUP], [Link::default(); GROUP]);
        gather(heights, cells, reached);
        gather(heights, nexts, &mut feet);
        if !MAPPED {
            gather(self.rivers.links, nexts, &mut below);
        }
        for i in 0..len {
            let (time_left, fall) = (tickets[i].time_left(), reached[i] - feet[i]);
            let (rise, fall) = if MAPPED {
                (rates.lift_over(lifted[i]), fall)
            } else {
                // Even uplift cancels out, but at an outlet, which did not rise.
                let walked = rates.lift_over((PASS_TIME - time_left) << FACTOR_BITS);
                let unrisen = if below[i].direction() < OUTLET { 0 } else { rates.uplift as i32 };
                (if cells[i] == nexts[i] { walked } else { 0 }, fall - unrisen)
            };
            reached[i] += rise - fall_within(fall, time_left, times[i]);
        }
    }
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

/// Lowers some cells of the band from `first` on. Out of line, its loop has the registers to itself.
#[inline(never)]
fn lower_to(levels: &[i32], cells: &[u32], first: usize, ground: &mut [i32]) {
    for (&cell, &level) in cells.iter().zip(levels) {
        let height = &mut ground[cell as usize - first];
        *height = level.min(*height);
    }
}
