//! Time against size, on logarithmic axes, as SVG.

use super::Bench;

const SIZE: (f64, f64) = (760.0, 470.0);
/// The plot's left, right, top and bottom.
const FRAME: [f64; 4] = [76.0, 730.0, 78.0, 412.0];

struct Series {
    name: String,
    colour: &'static str,
    /// Cells, and seconds a pass.
    points: Vec<(f64, f64)>,
}

fn series(bench: &Bench) -> Vec<Series> {
    let point = |width: f64, height: f64, passes: u32, seconds: f64| {
        (width * height, seconds / f64::from(passes.max(1)))
    };
    let ours = |seconds: fn(&super::Row) -> Option<f64>| {
        let rows = bench.rows.iter();
        rows.filter_map(|row| Some(point(row.width as f64, row.height as f64, row.passes, seconds(row)?)))
            .collect()
    };
    let mut all = Vec::new();
    if let Some(peer) = &bench.peer {
        let points = peer
            .rows
            .iter()
            .map(|row| point(row.width.into(), row.height.into(), row.passes, row.peer_seconds));
        all.push(Series { name: peer.peer.clone(), colour: "#7a7a7a", points: points.collect() });
    }
    let name = format!("Quell, CPU, {} thread{}", bench.threads, if bench.threads == 1 { "" } else { "s" });
    all.push(Series { name, colour: "#1f6fb4", points: ours(|row| Some(row.cpu.seconds)) });
    if let Some(adapter) = &bench.adapter {
        let name = format!("Quell, {}{}", if adapter.software { "not a GPU: " } else { "" }, adapter.name);
        all.push(Series { name, colour: "#d9631e", points: ours(|row| Some(row.gpu.as_ref()?.seconds)) });
    }
    for series in &mut all {
        series.points.retain(|&(cells, seconds)| cells > 0.0 && seconds > 0.0);
        series.points.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    all
}

/// The whole powers of ten that span some values.
fn decades(values: impl Iterator<Item = f64>) -> (i32, i32) {
    let span = values.map(f64::log10).map(|log| (log.floor() as i32, log.floor() as i32 + 1));
    span.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0, 1))
}

/// A power of ten with an SI prefix, such as `10 ms`.
fn with_prefix(power: i32, unit: &str) -> String {
    let prefix = ["n", "µ", "m", "", "k", "M", "G"].get((power.div_euclid(3) + 3) as usize);
    prefix.map_or(format!("1e{power} {unit}"), |prefix| {
        format!("{} {prefix}{unit}", 10i32.pow(power.rem_euclid(3) as u32))
    })
}

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    let printable: String = words.chars().filter(|letter| !letter.is_control()).collect();
    let escaped = printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{escaped}</text>\n")
}

pub(super) fn svg(bench: &Bench) -> String {
    let series = series(bench);
    let points = || series.iter().flat_map(|series| &series.points);
    let (across, up) = (decades(points().map(|point| point.0)), decades(points().map(|point| point.1)));
    let [left, right, top, bottom] = FRAME;
    let x = |log: f64| left + (right - left) * (log - f64::from(across.0)) / f64::from(across.1 - across.0);
    let y = |log: f64| bottom - (bottom - top) * (log - f64::from(up.0)) / f64::from(up.1 - up.0);
    let (width, height) = SIZE;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" \
         font-family=\"sans-serif\" font-size=\"13\" fill=\"#333\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n"
    );
    svg += &text(left, 30.0, "font-size=\"17\" font-weight=\"bold\"", "Time for one erosion pass");
    svg += &text((left + right) / 2.0, bottom + 44.0, "text-anchor=\"middle\"", "cells");
    for power in across.0..=across.1 {
        let x = x(power.into());
        svg += &format!("<path d=\"M{x:.1} {top}V{bottom}\" stroke=\"#e2e2e2\"/>\n");
        svg += &text(x, bottom + 20.0, "text-anchor=\"middle\"", &with_prefix(power, ""));
    }
    for power in up.0..=up.1 {
        let y = y(power.into());
        svg += &format!("<path d=\"M{left} {y:.1}H{right}\" stroke=\"#e2e2e2\"/>\n");
        svg += &text(left - 8.0, y + 4.0, "text-anchor=\"end\"", &with_prefix(power, "s"));
    }
    let mut legend_x = left;
    for Series { name, colour, points } in &series {
        let places: Vec<_> = points.iter().map(|point| (x(point.0.log10()), y(point.1.log10()))).collect();
        let line: String = places.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        svg += &format!(
            "<polyline points=\"{line}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2.5\"/>\n"
        );
        for (x, y) in places.into_iter().chain([(legend_x + 4.0, 54.0)]) {
            svg += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\" fill=\"{colour}\"/>\n");
        }
        svg += &text(legend_x + 14.0, 58.5, "", name);
        legend_x += 36.0 + 7.0 * name.chars().count() as f64;
    }
    svg + "</svg>\n"
}
