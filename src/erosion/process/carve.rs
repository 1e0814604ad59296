//! Carving: [incision](super::incise) along [courses](super::course), which takes its place in a job that has
//! sediment, floors, beds, ice or a slope exponent.
//!
//! It solves ∂h/∂t = U − c (S − G) by its characteristics, where c is a profile's speed and G the slope that a link
//! keeps. Each dry cell takes the height found one pass of travel time downstream, plus the uplift and the kept rise
//! along the way, if that is lower.

use std::cell::RefCell;

use multiversion::multiversion;

use super::course::Course;
use super::incise::unlift;
use super::uplift::rate_and_top;
use super::{Cpu, Kernel, Plan, Process, Wgsl};
use crate::Result;
use crate::erosion::cpu::marks::{CHUNK, Marks, mark};
use crate::erosion::cpu::walk::{GROUP, gather};
use crate::erosion::cpu::{Context, Grid, Window, WindowMut, downstream};
use crate::erosion::flow::OUTLET;
use crate::erosion::logarithm::{DOUBLING, MOST_LOG, exp2};
use crate::erosion::units::{PASS_TIME, apply_factor};
use crate::erosion::{Field, Model};
use crate::fixed::{LIMIT, NODATA, scale};

pub const PROCESS: Process = Process {
    name: "carve",
    reads: &[Field::Surface, Field::Uplift, Field::Course],
    rates: RATES,
    kernels: &[
        Kernel { writes: Field::Unlifted, cpu: Cpu::Stencil(take_off_uplift), gpu: Wgsl::Skipped },
        Kernel { writes: Field::Height, cpu: Cpu::Stencil(carve), gpu: Wgsl::Stencil("carve") },
    ],
    plan,
    wgsl: include_str!("../../../shaders/carve.wgsl"),
};

super::rates! {
    /// The uplift in a pass before the uplift map, and the largest after it.
    uplift: u32,
    top_uplift: i32,
}

fn plan(model: &Model) -> Result<Plan> {
    let (uplift, top_uplift) = rate_and_top(model)?;
    Ok(Plan::new(Rates { uplift, top_uplift }, [(0, 0), (1, 0)].into_iter().filter(|_| model.plot.carves)))
}

fn take_off_uplift(context: &Context, _: Window, unlifted: WindowMut) {
    let Rates { uplift, top_uplift } = context.rates();
    unlift(context, uplift, top_uplift, unlifted);
}

/// What carving reads.
#[derive(Clone, Copy)]
struct Carving<'a> {
    grid: &'a Grid,
    courses: &'a [i32],
    surface: &'a [i32],
    profile: &'a [i32],
    /// The uplift map, and what is added to its factors.
    factors: &'a [i32],
    even: i32,
    uplift: u32,
    homes: &'a [u32],
}

/// Walks that are under way, in no order.
#[derive(Default)]
struct Walkers {
    origins: Vec<u32>,
    cells: Vec<u32>,
    times_left: Vec<u32>,
    rises: Vec<i32>,
}

fn carve(context: &Context, before: Window, after: WindowMut) {
    thread_local! {
        static WALKERS: RefCell<Walkers> = RefCell::default();
    }
    let carving = Carving {
        grid: context.grid,
        courses: context.field(Field::Course),
        surface: context.field(Field::Surface),
        profile: context.field(Field::Unlifted),
        factors: context.field_or_zeros(Field::Uplift),
        even: context.even_uplift(),
        uplift: context.rates::<Rates>().uplift,
        homes: context.homes,
    };
    let Some(after) = after.within(context.grid, NODATA) else { return };
    WALKERS.with_borrow_mut(|walkers| {
        cut_first_links(
            carving,
            &before.cells[after.first - before.first..],
            after.first,
            after.cells,
            walkers,
        );
        walk(carving, after.first, after.cells, walkers);
    });
}

impl Carving<'_> {
    /// The uplift of a cell with a course and a factor in the uplift map, over some time.
    #[inline(always)]
    fn lift(&self, course: Course, factor: i32, time: u32) -> i32 {
        let lift = apply_factor(self.uplift, (factor + self.even) as u32) as i32;
        scale(lift & -i32::from(course.direction() < OUTLET), 2 * time)
    }
}

