//! A region as a scene. Points count from its outer north-west corner.

use glam::DVec2;
use serde_json::json;

use super::gltf::{Material, Mesh, Model};
use super::masks::{CellMasks, further_fields};
use super::pictures::byte;
use super::samples::Samples;
use super::scene::{Anchor, Feature, Geometry, Outline, Scene};
use super::{Means, points};
use crate::erosion::Region;
use crate::grid::Grid;
use crate::io::Project;
use crate::layers::cover::{Cover, Covered};
use crate::layers::detail::{Detail, Relief, log2};
use crate::layers::props::Prop;
use crate::{Raster, Result, Settings, Window, fixed};

/// Trees and boulders are thinned to this many samples apart, so that their number follows the export's size.
const PROP_SAMPLES: f64 = 4.0;

/// Shores are traced on the finest level that has at most this many cells a side, and rivers on this level at most.
const SHORE_CELLS: usize = 2048;
const RIVER_LEVEL: u32 = 5;

pub(super) struct RegionScene<'a> {
    settings: &'a Settings,
    level: u32,
    detail: Detail,
    cover: Cover,
    masks: CellMasks,
    /// The drainage area from which a channel is a creek.
    creek_ha: f32,
    deepest_m: f64,
}

pub(super) fn outline<'a>(project: &'a Project, region: &Region, level: u32) -> Outline<'a> {
    let (request, (width, height)) = (&project.request, region.heights.size());
    let eroded = Grid::of_cells(request.settings.region.cell_m, project.size());
    let water = region.water_depths().map(|_| "water");
    let further = further_fields(region).map(|(field, _)| field.name());
    Outline {
        subject: "region",
        seed: request.seed,
        settings: &request.settings,
        grid: Grid::of_cells(region.cell_m / f64::from(1 << level), (width << level, height << level)),
        mesh_side: (width.max(height) << level).min(2049),
        anchor: Anchor::new(&eroded, &project.place_or_local()),
        has_nodata: region.heights.cells().contains(&fixed::NODATA),
        masks: ["flow", "wear", "creeks"].into_iter().chain(water).chain(further).collect(),
    }
}

impl<'a> RegionScene<'a> {
    pub fn new(project: &'a Project, region: &Region, level: u32, means: &mut Means) -> Result<Self> {
        let (request, mut settings) = (&project.request, project.request.settings.clone());
        if level == 0 {
            // No channel is cut, so every creek can have a line.
            settings.detail.channel_ha = settings.detail.channel_ha.min(settings.board.creek_ha);
        }
        let detail = Detail::new(request.seed, &settings, &request.inputs, region)?;
        Ok(Self {
            settings: &request.settings,
            level,
            deepest_m: detail.deepest_water_m(),
            cover: Cover::new(request.seed, &settings),
            masks: CellMasks::new(region, detail.grid(0)),
            detail: if level > 0 { means.place(detail)? } else { detail },
            creek_ha: settings.board.creek_ha as f32,
        })
    }

    fn creeks(&self) -> impl Iterator<Item = Feature> {
        let lines = self.detail.rivers.lines(self.creek_ha, self.detail.cell_m(self.level.min(RIVER_LEVEL)));
        lines.into_iter().map(|line| {
            let to_cm = |metres: f32| (100.0 * f64::from(metres)).round() / 100.0;
            let mouth = line[line.len() - 1].channel;
            let properties = json!({
                "layer": "creek",
                "area_ha": to_cm(mouth.area_ha),
                "is_dry": f64::from(mouth.runoff_ha) < self.settings.cover.stream_ha,
                "level_m": Vec::from_iter(line.iter().map(|station| to_cm(station.channel.level_m))),
                "width_m": Vec::from_iter(line.iter().map(|station| to_cm(2.0 * station.channel.half_width_m))),
            });
            Feature { geometry: Geometry::Line(line.iter().map(|station| station.point).collect()), properties }
        })
    }

