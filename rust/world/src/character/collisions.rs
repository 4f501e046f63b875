//! What the characters' last moves met, and how they push it.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Character;
use crate::physics::{Push, body};
use crate::{ComponentRef, Entity, Result, Store, TypeKey, World};

/// One thing that a character's move ran into, like Godot's `KinematicCollision2D`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SlideCollision {
    /// The collider that was in the way.
    pub collider: ComponentRef,
    /// The character's collider that met it.
    pub own_collider: ComponentRef,
    /// Where they met.
    pub point: Vec2,
    /// The unit vector that points out of `collider` there.
    pub normal: Vec2,
    /// How far this part of the move got.
    pub travel: Vec2,
    /// What was left of it.
    pub remainder: Vec2,
    /// How fast the surface of `collider` was moving there.
    pub collider_velocity: Vec2,
}

impl SlideCollision {
    /// The angle between its normal and a direction, in radians from 0 to π.
    pub fn angle(&self, up: Vec2) -> f32 {
        super::angle_between(self.normal, up)
    }
}

pub(crate) type SlideCollisions = SmallVec<[SlideCollision; 1]>;

/// The collisions of each character's last move, by its component.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct LastMoves(FxHashMap<ComponentRef, SlideCollisions>);

impl LastMoves {
    pub fn of(&self, character: ComponentRef) -> &[SlideCollision] {
        self.0.get(&character).map_or(&[], |it| it)
    }

    pub fn set(&mut self, character: ComponentRef, collisions: SlideCollisions) {
        self.0.insert(character, collisions);
    }

    /// Drops those of the characters that are gone, once they are the greater part.
    pub fn drop_gone(&mut self, store: &Store) {
        if self.0.len() > 2 * store.count_with_disabled(TypeKey::of::<Character>()) {
            self.0.retain(|character, _| store.part(*character).is_ok());
        }
    }
}

/// Pushes the dynamic bodies that a character has run into with `velocity`, at most up to its speed.
pub(crate) fn push_bodies(
    world: &mut World,
    entity: Entity,
    velocity: Vec2,
    collisions: &[SlideCollision],
) -> Result<()> {
    let mut character: Character = world.get(entity)?;
    world.physics.weigh_changed(&world.store);
    for (index, collision) in collisions.iter().enumerate() {
        let state = &world.physics.state;
        let owner = |it: &SlideCollision| state.body_slot(it.collider.entity.slot);
        let (other, direction) = (world.entities.at(owner(collision)), -collision.normal);
        let body = state.body(other.slot);
        let is_first = !collisions[..index].iter().any(|it| owner(it) == other.slot);
        if !body.is_dynamic() || character.is_floor(collision.normal) || !is_first {
            continue;
        }
        let (wanted, speed) = (velocity.dot(direction), body.linvel().dot(direction));
        let gain = (character.push_force * world.delta() / body.mass())
            .min(wanted - speed)
            .max(0.0);
        body::push(
            world,
            other,
            Push::impulse(direction * gain * body.mass(), 0.0, true),
        )?;

        // It keeps as much of its velocity as the body now allows, or it would start anew on each step.
        let lost = (speed + gain).min(wanted) - character.velocity.dot(direction);
        let kept = direction * lost.max(0.0);
        character.velocity += if character.is_on_floor() {
            character.level(kept)
        } else {
            kept
        };
    }
    world.edit(entity, |it: &mut Character| {
        it.velocity = character.velocity
    })
}
