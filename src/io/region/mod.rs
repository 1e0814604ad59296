//! A saved project, with or without its eroded region.
//!
//! `region.json` holds the seed, the settings and a checksum of each raster beside it, so that files
//! of different runs are never taken for one result.

mod creeks;
mod picture;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

pub(super) use self::creeks::reaches;
pub use self::picture::picture;
pub(super) use self::picture::sea_level;
use super::output::folder_of;
use super::{Format, Output, Place, Project, geotiff, import, in_file};
use crate::erosion::flow::{OUTLET, OUTSIDE};
use crate::erosion::{Inputs, Region};
use crate::error::{Error, Result, refuse};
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
        let mut saving = Saving { output, place: &place, rasters: BTreeMap::new() };
        let height = |&height: &i32| fixed::to_metres(height);
        saving = saving.add(START, inputs.heights.as_ref(), height);
        saving = saving.add(UPLIFT, inputs.uplift.as_ref(), |&factor| factor);
        saving = saving.add(HARDNESS, inputs.hardness.as_ref(), |&factor| factor);
        saving = saving.add(OUTLETS, inputs.outlets.as_ref(), |&outlet| u8::from(outlet));
        if let Some(region) = region {
            let cell_m2 = region.cell_m * region.cell_m;
            let area = move |&cells: &u32| if cells == 0 { f64::NAN } else { f64::from(cells) * cell_m2 };
            saving = saving.add(HEIGHT, Some(&region.heights), height);
            saving = saving.add(AREA, Some(&region.areas), area);
            saving = saving.add(RECEIVERS, Some(&region.receivers), |&direction| direction);
            let png = |file: &mut _| std::io::Write::write_all(file, &picture(region, &self.request).png());
            saving.output = saving.output.file(PICTURE, png);
        }

        let Saving { mut output, rasters, .. } = saving;
        // Only what the old project lists is ours to delete: a user's own uplift.tif may lie here too.
        if let Ok(old) = FORMAT.read::<Body>(output.folder()) {
            let listed =
                |name: &&str| old.body.rasters.contains_key(if *name == PICTURE { HEIGHT } else { name });
            let all = [START, UPLIFT, HARDNESS, OUTLETS, HEIGHT, AREA, RECEIVERS, PICTURE].into_iter();
            let kept = self.file_names(region.is_some());
            output = all.filter(listed).filter(|name| !kept.contains(name)).fold(output, Output::dropping);
        }
        let ((width, height), cell_m) = (self.size(), settings.region.cell_m);
        let checksum = region.map(Region::checksum);
        let body = Body { width, height, cell_m, checksum, place: self.place.clone(), rasters };
        output.bytes(&FORMAT.file_name(), FORMAT.to_json(*seed, settings, &body)).commit()
    }
}

struct Saving<'a> {
    output: Output<'a>,
    place: &'a Place,
    rasters: BTreeMap<String, String>,
}

impl<'a> Saving<'a> {
    fn add<T: Sync, S: geotiff::Sample + Into<f64>>(
        mut self,
        name: &str,
        raster: Option<&'a Raster<T>>,
        sample: impl Fn(&T) -> S + Send + 'a,
    ) -> Self
    where
        [S]: tiff::encoder::TiffValue,
    {
        let Some(raster) = raster else { return self };
        self.rasters.insert(name.into(), checksum(raster, |cell| sample(cell).into()));
        let place = self.place;
        Self {
            output: self.output.file(name, move |file| geotiff::write(file, raster, place, sample)),
            ..self
        }
    }
}

/// XXH3 of the cells as little-endian doubles, with one spelling of NaN.
fn checksum<T>(raster: &Raster<T>, value: impl Fn(&T) -> f64) -> String {
    let bits = |value: f64| if value.is_nan() { u64::MAX } else { value.to_bits().to_le() };
    let mut hasher = Xxh3::new();
    let mut words = Vec::new();
    for cells in raster.cells().chunks(1 << 11) {
        words.clear();
        words.extend(cells.iter().map(|cell| bits(value(cell))));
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
        let (knobs, body) = (&saved.settings.region, saved.body);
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
        let mut body = body;
        if !body.rasters.contains_key(START) {
            (body.width, body.height) = (knobs.width as usize, knobs.height as usize);
        }
        Ok(Self { file, request: Request::new(saved.seed, saved.settings), body })
    }

    fn project(&self) -> Result<Project> {
        let inputs = Inputs {
            heights: self.raster(START, to_fixed)?,
            uplift: self.raster(UPLIFT, |factor| factor as f32)?,
            hardness: self.raster(HARDNESS, |factor| factor as f32)?,
            outlets: self.raster(OUTLETS, |outlet| outlet != 0.0)?,
        };
        Ok(Project {
            request: Request { inputs: Arc::new(inputs), ..self.request.clone() },
            place: self.body.place.clone(),
        })
    }

    fn region(&self) -> Result<Option<Region>> {
        let Some(stated) = &self.body.checksum else { return Ok(None) };
        let cell_m = self.request.settings.region.cell_m;
        let heights = self.raster(HEIGHT, to_fixed)?;
        let areas = self.raster(AREA, |area_m2| (area_m2 / (cell_m * cell_m) + 0.5) as u32)?;
        let receivers = self.raster(RECEIVERS, |direction| direction as u8)?;
        let rasters = heights.zip(areas).zip(receivers);
        let region =
            rasters.map(|((heights, areas), receivers)| Region { cell_m, heights, receivers, areas });
        match region {
            Some(region) if region.checksum() == *stated && drains(&region) => Ok(Some(region)),
            _ => refuse!("{}: its rasters are not the region that it describes", self.file.display()),
        }
    }

    fn raster<T: Clone + Default + Send>(
        &self,
        name: &str,
        cell: impl Fn(f64) -> T + Sync,
    ) -> Result<Option<Raster<T>>> {
        let Some(stated) = self.body.rasters.get(name) else { return Ok(None) };
        let path = folder_of(&self.file).join(name);
        let cells = in_file(&path, || import::read_own_geotiff(&path))?;
        if cells.size() != (self.body.width, self.body.height) || checksum(&cells, |&value| value) != *stated
        {
            return Err(Error::Input(format!(
                "{} does not match {}: one of them has changed. To use a changed raster, give it by its own flag",
                path.display(),
                self.file.display()
            )));
        }
        Ok(Some(Raster::from_fn(cells.width(), cells.height(), |x, y| cell(cells[(x, y)]))))
    }
}

fn to_fixed(metres: f64) -> i32 {
    fixed::from_metres(metres).unwrap_or(fixed::NODATA)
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
    (0..height).all(|y| (0..width).all(|x| sound(x, y)))
}
