//! A region as a scene. Points count from its outer north-west corner.

use glam::DVec2;
use serde_json::json;

use super::gltf::{Material, Mesh, Model};
use super::masks::{self, Masks, shade};
use super::scene::{Anchor, Feature, Geometry, Grid, Samples, Scene};
use crate::erosion::Region;
use crate::io::Project;
use crate::io::canvas::Colour;
use crate::io::region::reaches;
use crate::layers::creek_width_m;
use crate::layers::detail::Erode;
use crate::{Raster, Result, Settings, fixed};

pub(super) struct RegionScene<'a> {
    pub project: &'a Project,
    /// With any detail, and without. Detail keeps no sediment, rock or the like.
    pub region: &'a Region,
    pub coarse: &'a Region,
}

impl<'a> RegionScene<'a> {
    pub fn new(project: &'a Project, region: &'a Region) -> Self {
        Self { project, region, coarse: region }
    }

    /// The creeks that a board would have, as points with the hectares that drain through them.
    fn creeks(&self) -> Vec<Vec<(DVec2, f64)>> {
        const LEAST_CELLS: f64 = 30.0;
        let grid = self.grid();
        let cell_ha = grid.cell_m * grid.cell_m / 1e4;
        let least_cells = (self.project.request.settings.board.creek_ha / cell_ha).max(LEAST_CELLS);
        let locate = |(at, cells): (DVec2, u32)| (grid.first + at * grid.cell_m, f64::from(cells) * cell_ha);
        reaches(self.region, least_cells as u32)
            .into_iter()
            .map(|reach| reach.into_iter().map(locate).collect())
            .collect()
    }

    /// How much of each sample is sea or lake, unless there is none.
    fn water_mask(&self, grid: &Grid) -> Option<Raster<u8>> {
        let depths = self.region.water_depths()?;
        Some(grid.resample((&*depths, &self.grid()), |&depth| (depth > 0).into(), shade))
    }

    fn creek_mask(&self, grid: &Grid) -> Raster<u8> {
        let with_width = |(point, area_ha)| (point, creek_width_m(area_ha, f64::INFINITY));
        masks::of_lines(grid, self.creeks().into_iter().map(|creek| creek.into_iter().map(with_width)))
    }
}

fn cells_of(region: &Region) -> Grid {
    Grid { first: DVec2::splat(0.5 * region.cell_m), cell_m: region.cell_m, size: region.heights.size() }
}

impl Scene for RegionScene<'_> {
    fn identity(&self) -> (&'static str, u64, &Settings) {
        ("region", self.project.request.seed, &self.project.request.settings)
    }

    fn grid(&self) -> Grid {
        cells_of(self.region)
    }

    fn anchor(&self) -> Anchor {
        let cell_m = self.project.request.settings.region.cell_m;
        let coarse = Grid { first: DVec2::splat(0.5 * cell_m), cell_m, size: self.project.size() };
        Anchor::new(&coarse, &self.project.place_or_local())
    }

    fn has_nodata(&self) -> bool {
        self.region.heights.cells().contains(&fixed::NODATA)
    }

    fn heights(&self, grid: &Grid) -> Raster<f32> {
        grid.heights((&self.region.heights, &self.grid()))
    }

    fn mask_names(&self) -> Vec<&'static str> {
        let further = masks::further_fields(self.coarse).map(|(field, _)| field.name());
        let water = self.region.water_depths().map(|_| "water");
        ["flow", "wear", "creeks"].into_iter().chain(water).chain(further).collect()
    }

    fn masks(&self, grid: &Grid, _: &mut Erode) -> Result<Masks> {
        let mut masks = masks::of_drainage(self.region, &self.grid(), grid);
        masks.push(("creeks", self.creek_mask(grid)));
        masks.extend(self.water_mask(grid).map(|mask| ("water", mask)));
        masks.extend(masks::of_fields(self.coarse, &cells_of(self.coarse), grid));
        Ok(masks)
    }

    fn colours(&self, samples: &Samples) -> Raster<Colour> {
        let creeks = self.creek_mask(&samples.grid);
        let (water, shore_m) = (self.water_mask(&samples.grid), self.region.sea_level_m());
        Raster::from_fn(creeks.width(), creeks.height(), |x, y| {
            let ground = super::gltf::ground_colour(samples, (x, y), shore_m.map(|level_m| level_m as f32));
            let wet = water.as_ref().map_or(0, |water| water[(x, y)]).max(creeks[(x, y)]);
            ground.mix(Material::Water.colour(), f32::from(wet) / 255.0)
        })
    }

    fn furnish(&self, samples: &Samples, model: &mut Model) {
        let (Some(sheet), own) = (self.region.water_sheet(), self.grid()) else { return };
        let levels_m = samples.grid.sample(|point| {
            let cell = ((point - own.first) / own.cell_m).round();
            sheet.clamped(cell.x as isize, cell.y as isize)[0]
        });
        model.add("water", Mesh::sheets(&samples.grid, &levels_m), Material::Water);
    }

    fn features(&self) -> Vec<Feature> {
        let feature = |creek: Vec<(DVec2, f64)>| Feature {
            properties: json!({ "layer": "creek", "area_ha": creek[creek.len() - 1].1 }),
            geometry: Geometry::Line(creek.into_iter().map(|(point, _)| point).collect()),
        };
        self.creeks().into_iter().map(feature).collect()
    }
}
