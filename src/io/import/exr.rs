//! OpenEXR: one channel of the first layer, as shades or as metres.

use std::io::{Read, Seek};

use exr::prelude::*;

use super::stored::{Stored, Values, allocate, check_claim, damaged};
use crate::error::refuse;

/// No codec shrinks a flat picture by more than this.
const MOST_CELLS_A_BYTE: u64 = 8192;

pub(super) fn read(file: impl Read + Seek, length: u64) -> crate::Result<Stored> {
    let damaged = |cause| damaged("EXR", cause);
    let chunks = exr::block::read(file, false).map_err(damaged)?;
    for header in chunks.headers() {
        check_claim(header.layer_size.into(), length, MOST_CELLS_A_BYTE)?;
    }
    let Some(header) = chunks.headers().first() else { refuse!("it holds no picture") };
    let names = || header.channels.list.iter().map(|channel| &channel.name);
    let usual = ["Y", "R"].into_iter().find_map(|usual| names().find(|name| **name == *usual));
    let Some(name) = usual.or(names().find(|name| **name != *"A")).cloned() else {
        refuse!("it has no channel but alpha");
    };

    // The reader cannot report a failed allocation, so the raster is made first.
    let (width, height) = header.layer_size.into();
    let blank = std::cell::Cell::new(Some(allocate::<f64>(width, height)?));
    let size = header.layer_size;
    let channel = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels();
    let pixels = channel.required(name.clone()).collect_pixels(
        |found, _| blank.take().filter(|_| found == size),
        |cells, at, (value,): (f32,)| {
            if let Some(cells) = cells {
                cells[at.into()] = value.into();
            }
        },
    );
    let image = pixels.first_valid_layer().all_attributes().from_chunks(chunks).map_err(damaged)?;
    let Some(cells) = image.layer_data.channel_data.pixels else { refuse!("its first layer cannot be read") };
    Ok(Stored::new(format!("EXR, channel {name}"), cells, Values::Floats))
}
