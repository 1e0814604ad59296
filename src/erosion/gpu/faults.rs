//! Turning whatever goes wrong on a device into an [`Error::Gpu`] that names the cause.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

use crate::{Error, Result};

pub fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Gpu(format!("the GPU failed: {cause}"))
}

/// wgpu gives up a device when memory runs out for anything but a buffer or a texture.
pub fn lost() -> Error {
    Error::Gpu("the GPU was lost, by a reset or for want of memory".into())
}

/// Runs `work`, and turns whatever wgpu reports meanwhile into an error.
pub fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    // wgpu panics when a device is lost in the middle of a wait.
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let reported: Vec<_> =
        scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    match (reported.first(), outcome) {
        (None, Ok(outcome)) => outcome,
        (Some(wgpu::Error::OutOfMemory { .. }), _) => Err(Error::Gpu("the GPU ran out of memory".into())),
        _ if is_lost(device) => Err(lost()),
        (Some(error), _) => Err(failed(error)),
        (None, Err(bug)) => resume_unwind(bug),
    }
}

/// A lost device says only that what was made on it is invalid, and its callback is its owner's.
/// But it alone does not object to a buffer with no usage.
fn is_lost(device: &wgpu::Device) -> bool {
    let scope = device.push_error_scope(Validation);
    let usage = wgpu::BufferUsages::empty();
    drop(device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage,
        mapped_at_creation: false,
    }));
    pollster::block_on(scope.pop()).is_none()
}
