//! A raster inside JSON, exactly: `#[serde(with = "quell::io::packed")]` on a [`Raster`] field.
//!
//! The cells are little-endian bytes in base64, with a checksum. They are not deflated, because
//! compressors differ between versions and processors, and saved files must not.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Raster, raster};

#[derive(Serialize, Deserialize)]
struct Packed {
    width: usize,
    height: usize,
    checksum: String,
    base64: String,
}

/// Writes a raster of plain numbers.
pub fn serialize<T: Pod, S: Serializer>(raster: &Raster<T>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut bytes = bytemuck::cast_slice(raster.cells()).to_vec();
    swap_if_big_endian::<T>(&mut bytes);
    let (width, height) = raster.size();
    Packed { width, height, checksum: checksum(&bytes), base64: BASE64_STANDARD.encode(&bytes) }
        .serialize(serializer)
}

/// Reads a raster, and refuses a damaged one. The caller checks the values.
pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Raster<T>, D::Error> {
    let Packed { width, height, checksum: stated, base64 } = Packed::deserialize(deserializer)?;
    raster::check_size(width, height).map_err(Error::custom)?;
    let mut bytes = BASE64_STANDARD.decode(base64).map_err(Error::custom)?;
    if bytes.len() != width * height * size_of::<T>() || checksum(&bytes) != stated {
        return Err(Error::custom("the raster's cells do not match its size and checksum"));
    }
    swap_if_big_endian::<T>(&mut bytes);
    Ok(Raster::new(width, height, bytemuck::pod_collect_to_vec(&bytes)))
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

fn swap_if_big_endian<T>(bytes: &mut [u8]) {
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
}
