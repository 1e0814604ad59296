//! Natural palettes, and the colour scales of data views.

use egui::Color32;
use glam::Vec3;

use super::uniform::uniform;

uniform! {
    /// Colours by height and slope, in linear light. Heights are shares of the relief.
    #[derive(Debug, PartialEq)]
    Palette {
        lowland: Vec3,
        /// How readily woods are painted on the ground, from 0 to 1.
        woods: f32,
        upland: Vec3,
        tree_line: f32,
        summit: Vec3,
        snow_line: f32,
        rock: Vec3,
        /// How strongly rock is banded.
        strata: f32,
        forest: Vec3,
        /// The slope at which rock shows.
        cliff_slope: f32,
    }
}

const NEVER: f32 = 9.0;

impl Palette {
    pub const PRAIRIE: Self = Self {
        lowland: Vec3::new(0.090, 0.165, 0.042),
        woods: 0.6,
        upland: Vec3::new(0.165, 0.205, 0.055),
        tree_line: NEVER,
        summit: Vec3::new(0.290, 0.250, 0.095),
        snow_line: NEVER,
        rock: Vec3::new(0.26, 0.22, 0.17),
        strata: 0.2,
        forest: Vec3::new(0.036, 0.080, 0.024),
        cliff_slope: 0.7,
    };

    pub const DESERT: Self = Self {
        lowland: Vec3::new(0.30, 0.24, 0.13),
        woods: 0.12,
        upland: Vec3::new(0.40, 0.27, 0.15),
        summit: Vec3::new(0.30, 0.26, 0.12),
        rock: Vec3::new(0.42, 0.29, 0.19),
        strata: 1.0,
        forest: Vec3::new(0.10, 0.12, 0.05),
        cliff_slope: 0.28,
        ..Self::PRAIRIE
    };

    pub const MOOR: Self = Self {
        lowland: Vec3::new(0.085, 0.155, 0.040),
        woods: 0.45,
        upland: Vec3::new(0.185, 0.165, 0.058),
        tree_line: 0.38,
        summit: Vec3::new(0.175, 0.115, 0.090),
        rock: Vec3::new(0.20, 0.19, 0.18),
        strata: 0.0,
        forest: Vec3::new(0.025, 0.062, 0.028),
        cliff_slope: 0.62,
        ..Self::PRAIRIE
    };

    pub const ALPINE: Self = Self {
        woods: 0.72,
        tree_line: 0.27,
        upland: Vec3::new(0.150, 0.180, 0.060),
        summit: Vec3::new(0.200, 0.180, 0.140),
        snow_line: 0.42,
        rock: Vec3::new(0.19, 0.175, 0.165),
        cliff_slope: 1.15,
        ..Self::MOOR
    };

    pub const TROPICAL: Self = Self {
        lowland: Vec3::new(0.130, 0.220, 0.045),
        woods: 0.66,
        upland: Vec3::new(0.110, 0.190, 0.040),
        tree_line: 0.75,
        summit: Vec3::new(0.190, 0.190, 0.075),
        rock: Vec3::new(0.17, 0.13, 0.10),
        forest: Vec3::new(0.028, 0.090, 0.026),
        cliff_slope: 1.15,
        ..Self::PRAIRIE
    };

    pub const PASTURE: Self = Self {
        lowland: Vec3::new(0.105, 0.200, 0.042),
        upland: Vec3::new(0.165, 0.235, 0.055),
        rock: Self::MOOR.rock,
        ..Self::PRAIRIE
    };

    /// For ground that is seen from close by, and is bare above a slope.
    pub fn rocky_from(self, slope: f32) -> Self {
        Self { cliff_slope: 1.2 * slope, ..self.close_up() }
    }

    /// For a small piece of land, whose trees are props and whose top is no mountain's.
    pub fn close_up(self) -> Self {
        Self {
            woods: 0.0,
            tree_line: NEVER,
            snow_line: NEVER,
            summit: self.summit.lerp(self.upland, 0.4),
            ..self
        }
    }

    /// Each palette with its name.
    pub const ALL: [(&str, Self); 5] = [
        ("Prairie", Self::PRAIRIE),
        ("Desert", Self::DESERT),
        ("Moor", Self::MOOR),
        ("Alpine", Self::ALPINE),
        ("Tropical", Self::TROPICAL),
    ];
}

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
