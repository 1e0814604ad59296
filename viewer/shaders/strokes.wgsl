// Lines on the ground. Each segment is a quad that the fragment shader rounds into a capsule.

struct Segment {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    // Half the width in metres, and the least that it may be in pixels.
    @location(2) half_width: vec2f,
    @location(3) colour: vec4f,
    // The material, and whether heights are measured from the ground.
    @location(4) style: vec2u,
}

struct StrokePoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // Along and across the segment, in half widths.
    @location(1) local: vec2f,
    @location(2) @interpolate(flat) span: f32,
    @location(3) @interpolate(flat) colour: vec4f,
    @location(4) @interpolate(flat) material: u32,
}

const STROKE_MARGIN = 1.5;

@vertex
fn stroke_vertex(@builtin(vertex_index) index: u32, segment: Segment) -> StrokePoint {
    let side = vec2f(f32(index & 1), f32(index >> 1)) * 2.0 - 1.0;
    var centre = select(segment.start, segment.end, side.x > 0.0);
    let lift_m = centre.y;
    let draped = segment.style.y != 0;
    if draped {
        centre.y += max(cubic_height(cell_at(centre.xz)), water_level(cell_at(centre.xz)));
    }
    let range_m = distance(centre * vec3f(1.0, globals.exaggeration, 1.0), globals.eye);
    let half_m = max(segment.half_width.x, segment.half_width.y * globals.pixel * range_m);
    let run = segment.end.xz - segment.start.xz;
    let along = run / max(length(run), 1e-6);
    let flat = centre.xz + (along * side.x + vec2f(-along.y, along.x) * side.y) * half_m * STROKE_MARGIN;
    // Water lies level from bank to bank.
    if draped && segment.style.x != MATERIAL_WATER {
        centre.y = lift_m + max(cubic_height(cell_at(flat)), water_level(cell_at(flat)));
    }
    let position = vec3f(flat.x, centre.y * globals.exaggeration, flat.y);
    // Drawn a little nearer than it is, so that coarser ground never covers it.
    let nearer = mix(position, globals.eye, 0.012 + min(2.0 * half_m / range_m, 0.1));
    let span = length(run) / half_m;
    let local = vec2f(max(side.x, 0.0) * span + side.x * STROKE_MARGIN, side.y * STROKE_MARGIN);
    return StrokePoint(globals.view_projection * vec4f(nearer, 1.0), position, local, span, segment.colour, segment.style.x);
}

@fragment
fn stroke_fragment(point: StrokePoint) -> @location(0) vec4f {
    var off = length(vec2f(point.local.x - clamp(point.local.x, 0.0, point.span), point.local.y));
    var softness = clamp(fwidth(point.local.y), 1e-3, 1.0);
    var colour = point.colour.rgb;
    if point.material != MATERIAL_INK {
        let flat = point.position.xz;
        let pixel_m = distance(point.position, globals.eye) * globals.pixel;
        let tufts = noise(flat, 31.0, pixel_m);
        let grit = noise(flat, 2.3, pixel_m);
        let light = ground_light(flat);
        let sun = light.x * unshadowed(point.position);
        off += 0.25 * tufts.z + 0.15 * grit.z;
        softness = max(softness, 0.2);
        if point.material == MATERIAL_WATER {
            colour = shade_water(to_linear(colour), point.position, pixel_m, sun);
        } else {
            let normal = normalize(vec3f(0.15 * grit.x, 1.0, 0.15 * grit.y));
            colour = shade(to_linear(colour) * (1.0 + 0.25 * tufts.z + 0.25 * grit.z), normal, sun, light.y);
        }
        colour = through_air(colour, point.position);
    }
    return vec4f(colour, point.colour.a * saturate((1.0 - off) / softness + 0.5));
}
