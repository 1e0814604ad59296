//! A project's [features](crate::erosion::sketch) as GeoJSON, in the coordinates of its GeoTIFFs.

use std::path::Path;

use glam::DVec2;
use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3;

use super::{Crs, MAX_TYPED_BYTES, Project, in_file, read_text, to_json};
use crate::erosion::sketch::{Feature, Landform, MOST_FEATURES};
use crate::error::{Error, Result, refuse, suggestion};

/// The name of the file in a project's folder.
pub(super) const FILE_NAME: &str = "features.geojson";

/// XXH3 of the features' kinds and numbers, so that it does not depend on how their file is laid out.
pub(super) fn checksum(features: &[Feature]) -> String {
    let mut hasher = Xxh3::new();
    for feature in features {
        hasher.update(feature.kind.name().as_bytes());
        let points = feature.rounded_points().flat_map(|point| point.to_array());
        let numbers = [feature.points.len() as f64, feature.width_m]
            .into_iter()
            .chain(points)
            .chain(feature.heights_m.clone());
        numbers.for_each(|number| hasher.update(&number.to_le_bytes()));
    }
    format!("{:016x}", hasher.digest())
}

impl Project {
    /// The text of its features.
    pub(super) fn features_json(&self) -> Vec<u8> {
        let (place, cell_m) = (self.place_or_local(), self.request.settings.region.cell_m);
        let entry = |feature: &Feature| {
            let mut points =
                Vec::from_iter(feature.rounded_points().map(|point| place.locate(point / cell_m)));
            let geometry = if feature.kind.is_area() {
                points.push(points[0]);
                json!({ "type": "Polygon", "coordinates": [points] })
            } else if let [point] = points[..] {
                json!({ "type": "Point", "coordinates": point })
            } else {
                json!({ "type": "LineString", "coordinates": points })
            };
            let height_m = if feature.heights_m.len() > 1 {
                json!(feature.heights_m)
            } else {
                json!(feature.heights_m.first())
            };
            let properties =
                json!({ "kind": feature.kind.name(), "height_m": height_m, "width_m": feature.width_m });
            json!({ "type": "Feature", "properties": properties, "geometry": geometry })
        };
        let mut collection = json!({ "type": "FeatureCollection" });
        if let Some(system) = place.crs.clone().unwrap_or_else(Crs::local).name_for_gdal() {
            collection["crs"] = json!({ "type": "name", "properties": { "name": system } });
        }
        collection["features"] = self.request.inputs.features.iter().map(entry).collect();
        to_json(&collection)
    }

    /// Reads features that lie on this project's ground.
    pub fn read_features(&self, path: &Path) -> Result<Vec<Feature>> {
        let text = read_text(path, MAX_TYPED_BYTES)?;
        in_file(path, || {
            let file: Value = serde_json::from_str(&text)
                .map_err(|cause| Error::Input(format!("it is not GeoJSON: {cause}")))?;
            let entries = match (file["type"].as_str(), file["features"].as_array()) {
                (Some("Feature"), _) => std::slice::from_ref(&file),
                (_, Some(entries)) if entries.len() <= MOST_FEATURES => entries,
                (_, Some(entries)) => {
                    refuse!("it has {} features, but {MOST_FEATURES} is the most", entries.len())
                }
                _ => refuse!("it is neither a GeoJSON Feature nor a FeatureCollection"),
            };
            let numbered = |(number, entry)| {
                self.features_of(entry).map_err(|cause| Error::Input(format!("feature {number}: {cause}")))
            };
            Ok((1..).zip(entries).map(numbered).collect::<Result<Vec<_>>>()?.concat())
        })
    }

