//! Triangle meshes. Faces are anticlockwise from outside; a point's `y`, south, is the mesh's `z`.

use glam::{DVec2, Vec3};

use super::linear;
use crate::Raster;
use crate::io::canvas::Colour;
use crate::io::export::scene::Samples;

#[derive(Default)]
pub(in crate::io::export) struct Mesh {
    pub(super) positions: Vec<[f32; 3]>,
    /// None, for flat faces.
    pub(super) normals: Vec<[f32; 3]>,
    /// None, or four linear 16-bit channels in two words.
    pub(super) colours: Vec<[u32; 2]>,
    pub(super) triangles: Vec<[u32; 3]>,
}

fn position(point: DVec2, height_m: f64) -> [f32; 3] {
    [point.x as f32, height_m as f32, point.y as f32]
}

impl Mesh {
    /// A vertex for each sample with data, and the triangles between them.
    pub fn ground(samples: &Samples, colours: &Raster<Colour>) -> Self {
        let (width, height) = samples.grid.size;
        let light: Vec<u32> = (0..=255).map(|channel| (linear(channel) * 65535.0).round() as u32).collect();
        let mut mesh = Self::default();
        let mut vertices = Raster::filled(width, height, None);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let height_m = samples.heights[(x, y)];
            if height_m.is_nan() {
                continue;
            }
            vertices[(x, y)] = Some(mesh.positions.len() as u32);
            mesh.positions.push(position(samples.grid.point(x, y), height_m.into()));
            let rise = samples.gradient(x, y);
            mesh.normals.push(Vec3::new(-rise.x, 1.0, -rise.y).normalize().into());
            let [red, green, blue, opaque] = colours[(x, y)].0.map(|channel| light[usize::from(channel)]);
            mesh.colours.push([red | green << 16, blue | opaque << 16]);
        }
        for (x, y) in (1..height).flat_map(|y| (1..width).map(move |x| (x, y))) {
            let mut corners = [(x - 1, y - 1), (x - 1, y), (x, y), (x, y - 1)];
            // The flatter diagonal follows a valley or ridge instead of cutting across it.
            let rise =
                |from: usize| (samples.heights[corners[from]] - samples.heights[corners[from + 2]]).abs();
            if rise(0) > rise(1) || rise(0).is_nan() {
                corners.rotate_left(1);
            }
            let [a, b, c, d] = corners.map(|corner| vertices[corner]);
            let whole = |[a, b, c]: [Option<u32>; 3]| Some([a?, b?, c?]);
            mesh.triangles.extend([[a, b, c], [a, c, d]].into_iter().filter_map(whole));
        }
        mesh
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
