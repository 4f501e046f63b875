//! Carries characters along with what they stand on.
//!
//! A character remembers where its floor was, and follows the difference. So it does not matter
//! what moved the floor, nor whether that came before or after the character's own move.

use glam::Vec2;
use rapier2d::math::{Pose, Rotation};

use super::surroundings::surroundings;
use super::walk::{finish_move, slide};
use super::{Character, PlatformOnLeave};
use crate::places::Places;
use crate::{Entity, Store, Transform, TypeKey};

/// Runs after physics, so that a rider is never drawn a step behind its platform.
pub(crate) fn carry_all(places: &mut Places) {
    let characters: Vec<_> = places.store.entities(TypeKey::of::<Character>()).collect();
    for entity in characters {
        let Ok(mut character) = places.store.get::<Character>(entity) else {
            continue;
        };
        let shift = keep_up_with_floor(places, entity, &mut character);
        character.platform_velocity =
            std::mem::take(&mut character.carried) / places.physics.delta();
        // At the edge of the world it stays behind.
        if finish_move(places, entity, character, shift).is_ok() && shift != Vec2::ZERO {
            places.physics.snap_body(places.store, entity.slot);
        }
    }
}

/// Parts an entity that has jumped from its floor and from its riders.
pub(crate) fn drop_riders(store: &mut Store, entity: Entity) {
    if !store.placements[entity.slot()].has_body {
        return;
    }
    for (slot, character) in store.columns.view_mut::<Character>().iter_mut() {
        if slot == entity.slot || character.floor == Some(entity) {
            (character.floor, character.floor_normal) = (None, Vec2::ZERO);
            (character.carried, character.platform_velocity) = (Vec2::ZERO, Vec2::ZERO);
        }
    }
}

/// How far the character gets in following its floor.
pub(super) fn keep_up_with_floor(
    places: &mut Places,
    entity: Entity,
    character: &mut Character,
) -> Vec2 {
    let Some((floor, Ok(now))) = character
        .floor
        .map(|it| (it, places.store.get::<Transform>(it)))
    else {
        return Vec2::ZERO;
    };
    let mut motion = now.position - character.floor_position;
    if now.rotation != character.floor_rotation {
        let arm = feet(places, entity, character.floor_normal) - character.floor_position;
        motion += Rotation::new(now.rotation - character.floor_rotation) * arm - arm;
    }
    if motion == Vec2::ZERO {
        return Vec2::ZERO;
    }
    let mut near = surroundings(places, entity, character, Vec2::ZERO, motion.length());
    near.ignore(floor);
    near.push(motion);
    character.carried += motion;
    near.shift
}

/// About where the entity touches a floor with this normal.
fn feet(places: &Places, entity: Entity, normal: Vec2) -> Vec2 {
    let position = places.store.placements[entity.slot()].transform.position;
    let towards_floor = Pose::from_parts(
        position,
        Rotation::from_cos_sin_unchecked(-normal.x, -normal.y),
    );
    let mut depth = 0.0f32;
    for collider in places.physics.state.targets_of(places.store, entity.slot) {
        if !collider.is_sensor {
            let pose = towards_floor.inv_mul(&collider.pose);
            depth = depth.max(collider.shape.compute_aabb(&pose).maxs.x);
        }
    }
    position - normal * depth
}

impl Character {
    pub(super) fn leave_platform(&mut self) {
        self.velocity += match self.platform_on_leave {
            PlatformOnLeave::AddVelocity => self.platform_velocity,
            PlatformOnLeave::AddUpwardVelocity => slide(self.platform_velocity, self.up()),
            PlatformOnLeave::DoNothing => Vec2::ZERO,
        };
    }
}
