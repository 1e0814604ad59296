//! The few solids that the props' meshes are built from.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::Vertex;
use crate::random;

/// As [`Vertex::colour`].
pub type Colour = [u8; 4];

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    draws: u32,
}

impl Mesh {
    /// From −1 to 1.
    pub fn draw(&mut self) -> f32 {
        self.draws += 1;
        random::signed_unit(random::hash(7, self.draws)) as f32
    }

    pub fn direction(&mut self) -> Vec3 {
        let (y, angle) = (self.draw(), PI * self.draw());
        Quat::from_rotation_y(angle) * vec3((1.0 - y * y).sqrt(), y, 0.0)
    }

    /// A flat triangle, counter-clockwise from outside.
    pub fn facet(&mut self, [a, b, c]: [Vec3; 3], colour: Colour) {
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        self.vertices.extend([a, b, c].map(|position| Vertex { position, normal, colour }));
    }

    pub fn quad(&mut self, [a, b, c, d]: [Vec3; 4], colour: Colour) {
        self.facet([a, b, c], colour);
        self.facet([a, c, d], colour);
    }

    pub fn slab(&mut self, low: Vec3, high: Vec3, colour: Colour) {
        let corner = |i: u8| Vec3::select([i & 1 != 0, i & 2 != 0, i & 4 != 0].into(), high, low);
        for face in [[2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5], [0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4]] {
            self.quad(face.map(corner), colour);
        }
    }

    /// A roof whose ridge runs east.
    pub fn gable(&mut self, low: Vec3, high: Vec3, colour: Colour) {
        let end =
            |x| [vec3(x, low.y, low.z), vec3(x, low.y, high.z), vec3(x, high.y, low.z.midpoint(high.z))];
        let ([a, b, c], [d, e, f]) = (end(low.x), end(high.x));
        self.facet([a, b, c], colour);
        self.facet([e, d, f], colour);
        self.quad([b, e, f, c], colour);
        self.quad([d, a, c, f], colour);
        self.quad([a, d, e, b], colour);
    }

    /// A tapering rod.
    pub fn limb(&mut self, start: Vec3, end: Vec3, radii: [f32; 2], sides: u32, colour: Colour) {
        let turn = Quat::from_rotation_arc(Vec3::Y, (end - start).normalize());
        let out = |side: u32| turn * Quat::from_rotation_y(TAU * side as f32 / sides as f32) * Vec3::X;
        for side in 0..sides {
            let (a, b) = (out(side), out(side + 1));
            let [foot, top] = radii;
            self.facet([start + a * foot, start + b * foot, end + b * top], colour);
            if top > 0.0 {
                self.facet([start + a * foot, end + b * top, end + a * top], colour);
            }
        }
    }
}

/// Faces of a unit icosahedron, counter-clockwise from outside.
pub fn icosahedron() -> Vec<[Vec3; 3]> {
    let ring = |step: u32| {
        let y = if step.is_multiple_of(2) { 0.5 } else { -0.5 };
        Quat::from_rotation_y(TAU * step as f32 / 10.0) * vec3(1.0, y, 0.0).normalize()
    };
    let faces = (0..10).step_by(2).flat_map(|step| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|ahead| ring(step + ahead));
        [[Vec3::Y, a, c], [a, b, c], [c, b, d], [-Vec3::Y, d, b]]
    });
    faces.collect()
}
