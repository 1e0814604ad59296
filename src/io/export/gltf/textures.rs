//! The ground's textures, which have a pixel for each sample.

use glam::{IVec2, Vec3};

use super::mesh::{Mesh, normal, tangent};
use crate::Raster;
use crate::io::export::pictures::byte;
use crate::io::export::samples::Samples;
use crate::io::image::{ColorType, write_png};

fn png(pixels: &Raster<[u8; 3]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_png(&mut bytes, pixels.size(), ColorType::Rgb, pixels.cells().as_flattened())
        .expect("memory takes any bytes");
    bytes
}

pub fn colours(samples: &Samples) -> Vec<u8> {
    png(&samples.looks.par_map(|look| look.colour))
}

/// Each sample's normal in the tangent space of a simplified mesh, which gives that mesh back its lost shading. `cells`
/// are the samples of its vertices.
pub fn normals(samples: &Samples, mesh: &Mesh, cells: &[(usize, usize)]) -> Vec<u8> {
    let mut pixels = Raster::filled(samples.grid.size.0, samples.grid.size.1, [128, 128, 255]);
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle
            .map(|vertex| IVec2::new(cells[vertex as usize].0 as i32, cells[vertex as usize].1 as i32));
        let normals = triangle.map(|vertex| Vec3::from(mesh.normals[vertex as usize]));
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        for (y, x) in itertools::iproduct!(low.y..=high.y, low.x..=high.x) {
            let at = IVec2::new(x, y);
            let weights = [(c, b), (a, c), (b, a)].map(|(from, to)| (to - from).perp_dot(at - from));
            if weights.iter().all(|&weight| weight >= 0) && ![a, b, c].contains(&at) {
                let up =
                    (0..3).map(|corner| normals[corner] * weights[corner] as f32).sum::<Vec3>().normalize();
                let (east, true_normal) = (tangent(up), normal(samples.looks[(x as usize, y as usize)].rise));
                pixels[(x as usize, y as usize)] =
                    [east, up.cross(east), up].map(|axis| byte(127.5 + 127.4 * true_normal.dot(axis)));
            }
        }
    }
    png(&pixels)
}
