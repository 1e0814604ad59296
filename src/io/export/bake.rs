//! Writing a heightmap with its pictures and points, a tile at a time.
//!
//! A tile is made in bands of rows, and a band in blocks on all cores. Each picture's file has a thread that compresses
//! one band while the next is made, so only a tile's heights are ever in memory whole.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::geotiff::Warp;
use super::pictures::{Picture, SLOPE_WHITE_DEG};
use super::scene::{Outline, Scene, block_side, lies_in};
use super::tiling::{Tile, Tiling};
use super::{Options, Target, Written, engines, geojson, godot, points, samples};
use crate::error::{Result, refuse};
use crate::io::image::write_png_in_bands;
use crate::io::output::Files;
use crate::io::sidecar::Sidecar;
use crate::io::{Place, geotiff};
use crate::layers::cover::Layer;
use crate::{Raster, Window, raster};

const WATER: &str = "water.geojson";

/// The bytes of one block: those of each picture, and then its lines of points.
struct Block {
    window: Window,
    parts: Vec<Vec<u8>>,
}

type Band = Arc<Vec<Block>>;

pub(super) struct Bake<'a> {
    options: &'a Options,
    outline: &'a Outline<'a>,
    tiling: &'a Tiling,
    pictures: Vec<Picture>,
    warp: Option<Warp>,
}

impl<'a> Bake<'a> {
    pub fn new(options: &'a Options, outline: &'a Outline, tiling: &'a Tiling) -> Result<Self> {
        let is_geotiff = options.target == Target::Geotiff;
        let warp =
            if is_geotiff { Warp::new(&outline.anchor, &tiling.grid, options.like.as_ref())? } else { None };
        if warp.is_some() && options.tiles.is_some() {
            refuse!(
                "this board is turned from north, so its GeoTIFF cannot be cut into tiles: leave out --tiles"
            );
        }
        let pictures = Picture::all(outline, options.target, outline.has_nodata || tiling.fit == "padded");
        let kept_whole = match options.target {
            Target::Godot => 12,
            _ if warp.is_some() => 8 + pictures.iter().map(|picture| picture.channels()).sum::<usize>(),
            _ => 4,
        };
        tiling.tiles.first().map_or(Ok(()), |tile| raster::check_memory(tile.window.size(), kept_whole))?;
        Ok(Self { options, outline, tiling, pictures, warp })
    }

    /// The names of all its files. The first shard has the water. A GIS takes its water and points from the GeoJSON target.
    pub fn names(&self) -> Vec<String> {
        let of_tile =
            |tile: &Tile| Vec::from_iter([self.heightmap(tile)].into_iter().chain(self.banded(tile)));
        self.tiling.tiles.iter().flat_map(of_tile).chain(self.has_water().then(|| WATER.into())).collect()
    }

    fn has_water(&self) -> bool {
        self.options.target != Target::Geotiff
            && self.outline.subject != "stage"
            && self.tiling.tiles.first().is_some_and(|tile| (tile.window.x, tile.window.y) == (0, 0))
    }

    fn heightmap(&self, tile: &Tile) -> String {
        format!("height{}.{}", tile.suffix, engines::ending(self.options.target))
    }

    /// The files of a tile that are written in bands: its pictures, and then its points.
    fn banded(&self, tile: &Tile) -> impl Iterator<Item = String> {
        let ending = |picture: &Picture| match (picture, self.options.target) {
            (Picture::Control, _) => "exr",
            (_, Target::Geotiff) => "tif",
            _ => "png",
        };
        let pictures = self
            .pictures
            .iter()
            .map(move |picture| format!("{}{}.{}", picture.name(), tile.suffix, ending(picture)));
        pictures.chain((self.options.target != Target::Geotiff).then(|| format!("points{}.csv", tile.suffix)))
    }

    /// `watch` is told the rows that are done, and how many there are.
    pub fn write(
        &self,
        scene: &dyn Scene,
        files: &Files,
        watch: &mut dyn FnMut(u64, u64),
    ) -> Result<Written> {
        let (target, is_tiled) = (self.options.target, self.options.tiles.is_some());
        let (mut done, rows) = (0, self.tiling.tiles.iter().map(|tile| tile.window.height as u64).sum());
        // Tiles that are made apart must agree on a scale, so they take one that is known beforehand.
        let mut sidecar = samples::sidecar(self.outline, &self.tiling.grid, scene.range_m());
        (sidecar.south_row_first, sidecar.has_holes) =
            (target == Target::Unity, self.pictures.contains(&Picture::Holes));
        for tile in &self.tiling.tiles {
            let corner = sidecar.place.locate(glam::DVec2::new(tile.window.x.into(), tile.window.y.into()));
            let mut place = Place { corner, ..sidecar.place.clone() };
            let mut heights = self.write_bands(scene, tile, &place, files, &mut |band| {
                done += band;
                watch(done, rows);
            })?;
            if let Some(warp) = &self.warp {
                (heights, place) =
                    (warp.heights(&heights, &self.outline.anchor, &mut sidecar)?, sidecar.place.clone());
            }
            if !is_tiled {
                let summary = samples::summary(&heights)?;
                (sidecar.min_m, sidecar.max_m, sidecar.heightmap) =
                    (summary.min_m, summary.max_m, Some(self.heightmap(tile)));
            }
            let write_heights = || {
                files.write(&self.heightmap(tile), |file| {
                    engines::write(target, file, &heights, &sidecar, &place)
                })
            };
            let write_water = || {
                let collection = geojson::collection("water", &self.outline.anchor, scene.waters()?);
                files.write(WATER, |file| file.write_all(&collection))
            };
            let is_first = self.has_water() && std::ptr::eq(tile, &self.tiling.tiles[0]);
            let (heights_written, water_written) =
                rayon::join(write_heights, || if is_first { write_water() } else { Ok(()) });
            heights_written.and(water_written)?;
        }
        Ok(self.described(scene, sidecar))
    }

