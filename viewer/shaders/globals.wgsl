// What every drawing shader knows. `Globals` and the constants are generated from Rust.

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var heights: texture_2d<f32>;

fn to_linear(srgb: vec3f) -> vec3f {
    return pow(srgb, vec3f(2.2));
}

// The legend's colour for a value, in sRGB.
fn ramp(value: f32) -> vec3f {
    let share = saturate((value - globals.tint_range.x) / (globals.tint_range.y - globals.tint_range.x));
    let at = share * f32(RAMP_STOPS - 1);
    let stop = min(u32(at), RAMP_STOPS - 2);
    return mix(globals.ramp[stop].rgb, globals.ramp[stop + 1].rgb, at - f32(stop));
}

// From log₂ of cells to log₁₀ of hectares.
fn log_hectares(log_cells: f32) -> f32 {
    return (log_cells + log2(globals.cell_m * globals.cell_m / 1e4)) / log2(10.0);
}

fn on_grid(cell: vec2i) -> vec2i {
    return clamp(cell, vec2i(0), vec2i(globals.size) - 1);
}

fn height_of(cell: vec2i) -> f32 {
    return textureLoad(heights, on_grid(cell), 0).r;
}

// The ground's height, and the level of the sea or lake there, which is far below it on land.
// Not every adapter filters 32-bit floats, so they are filtered here.
fn linear_levels(at: vec2f) -> vec2f {
    let cell = vec2i(floor(at));
    let t = fract(at);
    let north = mix(levels_of(cell), levels_of(cell + vec2i(1, 0)), t.x);
    return mix(north, mix(levels_of(cell + vec2i(0, 1)), levels_of(cell + vec2i(1, 1)), t.x), t.y);
}

fn levels_of(cell: vec2i) -> vec2f {
    return textureLoad(heights, on_grid(cell), 0).rg;
}

fn linear_height(at: vec2f) -> f32 {
    return linear_levels(at).x;
}

// The level of any standing water: the block's own, or that of a sheet.
fn water_level(at: vec2f) -> f32 {
    return max(linear_levels(at).y, globals.water_m);
}

fn step_of(direction: u32) -> vec2i {
    var steps = FLOW_STEPS;
    return steps[min(direction, 8u)];
}
