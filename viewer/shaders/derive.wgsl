// Turns the simulation's buffers into the textures that are drawn, without leaving the device.

@group(0) @binding(2) var<storage> cell_heights: array<i32>;
@group(0) @binding(3) var<storage> cell_flow: array<u32>;
@group(0) @binding(4) var<storage> cell_areas: array<u32>;
// Earlier heights, a map's factors or packed colours, as the tint needs.
@group(0) @binding(5) var<storage> cell_extra: array<u32>;
@group(0) @binding(6) var<storage, read_write> basins: array<atomic<u32>>;
@group(0) @binding(7) var heights_out: texture_storage_2d<rg32float, write>;
@group(0) @binding(8) var surface_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(9) var rivers_out: texture_storage_2d<rg32uint, write>;
@group(0) @binding(10) var colour_out: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(11) var finer: texture_2d<f32>;
// The level and the depth of the water's sheet, in metres.
@group(0) @binding(12) var<storage> cell_water: array<f32>;

fn index_of(cell: vec2i) -> u32 {
    let inside = on_grid(cell);
    return u32(inside.y) * u32(globals.size.x) + u32(inside.x);
}

// A buffer that the ground lacks is one word long.
fn flow_of(cell: vec2i) -> u32 {
    return cell_flow[min(index_of(cell), arrayLength(&cell_flow) - 1)];
}

fn area_of(cell: vec2i) -> f32 {
    return f32(cell_areas[min(index_of(cell), arrayLength(&cell_areas) - 1)]);
}

fn downstream(cell: vec2i) -> vec2i {
    return cell + step_of(flow_of(cell) & DIRECTION_MASK);
}

fn off_grid(id: vec3u) -> bool {
    return any(vec2f(id.xy) >= globals.size);
}

// Heights and water levels in metres. A cell with no data takes a near neighbour's height, so that the
// outline has no cliff.
@compute @workgroup_size(8, 8)
fn lift(@builtin(global_invocation_id) id: vec3u) {
    if off_grid(id) { return; }
    let cell = vec2i(id.xy);
    var height = cell_heights[index_of(cell)];
    for (var i = 0u; i < 24 && height == NODATA; i++) {
        height = cell_heights[index_of(cell + step_of(i % 8) * i32(1 + i / 8))];
    }
    var levels = vec2f(select(f32(height) / UNITS_PER_M, globals.low_m, height == NODATA), NO_WATER_M);
    if arrayLength(&cell_water) > 1 {
        let sheet = vec2f(cell_water[2 * index_of(cell)], cell_water[2 * index_of(cell) + 1]);
        levels = vec2f(select(levels.x, sheet.x - sheet.y, sheet.y > 0.0), sheet.x);
    }
    textureStore(heights_out, cell, vec4f(levels, 0.0, 0.0));
}

// The neighbour that sends a cell the most water, or the cell itself.
fn upstream(cell: vec2i) -> vec2i {
    var best = cell;
    var most = 0.0;
    for (var direction = 0u; direction < 8; direction++) {
        let donor = cell + step_of(direction);
        if all(donor == on_grid(donor)) && all(downstream(donor) == cell) && area_of(donor) > most {
            best = donor;
            most = area_of(donor);
        }
    }
    return best;
}

// How far a river's line lies from a cell's centre once its eight-way steps are smoothed.
fn bend(cell: vec2i) -> vec2f {
    let below = downstream(cell);
    if all(below == cell) { return vec2f(0.0); }
    let above = upstream(cell);
    let near = vec2f(above + below - 2 * cell);
    let far = vec2f(upstream(above) + downstream(below) - 2 * cell);
    return 0.25 * near + 0.0625 * far;
}

// Surface: slope east, slope south, log₂ of the area, and whether there is data.
// Rivers: the bends at both ends of the cell's reach; then its direction, which of the 3 × 3 cells
// round it hold a river, and log₂ of its area.
@compute @workgroup_size(8, 8)
fn survey(@builtin(global_invocation_id) id: vec3u) {
    if off_grid(id) { return; }
    let cell = vec2i(id.xy);
    let slope = vec2f(
        height_of(cell + vec2i(1, 0)) - height_of(cell - vec2i(1, 0)),
        height_of(cell + vec2i(0, 1)) - height_of(cell - vec2i(0, 1)),
    ) / (2.0 * globals.cell_m);
    let area = area_of(cell);
    let log_area = log2(max(area, 1.0));
    textureStore(surface_out, cell, vec4f(slope, log_area, f32(cell_heights[index_of(cell)] != NODATA)));

    var near = 0u;
    for (var i = 0u; i < 9; i++) {
        near |= u32(area_of(cell + step_of(i)) >= globals.river_cells) << i;
    }
    var bends = 0u;
    if area >= globals.river_cells {
        bends = pack4x8snorm(vec4f(bend(cell), bend(downstream(cell))));
    }
    let direction = min(flow_of(cell) & DIRECTION_MASK, 8u);
    textureStore(rivers_out, cell, vec4u(bends, direction | (near << 4) | (u32(log_area * 1024.0) << 16), 0, 0));
}

