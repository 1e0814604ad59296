//! What the host and the shaders must agree on. It stands here once, and the WGSL is generated.

use bytemuck::{Pod, Zeroable};

use super::{FLOODED, Tiling};
use crate::erosion::Stage;
use crate::erosion::flow::{CRAG_SHIFT, DIRECTION_MASK, FIRST_DIAGONAL, OUTLET, OUTSIDE, STEP_SHIFT, STEPS};
use crate::erosion::rates::{DIAGONAL, FACTOR_BITS, MANTISSA_BITS, NEVER, PASS_TIME, Rates};
use crate::fixed::{LIMIT, NODATA};

/// A kind of turn.
pub struct Phase {
    name: &'static str,
    /// The stage that its time counts toward.
    pub stage: Option<Stage>,
    /// Bytes that it reads and writes for each cell of a tile that it visits.
    pub bytes: u64,
}

/// Every kind of turn. A phase's number is its place here.
pub const PHASES: [Phase; 11] = [
    Phase { name: "IDLE", stage: None, bytes: 0 },
    Phase { name: "FAILED", stage: None, bytes: 0 },
    Phase { name: "UPLIFT", stage: Some(Stage::Uplift), bytes: 16 },
    Phase { name: "RAISE", stage: Some(Stage::Flood), bytes: 8 },
    Phase { name: "LOWER", stage: Some(Stage::Flood), bytes: 12 },
    Phase { name: "ROUTE", stage: Some(Stage::Route), bytes: 8 },
    Phase { name: "HOP", stage: Some(Stage::Accumulate), bytes: 0 },
    Phase { name: "SPREAD", stage: Some(Stage::Accumulate), bytes: 4 },
    Phase { name: "INCISE", stage: Some(Stage::Incise), bytes: 12 },
    Phase { name: "CREEP", stage: Some(Stage::Creep), bytes: 16 },
    Phase { name: "SETTLE", stage: Some(Stage::Flood), bytes: 8 },
];
pub const IDLE: u32 = 0;
pub const FAILED: u32 = 1;

/// How many of the latest dispatches have their phase on record.
pub const LOGGED: usize = 1024;

