// The height field: patches that morph into their coarser neighbours, with walls round the block.

struct GroundPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // The true height, under any water.
    @location(1) height_m: f32,
    // Above 0 on the block's walls.
    @location(2) wall: f32,
    @location(3) @interpolate(flat) tile: vec4f,
}

// `square` is the patch's north-west corner and side, in cells. A ring of extra vertices hangs
// from it, and drops to the base at the block's edge. Elsewhere it closes the cracks between tiles.
@vertex
fn ground_vertex(@builtin(vertex_index) index: u32, @location(0) square: vec3f, @location(1) tile: vec4f) -> GroundPoint {
    let ringed = vec2f(f32(index % (PATCH_QUADS + 3)), f32(index / (PATCH_QUADS + 3))) - 1.0;
    let grid = clamp(ringed, vec2f(0.0), vec2f(f32(PATCH_QUADS)));
    let quad = square.z / f32(PATCH_QUADS);
    let last = globals.size - 1.0;

    let across_m = distance((square.xy + grid * quad) * globals.cell_m + globals.origin, globals.eye.xz);
    let range = length(vec2f(across_m, globals.lod_lift_m)) / (2.0 * globals.lod_range * square.z * globals.cell_m);
    let morphed = grid - 2.0 * fract(0.5 * grid) * saturate(range * 5.0 - 4.0);
    let cell = min(square.xy + morphed * quad, last);

    let flat = cell * globals.cell_m + globals.origin;
    var height_m: f32;
    var top_m: f32;
    if tile.w < 0.0 {
        height_m = cubic_height(cell);
        top_m = max(height_m, water_level(cell));
    } else {
        top_m = levels_in(tile, flat).x;
        height_m = select(top_m, min(linear_height(cell), top_m), abs(top_m - water_level(cell)) < 0.05);
    }
    let drops = any(((ringed < grid) & (cell == vec2f(0.0))) | ((ringed > grid) & (cell == last)));
    let hangs_m = f32(any(ringed != grid) && globals.has_tiles > 0.0) * min(3.0 * quad * globals.cell_m / globals.exaggeration, top_m - globals.base_m);
    let position = vec3f(flat.x, select(top_m - hangs_m, globals.base_m, drops) * globals.exaggeration, flat.y);
    return GroundPoint(globals.view_projection * vec4f(position, 1.0), position, height_m, f32(drops), tile);
}

// How much of a pixel is river, how near the bank it is, and log₂ of the river's area.
// A river's width follows the root of its area.
fn river_cover(at: vec2f, pixel_cells: f32) -> vec3f {
    let cell = vec2i(round(at));
    var near = (textureLoad(rivers, on_grid(cell), 0).y >> 4) & 511;
    var cover = vec3f(0.0);
    while near != 0 {
        let source = cell + step_of(firstTrailingBit(near));
        near &= near - 1;
        let reach = textureLoad(rivers, on_grid(source), 0).xy;
        let bends = unpack4x8snorm(reach.x);
        let start = vec2f(source) + bends.xy;
        let run = vec2f(step_of(reach.y & 15)) + bends.zw - bends.xy;
        let off = distance(at, start + run * saturate(dot(at - start, run) / max(dot(run, run), 1e-6)));
        let log_area = f32(reach.y >> 16) / 1024.0;
        let size = exp2(0.5 * log_area);
        let least = select(0.01, 0.4, globals.tint == TINT_AREA);
        let half = clamp(0.0075 * (size - 0.7 * sqrt(globals.river_cells)), least, 0.9);
        let drawn = max(half, 0.55 * pixel_cells);
        let water = saturate((drawn - off) / pixel_cells + 0.5) * sqrt(half / drawn);
        cover = max(cover, vec3f(water, saturate(1.0 - off / min(4.0 * half, 1.0)), log_area * f32(water > 0.0)));
    }
    return cover;
}

fn wall_colour(point: GroundPoint, pixel_m: f32) -> vec3f {
    let cell = cell_at(point.position.xz);
    let to_edge = min(cell, globals.size - 1.0 - cell);
    let outward = sign(cell - 0.5 * globals.size);
    let normal = select(vec3f(0.0, 0.0, outward.y), vec3f(outward.x, 0.0, 0.0), to_edge.x < to_edge.y);
    let span_m = (globals.low_m - globals.base_m) * globals.exaggeration;
    let depth = (point.height_m * globals.exaggeration - point.position.y) / span_m;
    let along = (point.position.x + point.position.z) / span_m;
    let bed = noise(vec2f(0.012 * along, point.position.y / span_m - 0.3 * point.height_m * globals.exaggeration / span_m), 3.0, pixel_m / span_m).z;
    var albedo = mix(vec3f(0.13, 0.09, 0.06), vec3f(0.25, 0.19, 0.13), saturate(0.5 + 0.9 * bed));
    albedo = mix(vec3f(0.05, 0.035, 0.022), albedo, smoothstep(0.03, 0.16, depth));
    albedo = select(albedo, vec3f(0.02, 0.12, 0.19), depth < -1e-3);
    return shade(albedo, normal, 0.7, 1.0 - 0.45 * point.wall);
}

