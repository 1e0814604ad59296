// The flood: `surface` becomes the lowest surface on or above `ground` down which every cell drains.
//
// Cells are first raised until each stands a step above its old receiver. That surface drains, so it
// lies at or above the answer; the raised cells are then lowered by the flood equation. Both sweeps
// are monotone, so a stale read costs a round but never a bit. A tile settles in workgroup memory,
// and wakes a neighbour only if that has a cell that must follow.

// Relaxations between two votes, and the most votes earlier a tile wakes itself for another round.
const RELAXATIONS = 4u;
const VOTES = 64u;

fn flood_step(word: u32) -> i32 {
    return i32(1u << ((word >> STEP_SHIFT) & 7u));
}

fn wake(woken: u32) {
    atomicStore(&tiles[woken].woken[turn.serial % 2u], turn.serial + 1u);
    atomicStore(&status.slots[slot].pending, 1u);
}

fn on_rim(local: vec2i) -> bool {
    return any(vec2u(local - 1) >= vec2u(TILE - 2u));
}

// Sets where the flood starts from. Lakes start where they last stood, so still water settles at once.
fn flood_begin() {
    for (var k = 0u; k < OWNED; k++) {
        if on_grid(owned(k)) {
            let cell = cell_at(owned(k));
            let word = flow[cell];
            var start = ground[cell];
            if FUSED && turn.done < job.passes {
                start = lifted(cell, start);
                ground[cell] = start;
            }
            if job.lakes != 0u && (word & FLOODED) != 0u {
                start = max(start, min(atomicLoad(&surface[cell]) + job.lake_rise, LIMIT));
            }
            // With no drainage tree to start from, the flood comes down from above everything.
            atomicStore(&surface[cell], select(start, NODATA, turn.routed == 0u && erodes(word)));
        }
    }
    if lane == 0u {
        tiles[tile].wet = 1u;
    }
}

// `words` holds the halo's flow words.
fn flood_raise() {
    var own: array<u32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        own[k] = flow_at(owned(k));
    }
    for (var i = lane; i < HALO; i += THREADS) {
        words[spot_at(halo_place(i))] = flow_at(halo_place(i));
    }
    load_surface();
    workgroupBarrier();
    raise_tile(own, turn.round == 0u);
}

// Raises the tile in `levels`. `first` says that this is its first visit of the pass.
fn raise_tile(own: array<u32, OWNED>, first: bool) {
    var below: array<u32, OWNED>;
    var rises: array<i32, OWNED>;
    var earlier: array<i32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        below[k] = beside(spot_at(owned(k)), direction(own[k]), PITCH);
        rises[k] = select(0, flood_step(own[k]), erodes(own[k]));
        earlier[k] = level(spot_at(owned(k)));
    }
    var now = earlier;
    var votes = 1u;
    for (; votes <= VOTES; votes++) {
        var changed = false;
        for (var r = 0u; r < RELAXATIONS; r++) {
            for (var k = 0u; k < OWNED; k++) {
                let needed = min(level(below[k]) + rises[k], NODATA);
                // A lake is left as it stands while it drains by any neighbour, so still water stays still.
                if needed > now[k] && (FUSED || job.lakes == 0u || lowest_neighbour(spot_at(owned(k))) + rises[k] > now[k]) {
                    now[k] = needed;
                    atomicStore(&levels[spot_at(owned(k))], needed);
                    changed = true;
                }
            }
        }
        if !anyone(changed, votes) {
            break;
        }
    }
    if lane == 0u && (votes > 1u || (first && job.lakes == 0u)) {
        tiles[tile].wet = u32(votes > 1u);
    }
    if lane == 0u && votes > VOTES {
        wake(tile);
    }

    for (var k = 0u; k < OWNED; k++) {
        write_back(owned(k), earlier[k], now[k], true);
    }
}

// `words` holds the halo's flow words, and `sums` its ground.
fn flood_lower() {
    var floors: array<i32, OWNED>;
    var rises: array<i32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        floors[k] = ground_at(owned(k));
        rises[k] = flood_step(flow_at(owned(k)));
    }
    for (var i = lane; i < HALO; i += THREADS) {
        let place = halo_place(i);
        words[spot_at(place)] = flow_at(place);
        atomicStore(&sums[spot_at(place)], u32(ground_at(place)));
    }
    load_surface();
    workgroupBarrier();

    var earlier: array<i32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        earlier[k] = level(spot_at(owned(k)));
    }
    var now = earlier;
    var votes = 1u;
    for (; votes <= VOTES; votes++) {
        var changed = false;
        for (var r = 0u; r < RELAXATIONS / 2u; r++) {
            for (var k = 0u; k < OWNED; k++) {
                if now[k] > floors[k] {
                    let enough = max(floors[k], lowest_neighbour(spot_at(owned(k))) + rises[k]);
                    if enough < now[k] {
                        now[k] = enough;
                        atomicStore(&levels[spot_at(owned(k))], enough);
                        changed = true;
                    }
                }
            }
        }
        if !anyone(changed, votes) {
            break;
        }
    }
    if lane == 0u && votes > VOTES {
        wake(tile);
    }

    for (var k = 0u; k < OWNED; k++) {
        write_back(owned(k), earlier[k], now[k], false);
    }
}

fn ground_at(local: vec2i) -> i32 {
    return select(NODATA, ground[cell_at(local)], on_grid(local));
}

fn lowest_neighbour(spot: u32) -> i32 {
    let north = min(min(level(spot - PITCH - 1u), level(spot - PITCH)), level(spot - PITCH + 1u));
    let south = min(min(level(spot + PITCH - 1u), level(spot + PITCH)), level(spot + PITCH + 1u));
    return min(min(north, south), min(level(spot - 1u), level(spot + 1u)));
}

// Stores a cell that has moved, and wakes each tile with a cell that must follow it.
fn write_back(local: vec2i, earlier: i32, now: i32, raised: bool) {
    if now != earlier {
        atomicStore(&surface[cell_at(local)], now);
        if on_rim(local) {
            for (var d = 0u; d < 8u; d++) {
                let next = local + step_of(d);
                if !in_tile(next) && follows(spot_at(next), d ^ 1u, now, raised) {
                    wake(tile_at(next));
                }
            }
        }
    }
}

// Whether a halo cell must move, now that its neighbour in one direction stands at `moved`.
fn follows(spot: u32, towards: u32, moved: i32, raised: bool) -> bool {
    let word = words[spot];
    if raised {
        let rests_on_it = direction(word) == towards || (job.lakes != 0u && erodes(word));
        return rests_on_it && min(moved + flood_step(word), NODATA) > level(spot);
    }
    return max(i32(atomicLoad(&sums[spot])), moved + flood_step(word)) < level(spot);
}

// After the last flood, filled heights are the result. `surface` keeps the ground that lay under them.
fn flood_keep() {
    for (var k = 0u; k < OWNED; k++) {
        if on_grid(owned(k)) && job.lakes == 0u {
            let cell = cell_at(owned(k));
            ground[cell] = atomicExchange(&surface[cell], ground[cell]);
        }
    }
}
