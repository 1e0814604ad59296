//! A field's raster, whatever the type of its cells.

use crate::{Raster, fixed};

/// The narrowest kind of number that holds every value of a [`Layer`] exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `u8`.
    Byte,
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

/// A field's raster as plain numbers. Heights and depths are in metres, a mask is 0 or 1, and NaN is no data.
pub trait Layer: Sync {
    /// Columns and rows.
    fn size(&self) -> (usize, usize);

    /// What its numbers need in a file.
    fn precision(&self) -> Precision;

    /// Copies out the numbers of the cells from `first` on, in row order.
    fn read(&self, first: usize, numbers: &mut [f64]);

    /// As [`Self::read`], but each cell's own bits.
    fn read_bits(&self, first: usize, bits: &mut [u32]);

    /// The number of one cell.
    fn at(&self, x: usize, y: usize) -> f64 {
        let mut number = [0.0];
        self.read(y * self.size().0 + x, &mut number);
        number[0]
    }

    /// All of its numbers.
    fn numbers(&self) -> Raster<f64> {
        let (width, height) = self.size();
        Raster::from_rows(width, height, |y, row| self.read(y * width, row))
    }
}

/// A type that a field's cells can have.
pub(super) trait Cell: Copy + Default + Send + Sync {
    const PRECISION: Precision;
    fn to_number(self) -> f64;
    fn from_number(number: f64) -> Self;
    fn to_bits(self) -> u32;
}

macro_rules! cell {
    ($ty:ty, $precision:ident, $to_number:expr, $from_number:expr, $to_bits:expr) => {
        impl Cell for $ty {
            const PRECISION: Precision = Precision::$precision;
            fn to_number(self) -> f64 {
                $to_number(self)
            }
            fn from_number(number: f64) -> Self {
                $from_number(number)
            }
            fn to_bits(self) -> u32 {
                $to_bits(self)
            }
        }
    };
}

cell!(i32, Double, fixed::to_metres, or_nodata, i32::cast_unsigned);
cell!(
    u32,
    Double,
    |count| if count == 0 { f64::NAN } else { f64::from(count) },
    |n| (n + 0.5) as u32,
    u32::from
);
cell!(f32, Single, f64::from, |number| number as f32, f32::to_bits);
cell!(u8, Byte, f64::from, |number| number as u8, u32::from);
cell!(bool, Byte, f64::from, |number| number > 0.5, u32::from);

/// As [`fixed::or_nodata`], but a depth may be as great as the whole range of heights.
fn or_nodata(metres: f64) -> i32 {
    let is_depth = metres > f64::from(fixed::LIMIT_M) && metres <= f64::from(2 * fixed::LIMIT_M);
    if is_depth { (metres * f64::from(fixed::UNITS_PER_M)) as i32 } else { fixed::or_nodata(metres) }
}

impl<T: Cell> Layer for Raster<T> {
    fn size(&self) -> (usize, usize) {
        Raster::size(self)
    }

    fn precision(&self) -> Precision {
        T::PRECISION
    }

    fn read(&self, first: usize, numbers: &mut [f64]) {
        numbers.iter_mut().zip(&self.cells()[first..]).for_each(|(number, cell)| *number = cell.to_number());
    }

    fn read_bits(&self, first: usize, bits: &mut [u32]) {
        bits.iter_mut().zip(&self.cells()[first..]).for_each(|(bits, cell)| *bits = cell.to_bits());
    }
}

/// Undoes [`Layer::numbers`].
pub(super) fn from_numbers<T: Cell>(numbers: &Raster<f64>) -> Raster<T> {
    numbers.par_map(|&number| T::from_number(number))
}
