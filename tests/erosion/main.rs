//! Erosion on the CPU: parity with the reference, physics, and the library's guards.

mod cases;
mod parity;
mod reference;
