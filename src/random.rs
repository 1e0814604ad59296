//! Randomness that is the same on every machine: named streams, per-cell hashes and smooth noise.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The largest seed. JSON readers hold every integer up to here exactly.
pub const MAX_SEED: u64 = (1 << 53) - 1;

/// A sequence of random numbers.
pub type Stream = ChaCha8Rng;

/// The sequence for one purpose. Drawing from one stream never disturbs another.
pub fn stream(seed: u64, purpose: &str) -> Stream {
    Stream::seed_from_u64(xxh3_64_with_seed(purpose.as_bytes(), seed))
}

/// A seed for the `index`th thing made for one purpose, at most [`MAX_SEED`].
pub fn derive_seed(seed: u64, purpose: &str, index: u64) -> u64 {
    let base = xxh3_64_with_seed(purpose.as_bytes(), seed);
    xxh3_64_with_seed(&index.to_le_bytes(), base) & MAX_SEED
}

/// The key that [`hash_cell`] and [`noise`] take for one purpose.
pub fn key(seed: u64, purpose: &str) -> u32 {
    derive_seed(seed, purpose, 0) as u32
}

/// The odd multipliers of [`hash`].
pub(crate) const HASH_FACTORS: [u32; 2] = [0x7feb_352d, 0x846c_a68b];

/// Random bits for a number, from two rounds of xor-shift and multiply.
#[inline(always)]
pub fn hash(key: u32, n: u32) -> u32 {
    let h = n.wrapping_add(key);
    let h = (h ^ (h >> 16)).wrapping_mul(HASH_FACTORS[0]);
    let h = (h ^ (h >> 15)).wrapping_mul(HASH_FACTORS[1]);
    h ^ (h >> 16)
}

/// Random bits for a cell. The pattern repeats only after 65,536 cells.
#[inline(always)]
pub fn hash_cell(key: u32, x: i32, y: i32) -> u32 {
    hash(key, ((y as u32) << 16).wrapping_add(x as u32))
}

/// Random bits as a number in −1..1.
#[inline(always)]
pub fn signed_unit(bits: u32) -> f64 {
    f64::from(bits as i32) / 2_147_483_648.0
}

/// Smooth gradient noise within about ±1, with features one unit across.
#[inline]
pub fn noise(key: u32, x: f64, y: f64) -> f64 {
    let (left, top) = (x.floor(), y.floor());
    let (u, v) = (x - left, y - top);
    let corner = |dx: i32, dy: i32| {
        let bits = hash_cell(key, (left as i32).wrapping_add(dx), (top as i32).wrapping_add(dy));
        signed_unit(bits) * (u - f64::from(dx)) + signed_unit(bits << 16) * (v - f64::from(dy))
    };
    let ease = |t: f64| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let mix = |a: f64, b: f64, t: f64| a + (b - a) * t;
    let north = mix(corner(0, 0), corner(1, 0), ease(u));
    let south = mix(corner(0, 1), corner(1, 1), ease(u));
    1.6 * mix(north, south, ease(v))
}