    fn shores(&self) -> Result<Vec<Feature>> {
        let (width, height) = self.detail.size(0);
        let level = self.level.min((SHORE_CELLS / width.max(height)).max(1).ilog2());
        let Some(depths_m) = self.detail.standing_depths_m(level)? else { return Ok(Vec::new()) };
        let tracer = contour::ContourBuilder::new(depths_m.width(), depths_m.height(), true);
        let traced =
            tracer.contours(depths_m.cells(), &[f32::MIN_POSITIVE]).expect("there is a depth for each cell");
        let cell_m = self.detail.cell_m(level);
        let features = traced[0].geometry().0.iter().filter_map(|polygon| {
            let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
            let rings = Vec::from_iter(rings.map(|ring| {
                Vec::from_iter(
                    ring.0[1..].iter().map(|corner| DVec2::new(corner.x.into(), corner.y.into()) * cell_m),
                )
            }));
            let (level_m, is_outlet) =
                rings[0].iter().find_map(|&point| self.detail.standing_water_near(point))?;
            let sea_m = self.settings.at_pass(self.settings.erosion.passes).region.sea_level_m;
            let layer = if is_outlet && (level_m - sea_m).abs() < 0.01 { "sea" } else { "lake" };
            Some(Feature {
                geometry: Geometry::Area(rings),
                properties: json!({ "layer": layer, "level_m": level_m }),
            })
        });
        Ok(features.collect())
    }
}

impl Scene for RegionScene<'_> {
    fn relief(&self, grid: &Grid, window: Window) -> Result<Relief> {
        self.detail.relief_on(self.level, grid, window)
    }

    fn covered(&self, relief: &Relief) -> Covered {
        self.cover.over(relief)
    }

    fn mask(&self, name: &str, relief: &Relief) -> Raster<u8> {
        let ((width, height), log_cell_m) =
            (relief.window.size(), log2(self.detail.cell_m(self.level) as f32));
        let log_areas = (0..width * height).map(|index| relief.log_area(index, log_cell_m));
        match name {
            "creeks" => {
                relief.water.map(|water| if water.channel_ha >= self.creek_ha { water.channel } else { 0 })
            }
            "water" => relief.water.map(|water| water.standing),
            "flow" if self.level > 0 => {
                let per_log = 255.0 / (log2(self.masks.largest_m2) - 2.0 * log_cell_m);
                Raster::new(
                    width,
                    height,
                    log_areas.map(|log| byte((per_log * (log - 2.0 * log_cell_m)).max(0.0))).collect(),
                )
            }
            "wear" if self.level > 0 => {
                // A float's bits are about its logarithm.
                let root = |log: f32| f32::from_bits(((0.5 * log + 126.94) * 8_388_608.0) as u32);
                let cuts_m = log_areas.zip(relief.rises.cells()).map(|(log, rise)| root(log) * rise.length());
                Raster::new(
                    width,
                    height,
                    cuts_m.map(|cut_m| byte(255.0 / self.masks.hardest_m * cut_m)).collect(),
                )
            }
            _ => self.masks.at(name, relief).expect("the outline names only these"),
        }
    }

    fn props(&self, relief: &Relief, covered: &Covered) -> Vec<Prop> {
        let apart_m = PROP_SAMPLES * relief.cell_m();
        [
            self.cover.trees_apart(relief, covered, apart_m),
            self.cover.boulders_apart(relief, covered, apart_m),
        ]
        .concat()
    }

    fn range_m(&self) -> [f64; 2] {
        self.detail.range_m()
    }

    fn deepest_m(&self) -> f64 {
        self.deepest_m
    }

    fn furnish(&self, samples: &Samples, model: &mut Model) {
        model.add("water", Mesh::water(samples), Material::ColouredWater);
    }

    fn waters(&self) -> Result<Vec<Feature>> {
        Ok(self.creeks().chain(self.shores()?).collect())
    }

    fn features(&self, samples: &Samples) -> Result<Vec<Feature>> {
        Ok(self.waters()?.into_iter().chain(samples.props.iter().map(points::feature)).collect())
    }
}
