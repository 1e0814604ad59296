//! The processes that move ground, and their order in a pass.
//!
//! A process is one file here and one of the same name in `shaders/`. It says which fields it reads, and
//! turns the knobs into integer rates and a list of steps. Each step runs one kernel over every cell, and
//! writes one field. The back ends know nothing else about it.

mod belt;
mod carry;
mod carve;
mod course;
mod creep;
mod deposit;
mod failure;
mod floors;
mod ice;
mod incise;
mod keep_shape;
mod power;
mod protect;
mod rock;
mod scour;
mod steepness;
mod subside;
mod talus;
mod tectonics;
mod transport;
mod uplift;

#[cfg(feature = "gpu")]
pub(super) use self::course::Course;
pub(super) use self::tectonics::Tectonics;
use super::cpu::{Context, Window, WindowMut};
use super::{Field, Model};
use crate::Result;

/// Every process, in the order of a pass. Drainage comes after the first [`BEFORE_DRAINAGE`].
pub const SCHEDULE: &[&Process] = &[
    &uplift::PROCESS,
    &rock::PROCESS,
    &floors::PROCESS,
    &ice::PROCESS,
    &power::PROCESS,
    &steepness::PROCESS,
    &incise::PROCESS,
    &carve::PROCESS,
    &scour::PROCESS,
    &failure::PROCESS,
    &talus::PROCESS,
    &creep::PROCESS,
    &subside::PROCESS,
    &carry::PROCESS,
    &transport::PROCESS,
    &deposit::PROCESS,
    &keep_shape::PROCESS,
    &protect::PROCESS,
];

/// How many processes come before drainage in a pass.
pub const BEFORE_DRAINAGE: usize = 1;

/// The most steps in a pass.
#[cfg(feature = "gpu")]
pub const MAX_STEPS: usize = creep::MAX_SUB_STEPS as usize + 64;

pub struct Process {
    /// Its name in timings, and that of its WGSL file.
    pub name: &'static str,
    /// The fields that its kernels read, besides the one that each writes. Receivers need no mention.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub reads: &'static [Field],
    /// The name and WGSL type of each of its rates.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub rates: &'static [(&'static str, &'static str)],
    pub kernels: &'static [Kernel],
    /// What it does in each pass of a job. With no steps it is off, and costs nothing.
    pub plan: fn(&Model) -> Result<Plan>,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub wgsl: &'static str,
}

pub struct Kernel {
    pub writes: Field,
    pub cpu: Cpu,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub gpu: Wgsl,
}

/// A kernel on the CPU.
pub enum Cpu {
    /// Changes the cells from an index on, in place.
    Point(fn(&Context, WindowMut)),
    /// Writes some cells, from the field's earlier values within the step's reach of them.
    Stencil(fn(&Context, Window, WindowMut)),
}

/// A kernel's WGSL function, by name.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub enum Wgsl {
    /// `fn NAME(cell: u32, value: i32) -> i32` gives a cell's new value from its old one.
    Point(&'static str),
    /// `fn NAME(at: vec2i) -> i32` gives a cell's new value, and reads old ones by `before(at)`.
    Stencil(&'static str),
    /// `fn NAME()` calls `store(cell, value)` for a whole tile.
    Tile(&'static str),
    /// As `Tile`, but it may walk far downstream, and so is given
    /// as many rounds as keep each walk short enough for any driver.
    Walk(&'static str),
    /// The GPU skips the step, which only prepares something for the CPU.
    Skipped,
}

/// One run of a kernel over every cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The kernel's place in [`Process::kernels`].
    pub kernel: usize,
    /// How many columns and rows away a cell reads the field that is written.
    pub reach: usize,
}

/// What a process does in each pass of one job.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The words of its rates.
    pub rates: Vec<u32>,
    pub steps: Vec<Step>,
    /// The most that the highest ground can rise by it in a pass.
    pub most_gain: i32,
}

impl Plan {
    /// Steps that never raise the highest ground, each as its kernel and reach.
    fn new(rates: impl bytemuck::Pod, steps: impl IntoIterator<Item = (usize, usize)>) -> Self {
        Self {
            rates: bytemuck::cast_slice(&[rates]).to_vec(),
            steps: steps.into_iter().map(|(kernel, reach)| Step { kernel, reach }).collect(),
            most_gain: 0,
        }
    }
}

/// The links that something crosses in a pass, if it travels some way. Each is a step, so there are few.
fn hops(travel_m: f64, model: &Model) -> usize {
    ((travel_m / model.cell_m).round() as usize).clamp(1, 6)
}

/// Declares a process's `Rates`: its knobs as integers. In WGSL each is `job.PROCESS_NAME`.
macro_rules! rates {
    ($($(#[$doc:meta])* $name:ident: $ty:ident,)+) => {
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        struct Rates {
            $($(#[$doc])* $name: $ty,)+
        }

        const RATES: &[(&str, &str)] = &[$((stringify!($name), stringify!($ty))),+];
    };
}
use rates;
