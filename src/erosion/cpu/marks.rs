//! From a vector loop's yes or no for each cell to a list of the cells that need scalar work.

use std::ops::{Deref, DerefMut};

use wide::{u8x16, u16x8};

/// The most marks at a time, so that they stay in the first-level cache.
pub const CHUNK: usize = 2048;

/// The places of the bits that are set in each byte.
static PLACES: [u16x8; 256] = {
    let mut table = [u16x8::ZERO; 256];
    let mut byte = 0usize;
    while byte < 256 {
        let (mut places, mut bits, mut count) = ([0; 8], byte, 0);
        while bits != 0 {
            places[count] = bits.trailing_zeros() as u16;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        table[byte] = u16x8::from_array(places);
        byte += 1;
    }
    table
};

/// A yes or a no.
#[inline(always)]
pub fn mark(yes: bool) -> u8 {
    if yes { u8::MAX } else { 0 }
}

/// A chunk's marks, and room to list them.
#[repr(C, align(64))]
pub struct Marks {
    marks: [u8; CHUNK],
    places: [u16; CHUNK + 72],
}

impl Marks {
    pub const NONE: Self = Self { marks: [0; CHUNK], places: [0; CHUNK + 72] };

    /// `offset` plus the place of each yes among the first `len` marks.
    ///
    /// No branch hangs on a mark: eight places are written for each eight, and the spare ones overwritten.
    #[inline(always)]
    pub fn list(&mut self, len: usize, offset: usize) -> impl DoubleEndedIterator<Item = u32> {
        let marks = &mut self.marks[..len.next_multiple_of(64)];
        marks[len..].fill(mark(false));
        let (mut words, mut firsts, mut kept) = ([0; CHUNK / 64], [0; CHUNK / 64], 0);
        for (word, marks) in marks.as_chunks::<64>().0.iter().enumerate() {
            let mut bits = 0;
            for (i, &sixteen) in marks.as_chunks::<16>().0.iter().enumerate() {
                bits |= u64::from(u8x16::from(sixteen).to_bitmask()) << (16 * i);
            }
            (words[kept % words.len()], firsts[kept % firsts.len()]) = (bits, word as u16 * 64);
            kept += usize::from(bits != 0);
        }
        let mut count = 0;
        for (&bits, &first) in words[..kept].iter().zip(&firsts) {
            let (room, first) = (&mut self.places[count % CHUNK..][..72], u16x8::splat(first));
            for eighth in 0..8 {
                let before = (bits & !(u64::MAX << (8 * eighth))).count_ones() as usize;
                let places = PLACES[usize::from((bits >> (8 * eighth)) as u8)]
                    + first
                    + u16x8::splat(8 * eighth as u16);
                room[before..][..8].copy_from_slice(places.as_array());
            }
            count += bits.count_ones() as usize;
        }
        self.places[..count].iter().map(move |&place| offset as u32 + u32::from(place))
    }
}

impl Deref for Marks {
    type Target = [u8; CHUNK];

    fn deref(&self) -> &Self::Target {
        &self.marks
    }
}

impl DerefMut for Marks {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.marks
    }
}
