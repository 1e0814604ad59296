//! The library's table of ground cover, in the form that the shaders read. They apply it wherever there is no tile.

use glam::Vec4;
use quell::layers::cover::{Condition, Cover, Factor, Layer};

use super::uniform::uniform;

pub const LAYERS: usize = Layer::ALL.len();
pub const MOST_RULES: usize = 12;
pub const CONDITIONS_A_RULE: usize = 3;

/// A condition's weights, four factors to a vector.
const VECTORS: usize = Factor::ALL.len().div_ceil(4);

uniform! {
    #[derive(Debug, PartialEq)]
    CoverTable {
        /// The conditions of each rule.
        conditions: [Vec4; MOST_RULES * CONDITIONS_A_RULE * VECTORS],
        /// Each rule's layer, and how many conditions it has.
        rules: [Vec4; MOST_RULES],
        tones: [Vec4; LAYERS * VECTORS],
        /// Two tones for each layer, and then shallow and deep water, in sRGB.
        colours: [Vec4; 2 * LAYERS + 2],
        rule_count: u32,
        banding: f32,
        padding: glam::Vec2,
    }
}

impl CoverTable {
    pub fn new(cover: &Cover) -> Self {
        let write = |vectors: &mut [Vec4], condition: &Condition| {
            condition
                .0
                .iter()
                .for_each(|&(factor, weight)| vectors[factor as usize / 4][factor as usize % 4] += weight)
        };
        let mut table: Self = bytemuck::Zeroable::zeroed();
        for (number, rule) in cover.rules().iter().enumerate() {
            table.rules[number] = Vec4::new(rule.layer as u8 as f32, rule.conditions.len() as f32, 0.0, 0.0);
            let slots = table.conditions[number * CONDITIONS_A_RULE * VECTORS..].chunks_mut(VECTORS);
            slots.zip(&rule.conditions).for_each(|(slot, condition)| write(slot, condition));
        }
        table.tones.chunks_mut(VECTORS).zip(cover.tones()).for_each(|(slot, tone)| write(slot, tone));
        let palette = cover.colours();
        for (slot, &[r, g, b]) in
            table.colours.iter_mut().zip(palette.layers.as_flattened().iter().chain(&palette.water))
        {
            *slot = Vec4::new(r.into(), g.into(), b.into(), 255.0) / 255.0;
        }
        Self { rule_count: cover.rules().len() as u32, banding: palette.banding, ..table }
    }
}
