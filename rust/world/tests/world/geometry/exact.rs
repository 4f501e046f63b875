//! Random colliders, and their geometry by brute force in `f64`.

use std::f64::consts::TAU;

use ferrokit_world::{
    AnyComponent, BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider,
    Collider, PolygonCollider, Transform, Vec2,
};
use glam::DVec2;

use crate::support::*;

pub type Edge = [DVec2; 2];

/// Some edges, maybe with what they enclose, grown by a radius.
#[derive(Clone)]
pub struct Exact {
    pub edges: Vec<Edge>,
    pub is_solid: bool,
    pub radius: f64,
    /// How far the world's shape may be from it.
    pub tolerance: f64,
}

fn to_edge(point: DVec2, [a, b]: Edge) -> f64 {
    let along = (point - a).dot(b - a) / a.distance_squared(b).max(1e-300);
    point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
}

pub fn cross(first: Edge, second: Edge) -> bool {
    let parts =
        |[a, b]: Edge, [c, d]: Edge| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    parts(first, second) && parts(second, first)
}

fn between(first: Edge, second: Edge) -> f64 {
    let ends = [
        first.map(|it| to_edge(it, second)),
        second.map(|it| to_edge(it, first)),
    ];
    match cross(first, second) {
        true => 0.0,
        false => ends.into_iter().flatten().fold(f64::MAX, f64::min),
    }
}

pub fn ring(points: &[DVec2]) -> Vec<Edge> {
    (0..points.len())
        .map(|at| [points[at], points[(at + 1) % points.len()]])
        .collect()
}

impl Exact {
    pub fn point(point: Vec2) -> Self {
        Self {
            edges: vec![[point.as_dvec2(); 2]],
            is_solid: false,
            radius: 0.0,
            tolerance: 0.0,
        }
    }

    pub fn of(component: &dyn AnyComponent, place: Transform) -> Self {
        let base = component.cast::<Collider>().unwrap();
        let scale = place.scale.as_dvec2();
        let turned = |angle: f32, point| DVec2::from_angle(angle.into()).rotate(point);
        let placed = |point| {
            let local = turned(base.rotation, point) + base.offset.as_dvec2();
            turned(place.rotation, local * scale) + place.position.as_dvec2()
        };
        let widen = |points: &[Vec2]| Vec::from_iter(points.iter().map(|it| it.as_dvec2()));
        let (mut radius, mut stray, mut is_solid) = (0.0, 0.0, true);
        let mut round = |size: f64, reach: f64| {
            if scale.x.abs() == scale.y.abs() {
                (radius, is_solid) = (size * scale.x.abs(), false);
                return vec![[DVec2::Y * reach, DVec2::Y * -reach]];
            }
            stray = 0.1 + size * scale.abs().max_element() * 4e-4;
            let spokes = (0..128).map(|it| DVec2::from_angle((f64::from(it) + 0.5) * TAU / 128.0));
            ring(&Vec::from_iter(
                spokes.map(|it| it * size + DVec2::Y * reach.copysign(it.y)),
            ))
        };
        let edges = if let Some(BoxCollider { size, .. }) = component.cast() {
            let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
            ring(&corners.map(|it| DVec2::from(it) * size.as_dvec2()))
        } else if let Some(CircleCollider { radius, .. }) = component.cast() {
            round((*radius).into(), 0.0)
        } else if let Some(CapsuleCollider { radius, height, .. }) = component.cast() {
            round((*radius).into(), (height / 2.0 - radius).max(0.0).into())
        } else if let Some(PolygonCollider { points, .. }) = component.cast() {
            ring(&widen(points))
        } else if let Some(chain) = component.cast::<ChainCollider>() {
            is_solid = false;
            let mut edges = ring(&widen(&chain.points));
            edges.truncate(edges.len() - usize::from(chain.disjoint || !chain.closed));
            edges
                .into_iter()
                .step_by(1 + usize::from(chain.disjoint))
                .collect()
        } else {
            let (origin, along) = (placed(DVec2::ZERO), placed(DVec2::X) - placed(DVec2::ZERO));
            let along = along.normalize() * 1e6;
            let down = along.perp() * along.perp_dot(placed(DVec2::Y) - origin).signum();
            let edges = ring(&[-along, along, along + down, down - along].map(|it| it + origin));
            return Self {
                edges,
                is_solid,
                radius,
                tolerance: 1.0 + origin.length() * 1e-6,
            };
        };
        let edges: Vec<Edge> = edges.into_iter().map(|it| it.map(placed)).collect();
        let origins = [place.position.as_dvec2(), placed(DVec2::ZERO)];
        let far =
            (edges.iter().flatten().chain(&origins)).fold(0.0, |far, it| it.length().max(far));
        Self {
            edges,
            is_solid,
            radius,
            tolerance: stray + 2e-3 + (far + radius) * 1.5e-6,
        }
    }

