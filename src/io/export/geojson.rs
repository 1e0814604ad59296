//! Vectors for GIS tools, in the coordinates of the GeoTIFF export.

use glam::DVec2;
use serde::Serialize;
use serde_json::{Value, json};

use super::Package;
use super::scene::{Feature, Geometry, Samples, Scene};
use crate::io::{Crs, Output, to_json};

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
    Polygon([Vec<[f64; 2]>; 1]),
}

pub(super) fn package<'a>(scene: &dyn Scene, samples: &Samples, output: Output<'a>) -> Package<'a> {
    let anchor = scene.anchor();
    // About a millimetre, in either kind of unit.
    let precision = if anchor.to_world.matrix2.x_axis.length() < 0.01 { 1e8 } else { 1e3 };
    let locate =
        |point: DVec2| ((anchor.to_world.transform_point2(point) * precision).round() / precision).to_array();
    let feature = |Feature { geometry, properties }| {
        let geometry = match geometry {
            Geometry::Point(point) => Shape::Point(locate(point)),
            Geometry::Line(points) => Shape::LineString(points.into_iter().map(locate).collect()),
            Geometry::Outline(corners) => Shape::Polygon([ring(corners.into_iter().map(locate).collect())]),
        };
        Object::Feature { properties, geometry }
    };

    let name = scene.identity().0;
    let crs = anchor
        .crs
        .clone()
        .unwrap_or_else(Crs::local)
        .name_for_gdal()
        .map(|system| json!({ "type": "name", "properties": { "name": system } }));
    let collection = Object::FeatureCollection {
        name,
        crs,
        features: scene.features().into_iter().map(feature).collect(),
    };
    let output = output.bytes(&format!("{name}.geojson"), to_json(&collection));
    Package { output, sidecar: samples.sidecar(None), importer: json!({}) }
}

/// A convex outline, anticlockwise and closed.
fn ring(mut corners: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    let [a, b, c] = [0, 1, 2].map(|index| DVec2::from(corners[index]));
    if (b - a).perp_dot(c - b) < 0.0 {
        corners.reverse();
    }
    corners.push(corners[0]);
    corners
}
