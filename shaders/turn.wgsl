// The entry point of every pipeline, and the order of the stages.
//
// How many rounds a flood needs is known only on the device. So each dispatch works out the next turn from
// what the one before left in `status`. If that turn is another pipeline's, it leaves it waiting and returns
// at once. The host sends a likely order of pipelines, and never waits inside a pass.
//
// Three slots take turns: one is read, one written, one cleared. So nothing is both read and
// written in a dispatch, and no order among workgroups is assumed.
//
// Constants, structs and bindings are generated from Rust. Each pipeline has its own `takes`, `is_awake`
// and `work`.

struct Orders {
    turn: Turn,
    // Whether this tile has anything to do.
    awake: u32,
}

var<workgroup> orders: Orders;
var<private> turn: Turn;

@compute @workgroup_size(THREADS)
fn take_turn(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    enter_tile(group.xy, index);
    if lane == 0u {
        orders = read_orders();
        atomicStore(&tally, 0u);
    }
    let now = workgroupUniformLoad(&orders);
    turn = now.turn;
    if now.awake != 0u {
        work(now.turn);
    }
}

fn read_orders() -> Orders {
    let before = &status.slots[(slot + 2u) % 3u];
    var now = (*before).turn;
    if now.waits == 0u {
        now = next_turn(now, atomicLoad(&(*before).pending), atomicLoad(&(*before).too_high));
    }
    let has_work = now.phase != IDLE && now.phase != FAILED;
    let is_ours = has_work && takes(now);
    now.waits = u32(has_work && !is_ours);
    now.sent += 1u;
    let activity = select(IDLE, now.phase + select(0u, step_process(now.step), now.phase == STEP), is_ours);
    if tile == 0u {
        status.slots[slot].turn = now;
        atomicStore(&status.slots[(slot + 1u) % 3u].pending, 0u);
        status.dispatches[activity] += 1u;
        status.activities[now.sent % LOGGED] = activity;
    }
    let awake = is_ours && is_awake(now);
    if awake && job.profiled != 0u {
        atomicAdd(&status.visits[activity], 1u);
    }
    return Orders(now, u32(awake));
}

// `pending` counts what the turn before left: tiles woken, parcels made, or parcels still moving.
fn next_turn(before: Turn, pending: u32, too_high: u32) -> Turn {
    var now = before;
    now.serial += 1u;
    var again = false;
    var pass_done = false;
    let after_areas = select(SETTLE, STEP, now.done < job.passes);
    switch before.phase {
        case BEGIN: { now.phase = select(LOWER, RAISE, now.routed != 0u); }
        case RAISE: { again = pending != 0u; now.phase = LOWER; }
        case LOWER: { again = pending != 0u; now.phase = ROUTE; }
        case ROUTE: {
            now.routed = 1u;
            now.parcels = pending;
            now.step_index = job.steps_before_drainage;
            let carrier = select(HOP, SPREAD, pending <= THREADS && job.tiles_across * job.tiles_down <= FEW_TILES);
            now.phase = select(select(after_areas, carrier, pending != 0u), FAILED, too_high != 0u);
        }
        case HOP: {
            again = pending != 0u;
            now.parcels *= u32(again);
            now.phase = SPREAD;
        }
        case SPREAD: { now.phase = after_areas; }
        case STEP: {
            again = before.round + 1u < step_rounds(before.step);
            now.step_index += u32(!again);
            now.phase = select(STEP, BEGIN, now.step_index == job.steps_before_drainage);
            pass_done = now.step_index == job.steps;
        }
        case SETTLE: { now.settled = 1u; now.phase = IDLE; }
        default: {}
    }
    var round = select(0u, before.round + 1u, again);
    if pass_done {
        now.done += 1u;
        now.phase = IDLE;
        if FUSED && now.done < job.passes {
            // The last step has begun the next pass, up to the first raise.
            now.phase = select(LOWER, RAISE, pending != 0u);
            round = u32(pending != 0u);
        }
    }
    if now.phase == IDLE && (now.done < job.passes || job.settle > now.settled) {
        now.step_index = 0u;
        now.phase = select(BEGIN, STEP, now.done < job.passes && job.steps_before_drainage > 0u);
    }
    now.phase = select(now.phase, before.phase, again);
    now.round = round;
    now.step = steps[now.step_index / 4u][now.step_index % 4u];
    return now;
}

fn note_chain(length: u32) {
    if job.profiled != 0u && length > atomicLoad(&status.longest_chain) {
        atomicMax(&status.longest_chain, length);
    }
}
