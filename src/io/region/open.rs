//! Opening a saved project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Body, FORMAT, checksum, file_name, is_result};
use crate::erosion::field::Layer;
use crate::erosion::flow::{OUTLET, OUTSIDE};
use crate::erosion::{Field, Inputs, Region, Usage};
use crate::error::{Error, Result, refuse};
use crate::io::input::quoted;
use crate::io::{Place, Project, features, folder_of, import, in_file};
use crate::pipeline::Request;
use crate::{GENERATOR, Raster, fixed};

impl Project {
    /// Opens a `region.json`, or its folder, with any starting heights and maps.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_without(path, &[], false)
    }

    /// As [`Self::open`], but some inputs, and perhaps the features, are left unread, as others are to take their place.
    pub(crate) fn open_without(path: &Path, replaced: &[Field], features_too: bool) -> Result<Self> {
        let folder = Folder::open(path)?;
        let project = folder.project(replaced)?;
        if features_too { Ok(project) } else { folder.with_features(project) }
    }

    /// Opens a project with its eroded region, if that was saved. The region is as it was saved, whichever
    /// generator made it.
    pub fn open_with_region(path: &Path) -> Result<(Self, Option<Region>)> {
        let folder = Folder::open(path)?;
        Ok((folder.with_features(folder.project(&[])?)?, folder.region()?))
    }

    /// The project and region that a file is the `height.tif` of, if it is one and nothing there has changed.
    pub fn owning(heights: &Path) -> Option<(Self, Region)> {
        let beside = heights
            .ends_with(file_name(Field::Height))
            .then(|| heights.with_file_name(FORMAT.file_name()))?;
        let (project, region) = Self::open_with_region(&beside).ok()?;
        Some((project, region?))
    }
}

/// A project's folder, whose `region.json` has been read.
struct Folder {
    file: PathBuf,
    request: Request,
    generator: u32,
    body: Body,
}

impl Folder {
    fn open(path: &Path) -> Result<Self> {
        let saved = FORMAT.read::<Body>(path)?;
        let file = FORMAT.locate(path);
        let (knobs, mut body) = (&saved.settings.region, saved.body);
        in_file(&file, || body.place.as_ref().map_or(Ok(()), Place::check))?;
        if !body.rasters.contains_key(&file_name(Field::Start)) {
            (body.width, body.height) = (knobs.width as usize, knobs.height as usize);
        }
        Ok(Self { file, request: Request::new(saved.seed, saved.settings), generator: saved.generator, body })
    }

    fn project(&self, replaced: &[Field]) -> Result<Project> {
        let mut inputs = Inputs::default();
        let is_wanted = |field: &Field| field.spec().usage == Usage::Input && !replaced.contains(field);
        for field in Field::ALL.into_iter().filter(is_wanted) {
            inputs.set(field, self.numbers(field)?.as_ref());
            inputs.get(field).map_or(Ok(()), |layer| self.check(field, layer))?;
        }
        Ok(Project {
            request: Request { inputs: Arc::new(inputs), ..self.request.clone() },
            place: self.body.place.clone(),
            made_by: (self.generator != GENERATOR).then_some(self.generator),
        })
    }

    fn with_features(&self, mut project: Project) -> Result<Project> {
        let Some(stated) = self.body.rasters.get(features::FILE_NAME) else { return Ok(project) };
        let path = folder_of(&self.file).join(features::FILE_NAME);
        project.inputs_mut().features = project.read_features(&path)?;
        if features::checksum(&project.request.inputs.features) != *stated {
            let [file, drawn, out] = [&self.file, &path, folder_of(&self.file)].map(quoted);
            refuse!(
                "{} does not match {}: one of them has changed. To use the features as they are now, run: \
                 quell erode --project {file} --features {drawn} --out {out}",
                path.display(),
                self.file.display()
            );
        }
        Ok(project)
    }

