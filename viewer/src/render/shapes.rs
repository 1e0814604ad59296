//! The props' meshes, built from a few solids. Trees and rocks are 1 m tall; buildings have their real size.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};
use quell::random;

use super::Corner;

/// A kind of prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Oak,
    /// An oak from close by, with leaves.
    NearOak,
    BareOak,
    Pine,
    Rock,
    /// A metre of fence, eastward from its post.
    Fence,
    Camp,
    House,
    Tower,
    Bench,
    /// A metre of footbridge, running east.
    Bridge,
}

/// The prop's own colour takes over where alpha is 255.
type Colour = [u8; 4];

const BARK: Colour = [92, 76, 62, 0];
const PLANK: Colour = [150, 118, 84, 0];
const STONE: Colour = [184, 176, 160, 0];
const ROOF: Colour = [150, 68, 50, 0];
const DARK: Colour = [40, 34, 32, 0];

/// An oak's clumps of leaves: centre and radius.
const CLUMPS: [(Vec3, f32); 5] = [
    (vec3(0.02, 0.74, 0.0), 0.27),
    (vec3(0.22, 0.55, 0.07), 0.22),
    (vec3(-0.08, 0.58, 0.22), 0.21),
    (vec3(-0.22, 0.53, -0.08), 0.21),
    (vec3(0.06, 0.57, -0.22), 0.20),
];

impl Shape {
    pub const ALL: [Self; 11] = [
        Self::Oak,
        Self::NearOak,
        Self::BareOak,
        Self::Pine,
        Self::Rock,
        Self::Fence,
        Self::Camp,
        Self::House,
        Self::Tower,
        Self::Bench,
        Self::Bridge,
    ];

    /// Its triangles.
    pub fn mesh(self) -> Vec<Corner> {
        let mut mesh = Mesh::default();
        match self {
            Self::Oak => {
                mesh.limb(-0.1 * Vec3::Y, 0.5 * Vec3::Y, [0.028, 0.018], 3, BARK);
                CLUMPS.into_iter().for_each(|(centre, radius)| mesh.clump(centre, 1.08 * radius, 1.0));
            }
            Self::NearOak => {
                mesh.boughs(8, 0);
                for (centre, radius) in CLUMPS {
                    mesh.clump(centre, 0.72 * radius, 0.72);
                    mesh.leaves(centre, radius);
                }
            }
            Self::BareOak => mesh.boughs(4, 7),
            Self::Pine => {
                mesh.limb(-0.1 * Vec3::Y, 0.3 * Vec3::Y, [0.04, 0.03], 5, BARK);
                for tier in 0..4 {
                    let (foot, light) = (0.16 + 0.17 * tier as f32, 190 + 20 * tier);
                    let radius = 0.27 - 0.05 * tier as f32;
                    mesh.limb(
                        foot * Vec3::Y,
                        (foot + 0.34) * Vec3::Y,
                        [radius, 0.0],
                        7,
                        [light, light, light, 255],
                    );
                }
            }
            Self::Rock => {
                for face in icosahedron() {
                    let dent = |v: Vec3| 0.92 + 0.16 * (7.0 * v.x + 13.0 * v.y + 5.0 * v.z).sin();
                    mesh.facet(
                        face.map(|v| v * dent(v) * vec3(1.1, 0.85, 1.1) + 0.2 * Vec3::Y),
                        [165, 160, 152, 0],
                    );
                }
            }
            Self::Fence => {
                mesh.slab(vec3(-0.08, -0.3, -0.08), vec3(0.08, 1.1, 0.08), BARK);
                for y in [0.4, 0.8] {
                    mesh.slab(vec3(0.0, y, -0.04), vec3(1.0, y + 0.14, 0.04), PLANK);
                }
            }
            Self::Camp => {
                mesh.gable(vec3(-2.0, -0.1, -1.6), vec3(2.0, 2.3, 1.6), [232, 220, 190, 0]);
                mesh.limb(vec3(3.5, -0.3, 0.0), vec3(3.5, 6.0, 0.0), [0.08, 0.05], 6, PLANK);
                mesh.slab(vec3(3.5, 4.9, -0.02), vec3(5.2, 5.9, 0.02), [255, 255, 255, 255]);
            }
            Self::House => {
                mesh.slab(vec3(-3.6, -0.8, -2.4), vec3(3.6, 2.6, 2.4), STONE);
                mesh.gable(vec3(-4.0, 2.6, -2.9), vec3(4.0, 4.4, 2.9), ROOF);
                mesh.slab(vec3(2.0, 3.0, -0.4), vec3(2.8, 5.1, 0.4), STONE);
                mesh.slab(vec3(-0.5, 0.0, 2.3), vec3(0.5, 2.0, 2.45), DARK);
                for x in [-2.6, 1.7] {
                    mesh.slab(vec3(x, 1.0, -2.45), vec3(x + 0.9, 1.9, 2.45), DARK);
                }
            }
            Self::Tower => {
                mesh.slab(vec3(-2.3, -1.0, -2.3), vec3(2.3, 18.0, 2.3), STONE);
                mesh.limb(18.0 * Vec3::Y, 25.0 * Vec3::Y, [3.6, 0.0], 8, ROOF);
                mesh.limb(18.0 * Vec3::Y, 17.0 * Vec3::Y, [3.6, 0.0], 8, ROOF);
                mesh.slab(vec3(-0.6, 14.0, -2.35), vec3(0.6, 16.6, 2.35), DARK);
                mesh.slab(vec3(-2.35, 14.0, -0.6), vec3(2.35, 16.6, 0.6), DARK);
                mesh.slab(vec3(2.3, -1.0, -3.0), vec3(11.0, 4.5, 3.0), STONE);
                mesh.gable(vec3(2.3, 4.5, -3.4), vec3(11.4, 7.5, 3.4), ROOF);
                mesh.slab(vec3(-2.35, 0.0, -0.7), vec3(0.0, 2.4, 0.7), DARK);
            }
            Self::Bench => {
                mesh.slab(vec3(-1.0, 0.42, -0.25), vec3(1.0, 0.5, 0.25), PLANK);
                mesh.slab(vec3(-1.0, 0.62, -0.3), vec3(1.0, 0.95, -0.24), PLANK);
                for x in [-0.85, 0.75] {
                    mesh.slab(vec3(x, -0.2, -0.34), vec3(x + 0.1, 0.95, -0.28), DARK);
                    mesh.slab(vec3(x, -0.2, -0.3), vec3(x + 0.1, 0.42, 0.2), DARK);
                }
            }
            Self::Bridge => {
                mesh.slab(vec3(-0.49, -0.15, -1.2), vec3(0.49, 0.05, 1.2), PLANK);
                for z in [-1.2, 1.1] {
                    mesh.slab(vec3(-0.05, -0.4, z), vec3(0.05, 1.0, z + 0.1), BARK);
                    mesh.slab(vec3(-0.5, 0.95, z), vec3(0.5, 1.05, z + 0.1), PLANK);
                }
            }
        }
        mesh.corners
    }
}

