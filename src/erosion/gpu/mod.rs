//! The GPU back end: every stage in WGSL, through wgpu.
//!
//! State stays on the device, which also decides what each dispatch does (see `shaders/turn.wgsl`).
//! Drainage and each process have a pipeline of their own. The host sends batches of dispatches, and reads
//! one status block after each.

mod batch;
mod check;
mod device;
mod faults;
mod kernels;
mod layout;
mod plain;
mod program;
mod queue;
mod run;
mod schedule;
mod sources;
mod stack;
mod state;
mod tiling;

pub use self::device::{Gpu, NO_ADAPTER, adapters};
pub(crate) use self::plain::PlainKernels;
pub use self::queue::SharedQueue;
pub use self::run::GpuRun;
pub use self::sources::wgsl;
pub use self::stack::erode_together;
pub(crate) use self::stack::erode_with_budgets;
pub use self::state::Buffers;
pub use self::tiling::Tiling;

/// The bits of a [`Buffers::flow`] word that hold the direction.
pub const DIRECTION_MASK: u32 = super::flow::DIRECTION_MASK;

/// The bit of a [`Buffers::flow`] word that says that the last flood raised the cell.
pub const FLOODED: u32 = 1 << 7;
