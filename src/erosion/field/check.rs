//! Checking the rasters that a caller gives.

use super::{Field, Inputs, Layer};
use crate::error::{Result, refuse};
use crate::fixed::{LIMIT, LIMIT_M, NODATA};
use crate::{Raster, raster, settings};

impl Inputs {
    /// The region's columns and rows: those of any starting heights, or else the knobs'.
    pub(crate) fn size(&self, knobs: &settings::Region) -> (usize, usize) {
        self.heights.as_ref().map_or((knobs.width as usize, knobs.height as usize), Raster::size)
    }

    /// The region's size, once every raster is found to have it and to hold sound values.
    pub(in crate::erosion) fn checked_size(&self, knobs: &settings::Region) -> Result<(usize, usize)> {
        let (width, height) = self.size(knobs);
        raster::check_size(width, height)?;
        for (field, layer) in self.layers() {
            if layer.size() != (width, height) {
                let (name, (columns, rows)) = (field.name(), layer.size());
                refuse!("the {name} map is {columns}x{rows} cells, but the region is {width}x{height}");
            }
            if let Some(map) = field.spec().map.filter(|map| !map.is_mask) {
                check_range(field, layer, map.most.into())?;
            }
        }
        [&self.heights, &self.origin].into_iter().flatten().try_for_each(check_heights)?;
        if let Some(origin) = &self.origin {
            let same_outline = |heights: &Raster<i32>| {
                heights.cells().iter().zip(origin.cells()).all(|(&a, &b)| (a == NODATA) == (b == NODATA))
            };
            if !self.heights.as_ref().is_some_and(same_outline) {
                refuse!("an origin needs starting heights with data in the same cells");
            }
        }
        if self.outlets.as_ref().is_some_and(|mask| !mask.cells().contains(&true)) {
            refuse!("the outlet mask marks no cell, so water has nowhere to leave");
        }
        Ok((width, height))
    }
}

fn check_heights(heights: &Raster<i32>) -> Result<()> {
    let wild = |&height: &i32| height != NODATA && !(-LIMIT..=LIMIT).contains(&height);
    if let Some(at) = heights.cells().iter().position(wild) {
        let (x, y) = (at % heights.width(), at / heights.width());
        refuse!("the starting height at column {x}, row {y} is beyond ±{LIMIT_M} m");
    }
    if heights.cells().iter().all(|&height| height == NODATA) {
        refuse!("the starting heights hold no data");
    }
    Ok(())
}

fn check_range(field: Field, layer: &dyn Layer, most: f64) -> Result<()> {
    let (width, height) = layer.size();
    let mut row = vec![0.0; width];
    for y in 0..height {
        layer.read(y * width, &mut row);
        if let Some(x) = row.iter().position(|value| !(0.0..=most).contains(value)) {
            let (name, value) = (field.name(), row[x] as f32);
            refuse!("the {name} map is {value} at column {x}, row {y}, but must be from 0 to {most}");
        }
    }
    Ok(())
}
