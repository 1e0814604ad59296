//! The grid of an export, and the tiles that it is cut into.

use super::scene::Outline;
use super::{Options, Target, godot};
use crate::Window;
use crate::error::{Result, refuse};
use crate::grid::Grid;

/// The most tiles along a side.
pub(super) const MOST_TILES: usize = 64;

/// The most samples along a tile's side. One tile's heights are all that is ever in memory.
pub(super) const MOST_TILE_SIDE: usize = 8193;

pub(super) struct Tiling {
    pub grid: Grid,
    /// Whether the scene is `whole` on the grid, `padded` or `cropped`.
    pub fit: &'static str,
    /// Those that this export makes, in row order. An export with no tiles has one, which is the whole grid.
    pub tiles: Vec<Tile>,
}

pub(super) struct Tile {
    /// What its files have at the end of their names.
    pub suffix: String,
    pub window: Window,
    /// Its window, less any edges that it shares with the tiles to its east and south.
    pub own: Window,
}

impl Tiling {
    pub fn new(options: &Options, outline: &Outline) -> Result<Self> {
        let (grid, fit) = grid(options, outline)?;
        let Some(count) = options.tiles else {
            let window = Window::whole(grid.size);
            return Ok(Self { grid, fit, tiles: vec![Tile { suffix: String::new(), window, own: window }] });
        };
        let shares_edges = !options.abut && options.target != Target::Godot;
        // Where each tile starts, and where the last ends. An engine's tiles are all of one size.
        let starts = |samples: usize| {
            let end = samples - usize::from(shares_edges || options.target.sides().is_some());
            if end < count {
                refuse!(
                    "{}x{} samples are too few for {count} tiles a side: give fewer --tiles",
                    grid.size.0,
                    grid.size.1
                );
            }
            Ok(Vec::from_iter((0..=count).map(|tile| (tile * end.div_ceil(count)).min(end - (count - tile)))))
        };
        let (columns, rows, shared) = (starts(grid.size.0)?, starts(grid.size.1)?, usize::from(shares_edges));
        let longest = columns[1].max(rows[1]) + shared;
        if longest > MOST_TILE_SIDE {
            let least = (grid.size.0.max(grid.size.1) - shared).div_ceil(MOST_TILE_SIDE - 1);
            let remedy = if least <= MOST_TILES {
                format!("give --tiles {least} or more")
            } else {
                "give less --detail".into()
            };
            refuse!("each tile would be {longest} samples wide, but {MOST_TILE_SIDE} is the most: {remedy}");
        }
        let tile = |number: u64| {
            let (x, y) = (number as usize % count, number as usize / count);
            let window = |margins: [usize; 2]| Window {
                x: columns[x] as i32,
                y: rows[y] as i32,
                width: columns[x + 1] - columns[x] + margins[0],
                height: rows[y + 1] - rows[y] + margins[1],
            };
            // Unity's Terrain Toolbox reads two bare numbers, of which the second counts northward.
            let suffix = if options.target == Target::Unity {
                format!("_{x}_{}", count - 1 - y)
            } else {
                format!("_x{x}_y{y}")
            };
            Tile {
                suffix,
                window: window([shared; 2]),
                own: window([x, y].map(|at| shared * usize::from(at + 1 == count))),
            }
        };
        let all = 0..(count * count) as u64;
        Ok(Self {
            grid,
            fit,
            tiles: options.shard.map_or(all.clone(), |shard| shard.of(&all)).map(tile).collect(),
        })
    }
}

/// The grid to sample a scene on, and how the scene fits it.
fn grid(options: &Options, outline: &Outline) -> Result<(Grid, &'static str)> {
    let (natural, count) = (outline.grid, options.tiles.unwrap_or(1));
    let (long, in_all) = (natural.size.0.max(natural.size.1), |side: usize| count * (side - 1) + 1);
    let shape = match (options.target, options.target.sides(), options.size) {
        (_, Some(_), Some(side)) => (in_all(side), in_all(side)),
        (_, Some(sides), None) => {
            // A region's finest detail looks better shrunk than stretched. Other cells are all kept, or nearly.
            let least = if options.detail > 0 && outline.subject == "region" {
                7 * long / 10
            } else {
                19 * long / 20
            };
            let (found, largest) =
                (sides.iter().find(|&&side| in_all(side) >= least), sides[sides.len() - 1]);
            if found.is_none() && options.tiles.is_some() {
                refuse!(
                    "{} takes tiles of at most {largest} samples, so this detail needs --tiles {}",
                    options.target.name(),
                    least.div_ceil(largest - 1)
                );
            }
            let side = in_all(*found.unwrap_or(&largest));
            (side, side)
        }
        (target, _, Some(columns)) if target.takes_any_shape() => (columns, options.rows.unwrap_or(columns)),
        (Target::Godot, _, size) => {
            let grid = natural.resized(size.unwrap_or(godot::default_side(&natural)));
            let padded = godot::padded(grid, options.tiles)?;
            return Ok((padded, if padded == grid { "whole" } else { "padded" }));
        }
        (Target::Gltf | Target::Tiled | Target::Geojson, _, size) => {
            return Ok((natural.resized(size.unwrap_or(outline.mesh_side)), "whole"));
        }
        (.., size) => return Ok((natural.resized(size.unwrap_or(long)), "whole")),
    };
    let is_alike = (shape.0 - 1) * (natural.size.1 - 1) == (shape.1 - 1) * (natural.size.0 - 1);
    let fit = if options.crop { "cropped" } else { "padded" };
    Ok((natural.fitted(shape, options.crop), if is_alike { "whole" } else { fit }))
}
