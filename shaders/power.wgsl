// Stream power: each cell's course, for carving.

fn chart_course(cell: u32, earlier: i32) -> i32 {
    let heading = direction(flow[cell]);
    let own = log_two(area_of(cell));
    var sum = max(own, log_sum_of(floor_of(cell) & job.power_has_floors, job.power_floor_log, job.power_floor_inverse));
    var time = select(4 * MOST_LOG, job.power_river_time - raised(sum, job.power_area_exponent), sum >= job.power_channel);
    if job.power_has_ice != 0 {
        let left = ice_of(cell);
        let ice = log_sum_of(left, job.power_ice_log, job.power_ice_inverse);
        time = select(time, min(time, job.power_ice_time - raised(ice, job.power_area_exponent)), left > 0);
        sum = max(sum, ice + job.power_ice_as_sum);
    }
    var grade = min(job.power_grade_log + raised(sum, job.power_grade_exponent), job.power_repose) + log_length(heading);
    if job.power_has_channels != 0 {
        let below = power_law(job.power_depth_log, job.power_depth_exponent, log_two(area_of(receiver_of(cell))));
        let bank = max(below - power_law(job.power_depth_log, job.power_depth_exponent, own), 0);
        grade = log_two(min(exp_two(grade), 0x20000000) + bank);
    }
    time = max(time + rock_of(cell), job.power_least_time) + log_length(heading);
    return course(heading, select(MOST_LOG, time, heading < OUTLET), grade);
}
