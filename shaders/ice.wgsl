// Ice: how much flows through each cell, and each glacier's belt.

fn move_ice(at: vec2i) -> i32 {
    let cell = cell_of(at);
    var ice = min((surface_of(cell) - job.ice_snowline) >> job.ice_ramp_shift, job.ice_full_snow);
    for (var d = 0u; d < 8u; d++) {
        if drains_to(at, d) {
            ice += before_of(cell_of(at + step_of(d)));
        }
    }
    return select(0, clamp(ice, 0, job.ice_most), erodes(flow[cell]));
}

// Water in a basin takes no one course, so there a belt spreads to every side.
fn widen_trough(at: vec2i) -> i32 {
    let cell = cell_of(at);
    let heading = direction(flow[cell]);
    let ice = ice_flow_of(cell);
    let own = select(0, power_law(job.ice_log, job.ice_exponent, log_two(ice)), ice > 0);
    var widest = max(own, belt_taken(at, heading, job.ice_side));
    if surface_of(cell) - height_of(cell) > job.ice_dry {
        for (var d = 0u; d < 8u; d++) {
            widest = max(widest, belt_taken(at, d, job.ice_side));
        }
    }
    return select(0, widest, heading < OUTLET);
}
