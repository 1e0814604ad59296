// One doubling of detail. `src/layers/detail/doubling.rs` is its twin, and explains each step.
// `Rates`, the constants and the numbers of the traits' bytes are generated from Rust.

struct Window {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

struct Job {
    coarse: Window,
    fine: Window,
    rates: Rates,
    // The coarse window's four planes, and then the fine one's.
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> job: Job;

const HEIGHTS = 0u;
const BEDS = 1u;
const LAND = 2u;
const FACE = 3u;
const SPARE = 4u;
const NOISE = 5u;
const TOOLS = 6u;
const WAYS = 7u;
// This plane and the next take turns.
const SUMS = 8u;

fn index_in(window: Window, plane: u32, cell: vec2i) -> i32 {
    let inside = clamp(cell, vec2i(0), vec2i(window.width, window.height) - 1);
    return (i32(plane) * window.height + inside.y) * window.width + inside.x;
}

fn fine_index(plane: u32, cell: vec2i) -> i32 {
    return 4 * job.coarse.width * job.coarse.height + index_in(job.fine, plane, cell);
}

fn word(plane: u32, cell: vec2i) -> u32 {
    return job.words[fine_index(plane, cell)];
}

fn number(plane: u32, cell: vec2i) -> i32 {
    return bitcast<i32>(word(plane, cell));
}

fn keep(plane: u32, cell: vec2i, value: u32) {
    job.words[fine_index(plane, cell)] = value;
}

fn is_outside(cell: vec2i) -> bool {
    return cell.x >= job.fine.width || cell.y >= job.fine.height;
}

// The word of the coarse cell that a fine one lies in. Here the fine cell counts from the level's corner.
fn coarse_word(plane: u32, place: vec2i) -> u32 {
    return job.words[index_in(job.coarse, plane, (place >> vec2u(1)) - vec2i(job.coarse.x, job.coarse.y))];
}

fn hash(key: u32, n: u32) -> u32 {
    var h = n + key;
    h = (h ^ (h >> 16)) * HASH_FACTORS.x;
    h = (h ^ (h >> 15)) * HASH_FACTORS.y;
    return h ^ (h >> 16);
}

fn byte(bytes: u32, which: u32) -> i32 {
    return i32((bytes >> (8 * which)) & 255);
}

fn signed_trait(bytes: u32, which: u32) -> i32 {
    return 2 * byte(bytes, which) - 256;
}

fn bytes_of(numbers: vec4i) -> u32 {
    let bytes = vec4u(clamp(numbers, vec4i(0), vec4i(255)));
    return bytes.x | (bytes.y << 8) | (bytes.z << 16) | (bytes.w << 24);
}

fn mixed_half(start: u32, end: u32, along: u32) -> u32 {
    return (((start & 0x00ff00ff) * (256 - along) + (end & 0x00ff00ff) * along + 0x00800080) >> 8) & 0x00ff00ff;
}

fn mixed(start: u32, end: u32, along: u32) -> u32 {
    return mixed_half(start, end, along) | (mixed_half(start >> 8, end >> 8, along) << 8);
}

fn above(height: i32, other: i32) -> i32 {
    return clamp((height - other + job.rates.half_step) >> job.rates.step_bits, -MOST_STEPS, MOST_STEPS);
}

fn raised(height: i32, steps: i32) -> u32 {
    let moved = height + (clamp(steps, -job.rates.most_move, job.rates.most_move) << job.rates.step_bits);
    return bitcast<u32>(clamp(moved, job.rates.lowest, job.rates.highest));
}

fn slope_of(east: i32, south: i32) -> i32 {
    let most = max(abs(east), abs(south));
    return (min(max(most, (7 * most + 4 * min(abs(east), abs(south))) >> 3), MOST_STEPS) * job.rates.per_step) >> 16;
}

fn part(value: i32, fraction: i32) -> i32 {
    return (value * fraction + 128) >> 8;
}

fn share(value: i32) -> i32 {
    return clamp(value, 0, 256);
}

fn unless_sheer(slope: i32) -> i32 {
    return max(256 - (max(slope - SHEER_SLOPE, 0) >> 1), SHEER_ROUGHNESS);
}

fn gullied(land: u32) -> i32 {
    let patchy = clamp(job.rates.gully_share - part(signed_trait(land, HARDNESS), 80) - signed_trait(land, GULLIES), 12, 256);
    return part(part(patchy, 256 - part(byte(land, LOOSE), 230)), job.rates.gullies);
}

fn draw(place: vec2i) -> u32 {
    let bits = hash(hash(job.rates.key, bitcast<u32>(place.y >> 1)), bitcast<u32>(place.x >> 1));
    return (bits & ~0x101u) | u32(place.x & 1) | (u32(place.y & 1) << 8);
}

fn corner(which: i32) -> vec2i {
    return 2 * vec2i(which & 1, which >> 1) - 1;
}

fn corners(plane: u32, place: vec2i) -> vec4u {
    return vec4u(coarse_word(plane, place + corner(0)), coarse_word(plane, place + corner(1)), coarse_word(plane, place + corner(2)), coarse_word(plane, place + corner(3)));
}

fn blend(four: vec4u, between: vec2u) -> u32 {
    return mixed(mixed(four.x, four.y, between.x), mixed(four.z, four.w, between.x), between.y);
}

fn mixed_beds(start: i32, end: i32, along: u32) -> i32 {
    return start + (((end - start) * i32(along >> 6)) >> 2);
}

fn outer_weight(near: i32, far: i32) -> i32 {
    let sharp = -((near * near * far) >> 15);
    return sharp + part(((((near * near * near) >> 14) * 171) >> 10) - sharp, SOFTNESS);
}

fn cubic(t: i32) -> vec4i {
    let before = outer_weight(256 - t, t);
    let after = outer_weight(t, 256 - t);
    return vec4i(before, 4 * (256 - t) - 2 * before + after, 4 * t + before - 2 * after, after);
}

fn varied(land: u32, noise: u32, which: u32) -> i32 {
    return 128 + part(byte(land, which) - 128, 225) + part(byte(noise, which) - 128, 102);
}

fn coarse_height(place: vec2i, column: i32, row: i32) -> i32 {
    return bitcast<i32>(coarse_word(HEIGHTS, place + 2 * vec2i(column, row) - 3));
}

@compute @workgroup_size(8, 8)
fn interpolate(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if is_outside(cell) { return; }
    let place = cell + vec2i(job.fine.x, job.fine.y);
    let between = 192 - 128 * vec2u(place & vec2i(1));
    let beds = bitcast<vec4i>(corners(BEDS, place));
    keep(BEDS, cell, bitcast<u32>(mixed_beds(mixed_beds(beds.x, beds.y, between.x), mixed_beds(beds.z, beds.w, between.x), between.y)));
    let noise = blend(vec4u(draw(place + corner(0)), draw(place + corner(1)), draw(place + corner(2)), draw(place + corner(3))), between);
    var land = blend(corners(LAND, place), between);
    land = (land & 0xffff) | bytes_of(vec4i(0, 0, varied(land, noise, CRAGS), varied(land, noise, GULLIES)));
    let face = blend(corners(FACE, place), between);
    keep(NOISE, cell, noise);
    keep(LAND, cell, land);
    keep(FACE, cell, (face & 0xffffff) | bytes_of(vec4i(0, 0, 0, byte(face, MOTTLE) + part(byte(noise, 0) - 128, job.rates.mottle))));

    let first = coarse_height(place, 1, 1);
    let slope = slope_of(above(coarse_height(place, 2, 1), first), above(coarse_height(place, 1, 2), first));
    let warp = part(share(job.rates.warp + part(gullied(land), GULLY_WARP)), unless_sheer(slope));
    let across = cubic(i32(between.x) + part(byte(noise, 0) - 128, warp));
    let down = cubic(i32(between.y) + part(byte(noise, 1) - 128, warp));
    let own = bitcast<i32>(coarse_word(HEIGHTS, place));
    var sum = 0;
    var least = 0;
    var most = 0;
    for (var v = 0; v < 4; v++) {
        let steps = vec4i(above(coarse_height(place, 0, v), own), above(coarse_height(place, 1, v), own), above(coarse_height(place, 2, v), own), above(coarse_height(place, 3, v), own));
        if v == 1 || v == 2 {
            least = min(least, min(steps.y, steps.z));
            most = max(most, max(steps.y, steps.z));
        }
        sum += down[v] * ((dot(across, steps) + 512) >> 10);
    }
    let steps = (sum + 512) >> 10;
    let kept = clamp(steps, least, most);
    keep(SPARE, cell, raised(own, kept + part(steps - kept, OVERSHOOT)));
}

@compute @workgroup_size(8, 8)
fn sharpen(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if is_outside(cell) { return; }
    let own = number(SPARE, cell);
    var ways = ACROSS;
    var ridge = 0;
    var ravine = 0;
    var bulge = 0;
    var drop = 0;
    var rises = vec2i(0);
    for (var way = 0; way < 8; way++) {
        let a = part(above(own, number(SPARE, cell + ways[way].xy)), ways[way].z);
        let b = part(above(own, number(SPARE, cell - ways[way].xy)), ways[way].z);
        ridge = max(ridge, min(a, b));
        ravine = min(ravine, max(a, b));
        bulge += a + b;
        drop = max(drop, max(a, b));
        rises = select(rises, vec2i((b - a) >> 1), vec2i(0, 1) == vec2i(way));
    }
    let land = word(LAND, cell);
    let solid = 255 - byte(land, LOOSE);
    let slope = slope_of(rises.x, rises.y);
    let taken = unless_sheer(slope);
    let sound = 180 + ((signed_trait(land, HARDNESS) + signed_trait(land, CRAGS)) >> 1);
    let rocky = part(share(part(share((slope - ROCKY_SLOPE) * 2), sound)), solid);
    let craggy = part(rocky, job.rates.crags);
    let runs_off = share(256 + 4 * (slope - job.rates.gully_slope));
    let gullies = part(part(gullied(land), 256 - (rocky >> 1)), 32 + part(runs_off, 224));
    let edge = part(share(part(job.rates.edges, 64 + part(runs_off, 192)) + craggy + (gullies >> 1)), 64 + part(solid, 192));
    let crease = part(ridge + max(ravine, -drop), CREASE) - part(bulge >> 4, FLATTENING - part(craggy, CRAG_BULGE));
    let bump = part(part(min(drop, 3 * job.rates.cell), byte(word(NOISE, cell), 2) - 128), part(craggy, CRAG_BUMP));
    keep(HEIGHTS, cell, raised(own, part(part(crease, edge) + bump, taken)));
    keep(TOOLS, cell, bytes_of(vec4i(rocky, part(gullies, taken), 0, 0)));
}

fn own_share(cell: vec2i) -> u32 {
    return 16 | (((word(TOOLS, cell) & 255) >> 4) << 16);
}

@compute @workgroup_size(8, 8)
fn route(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if is_outside(cell) { return; }
    let eastward = above(number(HEIGHTS, cell + STEPS[0]), number(HEIGHTS, cell + STEPS[1]));
    let southward = above(number(HEIGHTS, cell + STEPS[2]), number(HEIGHTS, cell + STEPS[3]));
    let most = max(abs(eastward), abs(southward));
    let diagonal = u32(min(16 * min(abs(eastward), abs(southward)) / max(most, 1), 15));
    let is_east = u32(eastward > 0);
    let is_south = u32(southward > 0);
    let side = select(2 + is_south, is_east, abs(eastward) > abs(southward));
    keep(WAYS, cell, select(((15 - diagonal) << (4 * side)) | (diagonal << (4 * (4 + 2 * (is_east ^ is_south) + is_south))), 0u, most == 0));
    keep(SUMS, cell, own_share(cell));
}

fn gather(cell: vec2i, source: u32, next: u32) {
    if is_outside(cell) { return; }
    var steps = STEPS;
    var sum = 0u;
    for (var way = 0u; way < 8; way++) {
        sum += ((word(WAYS, cell - steps[way]) >> (4 * way)) & 15) * word(source, cell - steps[way]);
    }
    keep(next, cell, ((sum >> 4) & 0x0fff0fff) + own_share(cell));
}

@compute @workgroup_size(8, 8)
fn gather_there(@builtin(global_invocation_id) id: vec3u) {
    gather(vec2i(id.xy), SUMS, SUMS + 1);
}

@compute @workgroup_size(8, 8)
fn gather_back(@builtin(global_invocation_id) id: vec3u) {
    gather(vec2i(id.xy), SUMS + 1, SUMS);
}

@compute @workgroup_size(8, 8)
fn carve(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if is_outside(cell) { return; }
    let own = number(HEIGHTS, cell);
    var steps = STEPS;
    var drop = 0;
    for (var way = 0; way < 8; way++) {
        drop = max(drop, part(above(own, number(HEIGHTS, cell + steps[way])), select(181, 256, way < 4)));
    }
    let slope = slope_of(2 * drop, 0);
    let rocky = byte(word(TOOLS, cell), 0);
    let area = i32(word(LAST_SUMS, cell) & 0xffff);
    let debris = i32(word(LAST_SUMS, cell) >> 16);
    let excess = min(min(7 * (area - 76), 3 * (area - 76) + 20), min(area + 150, 640));
    let cut = part(part(min(drop, job.rates.cell), excess + (abs(excess) >> 2) - 28), part(byte(word(TOOLS, cell), 1), GULLY_CUT));

    let land = word(LAND, cell);
    let place = ((bitcast<u32>((own >> 6) + number(BEDS, cell)) * u32(job.rates.per_bed)) >> 12) + bitcast<u32>(part(signed_trait(land, GULLIES), BED_WOBBLE));
    let within = i32(place & 255);
    let strength = bitcast<i32>(hash(job.rates.key, (place >> 8) & 0xfff)) >> 23;
    let stair = share(128 + part(within - 128, RISER)) - within;
    let stepped = min(share(part(part(rocky, share(strength + LEDGE_STRENGTH)), job.rates.ledges)), share(LEDGE_SLOPE - slope));
    keep(SPARE, cell, raised(own, part(part(job.rates.bed, stair), min(stepped, 230)) - cut));

    let resting = part(share((debris * 256 - area * rocky) >> 5), share((225 - slope) * 4));
    let loose = byte(land, LOOSE) + part(resting, SCREE) - (share(slope - 256) >> 1);
    let face = word(FACE, cell);
    keep(LAND, cell, (land & ~0xffu) | bytes_of(vec4i(loose, 0, 0, 0)));
    keep(FACE, cell, (face & ~0xffu) | bytes_of(vec4i(byte(face, FLOW) + part(excess, job.rates.veins), 0, 0, 0)));
}

@compute @workgroup_size(8, 8)
fn settle(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if is_outside(cell) { return; }
    let own = number(SPARE, cell);
    var steps = STEPS;
    var sum = 0;
    for (var way = 0; way < 8; way++) {
        sum += above(number(SPARE, cell + steps[way]), own) * select(1, 2, way < 4);
    }
    let hollow = (sum + 8) >> 4;
    keep(HEIGHTS, cell, raised(own, part(hollow, share(CREEP + part(byte(word(LAND, cell), LOOSE), LOOSE_CREEP)))));
    let bend = (clamp(hollow, -job.rates.cell, job.rates.cell) * job.rates.per_step) >> 13;
    let face = word(FACE, cell);
    let bent = 128 + part(byte(face, HOLLOW) - 128, 170) + (bend >> 1);
    keep(FACE, cell, bytes_of(vec4i(byte(face, FLOW), bent, byte(face, SKY) - part(max(bend, bend >> 1), 48), byte(face, MOTTLE))));
}
