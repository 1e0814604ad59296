// Transport: the load moves downstream, and spreads downhill.

fn hop(at: vec2i) -> i32 {
    var load = before_of(cell_of(at)) - moving(at);
    for (var d = 0u; d < 8u; d++) {
        if drains_to(at, d) {
            load += moving(at + step_of(d));
        }
    }
    return load;
}

// The load that leaves a place. A river stops where it meets deep water, or ground well below its graded slope.
// A glacier stops for neither.
fn moving(at: vec2i) -> i32 {
    let cell = cell_of(at);
    let word = flow[cell];
    let is_deep = (word & FLOODED) != 0u && surface_of(cell) - height_of(cell) > job.transport_deep;
    let fall = height_of(cell) - height_of(cell_of(at + step_of(direction(word))));
    let is_slack = max(fall, 0) < (kept_rise(course_of(cell)) >> 2u) * 3;
    return select(0, before_of(cell), erodes(word) && (!(is_deep || is_slack) || (ice_of(cell) & job.transport_has_ice) != 0));
}

// Each cell gives an eighth of its load to each lower neighbour.
fn spread(at: vec2i) -> i32 {
    let height = height_of(cell_of(at));
    let own = before_of(cell_of(at));
    var load = own;
    for (var d = 0u; d < 8u; d++) {
        let next = at + step_of(d);
        let other = select(NODATA, height_of(cell_of(next)), in_region(next));
        load += select(0, max(before_or_zero(next), 0) >> 3u, other > height) - select(0, max(own, 0) >> 3u, other < height);
    }
    return load;
}
