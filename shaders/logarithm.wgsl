// Base-2 logarithms and powers in integers: the twins of `src/erosion/logarithm.rs`.

// A number counts as at least 1.
fn log_two(number: i32) -> i32 {
    let bits = u32(max(number, 1));
    let top = firstLeadingBit(bits);
    let straight = i32(top << LOG_BITS) + (i32((bits << (31u - top)) >> (31u - LOG_BITS)) & (DOUBLING - 1));
    return straight + bow(straight, LOG_BOW);
}

// It is 0 for a negative power, and stops at `MOST_LOG`.
fn exp_two(power: i32) -> i32 {
    let bounded = clamp(power, -DOUBLING, MOST_LOG);
    let mantissa = DOUBLING + (bounded & (DOUBLING - 1)) - bow(bounded, EXP_BOW);
    return i32(u32(mantissa << (30u - LOG_BITS)) >> u32(30 - (bounded >> LOG_BITS)));
}

fn bow(logarithm: i32, depth: i32) -> i32 {
    let fraction = logarithm & (DOUBLING - 1);
    return (fraction * (DOUBLING - fraction) * depth + 512 * DOUBLING) >> (LOG_BITS + 10u);
}

// The logarithm of a power, from that of its base.
fn raised(logarithm: i32, exponent: i32) -> i32 {
    return (logarithm * exponent) >> EXPONENT_BITS;
}
