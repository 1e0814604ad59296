// Drainage as a service to the processes: the flood, routing and the upstream sum.
//
// `ground` holds the heights, and is the floor of the flood. `surface` holds the flooded heights; tiles read
// their neighbours' cells while those change, hence its atomics. `areas` holds the upstream sum of whatever
// weights it was filled with.

fn drain(now: Turn) {
    switch now.phase {
        case BEGIN: { flood_begin(); }
        case RAISE: { flood_raise(); }
        case LOWER: { flood_lower(); }
        case ROUTE: { route(); }
        case HOP: { accumulate_between_tiles(); }
        case SPREAD: { accumulate_inflow(); }
        case SETTLE: { flood_keep(); }
        default: {}
    }
}

fn is_awake(now: Turn) -> bool {
    if now.phase == RAISE || now.phase == LOWER {
        let woken = atomicLoad(&tiles[tile].woken[(now.serial + 1u) % 2u]) == now.serial;
        return select(woken, now.phase == RAISE || tiles[tile].wet != 0u, now.round == 0u);
    }
    return now.phase != HOP || tile * THREADS < now.parcels;
}

fn flow_at(local: vec2i) -> u32 {
    return select(OUTSIDE, flow[cell_at(local)], on_grid(local));
}

fn level(spot: u32) -> i32 {
    return atomicLoad(&levels[spot]);
}

// Fills `levels` from `surface`. Off the grid stands a wall.
fn load_surface() {
    var loaded: array<i32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        loaded[k] = surface_at(owned(k));
    }
    for (var i = lane; i < HALO; i += THREADS) {
        atomicStore(&levels[spot_at(halo_place(i))], surface_at(halo_place(i)));
    }
    for (var k = 0u; k < OWNED; k++) {
        atomicStore(&levels[spot_at(owned(k))], loaded[k]);
    }
}

fn surface_at(local: vec2i) -> i32 {
    return select(NODATA, atomicLoad(&surface[cell_at(local)]), on_grid(local));
}

// Whether any invocation says yes. `ballot` must rise from one call to the next, from 1.
fn anyone(yes: bool, ballot: u32) -> bool {
    if yes {
        atomicStore(&tally, ballot);
    }
    return workgroupUniformLoad(&tally) == ballot;
}
