//! The drawing shaders' text, behind a prelude of constants and structs that is generated from Rust.

use quell::erosion::{flow, gpu};
use quell::fixed;
use quell::layers::cover::{Factor, Layer};

use super::colours::RAMP_STOPS;
use super::globals::{Globals, TINTS};
use super::{CoverTable, Material, NO_WATER_M, TILE_TEXELS, cover, noise, patches};

/// The compute shaders that prepare the ground.
pub fn derive() -> String {
    prelude() + include_str!("../../shaders/derive.wgsl")
}

/// The shaders that draw.
pub fn draw() -> String {
    prelude()
        + include_str!("../../shaders/lighting.wgsl")
        + include_str!("../../shaders/sky.wgsl")
        + include_str!("../../shaders/cover.wgsl")
        + include_str!("../../shaders/tiles.wgsl")
        + include_str!("../../shaders/ground.wgsl")
        + include_str!("../../shaders/solids.wgsl")
        + include_str!("../../shaders/strokes.wgsl")
}

fn prelude() -> String {
    let steps = flow::STEPS.map(|(x, y)| format!("vec2i({x}, {y}), ")).concat();
    let constants = [
        ("FLOW_STEPS", format!("array({steps}vec2i(0))")),
        ("DIRECTION_MASK", format!("{}u", gpu::DIRECTION_MASK)),
        ("FLOODED", format!("{}u", gpu::FLOODED)),
        ("NODATA", format!("{}i", fixed::NODATA)),
        ("UNITS_PER_M", format!("{}.0", fixed::UNITS_PER_M)),
        ("NO_WATER_M", format!("{NO_WATER_M:?}")),
        ("RAMP_STOPS", format!("{RAMP_STOPS}u")),
        ("PATCH_QUADS", format!("{}u", patches::QUADS)),
        ("NOISE_TEXELS", format!("{}.0", noise::TEXELS)),
        ("TILE_TEXELS", format!("{TILE_TEXELS}.0")),
        ("CONDITIONS_A_RULE", format!("{}u", cover::CONDITIONS_A_RULE)),
        ("MATERIAL_INK", format!("{}u", Material::Ink as u32)),
        ("MATERIAL_WATER", format!("{}u", Material::Water as u32)),
    ];
    let constants = constants.iter().map(|(name, value)| format!("const {name} = {value};\n"));
    let tints = TINTS.iter().enumerate().map(|(code, name)| format!("const TINT_{name} = {code}u;\n"));
    let code =
        |kind: &str, name: String, code: u8| format!("const {kind}_{} = {code}u;\n", name.to_uppercase());
    let factors = Factor::ALL.map(|factor| code("FACTOR", format!("{factor:?}"), factor as u8));
    let layers = Layer::ALL.map(|layer| code("LAYER", layer.name().into(), layer as u8));
    let structs = [CoverTable::declaration(), Globals::declaration()];
    constants.chain(tints).chain(factors).chain(layers).chain(structs).collect::<String>()
        + include_str!("../../shaders/globals.wgsl")
}

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl, spv};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn every_entry_point_translates_for_vulkan_metal_and_directx() {
        for source in [super::derive(), super::draw()] {
            let module = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
                .validate(&module)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));

            spv::write_vec(&module, &info, &Default::default(), None).unwrap();
            let options = msl::Options { lang_version: (2, 4), ..Default::default() };
            let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            let mut text = String::new();
            let directx = hlsl::Writer::new(&mut text, &Default::default(), &Default::default())
                .write(&module, &info, None)
                .unwrap();
            assert_eq!(metal.entry_point_names.iter().flatten().count(), module.entry_points.len());
            assert_eq!(directx.entry_point_names.iter().flatten().count(), module.entry_points.len());
        }
    }
}
