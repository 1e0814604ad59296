//! A scene as binary glTF: metres, +Y up, north −Z, with linear vertex colours.

mod mesh;

use std::io::{self, Write};

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

pub(super) use self::mesh::Mesh;
use super::Package;
use super::scene::{Grid, Samples, Scene};
use crate::error::{Result, refuse};
use crate::io::Output;
use crate::io::canvas::{Colour, Tint};

/// The most vertices along a side. The file is then about 900 MB.
pub(super) const MAX_SIDE: usize = 4097;

pub(super) fn package<'a>(scene: &dyn Scene, samples: &Samples, output: Output<'a>) -> Result<Package<'a>> {
    let ground = Mesh::ground(samples, &scene.colours(samples));
    if ground.triangles.is_empty() {
        refuse!("no three neighbouring samples have data, so there is no mesh: give a larger --size");
    }
    let mut model = Model::default();
    model.add("ground", ground, Material::Ground);
    scene.furnish(samples, &mut model);
    let name = scene.identity().0;
    let output = output.file(&format!("{name}.glb"), move |file| model.write(file, name));
    Ok(Package { output, sidecar: samples.sidecar(None), importer: json!({}) })
}

/// Grass by height, rock where it is steep, snow on high mountains, and sand by any shore.
pub(super) fn ground_colour(samples: &Samples, (x, y): (usize, usize), shore_m: Option<f32>) -> Colour {
    const PLAIN: Tint = Tint(&[0x587f3e, 0x74934a, 0x98a35a, 0xb3ab6c]);
    const MOUNTAIN: Tint = Tint(&[0x4a7239, 0x5f8143, 0x848b56, 0x8d8470, 0xa9a5a0, 0xf4f6f8, 0xffffff]);
    const ROCK: Colour = Colour::hex(0x7d7266);
    const SAND: Colour = Colour::hex(0xcdbd8f);
    let low_m = shore_m.unwrap_or(samples.summary.min_m as f32);
    let (rise_m, span_m) =
        (samples.heights[(x, y)] - low_m, (samples.summary.max_m as f32 - low_m).max(1e-3));
    let grown = if span_m > 1200.0 { MOUNTAIN } else { PLAIN }.at(rise_m / span_m);
    let colour = grown.mix(ROCK, (2.5 * (samples.gradient(x, y).length() - 0.55)).clamp(0.0, 0.85));
    if shore_m.is_some() { SAND.mix(colour, (100.0 * rise_m / span_m).clamp(0.0, 1.0)) } else { colour }
}

#[derive(Clone, Copy)]
pub(super) enum Material {
    /// Coloured by its vertices.
    Ground,
    Water,
    Trail,
    Plain(Colour),
}

impl Material {
    pub fn colour(self) -> Colour {
        match self {
            Self::Ground => Colour::WHITE,
            Self::Water => Colour::hex(0x2f6f9f),
            Self::Trail => Colour::hex(0xc9a977),
            Self::Plain(colour) => colour,
        }
    }

    fn to_json(self, name: &str) -> Value {
        let [red, green, blue] = [0, 1, 2].map(|channel| linear(self.colour().0[channel]));
        let roughness = if matches!(self, Self::Water) { 0.3 } else { 1.0 };
        let surface = json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": roughness });
        json!({ "name": name, "pbrMetallicRoughness": surface })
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

    fn write(&self, file: &mut impl Write, name: &str) -> io::Result<()> {
        let mut buffer = Buffer::default();
        let meshes = self.meshes.iter().enumerate().map(
            |(index, (name, mesh, _))| json!({ "name": name, "primitives": [buffer.add_mesh(mesh, index)] }),
        );
        let meshes: Value = meshes.collect();
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "Quell" },
            "scene": 0,
            "scenes": [{ "name": name, "nodes": (0..self.nodes.len()).collect::<Value>() }],
            "nodes": self.nodes,
            "meshes": meshes,
            "materials": self.meshes.iter().map(|(name, _, material)| material.to_json(name)).collect::<Value>(),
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
        Ok(())
    }
}

/// The binary chunk, as runs of 32-bit words, and the JSON that describes it.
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
