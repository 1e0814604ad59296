// Incision: each channel cell takes the height found one pass of travel time downstream.
//
// About a tenth of the cells are channels, so they are first listed in `words`, to fill whole
// subgroups with walks. Where walks can be very long, each round takes only some of the cells.

fn incise() {
    let to_spare = job.creep_rounds % 2u == 1u;
    for (var k = turn.round; k < OWNED; k += job.incise_rounds) {
        if on_grid(owned(k)) {
            let cell = cell_at(owned(k));
            let height = atomicLoad(&surface[cell]);
            if areas[cell] >= job.channel_cells {
                words[atomicAdd(&tally, 1u)] = cell;
            } else {
                store_height(to_spare, cell, height);
            }
        }
    }
    workgroupBarrier();
    for (var i = lane; i < atomicLoad(&tally); i += THREADS) {
        let cell = words[i];
        store_height(to_spare, cell, min(atomicLoad(&surface[cell]), height_reached(cell)));
    }
}

// The way from a cell to its receiver. An outlet's leads to itself.
struct Link {
    next: u32,
    time: u32,
    uplift_factor: u32,
}

fn link_from(cell: u32) -> Link {
    let heading = direction(flow[cell]);
    let both = cell_factors(cell);
    let time = travel_time(areas[cell], heading, both >> 16u);
    let ends = heading >= OUTLET;
    return Link(beside(cell, heading, job.width), select(time, NEVER, ends), select(both & 0xffffu, 0u, ends));
}

fn height_reached(start: u32) -> i32 {
    var cell = start;
    var time_left = PASS_TIME;
    // Uplift factor times time, summed over the links walked.
    var rise = 0u;
    var links = 0u;
    // One exit, and only loop variables used after it: Mesa 22 miscompiles less plain forms.
    var link = link_from(cell);
    for (; link.time <= time_left; links++) {
        rise += link.uplift_factor * link.time;
        time_left -= link.time;
        cell = link.next;
        link = link_from(cell);
    }
    rise += link.uplift_factor * time_left;
    note_chain(links);
    let here = unlifted(cell);
    var cut = 0;
    if link.time != NEVER {
        let shift = firstLeadingBit(link.time | PASS_TIME) - firstLeadingBit(PASS_TIME);
        cut = scale(here - unlifted(link.next), (time_left << 16u) / (link.time >> shift)) >> shift;
    }
    let rest = scale(i32(job.uplift), rise % PASS_TIME * 2u) >> FACTOR_BITS;
    return here - cut + lift(rise / PASS_TIME) + rest;
}

fn travel_time(area: u32, heading: u32, hardness: u32) -> u32 {
    let shift = firstLeadingBit(area | (1u << MANTISSA_BITS)) - MANTISSA_BITS;
    let row = (shift << MANTISSA_BITS) + (area >> shift);
    let plain = status.travel_times[row * 2u + u32((heading & FIRST_DIAGONAL) != 0u)];
    if job.mapped == 0u || plain == NEVER {
        return plain;
    }
    // The product saturates well before it could overflow.
    let saturates = (plain >> 16u) * hardness >= NEVER >> (16u - FACTOR_BITS);
    return select(clamp(apply_factor(plain, hardness), 1u, NEVER), NEVER, saturates);
}

// A cell's flooded height without this pass's uplift, or any fill behind the dam that uneven uplift makes.
fn unlifted(cell: u32) -> i32 {
    let flooded = atomicLoad(&surface[cell]);
    let rise = select(0, lift(cell_factors(cell) & 0xffffu), erodes(flow[cell]));
    if job.mapped == 0u {
        return flooded - rise;
    }
    return max(ground[cell] - rise, flooded - job.top_uplift);
}
