// Deposit: the load fills the room below the graded height.

fn deposit(at: vec2i) -> i32 {
    let cell = cell_of(at);
    let word = flow[cell];
    let heading = direction(word);
    let height = before_of(cell);
    let load = load_of(cell);
    if load <= 0 || heading >= OUTLET || (ice_of(cell) & job.deposit_has_ice) != 0 {
        return height;
    }
    var above = -LIMIT;
    // The lowest side, and the lowest diagonal.
    var lowest = vec2i(NODATA);
    var dry = 0u;
    let water = surface_of(cell);
    for (var d = 0u; d < FIRST_DIAGONAL; d++) {
        let pair = vec2i(before(at + step_of(d)), before(at + step_of(d + FIRST_DIAGONAL)));
        above = max(above, select(pair.x, -LIMIT, pair.x == NODATA));
        lowest = min(lowest, pair);
        dry += u32(pair.x >= water) + u32(pair.y >= water);
    }
    let by_area = exp_two(min(job.deposit_grade_log + raised(log_two(area_of(cell)), job.deposit_grade_exponent), job.deposit_repose));
    let grade = min(by_area, max(above - height, job.deposit_fan));
    let is_wet = job.lakes != 0u && (word & FLOODED) != 0u;
    var top = select(min(lowest.x + grade, lowest.y + over_link(grade, FIRST_DIAGONAL)), water + grade, is_wet);
    // New land rises from the water only along a shore.
    top = select(top, min(top, water - job.deposit_awash), is_wet && dry < 3u);
    let room = (max(min(top, LIMIT), height) - height) >> LOAD_BITS;
    return height + (min(load, room) << LOAD_BITS);
}
