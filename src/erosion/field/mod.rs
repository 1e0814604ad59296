//! The field table: every quantity that a job keeps for each cell.
//!
//! A row gives a field its member of [`Inputs`] or [`Region`], its memory and WGSL binding on each back
//! end, its place in the checksum and in parity, its saved raster, and its view. A row with a [`Map`]
//! also gets a flag and a brush. A field that is off is `None`, and takes no memory.

mod check;
mod layer;
mod table;

pub use self::layer::{Layer, Precision};
pub use self::table::{Field, Inputs, MAX_FACTOR, Region};

/// What a field is to a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Usage {
    /// Given or generated before the first pass, and never changed. It is a member of [`Inputs`].
    Input,
    /// Changed by the passes. It is a member of [`Region`].
    State,
    /// Worked out from the state. It is a member of [`Region`].
    Output,
    /// Kept only inside a run.
    Working,
}

/// How a field's values are coloured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colours {
    /// As land, from the lowest to the highest.
    Terrain,
    /// From pale at 0 to blue at the greatest.
    Blues,
    /// As `Blues`, by the logarithm.
    LogBlues,
    /// Pale at 1, with one hue below it and another above.
    AroundOne,
    /// From pale at 0 to dark at 1.
    Share,
    /// Its values are names, and have no order.
    Codes,
}

/// How an input is read from an image or painted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    /// Its flags are `--FLAG-map` and, unless it is a mask, `--FLAG-range`.
    pub flag: &'static str,
    /// The values of an image's black and white.
    pub black_and_white: (f64, f64),
    /// The value that changes nothing.
    pub neutral: f32,
    /// The greatest value. The least is 0.
    pub most: f32,
    /// Whether each cell is only on or off.
    pub is_mask: bool,
}

/// One row of the field table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec {
    /// Its name in messages and in WGSL. It is saved as `NAME.tif`.
    pub name: &'static str,
    /// The unit of its saved values, or nothing.
    pub unit: &'static str,
    /// What it is, in a phrase.
    pub about: &'static str,
    /// What it is to a job.
    pub usage: Usage,
    /// How it is coloured.
    pub colours: Colours,
    /// How it is read and painted, if users give it as a map.
    pub map: Option<Map>,
    /// Whether a cell of a [`Region`] counts cells, and is saved as their area.
    pub counts_cells: bool,
    /// Whether it counts toward [`Region::checksum`], if it is a member of [`Region`].
    pub in_checksum: bool,
    /// Whether a pass goes on from the last one's values.
    pub lasts: bool,
}

impl Spec {
    const fn new(usage: Usage, name: &'static str, unit: &'static str, colours: Colours) -> Self {
        let lasts = matches!(usage, Usage::State);
        Self {
            name,
            unit,
            about: "",
            usage,
            colours,
            map: None,
            counts_cells: false,
            in_checksum: true,
            lasts,
        }
    }

    const fn lasting(self) -> Self {
        Self { lasts: true, ..self }
    }

    const fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    const fn map(self, flag: &'static str, black_and_white: (f64, f64), neutral: f32, most: f32) -> Self {
        Self { map: Some(Map { flag, black_and_white, neutral, most, is_mask: false }), ..self }
    }

    const fn mask(self, flag: &'static str) -> Self {
        let map = Map { flag, black_and_white: (0.0, 1.0), neutral: 0.0, most: 1.0, is_mask: true };
        Self { map: Some(map), ..self }
    }

    const fn counts_cells(self) -> Self {
        Self { counts_cells: true, ..self }
    }

    const fn outside_checksum(self) -> Self {
        Self { in_checksum: false, ..self }
    }
}

impl Field {
    /// Its name in messages and in WGSL.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The fields that users give as maps, each with how.
    pub fn maps() -> impl Iterator<Item = (Self, Map)> {
        Self::ALL.into_iter().filter_map(|field| Some((field, field.spec().map?)))
    }

    /// What turns its [`Layer`]'s numbers into its unit, on cells of some side.
    pub fn unit_scale(self, cell_m: f64) -> f64 {
        if self.spec().counts_cells { cell_m * cell_m } else { 1.0 }
    }
}

impl Inputs {
    /// The fields that are given, in the table's order.
    pub fn layers(&self) -> impl Iterator<Item = (Field, &dyn Layer)> {
        Field::ALL.into_iter().filter_map(|field| Some((field, self.get(field)?)))
    }
}

impl Region {
    /// The fields that are on, in the table's order.
    pub fn layers(&self) -> impl Iterator<Item = (Field, &dyn Layer)> {
        Field::ALL.into_iter().filter_map(|field| Some((field, self.get(field)?)))
    }
}

