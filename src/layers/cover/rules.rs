//! The table of rules that says what covers the ground.

use super::Layer;
use crate::settings;

/// What the rules know of a point. Unless it has a unit, a factor lies between −1 and 1, or about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Factor {
    /// Always 1.
    One,
    /// The height, in metres.
    Height,
    /// The rise in a metre.
    Slope,
    /// How much the ground faces south, toward the sun.
    Sun,
    /// How much of the ground is loose, from 0.
    Sediment,
    /// How much harder than usual the rock is.
    Hardness,
    /// How much more water than usual drains past.
    Wetness,
    /// How concave the ground is.
    Hollow,
    /// How much of the ground waves or floods keep bare, from 0.
    Strand,
    /// The shade of the bed of rock that crops out.
    Bed,
    /// Noise, mostly in broad patches.
    Mottle,
    /// Noise, mostly in small patches.
    Patches,
    /// Other such noise.
    Specks,
}

impl Factor {
    /// Every factor.
    pub const ALL: [Self; 13] = {
        use Factor::*;
        [One, Height, Slope, Sun, Sediment, Hardness, Wetness, Hollow, Strand, Bed, Mottle, Patches, Specks]
    };
}

/// A share from 0 to 1: ½ plus the sum of some factors, each with a weight, and clamped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition(pub Vec<(Factor, f32)>);

/// A layer is laid over the earlier ones, as far as the product of its conditions says.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// What it lays.
    pub layer: Layer,
    /// Where. There are at most three.
    pub conditions: Vec<Condition>,
}

/// Holds where a sum is over a threshold, and goes from 0 to 1 over some width of it.
fn over(threshold: f32, width: f32, terms: &[(Factor, f32)]) -> Condition {
    let terms = terms.iter().copied().chain([(Factor::One, -threshold)]);
    Condition(terms.map(|(factor, weight)| (factor, weight / width)).collect())
}

fn under(threshold: f32, width: f32, terms: &[(Factor, f32)]) -> Condition {
    over(threshold, -width, terms)
}

