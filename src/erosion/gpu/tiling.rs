//! How cells are shared among workgroups.

use crate::error::{Result, refuse};

/// How cells are shared among workgroups. It changes the speed, and no bit of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// Cells on a side of a workgroup's tile: 8, 16 or 32.
    pub tile: u32,
    /// Invocations in a workgroup: a power of two, with 1 to 8 cells each.
    pub threads: u32,
    /// Whether workgroups take the tiles last to first.
    pub backwards: bool,
}

impl Tiling {
    /// The quickest for regions too small to fill a GPU, where each step's latency counts.
    pub const SMALL: Self = Self { tile: 16, threads: 256, backwards: false };

    /// The quickest for the rest, within a device's limits.
    pub fn large(limits: &wgpu::Limits) -> Self {
        let allowed = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        Self { tile: 32, threads: if allowed >= 512 { 512 } else { 256 }, backwards: false }
    }

    /// Cells that each invocation owns.
    pub(super) fn owned(self) -> u32 {
        self.tile * self.tile / self.threads
    }

    pub(super) fn check(self) -> Result<()> {
        if !([8, 16, 32].contains(&self.tile)
            && self.threads.is_power_of_two()
            && (1..=8).contains(&self.owned()))
        {
            refuse!(
                "a tile is 8, 16 or 32 cells across, with 1, 2, 4 or 8 cells a thread, but this is {self:?}"
            );
        }
        Ok(())
    }
}
