//! Each archetype in route coordinates: its corridor, and then the landforms that stand round it.

use glam::{DVec2, dvec2};
use rand::RngExt;

use super::curves::GAUSSIAN_REACH;
use super::route::HALF_ROUTE;
use super::{Archetype, ObstacleKind, Plan, maze};
use crate::random::Stream;

/// The width of the Gaussian notch that a pass cuts on each side of the corridor.
pub const NOTCH_WIDTH: f64 = 4.5;

/// The width of the Gaussian fall on each side of a spine.
pub const SPINE_WIDTH: f64 = 6.5;

/// A stage before it has any ground. Lengths and heights are in route units.
#[derive(Default)]
pub struct Design {
    /// The corridor's corners, from the start pen to the goal, before they are rounded.
    pub waypoints: Vec<DVec2>,
    /// Where the corridor goes through a wall or over the river.
    pub gaps: Vec<DVec2>,
    pub walls: Vec<Wall>,
    /// The height of the spine that carries the corridor, if one does.
    pub spine: Option<f64>,
    /// The centre of a basin.
    pub hollow: Option<DVec2>,
    pub river: Option<River>,
    pub maze: Option<Maze>,
}

/// A line of hills that the corridor cuts through.
pub struct Wall {
    pub crest: Crest,
    pub height: f64,
    pub width: f64,
}

/// The line that a wall follows.
pub enum Crest {
    /// From edge to edge. At a lateral distance `l` from the gap it lies `skew·l + bow·l²` further along.
    Ridge { gap: DVec2, skew: f64, bow: f64 },
    /// A ring.
    Rim { centre: DVec2, radius: f64 },
}

impl Crest {
    /// How far a position is from the line, with a sign.
    #[inline]
    pub fn offset(&self, at: DVec2) -> f64 {
        match *self {
            Self::Ridge { gap, skew, bow } => {
                let from_gap = at - gap;
                from_gap.x - (skew + bow * from_gap.y) * from_gap.y
            }
            Self::Rim { centre, radius } => at.distance(centre) - radius,
        }
    }
}

/// A river that crosses the whole map and ends in the sea.
#[derive(Clone, Copy)]
pub struct River {
    pub ford: DVec2,
    /// The sign of the lateral coordinate on the sea's side.
    pub seaward: f64,
    /// How far it swings along the route, with a sign.
    pub meander: f64,
}

/// What fills a maze, and the lanes besides the corridor that are left open.
pub struct Maze {
    pub walls: ObstacleKind,
    pub alleys: Vec<[DVec2; 2]>,
}

const START: DVec2 = dvec2(-HALF_ROUTE, 0.0);
const GOAL: DVec2 = dvec2(HALF_ROUTE, 0.0);

impl Design {
    pub fn new(plan: &Plan) -> Self {
        let stream = &mut plan.stream("design");
        let side = if stream.random() { 1.0 } else { -1.0 };
        match plan.archetype {
            Archetype::Pass if plan.coast => coast(stream, side),
            Archetype::Pass => pass(stream, side),
            Archetype::Turn => turn(stream, side),
            Archetype::Ridgeline => ridgeline(stream, side),
            Archetype::DoublePass => double_pass(stream, side),
            Archetype::Maze => maze::design(stream, side),
            Archetype::Basin => basin(stream, side),
        }
    }

    pub fn start(&self) -> DVec2 {
        self.waypoints[0]
    }

    pub fn goal(&self) -> DVec2 {
        self.waypoints[self.waypoints.len() - 1]
    }

    /// How far from the corridor the ground still depends on it.
    pub fn reach(&self) -> f64 {
        GAUSSIAN_REACH * if self.spine.is_some() { SPINE_WIDTH * 1.8 } else { NOTCH_WIDTH }
    }
}

/// The two waypoints that take the corridor squarely through a gap.
fn through(gap: DVec2, approach: f64) -> [DVec2; 2] {
    [gap - DVec2::X * approach, gap + DVec2::X * approach]
}

fn ridge(gap: DVec2, skew: f64, bow: f64, height: f64, width: f64) -> Wall {
    Wall { crest: Crest::Ridge { gap, skew, bow }, height, width }
}