    pub fn moved(&self, by: DVec2) -> Self {
        let edges = self.edges.iter().map(|it| it.map(|end| end + by)).collect();
        Self { edges, ..*self }
    }

    pub fn perimeter(&self) -> f64 {
        self.edges.iter().map(|[a, b]| a.distance(*b)).sum()
    }

    pub fn area(&self) -> f64 {
        let origin = self.edges[0][0];
        let fan = self
            .edges
            .iter()
            .map(|[a, b]| (*a - origin).perp_dot(*b - origin));
        match self.is_solid {
            true => fan.sum::<f64>().abs() / 2.0,
            false => self.radius * (self.radius * TAU / 2.0 + self.perimeter() * 2.0),
        }
    }

    fn encloses(&self, point: DVec2) -> bool {
        let is_left = |[a, b]: &&Edge| {
            (a.y > point.y) != (b.y > point.y)
                && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
        };
        self.is_solid && self.edges.iter().filter(is_left).count() % 2 == 1
    }

    /// From a point to its outline, and negative inside.
    pub fn height(&self, point: DVec2) -> f64 {
        let least = self
            .edges
            .iter()
            .fold(f64::MAX, |least, it| to_edge(point, *it).min(least));
        (if self.encloses(point) { -least } else { least }) - self.radius
    }

    /// The least distance to `other` while it moves by `motion`. It is 0 or less if they meet.
    pub fn clearance(&self, motion: DVec2, other: &Self) -> f64 {
        let holds = |outer: &Self, inner: &Self| inner.edges.iter().any(|it| outer.encloses(it[0]));
        let mut least = if holds(self, other) || holds(other, self) {
            0.0
        } else {
            f64::MAX
        };
        for own in &self.edges {
            for edge in &other.edges {
                least = least.min(between(*own, *edge));
                for end in (0..2).filter(|_| motion != DVec2::ZERO) {
                    least = least.min(between([own[end], own[end] + motion], *edge));
                    least = least.min(between([edge[end], edge[end] - motion], *own));
                }
            }
        }
        least - self.radius - other.radius
    }

    /// Whether it would meet `other` on the way, wherever within the tolerance it started.
    pub fn surely_meets(&self, motion: DVec2, other: &Self, tolerance: f64) -> bool {
        let shifts =
            (0..7).map(|it| DVec2::from_angle(f64::from(it) * TAU / 7.0) * tolerance * 2.0);
        let mut shifts = [DVec2::ZERO].into_iter().chain(shifts);
        shifts.all(|it| self.moved(it).clearance(motion, other) <= 0.0)
    }
}

pub fn pick<T: Copy>(dice: &mut Dice, choices: &[T]) -> T {
    choices[dice.below(choices.len())]
}

/// As likely in each power of ten.
pub fn magnitude(dice: &mut Dice, least: f32, most: f32) -> f32 {
    least * (most / least).powf(dice.between(0.0, 1.0))
}

