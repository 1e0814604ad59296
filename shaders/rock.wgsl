// Rock: the logarithm of the hardness of whatever lies at the surface.

fn expose_rock(cell: u32, earlier: i32) -> i32 {
    let passes = turn.done + 1u;
    let uplift = (job.rock_uplifted + job.rock_uplift * passes) >> 8u;
    let subsidence = (job.rock_subsided + job.rock_subsidence * passes) >> 8u;
    let structure = structure_of(cell);
    let height = (height_of(cell) >> (16u - STRUCTURE_BITS)) + (structure >> STRUCTURE_LOG_BITS);
    let bed = (u32(height - net_rise(uplift, subsidence, uplift_of(cell))) * job.rock_per_bed) >> 20u;
    // Hard and soft formations take turns.
    let formation = (bed * 15u) >> 6u;
    let strength = (384 + (shade(job.rock_key, formation) >> 2u)) * (1 - 2 * i32((formation ^ job.rock_key) & 1u));
    let shades = 5 * strength + 3 * shade(~job.rock_key, bed);
    let half_patch = (structure << (32u - STRUCTURE_LOG_BITS)) >> (32u - STRUCTURE_LOG_BITS);
    return select(((shades * job.rock_contrast) >> 12u) + 2 * half_patch, job.rock_loose, sediment_of(cell) >= job.rock_cover);
}

// A layer's random number, from −512 to 511.
fn shade(key: u32, layer: u32) -> i32 {
    var bits = layer + key;
    bits = (bits ^ (bits >> 16u)) * FIRST_HASH_FACTOR;
    bits = (bits ^ (bits >> 15u)) * SECOND_HASH_FACTOR;
    return i32(bits) >> 22u;
}