fn pass(stream: &mut Stream, side: f64) -> Design {
    let gap = dvec2(stream.random_range(-7.0..7.0), side * stream.random_range(9.0..16.0));
    let (skew, bow) = (stream.random_range(-0.2..0.2), stream.random_range(-0.003..0.003));
    let [before, after] = through(gap, 19.0);
    Design {
        waypoints: vec![START, before, after, GOAL],
        gaps: vec![gap],
        walls: vec![ridge(gap, skew, bow, stream.random_range(14.0..17.0), 8.0)],
        ..Design::default()
    }
}

fn coast(stream: &mut Stream, side: f64) -> Design {
    let ford = dvec2(stream.random_range(-3.0..3.0), 0.0);
    let meander = stream.random_range(4.0..8.0) * if stream.random() { 1.0 } else { -1.0 };
    Design {
        waypoints: vec![START, GOAL],
        gaps: vec![ford],
        river: Some(River { ford, seaward: side, meander }),
        ..Design::default()
    }
}

fn turn(stream: &mut Stream, side: f64) -> Design {
    let pen = dvec2(stream.random_range(34.0..38.0), -side * stream.random_range(24.0..29.0));
    let gap = dvec2(stream.random_range(-4.0..4.0), side * stream.random_range(30.0..36.0));
    let [before, after] = through(gap, 27.0);
    let skew = stream.random_range(-0.06..0.06);
    Design {
        waypoints: vec![dvec2(-pen.x, pen.y), before, after, pen],
        gaps: vec![gap],
        walls: vec![ridge(gap, skew, 0.0, stream.random_range(14.0..17.0), 7.5)],
        ..Design::default()
    }
}

fn ridgeline(stream: &mut Stream, side: f64) -> Design {
    // An S, a crescent or a W.
    let shapes: [&[DVec2]; 3] = [
        &[dvec2(-20.0, 31.0), dvec2(20.0, -31.0)],
        &[dvec2(-22.0, 32.0), dvec2(20.0, 26.0)],
        &[dvec2(-27.0, 24.0), dvec2(0.0, -28.0), dvec2(27.0, 24.0)],
    ];
    let bends = shapes[stream.random_range(0..3u32) as usize].iter().map(|bend| {
        dvec2(bend.x + stream.random_range(-4.0..4.0), side * (bend.y + stream.random_range(-6.0..6.0)))
    });
    let waypoints = [START].into_iter().chain(bends).chain([GOAL]).collect();
    Design { waypoints, spine: Some(stream.random_range(11.0..14.0)), ..Design::default() }
}

fn double_pass(stream: &mut Stream, side: f64) -> Design {
    let skew = stream.random_range(-0.12..0.12);
    let gaps = [-1.0, 1.0].map(|end| end * dvec2(20.0, side * stream.random_range(10.0..17.0)));
    let ([a, b], [c, d]) = (through(gaps[0], 14.0), through(gaps[1], 14.0));
    let wall = |gap: DVec2| {
        let bow = gap.x.signum() * stream.random_range(0.0..0.002);
        ridge(gap, skew, bow, stream.random_range(11.0..14.0), 5.5)
    };
    Design {
        waypoints: vec![START, a, b, c, d, GOAL],
        gaps: gaps.into(),
        walls: gaps.map(wall).into(),
        ..Design::default()
    }
}

fn basin(stream: &mut Stream, side: f64) -> Design {
    let (centre, radius) = (dvec2(stream.random_range(13.0..17.0), 0.0), stream.random_range(31.0..35.0));
    let outward = -DVec2::from_angle(side * stream.random_range(0.6..0.95));
    let on_spoke = |beyond_rim: f64| centre + outward * (radius + beyond_rim);
    let crest = Crest::Rim { centre, radius };
    Design {
        waypoints: vec![START, on_spoke(16.0), on_spoke(-14.0), centre],
        gaps: vec![on_spoke(0.0)],
        walls: vec![Wall { crest, height: stream.random_range(11.0..13.0), width: 6.0 }],
        hollow: Some(centre),
        ..Design::default()
    }
}