    fn described(&self, scene: &dyn Scene, sidecar: Sidecar) -> Written {
        let (target, tiles) = (self.options.target, &self.tiling.tiles);
        let side = tiles.first().map_or(sidecar.width, |tile| tile.window.width);
        let mut importer = engines::importer(target, &sidecar, side, self.options.tiles);
        if target == Target::Godot && self.options.tiles.is_none() {
            importer["control_file_name"] = godot::CONTROL.into();
        }
        importer["slope_white_deg"] = SLOPE_WHITE_DEG.into();
        importer["water_depth_white_m"] = scene.deepest_m().into();
        importer["layers"] = Value::from_iter(Layer::ALL.map(Layer::name));
        let describe = |tile: &Tile| {
            let Window { x, y, width, height } = tile.window;
            let importer = engines::tile_importer(target, &sidecar, &importer, tile.window);
            json!({ "heightmap": self.heightmap(tile), "column": x, "row": y, "width": width, "height": height, "importer": importer })
        };
        let tiles = self.options.tiles.map(|_| tiles.iter().map(describe).collect());
        Written { sidecar, importer, tiles }
    }

    /// Writes a tile's pictures and points, and returns its heights.
    fn write_bands(
        &self,
        scene: &dyn Scene,
        tile: &Tile,
        place: &Place,
        files: &Files,
        tell: &mut dyn FnMut(u64),
    ) -> Result<Raster<f32>> {
        let (window, side) = (tile.window, block_side(self.outline, &self.tiling.grid));
        let mut heights = Raster::filled(window.width, window.height, 0.0);
        std::thread::scope(|scope| {
            let start = |(part, name): (usize, String)| {
                let (sender, bands) = sync_channel(1);
                (
                    sender,
                    scope.spawn(move || {
                        files.write(&name, |file| self.write_part(file, part, bands, (window, side), place))
                    }),
                )
            };
            let (senders, writers): (Vec<_>, Vec<_>) = self.banded(tile).enumerate().map(start).unzip();
            for band in window.parts((window.width, side)) {
                let blocks = band
                    .parts((side, side))
                    .into_par_iter()
                    .with_max_len(1)
                    .map(|block| self.block(scene, tile, block));
                let (blocks, patches): (Vec<_>, Vec<_>) =
                    blocks.collect::<Result<Vec<_>>>()?.into_iter().unzip();
                blocks
                    .iter()
                    .zip(&patches)
                    .for_each(|(block, patch)| window.paste(&mut heights, block.window, patch));
                // A writer hangs up only when it has failed, and it says why below.
                let blocks = Arc::new(blocks);
                if !senders.iter().all(|sender| sender.send(blocks.clone()).is_ok()) {
                    break;
                }
                tell(band.height as u64);
            }
            drop(senders);
            let outcomes =
                Vec::from_iter(writers.into_iter().map(|writer| writer.join().expect("no writer panics")));
            // The other writers then find their pictures short, which is not the cause.
            let is_short = |error: &crate::Error| matches!(error, crate::Error::Write { source, .. } if source.kind() == io::ErrorKind::UnexpectedEof);
            outcomes.into_iter().filter_map(Result::err).min_by_key(is_short).map_or(Ok(()), Err)
        })?;
        Ok(heights)
    }

    fn block(&self, scene: &dyn Scene, tile: &Tile, window: Window) -> Result<(Block, Raster<f32>)> {
        let grid = &self.tiling.grid;
        let relief = scene.relief(grid, window)?;
        let covered = scene.covered(&relief);
        let mut props = scene.props(&relief, &covered);
        props.retain(|prop| lies_in(grid, tile.own, prop.point));
        let pictures = self.pictures.iter().map(|picture| picture.make(scene, &relief, &covered));
        let parts =
            pictures.chain([points::lines(&props, &self.outline.anchor, grid, tile.window)]).collect();
        Ok((Block { window, parts }, relief.heights_m))
    }

    fn write_part(
        &self,
        file: &mut (impl Write + io::Seek),
        part: usize,
        bands: Receiver<Band>,
        (window, band_rows): (Window, usize),
        place: &Place,
    ) -> io::Result<()> {
        let Some(&picture) = self.pictures.get(part) else {
            file.write_all(points::HEADER.as_bytes())?;
            return bands
                .iter()
                .try_for_each(|band| band.iter().try_for_each(|block| file.write_all(&block.parts[part])));
        };
        let (size, channels) = (window.size(), picture.channels());
        let joined = |band: Band| {
            let mut bytes = Vec::with_capacity(window.width * band[0].window.height * channels);
            for (y, block) in itertools::iproduct!(0..band[0].window.height, band.iter()) {
                let length = block.window.width * channels;
                bytes.extend_from_slice(&block.parts[part][y * length..][..length]);
            }
            bytes
        };
        let mut bands = bands.iter().map(joined);
        let bands = (0..window.height.div_ceil(band_rows))
            .map(|_| bands.next().ok_or(io::ErrorKind::UnexpectedEof.into()));
        match (picture, self.options.target, &self.warp) {
            (Picture::Control, ..) => {
                godot::write_control(file, size, &bands.collect::<io::Result<Vec<_>>>()?.concat())
            }
            (.., Some(warp)) => {
                warp.write_picture(file, size, channels, &bands.collect::<io::Result<Vec<_>>>()?.concat())
            }
            (_, Target::Geotiff, _) => geotiff::write_in_bands(file, size, channels, place, band_rows, bands),
            _ => write_png_in_bands(file, size, channels, 8, bands),
        }
    }
}
