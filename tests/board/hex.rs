//! Tiles, corners and sides.

use std::collections::BTreeSet;

use glam::DVec2;
use quell::hex::{Grid, SPACING, Side, Tile};

const GRID: Grid = Grid { columns: 5, rows: 4, margin: 1 };

#[test]
fn a_position_is_in_the_tile_whose_centre_is_nearest() {
    for step in 0..5000 {
        let position = DVec2::new(f64::from(step % 71) * 0.1931 - 7.0, f64::from(step / 71) * 0.2017 - 7.0);
        let gap = |tile: Tile| tile.centre().distance(position);
        let tile = Tile::at(position);
        assert!(tile.neighbours().into_iter().all(|other| gap(other) >= gap(tile)), "{position}");
    }
}

#[test]
fn each_side_and_corner_has_one_name() {
    for tile in GRID.playable() {
        for (direction, other) in tile.neighbours().into_iter().enumerate() {
            let side = Side::between(tile, other).unwrap();
            assert_eq!(Some(side), Side::between(other, tile));
            assert!((tile.centre().distance(other.centre()) - SPACING).abs() < 1e-12);
            for corner in side.corners() {
                assert!(tile.corners().contains(&corner) && other.corners().contains(&corner));
                assert!(
                    corner
                        .tiles()
                        .iter()
                        .all(|at| (at.centre().distance(corner.position()) - 1.0).abs() < 1e-12)
                );
                assert_eq!(GRID.corner(GRID.corner_index(corner).unwrap()), corner);
            }
            assert_eq!(GRID.side(GRID.side_index(side).unwrap()), tile.sides()[direction]);
        }
    }
    let all: BTreeSet<Side> = GRID.playable().flat_map(Tile::sides).collect();
    assert_eq!((GRID.sides().count(), GRID.sides().collect::<BTreeSet<_>>()), (all.len(), all));
}

#[test]
fn the_bounds_touch_the_outermost_corners() {
    let corners = || GRID.tiles().flat_map(Tile::corners).map(|corner| corner.position());
    let [first, last] = GRID.bounds();
    assert!(first.abs_diff_eq(corners().reduce(DVec2::min).unwrap(), 1e-9));
    assert!(last.abs_diff_eq(corners().reduce(DVec2::max).unwrap(), 1e-9));
    assert_eq!(GRID.index(Tile::new(i32::MAX, i32::MAX)), None);
}

#[test]
fn rings_hold_each_tile_in_range_once() {
    let centre = Tile::new(3, -8);
    let tiles: BTreeSet<Tile> = centre.around(2, 4).collect();
    assert_eq!((tiles.len(), centre.around(2, 4).count(), centre.around(0, 1).count()), (54, 54, 7));
    assert!(tiles.iter().all(|tile| (2..=4).contains(&tile.distance(centre))));
}

#[test]
fn tiles_are_read_as_people_type_them() {
    for text in ["7,-1", " 7, -1 ", "[7, -1]"] {
        assert_eq!(text.parse::<Tile>().unwrap(), Tile::new(7, -1));
    }
    for text in ["7", "7,1,2", "7.5,1", "99999999999,0", ""] {
        crate::common::assert_refused(text.parse::<Tile>(), "Q,R");
    }
}
