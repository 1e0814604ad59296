// Carrying sediment: whatever any process wore off joins the load.

// The ground that a cell has lost since its datum, but for uplift and subsidence.
fn wear(cell: u32) -> i32 {
    let worn = datum_of(cell) - height_of(cell) + net_rise(job.carry_uplift, job.carry_subsidence, uplift_of(cell));
    return select(0, worn, erodes(flow[cell]));
}

// What has reached an outlet is exported here, with the fines and what a load's coarser unit rounds off.
// That takes 64 bits, which are two words, the low one first. The tile adds up its own in `sums`.
fn pick_up() {
    if lane < 2u {
        atomicStore(&sums[lane], 0u);
    }
    workgroupBarrier();
    var exported = vec2u(0u);
    for (var k = 0u; k < OWNED; k++) {
        if on_grid(owned(k)) {
            let cell = cell_at(owned(k));
            let worn = wear(cell);
            let coarse = worn - scale(max(max(worn, 0) - sediment_of(cell), 0), job.carry_fines);
            let load = before_of(cell);
            let gained = ((coarse >> (LOAD_BITS - 1u)) + 1) >> 1u;
            let kept = select(0, clamp(load + gained, -job.carry_most, job.carry_most), erodes(flow[cell]));
            store(cell, kept);
            exported = wide_sum(exported, vec2u(vec2i(worn, worn >> 31u)));
            exported = wide_sum(exported, vec2u(u32(load - kept) << LOAD_BITS, u32((load - kept) >> (32u - LOAD_BITS))));
        }
    }
    atomicAdd(&sums[1], wide_sum(exported, vec2u(atomicAdd(&sums[0], exported.x), 0u)).y);
    workgroupBarrier();
    if lane == 0u {
        let whole = vec2u(atomicLoad(&sums[0]), atomicLoad(&sums[1]));
        atomicAdd(&status.exported[1], wide_sum(whole, vec2u(atomicAdd(&status.exported[0], whole.x), 0u)).y);
    }
}

fn wide_sum(a: vec2u, b: vec2u) -> vec2u {
    return a + b + vec2u(0u, u32(a.x + b.x < a.x));
}

fn thin(cell: u32, loose: i32) -> i32 {
    return clamp(loose - max(wear(cell), -LIMIT), 0, LIMIT);
}

fn mark_datum(cell: u32, earlier: i32) -> i32 {
    return height_of(cell);
}
