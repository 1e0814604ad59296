// The sky, and below the horizon a floor that takes the block's shadow.

struct SkyPoint {
    @builtin(position) clip: vec4f,
    @location(0) screen: vec2f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyPoint {
    let screen = vec2f(f32(index & 1), f32(index >> 1)) * 4.0 - 1.0;
    return SkyPoint(vec4f(screen, 0.0, 1.0), screen);
}

fn outside_block(position: vec2f) -> f32 {
    let half = 0.5 * (globals.size - 1.0) * globals.cell_m;
    let beyond = abs(position - globals.origin - half) - half;
    return (length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0)) / length(half);
}

// How much of the block has data round a position, so that a ragged region throws its own outline.
fn solid_share(position: vec2f) -> f32 {
    return textureSampleLevel(surface, clamped, uv_of(cell_at(position)), log2(max(globals.size.x, globals.size.y) / 28.0)).w;
}

@fragment
fn sky_fragment(point: SkyPoint) -> @location(0) vec4f {
    let sight = normalize(globals.forward + globals.right * point.screen.x + globals.up * point.screen.y);
    var light = sky_colour(sight);
    if sight.y > 0.0 {
        let overhead = sight.xz / (sight.y + 0.12);
        let cloud = noise(overhead, 11.0, 0.002).z + 0.3 * noise(overhead, 3.1, 0.002).z;
        let cover = smoothstep(0.2, 0.75, cloud) * smoothstep(0.02, 0.25, sight.y);
        light = mix(light, vec3f(1.9, 1.85, 1.8), 0.8 * cover);
        light += 20.0 * smoothstep(0.9997, 0.9999, dot(sight, globals.sun));
    } else if globals.on_foot == 0.0 {
        let drop = max(globals.eye.y - globals.base_m * globals.exaggeration, 0.0);
        let floor_at = globals.eye.xz + sight.xz * drop / max(-sight.y, 1e-4);
        let thickness = (globals.low_m - globals.base_m) * globals.exaggeration;
        let sunward = floor_at + globals.sun.xz / globals.sun.y * thickness;
        let near = outside_block(floor_at);
        let thrown = solid_share(sunward) * smoothstep(-0.06, 0.03, -outside_block(sunward));
        let lit = (1.0 - 0.45 * thrown) * (1.0 - 0.4 * solid_share(floor_at) * smoothstep(-0.12, 0.03, -near));
        let ground = vec3f(0.036, 0.048, 0.066) * lit * (1.0 + 0.7 * exp(-2.0 * max(near, 0.0)));
        light = mix(ground, light, exp(9.0 * sight.y));
    }
    let dither = fract(52.98 * fract(dot(point.clip.xy, vec2f(0.0671, 0.00584)))) - 0.5;
    return vec4f(develop(light) + dither / 255.0, 1.0);
}
