//! The colour scales of data views.

use egui::Color32;

/// Colours that a scale is sampled at, for the shaders and the legend alike.
pub const RAMP_STOPS: usize = 32;

/// A colour for each value in a range.
#[derive(Clone, Debug, PartialEq)]
pub struct Scale {
    pub stops: [Color32; RAMP_STOPS],
    pub range: [f32; 2],
}

impl Scale {
    /// A reversed `part` runs the gradient backwards.
    pub fn new(gradient: colorous::Gradient, part: [f32; 2], range: [f32; 2]) -> Self {
        Self::sampled(range, |share| {
            let colour = gradient.eval_continuous(egui::lerp(part[0]..=part[1], share).into());
            Color32::from_rgb(colour.r, colour.g, colour.b)
        })
    }

    /// An atlas's tints, from green lowland to pale tops.
    pub fn land(range: [f32; 2]) -> Self {
        const TINTS: [[u8; 3]; 5] =
            [[62, 116, 84], [116, 156, 92], [192, 190, 118], [190, 148, 100], [238, 228, 214]];
        let tints = TINTS.map(|[r, g, b]| Color32::from_rgb(r, g, b));
        Self::sampled(range, |share| blended(&tints, share))
    }

    fn sampled([low, high]: [f32; 2], colour: impl Fn(f32) -> Color32) -> Self {
        let stops = std::array::from_fn(|stop| colour(stop as f32 / (RAMP_STOPS - 1) as f32));
        Self { stops, range: [low, high.max(low + 1e-4 * low.abs().max(0.01))] }
    }

    pub fn colour(&self, value: f32) -> Color32 {
        blended(&self.stops, egui::remap_clamp(value, self.range[0]..=self.range[1], 0.0..=1.0))
    }
}

/// The end of a scale that a few outliers do not stretch: the 98th percentile. NaN is passed over.
pub fn nearly_largest(values: impl Iterator<Item = f64>) -> f32 {
    let mut values: Vec<_> = values.filter(|value| !value.is_nan()).chain([0.0]).collect();
    let rank = values.len() * 49 / 50;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1 as f32
}

fn blended(stops: &[Color32], share: f32) -> Color32 {
    let at = share * (stops.len() - 1) as f32;
    let stop = (at as usize).min(stops.len() - 2);
    stops[stop].lerp_to_gamma(stops[stop + 1], at - stop as f32)
}
