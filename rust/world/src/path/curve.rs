//! Bézier curves, cut into short lines as Godot's `Curve2D` cuts them.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

use crate::declare::MAX_MAGNITUDE;

/// A segment is halved at most this often.
const MOST_HALVINGS: u32 = 10;

/// A point of a [`Curve`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct CurvePoint {
    /// Where it is.
    pub position: Vec2,
    /// The handle toward the point before it, relative to `position`.
    pub handle_in: Vec2,
    /// The handle toward the point after it, relative to `position`.
    pub handle_out: Vec2,
}

/// The values of Godot's `Curve2D`.
///
/// A world with no host finds one inside the [`Asset`](crate::Asset) of a
/// [`PathFollow`](crate::PathFollow).
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// The points that it passes through.
    pub points: Vec<CurvePoint>,
    /// It is followed along lines that are at most about this long. Default: 5.
    pub bake_interval: f32,
}

impl Default for Curve {
    fn default() -> Self {
        Self::through([])
    }
}

impl Curve {
    /// Straight lines through these places.
    pub fn through(places: impl IntoIterator<Item = Vec2>) -> Self {
        let point = |position| CurvePoint {
            position,
            ..CurvePoint::default()
        };
        Self {
            points: places.into_iter().map(point).collect(),
            bake_interval: 5.0,
        }
    }
}

/// The four control points of a segment.
#[derive(Clone, Copy)]
struct Segment([Vec2; 4]);

impl Segment {
    fn at(self, t: f32) -> Vec2 {
        let (Self([a, b, c, d]), u) = (self, 1.0 - t);
        a * (u * u * u) + b * (u * u) * t * 3.0 + c * u * (t * t) * 3.0 + d * (t * t * t)
    }

    /// Where a handle has no length, the next control point tells the direction.
    fn angle_at(self, t: f32) -> f32 {
        let (Self([a, b, c, d]), u) = (self, 1.0 - t);
        let same = |a: Vec2, b: Vec2| a.abs_diff_eq(b, 1e-5 * a.abs().max_element().max(1.0));
        let direction = match t {
            0.0 if same(a, b) && !same(b, c) => c - a,
            1.0 if same(c, d) && !same(b, c) => d - b,
            0.0 if same(a, b) => d - a,
            1.0 if same(c, d) => d - a,
            _ if same(b, d) && same(c, a) => d - a,
            _ => (b - a) * 3.0 * (u * u) + (c - b) * 6.0 * u * t + (d - c) * 3.0 * (t * t),
        };
        libm::atan2f(direction.y + 0.0, direction.x)
    }
}

/// A curve that can be followed at an even speed.
#[derive(Default)]
pub(super) struct BakedCurve {
    places: Vec<Vec2>,
    /// How far along each place is.
    distances: Vec<f32>,
    /// Where the curve heads at each place.
    angles: Vec<f32>,
    /// The curve is cut into as many even stretches as it has places. These are the places before
    /// each stretch, so that a search looks only at those within one.
    before_stretch: Vec<u32>,
    stretches_per_pixel: f32,
}

impl BakedCurve {
    /// A curve with a point that is not finite, or out of the world, has no length.
    pub fn new(curve: &Curve) -> Self {
        let mut baked = Self::default();
        let fits = |it: &CurvePoint| {
            let vectors = [it.position, it.handle_in, it.handle_out];
            (vectors.iter()).all(|it| it.abs().cmple(Vec2::splat(MAX_MAGNITUDE)).all())
        };
        if !curve.points.iter().all(fits) {
            return baked;
        }
        for ends in curve.points.windows(2) {
            let [from, to] = [ends[0].position, ends[1].position];
            let segment = Segment([from, from + ends[0].handle_out, to + ends[1].handle_in, to]);
            if baked.places.is_empty() {
                baked.add(from, segment.angle_at(0.0));
            }
            baked.add_between(segment, [0.0, 1.0], curve.bake_interval, MOST_HALVINGS);
            baked.add(to, segment.angle_at(1.0));
        }
        baked.stretches_per_pixel = baked.places.len() as f32 / baked.length();
        let before =
            |stretch| (baked.distances).partition_point(|it| baked.stretch_of(*it) < stretch);
        let before = (0..=baked.places.len()).map(|it| before(it) as u32);
        baked.before_stretch = before.collect();
        baked
    }

    #[inline]
    fn stretch_of(&self, distance: f32) -> usize {
        ((distance * self.stretches_per_pixel) as usize).min(self.places.len() - 1)
    }

    fn add_between(&mut self, segment: Segment, [from, to]: [f32; 2], longest: f32, halvings: u32) {
        if halvings > 0 && segment.at(from).distance(segment.at(to)) > longest {
            let middle = from.midpoint(to);
            self.add_between(segment, [from, middle], longest, halvings - 1);
            self.add(segment.at(middle), segment.angle_at(middle));
            self.add_between(segment, [middle, to], longest, halvings - 1);
        }
    }

    fn add(&mut self, place: Vec2, angle: f32) {
        let step = self.places.last().map_or(0.0, |it| it.distance(place));
        self.distances.push(self.length() + step);
        self.places.push(place);
        self.angles.push(angle);
    }

    #[inline]
    pub fn length(&self) -> f32 {
        self.distances.last().copied().unwrap_or_default()
    }

    /// The place and the heading at a distance along a curve that has a length.
    #[inline]
    pub fn sample(&self, distance: f32, is_cubic: bool) -> (Vec2, f32) {
        let last = self.places.len() - 1;
        let stretch = self.stretch_of(distance);
        let [before, through] = [stretch, stretch + 1].map(|it| self.before_stretch[it] as usize);
        let within = self.distances[before..through].partition_point(|it| *it < distance);
        let next = (before + within).clamp(1, last);
        let (start, end) = (self.distances[next - 1], self.distances[next]);
        let t = match end > start {
            true => ((distance - start) / (end - start)).clamp(0.0, 1.0),
            false => 0.5,
        };
        let (from, to) = (self.places[next - 1], self.places[next]);
        let place = if is_cubic {
            let before = self.places[next.saturating_sub(2)] - from;
            let (after, by) = (self.places[(next + 1).min(last)] - from, to - from);
            let (square, cube) = (2.0 * before + 4.0 * by - after, after - before - 3.0 * by);
            from + 0.5 * t * (by - before + t * (square + t * cube))
        } else {
            from.lerp(to, t)
        };
        let within_half_turn = |angle: f32| match angle.abs() > PI {
            true => angle - TAU.copysign(angle),
            false => angle,
        };
        let turn = within_half_turn(self.angles[next] - self.angles[next - 1]);
        (place, within_half_turn(self.angles[next - 1] + turn * t))
    }
}