    /// Refuses features of which none lies on the region, as their coordinates must then be of another system.
    pub fn check_features(&self, features: &[Feature]) -> Result<()> {
        let ((width, height), place) = (self.size(), self.place_or_local());
        let (cells, cell_m) = (DVec2::new(width as f64, height as f64), self.request.settings.region.cell_m);
        let points = || features.iter().flat_map(|feature| &feature.points).map(|&point| point / cell_m);
        let (low, high) =
            points().fold((DVec2::MAX, DVec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let is_a_speck = points().count() > 1 && (high - low).max_element() < 0.5;
        if !features.is_empty() && (low.cmpgt(cells).any() || high.min_element() < 0.0 || is_a_speck) {
            let ([west, north], [east, south]) = (place.corner, place.locate(cells));
            refuse!(
                "the features are not in the region's coordinates, which run from {west}, {south} to {east}, {north}"
            );
        }
        Ok(())
    }

    /// One for each part of an entry's geometry.
    fn features_of(&self, entry: &Value) -> Result<Vec<Feature>> {
        let properties =
            || entry["properties"].as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let property = |names: &[&str]| {
            properties()
                .find(|(key, _)| names.contains(&key.trim().to_lowercase().as_str()))
                .map(|(_, value)| value)
        };
        let (name, names) = (
            property(&["kind"]).and_then(Value::as_str).unwrap_or_default().trim(),
            Landform::ALL.map(Landform::name),
        );
        let Some(kind) = Landform::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name)) else {
            refuse!(
                "its kind is {name:?}, but must be one of {}{}",
                names.join(", "),
                suggestion(name, names)
            );
        };
        if let Some((key, _)) =
            properties().find(|(key, _)| ["height", "level", "width"].contains(&key.to_lowercase().as_str()))
        {
            refuse!("{key} has no unit: name it {}_m", key.to_lowercase());
        }
        // A GIS's attribute table may hold a number as text.
        let number = |value: &Value| match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) => Ok(number),
            None => refuse!("{value} is not a number"),
        };
        let numbers = |value: &Value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .map(number)
                .collect::<Result<Vec<_>>>()
        };
        let heights_m = property(&["height_m", "level_m"]).map(numbers).transpose()?;
        let width_m = property(&["width_m"]).map(number).transpose()?.unwrap_or_default();

        let (place, cell_m) = (self.place_or_local(), self.request.settings.region.cell_m);
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let (shape, coordinates) =
            (entry["geometry"]["type"].as_str().unwrap_or_default(), &entry["geometry"]["coordinates"]);
        let parts = if shape.starts_with("Multi") { list(coordinates) } else { vec![coordinates.clone()] };
        let feature = |part: &Value| {
            let positions = match shape.trim_start_matches("Multi") {
                "Point" => vec![part.clone()],
                "LineString" => list(part),
                "Polygon" if part[1].is_null() => list(&part[0]),
                "Polygon" => refuse!("a {name} cannot have a hole: draw a peak or a plateau there"),
                _ => refuse!("its geometry must be a point, a line or a polygon"),
            };
            let mut positions = positions.iter().map(numbers).collect::<Result<Vec<_>>>()?;
            if positions.iter().any(|position| position.len() < 2) {
                refuse!("each of its positions needs two numbers");
            }
            positions.truncate(
                positions.len()
                    - usize::from(
                        kind.is_area() && positions.len() > 3 && positions.first() == positions.last(),
                    ),
            );
            let metres = |at: &Vec<f64>| {
                DVec2::new(
                    (at[0] - place.corner[0]) / place.step[0],
                    (place.corner[1] - at[1]) / place.step[1],
                ) * cell_m
            };
            // A GIS gives a third coordinate of 0 to what has none.
            let thirds = Option::<Vec<f64>>::from_iter(positions.iter().map(|at| at.get(2).copied()))
                .filter(|all| all.iter().any(|&it| it != 0.0));
            let mut feature = Feature {
                kind,
                points: positions.iter().map(metres).collect(),
                heights_m: heights_m.clone().or(thirds).unwrap_or_default(),
                width_m,
            };
            feature.points = feature.rounded_points().collect();
            feature.check().map(|()| feature)
        };
        parts.iter().map(feature).collect()
    }
}
