// Keeping the shape: a blur of how far the ground has drifted from its shape is added back.

fn measure_drift(at: vec2i) -> i32 {
    let cell = cell_of(at);
    return select(0, clamp(shape_of(cell) - height_of(cell), -job.keep_shape_most, job.keep_shape_most), erodes(flow[cell]));
}

// Cells that do not erode, and places off the grid, have no drift.
fn blur_drift(at: vec2i) -> i32 {
    let apart = vec2i(reach(), 0);
    let blurred = one_two_one(blurred_down(at - apart), blurred_down(at), blurred_down(at + apart));
    return select(0, blurred, erodes(flow[cell_of(at)]));
}

fn blurred_down(at: vec2i) -> i32 {
    let apart = vec2i(0, reach());
    return one_two_one(before_or_zero(at - apart), before_or_zero(at), before_or_zero(at + apart));
}

fn one_two_one(first: i32, middle: i32, last: i32) -> i32 {
    return (first + 2 * middle + last + 2) >> 2u;
}

fn restore_shape(cell: u32, height: i32) -> i32 {
    return clamp(height + drift_of(cell), min(job.keep_shape_floor, height), max(LIMIT, height));
}
