//! The two ways to run the [`App`](crate::App): in a window, and off screen.

mod offscreen;
mod painter;
mod signals;
mod window;

pub use offscreen::Offscreen;
pub use window::run_window;
