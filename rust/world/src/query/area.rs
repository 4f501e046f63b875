//! The places that a query can ask for.

use glam::Vec2;
use rapier2d::parry::bounding_volume::Aabb;

use crate::declare::Rules;
use crate::{Error, Result};

/// A rectangle, or the circle in one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Area {
    /// Holds its edges. Every test starts with it, so that rounding cannot let in a point that a
    /// search of these bounds misses.
    bounds: Aabb,
    /// The centre, and the square of the radius.
    circle: Option<(Vec2, f32)>,
}

impl Area {
    pub fn circle(centre: Vec2, radius: f32) -> Result<Self> {
        Rules::NONE.check("point", &centre)?;
        if radius.is_nan() || radius < 0.0 {
            return Err(Error::bad_value("radius", "0 or more", radius));
        }
        Ok(Self {
            bounds: Aabb::new(centre - radius, centre + radius),
            circle: Some((centre, radius * radius)),
        })
    }

    pub fn rectangle(corner: Vec2, opposite: Vec2) -> Result<Self> {
        Rules::NONE.check("rect", &corner)?;
        Rules::NONE.check("rect", &opposite)?;
        let last_inside = corner.max(opposite).map(f32::next_down);
        Ok(Self {
            bounds: Aabb::new(corner.min(opposite), last_inside),
            circle: None,
        })
    }

    /// Bounds that hold whatever is in all of the areas, if there are any.
    pub fn common_bounds(areas: &[Self]) -> Option<Aabb> {
        let bounds = areas.iter().map(|it| it.bounds);
        bounds.reduce(|a, b| Aabb::new(a.mins.max(b.mins), a.maxs.min(b.maxs)))
    }

    #[inline(always)]
    pub fn contains(&self, point: Vec2) -> bool {
        let is_in_circle = |(centre, reach): (Vec2, f32)| point.distance_squared(centre) <= reach;
        holds(&self.bounds, point) && self.circle.is_none_or(is_in_circle)
    }
}

/// It does not branch, since each half of the test is as often true as false.
#[inline(always)]
pub(super) fn holds(Aabb { mins, maxs }: &Aabb, point: Vec2) -> bool {
    (mins.x <= point.x) & (point.x <= maxs.x) & (mins.y <= point.y) & (point.y <= maxs.y)
}
