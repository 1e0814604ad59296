//! Sums of sine waves over the map.
//!
//! `sin(a + b)` splits into a part for the column and a part for the row, so a wave costs two
//! multiplications a cell: a small share of what gradient noise costs.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::DVec2;
use multiversion::multiversion;
use rand::RngExt;

use super::Sketch;

/// The turn from each wave to the next. The golden angle keeps any two from lining up.
const TURN: f64 = PI * 0.381_966;

/// A smooth field, mostly within ±1, that turns with the route.
pub struct Waves(Vec<Wave>);

struct Wave {
    /// The sine and cosine of the phase at each column of the first row, times the amplitude.
    sines: Vec<f32>,
    cosines: Vec<f32>,
    phase_a_row: f64,
}

impl Waves {
    /// `count` waves, with lengths in route units that fall from `longest` to `shortest`.
    pub fn new(sketch: &Sketch, purpose: &str, count: u32, [longest, shortest]: [f64; 2]) -> Self {
        let mut stream = sketch.plan.stream(purpose);
        let route = sketch.route;
        let first_angle = stream.random_range(0.0..TAU);
        let length = |n: u32| longest * libm::pow(shortest / longest, f64::from(n) / f64::from(count - 1));
        // Amplitudes go with lengths, so that each wave adds as much slope as the next.
        let norm = (0..count).map(|n| length(n) * length(n)).sum::<f64>().sqrt() * 1.4;
        let wave = |n: u32| {
            let angle = first_angle + f64::from(n) * TURN + stream.random_range(-0.2..0.2);
            let (gradient, phase) =
                (DVec2::from_angle(angle) * TAU / length(n), stream.random_range(0.0..TAU));
            let phase_at = |x, y| phase + gradient.dot(route.at_cell(x, y));
            let step = DVec2::from_angle(phase_at(1, 0) - phase_at(0, 0));
            let first = DVec2::from_angle(phase_at(0, 0)) * length(n) / norm;
            let turns = std::iter::successors(Some(first), |&turn| Some(step.rotate(turn)));
            let (sines, cosines) = turns.take(route.cells).map(|turn| (turn.y as f32, turn.x as f32)).unzip();
            Wave { sines, cosines, phase_a_row: phase_at(0, 1) - phase_at(0, 0) }
        };
        Self((0..count).map(wave).collect())
    }

    /// The field along part of a row.
    pub fn row(&self, y: usize, columns: Range<usize>) -> Vec<f32> {
        sum(&self.0, y, columns)
    }
}

#[multiversion(targets = "simd")]
fn sum(waves: &[Wave], y: usize, columns: Range<usize>) -> Vec<f32> {
    let mut row = vec![0.0; columns.len()];
    for Wave { sines, cosines, phase_a_row } in waves {
        let turn = DVec2::from_angle(phase_a_row * y as f64).as_vec2();
        let parts = sines[columns.clone()].iter().zip(&cosines[columns.clone()]);
        for (value, (sine, cosine)) in row.iter_mut().zip(parts) {
            *value += sine * turn.x + cosine * turn.y;
        }
    }
    row
}
