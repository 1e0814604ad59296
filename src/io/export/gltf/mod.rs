//! A scene as binary glTF: metres, +Y up and north −Z, with the ground's textures inside.

mod mesh;
mod simplify;
mod textures;

use std::collections::BTreeMap;
use std::io::{self, Write};

use glam::{DVec3, Quat, Vec3};
use serde_json::{Value, json};

pub(super) use self::mesh::Mesh;
use super::Written;
use super::samples::Samples;
use super::scene::{Outline, Scene};
use crate::error::{Result, refuse};
use crate::grid::Grid;
use crate::io::canvas::Colour;
use crate::io::output::Files;
use crate::layers::props::Prop;

/// The most samples along a side. With no error allowed, the file is then about 1.2 GB.
pub(super) const MAX_SIDE: usize = 4097;

pub(super) fn write(
    outline: &Outline,
    scene: &dyn Scene,
    samples: &Samples,
    error_m: Option<f64>,
    (files, name): (&Files, &str),
) -> Result<Written> {
    let relief_m = samples.summary.max_m - samples.summary.min_m;
    let error_m =
        error_m.unwrap_or((samples.grid.cell_m / 4.0).min(relief_m / 300.0).min(scene.most_mesh_error_m()));
    let ((ground, cells), colours) =
        rayon::join(|| Mesh::ground(samples, error_m as f32), || textures::colours(samples));
    if ground.triangles.is_empty() {
        refuse!("no three neighbouring samples have data, so there is no mesh: give a larger --size");
    }
    let (mut model, importer) =
        (Model::default(), json!({ "mesh_error_m": error_m, "triangles": ground.triangles.len() }));
    let (normals, ()) =
        rayon::join(|| textures::normals(samples, &ground, &cells), || scene.furnish(samples, &mut model));
    model.add("ground", ground, Material::Ground);
    // The ground is the first node.
    model.nodes.rotate_right(1);
    files.write(name, |file| model.write(file, outline.subject, [colours, normals]))?;
    Ok(Written { sidecar: samples.sidecar(outline), importer, tiles: None })
}

#[derive(Clone, Copy)]
pub(super) enum Material {
    /// With both of the ground's textures.
    Ground,
    /// With the ground's colours, which include the water's.
    ColouredWater,
    Water,
    Trail,
    Plain(Colour),
}

impl Material {
    fn to_json(self, name: &str) -> Value {
        let colour = match self {
            Self::Ground | Self::ColouredWater => Colour::WHITE,
            Self::Water => Colour::hex(0x3a6c84),
            Self::Trail => Colour::hex(0xb29670),
            Self::Plain(colour) => colour,
        };
        let [red, green, blue] = [0, 1, 2].map(|channel| linear(colour.0[channel]));
        let roughness = if matches!(self, Self::Water | Self::ColouredWater) { 0.15 } else { 1.0 };
        let surface = json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": roughness });
        let mut material = json!({ "name": name, "pbrMetallicRoughness": surface });
        if matches!(self, Self::Ground | Self::ColouredWater) {
            material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
        }
        if matches!(self, Self::Ground) {
            material["normalTexture"] = json!({ "index": 1 });
        }
        material
    }
}

/// An sRGB channel as linear light, from 0 to 1.
fn linear(channel: u8) -> f64 {
    let share = f64::from(channel) / 255.0;
    if share <= 0.04045 { share / 12.92 } else { libm::pow((share + 0.055) / 1.055, 2.4).min(1.0) }
}

/// Named meshes, and the nodes that show them.
#[derive(Default)]
pub(super) struct Model {
    meshes: Vec<(&'static str, Mesh, Material)>,
    nodes: Vec<Value>,
}

impl Model {
    /// Adds a mesh where it is, unless it is empty.
    pub fn add(&mut self, name: &'static str, mesh: Mesh, material: Material) {
        if !mesh.triangles.is_empty() {
            self.nodes.push(json!({ "name": name, "mesh": self.meshes.len() }));
            self.meshes.push((name, mesh, material));
        }
    }

    /// Adds a level sheet of water over a whole grid.
    pub fn add_water(&mut self, grid: &Grid, level_m: f64) {
        self.add(
            "water",
            Mesh::sheet(grid.first, grid.point(grid.size.0 - 1, grid.size.1 - 1), level_m),
            Material::Water,
        );
    }

    /// Adds a node for each copy of a mesh: its extras with a `name`, its point with its height, and its scale.
    pub fn add_copies(
        &mut self,
        name: &'static str,
        mesh: Mesh,
        colour: Colour,
        copies: impl Iterator<Item = (Value, DVec3, [f64; 3])>,
    ) {
        let (index, before) = (self.meshes.len(), self.nodes.len());
        self.nodes.extend(copies.map(|(extras, at, scale)| {
            json!({ "name": extras["name"], "mesh": index, "translation": [at.x, at.z, at.y], "scale": scale, "extras": extras })
        }));
        if self.nodes.len() > before {
            self.meshes.push((name, mesh, Material::Plain(colour)));
        }
    }

    /// Adds a node for each prop. Those of one shape and about one colour share a mesh.
    pub fn add_props(&mut self, name: &'static str, props: &[Prop]) {
        let mut meshes = BTreeMap::new();
        for (number, prop) in props.iter().enumerate() {
            let colour = prop.colour.map(|channel| channel | 0x0f);
            let mesh = *meshes.entry((prop.shape as u8, colour)).or_insert_with(|| {
                self.meshes.push((name, Mesh::of_shape(prop.shape, colour), Material::Plain(Colour::WHITE)));
                self.meshes.len() - 1
            });
            self.nodes.push(json!({
                "name": format!("{name}-{number}"),
                "mesh": mesh,
                "translation": [prop.point.x as f32, prop.height_m, prop.point.y as f32],
                "rotation": Quat::from_rotation_y(-prop.turn).to_array(),
                "scale": [prop.size.x, prop.size.y, prop.size.x],
            }));
        }
    }

