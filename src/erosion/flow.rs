//! Flow directions: which of its eight neighbours a cell drains to (D8).

/// The step `(x, y)` of each direction, with `y` growing southward. Sides come before diagonals,
/// and of equally steep directions the first wins. `d ^ 1` is the opposite of `d`.
pub const STEPS: [(isize, isize); 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (1, -1), (-1, 1)];

/// The first diagonal direction.
pub const FIRST_DIAGONAL: u8 = 4;

/// In place of a direction: water leaves the region here.
pub const OUTLET: u8 = 8;

/// In place of a direction: the cell has no data.
pub const OUTSIDE: u8 = 9;

/// The bits of a back end's flow word that hold the direction.
pub(super) const DIRECTION_MASK: u32 = 0xf;

/// Where a flow word holds the three-bit exponent of the cell's flood step.
pub(super) const STEP_SHIFT: u32 = 4;

/// Where a flow word holds the byte that varies the cell's slope limit.
pub(super) const CRAG_SHIFT: u32 = 8;

/// Where a flow word holds the 16 bits that fix the cell's wander.
pub(super) const WANDER_SHIFT: u32 = 16;
