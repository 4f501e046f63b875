//! Outlines of what collides.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::BoundingVolume;
use rapier2d::parry::shape::{Ball, Shape, TypedShape};

use crate::collision::{Convex, Face};
use crate::{AnyComponent, BoundaryCollider, Collider, Color, Motion, TypeKey, World};

const STATIC: Color = Color([0.45, 0.85, 0.45, 0.9]);
const KINEMATIC: Color = Color([0.45, 0.6, 1.0, 0.9]);
const AWAKE: Color = Color([1.0, 0.6, 0.35, 0.9]);
const ASLEEP: Color = Color([0.6, 0.6, 0.65, 0.9]);
const SENSOR: Color = Color([0.3, 0.9, 0.9, 0.9]);
const HIT_CIRCLE: Color = Color([1.0, 0.35, 0.5, 0.9]);
const JOINT: Color = Color([1.0, 0.95, 0.4, 0.9]);

const ROUND_SEGMENTS: u32 = 16;

/// What stands for a boundary in the editor: a part of its line, and its normal.
const BOUNDARY_MARK: [[Vec2; 2]; 2] = [
    [Vec2::new(-100.0, 0.0), Vec2::new(100.0, 0.0)],
    [Vec2::ZERO, Vec2::new(0.0, -30.0)],
];

/// One line of a debug picture.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct DebugLine {
    pub from: Vec2,
    pub to: Vec2,
    pub color: Color,
}

impl DebugLine {
    /// The outline of a collider on an entity at the origin. Empty for any other component.
    pub fn outline(component: &dyn AnyComponent, color: Color) -> Vec<Self> {
        let mut lines = Vec::new();
        match crate::physics::build_shape(component, Vec2::ONE) {
            Ok((_, pose)) if component.cast::<BoundaryCollider>().is_some() => {
                for stroke in BOUNDARY_MARK {
                    path(&stroke.map(|it| pose * it), color, &mut lines);
                }
            }
            Ok((shape, pose)) => trace(&*shape, pose, color, &mut lines),
            Err(_) => {}
        }
        lines
    }

    /// Colliders, hit circles and joints, where sprites are drawn at `fraction` of the tick.
    pub fn all(world: &World, fraction: f32) -> Vec<Self> {
        let state = &world.physics.state;
        let pose = |slot: u32| {
            world.placements[slot as usize]
                .blended(world.frame.tick, fraction)
                .pose()
        };
        let mut lines = Vec::new();
        for slot in world.slots(TypeKey::of::<Collider>()) {
            let body = state.body(slot);
            for (_, handle) in state.colliders_of(world, slot) {
                let collider = &state.colliders[handle];
                let color = match () {
                    () if !collider.is_enabled() => continue,
                    () if collider.is_sensor() => SENSOR,
                    () if body.is_fixed() => STATIC,
                    () if body.is_kinematic() => KINEMATIC,
                    () if body.is_sleeping() => ASLEEP,
                    () => AWAKE,
                };
                let local = collider.position_wrt_parent().copied().unwrap_or_default();
                let place = pose(state.body_slot(slot)) * local;
                trace(collider.shape(), place, color, &mut lines);
            }
        }
        let motions = world.columns.view::<Motion>();
        for slot in world.slots(TypeKey::of::<Motion>()) {
            if let Some(motion) = motions.get(slot).filter(|it| it.hit_radius > 0.0) {
                let transform = &world.placements[slot as usize].transform;
                trace(
                    &Ball::new(transform.scaled(motion.hit_radius)),
                    pose(slot),
                    HIT_CIRCLE,
                    &mut lines,
                );
            }
        }
        for (_, joint) in state.joints.iter() {
            let [a, b] = [joint.body1(), joint.body2()].map(|body| *state.bodies[body].position());
            let anchors = [
                a * joint.data.local_anchor1(),
                b * joint.data.local_anchor2(),
            ];
            path(
                &[a.translation, anchors[0], anchors[1], b.translation],
                JOINT,
                &mut lines,
            );
        }
        lines
    }
}

fn trace(shape: &dyn Shape, pose: Pose, color: Color, lines: &mut Vec<DebugLine>) {
    let mut points = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_polyline(ROUND_SEGMENTS),
        TypedShape::Cuboid(cuboid) => cuboid.to_polyline(),
        TypedShape::Capsule(capsule) => capsule.to_polyline(ROUND_SEGMENTS),
        TypedShape::ConvexPolygon(polygon) => polygon.points().to_vec(),
        TypedShape::Polyline(chain) => {
            return chain
                .segments()
                .for_each(|it| path(&[pose * it.a, pose * it.b], color, lines));
        }
        TypedShape::Compound(compound) => {
            let count = compound.shapes().len() as u32;
            for piece in (0..count).filter_map(|it| Convex::piece(shape, Pose::IDENTITY, it)) {
                for ends in piece.sides().flat_map(|it| open_parts(shape, &piece, it)) {
                    path(&ends.map(|it| pose * it), color, lines);
                }
            }
            return;
        }
        _ => return,
    };
    points.extend(points.first().copied());
    if shape.as_ball().is_some() {
        // A spoke shows how a circle turns.
        points.push(Vec2::ZERO);
    }
    points.iter_mut().for_each(|point| *point = pose * *point);
    path(&points, color, lines);
}

/// The parts of a piece's side that no other piece of its shape covers.
fn open_parts(shape: &dyn Shape, piece: &Convex, side: Face) -> Vec<[Vec2; 2]> {
    let slack = piece.rounding();
    let [a, b] = side.ends.map(|it| it + side.normal * 2.0 * slack);
    let area = Convex::point(a).bounds().merged(&Convex::point(b).bounds());
    let mut covered = vec![(1.0, 1.0)];
    Convex::pieces(shape, Pose::IDENTITY, &area, &mut |other| {
        let inside = other.sides().fold((0.0f64, 1.0f64), |(from, to), limit| {
            let [start, end] = [a, b].map(|it| (it - limit.ends[0]).dot(limit.normal) - slack);
            match (start > 0.0, end > 0.0) {
                (true, true) => (1.0, 0.0),
                (true, false) => (from.max(start / (start - end)), to),
                (false, true) => (from, to.min(start / (start - end))),
                (false, false) => (from, to),
            }
        });
        covered.extend(Some(inside).filter(|it| it.0 < it.1 && other.index != piece.index));
    });
    covered.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut parts, mut reached) = (Vec::new(), 0.0);
    for (from, to) in covered {
        if (from - reached) * a.distance(b) > 4.0 * slack {
            parts.push([reached, from].map(|it| side.ends[0].lerp(side.ends[1], it).as_vec2()));
        }
        reached = to.max(reached);
    }
    parts
}

fn path(points: &[Vec2], color: Color, lines: &mut Vec<DebugLine>) {
    lines.extend(points.windows(2).map(|pair| DebugLine {
        from: pair[0],
        to: pair[1],
        color,
    }));
}
