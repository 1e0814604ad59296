// The entry point, and the order of the stages.
//
// How many rounds a flood needs is known only on the device. So the host sends the same dispatch
// again and again, and each one works out its own turn from what the one before left in `status`.
// No dispatch is wasted on a stage that has nothing to do, and the host never waits inside a pass.
//
// Three slots take turns: one is read, one written, one cleared. So nothing is both read and
// written in a dispatch, and no order among workgroups is assumed.
//
// Constants, `Job`, `Status`, `Slot`, `Turn` and `Tile` are generated from Rust.

@group(0) @binding(0) var<uniform> job: Job;
// The heights between passes, and the floor of the flood.
@group(0) @binding(1) var<storage, read_write> ground: array<i32>;
// The flooded heights. Tiles read their neighbours' cells while those change, hence the atomics.
@group(0) @binding(2) var<storage, read_write> surface: array<atomic<i32>>;
// Creep goes back and forth between this and `ground`.
@group(0) @binding(3) var<storage, read_write> spare: array<i32>;
@group(0) @binding(4) var<storage, read_write> flow: array<u32>;
@group(0) @binding(5) var<storage, read_write> areas: array<u32>;
@group(0) @binding(6) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(7) var<storage, read_write> status: Status;
// Uplift in the low half, hardness in the high half. Read only if `job.mapped`.
@group(0) @binding(8) var<storage, read> factors: array<u32>;
// The slot that this dispatch writes.
@group(1) @binding(0) var<uniform> slot: u32;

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
    if now.awake == 0u {
        return;
    }
    switch now.turn.phase {
        case UPLIFT: { uplift(); }
        case RAISE: { flood_raise(); }
        case LOWER: { flood_lower(); }
        case ROUTE: { route(); }
        case HOP: { accumulate_between_tiles(); }
        case SPREAD: { accumulate_inflow(); }
        case INCISE: { incise(); }
        case CREEP: { creep(now.turn); }
        case SETTLE: { flood_keep(); }
        default: {}
    }
}

fn read_orders() -> Orders {
    let before = &status.slots[(slot + 2u) % 3u];
    let woken = atomicLoad(&tiles[tile].woken[(slot + 2u) % 3u]);
    let wet = tiles[tile].wet;
    let now = next_turn((*before).turn, atomicLoad(&(*before).pending), atomicLoad(&(*before).too_high));
    if tile == 0u {
        status.slots[slot].turn = now;
        atomicStore(&status.slots[(slot + 1u) % 3u].pending, 0u);
        status.dispatches[now.phase] += 1u;
        status.phases[now.serial % LOGGED] = now.phase;
    }
    var awake = now.phase != IDLE && now.phase != FAILED;
    if now.phase == RAISE || now.phase == LOWER {
        let first_round = now.phase == RAISE || wet != 0u;
        awake = select(woken == now.serial, first_round, now.round == 0u);
    } else if now.phase == HOP {
        awake = tile * THREADS < now.parcels;
    }
    if awake && job.profiled != 0u {
        atomicAdd(&status.visits[now.phase], 1u);
    }
    return Orders(now, u32(awake));
}

// `pending` counts what the turn before left: tiles woken, parcels made, or parcels still moving.
fn next_turn(before: Turn, pending: u32, too_high: u32) -> Turn {
    var now = before;
    now.serial += 1u;
    var again = false;
    var pass_done = false;
    let after_areas = select(SETTLE, INCISE, now.done < job.passes);
    switch before.phase {
        case UPLIFT: { now.phase = select(LOWER, RAISE, now.routed != 0u); }
        case RAISE: { again = pending != 0u; now.phase = LOWER; }
        case LOWER: { again = pending != 0u; now.phase = ROUTE; }
        case ROUTE: {
            now.routed = 1u;
            now.parcels = pending;
            let carrier = select(HOP, SPREAD, pending <= THREADS && job.tiles_across * job.tiles_down <= FEW_TILES);
            now.phase = select(select(after_areas, carrier, pending != 0u), FAILED, too_high != 0u);
        }
        case HOP: {
            again = pending != 0u;
            now.parcels *= u32(again);
            now.phase = SPREAD;
        }
        case SPREAD: { now.phase = after_areas; }
        case INCISE: {
            again = before.round + 1u < job.incise_rounds;
            now.phase = CREEP;
            pass_done = !again && job.creep_rounds == 0u;
        }
        case CREEP: { again = before.round + 1u < job.creep_rounds; pass_done = !again; }
        case SETTLE: { now.settled = 1u; now.phase = IDLE; }
        default: {}
    }
    var round = select(0u, before.round + 1u, again);
    if pass_done {
        now.done += 1u;
        now.phase = IDLE;
        if before.phase == CREEP && now.done < job.passes {
            // That creep has begun the next pass, up to the first raise.
            now.phase = select(LOWER, RAISE, pending != 0u);
            round = u32(pending != 0u);
        }
    }
    if now.phase == IDLE && (now.done < job.passes || job.settle > now.settled) {
        now.phase = UPLIFT;
    }
    now.phase = select(now.phase, before.phase, again);
    now.round = round;
    return now;
}

fn note_chain(steps: u32) {
    if job.profiled != 0u && steps > atomicLoad(&status.longest_chain) {
        atomicMax(&status.longest_chain, steps);
    }
}
