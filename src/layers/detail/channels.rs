//! The channels that a board's creeks run in.
//!
//! A creek goes from tile to tile, so the heightmap under it rises and falls a little. Its bed may
//! only fall. The bed takes up what it can by running between 2 and 5 m deep, and the banks are graded
//! to make up the rest.

use std::collections::HashMap;

use glam::{DVec2, FloatExt};

use crate::ground::{Ground, nearest_share};
use crate::layers::nearby::Nearby;
use crate::layers::{CreekLine, creek_lines, creek_width_m};
use crate::random;

/// The least and greatest depth of a bed below its banks, a little inside 2 to 5 m.
const DEPTH_M: (f64, f64) = (2.1, 4.9);

/// The depth of the water.
const WATER_M: f64 = 0.4;

/// The greatest width of a bank, from the water to its top, in edge lengths. It wanders down to a
/// third of this, or the creek would look dug.
const BANK: f64 = 0.36;

/// The width over which the ground beyond is graded to the top of the bank, in edge lengths.
const APRON: f64 = 0.55;

/// A point on a creek's line.
#[derive(Clone, Copy, Debug)]
struct Station {
    point: DVec2,
    half_width_m: f64,
    bed_m: f64,
    bank_m: f64,
}

/// Every channel of a board.
#[derive(Clone, Debug)]
pub struct Channels {
    bank_key: u32,
    edge_m: f64,
    pieces: Nearby<[Station; 2]>,
}

/// A channel as seen from a point near it.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    /// How far the point lies from the water; negative in it.
    pub outside_m: f64,
    bed_m: f64,
    bank_m: f64,
    bank_width_m: f64,
    apron_width_m: f64,
}

impl Channels {
    pub fn new(seed: u64, ground: &Ground) -> Self {
        let edge_m = ground.edge_m();
        let mut creeks: Vec<Vec<Station>> = Vec::new();
        let mut beds_m: HashMap<[u64; 2], f64> = HashMap::new();
        let bits = |point: &DVec2| point.to_array().map(f64::to_bits);
        for line in &creek_lines(ground) {
            let joined_bed_m = line.points.last().and_then(|mouth| beds_m.get(&bits(mouth)).copied());
            let stations = stations(ground, line, joined_bed_m);
            for station in &stations {
                beds_m.entry(bits(&station.point)).or_insert(station.bed_m);
            }
            creeks.push(stations);
        }
        let pieces = creeks.iter().flat_map(|stations| stations.array_windows()).map(|&[from, to]| {
            let reach_m = from.half_width_m.max(to.half_width_m) + (BANK + APRON) * edge_m;
            ([from.point, to.point], reach_m, [from, to])
        });
        Self { bank_key: random::key(seed, "creek banks"), edge_m, pieces: Nearby::new(ground, pieces) }
    }

    /// The channel at a point that it or its apron reaches. Pieces are blended, the nearest by far the
    /// most, so that no step shows inside a bend or between two creeks.
    pub fn near(&self, point: DVec2) -> Option<Section> {
        let reach_m = (BANK + APRON) * self.edge_m;
        let (mut least_m, mut weights, mut levels_m) = (f64::INFINITY, 0.0, DVec2::ZERO);
        for [from, to] in self.pieces.at(point) {
            let share = nearest_share(point, [from.point, to.point]);
            let mix = |from: f64, to: f64| from.lerp_monotonic(to, share);
            let distance_m = point.distance(from.point + (to.point - from.point) * share);
            let outside_m = distance_m - mix(from.half_width_m, to.half_width_m);
            let nearness = (reach_m - outside_m).max(0.0) / (distance_m * distance_m + 1.0);
            let weight = nearness * nearness * nearness;
            least_m = least_m.min(outside_m);
            weights += weight;
            levels_m += weight * DVec2::new(mix(from.bed_m, to.bed_m), mix(from.bank_m, to.bank_m));
        }
        (weights > 0.0).then(|| {
            let [bed_m, bank_m] = (levels_m / weights).to_array();
            let noise = |across: f64| {
                let at = point / (across * self.edge_m);
                random::noise(self.bank_key, at.x, at.y)
            };
            let wander = (1.0 + noise(1.1) + 0.5 * noise(0.3)).smoothstep(0.0, 2.0);
            let bank_width_m = BANK * self.edge_m * (1.0 + 2.0 * wander) / 3.0;
            Section { outside_m: least_m, bed_m, bank_m, bank_width_m, apron_width_m: APRON * self.edge_m }
        })
    }
}

impl Section {
    /// A height, graded toward the top of the bank.
    pub fn with_banks(self, height_m: f64) -> f64 {
        let beyond = (self.outside_m - self.bank_width_m).smoothstep(0.0, self.apron_width_m);
        self.bank_m.lerp_monotonic(height_m, beyond)
    }

    /// A height, with the channel cut into it. The banks take `share` of their width, and end within `room_m` of the point.
    pub fn with_bed(self, height_m: f64, share: f64, room_m: f64) -> f64 {
        let width_m = (share * self.bank_width_m).min(self.outside_m.max(f64::EPSILON) + room_m);
        self.bed_m.lerp_monotonic(height_m, self.outside_m.smoothstep(0.0, width_m))
    }

    /// The water's surface, between the banks.
    pub fn water_m(self) -> Option<f64> {
        (self.outside_m < self.bank_width_m).then_some(self.bed_m + WATER_M)
    }
}

/// A creek's stations, with a bed that never rises, and ends level with that of the creek it joins.
fn stations(ground: &Ground, line: &CreekLine, joined_bed_m: Option<f64>) -> Vec<Station> {
    let (least_m, most_m) = DEPTH_M;
    let heights_m: Vec<f64> = line.points.iter().map(|&point| ground.height_m(point)).collect();
    // Staying above these leaves every later station no deeper than it may be.
    let mut floors_m = heights_m.clone();
    let mut floor_m = f64::NEG_INFINITY;
    for level_m in floors_m.iter_mut().rev() {
        floor_m = floor_m.max(*level_m - most_m);
        *level_m = floor_m;
    }
    let mut bed_m = f64::INFINITY;
    let station = |at: usize| {
        let (height_m, area_ha) = (heights_m[at], line.areas_ha[at]);
        let depth_m = (least_m + 0.1 * area_ha.sqrt()).min(most_m);
        bed_m = bed_m.min((height_m - depth_m).max(floors_m[at])).min(height_m - least_m);
        if let Some(joined_m) = joined_bed_m {
            bed_m = if at + 2 >= heights_m.len() { joined_m } else { bed_m.max(joined_m) };
        }
        Station {
            point: line.points[at],
            half_width_m: 0.5 * creek_width_m(area_ha, ground.edge_m()),
            bed_m,
            bank_m: height_m.clamp(bed_m + least_m, bed_m + most_m),
        }
    };
    (0..heights_m.len()).map(station).collect()
}
