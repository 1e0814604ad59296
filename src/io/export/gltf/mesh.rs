//! Triangle meshes. Faces are anticlockwise from outside; a point's `y`, south, is the mesh's `z`.

use glam::{DVec2, Vec2, Vec3};

use super::linear;
use crate::Raster;
use crate::io::canvas::Colour;
use crate::io::export::scene::{Grid, Samples};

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

/// The values at the samples that have data.
fn with_data<T>(samples: &Samples, values: Raster<T>) -> Vec<T> {
    let (mut values, mut heights) = (values.into_cells(), samples.heights.cells().iter());
    if samples.summary.nodata_cells > 0 {
        values.retain(|_| heights.next().is_some_and(|height| !height.is_nan()));
    }
    values
}

/// The triangles between the heights that are not NaN, which are numbered in row order.
fn triangles(heights: &Raster<f32>) -> Vec<[u32; 3]> {
    let mut numbers = 0..;
    let mut number = |y| -> Vec<(f32, Option<u32>)> {
        heights
            .row(y)
            .iter()
            .map(|&height| (height, if height.is_nan() { None } else { numbers.next() }))
            .collect()
    };
    let mut triangles = Vec::with_capacity(2 * heights.cells().len());
    let mut north = number(0);
    for south in (1..heights.height()).map(number) {
        for (&[a, d], &[b, c]) in north.array_windows().zip(south.array_windows()) {
            // The flatter diagonal follows a valley or ridge instead of cutting across it.
            let rise = (a.0 - c.0).abs();
            let [a, b, c, d] = if rise > (b.0 - d.0).abs() || rise.is_nan() {
                [b.1, c.1, d.1, a.1]
            } else {
                [a.1, b.1, c.1, d.1]
            };
            for corners in [[a, b, c], [a, c, d]] {
                if let [Some(a), Some(b), Some(c)] = corners {
                    triangles.push([a, b, c]);
                }
            }
        }
        north = south;
    }
    triangles
}

impl Mesh {
    /// A vertex for each sample with data, and the triangles between them.
    pub fn ground(samples: &Samples, colours: &Raster<Colour>) -> Self {
        let (width, height) = samples.grid.size;
        let light: Vec<u32> = (0..=255).map(|channel| (linear(channel) * 65535.0).round() as u32).collect();
        let colour = |x, y| {
            let [red, green, blue, opaque] = colours[(x, y)].0.map(|channel| light[usize::from(channel)]);
            [red | green << 16, blue | opaque << 16]
        };
        let point = |x, y| position(samples.grid.point(x, y), samples.heights[(x, y)].into());
        let normal = |rise: Vec2| Vec3::new(-rise.x, 1.0, -rise.y).normalize().into();
        let vertices = || Self {
            positions: with_data(samples, Raster::from_fn(width, height, point)),
            normals: with_data(samples, samples.map_gradients(normal)),
            colours: with_data(samples, Raster::from_fn(width, height, colour)),
            triangles: Vec::new(),
        };
        let (triangles, mesh) = rayon::join(|| triangles(&samples.heights), vertices);
        Self { triangles, ..mesh }
    }

    /// A level rectangle.
    pub fn sheet(north_west: DVec2, south_east: DVec2, height_m: f64) -> Self {
        let corners =
            [north_west, north_west.with_y(south_east.y), south_east, north_west.with_x(south_east.x)];
        let positions = corners.map(|corner| position(corner, height_m)).into();
        Self { positions, triangles: vec![[0, 1, 2], [0, 2, 3]], ..Self::default() }
    }

    /// Level rectangles that cover each sample with a level that is not NaN. A lake takes one a row.
    pub fn sheets(grid: &Grid, levels_m: &Raster<f32>) -> Self {
        let (mut mesh, last) = (Self::default(), grid.point(grid.size.0 - 1, grid.size.1 - 1));
        for y in 0..grid.size.1 {
            let mut x = 0;
            for run in levels_m.row(y).chunk_by(|a, b| (a - b).abs() < 1e-3) {
                let corners = [grid.point(x, y), grid.point(x + run.len(), y + 1)];
                let [north_west, south_east] =
                    corners.map(|corner| (corner - 0.5 * grid.cell_m).clamp(grid.first, last));
                if !run[0].is_nan() {
                    let (sheet, first) =
                        (Self::sheet(north_west, south_east, run[0].into()), mesh.positions.len() as u32);
                    mesh.positions.extend(sheet.positions);
                    mesh.triangles
                        .extend(sheet.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
                }
                x += run.len();
            }
        }
        mesh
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
