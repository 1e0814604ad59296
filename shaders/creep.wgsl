// Creep: slopes over the limit slide, then five-point diffusion runs in sub-steps, one a round.
//
// The rounds go back and forth between `spare` and `ground`, and end in `ground`. The last one also
// does the next pass's uplift and the first raise of its flood. For that it works out the halo's
// new heights too.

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

// Halo places that each invocation works out.
const HALO_OWNED = (HALO + THREADS - 1u) / THREADS;

// `now` is `turn`, but known to be uniform.
fn creep(now: Turn) {
    let rounds_left = job.creep_rounds - now.round;
    let from_spare = rounds_left % 2u == 1u;
    var own: array<u32, OWNED>;
    var heights: array<i32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        own[k] = flow_at(owned(k));
        heights[k] = height_at(from_spare, owned(k));
    }
    for (var i = lane; i < 2u * HALO + 8u; i += THREADS) {
        let place = select(ring_place(i - HALO, 2), halo_place(i), i < HALO);
        words[spot_at(place)] = flow_at(place);
        atomicStore(&levels[spot_at(place)], height_at(from_spare, place));
    }
    for (var k = 0u; k < OWNED; k++) {
        atomicStore(&levels[spot_at(owned(k))], heights[k]);
    }
    workgroupBarrier();

    let goes_on = rounds_left == 1u && now.done + 1u < job.passes;
    for (var k = 0u; k < OWNED; k++) {
        heights[k] = crept(owned(k), own[k], goes_on);
        if on_grid(owned(k)) {
            store_height(!from_spare, cell_at(owned(k)), heights[k]);
            if goes_on {
                atomicStore(&surface[cell_at(owned(k))], heights[k]);
            }
        }
    }
    if !goes_on {
        return;
    }
    var halo: array<i32, HALO_OWNED>;
    for (var k = 0u; k < HALO_OWNED && k * THREADS + lane < HALO; k++) {
        let place = halo_place(k * THREADS + lane);
        halo[k] = crept(place, words[spot_at(place)], true);
    }
    workgroupBarrier();
    for (var k = 0u; k < HALO_OWNED && k * THREADS + lane < HALO; k++) {
        atomicStore(&levels[spot_at(halo_place(k * THREADS + lane))], halo[k]);
    }
    for (var k = 0u; k < OWNED; k++) {
        atomicStore(&levels[spot_at(owned(k))], heights[k]);
    }
    workgroupBarrier();
    raise_tile(own, true);
}

fn crept(local: vec2i, word: u32, then_lift: bool) -> i32 {
    let spot = spot_at(local);
    var height = level(spot);
    if erodes(word) {
        if turn.round == 0u && job.slide > 0 {
            height = slide(spot, word);
        } else if turn.round < job.working_rounds {
            height += diffuse(spot, cell_at(local));
        }
        if then_lift {
            height = lifted(cell_at(local), word, height);
        }
    }
    return height;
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
