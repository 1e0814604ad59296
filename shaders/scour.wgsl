// Scour: a glacier lowers its bed whatever the slope, by the square root of what is left of its belt.

fn scour(cell: u32, height: i32) -> i32 {
    let left = ice_of(cell);
    if left <= 0 {
        return height;
    }
    let root = (log_two(left) - rock_of(cell)) >> 1u;
    let lowered = max(height - exp_two(job.scour_fall + root), surface_of(cell) - exp_two(job.scour_basin + root));
    return min(height, max(lowered, -LIMIT));
}
