//! Where entities are, and where they were a tick ago.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use rapier2d::math::Pose;

use crate::declare::MAX_MAGNITUDE;
use crate::{AnyComponent, ComponentRef, Result, World};

pub(crate) const MAX_SCALE: f32 = 1e4;

/// What stands in for a scale of zero where that would leave no shape or has no inverse, as in Godot.
const LEAST_SCALE: f32 = 1e-5;

const LOCAL_FIELDS: &[(&str, &str)] = &[
    (
        "local_position",
        "Where the entity is relative to its [member KitEntity.parent]. Without one, it is [member position].",
    ),
    (
        "local_rotation",
        "How far it is turned relative to its parent. Without one, it is [member rotation].",
    ),
    (
        "local_scale",
        "Its scale relative to its parent. Without one, it is [member scale].",
    ),
];

component! {
    /// The position, rotation and scale of an entity. Every entity has one.
    ///
    /// They are relative to the [KitWorld2D] node, also for an entity with a [member KitEntity.parent].
    /// [member local_position], [member local_rotation] and [member local_scale] are relative to that
    /// parent.
    #[class("KitTransform2D", relative_fields(LOCAL_FIELDS))]
    pub struct Transform {
        /// Where the entity is. A kinematic body slides there during the next step and pushes what
        /// is in its way; see [method teleport].
        #[field(unit("px"))]
        position: Vec2 = Vec2::ZERO,
        /// How far it is turned clockwise, in radians.
        #[field(angle())]
        rotation: f32 = 0.0,
        /// The size of its colliders and its sprite. A negative axis mirrors them. At zero they are too
        /// small to see or hit.
        #[field(range(-MAX_SCALE, MAX_SCALE))]
        scale: Vec2 = Vec2::ONE,
    }

    impl {
        /// Jumps to a position, with its children. The entity is not drawn on the way there, and a
        /// kinematic body does not drag its riders along.
        fn teleport(position: Vec2) = teleport;
    }
}

impl Copy for Transform {}

impl Transform {
    /// The index of its `position`.
    pub(crate) const POSITION: usize = 0;

    pub(crate) fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    /// The radius of a circle on the entity, which stays a circle at any scale.
    #[inline(always)]
    pub(crate) fn scaled(&self, radius: f32) -> f32 {
        let Vec2 { x, y } = self.scale.abs();
        radius * if x > y { x } else { y }
    }

    /// Puts it where the simulation carried it, or as near as a write could, so that the next write
    /// is not refused for it.
    #[inline]
    pub(crate) fn carry_to(&mut self, position: Vec2) {
        self.position = position.clamp(Vec2::splat(-MAX_MAGNITUDE), Vec2::splat(MAX_MAGNITUDE));
    }

    /// Like a body's, an angle that turns stays within half a turn of 0, where it is precise.
    #[inline]
    pub(crate) fn turn_by(&mut self, angle: f32) {
        if angle != 0.0 {
            self.rotation = wrapped(self.rotation + angle);
        }
    }

    /// The same transform `offset` further, unless that is out of range.
    pub fn moved_by(mut self, offset: Vec2) -> Result<Self> {
        self.position += offset;
        self.check().map(|()| self)
    }
}

/// A scale with no axis at zero.
#[inline]
pub(crate) fn nonzero(scale: Vec2) -> Vec2 {
    scale.abs().max(Vec2::splat(LEAST_SCALE)) * (scale + 0.0).signum()
}

/// The same direction, within half a turn of 0.
#[inline]
pub(crate) fn wrapped(angle: f32) -> f32 {
    match angle.abs() > PI {
        true => (angle + PI).rem_euclid(TAU) - PI,
        false => angle,
    }
}

fn teleport(world: &mut World, this: ComponentRef, position: Vec2) -> Result<()> {
    world.teleport(this.entity, position)
}

/// Whether an entity's moves concern others.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Relation {
    #[default]
    Alone,
    /// It has a parent or a child, or its moves are tracked.
    Related,
    /// It is related, and among the [`Frame`]'s `moves`.
    Noted,
}

