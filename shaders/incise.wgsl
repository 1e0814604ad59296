// Incision by stream power: each channel cell takes the height found one pass of travel time downstream.
// Where depressions fill, this is also the step that makes the flooded heights the ground.
//
// About a tenth of the cells are channels, so they are first listed in `words`, to fill whole
// subgroups with walks. Where walks can be very long, each round takes only some of the cells.

fn incise() {
    for (var k = turn.round; k < OWNED; k += step_rounds(turn.step)) {
        if on_grid(owned(k)) {
            let cell = cell_at(owned(k));
            let flooded = surface_of(cell);
            var height = flooded;
            if job.lakes != 0u {
                height = before_of(cell);
            }
            if u32(area_of(cell)) >= job.incise_channel && height >= flooded {
                words[atomicAdd(&tally, 1u)] = cell;
            } else {
                store(cell, height);
            }
        }
    }
    workgroupBarrier();
    for (var i = lane; i < atomicLoad(&tally); i += THREADS) {
        let cell = words[i];
        store(cell, min(surface_of(cell), height_reached(cell)));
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
    let ends = heading >= OUTLET;
    // A link takes some time whatever the buffers hold, so every walk ends.
    let time = max(travel_time(cell, heading), 1u);
    return Link(beside(cell, heading, job.width), select(time, NEVER, ends), select(u32(uplift_of(cell)), 0u, ends));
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
    let rest = scale(i32(job.incise_uplift), rise % PASS_TIME * 2u) >> FACTOR_BITS;
    return here - cut + i32(apply_factor(job.incise_uplift, rise / PASS_TIME)) + rest;
}

fn travel_time(cell: u32, heading: u32) -> u32 {
    let area = u32(area_of(cell));
    let shift = firstLeadingBit(area | (1u << MANTISSA_BITS)) - MANTISSA_BITS;
    let row = (shift << MANTISSA_BITS) + (area >> shift);
    let plain = status.travel_times[row * 2u + u32((heading & FIRST_DIAGONAL) != 0u)];
    if !has_hardness() || plain == NEVER {
        return plain;
    }
    let hardness = u32(hardness_of(cell));
    // The product saturates well before it could overflow.
    let saturates = (plain >> 16u) * hardness >= NEVER >> (16u - FACTOR_BITS);
    return select(clamp(apply_factor(plain, hardness), 1u, NEVER), NEVER, saturates);
}

// A cell's flooded height without this pass's uplift, or any fill behind the dam that uneven uplift makes.
fn unlifted(cell: u32) -> i32 {
    let flooded = surface_of(cell);
    let rise = select(0, i32(apply_factor(job.incise_uplift, u32(uplift_of(cell)))), erodes(flow[cell]));
    if !has_uplift() {
        return flooded - rise;
    }
    return max(before_of(cell) - rise, flooded - job.incise_top_uplift);
}