@compute @workgroup_size(8, 8)
fn start_basins(@builtin(global_invocation_id) id: vec3u) {
    if off_grid(id) { return; }
    atomicStore(&basins[index_of(vec2i(id.xy))], index_of(downstream(vec2i(id.xy))));
}

// Pointer jumping. Whichever value a neighbour has written so far also lies downstream.
@compute @workgroup_size(8, 8)
fn jump_basins(@builtin(global_invocation_id) id: vec3u) {
    if off_grid(id) { return; }
    let index = index_of(vec2i(id.xy));
    atomicStore(&basins[index], atomicLoad(&basins[atomicLoad(&basins[index])]));
}

// Premultiplied sRGB to lay over the ground.
@compute @workgroup_size(8, 8)
fn tint(@builtin(global_invocation_id) id: vec3u) {
    if off_grid(id) { return; }
    let cell = vec2i(id.xy);
    let index = index_of(cell);
    let extra = cell_extra[min(index, arrayLength(&cell_extra) - 1)];
    var value = 0.0;
    switch globals.tint {
        case TINT_AREA: {
            // Rivers are drawn over this as lines, where their cells would look like beads.
            value = log_hectares(log2(clamp(area_of(cell), 1.0, globals.river_cells)));
        }
        case TINT_BASINS: {
            let mixed = atomicLoad(&basins[index]) * 2654435761u;
            value = f32(((mixed ^ (mixed >> 15)) * 2246822519u) >> 24) / 255.0;
        }
        case TINT_FLOODED: { value = f32((flow_of(cell) & FLOODED) != 0); }
        case TINT_CHANGE: { value = f32(cell_heights[index] - bitcast<i32>(extra)) / UNITS_PER_M; }
        case TINT_FIELD: { value = bitcast<f32>(extra); }
        default: {
            textureStore(colour_out, cell, unpack4x8unorm(extra));
            return;
        }
    }
    textureStore(colour_out, cell, vec4f(ramp(value), 1.0));
}

fn four_finer(id: vec3u) -> mat4x4f {
    let last = textureDimensions(finer) - 1;
    return mat4x4f(
        textureLoad(finer, min(2 * id.xy, last), 0),
        textureLoad(finer, min(2 * id.xy + vec2u(1, 0), last), 0),
        textureLoad(finer, min(2 * id.xy + vec2u(0, 1), last), 0),
        textureLoad(finer, min(2 * id.xy + vec2u(1, 1), last), 0),
    );
}

// A coarser level keeps the largest area, so that rivers stay visible from afar.
@compute @workgroup_size(8, 8)
fn halve_surface(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(surface_out)) { return; }
    let four = four_finer(id);
    let mean = four * vec4f(0.25);
    let largest = max(max(four[0].z, four[1].z), max(four[2].z, four[3].z));
    textureStore(surface_out, id.xy, vec4f(mean.xy, largest, mean.w));
}

@compute @workgroup_size(8, 8)
fn halve_colour(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(colour_out)) { return; }
    textureStore(colour_out, id.xy, four_finer(id) * vec4f(0.25));
}

// Sunlight, open sky, and how much of a hollow the place is at a small and at a large scale.
// Marching the heights gives soft shadows with none of a shadow map's acne, at any level of detail.
@compute @workgroup_size(8, 8)
fn light(@builtin(global_invocation_id) id: vec3u) {
    let texels = textureDimensions(colour_out);
    if any(id.xy >= texels) { return; }
    let at = (vec2f(id.xy) + 0.5) / vec2f(texels) * globals.size - 0.5;
    let here = max(linear_height(at), water_level(at));
    let side = max(globals.size.x, globals.size.y);
    let first = max(1.0, side / f32(max(texels.x, texels.y)));
    let to_slope = globals.exaggeration / globals.cell_m;

    let sunward = normalize(globals.sun.xz);
    let growth = pow(0.4 * side / first + 1.0, 1.0 / 28.0);
    var horizon = -1.0;
    var reach = first;
    for (var i = 0; i < 28; i++) {
        horizon = max(horizon, (linear_height(at + sunward * reach) - here) * to_slope / reach);
        reach = max(reach * growth, reach + 0.5 * first);
    }
    let sun = smoothstep(-0.07, 0.07, asin(globals.sun.y) - atan(horizon));

    var sky = 0.0;
    var hollow = vec2f(0.0);
    var rough = vec2f(1e-3);
    let widening = pow(max(0.07 * side / first, 8.0), 0.25);
    for (var spoke = 0; spoke < 8; spoke++) {
        var highest = 0.0;
        reach = first;
        for (var ring = 0; ring < 5; ring++) {
            let angle = (f32(spoke) + 0.38 * f32(ring)) * 0.785398;
            let rise = (linear_height(at + vec2f(cos(angle), sin(angle)) * reach) - here) * to_slope / reach;
            highest = max(highest, rise);
            let scale = vec2f(f32(ring < 2), f32(ring >= 2));
            hollow += scale * rise;
            rough += scale * (abs(rise) + 0.02);
            reach *= widening;
        }
        sky += 1.0 - highest * inverseSqrt(1.0 + highest * highest);
    }
    textureStore(colour_out, id.xy, vec4f(sun, sky / 8.0, 0.5 + 0.5 * hollow / rough));
}
