//! A rectangle of tiles inside a margin, and dense indices for its tiles, corners and sides.

use glam::DVec2;

use super::{Corner, SPACING, Side, Tile};

/// The tiles of a board. The playable ones fill columns `0..columns` and rows `0..rows`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// Playable columns.
    pub columns: u32,
    /// Playable rows.
    pub rows: u32,
    /// Tiles of scenery on every side.
    pub margin: u32,
}

impl Grid {
    /// Columns and rows, the margin included.
    #[inline]
    pub fn size(self) -> (usize, usize) {
        ((self.columns + 2 * self.margin) as usize, (self.rows + 2 * self.margin) as usize)
    }

    /// How many tiles there are, the margin included.
    pub fn tile_count(self) -> usize {
        self.size().0 * self.size().1
    }

    /// A tile's place in [`Self::tiles`], or `None` beyond the margin.
    #[inline]
    pub fn index(self, tile: Tile) -> Option<usize> {
        let (column, row) = tile.offset();
        let [x, y] = [column, row].map(|at| (at as u32).wrapping_add(self.margin) as usize);
        let (width, height) = self.size();
        (x < width && y < height).then(|| y * width + x)
    }

    /// The tile at an index.
    #[inline]
    pub fn tile(self, index: usize) -> Tile {
        let (width, margin) = (self.size().0, self.margin as i32);
        Tile::from_offset((index % width) as i32 - margin, (index / width) as i32 - margin)
    }

    /// Every tile, the margin included, north row first.
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        (0..self.tile_count()).map(move |index| self.tile(index))
    }

    /// Every playable tile, north row first.
    pub fn playable(self) -> impl Iterator<Item = Tile> {
        let row = move |row| (0..self.columns as i32).map(move |column| Tile::from_offset(column, row));
        (0..self.rows as i32).flat_map(row)
    }

    /// Whether a tile is playable.
    #[inline]
    pub fn is_playable(self, tile: Tile) -> bool {
        let (column, row) = tile.offset();
        (column as u32) < self.columns && (row as u32) < self.rows
    }

    /// How far inside the rim a tile lies: 0 on the outermost playable tiles, less in the margin.
    pub fn inset(self, tile: Tile) -> i32 {
        let (column, row) = tile.offset();
        column.min(row).min(self.columns as i32 - 1 - column).min(self.rows as i32 - 1 - row)
    }

    /// Every side of a playable tile, once.
    pub fn sides(self) -> impl Iterator<Item = Side> {
        self.playable().flat_map(move |tile| {
            let own = move |&direction: &usize| direction < 3 || !self.is_playable(tile.neighbour(direction));
            (0..6).filter(own).map(move |direction| Side::of(tile, direction))
        })
    }

    /// The north-west and south-east corners of the rectangle round every tile.
    pub fn bounds(self) -> [DVec2; 2] {
        self.rectangle(self.margin)
    }

    /// The north-west and south-east corners of the rectangle round the playable tiles.
    pub fn playable_bounds(self) -> [DVec2; 2] {
        self.rectangle(0)
    }

    fn rectangle(self, margin: u32) -> [DVec2; 2] {
        let [columns, rows, margin] = [self.columns, self.rows, margin].map(f64::from);
        [
            DVec2::new(-1.5 * margin - 1.0, -SPACING * (margin + 0.5)),
            DVec2::new(1.5 * (columns + margin) - 0.5, SPACING * (rows + margin)),
        ]
    }

    /// An index below twice [`Self::tile_count`]. Every corner of a playable tile has one.
    #[inline]
    pub fn corner_index(self, corner: Corner) -> Option<usize> {
        self.index(corner.tile).map(|tile| 2 * tile + usize::from(corner.west))
    }

    /// The corner at an index.
    pub fn corner(self, index: usize) -> Corner {
        Corner { tile: self.tile(index / 2), west: index % 2 == 1 }
    }

    /// An index below three times [`Self::tile_count`]. Every side of a playable tile has one.
    #[inline]
    pub fn side_index(self, side: Side) -> Option<usize> {
        self.index(side.tile).map(|tile| 3 * tile + usize::from(side.direction))
    }

    /// The side at an index.
    pub fn side(self, index: usize) -> Side {
        Side { tile: self.tile(index / 3), direction: (index % 3) as u8 }
    }
}
