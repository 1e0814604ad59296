// Meshes with vertex colours: props that stand on the ground, and the hex tiles.

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // In a prop, alpha is the share that the prop's own colour takes over.
    @location(2) colour: vec4f,
}

struct Prop {
    @location(3) foot: vec3f,
    @location(4) size: vec2f,
    @location(5) turn: f32,
    @location(6) colour: vec4f,
}

struct SolidPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec4f,
}

fn turned(v: vec3f, turn: f32) -> vec3f {
    return vec3f(v.x * cos(turn) - v.z * sin(turn), v.y, v.x * sin(turn) + v.z * cos(turn));
}

fn placed(corner: Corner, prop: Prop) -> vec3f {
    return prop.foot * vec3f(1.0, globals.exaggeration, 1.0) + turned(corner.position * prop.size.xyx, prop.turn);
}

@vertex
fn shadow_vertex(corner: Corner, prop: Prop) -> @builtin(position) vec4f {
    return globals.shadow_projection * vec4f(placed(corner, prop), 1.0);
}

@vertex
fn prop_vertex(corner: Corner, prop: Prop) -> SolidPoint {
    let position = placed(corner, prop);
    let albedo = to_linear(corner.colour.rgb * mix(vec3f(1.0), prop.colour.rgb, corner.colour.a));
    let clip = globals.view_projection * vec4f(position, 1.0);
    return SolidPoint(clip, position, turned(corner.normal, prop.turn), vec4f(albedo, corner.colour.a));
}

@fragment
fn prop_fragment(point: SolidPoint) -> @location(0) vec4f {
    let normal = normalize(point.normal);
    let light = ground_light(point.position.xz);
    let sun = mix(0.15, 1.0, light.x) * unshadowed(point.position + normal * 2.0 * globals.shadow_texel_m);
    // Leaves pass some light through.
    let glow = point.colour.rgb * vec3f(0.22, 0.22, 0.08) * f32(point.colour.a > 0.998) * (0.6 + sun);
    // An even sky would give all of a building's shaded walls one colour.
    let sky = 1.0 + 0.3 * (1.0 - point.colour.a) * cross(globals.sun, normal).y;
    return vec4f(through_air(shade(point.colour.rgb, normal, sun, sky) + glow, point.position), 1.0);
}

@vertex
fn tile_vertex(corner: Corner) -> SolidPoint {
    let stretch = vec3f(1.0, globals.exaggeration, 1.0);
    let position = corner.position * stretch;
    return SolidPoint(globals.view_projection * vec4f(position, 1.0), position, corner.normal / stretch, corner.colour);
}

@fragment
fn tile_fragment(point: SolidPoint) -> @location(0) vec4f {
    let light = ground_light(point.position.xz);
    let colour = shade_data(point.colour.rgb, normalize(point.normal), light.x, light.y);
    return vec4f(colour * mix(0.72, 1.0, unshadowed(point.position)), 1.0);
}