/// An entity's transform, with what drawing needs to blend it between ticks.
#[derive(Default)]
pub struct Placement {
    pub(crate) transform: Transform,
    /// The transform at the start of `tick`, the last tick in which it changed.
    previous: Transform,
    tick: u32,
    /// It appeared or teleported in `tick`, so there is nothing to blend from.
    pub(crate) jumped: bool,
    /// Physics knows it: it has a body, or its colliders are on that of an ancestor.
    pub(crate) has_body: bool,
    pub(crate) relation: Relation,
    /// An index by place has its position, and must hear of its next move.
    pub(crate) reports_move: bool,
}

// Most passes of a step wait for this memory.
const _: () = assert!(size_of::<Placement>() <= 48);

impl ferrokit_ecs::Placement for Placement {
    type Transform = Transform;

    #[inline]
    fn transform(&self) -> &Transform {
        &self.transform
    }
}

impl Placement {
    #[inline]
    pub(crate) fn new(transform: Transform, tick: u32) -> Self {
        Self {
            transform,
            tick,
            jumped: true,
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn is_related(&self) -> bool {
        self.relation != Relation::Alone
    }

    /// The transform, for a change during `tick`.
    #[inline]
    fn during(&mut self, tick: u32) -> &mut Transform {
        if self.tick != tick {
            (self.previous, self.tick, self.jumped) = (self.transform, tick, false);
        }
        &mut self.transform
    }

    /// Whether it is drawn where it is for all of `tick`, though it has changed in that.
    #[inline]
    pub(crate) fn has_jumped(&self, tick: u32) -> bool {
        self.jumped && self.tick == tick
    }

    /// Has it drawn as if it had begun `tick` at `start`, or without one where it is.
    pub(crate) fn blend_from(&mut self, tick: u32, start: Option<Transform>) {
        (self.previous, self.tick) = (start.unwrap_or(self.transform), tick);
        self.jumped = start.is_none();
    }

    /// The transform at `fraction` of the way through `tick`.
    #[inline(always)]
    pub(crate) fn blended(&self, tick: u32, fraction: f32) -> Transform {
        if fraction >= 1.0 || self.tick != tick || self.jumped {
            return self.transform;
        }
        let (from, to) = (&self.previous, &self.transform);
        let turn = wrapped(to.rotation - from.rotation);
        // A mirroring shows at once, rather than as a squeeze through zero.
        let mirrored = (from.scale * to.scale).min_element() < 0.0;
        Transform {
            position: from.position.lerp(to.position, fraction),
            rotation: from.rotation + turn * fraction,
            scale: if mirrored {
                to.scale
            } else {
                from.scale.lerp(to.scale, fraction)
            },
        }
    }
}

/// Keeps track of what changes: for the host, whose picture is then out of date, and for the hierarchy.
#[derive(Default)]
pub(crate) struct Frame {
    pub tick: u32,
    pub tracking: crate::tracking::Tracking,
    changed_in_tick: bool,
    undrawn: bool,
    /// The parents and children that a stage of the step has moved, each with where it was before.
    pub moves: Vec<(u32, Transform)>,
    /// The slots whose placements have reported a move.
    reported: Vec<u32>,
}

impl Frame {
    /// The transform of the entity in a slot, for a pass of the step to change.
    /// [`follow_moves`](crate::hierarchy::follow_moves) must run before anything else moves it.
    #[inline(always)]
    pub fn moving<'a>(&mut self, slot: u32, placement: &'a mut Placement) -> &'a mut Transform {
        if placement.relation == Relation::Related {
            placement.relation = Relation::Noted;
            self.moves.push((slot, placement.transform));
        }
        self.placing(slot, placement)
    }

    /// Like [`moving`](Self::moving), for a caller that has the entity's children follow. Every
    /// change of a transform goes through here.
    #[inline(always)]
    pub fn placing<'a>(&mut self, slot: u32, placement: &'a mut Placement) -> &'a mut Transform {
        if placement.reports_move {
            placement.reports_move = false;
            self.reported.push(slot);
        }
        placement.during(self.tick)
    }

    /// The slots that have moved since they were asked to [report](Placement::reports_move) that.
    pub fn take_moved(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.reported)
    }

    #[inline]
    pub fn mark_changed(&mut self) {
        self.changed_in_tick = true;
        self.undrawn = true;
    }

    pub fn begin_tick(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        // The last picture of the old tick may have stopped short of its end.
        self.undrawn |= std::mem::take(&mut self.changed_in_tick);
    }

    pub fn take_redraw(&mut self, blending: bool) -> bool {
        std::mem::take(&mut self.undrawn) || (blending && self.changed_in_tick)
    }
}
