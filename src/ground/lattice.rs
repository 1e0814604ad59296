//! The graph that trails run on: the corners and sides of the playable tiles, by dense index.

use super::{Ground, SIDE_LENGTH, walk_ms};

/// One way out of a corner.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    /// The corner at the other end.
    pub to: u32,
    /// The side walked.
    pub side: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Fan {
    links: [Link; 3],
    count: u8,
}

/// Corners and sides by their [`Grid`](crate::hex::Grid) indices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lattice {
    fans: Vec<Fan>,
    /// Each side's Tobler time; 0 off the playable tiles.
    pub side_ms: Vec<u32>,
    /// Whether a creek runs through each side.
    pub closed: Vec<bool>,
}

impl Lattice {
    pub(super) fn new(ground: &Ground) -> Self {
        let grid = ground.grid();
        let tiles = grid.tile_count();
        let mut lattice = Self {
            fans: vec![Fan::default(); 2 * tiles],
            side_ms: vec![0; 3 * tiles],
            closed: vec![false; 3 * tiles],
        };
        let mut heights_m = vec![None; 2 * tiles];
        for side in grid.sides() {
            const INDEXED: &str = "the margin names every side and corner of a playable tile";
            let index = grid.side_index(side).expect(INDEXED);
            let [(a, a_m), (b, b_m)] = side.corners().map(|corner| {
                let at = grid.corner_index(corner).expect(INDEXED);
                (at, *heights_m[at].get_or_insert_with(|| ground.height_m(ground.point(corner))))
            });
            lattice.side_ms[index] = walk_ms(SIDE_LENGTH * ground.edge_m(), b_m - a_m);
            lattice.closed[index] = ground.creeks().closes(side);
            for (from, to) in [(a, b), (b, a)] {
                let fan = &mut lattice.fans[from];
                fan.links[usize::from(fan.count)] = Link { to: to as u32, side: index as u32 };
                fan.count += 1;
            }
        }
        lattice
    }

    /// One more than the largest corner index.
    pub fn corner_count(&self) -> usize {
        self.fans.len()
    }

    /// The ways out of a corner, closed ones included.
    #[inline]
    pub fn links(&self, corner: usize) -> &[Link] {
        let fan = &self.fans[corner];
        &fan.links[..usize::from(fan.count)]
    }
}
