//! A device's queue, shared between threads that submit work and a window that needs them to pause.

use std::sync::{Arc, PoisonError, RwLock};

/// A [`wgpu::Queue`] whose submissions can be held back. Clones share the queue and its pauses.
///
/// [`wgpu::Surface::configure`] waits for the device to be idle, and fails if another thread submits meanwhile.
/// So a program that erodes on its window's device gives [`Gpu::on_device`](super::Gpu::on_device) a clone of
/// this, and configures the surface inside [`Self::while_paused`].
#[derive(Clone, Debug)]
pub struct SharedQueue {
    queue: wgpu::Queue,
    /// Each submission holds it for reading, and a pause for writing.
    gate: Arc<RwLock<()>>,
}

impl SharedQueue {
    /// As [`wgpu::Queue::submit`], after any pause has ended.
    pub fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _open = self.gate.read().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit(commands)
    }

    /// Runs `work` while every clone's submissions wait, so `work` itself must not submit.
    pub fn while_paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let _shut = self.gate.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }
}

impl From<wgpu::Queue> for SharedQueue {
    fn from(queue: wgpu::Queue) -> Self {
        Self { queue, gate: Arc::default() }
    }
}

/// The queue's other methods, such as `write_buffer`, only stage work for the next submission.
impl std::ops::Deref for SharedQueue {
    type Target = wgpu::Queue;

    fn deref(&self) -> &wgpu::Queue {
        &self.queue
    }
}
