// Creep: one sub-step of five-point diffusion. Nothing crosses nodata or the border.

fn creep(at: vec2i) -> i32 {
    let cell = cell_of(at);
    let height = before_of(cell);
    let sides = vec4i(before(at - vec2i(1, 0)), before(at + vec2i(1, 0)), before(at - vec2i(0, 1)), before(at + vec2i(0, 1)));
    let rises = select(sides - height, vec4i(0), sides == vec4i(NODATA));
    // Four differences can overflow, so their 16-bit halves are summed apart.
    let high = dot(rises >> vec4u(16u), vec4i(1));
    let low = dot(vec4u(rises) & vec4u(0xffffu), vec4u(1u));
    let half_low = select(0u, 0x8000u, job.creep_shift == 0u);
    let moved = high * i32(job.creep_factor) + i32((low * job.creep_factor + half_low) >> 16u);
    var gain = (moved + i32((1u << job.creep_shift) >> 1u)) >> job.creep_shift;
    if gain > 0 && job.creep_infill < 0x10000u && u32(area_of(cell)) >= job.creep_channel {
        gain = scale(gain, job.creep_infill);
    }
    return select(height, height + gain, erodes(flow[cell]));
}
