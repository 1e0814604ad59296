// Valley floors: each river's belt.

fn widen_floor(at: vec2i) -> i32 {
    let cell = cell_of(at);
    let heading = direction(flow[cell]);
    let own = power_law(job.floors_log, job.floors_exponent, log_two(area_of(cell)));
    let planes = heading < OUTLET && (job.lakes == 0u || surface_of(cell) - height_of(cell) < job.floors_drowned);
    return select(0, max(own, belt_taken(at, heading, job.floors_side)), planes);
}
