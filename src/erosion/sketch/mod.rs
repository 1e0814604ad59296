//! Features that an artist draws: ridges, rivers, lakes, coasts and the like.
//!
//! They are not stamped on the result. They shape the starting ground and hold a few of its cells, such as a river's bed or
//! a summit, and weathering then cuts its own valleys round those.

mod canvas;
mod field;
mod landforms;
mod rivers;
mod works;

use glam::DVec2;

use self::canvas::Canvas;
use super::Inputs;
use super::weather::verge::with_verge;
use crate::error::{Result, refuse};
use crate::fixed::LIMIT_M;
use crate::settings::{Depressions, Edges};
use crate::{Raster, Settings};

/// The most features in a sketch, and the most points in one of them.
pub const MOST_FEATURES: usize = 2000;
/// See [`MOST_FEATURES`].
pub const MOST_POINTS: usize = 2000;

/// No point lies farther than this from the region's corner.
const FARTHEST_M: f64 = 1e8;

/// Features fade in over this many cells round protected ground.
const VERGE_CELLS: f64 = 32.0;

/// What a feature is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Landform {
    /// A divide along a line, with a summit at each point.
    Ridge,
    /// A mountain with one summit.
    Peak,
    /// A cone with a crater.
    Volcano,
    /// High level ground inside an outline.
    Plateau,
    /// A river along a line, from its source, with a floodplain.
    River,
    /// A lake inside an outline.
    Lake,
    /// The sea, to the right of a line or inside a closed one.
    Coast,
    /// Level ground inside an outline.
    Pad,
    /// An evenly graded strip along a line.
    Road,
    /// A brush stroke that raises the ground by its height.
    Raise,
    /// A brush stroke that lowers the ground by its height.
    Lower,
    /// A brush stroke that smooths the ground.
    Smooth,
    /// A brush stroke that draws the ground to its height.
    Flatten,
}

impl Landform {
    /// Every kind.
    pub const ALL: [Self; 13] = {
        use Landform::*;
        [Ridge, Peak, Volcano, Plateau, River, Lake, Coast, Pad, Road, Raise, Lower, Smooth, Flatten]
    };

    /// Its name in GeoJSON.
    pub fn name(self) -> &'static str {
        [
            "ridge", "peak", "volcano", "plateau", "river", "lake", "coast", "pad", "road", "raise", "lower",
            "smooth", "flatten",
        ][self as usize]
    }

    /// Whether its points are the corners of an outline.
    pub fn is_area(self) -> bool {
        matches!(self, Self::Plateau | Self::Lake | Self::Pad)
    }

    /// Whether it is a stroke of a brush.
    pub fn is_stroke(self) -> bool {
        matches!(self, Self::Raise | Self::Lower | Self::Smooth | Self::Flatten)
    }

    /// The fewest points that it has.
    pub fn least_points(self) -> usize {
        match self {
            Self::Ridge | Self::River | Self::Coast | Self::Road => 2,
            _ if self.is_area() => 3,
            _ => 1,
        }
    }
}

/// One thing that is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// What it is.
    pub kind: Landform,
    /// In metres east and south of the region's outer north-west corner. They count to the centimetre.
    pub points: Vec<DVec2>,
    /// A height for each point, or one for all. With none, it takes its heights from the ground.
    pub heights_m: Vec<f64>,
    /// How wide it is, or for an outline or a coast, how far it shapes the ground beyond. 0 chooses.
    pub width_m: f64,
}

/// A place where a feature could not be made as it was drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clash {
    /// The feature's place in the list.
    pub feature: usize,
    /// Where.
    pub point: DVec2,
    /// What is wrong, and what was done about it.
    pub message: &'static str,
}

impl Feature {
    /// A feature whose heights and width are chosen for it.
    pub fn new(kind: Landform, points: Vec<DVec2>) -> Self {
        Self { kind, points, heights_m: Vec::new(), width_m: 0.0 }
    }

    /// Its points, rounded as they count.
    pub fn rounded_points(&self) -> impl Iterator<Item = DVec2> {
        self.points.iter().map(|&point| (100.0 * point).round() / 100.0 + 0.0)
    }

    /// The height that is given for one of its points.
    pub fn height_m(&self, point: usize) -> Option<f64> {
        self.heights_m.get(point).or(self.heights_m.first()).copied()
    }

