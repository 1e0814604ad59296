//! A queue of cells by rising level, for a flood that starts from nothing.

/// A radix heap on bytes. An entry waits in the bucket of the highest byte in which its level
/// differs from the last one taken, and so moves at most three times.
pub struct Levels {
    last: u32,
    buckets: Vec<Vec<(u32, u32)>>,
    /// One bit for each bucket that holds something.
    used: [u64; 16],
}

impl Levels {
    pub fn new() -> Self {
        Self { last: 0, buckets: vec![Vec::new(); 4 * 256], used: [0; 16] }
    }

    /// Adds a cell. Its level must not be below the last one taken.
    #[inline(always)]
    pub fn push(&mut self, level: i32, cell: u32) {
        self.file(level.abs_diff(i32::MIN), cell);
    }

    #[inline(always)]
    fn file(&mut self, key: u32, cell: u32) {
        let byte = (key ^ self.last | 1).ilog2() / 8;
        let bucket = (byte * 256 + (key >> (byte * 8) & 255)) as usize;
        self.buckets[bucket].push((key, cell));
        self.used[bucket / 64] |= 1 << (bucket % 64);
    }

    /// Takes a cell of the lowest level.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(i32, u32)> {
        loop {
            let word = self.used.iter().position(|&bits| bits != 0)?;
            let bucket = word * 64 + self.used[word].trailing_zeros() as usize;
            if bucket < 256 || self.buckets[bucket].len() == 1 {
                let (key, cell) = self.buckets[bucket].pop()?;
                self.used[word] &= !(u64::from(self.buckets[bucket].is_empty()) << (bucket % 64));
                self.last = key;
                return Some((i32::MIN.wrapping_add_unsigned(key), cell));
            }
            self.used[word] &= !(1 << (bucket % 64));
            let mut entries = std::mem::take(&mut self.buckets[bucket]);
            let low_bits = bucket / 256 * 8;
            self.last = entries[0].0 >> low_bits << low_bits;
            entries.drain(..).for_each(|(key, cell)| self.file(key, cell));
            self.buckets[bucket] = entries;
        }
    }
}
