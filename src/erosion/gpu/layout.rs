//! What the host and the shaders must agree on. It stands here once, and the WGSL is generated.

use bytemuck::{Pod, Zeroable};

use super::{FLOODED, Tiling};
use crate::erosion::flow::{
    CRAG_SHIFT, DIRECTION_MASK, FIRST_DIAGONAL, OUTLET, OUTSIDE, STEP_SHIFT, STEPS, WANDER_SHIFT,
};
use crate::erosion::logarithm::{DOUBLING, EXP_BOW, EXPONENT_BITS, LOG_BITS, LOG_BOW, MOST_LOG};
use crate::erosion::process::{Course, MAX_STEPS, SCHEDULE};
use crate::erosion::routing::{DROP_SHIFT, FULL_WEIGHTS, OPEN_SLOPE, WANDER_FACTOR};
use crate::erosion::stages::{self, ACCUMULATE, FLOOD, ROUTE};
use crate::erosion::units::{
    DIAGONAL, FACTOR_BITS, LOAD_BITS, MANTISSA_BITS, NEVER, PASS_TIME, STRUCTURE_BITS, STRUCTURE_LOG_BITS,
};
use crate::fixed::{LIMIT, NODATA};
use crate::random::HASH_FACTORS;

/// What a dispatch did: one of the [`PHASES`], or a step of some process.
#[derive(Clone, Copy)]
pub struct Activity {
    /// The stage that its time counts toward.
    pub stage: Option<usize>,
    /// Bytes that it reads and writes for each cell of a tile that it visits.
    pub bytes: u64,
    /// Whether it always visits every tile.
    pub is_full: bool,
}

const fn activity(stage: usize, bytes: u64, is_full: bool) -> Activity {
    Activity { stage: Some(stage), bytes, is_full }
}

const NOTHING: Activity = Activity { stage: None, bytes: 0, is_full: false };

/// Every kind of turn but [`STEP`]. A phase's number is its place here.
const PHASES: [(&str, Activity); 9] = [
    ("IDLE", NOTHING),
    ("FAILED", NOTHING),
    ("BEGIN", activity(FLOOD, 16, true)),
    ("RAISE", activity(FLOOD, 8, false)),
    ("LOWER", activity(FLOOD, 12, false)),
    ("ROUTE", activity(ROUTE, 8, true)),
    ("HOP", activity(ACCUMULATE, 0, false)),
    ("SPREAD", activity(ACCUMULATE, 4, false)),
    ("SETTLE", activity(FLOOD, 16, true)),
];
pub const IDLE: u32 = 0;
pub const FAILED: u32 = 1;

/// The phase of a process's step. Its activity's number is this plus the process's place in the schedule.
pub const STEP: u32 = PHASES.len() as u32;

pub const ACTIVITIES: usize = PHASES.len() + SCHEDULE.len();

impl Activity {
    /// The activity with a number. A step is counted as three words a cell, and one more for fusing.
    pub fn numbered(number: usize, is_fused: bool) -> Self {
        let Some(process) = number.checked_sub(PHASES.len()) else { return PHASES[number].1 };
        let begins_flood = is_fused && SCHEDULE[process].name != "incise";
        activity(stages::of_process(process), if begins_flood { 16 } else { 12 }, true)
    }
}

/// With no more tiles than this, and few parcels, each tile follows every parcel for itself, which
/// saves a dispatch.
const FEW_TILES: u32 = 256;

/// Rows of four in the table of steps, which has room for one past the last.
pub const STEP_ROWS: usize = MAX_STEPS / 4 + 1;

