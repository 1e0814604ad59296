// Uplift: every cell that erodes rises. One unit past the limit is enough for routing to refuse it.

fn uplift(cell: u32, height: i32) -> i32 {
    let rise = i32(apply_factor(job.uplift_rate, u32(uplift_of(cell))));
    return select(height, min(height + rise, LIMIT + 1), erodes(flow[cell]));
}
