// Sun, sky and air, shared by everything that is drawn.

@group(0) @binding(2) var surface: texture_2d<f32>;
@group(0) @binding(3) var rivers: texture_2d<u32>;
@group(0) @binding(4) var tints: texture_2d<f32>;
@group(0) @binding(5) var lights: texture_2d<f32>;
// Tiling noise: its slope east and south, its value, and a canopy of round crowns.
@group(0) @binding(6) var noises: texture_2d<f32>;
@group(0) @binding(7) var clamped: sampler;
@group(0) @binding(8) var tiled: sampler;
@group(1) @binding(0) var shadows: texture_depth_2d;
@group(1) @binding(1) var nearer: sampler_comparison;

const SUNLIGHT = vec3f(2.45, 2.17, 1.8);
const SKYLIGHT = vec3f(0.64, 0.78, 1.05);
const HAZE = vec3f(0.80, 0.98, 1.25);
const ZENITH = vec3f(0.09, 0.32, 0.95);

fn cell_at(position: vec2f) -> vec2f {
    return (position - globals.origin) / globals.cell_m;
}

fn uv_of(cell: vec2f) -> vec2f {
    return (cell + 0.5) / globals.size;
}

fn catmull_rom(t: f32) -> vec4f {
    return vec4f(t * (t * (1.0 - 0.5 * t) - 0.5), t * t * (1.5 * t - 2.5) + 1.0, t * (t * (2.0 - 1.5 * t) + 0.5), t * t * (0.5 * t - 0.5));
}

fn cubic_height(at: vec2f) -> f32 {
    let cell = vec2i(floor(at));
    let across = catmull_rom(fract(at.x));
    var rows: vec4f;
    for (var row = 0; row < 4; row++) {
        let west = cell + vec2i(-1, row - 1);
        let four = vec4f(height_of(west), height_of(west + vec2i(1, 0)), height_of(west + vec2i(2, 0)), height_of(west + vec2i(3, 0)));
        rows[row] = dot(across, four);
    }
    return dot(catmull_rom(fract(at.y)), rows);
}

// A cubic B-spline from four linear taps. Linear filtering alone shows the grid when magnified.
fn smoothly(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    let texels = vec2f(textureDimensions(image));
    let at = uv * texels - 0.5;
    let t = fract(at);
    let last = t * t * t / 6.0;
    let second = (3.0 * t * t * t - 6.0 * t * t + 4.0) / 6.0;
    let low_weight = (1.0 - t) * (1.0 - t) * (1.0 - t) / 6.0 + second;
    let low = (floor(at) - 0.5 + second / low_weight) / texels;
    let high = (floor(at) + 1.5 + last / (1.0 - low_weight)) / texels;
    let north = mix(textureSampleLevel(image, clamped, vec2f(high.x, low.y), 0.0), textureSampleLevel(image, clamped, low, 0.0), low_weight.x);
    let south = mix(textureSampleLevel(image, clamped, high, 0.0), textureSampleLevel(image, clamped, vec2f(low.x, high.y), 0.0), low_weight.x);
    return mix(south, north, low_weight.y);
}

// Noise about zero that repeats every `period_m`, and fades once a pixel covers its grain.
fn noise(position: vec2f, period_m: f32, pixel_m: f32) -> vec4f {
    let turned = mat2x2f(0.8, 0.6, -0.6, 0.8) * position;
    return 2.0 * textureSampleLevel(noises, tiled, turned / period_m, log2(pixel_m * NOISE_TEXELS / period_m)) - 1.0;
}

fn ground_light(position: vec2f) -> vec4f {
    return textureSampleLevel(lights, clamped, uv_of(cell_at(position)), 0.0);
}

// The share of sunlight that trees and buildings let through.
fn unshadowed(position: vec3f) -> f32 {
    if globals.shadow_texel_m == 0.0 { return 1.0; }
    let at = (globals.shadow_projection * vec4f(position + globals.sun * 2.0 * globals.shadow_texel_m, 1.0)).xyz;
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 0.8 / f32(textureDimensions(shadows).x);
    let lit = textureSampleCompareLevel(shadows, nearer, uv + texel * vec2f(1.0, 0.4), at.z)
        + textureSampleCompareLevel(shadows, nearer, uv + texel * vec2f(-0.4, 1.0), at.z)
        + textureSampleCompareLevel(shadows, nearer, uv + texel * vec2f(-1.0, -0.4), at.z)
        + textureSampleCompareLevel(shadows, nearer, uv + texel * vec2f(0.4, -1.0), at.z);
    return mix(0.25 * lit, 1.0, smoothstep(0.88, 1.0, max(abs(at.x), abs(at.y))));
}