#[derive(Default)]
struct Mesh {
    corners: Vec<Corner>,
    draws: u32,
}

impl Mesh {
    /// From −1 to 1.
    fn draw(&mut self) -> f32 {
        self.draws += 1;
        random::signed_unit(random::hash(7, self.draws)) as f32
    }

    fn direction(&mut self) -> Vec3 {
        let (y, angle) = (self.draw(), PI * self.draw());
        Quat::from_rotation_y(angle) * vec3((1.0 - y * y).sqrt(), y, 0.0)
    }

    /// A flat triangle, counter-clockwise from outside.
    fn facet(&mut self, [a, b, c]: [Vec3; 3], colour: Colour) {
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        self.corners.extend([a, b, c].map(|position| Corner { position, normal, colour }));
    }

    fn quad(&mut self, [a, b, c, d]: [Vec3; 4], colour: Colour) {
        self.facet([a, b, c], colour);
        self.facet([a, c, d], colour);
    }

    fn slab(&mut self, low: Vec3, high: Vec3, colour: Colour) {
        let corner = |i: u8| Vec3::select([i & 1 != 0, i & 2 != 0, i & 4 != 0].into(), high, low);
        for face in [[2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5], [0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4]] {
            self.quad(face.map(corner), colour);
        }
    }

    /// A roof whose ridge runs east.
    fn gable(&mut self, low: Vec3, high: Vec3, colour: Colour) {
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
    fn limb(&mut self, start: Vec3, end: Vec3, radii: [f32; 2], sides: u32, colour: Colour) {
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

    /// A trunk, with a bough into each clump.
    fn boughs(&mut self, sides: u32, twigs: u32) {
        let fork = vec3(0.01, 0.3, 0.0);
        self.limb(-0.1 * Vec3::Y, 0.04 * Vec3::Y, [0.05, 0.025], sides, BARK);
        self.limb(0.04 * Vec3::Y, fork + 0.02 * Vec3::Y, [0.025, 0.019], sides, BARK);
        for (centre, radius) in CLUMPS {
            self.limb(fork, centre, [0.016, 0.007], sides.min(5), BARK);
            for twig in 0..twigs {
                let tip = centre + (self.direction() + 0.4 * Vec3::Y) * radius;
                self.limb(fork.lerp(centre, 1.0 - 0.06 * twig as f32), tip, [0.007, 0.0], 3, BARK);
            }
        }
    }

    /// Foliage is lit as one round crown, and is darker underneath.
    fn foliage(&mut self, position: Vec3, outward: Vec3, light: f32) {
        let normal = (outward + 2.5 * (position - 0.5 * Vec3::Y)).normalize_or(Vec3::Y);
        let light = (255.0 * light * (0.55 + 0.5 * position.y)) as u8;
        self.corners.push(Corner { position, normal, colour: [light, light, light, 255] });
    }

    fn clump(&mut self, centre: Vec3, radius: f32, light: f32) {
        let turn = Quat::from_scaled_axis(3.0 * self.direction());
        for outward in icosahedron().into_iter().flatten().map(|v| turn * v) {
            self.foliage(centre + outward * radius * vec3(1.0, 0.9, 1.0), outward, light);
        }
    }

    fn leaves(&mut self, centre: Vec3, radius: f32) {
        for _ in 0..420 {
            let outward = self.direction();
            let middle = centre + outward * radius * vec3(1.0, 0.85, 1.0) * (0.9 + 0.22 * self.draw());
            let facing = (outward + 0.9 * self.direction()).normalize_or(Vec3::Y);
            let (light, spin) = (0.93 + 0.1 * self.draw(), PI * self.draw());
            for corner in 0..3 {
                let turn = Quat::from_axis_angle(facing, spin + TAU * corner as f32 / 3.0);
                self.foliage(middle + turn * facing.any_orthonormal_vector() * 0.022, facing, light);
            }
        }
    }
}

/// Faces of a unit icosahedron, counter-clockwise from outside.
fn icosahedron() -> Vec<[Vec3; 3]> {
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
