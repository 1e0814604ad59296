// Tiles of detail. A patch's `tile` is the place of its tile's first texel, that tile's cell, and its layer.

@group(0) @binding(9) var tile_levels: texture_2d_array<f32>;
@group(0) @binding(10) var tile_rises: texture_2d_array<f32>;
@group(0) @binding(11) var tile_colours: texture_2d_array<f32>;
@group(0) @binding(12) var tile_makeups: texture_2d_array<f32>;

// The height of the ground or its water, and the place among the beds.
fn levels_in(tile: vec4f, flat: vec2f) -> vec2f {
    let at = clamp((flat - tile.xy) / tile.z, vec2f(0.0), vec2f(TILE_TEXELS - 1.001));
    let texel = vec2i(at);
    let t = fract(at);
    let layer = i32(tile.w);
    let north = mix(textureLoad(tile_levels, texel, layer, 0).xy, textureLoad(tile_levels, texel + vec2i(1, 0), layer, 0).xy, t.x);
    let south = mix(textureLoad(tile_levels, texel + vec2i(0, 1), layer, 0).xy, textureLoad(tile_levels, texel + 1, layer, 0).xy, t.x);
    return mix(north, south, t.y);
}

fn tile_colour(tile: vec4f, position: vec3f, pixel_m: f32, ground_light: vec4f) -> vec3f {
    let flat = position.xz;
    let layer = i32(tile.w);
    let magnified = saturate(1.5 - 4.0 * pixel_m / tile.z);
    // A texel that covers many pixels is read from a little to one side, so that its edges are ragged and not square.
    let uv = ((flat - tile.xy) / tile.z + 0.5) / TILE_TEXELS;
    let ragged = uv + magnified * 1.1 / TILE_TEXELS * noise(flat, 24.0 * tile.z, pixel_m).xy;
    let rise = textureSampleLevel(tile_rises, clamped, uv, layer, 0.0).xy;
    let makeup = textureSampleLevel(tile_makeups, clamped, ragged, layer, 0.0);
    let cover = Cover(textureSampleLevel(tile_colours, clamped, ragged, layer, 0.0).rgb, makeup.rgb);
    let plain = textureSampleLevel(tile_colours, clamped, uv, layer, 0.0);

    let fine = grain(position, rise, levels_in(tile, flat).y, cover, pixel_m);
    let tilt = rise * globals.exaggeration + fine.xy;
    let sun = ground_light.x * unshadowed(position);
    let sky = mix(makeup.a, 1.0, 0.4);
    let land = shade(to_linear(cover.colour) * max(1.0 + fine.z, 0.2), normalize(vec3f(-tilt.x, 1.0, -tilt.y)), sun, sky);
    let edge = mix(0.5, 0.08, magnified * saturate(2.0 - tile.z));
    let wet = saturate(0.5 + (plain.a - 0.5) * 0.5 / edge);
    if wet == 0.0 { return land; }
    return mix(land, shade_water(to_linear(plain.rgb), position, pixel_m, sun), wet);
}
