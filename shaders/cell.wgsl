// What a process knows of a cell, besides its own rates.
//
// `at` is a column and row of the region, and a "cell" is an index into the per-cell buffers. For each field
// that a process reads there is a generated `NAME_of(cell)`, which gives a map's neutral value, or 0, if it is off.
// `before_of(cell)` is the field that the step writes, as it stood before.

fn region_size() -> vec2u {
    return vec2u(job.width, job.height);
}

// Where the region wraps, the place within it that a place near it stands for.
fn wrapped(at: vec2i) -> vec2i {
    if FUSED || job.wraps == 0u {
        return at;
    }
    let size = vec2i(region_size());
    return at + select(vec2i(0), size, at < vec2i(0)) - select(vec2i(0), size, at >= size);
}

fn in_region(at: vec2i) -> bool {
    return all(vec2u(wrapped(at)) < region_size());
}

// Off the grid it is some other place's cell.
fn cell_of(at: vec2i) -> u32 {
    let inside = min(vec2u(wrapped(at)), region_size() - 1u);
    return inside.y * job.width + inside.x;
}

// Off the grid it is `NODATA`, which to water is a wall.
fn before(at: vec2i) -> i32 {
    return select(NODATA, before_of(cell_of(at)), in_region(at));
}

fn before_or_zero(at: vec2i) -> i32 {
    return select(0, before_of(cell_of(at)), in_region(at));
}

// The cell that a cell drains to, or itself.
fn receiver_of(cell: u32) -> u32 {
    return cell_of(vec2i(vec2u(cell % job.width, cell / job.width)) + step_of(direction(flow[cell])));
}

// Whether the neighbour in a direction drains to a place.
fn drains_to(at: vec2i, heading: u32) -> bool {
    let donor = at + step_of(heading);
    return in_region(donor) && direction(flow[cell_of(donor)]) == (heading ^ 1u);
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