    fn region(&self) -> Result<Option<Region>> {
        let Some(stated) = &self.body.checksum else { return Ok(None) };
        let cell_m = self.request.settings.region.cell_m;
        let mut region =
            Region::new(cell_m, Raster::filled(0, 0, 0), Raster::filled(0, 0, 0), Raster::filled(0, 0, 0));
        let fields = Vec::from_iter(Field::ALL.into_iter().filter(|&field| is_result(field)));
        // Files are read two at a time, which bounds the memory of their numbers.
        for pair in fields.chunks(2) {
            let read: Vec<_> =
                pair.par_iter().map(|&field| Ok((field, self.numbers(field)?))).collect::<Result<_>>()?;
            for (field, numbers) in &read {
                numbers.iter().for_each(|numbers| region.set(*field, numbers));
            }
        }
        let listed = Vec::from_iter(
            region.layers().filter(|(field, _)| self.body.rasters.contains_key(&file_name(*field))),
        );
        listed
            .par_iter()
            .map(|&(field, layer)| self.check(field, layer))
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<()>>()?;
        if listed.len() < region.layers().count() || region.checksum() != *stated || !is_sound(&region) {
            refuse!("{}: its rasters are not the region that it describes", self.file.display());
        }
        Ok(Some(region))
    }

    /// The numbers of a field's [`Layer`], if its raster is listed.
    fn numbers(&self, field: Field) -> Result<Option<Raster<f64>>> {
        let (name, scale) = (file_name(field), field.unit_scale(self.request.settings.region.cell_m));
        let path = folder_of(&self.file).join(&name);
        let read = || {
            import::read_own_geotiff(&path, |value| value / scale)
                .map_err(|cause| Error::Input(format!("{}: {cause}. {}", path.display(), self.remedy(field))))
        };
        self.body.rasters.contains_key(&name).then(read).transpose()
    }

    /// Refuses a raster that is not the one that was listed.
    fn check(&self, field: Field, layer: &dyn Layer) -> Result<()> {
        let (name, scale) = (file_name(field), field.unit_scale(self.request.settings.region.cell_m));
        if layer.size() != (self.body.width, self.body.height)
            || checksum(layer, scale) != self.body.rasters[&name]
        {
            let (raster, remedy) = (folder_of(&self.file).join(name), self.remedy(field));
            refuse!(
                "{} does not match {}: one of them has changed. {remedy}",
                raster.display(),
                self.file.display()
            );
        }
        Ok(())
    }

    /// The command that makes a whole project again, of one with a changed raster.
    fn remedy(&self, field: Field) -> String {
        let folder = folder_of(&self.file);
        let raster = |field| quoted(&folder.join(file_name(field)));
        let (aim, flags, out) = match (field, field.spec().map) {
            (_, Some(map)) => {
                ("use the map as it is now", format!(" --{}-map {}", map.flag, raster(field)), folder.into())
            }
            (Field::Start | Field::Origin, _) => (
                "start from the heights as they are now",
                format!(" --input {}", raster(Field::Start)),
                folder.into(),
            ),
            (Field::Height, _) => {
                let flags = format!(" --input {} --set erosion.passes=0", raster(field));
                ("make a region of the heights as they are now", flags, folder.join("edited"))
            }
            _ => ("erode the project again", String::new(), folder.join("again")),
        };
        format!("To {aim}, run: quell erode --project {}{flags} --out {}", quoted(&self.file), quoted(&out))
    }
}

/// Whether every cell with data is an outlet or flows to a cell of greater area, so that no path loops,
/// and whether its water and fill leave it within the range of heights.
fn is_sound(region: &Region) -> bool {
    let (width, height) = region.heights.size();
    let in_range = |x, y| {
        let [water, fill] = [&region.water, &region.fill]
            .map(|depths| depths.as_ref().map_or(0, |depths| i64::from(depths[(x, y)])));
        let (here, limit) = (i64::from(region.heights[(x, y)]), i64::from(fixed::LIMIT));
        water.min(fill) >= 0
            && (water + fill == 0
                || (here <= limit && here + water < fixed::NODATA.into() && here - fill >= -limit))
    };
    let drains = |x, y| match region.receivers[(x, y)] {
        direction if region.heights[(x, y)] == fixed::NODATA => direction == OUTSIDE,
        OUTLET => true,
        _ => region.receiver(x, y).is_some_and(|(to_x, to_y)| {
            region.areas.get(to_x as isize, to_y as isize) > Some(&region.areas[(x, y)])
        }),
    };
    (0..height).into_par_iter().all(|y| (0..width).all(|x| drains(x, y) && in_range(x, y)))
}
