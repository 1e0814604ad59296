//! A board as a hexagonal map for the Tiled editor, with its own tileset.

use std::io::Write;

use glam::DVec2;
use serde_json::{Value, json};

use super::Written;
use super::samples::Samples;
use super::scene::{Feature, Geometry, Outline, Scene};
use crate::hex::{SPACING, Tile};
use crate::io::canvas::{Colour, Tint};
use crate::io::image::{ColorType, write_png};
use crate::io::output::Files;
use crate::io::sidecar::Sidecar;
use crate::io::to_json;
use crate::{Raster, Result};

const TILE_PX: (usize, usize) = (64, 56);
const SIDE_PX: usize = 32;
const TILESET: &str = "tiles.png";
pub(super) const FILE_NAMES: [&str; 2] = ["board.tmj", TILESET];

/// Ground tiles, from the lowest band of height to the highest. The creek and margin tiles follow.
const BANDS: usize = 16;
const CREEK: usize = BANDS;
const MARGIN: usize = BANDS + 1;
const TILES: usize = BANDS + 2;

pub(super) fn write(
    outline: &Outline,
    scene: &dyn Scene,
    samples: &Samples,
    files: &Files,
) -> Result<Written> {
    let ground = &scene.board().expect("only boards get here").board.ground;
    let (grid, edge_m) = (ground.grid(), ground.edge_m());
    let (width, height) = grid.size();
    let (low_m, band_m) =
        (samples.summary.min_m, (samples.summary.max_m - samples.summary.min_m) / BANDS as f64);

    // Tiled's hexes are whole pixels, and so a little taller than regular ones.
    let scale = DVec2::new(SIDE_PX as f64, TILE_PX.1 as f64 / SPACING) / edge_m;
    let to_px = |point: DVec2| ((point - ground.bounds()[0]) * scale * 100.0).round() / 100.0;
    let tile_layer = |name: &str, tile_of: &dyn Fn(Tile) -> Option<usize>| {
        let data: Vec<usize> = grid.tiles().map(|tile| tile_of(tile).map_or(0, |index| index + 1)).collect();
        json!({ "type": "tilelayer", "name": name, "width": width, "height": height, "data": data })
    };
    let band = |tile| (((ground.tile_height_m(tile) - low_m) / band_m) as usize).min(BANDS - 1);
    let mut layers = vec![
        tile_layer("ground", &|tile| Some(band(tile))),
        tile_layer("creek tiles", &|tile| ground.creeks().get(tile).map(|_| CREEK)),
        tile_layer("margin", &|tile| (!grid.is_playable(tile)).then_some(MARGIN)),
    ];

    let features = scene.features(samples)?;
    let groups = [
        ("creek", "creeks", "#2f74b5"),
        ("trail", "trails", "#b5361f"),
        ("tease", "teases", "#8a4fb0"),
        ("node", "nodes", "#26282b"),
    ];
    for (layer, name, colour) in groups {
        let members = (1..).zip(&features).filter(|(_, feature)| feature.properties["layer"] == layer);
        let objects: Vec<_> = members.map(|(id, feature)| object(id, feature, to_px)).collect();
        layers.push(json!({ "type": "objectgroup", "name": name, "color": colour, "draworder": "index", "objects": objects }));
    }
    for (id, layer) in (1..).zip(&mut layers) {
        extend(layer, json!({ "id": id, "x": 0, "y": 0, "opacity": 1, "visible": true }));
    }

    let map = json!({
        "type": "map", "version": "1.10", "orientation": "hexagonal", "renderorder": "right-down", "infinite": false,
        "width": width, "height": height, "tilewidth": TILE_PX.0, "tileheight": TILE_PX.1, "hexsidelength": SIDE_PX,
        "staggeraxis": "x", "staggerindex": if grid.margin.is_multiple_of(2) { "odd" } else { "even" },
        "nextlayerid": layers.len() + 1, "nextobjectid": features.len() + 1,
        "properties": properties(&json!({ "edge_m": edge_m, "margin": grid.margin, "low_m": low_m, "band_m": band_m })),
        "tilesets": [{
            "firstgid": 1, "name": "quell", "image": TILESET, "imagewidth": TILES * TILE_PX.0, "imageheight": TILE_PX.1,
            "tilewidth": TILE_PX.0, "tileheight": TILE_PX.1, "tilecount": TILES, "columns": TILES, "margin": 0, "spacing": 0,
        }],
        "layers": layers,
    });
    files.write(FILE_NAMES[0], |file| file.write_all(&to_json(&map)))?;
    files.write(TILESET, |file| {
        let pixels = tileset();
        write_png(file, pixels.size(), ColorType::Rgba, pixels.cells().as_flattened())
    })?;
    let sidecar = Sidecar { width, height, cell_m: SPACING * edge_m, ..samples.sidecar(outline) };
    Ok(Written { sidecar, importer: json!({}), tiles: None })
}

fn object(id: usize, feature: &Feature, to_px: impl Fn(DVec2) -> DVec2) -> Value {
    let line = |points: &[DVec2]| {
        let offsets = points.iter().map(|&point| ((to_px(point) - to_px(points[0])) * 100.0).round() / 100.0);
        (
            to_px(points[0]),
            json!({ "polyline": offsets.map(|at| json!({ "x": at.x, "y": at.y })).collect::<Value>() }),
        )
    };
    let (at, shape) = match &feature.geometry {
        Geometry::Point(point) => (to_px(*point), json!({ "point": true })),
        Geometry::Line(points) => line(points),
        Geometry::Area(rings) => line(&rings[0]),
    };
    let text = |key: &str| feature.properties[key].as_str();
    let mut object = json!({
        "id": id, "name": text("name").unwrap_or(""), "type": text("kind").or(text("layer")),
        "x": at.x, "y": at.y, "width": 0, "height": 0, "rotation": 0, "visible": true,
        "properties": properties(&feature.properties),
    });
    extend(&mut object, shape);
    object
}

/// An object's numbers and switches as Tiled's list of custom properties.
fn properties(object: &Value) -> Value {
    let property = |(name, value): (&String, &Value)| {
        let kind = match value {
            Value::Bool(_) => "bool",
            Value::Number(number) if number.is_f64() => "float",
            Value::Number(_) => "int",
            _ => return None,
        };
        Some(json!({ "name": name, "type": kind, "value": value }))
    };
    object.as_object().into_iter().flatten().filter_map(property).collect()
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

/// A row of hexes that tile the plane with no gap or overlap.
fn tileset() -> Raster<[u8; 4]> {
    Raster::from_fn(TILES * TILE_PX.0, TILE_PX.1, |x, y| {
        let half = DVec2::new(TILE_PX.0 as f64, TILE_PX.1 as f64) / 2.0;
        let offset = (DVec2::new((x % TILE_PX.0) as f64, y as f64) + 0.5 - half).abs();
        let inside = offset.x < half.x - (half.x - SIDE_PX as f64 / 2.0) * offset.y / half.y;
        match x / TILE_PX.0 {
            _ if !inside => Colour::CLEAR.0,
            CREEK => Colour::WATER.alpha(0.45).0,
            MARGIN => Colour::PAPER.alpha(0.5).0,
            band => Tint::LOWLAND.at(band as f32 / (BANDS - 1) as f32).0,
        }
    })
}
