//! A convex piece of a wall, prepared for the many circles that meet it.

use glam::{DVec2, Vec2};
use rapier2d::parry::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::Wall;
use crate::ComponentRef;
use crate::collision::{Convex, Separation, lands_on, up_of};

/// In pixels: how deep a circle may be in a one-way piece that still holds it.
const ONE_WAY_DEPTH: f64 = 0.5;

/// In pixels: a move that closes in by less runs along a side.
const LEAST_CLOSING: f64 = 1e-9;

/// A side, and the corner at which it starts. A circle has one, with no length and no normal.
#[derive(Clone, Copy, PartialEq)]
struct Side {
    from: DVec2,
    normal: DVec2,
    length: f64,
}

impl Side {
    #[inline]
    fn along(&self, point: DVec2) -> f64 {
        (point - self.from).dot(self.normal.perp())
    }

    #[inline]
    fn nearest(&self, point: DVec2) -> DVec2 {
        self.from + self.normal.perp() * self.along(point).clamp(0.0, self.length)
    }
}

#[derive(Clone)]
pub(crate) struct Piece {
    pub bounds: Aabb,
    pub collider: ComponentRef,
    /// The slot of the entity that moves it, or else of the one whose body it is on.
    pub owner: u32,
    pub is_fixed: bool,
    sides: SmallVec<[Side; 4]>,
    radius: f64,
    /// Where its solid side faces, if it is one-way.
    up: Option<Vec2>,
    /// The outside of a one-sided segment, or zero.
    front: Vec2,
}

impl Piece {
    pub(super) fn new(convex: &Convex, wall: &Wall) -> Self {
        let mut sides = SmallVec::from_iter(convex.sides().map(|it| Side {
            from: it.ends[0],
            normal: it.normal,
            length: it.ends[0].distance(it.ends[1]),
        }));
        if sides.is_empty() {
            sides.push(Side {
                from: convex.centre(),
                normal: DVec2::ZERO,
                length: 0.0,
            });
        }
        Self {
            bounds: convex.bounds(),
            collider: wall.collider,
            owner: wall.owner,
            is_fixed: wall.is_fixed,
            sides,
            radius: convex.radius,
            up: wall.is_one_way.then(|| up_of(wall.pose.rotation)),
            front: convex.front,
        }
    }

    /// Whether it covers the very same area as another.
    pub fn is_like(&self, other: &Self) -> bool {
        self.sides == other.sides && (self.radius, self.front) == (other.radius, other.front)
    }

    /// Whether it can be passed from some side.
    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.up.is_some() || self.front != Vec2::ZERO
    }

    /// Whether it is solid to a circle that lies to it like this.
    #[inline]
    pub fn holds(&self, gap: Separation) -> bool {
        !self.is_one_way() || (self.faces(gap.normal) && gap.distance > -ONE_WAY_DEPTH)
    }

    #[inline]
    fn faces(&self, normal: DVec2) -> bool {
        let normal = normal.as_vec2();
        self.up.is_none_or(|up| lands_on(normal, up)) && normal.dot(self.front) >= 0.0
    }

    /// Whether a point may be closer to it than `reach`. It is quick, and errs only near corners.
    #[inline]
    pub fn may_reach(&self, point: DVec2, reach: f64) -> bool {
        (self.sides.iter()).all(|it| (point - it.from).dot(it.normal) < reach + self.radius)
    }

    /// How a circle lies to it.
    pub fn gap(&self, centre: DVec2, radius: f64) -> Separation {
        let (mut distance, mut normal) = (f64::MIN, DVec2::NEG_Y);
        let (mut least, mut apart) = (f64::MAX, DVec2::ZERO);
        for side in &self.sides {
            let height = (centre - side.from).dot(side.normal);
            if height > distance {
                (distance, normal) = (height, side.normal);
            }
            let way = centre - side.nearest(centre);
            if way.length_squared() < least {
                (least, apart) = (way.length_squared(), way);
            }
        }
        let is_outside = distance > 0.0 || self.sides.len() < 3;
        if is_outside && least.sqrt() > distance + LEAST_CLOSING {
            (distance, normal) = (least.sqrt(), apart / least.sqrt());
        }
        Separation {
            distance: distance - radius - self.radius,
            normal: if normal == DVec2::ZERO {
                DVec2::NEG_Y
            } else {
                normal
            },
        }
    }

    /// The fraction of `by` after which a circle runs into it, and the normal there. A circle that
    /// overlaps it already can get out, but no deeper.
    #[inline]
    pub fn meet(&self, from: DVec2, by: DVec2, radius: f64) -> Option<(f64, DVec2)> {
        let (fraction, normal) = self.meet_any_side(from, by, radius + self.radius)?;
        let is_solid = !self.is_one_way()
            || self.faces(normal) && (fraction > 0.0 || self.holds(self.gap(from, radius)));
        is_solid.then_some((fraction, normal))
    }

    #[inline]
    fn meet_any_side(&self, from: DVec2, by: DVec2, reach: f64) -> Option<(f64, DVec2)> {
        for side in &self.sides {
            let (height, closing) = ((from - side.from).dot(side.normal), -by.dot(side.normal));
            if height - closing >= reach {
                if height >= reach {
                    return None;
                }
            } else if height >= 0.0 && closing > LEAST_CLOSING {
                let fraction = ((height - reach) / closing).max(0.0);
                if (0.0..=side.length).contains(&side.along(from + by * fraction)) {
                    return Some((fraction, side.normal));
                }
            }
        }
        let at_corner = |side: &Side| {
            let apart = from - side.from;
            // Measured from the closest approach, since the usual quadratic loses a thin hit on a long way.
            let closing = Some(-apart.dot(by)).filter(|it| *it > LEAST_CLOSING)?;
            let closest = closing / by.length_squared();
            let room = reach * reach - (apart + by * closest).length_squared();
            let fraction =
                closest - (Some(room).filter(|it| *it > 0.0)? / by.length_squared()).sqrt();
            let fraction = Some(fraction.max(0.0)).filter(|it| *it <= 1.0)?;
            Some((fraction, (apart + by * fraction).try_normalize()?))
        };
        (self.sides.iter().filter_map(at_corner)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Places at `reach` from its outline: beside each side nearest to a point, and at its middle.
    pub fn exits(&self, point: DVec2, reach: f64) -> impl Iterator<Item = DVec2> {
        self.sides.iter().flat_map(move |side| {
            let normal = match side.length {
                0.0 => (point - side.from).normalize_or(DVec2::NEG_Y),
                _ => side.normal,
            };
            let middle = side.from + side.normal.perp() * side.length / 2.0;
            [side.nearest(point), middle].map(|it| it + normal * (reach + self.radius))
        })
    }
}