/// Declares [`Field`], [`Inputs`] and [`Region`] from one table. A row is `Variant member: cell type = spec;`.
macro_rules! fields {
    (
        inputs { $($(#[$input_doc:meta])* $Input:ident $input:ident: $input_ty:ty = $input_spec:expr;)+ }
        always { $($(#[$always_doc:meta])* $Always:ident $always:ident: $always_ty:ty = $always_spec:expr;)+ }
        optional { $($(#[$opt_doc:meta])* $Opt:ident $opt:ident: $opt_ty:ty = $opt_spec:expr;)+ }
        working { $($(#[$work_doc:meta])* $Work:ident = $work_spec:expr;)+ }
    ) => {
        /// A quantity that a job keeps for each cell.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Field {
            $(#[doc = concat!("[`Inputs::", stringify!($input), "`].")] $Input,)+
            $(#[doc = concat!("[`Region::", stringify!($always), "`].")] $Always,)+
            $(#[doc = concat!("[`Region::", stringify!($opt), "`].")] $Opt,)+
            $($(#[$work_doc])* $Work,)+
        }

        impl Field {
            /// How many there are.
            pub const COUNT: usize =
                [$(Self::$Input,)+ $(Self::$Always,)+ $(Self::$Opt,)+ $(Self::$Work,)+].len();

            /// Every field.
            pub const ALL: [Self; Self::COUNT] =
                [$(Self::$Input,)+ $(Self::$Always,)+ $(Self::$Opt,)+ $(Self::$Work,)+];

            /// Its row of the table.
            pub fn spec(self) -> &'static Spec {
                static SPECS: [Spec; Field::COUNT] =
                    [$($input_spec,)+ $($always_spec,)+ $($opt_spec,)+ $($work_spec,)+];
                &SPECS[self as usize]
            }
        }

        /// Optional rasters of a job. Each has the region's size, and replaces any that the `region`
        /// knobs would generate.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Inputs {
            $($(#[$input_doc])* pub $input: Option<Raster<$input_ty>>,)+
            /// Ridges, rivers and the like that are drawn on the starting ground.
            pub features: Vec<crate::erosion::sketch::Feature>,
        }

        impl Inputs {
            /// A field, if it is an input and is given.
            pub fn get(&self, field: Field) -> Option<&dyn Layer> {
                match field {
                    $(Field::$Input => Some(self.$input.as_ref()?),)+
                    _ => None,
                }
            }

            /// Gives or drops an input, as the numbers of its [`Layer`].
            ///
            /// # Panics
            /// If the field is not an input.
            pub fn set(&mut self, field: Field, numbers: Option<&Raster<f64>>) {
                match field {
                    $(Field::$Input => self.$input = numbers.map(from_numbers),)+
                    _ => panic!("{} is not an input", field.name()),
                }
            }
        }

        /// Heights, with the drainage and the water that agree with them.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Region {
            /// The side of one cell.
            pub cell_m: f64,
            $($(#[$always_doc])* pub $always: Raster<$always_ty>,)+
            $($(#[$opt_doc])* pub $opt: Option<Raster<$opt_ty>>,)+
        }

        impl Region {
            /// A region with only the fields that every region has.
            pub fn new(cell_m: f64, $($always: Raster<$always_ty>),+) -> Self {
                Self { cell_m, $($always,)+ $($opt: None,)+ }
            }

            /// Cuts some cells off each side of every field.
            pub(in crate::erosion) fn trim(&mut self, margin: usize) {
                $(self.$always = self.$always.trimmed(margin);)+
                $(self.$opt = self.$opt.take().map(|raster| raster.trimmed(margin));)+
            }

            /// Repeats the first column and row of every field after its last.
            pub(in crate::erosion) fn repeat_first_edges(&mut self) {
                $(self.$always = self.$always.with_first_edges_repeated();)+
                $(self.$opt = self.$opt.take().map(|raster| raster.with_first_edges_repeated());)+
            }

            /// A field, if it is a state or an output and is on.
            pub fn get(&self, field: Field) -> Option<&dyn Layer> {
                match field {
                    $(Field::$Always => Some(&self.$always),)+
                    $(Field::$Opt => Some(self.$opt.as_ref()?),)+
                    _ => None,
                }
            }

            /// Replaces a field, by the numbers of its [`Layer`].
            ///
            /// # Panics
            /// If the field is not a member of a region.
            pub fn set(&mut self, field: Field, numbers: &Raster<f64>) {
                match field {
                    $(Field::$Always => self.$always = from_numbers(numbers),)+
                    $(Field::$Opt => self.$opt = Some(from_numbers(numbers)),)+
                    _ => panic!("{} is not a member of a region", field.name()),
                }
            }
        }
    };
}
use fields;
