//! Points and straight segments.

use glam::DVec2;

/// How far along a segment, from 0 to 1, it comes nearest to a point.
#[inline]
pub(crate) fn nearest_share(point: DVec2, [a, b]: [DVec2; 2]) -> f64 {
    ((point - a).dot(b - a) / (b - a).length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The distance from a point to a segment.
#[inline]
pub(crate) fn distance_to_segment(point: DVec2, [a, b]: [DVec2; 2]) -> f64 {
    point.distance(a.lerp(b, nearest_share(point, [a, b])))
}
