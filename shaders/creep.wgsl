// Creep: slopes over the limit slide, then five-point diffusion runs in sub-steps, one a round.
//
// The rounds go back and forth between `spare` and `ground`, and end in `ground`. The last one also
// does the next pass's uplift.

fn creep_rounds() -> u32 {
    return u32(job.slide > 0) + job.creep_steps;
}

fn store_height(to_spare: bool, cell: u32, height: i32) {
    if to_spare {
        spare[cell] = height;
    } else {
        ground[cell] = height;
    }
}

fn height_at(from_spare: bool, local: vec2i) -> i32 {
    if from_spare {
        return select(NODATA, spare[cell_at(local)], on_grid(local));
    }
    return ground_at(local);
}

fn creep() {
    let rounds_left = creep_rounds() - turn.round;
    let from_spare = rounds_left % 2u == 1u;
    var own: array<u32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        own[k] = flow_at(owned(k));
        atomicStore(&levels[spot_at(owned(k))], height_at(from_spare, owned(k)));
    }
    for (var i = lane; i < HALO; i += THREADS) {
        atomicStore(&levels[spot_at(halo_place(i))], height_at(from_spare, halo_place(i)));
    }
    workgroupBarrier();

    for (var k = 0u; k < OWNED; k++) {
        if !on_grid(owned(k)) {
            continue;
        }
        let spot = spot_at(owned(k));
        let cell = cell_at(owned(k));
        var height = level(spot);
        if erodes(own[k]) && turn.round == 0u && job.slide > 0 {
            height = slide(spot, own[k]);
        } else if erodes(own[k]) {
            height += diffuse(spot, cell);
        }
        if rounds_left == 1u && turn.done + 1u < job.passes {
            begin_pass(cell, own[k], height, true);
        } else {
            store_height(!from_spare, cell, height);
        }
    }
}

fn slide(spot: u32, word: u32) -> i32 {
    let crag = (word >> CRAG_SHIFT) & 0xffu;
    let side = job.slide - (job.slide >> 2u) + scale(job.slide >> 1u, crag << 8u);
    let diagonal = 2 * scale(side, DIAGONAL);
    return min(level(spot), min(lowest_of_four(spot, 0u).x + side, lowest_of_four(spot, FIRST_DIAGONAL).x + diagonal));
}

// What a cell gains in one sub-step.
fn diffuse(spot: u32, cell: u32) -> i32 {
    let height = level(spot);
    let sides = vec4i(level(spot - 1u), level(spot + 1u), level(spot - PITCH), level(spot + PITCH));
    let rises = select(sides - height, vec4i(0), sides == vec4i(NODATA));
    // Four differences can overflow, so their 16-bit halves are summed apart.
    let high = dot(rises >> vec4u(16u), vec4i(1));
    let low = dot(vec4u(rises) & vec4u(0xffffu), vec4u(1u));
    let half_low = select(0u, 0x8000u, job.creep_shift == 0u);
    let moved = high * i32(job.creep_factor) + i32((low * job.creep_factor + half_low) >> 16u);
    let gain = (moved + i32((1u << job.creep_shift) >> 1u)) >> job.creep_shift;
    if gain > 0 && job.infill < 0x10000u && areas[cell] >= job.channel_cells {
        return scale(gain, job.infill);
    }
    return gain;
}
