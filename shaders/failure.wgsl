// Slope failure: ground that is steeper than its rock stands sheds a share of the excess.

fn fail(at: vec2i) -> i32 {
    let cell = cell_of(at);
    let height = before_of(cell);
    // Every other pass takes the diagonals for its axes.
    let first = (turn.done % 2u) * FIRST_DIAGONAL;
    let lower = vec2i(lower_side(at, step_of(first)), lower_side(at, step_of(first + 2u)));
    let falls = clamp(height - lower, vec2i(0), vec2i(LIMIT));
    let greater = max(falls.x, falls.y);
    let lesser = min(falls.x, falls.y);
    // Two chords give the length of the gradient to within 1.5%.
    let gradient = max(greater + (lesser >> 5u) * 5, (greater >> 5u) * 27 + (lesser >> 5u) * 18);
    let excess = max(gradient - exp_two(job.failure_rise + log_length(first) + (rock_of(cell) >> 1u)), 0);
    return height - select(0, scale(excess, job.failure_share), erodes(flow[cell]));
}

fn lower_side(at: vec2i, axis: vec2i) -> i32 {
    return min(before(at + axis), before(at - axis));
}
