// Uplift: every cell that erodes rises. It also sets where the flood starts from.

fn uplift() {
    for (var k = 0u; k < OWNED; k++) {
        if on_grid(owned(k)) {
            let cell = cell_at(owned(k));
            let word = flow[cell];
            let height = select(ground[cell], lifted(cell, word, ground[cell]), turn.done < job.passes);
            ground[cell] = height;
            // With no drainage tree to start from, the flood comes down from above everything.
            atomicStore(&surface[cell], select(height, NODATA, turn.routed == 0u && erodes(word)));
        }
    }
    if lane == 0u {
        tiles[tile].wet = 1u;
    }
}

// One unit past the limit is enough for routing to refuse it.
fn lifted(cell: u32, word: u32, height: i32) -> i32 {
    return select(height, min(height + lift(cell_factors(cell) & 0xffffu), LIMIT + 1), erodes(word));
}

fn cell_factors(cell: u32) -> u32 {
    if job.mapped != 0u {
        return factors[cell];
    }
    return 0x10001u << FACTOR_BITS;
}

// The rise in a pass under an uplift factor.
fn lift(factor: u32) -> i32 {
    return i32(apply_factor(job.uplift, factor));
}

fn apply_factor(value: u32, factor: u32) -> u32 {
    return (value >> FACTOR_BITS) * factor + (((value & ((1u << FACTOR_BITS) - 1u)) * factor) >> FACTOR_BITS);
}
