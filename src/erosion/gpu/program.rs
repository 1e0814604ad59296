//! The GPU's pipelines: which shader files each one joins, what it binds, and the WGSL generated for it.

use crate::erosion::Field;
use crate::erosion::process::{SCHEDULE, Wgsl};
use crate::erosion::units::ONE;

/// The processes that [`Program::Fused`] holds.
pub const FUSED: [&str; 4] = ["uplift", "incise", "talus", "creep"];

/// The files of every pipeline, and those of drainage.
pub const SHARED_FILES: [&str; 3] = ["turn", "tile", "cell"];
/// The files that any process with a pipeline of its own may call.
const LAW_FILES: [&str; 4] = ["logarithm", "belt", "course", "tectonics"];
const DRAINAGE_FILES: [&str; 4] = ["drainage", "flood", "route", "accumulate"];

/// The fields that every job has.
pub const DRAINAGE_FIELDS: [Field; 4] = [Field::Height, Field::Surface, Field::Receivers, Field::Area];

/// The number of the kernel that copies a field. [`kernel_number`] gives the others.
pub const COPY: u32 = 0;

/// What one pipeline does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// The flood, routing and accumulation.
    Drainage,
    /// Those and the [`FUSED`] processes: see `shaders/fused.wgsl`.
    Fused,
    /// The process at a place in the schedule.
    Process(usize),
}

/// A per-cell or per-tile buffer that a pipeline binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Field(Field),
    /// The second buffer of the heights.
    Spare,
    Tiles,
    /// The field that a step writes: as it stood before, and where it goes.
    Earlier,
    Written,
}

pub struct Binding {
    pub resource: Resource,
    pub writable: bool,
}

/// A kernel's number among those of all processes.
pub fn kernel_number(process: usize, kernel: usize) -> u32 {
    (1 + SCHEDULE[..process].iter().map(|process| process.kernels.len()).sum::<usize>() + kernel) as u32
}

/// Each kernel of a process that the GPU runs: its number, its function, and how that is called.
fn kernels(process: usize) -> impl Iterator<Item = (u32, &'static str, Wgsl)> {
    SCHEDULE[process].kernels.iter().enumerate().filter_map(move |(index, kernel)| match kernel.gpu {
        Wgsl::Point(name) | Wgsl::Stencil(name) | Wgsl::Tile(name) | Wgsl::Walk(name) => {
            Some((kernel_number(process, index), name, kernel.gpu))
        }
        Wgsl::Skipped => None,
    })
}

impl Program {
    /// How many there are.
    pub const COUNT: usize = 2 + SCHEDULE.len();

    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Drainage, Self::Fused].into_iter().chain((0..SCHEDULE.len()).map(Self::Process))
    }

    /// Its place in [`Self::all`].
    pub fn index(self) -> usize {
        match self {
            Self::Drainage => 0,
            Self::Fused => 1,
            Self::Process(process) => 2 + process,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Drainage => "drainage",
            Self::Fused => "fused",
            Self::Process(process) => SCHEDULE[process].name,
        }
    }

    /// The places in the schedule of the processes that it holds.
    fn processes(self) -> Vec<usize> {
        let holds = |&process: &usize| match self {
            Self::Drainage => false,
            Self::Fused => FUSED.contains(&SCHEDULE[process].name),
            Self::Process(own) => own == process,
        };
        (0..SCHEDULE.len()).filter(holds).collect()
    }

    /// The files of `shaders/` that it joins, without `.wgsl`.
    pub fn files(self) -> Vec<&'static str> {
        let support = if matches!(self, Self::Process(_)) { LAW_FILES } else { DRAINAGE_FILES };
        let processes = self.processes().into_iter().map(|process| SCHEDULE[process].name);
        let glue = (self == Self::Fused).then_some("fused");
        SHARED_FILES.into_iter().chain(support).chain(processes).chain(glue).collect()
    }

    /// Its storage buffers besides the status, in the order of their bindings.
    pub fn bindings(self) -> Vec<Binding> {
        let drainage = DRAINAGE_FIELDS.map(Resource::Field);
        let written: Vec<Resource> = match self {
            Self::Drainage => drainage.into_iter().chain([Resource::Tiles]).collect(),
            Self::Fused => drainage.into_iter().chain([Resource::Tiles, Resource::Spare]).collect(),
            Self::Process(_) => vec![Resource::Written],
        };
        let mut bindings =
            Vec::from_iter(written.into_iter().map(|resource| Binding { resource, writable: true }));
        let earlier = matches!(self, Self::Process(_)).then_some(Resource::Earlier);
        let fields = self
            .processes()
            .into_iter()
            .flat_map(|process| SCHEDULE[process].reads)
            .chain(&[Field::Receivers]);
        for resource in fields.map(|&field| Resource::Field(field)).chain(earlier) {
            if bindings.iter().all(|binding| binding.resource != resource) {
                bindings.push(Binding { resource, writable: false });
            }
        }
        bindings
    }

    /// Its bindings, the functions that read its fields, and the functions that its files leave out.
    pub fn generated_wgsl(self) -> String {
        let mut text = format!(
            "const FUSED = {};
            @group(0) @binding(0) var<uniform> job: Job;
            @group(0) @binding(1) var<uniform> steps: array<vec4u, STEP_ROWS>;
            @group(0) @binding(2) var<uniform> own_station: u32;
            @group(0) @binding(3) var<storage, read_write> status: Status;
            @group(1) @binding(0) var<uniform> slot: u32;\n",
            self == Self::Fused
        );
        for (binding, number) in self.bindings().iter().zip(super::kernels::FIRST_BUFFER..) {
            text += &binding.wgsl(number);
        }
        for (number, name, _) in self.processes().into_iter().flat_map(kernels) {
            text += &format!("const KERNEL_{name} = {number}u;\n");
        }
        match self {
            Self::Drainage => text + DRAINAGE_GLUE,
            Self::Fused => text,
            Self::Process(process) => text + &process_glue(process),
        }
    }
}

