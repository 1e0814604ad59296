//! Per-cell arrays.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};

/// Arrays under this size gain nothing from huge pages, and take all their small ones in one call.
const HUGE_PAGE_BYTES: usize = 1 << 21;

/// An array in pages of its own. A walk down a large grid lands on a new 4 KiB page at every row,
/// so it asks for huge pages where the system grants them on request.
pub struct Cells<T> {
    pages: MmapMut,
    cell: PhantomData<T>,
}

impl<T: Pod> Cells<T> {
    pub fn zeroed(len: usize) -> Self {
        let layout = std::alloc::Layout::array::<T>(len).expect("sizes are checked against the limit");
        let mut options = MmapOptions::new();
        if layout.size() < HUGE_PAGE_BYTES {
            options.populate();
        }
        let pages =
            options.len(layout.size()).map_anon().unwrap_or_else(|_| std::alloc::handle_alloc_error(layout));
        if layout.size() >= HUGE_PAGE_BYTES {
            // It is only advice, and a refusal changes nothing but the speed.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
        }
        Self { pages, cell: PhantomData }
    }
}

impl<T: Pod> Default for Cells<T> {
    fn default() -> Self {
        Self::zeroed(0)
    }
}

impl<T: Pod> Deref for Cells<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.pages)
    }
}

impl<T: Pod> DerefMut for Cells<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.pages)
    }
}
