//! The shaders' sources, their constants, and the one block of values that they all read.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};
use quell::erosion::{flow, gpu};
use quell::fixed;

use super::colours::RAMP_STOPS;
use super::{Datum, Material, Palette, Shot, Tint, lifted, noise, patches};

/// Rivers are drawn from this drainage area up.
const RIVER_M2: f32 = 200_000.0;

const TINTS: [&str; 9] =
    ["NATURAL", "PAINT", "HEIGHT", "SLOPE", "AREA", "BASINS", "FLOODED", "CHANGE", "FIELD"];

fn tint_code(tint: &Tint) -> u32 {
    match tint {
        Tint::Natural => 0,
        Tint::Paint(_) => 1,
        Tint::Data(Datum::HeightM, _) => 2,
        Tint::Data(Datum::SlopeDegrees, _) => 3,
        Tint::Data(Datum::Area, _) => 4,
        Tint::Data(Datum::Basin, _) => 5,
        Tint::Data(Datum::Flooded, _) => 6,
        Tint::Data(Datum::Change(_), _) => 7,
        Tint::Data(Datum::Field(_), _) => 8,
    }
}

/// `Globals` of globals.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Globals {
    view_projection: Mat4,
    shadow_projection: Mat4,
    eye: Vec3,
    pixel: f32,
    sun: Vec3,
    exaggeration: f32,
    right: Vec3,
    pub lod_range: f32,
    up: Vec3,
    pub lod_lift_m: f32,
    forward: Vec3,
    haze_per_m: f32,
    origin: Vec2,
    size: Vec2,
    cell_m: f32,
    low_m: f32,
    high_m: f32,
    base_m: f32,
    water_m: f32,
    river_cells: f32,
    shadow_texel_m: f32,
    tint: u32,
    tint_range: [f32; 2],
    on_foot: f32,
    rivers: f32,
    palette: Palette,
    ramp: [Vec4; RAMP_STOPS],
}

impl Globals {
    pub fn new(shot: &Shot, lod_range: f32, shadow_texels: u32) -> Self {
        let (scene, pose) = (&shot.scene, &shot.pose);
        let block = &scene.ground.block;
        let [right, up] = pose.edges();
        let across_m = block.extent_m().length();
        let (shadow_projection, shadow_texel_m) = shadow_box(shot, shadow_texels);
        let (ramp, tint_range) = match &scene.tint {
            Tint::Data(_, scale) => {
                (scale.stops.map(|stop| stop.to_normalized_gamma_f32().into()), scale.range)
            }
            _ => ([Vec4::ZERO; RAMP_STOPS], [0.0, 1.0]),
        };
        let haze_m = if pose.on_foot { 1100.0 } else { 7.0 * across_m.max(pose.focus_m) };
        Self {
            view_projection: pose.view_projection(),
            shadow_projection,
            eye: pose.eye,
            pixel: 2.0 * up.length() / shot.size[1] as f32,
            sun: shot.sun,
            exaggeration: pose.exaggeration,
            right,
            lod_range,
            up,
            lod_lift_m: (pose.eye.y - block.high_m * pose.exaggeration).max(0.0),
            forward: pose.forward,
            haze_per_m: 1.0 / haze_m,
            origin: block.origin,
            size: Vec2::new(block.size[0] as f32, block.size[1] as f32),
            cell_m: block.cell_m,
            low_m: block.low_m,
            high_m: block.high_m,
            base_m: block.base_m(pose.exaggeration),
            water_m: block.water_m.unwrap_or(-1e6),
            river_cells: (RIVER_M2.min(across_m * across_m / 300.0) / block.cell_m.powi(2)).max(150.0),
            shadow_texel_m,
            tint: tint_code(&scene.tint),
            tint_range,
            on_foot: f32::from(pose.on_foot),
            rivers: f32::from(scene.rivers),
            palette: scene.palette,
            ramp,
        }
    }
}

/// The centre and radius of the place where props cast shadows: round whatever is looked at.
fn shadow_reach(shot: &Shot) -> (Vec3, f32) {
    let (pose, block) = (&shot.pose, &shot.scene.ground.block);
    let whole_m = 0.52 * block.extent_m().length();
    // Powers of two keep the texels still while the camera moves.
    let radius_m = (1.1 * pose.focus_m).log2().ceil().exp2();
    if radius_m >= whole_m {
        (lifted(block.centre(), block.high_m.midpoint(block.low_m) * pose.exaggeration), whole_m)
    } else {
        (pose.eye + pose.forward * pose.focus_m, radius_m)
    }
}

fn shadow_box(shot: &Shot, texels: u32) -> (Mat4, f32) {
    if shot.scene.props.is_empty() {
        return (Mat4::IDENTITY, 0.0);
    }
    let (centre, radius_m) = shadow_reach(shot);
    let texel_m = 2.0 * radius_m / texels as f32;
    let from_sun = view::look_to_mat4(Vec3::ZERO, -shot.sun, Vec3::Y);
    let centre = from_sun.transform_point3(centre);
    let snapped = (centre.xy() / texel_m).round() * texel_m;
    let (low, high) = (snapped - radius_m, snapped + radius_m);
    let depth_m = 3.0 * radius_m + 200.0;
    let projection =
        directx::orthographic(low.x, high.x, low.y, high.y, -centre.z - depth_m, -centre.z + depth_m);
    (projection * from_sun, texel_m)
}

/// The compute shaders that prepare the ground.
pub fn derive_source() -> String {
    prelude() + include_str!("../../shaders/derive.wgsl")
}

/// The shaders that draw.
pub fn draw_source() -> String {
    prelude()
        + include_str!("../../shaders/lighting.wgsl")
        + include_str!("../../shaders/sky.wgsl")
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
        ("RAMP_STOPS", format!("{RAMP_STOPS}u")),
        ("PATCH_QUADS", format!("{}u", patches::QUADS)),
        ("NOISE_TEXELS", format!("{}.0", noise::TEXELS)),
        ("MATERIAL_INK", format!("{}u", Material::Ink as u32)),
        ("MATERIAL_WATER", format!("{}u", Material::Water as u32)),
    ];
    let constants = constants.iter().map(|(name, value)| format!("const {name} = {value};\n"));
    let tints = TINTS.iter().enumerate().map(|(code, name)| format!("const TINT_{name} = {code}u;\n"));
    constants.chain(tints).collect::<String>() + include_str!("../../shaders/globals.wgsl")
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use wgpu::naga;

    use super::*;

    #[test]
    fn shaders_are_valid_and_share_the_layout_of_the_globals() {
        for source in [derive_source(), draw_source()] {
            let module = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
            let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
            validator.validate(&module).unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));

            let globals =
                module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Globals")).unwrap().1;
            let naga::TypeInner::Struct { members, span } = &globals.inner else { panic!("not a struct") };
            assert_eq!(*span as usize, size_of::<Globals>());
            let offset =
                |name| members.iter().find(|m| m.name.as_deref() == Some(name)).unwrap().offset as usize;
            macro_rules! same_offsets {
                ($($field:ident)+) => { $(assert_eq!(offset(stringify!($field)), offset_of!(Globals, $field));)+ };
            }
            same_offsets!(view_projection shadow_projection eye pixel sun exaggeration right lod_range up lod_lift_m
                forward haze_per_m origin size cell_m low_m high_m base_m water_m river_cells shadow_texel_m tint
                tint_range on_foot rivers ramp);
            assert_eq!(offset("lowland"), offset_of!(Globals, palette));
        }
    }
}
