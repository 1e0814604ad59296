// Belts: the ground beside a river or a glacier that it planes down. See `src/erosion/process/belt.rs`.

// A power of a sum, in height units, from the law's logarithm and exponent.
fn power_law(logarithm: i32, exponent: i32, log_sum: i32) -> i32 {
    return min(exp_two(logarithm + raised(log_sum, exponent)), LIMIT / 2);
}

// The logarithm of the sum whose own belt is as wide as what is left of one.
fn log_sum_of(left: i32, logarithm: i32, inverse: i32) -> i32 {
    return select(-65536, raised(log_two(left) - logarithm, inverse), left > 0);
}

// What is `side` across a side link, over the link in a direction.
fn over_link(side: i32, heading: u32) -> i32 {
    return select(2 * scale(side, DIAGONAL), side, heading < FIRST_DIAGONAL);
}

// The receiver's belt, one link narrower.
fn belt_taken(at: vec2i, heading: u32, side: i32) -> i32 {
    return before_or_zero(at + step_of(heading)) - over_link(side, heading);
}