/// Declares a struct of 32-bit words, and the same fields in WGSL.
macro_rules! mirrored {
    ($(#[$meta:meta])* $Name:ident { $($(#[$doc:meta])* $name:ident: $ty:ty = $wgsl:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $Name {
            $($(#[$doc])* pub $name: $ty,)+
        }

        impl $Name {
            const WGSL_FIELDS: &str = concat!($(stringify!($name), ": ", $wgsl, ", "),+);
        }
    };
}

mirrored! {
    /// What the host asks for. [`Rates`] follows it in the same buffer.
    Job {
        width: u32 = "u32",
        height: u32 = "u32",
        tiles_across: u32 = "u32",
        tiles_down: u32 = "u32",
        /// Stop when this many passes are done.
        passes: u32 = "u32",
        /// 1 to flood, route and accumulate once more after them.
        settle: u32 = "u32",
        /// 1 if there is an uplift or hardness map.
        mapped: u32 = "u32",
        /// 1 to count visits and chains.
        profiled: u32 = "u32",
        /// Dispatches among which incision shares its cells.
        incise_rounds: u32 = "u32",
        /// Rounds in a pass that slide or creep.
        working_rounds: u32 = "u32",
        /// Those, and any that only copies.
        creep_rounds: u32 = "u32",
    }
}

mirrored! {
    /// What one dispatch does.
    Turn {
        phase: u32 = "u32",
        /// How many turns in a row had this phase before.
        round: u32 = "u32",
        /// Counts all turns.
        serial: u32 = "u32",
        /// Passes done.
        done: u32 = "u32",
        /// 1 once the flow words are a tree that drains to the present outlets.
        routed: u32 = "u32",
        settled: u32 = "u32",
        /// Changes of area on their way between tiles.
        parcels: u32 = "u32",
    }
}

mirrored! {
    /// A turn, and what came of it.
    Slot {
        turn: Turn = "Turn",
        pending: u32 = "atomic<u32>",
        too_high: u32 = "atomic<u32>",
    }
}

mirrored! {
    /// What the host reads after a batch. The travel-time table follows it in the same buffer,
    /// because a stage may bind only eight.
    Status {
        slots: [Slot; 3] = "array<Slot, 3>",
        dispatches: [u32; PHASES.len()] = "array<u32, PHASES>",
        visits: [u32; PHASES.len()] = "array<atomic<u32>, PHASES>",
        longest_chain: u32 = "atomic<u32>",
        phases: [u32; LOGGED] = "array<u32, LOGGED>",
    }
}

impl Tiling {
    fn ports(self) -> u32 {
        4 * self.tile
    }

    fn halo(self) -> u32 {
        4 * self.tile + 4
    }

    /// The record that the device keeps for each tile: name, type and length.
    fn record(self) -> [(&'static str, &'static str, u32); 6] {
        [
            ("woken", "atomic<u32>", 3),
            ("wet", "u32", 1),
            ("shortcuts", "u32", self.ports()),
            ("inflow", "atomic<u32>", self.ports()),
            ("parcel_ports", "u32", self.halo()),
            ("parcel_amounts", "u32", self.halo()),
        ]
    }

    pub(super) fn record_bytes(self) -> u64 {
        self.record().iter().map(|&(.., words)| 4 * u64::from(words)).sum()
    }

    /// The constants and structs that the shaders use.
    pub(super) fn prelude(self) -> String {
        let packed = |axis: fn(&(isize, isize)) -> isize| {
            (0..16).map(|d| ((STEPS.get(d).map_or(0, axis) + 1) as u32) << (2 * d)).sum()
        };
        let constants = [
            ("TILE", self.tile),
            ("THREADS", self.threads),
            ("PORTS", self.ports()),
            ("HALO", self.halo()),
            ("PHASES", PHASES.len() as u32),
            ("LOGGED", LOGGED as u32),
            ("STEPS_X", packed(|step| step.0)),
            ("STEPS_Y", packed(|step| step.1)),
            ("FIRST_DIAGONAL", FIRST_DIAGONAL.into()),
            ("OUTLET", OUTLET.into()),
            ("OUTSIDE", OUTSIDE.into()),
            ("DIRECTION_MASK", DIRECTION_MASK),
            ("STEP_SHIFT", STEP_SHIFT),
            ("CRAG_SHIFT", CRAG_SHIFT),
            ("FLOODED", FLOODED),
            ("DIAGONAL", DIAGONAL),
            ("FACTOR_BITS", FACTOR_BITS),
            ("MANTISSA_BITS", MANTISSA_BITS),
            ("NEVER", NEVER),
            ("PASS_TIME", PASS_TIME),
        ];
        let phases = PHASES.iter().map(|phase| phase.name).zip(0..);
        let mut text: String = constants
            .into_iter()
            .chain(phases)
            .map(|(name, value)| format!("const {name} = {value}u;\n"))
            .collect();
        text += &format!(
            "const LIMIT = {LIMIT}i;\nconst NODATA = {NODATA}i;\nconst BACKWARDS = {};\n",
            self.backwards
        );
        let field = |(name, ty, len)| {
            if len == 1 { format!("{name}: {ty}, ") } else { format!("{name}: array<{ty}, {len}>, ") }
        };
        for (name, fields, more) in [
            ("Job", Job::WGSL_FIELDS, Rates::WGSL_FIELDS),
            ("Turn", Turn::WGSL_FIELDS, ""),
            ("Slot", Slot::WGSL_FIELDS, ""),
            ("Status", Status::WGSL_FIELDS, "travel_times: array<u32>"),
            ("Tile", &self.record().map(field).concat(), ""),
        ] {
            text += &format!("struct {name} {{ {fields}{more} }}\n");
        }
        text
    }
}
