//! Tiles of detail, which are drawn in place of the ground wherever there are any.

use std::collections::HashMap;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use half::f16;
use quell::Raster;
use wgpu::{TextureFormat, TextureUsages};

use super::{Block, Prop};
use crate::graphics::Graphics;
use crate::shared::Shared;

/// The cells along a tile's side, and the texels more that it has on each side, so that it can be filtered to its edge.
pub const TILE_CELLS: usize = 256;
pub const TILE_MARGIN: usize = 2;
pub const TILE_TEXELS: usize = TILE_CELLS + 2 * TILE_MARGIN;

/// The most tiles at once. They take 1.3 MB each.
pub const MOST_TILES: usize = 192;

/// A tile's place in the quadtree, counted from the centre of the region's first cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    /// Doublings of detail. Below 0 the region's cells are thinned.
    pub level: i32,
    pub place: IVec2,
}

impl TileId {
    pub fn side_m(level: i32, region_cell_m: f32) -> f32 {
        TILE_CELLS as f32 * region_cell_m * (-level as f32).exp2()
    }
}

/// A square of ground with its cover.
#[derive(Debug)]
pub struct Tile {
    /// Where its first texel lies.
    pub origin: Vec2,
    pub cell_m: f32,
    /// The height of the ground or of the water over it, and its place among the rock's beds.
    pub levels_m: Raster<[f32; 2]>,
    /// The rise in a metre eastward and southward.
    pub rises: Raster<[f16; 2]>,
    /// The colour in sRGB, and the share of water.
    pub colours: Raster<[u8; 4]>,
    /// The shares of rock, scree and forest, and of the sky that it sees.
    pub makeup: Raster<[u8; 4]>,
    /// The share on which grass grows.
    pub turf: Raster<u8>,
    pub props: Shared<Vec<Prop>>,
}

/// The tiles that there are of a region.
#[derive(Clone, Debug, Default)]
pub struct Tiles {
    pub by_id: HashMap<TileId, Shared<Tile>>,
    pub region_cell_m: f32,
    /// The coarsest level, and the finest.
    pub levels: [i32; 2],
}

impl Tiles {
    /// The finest tile that holds all of a square of some side round a position.
    pub fn holding(&self, position: Vec2, side_m: f32) -> Option<&Shared<Tile>> {
        (self.levels[0]..=self.levels[1]).rev().find_map(|level| {
            let tile_m = TileId::side_m(level, self.region_cell_m);
            let place = (position / tile_m).floor().as_ivec2();
            self.by_id.get(&TileId { level, place }).filter(|_| tile_m > 0.99 * side_m)
        })
    }

    /// The height of the ground as it is drawn, or of the water over it.
    pub fn height_m(&self, position: Vec2) -> Option<f32> {
        let tile = self.holding(position, 0.0)?;
        let at = ((position - tile.origin) / tile.cell_m).as_dvec2();
        Some(tile.levels_m.linear(at.x, at.y, |levels_m| levels_m[0].into()) as f32)
    }
}

/// The detail in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct CloseUp {
    pub tiles: Shared<Tiles>,
    /// About how far the eye is from the nearest ground.
    pub clearance_m: f32,
}

const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Rg32Float,
    TextureFormat::Rg16Float,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rgba8Unorm,
];

/// The tiles on the device: one layer of each texture for each.
pub struct Atlas {
    pub views: [wgpu::TextureView; FORMATS.len()],
    layers: Vec<Option<Shared<Tile>>>,
}

impl Atlas {
    /// It takes next to no memory until it is given a tile.
    pub fn new(graphics: &Graphics) -> Self {
        Self { views: textures(graphics, 1, 1), layers: Vec::new() }
    }

    /// For each patch, its square, and the origin, cell and layer of its tile. The layer is negative if it has none.
    pub fn place(
        &mut self,
        graphics: &Graphics,
        block: &Block,
        tiles: Option<&Tiles>,
        squares: &[Vec3],
    ) -> Vec<[f32; 7]> {
        let tile_of = |square: &Vec3| {
            tiles?.holding(
                block.origin + (square.xy() + 0.5 * square.z) * block.cell_m,
                square.z * block.cell_m,
            )
        };
        let wanted = Vec::from_iter(squares.iter().map(tile_of));
        let patch = |(square, tile): (&Vec3, &Option<&Shared<Tile>>)| {
            let place = tile.map_or(Vec4::NEG_ONE, |tile| {
                (tile.origin, tile.cell_m, self.layer_of(graphics, tile, &wanted) as f32).into()
            });
            [square.x, square.y, square.z, place.x, place.y, place.z, place.w]
        };
        squares.iter().zip(&wanted).map(patch).collect()
    }

    fn layer_of(
        &mut self,
        graphics: &Graphics,
        tile: &Shared<Tile>,
        wanted: &[Option<&Shared<Tile>>],
    ) -> usize {
        if let Some(layer) = self.layers.iter().position(|held| held.as_ref() == Some(tile)) {
            return layer;
        }
        if self.layers.is_empty() {
            (self.views, self.layers) = (textures(graphics, TILE_TEXELS, MOST_TILES), vec![None; MOST_TILES]);
        }
        let empty = self.layers.iter().position(Option::is_none);
        let layer = empty.or_else(|| self.layers.iter().position(|held| !wanted.contains(&held.as_ref())));
        let layer = layer.expect("there are no more tiles than layers");
        let planes: [&[u8]; FORMATS.len()] = [
            bytemuck::cast_slice(tile.levels_m.cells()),
            bytemuck::cast_slice(tile.rises.cells()),
            tile.colours.cells().as_flattened(),
            tile.makeup.cells().as_flattened(),
        ];
        for (view, bytes) in self.views.iter().zip(planes) {
            graphics.queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: 0, y: 0, z: layer as u32 },
                    ..view.texture().as_image_copy()
                },
                bytes,
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some((bytes.len() / TILE_TEXELS) as u32),
                    ..Default::default()
                },
                wgpu::Extent3d { depth_or_array_layers: 1, ..view.texture().size() },
            );
        }
        self.layers[layer] = Some(tile.clone());
        layer
    }
}

fn textures(graphics: &Graphics, side: usize, layers: usize) -> [wgpu::TextureView; FORMATS.len()] {
    FORMATS.map(|format| {
        let texture = graphics.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("tiles"),
            size: wgpu::Extent3d {
                width: side as u32,
                height: side as u32,
                depth_or_array_layers: layers as u32,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        })
    })
}