impl Binding {
    fn wgsl(&self, number: u32) -> String {
        let (name, word) = match self.resource {
            Resource::Field(Field::Height) => ("ground".into(), "i32"),
            Resource::Field(Field::Surface) => {
                ("surface".into(), if self.writable { "atomic<i32>" } else { "i32" })
            }
            Resource::Field(Field::Receivers) => ("flow".into(), "u32"),
            Resource::Field(Field::Area) => ("areas".into(), "u32"),
            Resource::Field(field) => (format!("{}_words", field.name()), "i32"),
            Resource::Spare => ("spare".into(), "i32"),
            Resource::Tiles => ("tiles".into(), "Tile"),
            Resource::Earlier => ("earlier_words".into(), "i32"),
            Resource::Written => (String::from("written_words"), "i32"),
        };
        let access = if self.writable { "read_write" } else { "read" };
        let declared =
            format!("@group(0) @binding({number}) var<storage, {access}> {name}: array<{word}>;\n");
        let Resource::Field(field) = self.resource else { return declared };
        let load = if word.starts_with("atomic") {
            format!("atomicLoad(&{name}[cell])")
        } else {
            format!("i32({name}[cell])")
        };
        let (field_name, bit) = (field.name(), field as u32);
        let neutral = field.spec().map.map_or(0, |map| (map.neutral * ONE as f32) as i32);
        let is_optional = !DRAINAGE_FIELDS.contains(&field);
        let if_off = if is_optional {
            format!("if !has_{field_name}() {{ return {neutral}; }}")
        } else {
            String::new()
        };
        declared
            + &format!(
                "fn has_{field_name}() -> bool {{ return (job.fields & (1u << {bit}u)) != 0u; }}
                fn {field_name}_of(cell: u32) -> i32 {{ {if_off} return {load}; }}\n"
            )
    }
}

const DRAINAGE_GLUE: &str = "
    fn takes(now: Turn) -> bool { return now.phase != STEP; }
    fn work(now: Turn) { drain(now); }
    fn before_of(cell: u32) -> i32 { return ground[cell]; }
    fn lifted(cell: u32, height: i32) -> i32 { return height; }
";

/// Calls a process's kernels, and the copy, for each cell of a tile.
fn process_glue(process: usize) -> String {
    let (mut for_a_tile, mut for_a_cell) = (String::new(), String::new());
    for (_, name, call) in kernels(process) {
        match call {
            Wgsl::Tile(_) | Wgsl::Walk(_) => {
                for_a_tile += &format!("if kernel == KERNEL_{name} {{ {name}(); return; }}\n")
            }
            Wgsl::Point(_) => {
                for_a_cell +=
                    &format!("case KERNEL_{name}: {{ store(cell, {name}(cell, written_words[cell])); }}\n")
            }
            _ => for_a_cell += &format!("case KERNEL_{name}: {{ store(cell, {name}(at)); }}\n"),
        }
    }
    format!(
        "fn takes(now: Turn) -> bool {{ return now.phase == STEP && step_station(now.step) == own_station; }}
        fn is_awake(now: Turn) -> bool {{ return true; }}
        fn before_of(cell: u32) -> i32 {{ return earlier_words[cell]; }}
        fn store(cell: u32, value: i32) {{ written_words[cell] = value; }}
        fn work(now: Turn) {{
            let kernel = step_kernel(now.step);
            {for_a_tile}
            for (var k = 0u; k < OWNED; k++) {{
                let at = origin + owned(k);
                let cell = cell_of(at);
                if in_region(at) {{
                    switch kernel {{
                        {for_a_cell}
                        default: {{ store(cell, before_of(cell)); }}
                    }}
                }}
            }}
        }}\n"
    )
}
