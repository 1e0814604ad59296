//! Vectors for GIS tools, in the coordinates of the GeoTIFF export.

use glam::DVec2;
use serde_json::{Value, json};

use super::Package;
use super::scene::{Feature, Geometry, Samples, Scene};
use crate::io::import::system_name;
use crate::io::{Output, to_json};

pub(super) fn package<'a>(scene: &dyn Scene, samples: &Samples, output: Output<'a>) -> Package<'a> {
    let anchor = scene.anchor();
    // About a millimetre, in either kind of unit.
    let precision = if anchor.to_world.matrix2.x_axis.length() < 0.01 { 1e8 } else { 1e3 };
    let locate =
        |point: DVec2| ((anchor.to_world.transform_point2(point) * precision).round() / precision).to_array();
    let feature = |Feature { geometry, properties }| {
        let (kind, coordinates) = match geometry {
            Geometry::Point(point) => ("Point", json!(locate(point))),
            Geometry::Line(points) => {
                ("LineString", json!(points.into_iter().map(locate).collect::<Vec<_>>()))
            }
            Geometry::Outline(corners) => {
                ("Polygon", json!([ring(corners.into_iter().map(locate).collect())]))
            }
        };
        json!({ "type": "Feature", "properties": properties, "geometry": { "type": kind, "coordinates": coordinates } })
    };

    let name = scene.identity().0;
    let mut collection = json!({ "type": "FeatureCollection", "name": name });
    // The standard knows only longitude and latitude. GDAL and QGIS honour this older member.
    if let Some(system) = system_name(anchor.crs.as_ref()) {
        collection["crs"] = json!({ "type": "name", "properties": { "name": system } });
    }
    collection["features"] = scene.features().into_iter().map(feature).collect::<Value>();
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
