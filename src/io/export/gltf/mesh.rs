//! Triangle meshes. Faces are anticlockwise from outside; a point's `y`, south, is the mesh's `z`.

use glam::{DVec2, IVec2, Vec2, Vec3};

use super::{linear, simplify};
use crate::Raster;
use crate::io::export::samples::Samples;
use crate::layers::props::Shape;

/// Beside water the ground errs this many times less, so that shores and banks stay where they are.
const SHORE_CARE: f32 = 6.0;

/// How far the surface of water may stray from its samples.
const WATER_ERROR_M: f32 = 0.02;

/// Whatever is not a position or a triangle may be empty. With no normals, faces are flat.
#[derive(Default)]
pub(in crate::io::export) struct Mesh {
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) normals: Vec<[f32; 3]>,
    pub(super) tangents: Vec<[f32; 4]>,
    pub(super) uvs: Vec<[f32; 2]>,
    /// Four linear 16-bit channels in two words.
    pub(super) colours: Vec<[u32; 2]>,
    pub(super) triangles: Vec<[u32; 3]>,
}

fn position(point: DVec2, height_m: f64) -> [f32; 3] {
    [point.x as f32, height_m as f32, point.y as f32]
}

pub(super) fn normal(rise: Vec2) -> Vec3 {
    Vec3::new(-rise.x, 1.0, -rise.y).normalize()
}

/// The eastward direction in a plane.
pub(super) fn tangent(normal: Vec3) -> Vec3 {
    Vec3::new(normal.y, -normal.x, 0.0).normalize()
}

impl Mesh {
    /// The ground within some error of every sample, and the sample that each vertex is.
    pub(super) fn ground(samples: &Samples, error_m: f32) -> (Self, Vec<(usize, usize)>) {
        let is_shore = |at: IVec2| {
            let look = &samples.looks[(at.x as usize, at.y as usize)];
            look.water_share > 0 && look.water_depth_m < 2.0 * error_m
        };
        let triangles =
            simplify::triangles(&samples.heights, error_m, |at| if is_shore(at) { SHORE_CARE } else { 1.0 });
        let (mut mesh, cells) = Self::textured(samples, &samples.heights, triangles);
        mesh.normals = cells.iter().map(|&cell| normal(samples.looks[cell].rise).into()).collect();
        mesh.tangents =
            mesh.normals.iter().map(|&normal| tangent(normal.into()).extend(1.0).into()).collect();
        (mesh, cells)
    }

    /// The surface of the sea, the lakes and the rivers that are wider than a sample. It reaches a sample into the banks.
    pub fn water(samples: &Samples) -> Self {
        let (width, height) = samples.grid.size;
        let level_m = |x: isize, y: isize| {
            let look =
                samples.looks.get(x, y).filter(|look| look.water_share >= 128 && look.water_depth_m > 0.0)?;
            Some(samples.heights[(x as usize, y as usize)] + look.water_depth_m)
        };
        let levels_m = Raster::from_fn(width, height, |x, y| {
            let around = || {
                crate::erosion::flow::STEPS
                    .iter()
                    .find_map(|(dx, dy)| level_m(x as isize + dx, y as isize + dy))
            };
            level_m(x as isize, y as isize)
                .or_else(|| around().map(|it| it.min(samples.heights[(x, y)])))
                .unwrap_or(f32::NAN)
        });
        let mut mesh =
            Self::textured(samples, &levels_m, simplify::triangles(&levels_m, WATER_ERROR_M, |_| 1.0)).0;
        mesh.normals = vec![[0.0, 1.0, 0.0]; mesh.positions.len()];
        mesh
    }

