// What a process knows of a cell, besides its own rates.
//
// `at` is a column and row of the region, and a "cell" is an index into the per-cell buffers. For each field
// that a process reads there is a generated `NAME_of(cell)`, which gives a map's neutral value if it is off.
// `before_of(cell)` is the field that the step writes, as it stood before.

fn in_region(at: vec2i) -> bool {
    return all(vec2u(at) < vec2u(job.width, job.height));
}

// Off the grid it is some other place's cell.
fn cell_of(at: vec2i) -> u32 {
    let inside = min(vec2u(at), vec2u(job.width, job.height) - 1u);
    return inside.y * job.width + inside.x;
}

// Off the grid it is `NODATA`, which to water is a wall.
fn before(at: vec2i) -> i32 {
    return select(NODATA, before_of(cell_of(at)), in_region(at));
}

// How many columns and rows away the step may read the field that it writes.
fn reach() -> i32 {
    return i32(step_reach(turn.step));
}

fn direction(word: u32) -> u32 {
    return word & DIRECTION_MASK;
}

// Whether the cell with a flow word has data, and is no outlet.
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

// value × fraction / 2¹⁶, rounded down, for a fraction of at most 2¹⁶.
fn scale(value: i32, fraction: u32) -> i32 {
    return (value >> 16u) * i32(fraction) + i32(((u32(value) & 0xffffu) * fraction) >> 16u);
}

// A value times a map's factor, rounded down.
fn apply_factor(value: u32, factor: u32) -> u32 {
    return (value >> FACTOR_BITS) * factor + (((value & ((1u << FACTOR_BITS) - 1u)) * factor) >> FACTOR_BITS);
}