fn contours(height_m: f32, change_m: f32) -> f32 {
    let interval_m = pow(10.0, round(log2((globals.high_m - globals.low_m + 1e-3) / 12.0) / log2(10.0)));
    let off = abs(fract(height_m / interval_m + 0.5) - 0.5) * interval_m / max(change_m, 1e-6);
    return saturate(1.0 - off) * saturate(interval_m / (4.0 * change_m + 1e-6) - 0.5);
}

@fragment
fn ground_fragment(point: GroundPoint) -> @location(0) vec4f {
    let flat = point.position.xz;
    let spread = vec2f(length(dpdx(flat)), length(dpdy(flat)));
    let change_m = fwidth(point.height_m);
    let pixel_m = max(sqrt(spread.x * spread.y), distance(point.position, globals.eye) * globals.pixel);
    let pixel_cells = pixel_m / globals.cell_m;
    let level = log2(pixel_cells);
    let cell = cell_at(flat);
    let uv = uv_of(cell);

    var ground = textureSampleLevel(surface, clamped, uv, level);
    if level < -1.0 {
        ground = mix(ground, smoothly(surface, uv), saturate(-1.0 - level));
    }
    if ground.w < 0.5 { discard; }
    if point.wall > 1e-4 {
        return vec4f(through_air(wall_colour(point, distance(point.position, globals.eye) * globals.pixel), point.position), 1.0);
    }

    let light = smoothly(lights, uv);
    if point.tile.w >= 0.0 {
        return vec4f(through_air(tile_colour(point.tile, point.position, pixel_m, light), point.position), 1.0);
    }
    var river = vec3f(0.0);
    if globals.rivers > 0.0 {
        if level < 1.0 {
            river = river_cover(cell + 0.16 * noise(cell, 40.0, max(pixel_cells, 0.3)).xy, pixel_cells);
        }
        let from_afar = 0.8 * smoothstep(9.0, 13.0, ground.z - 2.0 * max(level, 0.0)) * f32(ground.z > log2(globals.river_cells));
        river = mix(river, vec3f(from_afar, from_afar, ground.z), saturate(level));
    }
    let tint = textureSampleLevel(tints, clamped, uv, level);
    let slope = length(ground.xy);
    let steepened = ground.xy * globals.exaggeration;

    if globals.tint > TINT_PAINT {
        var colour = tint.rgb;
        if globals.tint == TINT_HEIGHT {
            colour = ramp(point.height_m) * (1.0 - 0.22 * contours(point.height_m, change_m));
        } else if globals.tint == TINT_SLOPE {
            colour = ramp(degrees(atan(slope)));
        }
        let normal = normalize(vec3f(-steepened.x, 1.0, -steepened.y));
        let water = select(vec3f(0.12, 0.34, 0.60), ramp(log_hectares(river.z)), globals.tint == TINT_AREA);
        return vec4f(mix(shade_data(colour, normal, light.x, light.y), water, river.x), 1.0);
    }

    // Shores are measured against the block, so that a pond and a sea both get a beach and shallows.
    let shore_m = 0.02 * (globals.high_m - globals.low_m) + 1e-3;
    let depth = (globals.water_m - point.height_m) / shore_m;
    let strand = smoothstep(-0.9, -0.25, depth * max(shore_m / 3.0, 1.0));
    var cover = cover_by_rules(flat, point.height_m, ground.xy, 2.0 * light.zw - 1.0, ground.z, strand, pixel_m);
    if globals.tint == TINT_PAINT {
        cover.colour = cover.colour * (1.0 - tint.a) + tint.rgb;
    }
    let fine = grain(point.position, ground.xy, point.height_m, cover, pixel_m);
    let sun = light.x * unshadowed(point.position);
    let tilt = steepened + fine.xy;
    let albedo = to_linear(cover.colour) * max(1.0 + fine.z, 0.2);
    var colour = shade(albedo, normalize(vec3f(-tilt.x, 1.0, -tilt.y)), sun, light.y * light.y);
    var standing = saturate(depth * shore_m / max(change_m, 1e-6) + 0.5);
    // A sheet's bed may be unknown, so it is never drawn as shallow as it is stored.
    let levels = linear_levels(cell);
    let sheet = saturate((levels.y - levels.x) / max(change_m, 1e-6) + 1.0) * f32(levels.y > globals.water_m + 0.02);
    let deep = select(depth, 3.0 + (levels.y - levels.x) / shore_m, sheet > standing);
    standing = max(standing, sheet);
    if max(standing, river.x) > 0.0 {
        let murk = mix(0.6, 1.0 - exp(-0.25 * max(deep, 0.0)), standing);
        let body = to_linear(mix(globals.cover.colours[16].rgb, globals.cover.colours[17].rgb, murk));
        colour = mix(colour, shade_water(body, point.position, pixel_m, sun), max(standing, river.x));
    }
    return vec4f(through_air(colour, point.position), 1.0);
}