/// How far a link, whose ends have some heights, is cut in less time than it takes to cross.
#[inline(always)]
fn cut_within(course: Course, head: i32, foot: i32, time: u32) -> i32 {
    let shift = ((course.log_time() / DOUBLING).max(15) - 15) & 31;
    let fraction = time.wrapping_mul(exp2((30 + shift) * DOUBLING - course.log_time()) as u32) >> 14;
    let excess = head.wrapping_sub(foot).clamp(-LIMIT / 2, LIMIT) - course.grade();
    (scale(excess, fraction.min(1 << 16)) >> shift) & -i32::from(course.log_time() < MOST_LOG)
}

/// Most cells do not cross even their own link in a pass, and are cut in vectors. The others are listed.
#[multiversion(targets = "simd")]
fn cut_first_links(carving: Carving, before: &[i32], first: usize, after: &mut [i32], walkers: &mut Walkers) {
    let mut marks = Marks::NONE;
    walkers.origins.clear();
    for ((after, before), first) in
        after.chunks_mut(CHUNK).zip(before.chunks(CHUNK)).zip((first..).step_by(CHUNK))
    {
        let len = after.len().min(CHUNK);
        let [courses, surface, profile, factors] =
            [carving.courses, carving.surface, carving.profile, carving.factors]
                .map(|field| &field[first..][..len]);
        let (around, before) = (carving.grid.around(carving.profile, first, len), &before[..len]);
        for i in 0..len {
            let course = Course(courses[i]);
            let foot = downstream(&around, course.direction(), i, profile[i]);
            let cut = cut_within(course, profile[i], foot, PASS_TIME);
            let level =
                profile[i].wrapping_add(carving.lift(course, factors[i], PASS_TIME)).wrapping_sub(cut);
            let is_cut = (before[i] >= surface[i]) & (course.log_time() < MOST_LOG);
            let walks = course.log_time() <= 15 * DOUBLING;
            after[i] = if is_cut & !walks { before[i].min(level.max(-LIMIT)) } else { before[i] };
            marks[i] = mark(is_cut & walks);
        }
        walkers.origins.extend(marks.list(len, first));
    }
}

/// Walks differ in length, and a branch on that would be mispredicted at every cell. So they all advance one link a
/// round, and those that go on are packed together with no branch.
#[multiversion(targets = "simd")]
fn walk(carving: Carving, first: usize, ground: &mut [i32], walkers: &mut Walkers) {
    let Walkers { origins, cells, times_left, rises } = walkers;
    let mut going = origins.len();
    cells.clone_from(origins);
    times_left.clear();
    times_left.resize(going, PASS_TIME);
    rises.clear();
    rises.resize(going, 0);
    let [mut words, mut factors, mut heads, mut feet, mut levels, mut risen] = [[0; GROUP]; 6];
    let [mut nexts, mut lefts, mut goes_on] = [[0; GROUP]; 3];
    while going > 0 {
        let mut kept = 0;
        for start in (0..going).step_by(GROUP) {
            let len = (going - start).min(GROUP);
            let (at, left, rise) =
                (&cells[start..][..len], &times_left[start..][..len], &rises[start..][..len]);
            gather(carving.courses, at, &mut words);
            gather(carving.factors, at, &mut factors);
            gather(carving.profile, at, &mut heads);
            for i in 0..len {
                nexts[i] = at[i].wrapping_add(carving.grid.offset(Course(words[i]).direction()));
            }
            if !carving.homes.is_empty() {
                nexts[..len].iter_mut().for_each(|next| *next = carving.homes[*next as usize]);
            }
            gather(carving.profile, &nexts[..len], &mut feet);
            for i in 0..len {
                let (course, time) = (Course(words[i]), exp2(Course(words[i]).log_time()) as u32);
                let (spent, ends) = (time.min(left[i]), time > left[i]);
                let lifted = rise[i] + carving.lift(course, factors[i], spent);
                let level =
                    heads[i].wrapping_add(lifted).wrapping_sub(cut_within(course, heads[i], feet[i], spent));
                levels[i] = if ends { level.max(-LIMIT) } else { i32::MAX };
                (risen[i], lefts[i], goes_on[i]) =
                    (lifted + course.grade(), left[i] - spent, u32::from(!ends));
            }
            for i in 0..len {
                let origin = origins[start + i];
                let height = &mut ground[origin as usize - first];
                *height = levels[i].min(*height);
                (origins[kept], cells[kept], times_left[kept], rises[kept]) =
                    (origin, nexts[i], lefts[i], risen[i]);
                kept += goes_on[i] as usize;
            }
        }
        going = kept;
    }
}
