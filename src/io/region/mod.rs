//! A saved project, with or without its eroded region.
//!
//! `region.json` holds the seed, the settings and a checksum of each raster beside it, so that files
//! of different runs are never taken for one result.

mod creeks;
mod picture;

use std::collections::BTreeMap;
use std::convert::identity;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::Zeroable;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

pub(super) use self::creeks::reaches;
pub use self::picture::picture;
pub(super) use self::picture::sea_level;
use super::{Format, Output, Place, Project, folder_of, geotiff, import, in_file};
use crate::erosion::flow::{OUTLET, OUTSIDE};
use crate::erosion::{Inputs, Region};
use crate::error::{Result, refuse};
use crate::pipeline::Request;
use crate::{GENERATOR, Raster, fixed};

/// `region.json`.
pub const FORMAT: Format = Format { name: "region", version: 1, max_bytes: 1 << 20 };

const START: &str = "start.tif";
const UPLIFT: &str = "uplift.tif";
const HARDNESS: &str = "hardness.tif";
const OUTLETS: &str = "outlets.tif";
const HEIGHT: &str = "height.tif";
const AREA: &str = "area.tif";
const RECEIVERS: &str = "receivers.tif";
const PICTURE: &str = "region.png";

#[derive(Serialize, Deserialize)]
struct Body {
    width: usize,
    height: usize,
    cell_m: f64,
    /// Of the eroded region, if it is saved.
    checksum: Option<String>,
    place: Option<Place>,
    /// The checksum of each raster's cells, by file name.
    rasters: BTreeMap<String, String>,
}

impl Project {
    /// Opens a `region.json`, or its folder, with any starting heights and maps.
    pub fn open(path: &Path) -> Result<Self> {
        Folder::open(path)?.project()
    }

    /// Opens a project with its eroded region, if that was saved.
    pub fn open_with_region(path: &Path) -> Result<(Self, Option<Region>)> {
        let folder = Folder::open(path)?;
        Ok((folder.project()?, folder.region()?))
    }

    /// The files that [`Self::save`] writes, for [`Output::check`].
    pub fn file_names(&self, with_region: bool) -> Vec<&'static str> {
        let Inputs { heights, uplift, hardness, outlets } = &*self.request.inputs;
        let inputs = [(START, heights.is_some()), (UPLIFT, uplift.is_some()), (HARDNESS, hardness.is_some())];
        let results = [HEIGHT, AREA, RECEIVERS, PICTURE].map(|name| (name, with_region));
        let names =
            [("region.json", true), (OUTLETS, outlets.is_some())].into_iter().chain(inputs).chain(results);
        names.filter(|&(_, saved)| saved).map(|(name, _)| name).collect()
    }

    /// Saves the project, and its eroded region if there is one, whole or not at all.
    pub fn save(&self, region: Option<&Region>, output: Output) -> Result<Vec<PathBuf>> {
        let Request { seed, settings, inputs } = &self.request;
        let place = self.place_or_local();
        let mut saving = Saving { output, place: &place, checksums: Vec::new() }
            .add(START, inputs.heights.as_ref(), fixed::to_metres)
            .add(UPLIFT, inputs.uplift.as_ref(), identity)
            .add(HARDNESS, inputs.hardness.as_ref(), identity)
            .add(OUTLETS, inputs.outlets.as_ref(), u8::from);
        if let Some(region) = region {
            saving.output = saving.output.made(PICTURE, || picture(region, &self.request).png());
            saving = saving
                .add(HEIGHT, Some(&region.heights), fixed::to_metres)
                .add(AREA, Some(&region.areas), to_area_m2(region.cell_m))
                .add(RECEIVERS, Some(&region.receivers), identity);
        }

        let Saving { mut output, checksums, .. } = saving;
        // Only what the old project lists is ours to delete: a user's own uplift.tif may lie here too.
        if let Ok(old) = FORMAT.read::<Body>(output.folder()) {
            let listed =
                |name: &&str| old.body.rasters.contains_key(if *name == PICTURE { HEIGHT } else { name });
            let all = [START, UPLIFT, HARDNESS, OUTLETS, HEIGHT, AREA, RECEIVERS, PICTURE].into_iter();
            let kept = self.file_names(region.is_some());
            output = all.filter(listed).filter(|name| !kept.contains(name)).fold(output, Output::dropping);
        }
        let json = move || {
            let ((width, height), cell_m) = (self.size(), settings.region.cell_m);
            let rasters =
                checksums.into_par_iter().map(|(name, checksum)| (name.into(), checksum())).collect();
            let checksum = region.map(Region::checksum);
            FORMAT.to_json(
                *seed,
                settings,
                &Body { width, height, cell_m, checksum, place: self.place.clone(), rasters },
            )
        };
        output.saved(FORMAT, json).commit()
    }
}

type Checksum<'a> = Box<dyn FnOnce() -> String + Send + 'a>;

struct Saving<'a> {
    output: Output<'a>,
    place: &'a Place,
    /// By file name. They are worked out while the files are written.
    checksums: Vec<(&'static str, Checksum<'a>)>,
}