    /// Triangles between samples, which a picture of those samples fits.
    fn textured(
        samples: &Samples,
        heights: &Raster<f32>,
        triangles: Vec<[IVec2; 3]>,
    ) -> (Self, Vec<(usize, usize)>) {
        let (width, height) = samples.grid.size;
        let (mut numbers, mut cells) = (Raster::filled(width, height, u32::MAX), Vec::new());
        let mut number = |corner: IVec2| {
            let cell = (corner.x as usize, corner.y as usize);
            if numbers[cell] == u32::MAX {
                numbers[cell] = cells.len() as u32;
                cells.push(cell);
            }
            numbers[cell]
        };
        let mesh = Self {
            triangles: triangles.into_iter().map(|corners| corners.map(&mut number)).collect(),
            positions: cells
                .iter()
                .map(|&(x, y)| position(samples.grid.point(x, y), heights[(x, y)].into()))
                .collect(),
            uvs: cells
                .iter()
                .map(|&(x, y)| [(x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32])
                .collect(),
            ..Self::default()
        };
        (mesh, cells)
    }

    /// A prop's shape, in a colour of its own.
    pub(super) fn of_shape(shape: Shape, own: [u8; 3]) -> Self {
        let vertices = shape.mesh();
        let colour = |colour: [u8; 4]| {
            let tinted = |it: usize| {
                if colour[3] == 0 {
                    colour[it]
                } else {
                    (u16::from(colour[it]) * u16::from(own[it]) / 255) as u8
                }
            };
            let [red, green, blue] =
                [0, 1, 2].map(|channel| (linear(tinted(channel)) * 65535.0).round() as u32);
            [red | green << 16, blue | 0xffff << 16]
        };
        Self {
            positions: vertices.iter().map(|vertex| vertex.position.into()).collect(),
            normals: vertices.iter().map(|vertex| vertex.normal.into()).collect(),
            colours: vertices.iter().map(|vertex| colour(vertex.colour)).collect(),
            triangles: (0..vertices.len() as u32)
                .step_by(3)
                .map(|first| [first, first + 1, first + 2])
                .collect(),
            ..Self::default()
        }
    }

    /// A level rectangle.
    pub fn sheet(north_west: DVec2, south_east: DVec2, height_m: f64) -> Self {
        let corners =
            [north_west, north_west.with_y(south_east.y), south_east, north_west.with_x(south_east.x)];
        let positions = corners.map(|corner| position(corner, height_m)).into();
        Self { positions, triangles: vec![[0, 1, 2], [0, 2, 3]], ..Self::default() }
    }

    /// A six-sided solid with rings of `(radius, height)`, from the bottom up. The last radius is 0.
    pub fn spindle(rings: &[(f64, f64)]) -> Self {
        let spokes = crate::hex::Tile::new(0, 0).corners().map(|corner| corner.position());
        let anticlockwise = if spokes[0].perp_dot(spokes[1]) < 0.0 { 1 } else { 5 };
        let ring = |&(radius, height): &(f64, f64)| spokes.map(|spoke| position(spoke * radius, height));
        let mut mesh = Self { positions: rings.iter().flat_map(ring).collect(), ..Self::default() };
        for (index, &(radius_above, _)) in (0..).zip(&rings[1..]) {
            for spoke in 0..6 {
                let (a, b) = (6 * index + spoke, 6 * index + (spoke + anticlockwise) % 6);
                mesh.triangles.push([a, b, a + 6]);
                mesh.triangles.extend((radius_above > 0.0).then_some([b, b + 6, a + 6]));
            }
        }
        mesh
    }

    /// Adds a strip through `(point, width)`, with a rung at least every `step_m`, at `height_m(point)`.
    pub fn add_ribbon(
        &mut self,
        line: impl Iterator<Item = (DVec2, f64)>,
        step_m: f64,
        height_m: impl Fn(DVec2) -> f64,
    ) {
        let mut rungs: Vec<(DVec2, f64)> = Vec::new();
        for (point, width_m) in line {
            let Some(&(last, last_width_m)) = rungs.last() else {
                rungs.push((point, width_m));
                continue;
            };
            let steps = (2.0 * last.distance(point) / step_m).ceil();
            let shares = (1..=steps as u32).map(|step| f64::from(step) / steps);
            rungs.extend(
                shares
                    .map(|share| (last.lerp(point, share), last_width_m + (width_m - last_width_m) * share)),
            );
        }
        for (index, &(point, width_m)) in rungs.iter().enumerate() {
            let along = rungs[(index + 1).min(rungs.len() - 1)].0 - rungs[index.saturating_sub(1)].0;
            let to_right = along.normalize_or_zero().perp() * 0.5 * width_m;
            let left = self.positions.len() as u32;
            self.positions
                .extend([point - to_right, point + to_right].map(|side| position(side, height_m(side))));
            self.normals.extend([[0.0, 1.0, 0.0]; 2]);
            if index > 0 {
                self.triangles.extend([[left - 2, left - 1, left + 1], [left - 2, left + 1, left]]);
            }
        }
    }
}
