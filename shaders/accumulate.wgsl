// Accumulation: only the cells that changed receiver move any area.
//
// Such a cell's old area leaves everything below its old receiver and joins everything below its new
// one, both along the new tree. Wrapping adds commute, so the walks need no order. They are cut in
// three to keep the chains short: within the tile, during routing; from tile to tile, a whole tile a
// hop; and within the tiles that those hops entered.
//
// A "port" is a cell on a tile's rim, numbered through all tiles. `words` holds the spot that each
// spot drains to, or itself where a path ends, and `sums` the change in area.
//
// Every walk is also counted, so that it ends even if a caller has written a cycle into `flow`.

const NO_PORT = 0xffffffffu;
// A parcel that has further to go than this goes on in the next dispatch.
const HOPS = 1024u;

fn port_at(local: vec2i) -> u32 {
    let at = vec2u(origin + local) % TILE;
    let on_a_side = select(3u * TILE + at.y, 2u * TILE + at.y, at.x == 0u);
    let rim = select(select(on_a_side, TILE + at.x, at.y == TILE - 1u), at.x, at.y == 0u);
    return tile_at(local) * PORTS + rim;
}

fn port_spot(rim: u32) -> u32 {
    let along = rim % TILE;
    let edge = (rim / TILE % 2u) * (TILE - 1u);
    return spot_at(vec2i(select(vec2u(along, edge), vec2u(edge, along), rim >= 2u * TILE)));
}

fn clear_paths() {
    for (var k = 0u; k < OWNED; k++) {
        atomicStore(&sums[spot_at(owned(k))], 0u);
    }
    for (var i = lane; i < HALO; i += THREADS) {
        let spot = spot_at(halo_place(i));
        words[spot] = spot;
        atomicStore(&sums[spot], 0u);
    }
}

// Walks down from both receivers, the higher walker first, until they meet or both have ended.
fn move_area(spot: u32, old_direction: u32, area: u32) {
    var joins = words[spot];
    if old_direction < OUTLET {
        var leaves = beside(spot, old_direction, PITCH);
        for (var left = 2u * SPOTS; joins != leaves && left > 0u; left--) {
            let joins_first = level(joins) > level(leaves);
            let higher = select(leaves, joins, joins_first);
            let next = words[higher];
            if next == higher {
                add_downstream(leaves, 0u - area);
                break;
            }
            atomicAdd(&sums[higher], select(0u - area, area, joins_first));
            joins = select(joins, next, joins_first);
            leaves = select(next, leaves, joins_first);
        }
        if joins == leaves {
            return;
        }
    }
    add_downstream(joins, area);
}

fn add_downstream(first: u32, amount: u32) {
    var spot = first;
    for (var left = SPOTS; left > 0u;) {
        atomicAdd(&sums[spot], amount);
        let next = words[spot];
        left = select(left - 1u, 0u, next == spot);
        spot = next;
    }
}

// Notes for each port the port by which its water enters the next tile.
fn find_shortcuts() {
    for (var rim = THREADS - 1u - lane; rim < PORTS; rim += THREADS) {
        var spot = port_spot(rim);
        for (var left = SPOTS; left > 0u;) {
            let next = words[spot];
            left = select(left - 1u, 0u, next == spot);
            spot = next;
        }
        tiles[tile].shortcuts[rim] = select(port_at(local_of(spot)), NO_PORT, in_tile(local_of(spot)));
    }
}

// Lists what reached the halo. Each tile lends the list as many entries as it can fill.
fn send_parcels() {
    for (var i = lane; i < HALO; i += THREADS) {
        let amount = atomicLoad(&sums[spot_at(halo_place(i))]);
        if amount != 0u {
            let entry = atomicAdd(&status.slots[slot].pending, 1u);
            tiles[entry / HALO].parcel_ports[entry % HALO] = port_at(halo_place(i));
            tiles[entry / HALO].parcel_amounts[entry % HALO] = amount;
        }
    }
}

fn add_sums() {
    for (var k = 0u; k < OWNED; k++) {
        let sum = atomicLoad(&sums[spot_at(owned(k))]);
        if sum != 0u {
            areas[cell_at(owned(k))] += sum;
        }
    }
}

fn accumulate_between_tiles() {
    let invocations = job.tiles_across * job.tiles_down * THREADS;
    for (var entry = tile * THREADS + lane; entry < turn.parcels; entry += invocations) {
        let amount = tiles[entry / HALO].parcel_amounts[entry % HALO];
        var port = tiles[entry / HALO].parcel_ports[entry % HALO];
        var hops = 0u;
        for (; port != NO_PORT && hops < HOPS; hops++) {
            atomicAdd(&tiles[port / PORTS].inflow[port % PORTS], amount);
            port = tiles[port / PORTS].shortcuts[port % PORTS];
        }
        tiles[entry / HALO].parcel_ports[entry % HALO] = port;
        if port != NO_PORT {
            atomicStore(&status.slots[slot].pending, 1u);
        }
        note_chain(hops);
    }
}

// `levels` holds what enters at each of the tile's ports.
fn accumulate_inflow() {
    var fed = false;
    for (var rim = lane; rim < PORTS; rim += THREADS) {
        let amount = atomicLoad(&tiles[tile].inflow[rim]);
        atomicStore(&levels[rim], i32(amount));
        fed |= amount != 0u;
    }
    var carried = 0;
    var port = NO_PORT;
    if lane < turn.parcels {
        port = tiles[lane / HALO].parcel_ports[lane % HALO];
        carried = i32(tiles[lane / HALO].parcel_amounts[lane % HALO]);
    }
    for (var k = 0u; k < OWNED; k++) {
        let spot = spot_at(owned(k));
        words[spot] = beside(spot, direction(flow_at(owned(k))), PITCH);
    }
    clear_paths();
    workgroupBarrier();
    for (var left = FEW_TILES * PORTS; port != NO_PORT && left > 0u; left--) {
        if port / PORTS == tile {
            atomicAdd(&levels[port % PORTS], carried);
            fed = true;
        }
        port = tiles[port / PORTS].shortcuts[port % PORTS];
    }
    if !anyone(fed, 1u) {
        return;
    }
    for (var rim = lane; rim < PORTS; rim += THREADS) {
        if level(rim) != 0 {
            atomicStore(&tiles[tile].inflow[rim], 0u);
            add_downstream(port_spot(rim), u32(level(rim)));
        }
    }
    workgroupBarrier();
    add_sums();
}
