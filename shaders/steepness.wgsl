// The slope exponent n: a profile moves Sⁿ⁻¹ times as fast.

// The slope goes half-way to the one before this pass's uplift.
fn measure_slope(cell: u32, slope: i32) -> i32 {
    let fall = before_uplift(cell) - before_uplift(receiver_of(cell));
    let now = log_two(fall) - job.steepness_side - log_length(direction(flow[cell]));
    return (slope + max(now, job.steepness_least_slope)) >> 1u;
}

fn before_uplift(cell: u32) -> i32 {
    return surface_of(cell) - select(0, i32(apply_factor(job.steepness_uplift, u32(uplift_of(cell)))), erodes(flow[cell]));
}

fn apply_slope(cell: u32, word: i32) -> i32 {
    let time = max(course_time(word) - raised(slope_of(cell), job.steepness_exponent), job.steepness_least_time);
    return course(direction(u32(word)), select(MOST_LOG, time, course_time(word) < MOST_LOG), course_grade(word));
}
