//! Vectors for GIS tools, in the coordinates of the GeoTIFF export.

use std::io::Write;

use glam::DVec2;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::Written;
use super::samples::Samples;
use super::scene::{Anchor, Feature, Geometry, Outline, Scene};
use crate::Result;
use crate::io::output::Files;
use crate::io::{Crs, to_json};

#[derive(Serialize)]
#[serde(tag = "type")]
enum Object {
    FeatureCollection {
        name: &'static str,
        /// The standard knows only longitude and latitude. GDAL and QGIS honour this older member.
        #[serde(skip_serializing_if = "Option::is_none")]
        crs: Option<Value>,
        features: Vec<Object>,
    },
    Feature {
        properties: Value,
        geometry: Shape,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", content = "coordinates")]
enum Shape {
    Point([f64; 2]),
    LineString(Vec<[f64; 2]>),
    Polygon(Vec<Vec<[f64; 2]>>),
}

pub(super) fn write(
    outline: &Outline,
    scene: &dyn Scene,
    samples: &Samples,
    (files, name): (&Files, &str),
) -> Result<Written> {
    let collection = collection(outline.subject, &outline.anchor, scene.features(samples)?);
    files.write(name, |file| file.write_all(&collection))?;
    Ok(Written { sidecar: samples.sidecar(outline), importer: json!({}), tiles: None })
}

/// The text of a file of features.
pub(super) fn collection(name: &'static str, anchor: &Anchor, features: Vec<Feature>) -> Vec<u8> {
    let located = |points: Vec<DVec2>| Vec::from_iter(points.into_iter().map(|point| anchor.locate(point)));
    let feature = |Feature { geometry, properties }| {
        let geometry = match geometry {
            Geometry::Point(point) => Shape::Point(anchor.locate(point)),
            Geometry::Line(points) => Shape::LineString(located(points)),
            Geometry::Area(rings) => Shape::Polygon(
                rings
                    .into_iter()
                    .enumerate()
                    .map(|(number, corners)| ring(located(corners), number > 0))
                    .collect(),
            ),
        };
        Object::Feature { properties, geometry }
    };
    let system = anchor.crs.clone().unwrap_or_else(Crs::local).name_for_gdal();
    let crs = system.map(|system| json!({ "type": "name", "properties": { "name": system } }));
    to_json(&Object::FeatureCollection { name, crs, features: features.into_iter().map(feature).collect() })
}

/// A closed ring: anticlockwise, or clockwise round a hole.
fn ring(mut corners: Vec<[f64; 2]>, is_hole: bool) -> Vec<[f64; 2]> {
    let from_first = corners.iter().map(|&corner| DVec2::from(corner) - DVec2::from(corners[0]));
    if (from_first.tuple_windows().map(|(a, b)| a.perp_dot(b)).sum::<f64>() < 0.0) != is_hole {
        corners.reverse();
    }
    corners.push(corners[0]);
    corners
}
