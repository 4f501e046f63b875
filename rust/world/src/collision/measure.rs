//! How large a convex piece is, and how much of it lies inside another.

use glam::{DVec2, Vec2};
use smallvec::SmallVec;

use super::Convex;

/// A round piece is measured as a polygon with this many corners.
const CORNERS: usize = 32;

/// The turn from one of those corners to the next.
const TURN: DVec2 = DVec2::new(0.980_785_280_403_230_4, 0.195_090_322_016_128_25);

/// How far outside a circle the corners must lie for the polygon to have its area.
const BULGE: f64 = 1.003_222;

type Outline = SmallVec<[DVec2; 36]>;

impl Convex {
    /// How far its farthest corner is from a point. A circle's only corner is its centre.
    pub fn reach_from(&self, point: Vec2) -> f32 {
        let distances = (self.corners.iter()).map(|it| it.distance(point.as_dvec2()));
        distances.fold(0.0, f64::max) as f32
    }

    /// Half its width where it is narrowest.
    pub fn thickness(&self) -> f32 {
        let widths = self.sides().map(|side| {
            let depths = (self.corners.iter()).map(|it| (side.ends[0] - *it).dot(side.normal));
            depths.fold(0.0, f64::max)
        });
        (widths.reduce(f64::min).unwrap_or_default() / 2.0 + self.radius) as f32
    }

    /// The area that it shares with another piece, and the centre of that, if they overlap.
    pub fn shared_area(&self, other: &Self) -> Option<(f32, Vec2)> {
        let (mut inside, bounds) = (self.outline(), other.outline());
        if bounds.len() < 3 {
            return None;
        }
        for (from, to) in edges(&bounds) {
            let depth = |point: DVec2| (to - from).perp_dot(point - from);
            let mut kept = Outline::new();
            for (a, b) in edges(&inside) {
                if depth(a) >= 0.0 {
                    kept.push(a);
                }
                if (depth(a) >= 0.0) != (depth(b) >= 0.0) {
                    kept.push(a.lerp(b, depth(a) / (depth(a) - depth(b))));
                }
            }
            inside = kept;
        }
        let (origin, mut area, mut moment) = (*inside.first()?, 0.0, DVec2::ZERO);
        for (a, b) in edges(&inside).map(|(a, b)| (a - origin, b - origin)) {
            area += a.perp_dot(b) / 2.0;
            moment += (a + b) * a.perp_dot(b) / 6.0;
        }
        (area > 0.0).then(|| (area as f32, (origin + moment / area).as_vec2()))
    }

    fn outline(&self) -> Outline {
        if self.radius == 0.0 {
            return self.corners.iter().copied().collect();
        }
        let directions = std::iter::successors(Some(DVec2::X), |it| Some(TURN.rotate(*it)));
        let corner = |it: DVec2| self.furthest(it) + it * self.radius * (BULGE - 1.0);
        directions.take(CORNERS).map(corner).collect()
    }
}

fn edges(outline: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    let following = outline.iter().cycle().skip(1);
    outline.iter().copied().zip(following.copied())
}
