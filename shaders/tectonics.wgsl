// How far a cell with a factor in the uplift map rises or sinks.

fn sinking(subsidence: u32, factor: i32) -> i32 {
    return i32(apply_factor(subsidence, u32(max(i32(1u << FACTOR_BITS) - factor, 0))));
}

fn net_rise(uplift: u32, subsidence: u32, factor: i32) -> i32 {
    return i32(apply_factor(uplift, u32(factor))) - sinking(subsidence, factor);
}
