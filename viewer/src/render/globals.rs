//! The one block of values that all shaders read.

use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::colours::RAMP_STOPS;
use super::uniform::uniform;
use super::{CoverTable, Datum, Shot, Tint, lifted};

/// Rivers are drawn from this drainage area up.
const RIVER_M2: f32 = 200_000.0;

/// The names of the values of `tint`, in order.
pub const TINTS: [&str; 9] =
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

uniform! {
    /// World space is metres: x east, y up (times the exaggeration), z south.
    Globals {
        view_projection: Mat4,
        shadow_projection: Mat4,
        eye: Vec3,
        /// Metres that a pixel spans, one metre from the eye.
        pixel: f32,
        sun: Vec3,
        exaggeration: f32,
        /// With `forward`, this and `up` reach the right and top edges of the picture.
        right: Vec3,
        pub lod_range: f32,
        up: Vec3,
        pub lod_lift_m: f32,
        forward: Vec3,
        haze_per_m: f32,
        /// The centre of the north-west cell.
        origin: Vec2,
        /// The cells on each side.
        size: Vec2,
        cell_m: f32,
        low_m: f32,
        high_m: f32,
        base_m: f32,
        water_m: f32,
        river_cells: f32,
        shadow_texel_m: f32,
        tint: u32,
        tint_range: Vec2,
        on_foot: f32,
        rivers: f32,
        has_tiles: f32,
        /// How far the air is clear.
        clear_m: f32,
        padding: Vec2,
        cover: CoverTable,
        ramp: [Vec4; RAMP_STOPS],
    }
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
        let haze_m = if pose.on_foot && scene.ground.drainage.is_none() {
            1100.0
        } else {
            7.0 * across_m.max(pose.focus_m)
        };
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
            lod_lift_m: (pose.eye.y - block.high_m * pose.exaggeration)
                .max(scene.close_up.as_ref().map_or(0.0, |it| it.clearance_m)),
            forward: pose.forward,
            haze_per_m: 1.0 / haze_m,
            origin: block.origin,
            size: Vec2::new(block.size[0] as f32, block.size[1] as f32),
            cell_m: block.cell_m,
            low_m: block.low_m,
            high_m: block.high_m,
            base_m: block.base_m(pose.exaggeration),
            water_m: block.water_m.unwrap_or(super::NO_WATER_M),
            river_cells: (RIVER_M2.min(across_m * across_m / 300.0) / block.cell_m.powi(2)).max(150.0),
            shadow_texel_m,
            tint: tint_code(&scene.tint),
            tint_range: tint_range.into(),
            on_foot: f32::from(pose.on_foot),
            rivers: f32::from(scene.rivers),
            has_tiles: f32::from(scene.close_up.is_some()),
            clear_m: 0.85 * pose.focus_m,
            padding: Vec2::ZERO,
            cover: scene.cover,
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
