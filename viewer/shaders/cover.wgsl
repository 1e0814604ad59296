// What covers the ground: read from a tile, or else worked out here by the library's table of rules. Either then
// gets a grain that is finer than any cell.

struct Cover {
    // In sRGB.
    colour: vec3f,
    // The shares of rock, scree and forest.
    makeup: vec3f,
}

alias Factors = array<vec4f, 4>;

fn weigh(factors: Factors, a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> f32 {
    return saturate(0.5 + dot(factors[0], a) + dot(factors[1], b) + dot(factors[2], c) + dot(factors[3], d));
}

// With no tile, the factors that need the region's fields are guessed from its shape.
fn cover_by_rules(flat: vec2f, height_m: f32, rise: vec2f, hollow: vec2f, log_cells: f32, strand: f32, pixel_m: f32) -> Cover {
    let slope = length(rise);
    let cell_m = clamp(globals.cell_m, 12.0, 100.0);
    let small = noise(flat, 22.0 * cell_m, pixel_m);
    var values: array<f32, 16>;
    values[FACTOR_ONE] = 1.0;
    values[FACTOR_HEIGHT] = height_m;
    values[FACTOR_SLOPE] = slope;
    values[FACTOR_SUN] = -1.5 * rise.y / (1.0 + slope);
    values[FACTOR_WETNESS] = 0.45 * hollow.y + 0.25 * hollow.x + 0.05 * log_cells - 0.05;
    values[FACTOR_HOLLOW] = 0.4 * hollow.x * min(2.0 * slope, 1.0);
    values[FACTOR_STRAND] = strand;
    values[FACTOR_BED] = globals.cover.banding * noise(vec2f(height_m, 0.0), 900.0, max(pixel_m * slope, 1.0)).z;
    values[FACTOR_MOTTLE] = 0.7 * noise(flat, 110.0 * cell_m, pixel_m).z;
    values[FACTOR_PATCHES] = 0.7 * small.z;
    values[FACTOR_SPECKS] = 0.6 * small.x;
    var factors: Factors;
    for (var i = 0; i < 4; i++) {
        factors[i] = vec4f(values[4 * i], values[4 * i + 1], values[4 * i + 2], values[4 * i + 3]);
    }

    var weights = array(vec4f(vec4u(0, 1, 2, 3) == vec4u(LAYER_SOIL)), vec4f(0.0));
    for (var rule = 0u; rule < globals.cover.rule_count; rule++) {
        var share = 1.0;
        for (var i = 0u; i < u32(globals.cover.rules[rule].y); i++) {
            let at = 4 * (CONDITIONS_A_RULE * rule + i);
            share *= weigh(factors, globals.cover.conditions[at], globals.cover.conditions[at + 1], globals.cover.conditions[at + 2], globals.cover.conditions[at + 3]);
        }
        let layer = vec4f(globals.cover.rules[rule].x);
        weights[0] = mix(weights[0], vec4f(layer == vec4f(0.0, 1.0, 2.0, 3.0)), share);
        weights[1] = mix(weights[1], vec4f(layer == vec4f(4.0, 5.0, 6.0, 7.0)), share);
    }
    var colour = vec3f(0.0);
    for (var layer = 0u; layer < 8; layer++) {
        let at = 4 * layer;
        let tone = weigh(factors, globals.cover.tones[at], globals.cover.tones[at + 1], globals.cover.tones[at + 2], globals.cover.tones[at + 3]);
        colour += weights[layer / 4][layer % 4] * mix(globals.cover.colours[2 * layer].rgb, globals.cover.colours[2 * layer + 1].rgb, tone);
    }
    return Cover(colour, vec3f(weights[0][LAYER_ROCK], weights[0][LAYER_SCREE], weights[1][LAYER_FOREST - 4]));
}

// Noise on a wall that faces along `rise`, drawn out sideways by `stretch`. Its first two parts are slopes east and south.
fn wall_noise(position: vec3f, rise: vec2f, up_m: f32, period_m: f32, stretch: f32, pixel_m: f32) -> vec4f {
    let facing = rise * rise / max(dot(rise, rise), 1e-6);
    let west = noise(vec2f(position.z / stretch, up_m), period_m, pixel_m);
    let north = noise(vec2f(position.x / stretch, up_m), period_m, pixel_m);
    let mixed = west * facing.x + north * facing.y;
    return vec4f(rise * mixed.y + vec2f(north.x * facing.y, west.x * facing.x) / stretch, mixed.zw);
}

// The finest grain: what to add to the ground's slope, and how much lighter it is. `bed_m` is the place among the beds.
fn grain(position: vec3f, rise: vec2f, bed_m: f32, cover: Cover, pixel_m: f32) -> vec3f {
    let flat = position.xz;
    let rock = cover.makeup.x;
    let scree = cover.makeup.y;
    let forest = cover.makeup.z;
    // These fade early, before their repeats can be seen.
    let clumps = noise(flat, 170.0, pixel_m * (1.0 + 0.3 * pixel_m));
    let tufts = noise(flat, 23.0, pixel_m * (1.0 + 3.0 * pixel_m));
    let blades = noise(flat, 2.3, pixel_m * (1.0 + 30.0 * pixel_m));
    let pale = smoothstep(0.5, 0.8, cover.colour.g);
    let turf = vec3f(0.03, 0.03, 0.09) * clumps.xyz + vec3f(0.07, 0.07, 0.2) * tufts.xyz + vec3f(0.16, 0.16, 0.34) * blades.xyz;
    var sum = turf * (1.0 - rock - scree) * (1.0 - vec3f(0.4, 0.4, 0.8) * pale);

    if scree > 0.01 {
        let stones = pebbles(flat, 11.0, pixel_m * (1.0 + 2.0 * pixel_m)) + 0.7 * pebbles(flat, 2.9, pixel_m * (1.0 + 10.0 * pixel_m));
        sum += scree * (stones * vec3f(0.4, 0.4, 0.3) + vec3f(0.08, 0.08, 0.12) * (clumps.xyz + tufts.xyz));
    }
    if forest > 0.01 {
        // From close by the trees stand on it, and the ground itself has no crowns.
        sum += forest * saturate(2.5 * pixel_m - 0.2) * vec3f(0.55, 0.55, 0.6) * pebbles(flat, 330.0, 0.7 * pixel_m);
    }
    if rock > 0.01 {
        let steep = smoothstep(0.3, 0.9, length(rise));
        let beds = 1.0 + 7.0 * globals.cover.banding * globals.cover.banding;
        let layered = wall_noise(position, rise, bed_m, 130.0, beds, pixel_m) + 0.7 * wall_noise(position, rise, bed_m, 19.0, 0.5 + 0.5 * beds, pixel_m);
        let pitted = wall_noise(position, rise, position.y, 3.7, 1.0, pixel_m * (1.0 + 8.0 * pixel_m));
        let joints = wall_noise(position, rise, bed_m, 70.0, 1.7, pixel_m * (1.0 + pixel_m)).w;
        let face = vec3f(0.42, 0.42, 0.2) * layered.xyz + vec3f(0.3, 0.3, 0.2) * pitted.xyz - vec3f(0.0, 0.0, 0.5) * smoothstep(-0.25, -0.75, joints);
        sum += rock * mix(2.0 * turf, face, steep);
    }
    return sum;
}

// Round humps, 36 to a period: their slopes, and their height.
fn pebbles(flat: vec2f, period_m: f32, pixel_m: f32) -> vec3f {
    let step_m = max(period_m / 200.0, 0.5 * pixel_m);
    let here = noise(flat, period_m, pixel_m).w;
    return vec3f(2.0 * (vec2f(noise(flat + vec2f(step_m, 0.0), period_m, pixel_m).w, noise(flat + vec2f(0.0, step_m), period_m, pixel_m).w) - here), here);
}
