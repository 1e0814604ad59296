// Subsidence: the ground that the uplift map does not lift sinks.

fn subside(cell: u32, height: i32) -> i32 {
    return max(height - select(0, sinking(job.subside_rate, uplift_of(cell)), erodes(flow[cell])), -LIMIT);
}
