//! Remembering what recent requests gave.

use std::collections::VecDeque;

use super::Request;

/// However small a region is, it counts as this many cells.
const LEAST_CELLS: usize = 1 << 14;

/// What was made of recent requests, up to some cells of their regions in all. Requests that
/// [erode alike](Request::erodes_like) count as one.
#[derive(Debug)]
pub struct Cache<T> {
    most_cells: usize,
    /// The most recently used first.
    entries: VecDeque<(Request, T)>,
}

impl<T: Clone> Cache<T> {
    /// An empty cache.
    pub fn new(most_cells: usize) -> Self {
        Self { most_cells, entries: VecDeque::new() }
    }

    /// The latest value for a request that `suits`.
    pub fn find(&mut self, request: &Request, suits: impl Fn(&T) -> bool) -> Option<T> {
        let at =
            self.entries.iter().position(|(earlier, value)| suits(value) && earlier.erodes_like(request))?;
        let entry = self.entries.remove(at)?;
        self.entries.push_front(entry);
        self.entries.front().map(|(_, value)| value.clone())
    }

    /// Remembers a value, and forgets the oldest that no longer fit. With `even_if_large`, this one stays.
    pub fn insert(&mut self, request: &Request, value: T, even_if_large: bool) {
        self.entries.push_front((request.clone(), value));
        let mut cells = 0;
        self.entries.retain(|(request, _)| {
            let (is_newest, (width, height)) = (cells == 0, request.size());
            cells += (width * height).max(LEAST_CELLS);
            cells <= self.most_cells || (is_newest && even_if_large)
        });
    }
}
