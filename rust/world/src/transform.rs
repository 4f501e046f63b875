//! Where entities are, and where they were a tick ago.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use rapier2d::math::Pose;

use crate::declare::{MAX_MAGNITUDE, Rules};
use crate::{AnyComponent, ComponentRef, Entity, Error, Result, World};

component! {
    /// The position, rotation and scale of an entity. Every entity has one.
    ///
    /// They are relative to the [KitWorld2D] node.
    #[class("KitTransform2D")]
    pub struct Transform {
        /// Where the entity is. A kinematic body slides there during the next step and pushes what
        /// is in its way; see [method teleport].
        #[field(unit("px"))]
        position: Vec2 = Vec2::ZERO,
        /// How far it is turned clockwise, in radians.
        #[field(angle())]
        rotation: f32 = 0.0,
        /// The size of its colliders and its sprite. A negative axis mirrors them.
        #[field(range(-1e4, 1e4), away_from_zero(1e-5))]
        scale: Vec2 = Vec2::ONE,
    }

    impl {
        /// Jumps to a position. The entity is not drawn on the way there, and a kinematic body does
        /// not drag its riders along.
        fn teleport(position: Vec2) = teleport;
    }
}

impl Copy for Transform {}

impl Transform {
    pub(crate) fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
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

    pub(crate) fn moved_by(mut self, offset: Vec2) -> Result<Self> {
        self.position += offset;
        self.check().map(|()| self)
    }
}

#[inline]
fn wrapped(angle: f32) -> f32 {
    match angle.abs() > PI {
        true => (angle + PI).rem_euclid(TAU) - PI,
        false => angle,
    }
}

fn teleport(world: &mut World, this: ComponentRef, position: Vec2) -> Result<()> {
    world.teleport(this.entity, position)
}

/// An entity's transform, with what drawing needs to blend it between ticks.
#[derive(Default)]
pub(crate) struct Placement {
    pub transform: Transform,
    /// The transform at the start of `tick`, the last tick in which it changed.
    previous: Transform,
    tick: u32,
    /// It appeared or teleported in `tick`, so there is nothing to blend from.
    jumped: bool,
    pub has_body: bool,
    pub is_mover: bool,
}

impl Placement {
    pub fn new(transform: Transform, tick: u32) -> Self {
        Self {
            transform,
            tick,
            jumped: true,
            ..Self::default()
        }
    }

    /// The transform, for a change during `tick`.
    #[inline]
    pub fn during(&mut self, tick: u32) -> &mut Transform {
        if self.tick != tick {
            (self.previous, self.tick, self.jumped) = (self.transform, tick, false);
        }
        &mut self.transform
    }

    /// The transform at `fraction` of the way through `tick`.
    #[inline(always)]
    pub fn blended(&self, tick: u32, fraction: f32) -> Transform {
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

/// Tells the host when the picture is out of date.
#[derive(Default)]
pub(crate) struct Frame {
    pub tick: u32,
    changed_in_tick: bool,
    undrawn: bool,
}

impl Frame {
    #[inline]
    pub fn mark_changed(&mut self) {
        self.changed_in_tick = true;
        self.undrawn = true;
    }
}

impl World {
    /// The entity's transform.
    #[inline]
    pub fn transform(&self, entity: Entity) -> Result<Transform> {
        self.blended_transform(entity, 1.0)
    }

    /// Where the entity is drawn at `fraction` of the way through the tick.
    #[inline]
    pub fn blended_transform(&self, entity: Entity, fraction: f32) -> Result<Transform> {
        match self.contains(entity) {
            true => Ok(self.table.placements[entity.slot()].blended(self.frame.tick, fraction)),
            false => Err(Error::DeadEntity),
        }
    }

    /// Moves, turns and scales the entity.
    #[inline]
    pub fn set_transform(&mut self, entity: Entity, transform: Transform) -> Result<()> {
        if !self.contains(entity) {
            return Err(Error::DeadEntity);
        }
        transform.check()?;
        self.place(entity.slot, transform);
        Ok(())
    }

    /// Moves the entity.
    #[inline(always)]
    pub fn set_position(&mut self, entity: Entity, position: Vec2) -> Result<()> {
        if !self.contains(entity) {
            return Err(Error::DeadEntity);
        }
        Rules::NONE.check("position", &position)?;
        let placement = &mut self.table.placements[entity.slot()];
        placement.during(self.frame.tick).position = position;
        self.frame.mark_changed();
        if placement.is_mover {
            self.crowd.moved(entity.slot);
        }
        if placement.has_body {
            self.shift_body(entity.slot, position);
        }
        Ok(())
    }

    /// Moves the entity with no blending, and without a kinematic body sliding there.
    pub fn teleport(&mut self, entity: Entity, position: Vec2) -> Result<()> {
        self.set_position(entity, position)?;
        self.table.placements[entity.slot()].jumped = true;
        self.snap_body(entity.slot);
        self.drop_riders(entity);
        Ok(())
    }

    /// Starts a new span for blending. A host calls it on each physics tick, before any script.
    pub fn begin_tick(&mut self) {
        self.frame.tick = self.frame.tick.wrapping_add(1);
        // The last picture of the old tick may have stopped short of its end.
        self.frame.undrawn |= std::mem::take(&mut self.frame.changed_in_tick);
    }

    /// Whether anything looks different than when this was last asked.
    pub fn take_redraw(&mut self, blending: bool) -> bool {
        std::mem::take(&mut self.frame.undrawn) || (blending && self.frame.changed_in_tick)
    }

    #[inline(always)]
    pub(crate) fn place(&mut self, slot: u32, transform: Transform) {
        let placement = &mut self.table.placements[slot as usize];
        let old = std::mem::replace(placement.during(self.frame.tick), transform);
        self.frame.mark_changed();
        if placement.is_mover {
            self.crowd.moved(slot);
        }
        if placement.has_body {
            match old.rotation == transform.rotation && old.scale == transform.scale {
                true => self.shift_body(slot, transform.position),
                false => self.move_body(slot, old.scale != transform.scale),
            }
        }
    }
}