    /// `pictures` are the PNG files of the ground's colours and normals.
    fn write(&self, file: &mut impl Write, name: &str, pictures: [Vec<u8>; 2]) -> io::Result<()> {
        const CLAMP: u32 = 33071;
        let mut buffer = Buffer::default();
        let meshes = self.meshes.iter().enumerate().map(
            |(index, (name, mesh, _))| json!({ "name": name, "primitives": [buffer.add_mesh(mesh, index)] }),
        );
        let meshes: Value = meshes.collect();
        let images = ["colour", "normals"].iter().zip(&pictures);
        let images: Value = images.map(|(name, png)| json!({ "name": name, "mimeType": "image/png", "bufferView": buffer.add_picture(png) })).collect();
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "Quell" },
            "scene": 0,
            "scenes": [{ "name": name, "nodes": (0..self.nodes.len()).collect::<Value>() }],
            "nodes": self.nodes,
            "meshes": meshes,
            "materials": self.meshes.iter().map(|(name, _, material)| material.to_json(name)).collect::<Value>(),
            "images": images,
            "samplers": [{ "wrapS": CLAMP, "wrapT": CLAMP }],
            "textures": [{ "source": 0, "sampler": 0 }, { "source": 1, "sampler": 0 }],
            "accessors": buffer.accessors,
            "bufferViews": buffer.views,
            "buffers": [{ "byteLength": buffer.bytes }],
        })
        .to_string();
        while !document.len().is_multiple_of(4) {
            document.push(' ');
        }

        let word = |value: usize| (value as u32).to_le_bytes();
        let total = 28 + document.len() + buffer.bytes;
        file.write_all([*b"glTF", word(2), word(total), word(document.len()), *b"JSON"].as_flattened())?;
        file.write_all(document.as_bytes())?;
        file.write_all([word(buffer.bytes), *b"BIN\0"].as_flattened())?;
        for words in buffer.parts.iter().flat_map(|part| part.chunks(1 << 14)) {
            file.write_all(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().as_flattened())?;
        }
        for picture in &pictures {
            file.write_all(picture)?;
            file.write_all(&[0; 3][..picture.len().next_multiple_of(4) - picture.len()])?;
        }
        Ok(())
    }
}

/// The binary chunk, as runs of 32-bit words with pictures after them, and the JSON that describes it.
#[derive(Default)]
struct Buffer<'a> {
    parts: Vec<&'a [u32]>,
    bytes: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> Buffer<'a> {
    /// Adds a mesh's arrays, and returns its primitive.
    fn add_mesh(&mut self, mesh: &'a Mesh, material: usize) -> Value {
        const FLOAT: u32 = 5126;
        const U16: u32 = 5123;
        const U32: u32 = 5125;
        let count = mesh.positions.len();
        let vectors = json!({ "type": "VEC3", "componentType": FLOAT, "count": count });
        let mut bounded = vectors.clone();
        let points = || mesh.positions.iter().map(|&position| Vec3::from(position));
        bounded["min"] = json!(points().fold(Vec3::INFINITY, Vec3::min).to_array());
        bounded["max"] = json!(points().fold(Vec3::NEG_INFINITY, Vec3::max).to_array());

        let mut attributes = json!({ "POSITION": self.add(bytemuck::cast_slice(&mesh.positions), bounded) });
        if !mesh.normals.is_empty() {
            attributes["NORMAL"] = self.add(bytemuck::cast_slice(&mesh.normals), vectors);
        }
        let floats = |kind: &str| json!({ "type": kind, "componentType": FLOAT, "count": count });
        if !mesh.tangents.is_empty() {
            attributes["TANGENT"] = self.add(bytemuck::cast_slice(&mesh.tangents), floats("VEC4"));
        }
        if !mesh.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.add(bytemuck::cast_slice(&mesh.uvs), floats("VEC2"));
        }
        if !mesh.colours.is_empty() {
            let accessor =
                json!({ "type": "VEC4", "componentType": U16, "normalized": true, "count": count });
            attributes["COLOR_0"] = self.add(mesh.colours.as_flattened(), accessor);
        }
        let indices = mesh.triangles.as_flattened();
        let indices =
            self.add(indices, json!({ "type": "SCALAR", "componentType": U32, "count": indices.len() }));
        json!({ "attributes": attributes, "indices": indices, "material": material })
    }

    /// Makes room for a picture, and returns its view's index.
    fn add_picture(&mut self, png: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes, "byteLength": png.len() }));
        self.bytes += png.len().next_multiple_of(4);
        self.views.len() - 1
    }

    /// Adds an array with its own view, and returns its accessor's index.
    fn add(&mut self, words: &'a [u32], mut accessor: Value) -> Value {
        const VERTICES: u32 = 34962;
        const INDICES: u32 = 34963;
        let target = if accessor["type"] == "SCALAR" { INDICES } else { VERTICES };
        let index = Value::from(self.views.len());
        self.views.push(
            json!({ "buffer": 0, "byteOffset": self.bytes, "byteLength": 4 * words.len(), "target": target }),
        );
        accessor["bufferView"] = index.clone();
        self.accessors.push(accessor);
        self.parts.push(words);
        self.bytes += 4 * words.len();
        index
    }
}
