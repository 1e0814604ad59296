// Routing: each cell drains to its steepest neighbour (D8), or with wander to the steepest by its own
// weights. The tile's share of accumulation follows in the same turn, while the old and new receivers are at hand.

fn route() {
    var old: array<u32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        // Off the grid, `flow_at` would read a cell that another invocation writes in this turn.
        old[k] = OUTSIDE;
        if on_grid(owned(k)) {
            old[k] = flow[cell_at(owned(k))];
        }
    }
    load_surface();
    clear_paths();
    workgroupBarrier();

    var changed = false;
    var moved: array<u32, OWNED>;
    for (var k = 0u; k < OWNED; k++) {
        let spot = spot_at(owned(k));
        let cell = cell_at(owned(k));
        var word = old[k];
        if erodes(word) && level(spot) > LIMIT {
            atomicStore(&status.slots[slot].too_high, 1u);
            // It may not drain, so end every path here.
            word = OUTLET;
        } else if erodes(word) {
            word = (word & ~DIRECTION_MASK) | receiver(spot, word);
            if turn.done + 1u >= job.passes || job.lakes != 0u {
                word = (word & ~FLOODED) | select(0u, FLOODED, level(spot) > ground[cell]);
            }
            if word != old[k] {
                flow[cell] = word;
            }
            if direction(word) != direction(old[k]) {
                moved[k] = areas[cell];
                changed = true;
            }
        }
        words[spot] = beside(spot, direction(word), PITCH);
    }
    if !anyone(changed || turn.routed == 0u, 1u) {
        return;
    }

    for (var k = 0u; k < OWNED; k++) {
        if moved[k] != 0u {
            move_area(spot_at(owned(k)), direction(old[k]), moved[k]);
        }
    }
    find_shortcuts();
    workgroupBarrier();
    send_parcels();
    add_sums();
}

fn receiver(spot: u32, word: u32) -> u32 {
    var heading = steepest(spot);
    if job.wander_side != 0u {
        let spread = (word >> WANDER_SHIFT) * WANDER_FACTOR;
        let digits = spread ^ (spread >> 15u);
        var best = vec2i(0);
        var lower = 0u;
        for (var d = 0u; d < 8u; d++) {
            let loss = ((digits >> (4u * d)) & 0xfu) * select(job.wander_side, job.wander_diagonal, d >= FIRST_DIAGONAL);
            let weight = select(SIDE_WEIGHT, DIAGONAL_WEIGHT, d >= FIRST_DIAGONAL) - (loss >> 4u);
            let drop = level(spot) - level(beside(spot, d, PITCH));
            let pull = (drop >> DROP_SHIFT) * i32(weight);
            best = select(best, vec2i(pull, i32(d)), pull > best.x);
            lower += u32(drop > 0);
        }
        heading = select(heading, u32(best.y), lower >= OPEN_SLOPE && best.x > 0);
    }
    return heading;
}

fn steepest(spot: u32) -> u32 {
    let side = lowest_of_four(spot, 0u);
    let diagonal = lowest_of_four(spot, FIRST_DIAGONAL);
    // The climb rounds down, so this is exactly "the drop over √2 is the greater".
    let climb = scale(diagonal.x - level(spot), DIAGONAL);
    return u32(select(side.y, diagonal.y, climb < side.x - level(spot)));
}

// The lowest level in four directions, and the first direction that has it.
fn lowest_of_four(spot: u32, first: u32) -> vec2i {
    let a = lower_of(toward(spot, first), toward(spot, first + 1u));
    return lower_of(a, lower_of(toward(spot, first + 2u), toward(spot, first + 3u)));
}

fn toward(spot: u32, direction: u32) -> vec2i {
    return vec2i(level(beside(spot, direction, PITCH)), i32(direction));
}

fn lower_of(a: vec2i, b: vec2i) -> vec2i {
    return select(a, b, b.x < a.x);
}
