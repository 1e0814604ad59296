// Talus: a cell drops until no neighbour lies below it by more than the angle of repose.

fn talus(at: vec2i) -> i32 {
    let word = flow[cell_of(at)];
    // The cell's random byte varies the limit, so that it cuts no straight ridge.
    let crag = (word >> CRAG_SHIFT) & 0xffu;
    let side = job.talus_rise - (job.talus_rise >> 2u) + scale(job.talus_rise >> 1u, crag << 8u);
    let limit = min(lowest_before(at, 0u) + side, lowest_before(at, FIRST_DIAGONAL) + 2 * scale(side, DIAGONAL));
    let height = before_of(cell_of(at));
    return select(height, min(height, limit), erodes(word));
}

// The lowest of the neighbours in four directions.
fn lowest_before(at: vec2i, first: u32) -> i32 {
    let a = min(before(at + step_of(first)), before(at + step_of(first + 1u)));
    return min(a, min(before(at + step_of(first + 2u)), before(at + step_of(first + 3u))));
}