    /// Refuses one that cannot be made.
    pub fn check(&self) -> Result<()> {
        let (name, count, least) = (self.kind.name(), self.points.len(), self.kind.least_points());
        if !(least..=MOST_POINTS).contains(&count) {
            refuse!("a {name} has {least} to {MOST_POINTS} points, but this has {count}");
        }
        if ![0, 1, count].contains(&self.heights_m.len()) {
            refuse!(
                "this {name} has {count} points and {} heights: give one height, or one for each",
                self.heights_m.len()
            );
        }
        if !self.heights_m.iter().all(|height_m| height_m.abs() < f64::from(LIMIT_M)) {
            refuse!("this {name}'s heights must be within ±{LIMIT_M} m");
        }
        if !(0.0..=FARTHEST_M).contains(&self.width_m)
            || !self.points.iter().all(|point| point.abs().cmplt(DVec2::splat(FARTHEST_M)).all())
        {
            refuse!(
                "this {name}'s width must be from 0 to {FARTHEST_M} m, and its points within that far of the region"
            );
        }
        Ok(())
    }
}

/// A job with its features worked into its rasters.
pub(super) struct Sketched {
    pub settings: Settings,
    pub inputs: Inputs,
    clashes: Vec<Clash>,
}

impl Inputs {
    /// Where the features contradict each other or the ground.
    pub fn clashes(&self, seed: u64, settings: &Settings) -> Result<Vec<Clash>> {
        Ok(self.sketched(seed, settings)?.map_or(Vec::new(), |sketched| sketched.clashes))
    }

    /// Turns on the sea for a coast, and lakes for a lake or a crater.
    pub(crate) fn turn_on_water(&self, settings: &mut Settings) {
        let has = |kind| self.features.iter().any(|feature| feature.kind == kind);
        settings.water.sea |= has(Landform::Coast);
        if has(Landform::Lake) || has(Landform::Volcano) {
            // A drawn lake has the level and the size that it was drawn with.
            (settings.water.depressions, settings.water.evaporation) = (Depressions::Lakes, 0.0);
        }
    }

    /// The job that has no features and no lock, and gives the land that this one's describe, unless this is that job.
    pub(super) fn sketched(&self, seed: u64, settings: &Settings) -> Result<Option<Sketched>> {
        if self.features.is_empty() && !settings.weather.locked {
            return Ok(None);
        }
        if self.features.len() > MOST_FEATURES {
            refuse!("there are {} features, but {MOST_FEATURES} is the most", self.features.len());
        }
        if settings.region.edges == Edges::Wrap {
            refuse!("features and weather.locked do not wrap: set other region.edges");
        }
        self.features.iter().try_for_each(Feature::check)?;
        let (ground, sea) = self.ground(seed, settings)?;
        let mut canvas = Canvas::new(seed, settings, &ground);
        let of = |kinds: &'static [Landform]| {
            self.features.iter().enumerate().filter(move |(_, it)| kinds.contains(&it.kind))
        };
        for (number, feature) in self.features.iter().enumerate() {
            landforms::shape(&mut canvas, number, feature);
        }
        of(&[Landform::Coast]).for_each(|(number, coast)| landforms::coast(&mut canvas, number, coast));
        let beds = rivers::lay(
            &mut canvas,
            &Vec::from_iter(of(&[Landform::River])),
            &Vec::from_iter(of(&[Landform::Lake])),
        );
        of(&[Landform::Road, Landform::Pad])
            .for_each(|(number, work)| works::grade(&mut canvas, number, work, &beds));
        beds.iter().for_each(|bed| bed.cut(&mut canvas));
        landforms::check_summits(&mut canvas, &self.features);

        if let Some(first) = self.features.first().filter(|_| settings.weather.strength == 0.0) {
            canvas.clash(
                0,
                canvas.points(first)[0],
                "weather.strength is 0, so erosion does not keep the features' shapes",
            );
        }

        let keeps_outlets = settings.weather.locked && self.outlets.is_some();
        let mut settings = settings.clone();
        (settings.weather.locked, settings.region.edges) = (false, Edges::Level);
        self.turn_on_water(&mut settings);
        let protected = self.protection.as_ref().map(|map| with_verge(map, VERGE_CELLS));
        let (heights, protection) = canvas.finished(&ground, protected.as_ref());
        let (width, height) = ground.size();
        let outlets = Raster::from_fn(width, height, |x, y| {
            let is_given = self.outlets.as_ref().or(sea.as_ref()).is_some_and(|outlets| outlets[(x, y)]);
            let is_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
            is_given || canvas.ponds[(x, y)] || (is_border && !keeps_outlets)
        });
        let (heights, protection, outlets) = (Some(heights), Some(protection), Some(outlets));
        let inputs =
            Self { heights, origin: None, protection, outlets, features: Vec::new(), ..self.clone() };
        Ok(Some(Sketched { settings, inputs, clashes: canvas.clashes }))
    }
}
