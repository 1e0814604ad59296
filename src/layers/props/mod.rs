//! What stands on the ground: trees, boulders, bridges and buildings, with simple meshes for them.

mod bridges;
mod shapes;
mod solids;
mod woods;

use glam::{DVec2, Vec2, Vec3};

pub use self::bridges::{bridges, meeting};
pub use self::shapes::Shape;
pub use self::woods::Woods;

/// One copy of a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prop {
    /// Its mesh.
    pub shape: Shape,
    /// Where it stands, in metres east and south.
    pub point: DVec2,
    /// The height of its foot.
    pub height_m: f32,
    /// The scale of its mesh, across and up.
    pub size: Vec2,
    /// How far it is turned, in radians from east toward south.
    pub turn: f32,
    /// Its own colour, in sRGB.
    pub colour: [u8; 3],
}

/// A vertex of a mesh: `x` is east, `y` up and `z` south.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// The way that it is lit from.
    pub normal: Vec3,
    /// In sRGB. Where the last channel is not 0, the prop's own colour multiplies it. It is 255 on leaves.
    pub colour: [u8; 4],
}
