// Protection: each cell is put back toward its starting height, by the share in the protection map.

fn protect(cell: u32, height: i32) -> i32 {
    let share = select(0u, u32(protection_of(cell)), erodes(flow[cell]));
    return height + scale(shape_of(cell) - height, share << (16u - FACTOR_BITS));
}
