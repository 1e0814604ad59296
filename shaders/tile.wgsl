// A workgroup's tile: its cells, the halo of one cell round them, and its workgroup memory.
//
// A "local" place is a column and row of the tile. A "spot" is an index into the tile and its halo.

const PITCH = TILE + 2u;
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
    return u32((local.y + 1) * i32(PITCH) + local.x + 1);
}

fn local_of(spot: u32) -> vec2i {
    return vec2i(vec2u(spot % PITCH, spot / PITCH)) - 1;
}

fn in_tile(local: vec2i) -> bool {
    return all(vec2u(local) < vec2u(TILE));
}

fn on_grid(local: vec2i) -> bool {
    return in_region(origin + local);
}

// The cell at a place in or near the tile. Off the grid it is some other invocation's cell.
fn cell_at(local: vec2i) -> u32 {
    return cell_of(origin + local);
}

fn tile_at(local: vec2i) -> u32 {
    let at = vec2u(wrapped(origin + local)) / TILE;
    return at.y * job.tiles_across + at.x;
}

// The `i`th of the `HALO` places round the tile.
fn halo_place(i: u32) -> vec2i {
    let along = i32(i / 4u) - 1;
    let top_or_bottom = select(vec2i(along, -1), vec2i(along + 1, i32(TILE)), (i & 1u) != 0u);
    let left_or_right = select(vec2i(-1, along + 1), vec2i(i32(TILE), along), (i & 1u) != 0u);
    return select(top_or_bottom, left_or_right, (i & 2u) != 0u);
}
