//! Where things lie on a map of a world: spokes from the start, on a logarithmic scale of distance.

use glam::DVec2;

use super::World;
use super::rule::fold;

const COMPASS: [&str; 8] =
    ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"];

/// A world laid out in a disc of radius 1. The start is at the origin, `x` runs east and `y` south.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// One for each region, in order.
    pub spokes: Vec<Spoke>,
    /// One for each site within the frontier.
    pub pins: Vec<Pin>,
    /// Round distances in metres, to draw as rings. The frontier is the disc's edge.
    pub rings_m: Vec<f64>,
    frontier_m: f64,
    /// The distance below which the scale is about linear.
    near_m: f64,
}

/// A region on a [`Chart`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spoke {
    /// Where it meets the frontier.
    pub end: [f64; 2],
    /// How far the player has come along it.
    pub travelled: [f64; 2],
}

/// A site on a [`Chart`]: `world.regions()[region].sites()[site]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pin {
    /// Its region's index.
    pub region: usize,
    /// Its index in the region.
    pub site: usize,
    /// Its position.
    pub at: [f64; 2],
}

impl Chart {
    /// Lays a world out. Regions that are all points of the compass point that way; others are
    /// spread evenly, clockwise from north.
    pub fn new(world: &World) -> Self {
        let frontier_m = world.generated_to_m().max(1.0);
        let firsts = world.regions().iter().filter_map(|region| region.sites().first());
        let nearest_m = firsts.map(|site| site.distance_m).fold(frontier_m, f64::min);
        let near_m = nearest_m.max(frontier_m / 1000.0);
        let mut chart =
            Self { spokes: Vec::new(), pins: Vec::new(), rings_m: Vec::new(), frontier_m, near_m };

        for (index, (region, turns)) in world.regions().iter().zip(bearings(world)).enumerate() {
            let end = DVec2::from_angle((turns - 0.25) * std::f64::consts::TAU);
            chart
                .spokes
                .push(Spoke { end: end.into(), travelled: (end * chart.radius(region.travelled_m)).into() });
            for (site, distance_m) in region.sites().iter().map(|site| site.distance_m).enumerate() {
                chart.pins.push(Pin { region: index, site, at: (end * chart.radius(distance_m)).into() });
            }
        }
        let mut last_radius = 0.0;
        for metres in (0..9).flat_map(|power| [1, 3].map(|lead| f64::from(lead * 10u32.pow(power)))) {
            if (last_radius + 0.12..0.93).contains(&chart.radius(metres)) {
                last_radius = chart.radius(metres);
                chart.rings_m.push(metres);
            }
        }
        chart
    }

    /// How far from the origin a distance is drawn.
    pub fn radius(&self, distance_m: f64) -> f64 {
        libm::log1p(distance_m / self.near_m) / libm::log1p(self.frontier_m / self.near_m)
    }

    /// The site nearest to a position, if one is within `reach` of it.
    pub fn site_at(&self, at: [f64; 2], reach: f64) -> Option<Pin> {
        let away = |pin: &Pin| DVec2::from(pin.at).distance(at.into());
        self.pins.iter().copied().filter(|pin| away(pin) <= reach).min_by(|a, b| away(a).total_cmp(&away(b)))
    }
}

/// Each region's direction, in turns clockwise from north.
fn bearings(world: &World) -> Vec<f64> {
    let regions = world.regions();
    let on_compass = regions.iter().map(|region| {
        let name = fold(&region.name).replace(['-', '_', ' '], "");
        COMPASS.iter().position(|&point| point == name).map(|point| point as f64 / COMPASS.len() as f64)
    });
    let evenly = || (0..regions.len()).map(|index| index as f64 / regions.len() as f64).collect();
    on_compass.collect::<Option<_>>().unwrap_or_else(evenly)
}
