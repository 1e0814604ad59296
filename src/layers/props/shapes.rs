//! The props' meshes. Trees and rocks are 1 m tall; buildings have their real size.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::Vertex;
use super::solids::{Colour, Mesh, icosahedron};

/// A kind of prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A broad-leaved tree.
    Oak,
    /// An oak from close by, with leaves.
    NearOak,
    /// An oak from afar.
    FarOak,
    /// An oak in winter.
    BareOak,
    /// A conifer.
    Pine,
    /// A conifer from close by, with branches.
    NearPine,
    /// A conifer from afar.
    FarPine,
    /// A rounded grey rock, 1 m in radius.
    Rock,
    /// An angular block, 1 m in radius, of the prop's own colour.
    Boulder,
    /// A tuft of grass.
    Tuft,
    /// A metre of fence, eastward from its post.
    Fence,
    /// A tent and a flag.
    Camp,
    /// A stone house.
    House,
    /// A church with a tower, 25 m tall.
    Tower,
    /// A bench.
    Bench,
    /// A metre of footbridge, running east.
    Bridge,
}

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
    /// Every shape.
    pub const ALL: [Self; 16] = {
        use Shape::*;
        [
            Oak, NearOak, FarOak, BareOak, Pine, NearPine, FarPine, Rock, Boulder, Tuft, Fence, Camp, House,
            Tower, Bench, Bridge,
        ]
    };

    /// Its triangles, anticlockwise from outside.
    pub fn mesh(self) -> Vec<Vertex> {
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
                mesh.limb(-0.1 * Vec3::Y, 0.3 * Vec3::Y, [0.02, 0.014], 4, BARK);
                (0..5).for_each(|tier| mesh.tier(0.14 + 0.14 * tier as f32, 0.3, 7));
            }
            Self::NearPine => {
                mesh.limb(-0.1 * Vec3::Y, 0.97 * Vec3::Y, [0.018, 0.0], 6, BARK);
                (0..330).for_each(|bough| mesh.bough(0.13 + 0.86 * bough as f32 / 330.0, 2.4 * bough as f32));
            }
            Self::FarPine => mesh.tier(0.05, 0.95, 5),
            Self::FarOak => {
                let round = |step: u32| Quat::from_rotation_y(TAU * step as f32 / 5.0) * Vec3::X;
                for step in 0..5 {
                    let [a, b] = [step, step + 1].map(round);
                    for outward in [a, b, Vec3::Y, b, a, -Vec3::Y] {
                        mesh.foliage(
                            0.62 * Vec3::Y
                                + outward * vec3(0.46, 0.36, 0.46)
                                + 0.2 * outward.y.min(0.0) * Vec3::Y,
                            outward,
                            0.95,
                        );
                    }
                }
            }
            Self::Tuft => {
                for _ in 0..9 {
                    let [root, lean, width] = [0.5, 0.55, 0.035]
                        .map(|size| size * mesh.direction().with_y(0.0).normalize_or(Vec3::X));
                    let (root, tip) =
                        (root * mesh.draw() - 0.1 * Vec3::Y, lean + (0.8 + 0.25 * mesh.draw()) * Vec3::Y);
                    for (offset, light) in
                        [(width, 170), (tip, 255), (-width, 170), (-width, 170), (tip, 255), (width, 170)]
                    {
                        let normal = (Vec3::Y + 0.6 * lean).normalize();
                        mesh.vertices.push(Vertex {
                            position: root + offset,
                            normal,
                            colour: [light, light, light, 254],
                        });
                    }
                }
            }
            Self::Boulder => {
                let cuts = Vec::from_iter((0..14).map(|_| (mesh.direction(), 0.68 + 0.14 * mesh.draw())));
                let hewn = |v: Vec3| {
                    v * cuts.iter().fold(1.15_f32, |most, (way, at)| most.min(at / v.dot(*way).max(1e-3)))
                };
                for [a, b, c] in icosahedron() {
                    let [ab, bc, ca] = [a + b, b + c, c + a].map(Vec3::normalize);
                    for face in [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]] {
                        mesh.facet(
                            face.map(|v| hewn(v) * vec3(1.25, 1.1, 1.0) + 0.2 * Vec3::Y),
                            [255, 255, 255, 254],
                        );
                    }
                }
            }
            Self::Rock => {
                for face in icosahedron() {
                    let dent = |v: Vec3| 0.92 + 0.16 * libm::sinf(7.0 * v.x + 13.0 * v.y + 5.0 * v.z);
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
        mesh.vertices
    }
}

impl Mesh {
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
        self.vertices.push(Vertex { position, normal, colour: [light, light, light, 255] });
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

    /// How far a conifer's branches reach at a height.
    fn spread(height: f32) -> f32 {
        0.015 + 0.24 * (1.0 - height)
    }

    /// A ragged cone of a conifer's branches.
    fn tier(&mut self, foot: f32, tall: f32, sides: u32) {
        let turn = PI * self.draw();
        let rim = Vec::from_iter((0..sides).map(|side| {
            let outward = Quat::from_rotation_y(turn + TAU * side as f32 / sides as f32) * Vec3::X;
            (
                outward * Self::spread(foot) * (1.0 + 0.2 * self.draw())
                    + (foot + 0.025 * self.draw()) * Vec3::Y,
                outward,
            )
        }));
        for side in 0..rim.len() {
            let [a, b] = [side, (side + 1) % rim.len()].map(|side| rim[side]);
            for (position, outward, light) in
                [(a.0, a.1, 0.95), (b.0, b.1, 0.95), ((foot + tall) * Vec3::Y, a.1 + b.1, 0.7)]
            {
                self.needles(position, outward, light);
            }
        }
    }

    /// One drooping branch of a conifer: a spray of three fronds, each seen from both sides.
    fn bough(&mut self, height: f32, turn: f32) {
        let outward = Quat::from_rotation_y(turn) * Vec3::X;
        let reach = Self::spread(height) * (0.9 + 0.25 * self.draw());
        let run = reach * (outward - (0.35 + 0.15 * self.draw()) * Vec3::Y);
        for (from, aside) in [(0.0, 0.0), (0.35, 0.3), (0.3, -0.3)] {
            let across = outward.cross(Vec3::Y) + 0.7 * self.draw() * Vec3::Y;
            let (root, tip) = (
                height * Vec3::Y + from * run,
                height * Vec3::Y + (1.0 - 0.5 * from) * run + aside * reach * across,
            );
            let (wide, light) = ((0.004 + 0.07 * reach) * across, 0.9 + 0.1 * self.draw());
            let [left, right] = [root + wide - 0.012 * Vec3::Y, root - wide];
            for (position, shade) in
                [(left, 0.62), (tip, 1.0), (right, 0.62), (right, 0.55), (tip, 0.85), (left, 0.55)]
            {
                self.needles(position, outward, light * shade);
            }
        }
    }

    fn needles(&mut self, position: Vec3, outward: Vec3, light: f32) {
        let light = (255.0 * light * (0.78 + 0.22 * position.y)) as u8;
        let normal = (outward.normalize_or_zero() + 0.55 * Vec3::Y).normalize();
        self.vertices.push(Vertex { position, normal, colour: [light, light, light, 255] });
    }
}
