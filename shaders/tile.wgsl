// A workgroup's tile: its cells, the halo of one cell round them, and its workgroup memory.
//
// A "cell" is an index into the per-cell buffers. A "spot" is an index into the tile and its halo.

// There is room for a second ring round the halo, which only creep fills.
const PITCH = TILE + 4u;
const SPOTS = PITCH * PITCH;
// Cells that each invocation owns.
const OWNED = TILE * TILE / THREADS;

var<workgroup> levels: array<atomic<i32>, SPOTS>;
// Each stage says what it keeps in these two.
var<workgroup> words: array<u32, SPOTS>;
var<workgroup> sums: array<atomic<u32>, SPOTS>;
// Zero at the start of a turn.
var<workgroup> tally: atomic<u32>;

var<private> lane: u32;
var<private> tile: u32;
var<private> origin: vec2i;

fn enter_tile(group: vec2u, index: u32) {
    let at = select(group, vec2u(job.tiles_across, job.tiles_down) - 1u - group, BACKWARDS);
    lane = index;
    tile = at.y * job.tiles_across + at.x;
    origin = vec2i(at * TILE);
}

// The column and row within the tile of this invocation's `k`th cell.
fn owned(k: u32) -> vec2i {
    let i = k * THREADS + lane;
    return vec2i(vec2u(i % TILE, i / TILE));
}

fn spot_at(local: vec2i) -> u32 {
    return u32((local.y + 2) * i32(PITCH) + local.x + 2);
}

fn local_of(spot: u32) -> vec2i {
    return vec2i(vec2u(spot % PITCH, spot / PITCH)) - 2;
}

fn in_tile(local: vec2i) -> bool {
    return all(vec2u(local) < vec2u(TILE));
}

fn on_grid(local: vec2i) -> bool {
    return all(vec2u(origin + local) < vec2u(job.width, job.height));
}

// The cell at a place in or near the tile. Off the grid it is some other invocation's cell.
fn cell_at(local: vec2i) -> u32 {
    let at = min(vec2u(origin + local), vec2u(job.width, job.height) - 1u);
    return at.y * job.width + at.x;
}

fn tile_at(local: vec2i) -> u32 {
    let at = vec2u(origin + local) / TILE;
    return at.y * job.tiles_across + at.x;
}

// The `i`th of the `HALO` places round the tile.
fn halo_place(i: u32) -> vec2i {
    return ring_place(i, 1);
}

fn ring_place(i: u32, out: i32) -> vec2i {
    let along = i32(i / 4u) - out;
    let last = i32(TILE) - 1 + out;
    let top_or_bottom = select(vec2i(along, -out), vec2i(along + 1, last), (i & 1u) != 0u);
    let left_or_right = select(vec2i(-out, along + 1), vec2i(last, along), (i & 1u) != 0u);
    return select(top_or_bottom, left_or_right, (i & 2u) != 0u);
}

fn flow_at(local: vec2i) -> u32 {
    return select(OUTSIDE, flow[cell_at(local)], on_grid(local));
}

fn direction(word: u32) -> u32 {
    return word & DIRECTION_MASK;
}

fn erodes(word: u32) -> bool {
    return direction(word) != OUTLET && direction(word) != OUTSIDE;
}

// A direction's step, or none for a cell with no receiver. Two bits a direction hold each axis.
fn step_of(direction: u32) -> vec2i {
    return vec2i((vec2u(STEPS_X, STEPS_Y) >> vec2u(direction * 2u)) & vec2u(3u)) - 1;
}

// The index of a neighbour in rows of some length.
fn beside(index: u32, direction: u32, row: u32) -> u32 {
    let step = step_of(direction);
    return index + u32(step.y * i32(row) + step.x);
}

fn level(spot: u32) -> i32 {
    return atomicLoad(&levels[spot]);
}

// Fills `levels` from `surface`. Off the grid stands a wall.
fn load_surface() {
    var loaded: array<i32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        loaded[k] = surface_at(owned(k));
    }
    for (var i = lane; i < HALO; i += THREADS) {
        atomicStore(&levels[spot_at(halo_place(i))], surface_at(halo_place(i)));
    }
    for (var k = 0u; k < OWNED; k++) {
        atomicStore(&levels[spot_at(owned(k))], loaded[k]);
    }
}

fn surface_at(local: vec2i) -> i32 {
    return select(NODATA, atomicLoad(&surface[cell_at(local)]), on_grid(local));
}

// Whether any invocation says yes. `ballot` must rise from one call to the next, from 1.
fn anyone(yes: bool, ballot: u32) -> bool {
    if yes {
        atomicStore(&tally, ballot);
    }
    return workgroupUniformLoad(&tally) == ballot;
}

// value × fraction / 2¹⁶, rounded down, for a fraction of at most 2¹⁶.
fn scale(value: i32, fraction: u32) -> i32 {
    return (value >> 16u) * i32(fraction) + i32(((u32(value) & 0xffffu) * fraction) >> 16u);
}