macro_rules! step_word {
    ($($(#[$doc:meta])* $name:ident: $bits:literal,)+) => {
        /// A step of a pass. On the device it is one word, and `step_NAME(word)` reads a part.
        #[derive(Clone, Copy, Default)]
        pub struct StepWord {
            $($(#[$doc])* pub $name: u32,)+
        }

        impl StepWord {
            const PARTS: &[(&str, u32)] = &[$((stringify!($name), $bits)),+];

            pub fn packed(self) -> u32 {
                let parts = [$(self.$name),+].into_iter().zip(Self::PARTS).rev();
                parts.fold(0, |word, (part, &(name, bits))| {
                    assert!(part < 1 << bits, "a step's {name} is {part}, which does not fit its word");
                    word << bits | part
                })
            }
        }
    };
}

step_word! {
    kernel: 7,
    /// Its place in the schedule.
    process: 5,
    reach: 8,
    /// Dispatches among which it shares its cells.
    rounds: 4,
    /// 1 if the field that it writes is in its spare buffer when it starts.
    from_spare: 1,
    station: 7,
}

/// How many of the latest dispatches have their activity on record.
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
    /// What the host asks for. Each process's rates follow it in the same buffer.
    Job {
        width: u32 = "u32",
        height: u32 = "u32",
        tiles_across: u32 = "u32",
        tiles_down: u32 = "u32",
        /// Stop when this many passes are done.
        passes: u32 = "u32",
        /// 1 to flood, route and accumulate once more after them.
        settle: u32 = "u32",
        /// 1 to count visits and chains.
        profiled: u32 = "u32",
        /// Steps in a pass.
        steps: u32 = "u32",
        steps_before_drainage: u32 = "u32",
        /// A bit for each field that is on.
        fields: u32 = "u32",
        /// 1 if the region wraps.
        wraps: u32 = "u32",
        /// These are the parts of [`Routing`](crate::erosion::routing::Routing).
        lakes: u32 = "u32",
        lake_rise: i32 = "i32",
        wander_side: u32 = "u32",
        wander_diagonal: u32 = "u32",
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
        /// Counts all dispatches.
        sent: u32 = "u32",
        /// 1 if the last dispatch was another pipeline's, so that the turn is still to be taken.
        waits: u32 = "u32",
        /// The place of a step in the pass, and its [`StepWord`].
        step_index: u32 = "u32",
        step: u32 = "u32",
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
        dispatches: [u32; ACTIVITIES] = "array<u32, ACTIVITIES>",
        visits: [u32; ACTIVITIES] = "array<atomic<u32>, ACTIVITIES>",
        longest_chain: u32 = "atomic<u32>",
        /// The sediment that has left the region: a signed number, its low word first.
        exported: [u32; 2] = "array<atomic<u32>, 2>",
        activities: [u32; LOGGED] = "array<u32, LOGGED>",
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
            ("woken", "atomic<u32>", 2),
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
            ("ACTIVITIES", ACTIVITIES as u32),
            ("STEP", STEP),
            ("STEP_ROWS", STEP_ROWS as u32),
            ("FEW_TILES", FEW_TILES),
            ("WANDER_SHIFT", WANDER_SHIFT),
            ("WANDER_FACTOR", WANDER_FACTOR),
            ("SIDE_WEIGHT", FULL_WEIGHTS[0]),
            ("DIAGONAL_WEIGHT", FULL_WEIGHTS[1]),
            ("DROP_SHIFT", DROP_SHIFT),
            ("OPEN_SLOPE", OPEN_SLOPE),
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
            ("LOG_BITS", LOG_BITS),
            ("EXPONENT_BITS", EXPONENT_BITS),
            ("TIME_SHIFT", Course::TIME_SHIFT),
            ("GRADE_SHIFT", Course::GRADE_SHIFT),
            ("LOAD_BITS", LOAD_BITS),
            ("STRUCTURE_BITS", STRUCTURE_BITS),
            ("STRUCTURE_LOG_BITS", STRUCTURE_LOG_BITS),
            ("FIRST_HASH_FACTOR", HASH_FACTORS[0]),
            ("SECOND_HASH_FACTOR", HASH_FACTORS[1]),
        ];
        let signed = [
            ("LIMIT", LIMIT),
            ("NODATA", NODATA),
            ("DOUBLING", DOUBLING),
            ("MOST_LOG", MOST_LOG),
            ("LOG_BOW", LOG_BOW),
            ("EXP_BOW", EXP_BOW),
            ("LOG_MASK", Course::LOG_MASK),
            ("MOST_GRADE", Course::MOST_GRADE),
        ];
        let phases = PHASES.iter().map(|phase| phase.0).zip(0..);
        let mut text: String = constants
            .into_iter()
            .chain(phases)
            .map(|(name, value)| format!("const {name} = {value}u;\n"))
            .collect();
        text.extend(signed.map(|(name, value)| format!("const {name} = {value}i;\n")));
        text += &format!("const BACKWARDS = {};\n", self.backwards);
        let field = |(name, ty, len)| {
            if len == 1 { format!("{name}: {ty}, ") } else { format!("{name}: array<{ty}, {len}>, ") }
        };
        let mut shift = 0;
        for (name, bits) in StepWord::PARTS {
            text += &format!(
                "fn step_{name}(word: u32) -> u32 {{ return (word >> {shift}u) & {}u; }}\n",
                (1 << bits) - 1
            );
            shift += bits;
        }
        let rates = SCHEDULE.iter().flat_map(|process| {
            process.rates.iter().map(|(name, ty)| format!("{}_{name}: {ty}, ", process.name))
        });
        for (name, fields, more) in [
            ("Job", Job::WGSL_FIELDS, &rates.collect::<String>()[..]),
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
