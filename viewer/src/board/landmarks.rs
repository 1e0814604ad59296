//! What stands at a board's nodes, and what a walker cannot pass.

use glam::{Vec2, Vec3Swizzles};
use quell::layers::Layers;
use quell::layers::props::{bridges, meeting};
use quell::layout::Kind;
use quell::pipeline::board::Board;

use super::marks;
use crate::render::{Prop, Shape, lifted};

type Line = [Vec2; 2];

/// From the middle of a bridge's plank to its corners.
const PLANK_REACH_M: f32 = 1.3;

#[derive(Default)]
pub struct Landmarks {
    /// Each with its node's id.
    pub props: Vec<(u32, Prop)>,
    /// Each straight piece of every creek.
    creeks: Vec<Line>,
    /// The sides of every building, clockwise.
    walls: Vec<Line>,
}

impl Landmarks {
    pub fn new(board: &Board, layers: &Layers, height_m: impl Fn(Vec2) -> f32) -> Self {
        let ground = &board.ground;
        let pieces = layers.creek_lines().iter().flat_map(|line| line.points.array_windows());
        let creeks: Vec<Line> = pieces.map(|piece| piece.map(|point| point.as_vec2())).collect();
        let (mut props, mut walls) = (Vec::new(), Vec::new());
        for node in &board.layout.nodes {
            let (centre, tall_m) = (ground.centre(node.tile).as_vec2(), node.tall_m(ground) as f32);
            let (shape, scale, at) = match node.kind {
                Kind::Spawn => (Shape::Camp, 1.0, centre + 0.3 * ground.edge_m() as f32 * Vec2::X),
                Kind::Bench => (Shape::Bench, 1.0, centre),
                Kind::Poi if node.key => (Shape::Tower, tall_m / 25.0, centre),
                Kind::Poi => (Shape::House, tall_m / 4.4, centre),
                Kind::Crossing => {
                    let planks = bridges(layers, node.tile, |point| height_m(point.as_vec2()).into());
                    props.extend(planks.into_iter().map(|plank| (node.id, plank.into())));
                    continue;
                }
            };
            let (foot, turn) = (lifted(at, height_m(at)), 2.4 * node.id as f32);
            let prop = Prop::new(shape, foot, Vec2::splat(scale), turn, marks::colour(node.kind));
            walls.extend(sides(&prop));
            props.push((node.id, prop));
        }
        Self { props, creeks, walls }
    }

    /// The height of the bridge at a position, if there is one. It rises smoothly from plank to plank.
    pub fn deck_m(&self, position: Vec2) -> Option<f32> {
        let planks = self.props.iter().filter(|(_, prop)| prop.shape == Shape::Bridge);
        let weighted = planks.map(|(_, plank)| {
            let weight = (PLANK_REACH_M - plank.stance.foot.xz().distance(position)).max(0.0);
            weight * Vec2::new(plank.stance.foot.y, 1.0)
        });
        let [sum_m, weights] = weighted.sum::<Vec2>().into();
        (weights > 0.0).then(|| sum_m / weights)
    }

    /// What is in the way of a stride, in words.
    pub fn obstacle(&self, stride: Line) -> Option<&'static str> {
        let mut fords = self.creeks.iter().filter_map(|&piece| crossing(stride, piece));
        // A player who was put on a creek's very line may leave by either bank, and one in a building may leave it.
        if fords.any(|at| at.distance(stride[0]) > 0.05 && self.deck_m(at).is_none()) {
            return Some("A creek is in the way: find a crossing");
        }
        let enters = |&wall: &Line| {
            (wall[1] - wall[0]).perp_dot(stride[1] - stride[0]) > 0.0 && crossing(stride, wall).is_some()
        };
        self.walls.iter().any(enters).then_some("Walk round it")
    }
}

/// The sides of the rectangle that a prop covers, clockwise.
fn sides(Prop { shape, stance }: &Prop) -> [Line; 4] {
    let plan = shape.mesh().into_iter().map(|corner| corner.position.xz() * stance.size.x);
    let (low, high) = plan.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let corners = [low, low.with_x(high.x), high, low.with_y(high.y)]
        .map(|corner| stance.foot.xz() + Vec2::from_angle(stance.turn).rotate(corner));
    std::array::from_fn(|side| [corners[side], corners[(side + 1) % 4]])
}

/// Where two lines cross.
fn crossing(one: Line, other: Line) -> Option<Vec2> {
    meeting(one.map(|end| end.as_dvec2()), other.map(|end| end.as_dvec2())).map(|point| point.as_vec2())
}