impl<'a> Saving<'a> {
    fn add<T: Copy + Sync, S: geotiff::Sample + Into<f64>>(
        mut self,
        name: &'static str,
        raster: Option<&'a Raster<T>>,
        sample: impl Fn(T) -> S + Copy + Send + 'a,
    ) -> Self
    where
        [S]: tiff::encoder::TiffValue,
    {
        let Some(raster) = raster else { return self };
        self.checksums.push((name, Box::new(move || checksum(raster, |cell| sample(cell).into()))));
        let place = self.place;
        let write = move |file: &mut _| geotiff::write(file, raster, place, |&cell| sample(cell));
        Self { output: self.output.file(name, write), ..self }
    }
}

/// XXH3 of the cells as little-endian doubles, with one spelling of NaN.
fn checksum<T: Copy>(raster: &Raster<T>, value: impl Fn(T) -> f64) -> String {
    let bits = |value: f64| if value.is_nan() { u64::MAX } else { value.to_bits().to_le() };
    let mut hasher = Xxh3::new();
    let mut words = Vec::new();
    for cells in raster.cells().chunks(1 << 11) {
        words.clear();
        words.extend(cells.iter().map(|&cell| bits(value(cell))));
        hasher.update(bytemuck::cast_slice(&words));
    }
    format!("{:016x}", hasher.digest())
}

/// A project's folder, whose `region.json` has been read.
struct Folder {
    file: PathBuf,
    request: Request,
    body: Body,
}

impl Folder {
    fn open(path: &Path) -> Result<Self> {
        let saved = FORMAT.read::<Body>(path)?;
        let file = FORMAT.locate(path);
        let (knobs, mut body) = (&saved.settings.region, saved.body);
        in_file(&file, || {
            if saved.generator != GENERATOR {
                refuse!(
                    "it was made by generator {}, and this Quell's, {GENERATOR}, would give other ground: \
                     give its height.tif as --input, or change its \"generator\"",
                    saved.generator
                );
            }
            body.place.as_ref().map_or(Ok(()), Place::check)
        })?;
        if !body.rasters.contains_key(START) {
            (body.width, body.height) = (knobs.width as usize, knobs.height as usize);
        }
        Ok(Self { file, request: Request::new(saved.seed, saved.settings), body })
    }

    fn project(&self) -> Result<Project> {
        let inputs = Inputs {
            heights: self.raster(START, fixed::or_nodata, fixed::to_metres)?,
            uplift: self.raster(UPLIFT, |factor| factor as f32, f64::from)?,
            hardness: self.raster(HARDNESS, |factor| factor as f32, f64::from)?,
            outlets: self.raster(OUTLETS, |outlet| outlet != 0.0, f64::from)?,
        };
        Ok(Project {
            request: Request { inputs: Arc::new(inputs), ..self.request.clone() },
            place: self.body.place.clone(),
        })
    }

    fn region(&self) -> Result<Option<Region>> {
        let Some(stated) = &self.body.checksum else { return Ok(None) };
        let cell_m = self.request.settings.region.cell_m;
        let to_cells = |area_m2: f64| (area_m2 / (cell_m * cell_m) + 0.5) as u32;
        let areas = || self.raster(AREA, to_cells, to_area_m2(cell_m));
        let (heights, areas) = rayon::join(|| self.raster(HEIGHT, fixed::or_nodata, fixed::to_metres), areas);
        let receivers = self.raster(RECEIVERS, |direction| direction as u8, f64::from);
        let rasters = heights?.zip(areas?).zip(receivers?);
        let region =
            rasters.map(|((heights, areas), receivers)| Region { cell_m, heights, receivers, areas });
        match region {
            Some(region) if region.checksum() == *stated && drains(&region) => Ok(Some(region)),
            _ => refuse!("{}: its rasters are not the region that it describes", self.file.display()),
        }
    }

    /// `value` undoes `cell`, for the checksum.
    fn raster<T: Copy + Zeroable + Send>(
        &self,
        name: &str,
        cell: impl Fn(f64) -> T + Sync,
        value: impl Fn(T) -> f64,
    ) -> Result<Option<Raster<T>>> {
        let Some(stated) = self.body.rasters.get(name) else { return Ok(None) };
        let path = folder_of(&self.file).join(name);
        let cells = in_file(&path, || import::read_own_geotiff(&path, cell))?;
        if cells.size() != (self.body.width, self.body.height) || checksum(&cells, value) != *stated {
            refuse!(
                "{} does not match {}: one of them has changed. To use a changed raster, give it by its own flag",
                path.display(),
                self.file.display()
            );
        }
        Ok(Some(cells))
    }
}

fn to_area_m2(cell_m: f64) -> impl Fn(u32) -> f64 + Copy {
    move |cells| if cells == 0 { f64::NAN } else { f64::from(cells) * (cell_m * cell_m) }
}

/// Whether every cell with data is an outlet or flows to a cell of greater area, so that no path loops.
fn drains(region: &Region) -> bool {
    let (width, height) = region.heights.size();
    let sound = |x, y| match region.receivers[(x, y)] {
        direction if region.heights[(x, y)] == fixed::NODATA => direction == OUTSIDE,
        OUTLET => true,
        _ => region.receiver(x, y).is_some_and(|(to_x, to_y)| {
            region.areas.get(to_x as isize, to_y as isize) > Some(&region.areas[(x, y)])
        }),
    };
    (0..height).into_par_iter().all(|y| (0..width).all(|x| sound(x, y)))
}
