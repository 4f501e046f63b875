//! Bullets and crowds: entities that move, hit and make room without a rigid body.

mod grid;
mod hits;
mod separation;

use glam::Vec2;

use crate::cast::SlotIndex;
use crate::entity::Slot;
use crate::{Component, ComponentRef, TypeKey, World};

component! {
    /// Moves an entity in a straight line, far more cheaply than a rigid body: for bullets and crowds.
    ///
    /// Nothing stops or deflects it. With a [member hit_radius] it reports each collider and each
    /// other mover that it runs into, once per overlap, however fast it flies.
    #[class("KitMotion2D", on_change(World::motion_changed))]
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
        /// The layers that it hits. Two things hit when either one's mask holds the other's layer.
        #[field(layers())]
        collision_mask: u32 = 1,
        /// Movers that share a layer are eased apart while these circles overlap. At 0 it neither
        /// pushes nor is pushed.
        #[field(range(0.0, 1e6), unit("px"))]
        separation_radius: f32 = 0.0,
    }
}

#[derive(Default)]
pub(crate) struct Crowd {
    /// The pairs that overlapped during the last step. A snapshot keeps them.
    pub overlaps: Vec<(ComponentRef, ComponentRef)>,
    /// Every mover, for casts. It is only filled when one asks, and a step empties it.
    pub index: SlotIndex,
    pub is_indexed: bool,
    /// The hit circles of the running step.
    sweeps: Vec<hits::Sweep>,
}

impl Crowd {
    #[inline]
    pub fn moved(&mut self, slot: u32) {
        if self.is_indexed {
            self.index.touch(slot);
        }
    }
}

impl World {
    fn motion_changed(&mut self, component: ComponentRef) {
        self.crowd.moved(component.entity.slot);
    }

    pub(crate) fn motion_of(&self, slot: u32) -> ComponentRef {
        let parts = &self.table.at(slot).parts;
        let part = parts
            .iter()
            .find(|part| part.class() == Some(Motion::class()));
        ComponentRef {
            entity: self.table.entity(slot),
            serial: part.expect("it is a mover").serial,
        }
    }

    // On its own, its loop keeps its variables in registers.
    #[inline(never)]
    pub(crate) fn move_crowd(&mut self, delta: f32, listening: bool) {
        self.crowd.sweeps.clear();
        if self.count(TypeKey::of::<Motion>()) == 0 {
            return;
        }
        if listening {
            self.start_sweeps();
        }
        let (mut expired, mut with_bodies, mut any_separation) = (Vec::new(), Vec::new(), false);
        let (placements, tick) = (&mut self.table.placements[..], self.frame.tick);
        // hecs goes through a column faster in `for_each` than in a `for` loop.
        let movers = self.ecs.query_mut::<(&mut Motion, &Slot)>().into_iter();
        movers.for_each(|(motion, Slot(slot))| {
            let placement = &mut placements[*slot as usize];
            let transform = placement.during(tick);
            transform.carry_to(transform.position + motion.velocity * delta);
            transform.turn_by(motion.angular_velocity * delta);
            any_separation |= motion.separation_radius > 0.0;
            if placement.has_body {
                with_bodies.push(*slot);
            }
            // The allowance absorbs rounding, so that a lifetime of n steps lasts n steps.
            if motion.lifetime > delta * 1.01 {
                motion.lifetime -= delta;
            } else if motion.lifetime > 0.0 {
                motion.lifetime = f32::MIN_POSITIVE;
                expired.push(*slot);
            }
        });
        if any_separation {
            self.separate(delta);
        }
        self.crowd.is_indexed = false;
        self.frame.mark_changed();

        // hecs's order differs between a run and its replay.
        for slots in [&mut expired, &mut with_bodies] {
            slots.sort_unstable_by_key(|slot| self.table.at(*slot).sequence);
        }
        self.doomed.extend(
            expired
                .into_iter()
                .map(|slot| self.table.entity(slot).transform()),
        );
        with_bodies
            .into_iter()
            .for_each(|slot| self.move_body(slot, false));
    }
}
