//! Bullets and crowds: entities that move, hit and make room without a rigid body.

mod advance;
mod flight;
mod hits;
mod search;
mod separation;
mod shoves;
mod ways;

use glam::Vec2;

pub(crate) use advance::face;
pub(crate) use search::with_hit_circle;
pub(crate) use shoves::shove_all;

use crate::collision::Layers;
use crate::{Component, ComponentRef, Store};

enumeration! {
    /// What a mover does where it runs into something solid.
    pub enum SolidResponse {
        /// It slides along it, and loses the part of its velocity that points into it.
        Slide = "SLIDE",
        /// It bounces off, and loses no speed.
        Bounce = "BOUNCE",
        /// It stops there, and is despawned once the step's collision events are over.
        Despawn = "DESPAWN",
    }
}

enumeration! {
    /// How a mover shows where it goes. Its picture is taken to face right.
    pub enum Facing {
        /// It does not.
        None = "FACING_NONE",
        /// It turns toward its velocity, as an arrow does.
        Turn = "FACING_TURN",
        /// Its [member KitTransform2D.scale] is mirrored while it goes left, and it stays upright.
        Flip = "FACING_FLIP",
    }
}

component! {
    /// Moves an entity far more cheaply than a rigid body does: for bullets and crowds.
    ///
    /// With a [member hit_radius] it reports each collider and each other mover that it runs into,
    /// once per overlap, however fast it flies. Only the colliders in its [member solid_mask] stop it.
    #[class("KitMotion2D")]
    pub struct Motion {
        /// Its velocity.
        #[field(unit("px/s"))]
        velocity: Vec2 = Vec2::ZERO,
        /// How fast it turns clockwise.
        #[field(unit("rad/s"))]
        angular_velocity: f32 = 0.0,
        /// How fast its velocity changes, along the world's axes. The world's gravity does not pull it.
        #[field(unit("px/s²"))]
        acceleration: Vec2 = Vec2::ZERO,
        /// How quickly it slows down by itself: after a second, `exp(-damping)` of its speed is left.
        #[field(at_least(0.0))]
        damping: f32 = 0.0,
        /// Turns or mirrors the entity toward where it goes.
        face_velocity: Facing = Facing::None,
        /// The time that is left until the entity is despawned. At 0 it lives on.
        #[field(at_least(0.0), unit("s"))]
        lifetime: f32 = 0.0,
        /// The entity fades out during this much of the end of its [member lifetime]. If it has none,
        /// it starts to fade now, and is despawned when that is over.
        #[field(at_least(0.0), unit("s"))]
        fade_time: f32 = 0.0,
        /// The radius of the circle with which it hits, is hit and meets what is solid. At 0 it hits
        /// nothing, and is stopped as a point. The larger axis of the entity's scale multiplies it.
        #[field(group("Collision"), range(0.0, 1e6), unit("px"))]
        hit_radius: f32 = 0.0,
        /// The layers that it is in.
        #[field(layers())]
        collision_layer: u32 = 1,
        /// The layers that it hits. It is also hit by the movers and sensors whose mask holds its layer.
        #[field(layers())]
        collision_mask: u32 = 1,
        /// How many more things in its [member collision_mask] it may hit. Each hit counts it down, and
        /// the last one despawns the entity. At 0 there is no limit.
        max_hits: u16 = 0,
        /// The layers whose colliders stop it. Sensors and other movers never do.
        #[field(layers())]
        solid_mask: u32 = 0,
        /// What it does at a collider in its [member solid_mask].
        on_solid: SolidResponse = SolidResponse::Slide,
        /// Movers that share a layer are eased apart while these circles overlap. At 0 it neither
        /// pushes nor is pushed. The larger axis of the entity's scale multiplies it.
        #[field(range(0.0, 1e6), unit("px"))]
        separation_radius: f32 = 0.0,
    }
}

impl Motion {
    /// How much of the entity its `fade_time` still shows, from 1 down to 0.
    #[inline]
    pub fn opacity(&self) -> f32 {
        match self.lifetime > 0.0 && self.lifetime < self.fade_time {
            true => self.lifetime / self.fade_time,
            false => 1.0,
        }
    }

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

/// What the movers have between them, so that a step skips the work that none needs. It may hold more.
#[derive(Clone, Copy, Default)]
struct Needs {
    layers: u32,
    solid_mask: u32,
    counts_hits: bool,
    separates: bool,
}

impl Needs {
    #[inline(always)]
    fn add(&mut self, motion: &Motion) {
        self.layers |= motion.collision_layer;
        self.solid_mask |= motion.solid_mask;
        self.counts_hits |= motion.max_hits > 0;
        self.separates |= motion.separation_radius > 0.0;
    }
}

#[derive(Default)]
pub(crate) struct Movers {
    /// The pairs that overlapped during the last step. A snapshot keeps them.
    pub overlaps: Vec<(ComponentRef, ComponentRef)>,
    needs: Needs,
    indexes: search::Indexes,
    ways: ways::Ways,
}

impl Movers {
    /// The layers that stop any of them.
    pub fn solid_mask(&self) -> u32 {
        self.needs.solid_mask
    }

    /// Follows a write to the [`Motion`] of an entity, or its arrival.
    pub fn changed(&mut self, store: &Store, slot: u32) {
        if let Some(motion) = store.columns.view::<Motion>().get(slot) {
            self.needs.add(motion);
            self.indexes.touch(slot, motion);
        }
    }

    pub fn restore(&mut self, store: &Store, overlaps: &[(ComponentRef, ComponentRef)]) {
        overlaps.clone_into(&mut self.overlaps);
        self.indexes.clear();
        self.needs = Needs::default();
        (store.columns.view::<Motion>().iter()).for_each(|(_, it)| self.needs.add(it));
    }
}
