// Carving: each dry cell takes the height found one pass of travel time downstream, plus the uplift and the kept rise
// along the way. Where depressions fill, this is also the step that makes the flooded heights the ground.

fn carve(start: vec2i) -> i32 {
    var at = start;
    var cell = cell_of(at);
    var word = course_of(cell);
    let flooded = surface_of(cell);
    let height = select(flooded, before_of(cell), job.lakes != 0u);
    if height < flooded || course_time(word) >= MOST_LOG {
        return height;
    }
    var time_left = PASS_TIME;
    var rise = 0;
    // A link takes some time whatever the buffers hold, so every walk ends.
    var time = u32(exp_two(course_time(word)));
    while time <= time_left {
        rise += lift_over(cell, word, time) + kept_rise(word);
        time_left -= time;
        at = wrapped(at + step_of(direction(u32(word))));
        cell = cell_of(at);
        word = course_of(cell);
        time = u32(exp_two(course_time(word)));
    }
    let head = unlifted(cell);
    let cut = cut_within(word, head, unlifted(cell_of(at + step_of(direction(u32(word))))), time_left);
    return min(height, max(head + rise + lift_over(cell, word, time_left) - cut, -LIMIT));
}

fn lift_in_a_pass(cell: u32, word: i32) -> i32 {
    return select(0, i32(apply_factor(job.carve_uplift, u32(uplift_of(cell)))), direction(u32(word)) < OUTLET);
}

fn lift_over(cell: u32, word: i32, time: u32) -> i32 {
    return scale(lift_in_a_pass(cell, word), 2u * time);
}

// A cell's flooded height without this pass's uplift, or any fill behind the dam that uneven uplift makes.
fn unlifted(cell: u32) -> i32 {
    return max(before_of(cell) - lift_in_a_pass(cell, course_of(cell)), surface_of(cell) - job.carve_top_uplift);
}

// How far a link, whose ends have some heights, is cut in less time than it takes to cross.
fn cut_within(word: i32, head: i32, foot: i32, time: u32) -> i32 {
    let shift = max(course_time(word) >> LOG_BITS, 15) - 15;
    let fraction = (time * u32(exp_two((30 + shift) * DOUBLING - course_time(word)))) >> 14u;
    let excess = clamp(head - foot, -LIMIT / 2, LIMIT) - kept_rise(word);
    return select(0, scale(excess, min(fraction, 0x10000u)) >> u32(shift), course_time(word) < MOST_LOG);
}