pub fn angle(dice: &mut Dice) -> f32 {
    let any = dice.between(-7.0, 7.0);
    pick(
        dice,
        &[0.0, 0.0, std::f32::consts::FRAC_PI_2, any, any, any * 1e-3],
    )
}

/// An outline that does not cross itself, and reaches about 1 from the origin.
fn outline(dice: &mut Dice, most_corners: usize) -> Vec<Vec2> {
    let count = 3 + dice.below(most_corners - 2);
    let spoke = |index: usize| Vec2::from_angle(index as f32 * TAU as f32 / count as f32);
    let x = |index: usize| index as f32 * 2.0 / count as f32 - 1.0;
    let ground = [at(1.0, 0.5), at(-1.0, 0.5)];
    match dice.below(6) {
        0 => (0..count).map(spoke).collect(),
        1 => (0..count)
            .map(|it| spoke(it) * dice.between(0.2, 1.0))
            .collect(),
        // A gentle hill.
        2 => (0..=count)
            .map(|it| at(x(it), 0.05 * (x(it) * 3.0).sin()))
            .chain(ground)
            .collect(),
        // Stairs, with many points on one line.
        3 => (0..count.div_ceil(2))
            .flat_map(|it| {
                let y = pick(dice, &[-0.5, -0.25, 0.0]);
                [at(x(2 * it), y), at(x(2 * it + 2).min(1.0), y)]
            })
            .chain(ground)
            .collect(),
        // A spiral.
        4 => {
            let arm = |it: usize, inset| {
                Vec2::from_angle(it as f32 * 0.5) * (1.0 - it as f32 * 0.03 - inset)
            };
            let length = count.min(24);
            ((0..length)
                .map(|it| arm(it, 0.0))
                .chain((0..length).rev().map(|it| arm(it, 0.15))))
            .collect()
        }
        // A ring, whose outline leads to the hole and back.
        _ => {
            let inner = (0..=count).rev().map(|it| spoke(it % count) * 0.4);
            (0..=count)
                .map(|it| spoke(it % count))
                .chain(inner)
                .collect()
        }
    }
}

/// A collider that reaches about this far from its centre.
pub fn collider(dice: &mut Dice, size: f32, most_corners: usize) -> Box<dyn AnyComponent> {
    let base = with(Collider::default(), |it| {
        it.offset = dice.point(size) * pick(dice, &[0.0, 1.0]);
        it.rotation = angle(dice);
    });
    let other = magnitude(dice, size.min(1.0), size);
    let turn = Vec2::from_angle(angle(dice)) * size;
    let mut points: Vec<_> = (outline(dice, most_corners).iter())
        .map(|it| turn.rotate(*it))
        .collect();
    if dice.below(2) == 0 {
        points.reverse();
    }
    let mut coin = || dice.below(3) == 0;
    let (closed, one_sided, disjoint) = (coin(), coin(), coin());
    match dice.below(16) {
        0..=2 => Box::new(BoxCollider {
            base,
            size: at(size, other),
        }),
        3..=4 => Box::new(CircleCollider { base, radius: size }),
        5..=6 => Box::new(CapsuleCollider {
            base,
            radius: other,
            height: size,
        }),
        7..=11 => Box::new(PolygonCollider { base, points }),
        12..=14 => Box::new(ChainCollider {
            base,
            points,
            closed,
            one_sided,
            disjoint,
        }),
        _ => Box::new(BoundaryCollider { base }),
    }
}

pub fn place(dice: &mut Dice, position: Vec2) -> Transform {
    let (x, y) = (magnitude(dice, 0.1, 4.0), magnitude(dice, 0.1, 4.0));
    let scale = pick(dice, &[Vec2::ONE, Vec2::ONE, at(x, x), at(x, y)]);
    let mirror = pick(
        dice,
        &[
            Vec2::ONE,
            Vec2::ONE,
            at(-1.0, 1.0),
            at(1.0, -1.0),
            -Vec2::ONE,
        ],
    );
    Transform {
        position,
        rotation: angle(dice),
        scale: scale * mirror,
    }
}
