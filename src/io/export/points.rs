//! Trees and boulders as points, for an engine to put its own models on.

use std::io::Write;

use serde_json::json;

use super::scene::{Anchor, Feature, Geometry};
use crate::Window;
use crate::grid::Grid;
use crate::layers::props::{Prop, Shape};

pub(super) const HEADER: &str = "kind,type,x,y,column,row,height_m,size_m,turn_deg\n";

/// Its kind and its type.
fn names(prop: &Prop) -> [&'static str; 2] {
    match prop.shape {
        Shape::Rock | Shape::Boulder => ["boulder", "rock"],
        Shape::Pine => ["tree", "conifer"],
        _ => ["tree", "broadleaf"],
    }
}

/// A tree's height, or a boulder's width.
fn size_m(prop: &Prop) -> f32 {
    if names(prop)[0] == "tree" { prop.size.y } else { 2.0 * prop.size.x }
}

/// Lines of `points.csv`. Columns and rows are those of the heightmap that is a window of a grid.
pub(super) fn lines(props: &[Prop], anchor: &Anchor, grid: &Grid, heightmap: Window) -> Vec<u8> {
    let mut lines = Vec::new();
    // A short number prints faster than a long one that is rounded in printing.
    let rounded = |number: f64| (100.0 * number).round() / 100.0;
    for prop in props {
        let ([kind, name], [x, y]) = (names(prop), anchor.locate(prop.point));
        let [column, row] =
            ((prop.point - grid.point_in(heightmap, 0, 0)) / grid.cell_m).to_array().map(rounded);
        let [height_m, size_m] = [prop.height_m, size_m(prop)].map(|metres| rounded(metres.into()));
        let turn_deg = prop.turn.to_degrees().rem_euclid(360.0) as u32;
        writeln!(lines, "{kind},{name},{x},{y},{column},{row},{height_m},{size_m},{turn_deg}")
            .expect("memory takes any bytes");
    }
    lines
}

pub(super) fn feature(prop: &Prop) -> Feature {
    let ([kind, name], to_cm) = (names(prop), |metres: f32| (100.0 * f64::from(metres)).round() / 100.0);
    let properties = json!({ "layer": kind, "type": name, "height_m": to_cm(prop.height_m), "size_m": to_cm(size_m(prop)) });
    Feature { geometry: Geometry::Point(prop.point), properties }
}