fn shade(albedo: vec3f, normal: vec3f, sun: f32, sky: f32) -> vec3f {
    let direct = SUNLIGHT * sun * saturate(dot(normal, globals.sun));
    let bounce = vec3f(0.16, 0.14, 0.08) * (1.0 - 0.7 * normal.y);
    return albedo * (direct + (SKYLIGHT * (0.62 + 0.38 * normal.y) + bounce) * sky);
}

// Data keeps the legend's colours on level ground, with just enough relief to read the land by.
fn shade_data(srgb: vec3f, normal: vec3f, sun: f32, sky: f32) -> vec3f {
    let facing = saturate(dot(normal, globals.sun)) * mix(0.6, 1.0, sun) - globals.sun.y;
    return srgb * (1.0 + 0.42 * facing) * mix(0.8, 1.0, sky);
}

fn sky_colour(direction: vec3f) -> vec3f {
    let sunward = saturate(dot(direction, globals.sun));
    let glow = vec3f(1.0, 0.8, 0.55) * (0.16 * pow(sunward, 6.0) + 0.5 * pow(sunward, 90.0));
    return mix(ZENITH, HAZE, exp(-4.5 * max(direction.y, 0.0))) + glow;
}

fn shade_water(body: vec3f, position: vec3f, pixel_m: f32, sun: f32) -> vec3f {
    let ripple = 0.06 * noise(position.xz, 14.0, pixel_m).xy + 0.025 * noise(position.xz, 420.0, pixel_m).xy;
    let normal = normalize(vec3f(ripple.x, 1.0, ripple.y));
    let sight = normalize(position - globals.eye);
    let mirrored = reflect(sight, normal);
    let fresnel = 0.05 + 0.55 * pow(1.0 - saturate(-dot(sight, normal)), 5.0);
    let glint = 0.7 * pow(saturate(dot(mirrored, globals.sun)), 240.0) * sun;
    return mix(shade(body, normal, 0.3 + 0.7 * sun, 1.0), mirrored_light(position, mirrored), fresnel) + glint;
}

// What water mirrors: the sky, or else the hills that stand in the way of it, as one dark colour.
fn mirrored_light(position: vec3f, direction: vec3f) -> vec3f {
    var hidden = 0.0;
    var reach_m = 0.5 * globals.cell_m;
    for (var i = 0; i < 12; i++) {
        let at = position + vec3f(direction.x, abs(direction.y), direction.z) * reach_m;
        let cell = cell_at(at.xz);
        let over_m = linear_height(cell) * globals.exaggeration - at.y;
        hidden = max(hidden, saturate(40.0 * over_m / reach_m) * f32(all(cell == clamp(cell, vec2f(0.0), globals.size))));
        reach_m *= 1.65;
    }
    return mix(sky_colour(direction), 2.2 * to_linear(globals.cover.colours[2 * LAYER_GRASS].rgb + globals.cover.colours[2 * LAYER_ROCK].rgb) / 6.0 + 0.05 * HAZE, hidden);
}

// A filmic curve, then sRGB.
fn develop(light: vec3f) -> vec3f {
    let x = 0.5 * mix(vec3f(dot(light, vec3f(0.25, 0.65, 0.1))), light, 0.88);
    return pow(saturate(x * (2.45 * x + 0.1) / (x * (2.43 * x + 0.59) + 0.14)), vec3f(1.0 / 2.2));
}

// Air turns what lies beyond the subject blue, and at last hides it.
fn through_air(light: vec3f, position: vec3f) -> vec3f {
    let range_m = distance(position, globals.eye);
    let depth = range_m * globals.haze_per_m;
    let scattered = max(range_m - globals.clear_m, 0.0) * vec3f(0.55, 0.72, 1.0) / max(75000.0, 5.0 * globals.clear_m);
    return develop(mix(HAZE, light, exp(-depth * depth - scattered)));
}
