//! Base-2 logarithms and powers in integers, for the power laws of rivers and glaciers.
//!
//! Each is the place of the leading bit and a parabola through the bits after it, which is true to 0.6%. They need
//! no table, and so run in vector lanes. `shaders/logarithm.wgsl` has their twins.

/// Fraction bits of a logarithm.
pub const LOG_BITS: u32 = 9;

/// The logarithm of 2.
pub const DOUBLING: i32 = 1 << LOG_BITS;

/// The greatest logarithm that [`exp2`] takes. Its power is 2³⁰.
pub const MOST_LOG: i32 = 30 * DOUBLING;

/// How far each parabola bows from a straight line, in 1024ths.
pub const LOG_BOW: i32 = 355;
pub const EXP_BOW: i32 = 352;

/// Fraction bits of an exponent.
pub const EXPONENT_BITS: u32 = 12;

/// The logarithm of a number, which counts as at least 1.
#[inline(always)]
pub fn log2(number: i32) -> i32 {
    let number = number.max(1);
    // A float's bits are its exponent and then its mantissa. One low bit is cleared, so that none rounds up.
    let bits = ((number & !(number >> 16)) as f32).to_bits() as i32;
    let straight = (bits >> (f32::MANTISSA_DIGITS - 1 - LOG_BITS)) - (127 << LOG_BITS);
    straight + bow(straight, LOG_BOW)
}

/// 2 to a power, rounded down. It is 0 for a negative one, and stops at [`MOST_LOG`].
#[inline(always)]
pub fn exp2(log: i32) -> i32 {
    let log = log.clamp(-DOUBLING, MOST_LOG);
    let mantissa = DOUBLING + (log & (DOUBLING - 1)) - bow(log, EXP_BOW);
    ((mantissa << (30 - LOG_BITS)) as u32 >> ((30 - (log >> LOG_BITS)) & 31)) as i32
}

#[inline(always)]
fn bow(log: i32, depth: i32) -> i32 {
    let fraction = log & (DOUBLING - 1);
    (fraction * (DOUBLING - fraction) * depth + (512 << LOG_BITS)) >> (LOG_BITS + 10)
}

/// The logarithm of a power, from that of its base.
#[inline(always)]
pub fn raised(log: i32, exponent: i32) -> i32 {
    (log * exponent) >> EXPONENT_BITS
}

/// The logarithm of a knob's value, for a rate. That of 0 is far below any other.
pub fn log_of(value: f64) -> i32 {
    (libm::log2(value).clamp(-128.0, 128.0) * f64::from(DOUBLING)).round() as i32
}

/// An exponent, as [`raised`] takes it.
pub fn exponent(value: f64) -> i32 {
    (value * f64::from(1 << EXPONENT_BITS)).round() as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_are_true_to_within_their_stated_error() {
        for log in 0..=MOST_LOG {
            let exact = libm::exp2(f64::from(log) / f64::from(DOUBLING));
            assert!((f64::from(exp2(log)) - exact).abs() <= 1.0 + 0.006 * exact, "{log}");
            assert!(f64::from((log2(exact as i32) - log_of(exact.floor())).abs()) <= 5.0, "{exact}");
        }
        assert_eq!([exp2(-1), exp2(0), exp2(i32::MAX), log2(0), log2(1 << 30)], [0, 1, 1 << 30, 0, MOST_LOG]);
    }
}