/// The rules, in the order in which they are laid over bare soil.
pub fn table(knobs: &settings::Cover) -> Vec<Rule> {
    use Factor::*;
    let [snowline, treeline, forest, moisture, cliff] =
        [knobs.snowline_m, knobs.treeline_m, knobs.forest, knobs.moisture, knobs.rock_slope]
            .map(|it| it as f32);
    // A knob at 0 leaves none of its layer, however the noise falls.
    let unless_off = |knob: f32| if knob > 0.0 { 0.0 } else { 100.0 };
    let open = 0.5 - forest;
    let off_strand = || under(0.3, 0.4, &[(Strand, 1.0), (Specks, 0.15)]);
    let rule = |layer, conditions: &[Condition]| Rule { layer, conditions: conditions.into() };
    vec![
        rule(
            Layer::Grass,
            &[over(
                0.62 - 2.4 * moisture + unless_off(moisture),
                0.55,
                &[(Wetness, 0.3), (Mottle, 0.7), (Specks, 0.3), (Sun, -0.15), (Slope, -0.55 / cliff)],
            )],
        ),
        rule(
            Layer::Scree,
            &[over(
                treeline + 650.0,
                260.0,
                &[
                    (Height, 1.0),
                    (Slope, 350.0),
                    (Mottle, 500.0),
                    (Patches, 130.0),
                    (Sun, -120.0),
                    (Wetness, 120.0),
                ],
            )],
        ),
        rule(
            Layer::Wetland,
            &[
                over(
                    2.6 - 2.9 * moisture,
                    0.25,
                    &[(Wetness, 0.7), (Mottle, -0.8), (Patches, 0.2), (Slope, -12.0)],
                ),
                under(treeline + 300.0, 100.0, &[(Height, 1.0)]),
            ],
        ),
        rule(
            Layer::Scree,
            &[
                over(0.62, 0.3, &[(Sediment, 1.0), (Wetness, 0.15), (Patches, 0.2)]),
                over(0.5 * cliff.min(1.0), 0.14, &[(Slope, 1.0), (Specks, 0.08)]),
            ],
        ),
        rule(
            Layer::Forest,
            &[
                over(
                    open + 7.0 * open * open * open - 0.08 + unless_off(forest),
                    0.1,
                    &[
                        (Wetness, 0.36),
                        (Mottle, 1.3),
                        (Patches, 0.12),
                        (Sun, -0.25),
                        (Hollow, 0.08),
                        (Sediment, -0.25),
                    ],
                ),
                under(
                    treeline,
                    50.0,
                    &[(Height, 1.0), (Mottle, -130.0), (Specks, 110.0), (Sun, -50.0), (Wetness, 60.0)],
                ),
                off_strand(),
            ],
        ),
        rule(
            Layer::Sand,
            &[
                over(
                    0.45 + 4.0 * moisture,
                    0.7,
                    &[(Sediment, 1.0), (Wetness, 0.5), (Mottle, 0.4), (Specks, 0.15)],
                ),
                under(0.14, 0.12, &[(Slope, 1.0)]),
            ],
        ),
        rule(Layer::Scree, &[over(0.5, 0.45, &[(Strand, 1.0), (Specks, 0.2)])]),
        rule(
            Layer::Sand,
            &[
                over(0.5, 0.45, &[(Strand, 1.0), (Specks, 0.2)]),
                under(0.3, 0.2, &[(Slope, 1.0), (Patches, 0.1)]),
            ],
        ),
        rule(
            Layer::Wetland,
            &[
                over(0.4, 0.45, &[(Strand, 1.0), (Specks, 0.2)]),
                over(0.88 - moisture, 0.1, &[(Mottle, 0.1), (Slope, -0.5)]),
            ],
        ),
        rule(
            Layer::Rock,
            &[over(
                1.0,
                0.2,
                &[
                    (Slope, 1.0 / cliff),
                    (Hardness, 0.16),
                    (Hollow, -0.3),
                    (Sediment, -0.35),
                    (Patches, 0.16),
                    (Mottle, -0.12),
                ],
            )],
        ),
        rule(
            Layer::Snow,
            &[
                over(
                    snowline,
                    50.0,
                    &[
                        (Height, 1.0),
                        (Hollow, 220.0),
                        (Wetness, 100.0),
                        (Sun, -230.0),
                        (Mottle, 320.0),
                        (Specks, 50.0),
                    ],
                ),
                under(1.05, 0.16, &[(Slope, 1.0), (Hollow, -0.45), (Patches, 0.1)]),
            ],
        ),
    ]
}

/// How far each layer's colour lies from its first tone toward its second.
pub fn tones(knobs: &settings::Cover) -> [Condition; Layer::ALL.len()] {
    use Factor::*;
    let treeline = knobs.treeline_m as f32;
    Layer::ALL.map(|layer| match layer {
        Layer::Rock => {
            over(0.0, 1.5, &[(Bed, 1.0), (Hardness, 0.3), (Hollow, -0.35), (Specks, 0.2), (Mottle, 0.2)])
        }
        Layer::Scree => over(0.0, 1.6, &[(Wetness, 0.6), (Bed, 0.3), (Patches, 0.4)]),
        Layer::Soil => {
            over(0.0, 1.7, &[(Bed, 0.6), (Mottle, 0.8), (Slope, -0.6), (Specks, 0.3), (Wetness, -0.3)])
        }
        Layer::Grass => over(
            0.25 + knobs.moisture as f32 - 0.5 + treeline.min(1500.0) / 2500.0 - 0.6,
            1.5,
            &[
                (Wetness, -0.4),
                (Mottle, -0.9),
                (Patches, 0.35),
                (Sun, 0.3),
                (Hollow, -0.25),
                (Height, 1.0 / 2500.0),
            ],
        ),
        Layer::Forest => over(0.0, 1.4, &[(Specks, 0.7), (Mottle, -0.3), (Sun, 0.2), (Wetness, 0.2)]),
        Layer::Sand => over(0.0, 1.6, &[(Mottle, 0.4), (Patches, 0.4), (Wetness, -0.25)]),
        Layer::Snow => over(0.0, 1.6, &[(Hollow, 0.5), (Specks, 0.4)]),
        Layer::Wetland => over(0.0, 1.1, &[(Specks, 0.8), (Mottle, 0.4)]),
    })
}
