//! Bullets and crowds: entities that move, hit and make room without a rigid body.

mod grid;
mod hits;
mod separation;

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::Aabb;
use rapier2d::parry::shape::Ball;

use crate::collision::{Layers, SlotIndex, Target};
use crate::physics::Physics;
use crate::transform::Frame;
use crate::{Component, ComponentRef, Store, TypeKey};

component! {
    /// Moves an entity in a straight line, far more cheaply than a rigid body: for bullets and crowds.
    ///
    /// Nothing stops or deflects it. With a [member hit_radius] it reports each collider and each
    /// other mover that it runs into, once per overlap, however fast it flies.
    #[class("KitMotion2D")]
    pub struct Motion {
        /// Its velocity.
        #[field(unit("px/s"))]
        velocity: Vec2 = Vec2::ZERO,
        /// How fast it turns clockwise.
        #[field(unit("rad/s"))]
        angular_velocity: f32 = 0.0,
        /// The time that is left until the entity is despawned. At 0 it lives on.
        #[field(at_least(0.0), unit("s"))]
        lifetime: f32 = 0.0,
        /// The radius of the circle with which it hits and is hit, whatever the entity's scale. At 0
        /// it does neither.
        #[field(group("Collision"), range(0.0, 1e6), unit("px"))]
        hit_radius: f32 = 0.0,
        /// The layers that it is in.
        #[field(layers())]
        collision_layer: u32 = 1,
        /// The layers that it hits. It is also hit by the movers and sensors whose mask holds its layer.
        #[field(layers())]
        collision_mask: u32 = 1,
        /// Movers that share a layer are eased apart while these circles overlap. At 0 it neither
        /// pushes nor is pushed.
        #[field(range(0.0, 1e6), unit("px"))]
        separation_radius: f32 = 0.0,
    }
}

impl Motion {
    fn layers(&self) -> Layers {
        Layers {
            layer: self.collision_layer,
            mask: self.collision_mask,
        }
    }
}

/// The handle of the [`Motion`] of the mover in a slot.
fn motion_of(store: &Store, slot: u32) -> ComponentRef {
    (store.require(store.entities.at(slot), Motion::class())).expect("it is a mover")
}

#[derive(Default)]
pub(crate) struct Movers {
    /// The pairs that overlapped during the last step. A snapshot keeps them.
    pub overlaps: Vec<(ComponentRef, ComponentRef)>,
    /// Every mover, for casts. It is only filled when one asks, and a step empties it.
    index: SlotIndex,
    is_indexed: bool,
    /// The hit circles of the running step.
    sweeps: Vec<hits::Sweep>,
}

impl Movers {
    /// Whether it has to hear of each move.
    pub fn is_indexed(&self) -> bool {
        self.is_indexed
    }

    /// Follows a write to the place or the [`Motion`] of any entity.
    #[inline]
    pub fn moved(&mut self, store: &Store, slot: u32) {
        if self.is_indexed {
            self.touch(store, slot);
        }
    }

    #[inline(never)]
    fn touch(&mut self, store: &Store, slot: u32) {
        if store.columns.view::<Motion>().get(slot).is_some() {
            self.index.touch(slot);
        }
    }

    pub fn restore(&mut self, overlaps: &[(ComponentRef, ComponentRef)]) {
        overlaps.clone_into(&mut self.overlaps);
        self.is_indexed = false;
    }

    /// Moves them all by one step, and gives the transforms of those whose lifetime ran out.
    // On its own, its loop keeps its variables in registers.
    #[inline(never)]
    pub fn advance(
        &mut self,
        store: &mut Store,
        frame: &mut Frame,
        physics: &mut Physics,
        listening: bool,
    ) -> Vec<ComponentRef> {
        self.sweeps.clear();
        match listening {
            true => self.start_sweeps(store),
            false => self.overlaps.clear(),
        }
        if store.count(TypeKey::of::<Motion>()) == 0 {
            return Vec::new();
        }
        let (mut expired, mut with_bodies, mut any_separation) = (Vec::new(), Vec::new(), false);
        let (placements, delta) = (&mut store.placements[..], physics.delta());
        for (slot, motion) in store.columns.view_mut::<Motion>().iter_mut() {
            let placement = &mut placements[slot as usize];
            let transform = frame.moving(slot, placement);
            transform.carry_to(transform.position + motion.velocity * delta);
            transform.turn_by(motion.angular_velocity * delta);
            any_separation |= motion.separation_radius > 0.0;
            if placement.has_body {
                with_bodies.push(slot);
            }
            // The allowance absorbs rounding, so that a lifetime of n steps lasts n steps.
            if motion.lifetime > delta * 1.01 {
                motion.lifetime -= delta;
            } else if motion.lifetime > 0.0 {
                motion.lifetime = f32::MIN_POSITIVE;
                expired.push(slot);
            }
        }
        if any_separation {
            separation::separate(store, delta);
        }
        self.is_indexed = false;
        frame.mark_changed();

        // The order of a column differs between a run and its replay.
        for slots in [&mut expired, &mut with_bodies] {
            slots.sort_unstable_by_key(|slot| store.entities.rank(*slot));
        }
        for slot in with_bodies {
            physics.move_body(store, slot);
        }
        (expired
            .into_iter()
            .map(|slot| store.entities.at(slot).transform()))
        .collect()
    }

    /// Visits each hit circle whose bounds pass `near`, in no certain order. One without a radius
    /// is a point.
    pub fn search(
        &mut self,
        store: &Store,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(Target),
    ) {
        if !std::mem::replace(&mut self.is_indexed, true) {
            self.index.clear();
            (store.slots(TypeKey::of::<Motion>())).for_each(|slot| self.index.touch(slot));
        }
        let motions = store.columns.view::<Motion>();
        let centre = |slot: u32| store.placements[slot as usize].transform.position;
        let bounds = |slot| {
            Some(Aabb::from_half_extents(
                centre(slot),
                Vec2::splat(motions.get(slot)?.hit_radius),
            ))
        };
        self.index.prepare(bounds);
        self.index.search(&near, |slot| {
            if bounds(slot).is_some_and(|it| near(&it)) {
                with_hit_circle(store, slot, &mut visit);
            }
        });
    }
}

/// Visits the hit circle of the entity in a slot, if it is an active mover.
pub(crate) fn with_hit_circle(store: &Store, slot: u32, visit: impl FnOnce(Target)) {
    if let Some(motion) = store.columns.view::<Motion>().get(slot)
        && store.is_active(slot)
    {
        visit(Target {
            component: motion_of(store, slot),
            pose: Pose::from_translation(store.placements[slot as usize].transform.position),
            shape: &Ball::new(motion.hit_radius),
            layers: motion.layers(),
            is_sensor: false,
            is_one_way: false,
            is_trigger: true,
        });
    }
}
