//! Joining adjacent tiles of one survey into one grid.

use std::path::Path;

use super::ground::inner_voids;
use super::stored::allocate;
use crate::Raster;
use crate::error::{Result, refuse};
use crate::io::{Crs, Place};
use crate::raster;

/// Tiles that lie on one grid.
#[derive(Default)]
pub(super) struct Mosaic<'a>(Vec<Tile<'a>>);

struct Tile<'a> {
    path: &'a Path,
    cells: Raster<f64>,
    place: Place,
    /// Its first column and row, and those past its last, counted from the first tile's corner.
    from: [i64; 2],
    to: [i64; 2],
}

impl<'a> Mosaic<'a> {
    /// Refuses a tile that is not on the others' grid, or that takes the whole past the limit.
    pub fn add(&mut self, path: &'a Path, cells: Raster<f64>, place: Option<Place>) -> Result<()> {
        let name = path.display();
        let Some(place) = place else {
            refuse!("{name} has no coordinates, so it cannot be joined to other tiles")
        };
        let (first, first_name) = self.0.first().map_or((&place, path), |first| (&first.place, first.path));
        let frame = first.frame_of(&place, cells.size());
        let size = glam::DVec2::new(cells.width() as f64, cells.height() as f64);
        let strays = ((frame.step - 1.0) * size).abs().max((frame.corner - frame.corner.round()).abs());
        if !Crs::may_match(&first.crs, &place.crs) || strays.max_element() > 0.05 {
            refuse!(
                "{name} is not on the grid of {}: their coordinate systems, cell sizes or alignments differ. Join them with gdalwarp",
                first_name.display()
            );
        }
        let from = frame.corner.round().clamp_length_max(1e15);
        let tile = Tile {
            path,
            cells,
            place,
            from: from.as_i64vec2().into(),
            to: (from + size).as_i64vec2().into(),
        };
        let holds = |outer: &Tile, inner: &Tile| {
            (0..2).all(|axis| outer.from[axis] <= inner.from[axis] && inner.to[axis] <= outer.to[axis])
        };
        if let Some(other) = self.0.iter().find(|other| holds(other, &tile) || holds(&tile, other)) {
            refuse!("{name} and {} cover the same ground: give only one of them", other.path.display());
        }
        self.0.push(tile);
        let (width, height) = self.bounds().1;
        raster::check_size(width, height).map_err(|cause| {
            crate::Error::Input(format!(
                "{name} lies too far from the other tiles, or they are too many: together, {cause}"
            ))
        })
    }

    fn bounds(&self) -> ([i64; 2], (usize, usize)) {
        let from = [0, 1].map(|axis| self.0.iter().map(|tile| tile.from[axis]).min().unwrap_or(0));
        let to = [0, 1].map(|axis| self.0.iter().map(|tile| tile.to[axis]).max().unwrap_or(0));
        (from, ((to[0] - from[0]) as usize, (to[1] - from[1]) as usize))
    }

    /// The whole, which is the same in whatever order the tiles came. Where they overlap, the one further south
    /// or east wins if it has data.
    pub fn join(mut self) -> Result<(Raster<f64>, Place)> {
        self.0.sort_by_key(|tile| (tile.from[1], tile.from[0]));
        self.check_adjacent()?;
        let (origin, (width, height)) = self.bounds();
        let (mut cells, mut uncovered) = (allocate(width, height)?, Raster::filled(width, height, true));
        cells.cells_mut().fill(f64::NAN);
        let first = &self.0[0];
        let corner = first.place.locate([(origin[0] - first.from[0]) as f64, 0.0].into());
        let crs = self.0.iter().find_map(|tile| tile.place.crs.clone());
        let place = Place { corner, step: first.place.step, crs };
        for tile in self.0 {
            let [left, top] = [0, 1].map(|axis| (tile.from[axis] - origin[axis]) as usize);
            for y in 0..tile.cells.height() {
                let span = (top + y) * width + left..(top + y) * width + left + tile.cells.width();
                uncovered.cells_mut()[span.clone()].fill(false);
                let pairs = cells.cells_mut()[span].iter_mut().zip(tile.cells.row(y));
                pairs.filter(|(_, value)| !value.is_nan()).for_each(|(cell, &value)| *cell = value);
            }
        }
        if let Some(&at) = inner_voids(uncovered).first() {
            let [east, north] = place.locate([(at % width) as f64, (at / width) as f64].into());
            refuse!(
                "the tiles surround a gap, whose north-west corner is at {east}, {north}: give the tile for it too"
            );
        }
        Ok((cells, place))
    }

    /// Refuses tiles that do not all join by their sides.
    fn check_adjacent(&self) -> Result<()> {
        let touch = |a: &Tile, b: &Tile| {
            let [across, down] =
                [0, 1].map(|axis| a.to[axis].min(b.to[axis]) - a.from[axis].max(b.from[axis]));
            across.min(down) >= 0 && across.max(down) > 1
        };
        let (mut front, mut apart) = (vec![&self.0[0]], Vec::from_iter(&self.0[1..]));
        while let Some(tile) = front.pop() {
            front.extend(apart.extract_if(.., |other| touch(tile, other)));
        }
        match apart.first() {
            Some(tile) => refuse!(
                "{} is not adjacent to {} or the tiles beside that: give the tiles between them too",
                tile.path.display(),
                self.0[0].path.display()
            ),
            None => Ok(()),
        }
    }
}
