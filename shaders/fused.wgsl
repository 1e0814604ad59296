// Drainage with uplift, incision, talus and creep in one pipeline, for a job that has no other process.
//
// A small region's time is nearly all in the gaps between dispatches. Here no dispatch finds its turn taken,
// and a pass's last step also does the next pass's uplift and the first raise of its flood. For that it works
// out the halo's new heights too. The steps go back and forth between `ground` and `spare`, and end in `ground`.

fn takes(now: Turn) -> bool {
    return true;
}

fn work(now: Turn) {
    if now.phase != STEP {
        drain(now);
    } else if step_kernel(now.step) == KERNEL_incise {
        incise();
    } else {
        smooth_tile(now);
    }
}

fn before_of(cell: u32) -> i32 {
    if step_from_spare(turn.step) != 0u {
        return spare[cell];
    }
    return ground[cell];
}

fn store(cell: u32, height: i32) {
    if step_from_spare(turn.step) != 0u {
        ground[cell] = height;
    } else {
        spare[cell] = height;
    }
}

// The height that a pass's flood starts from.
fn lifted(cell: u32, height: i32) -> i32 {
    return uplift(cell, height);
}

// A place's height after the step, and with `then_lift` the next pass's uplift.
fn stepped(local: vec2i, then_lift: bool) -> i32 {
    if !on_grid(local) {
        return NODATA;
    }
    var height: i32;
    switch step_kernel(turn.step) {
        case KERNEL_creep: { height = creep(origin + local); }
        case KERNEL_talus: { height = talus(origin + local); }
        default: { height = before_of(cell_at(local)); }
    }
    if then_lift {
        height = uplift(cell_at(local), height);
    }
    return height;
}

// `now` is `turn`, but known to be uniform.
fn smooth_tile(now: Turn) {
    let goes_on = now.step_index + 1u == job.steps && now.done + 1u < job.passes;
    // The tile's own cells, and then the halo if the flood needs it.
    for (var i = lane; i < TILE * TILE + select(0u, HALO, goes_on); i += THREADS) {
        let is_own = i < TILE * TILE;
        let local = select(halo_place(i - TILE * TILE), owned(i / THREADS), is_own);
        let height = stepped(local, goes_on);
        words[spot_at(local)] = flow_at(local);
        atomicStore(&levels[spot_at(local)], height);
        if is_own && on_grid(local) {
            store(cell_at(local), height);
            if goes_on {
                atomicStore(&surface[cell_at(local)], height);
            }
        }
    }
    if !goes_on {
        return;
    }
    var own: array<u32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        own[k] = words[spot_at(owned(k))];
    }
    workgroupBarrier();
    raise_tile(own, true);
}
