//! Carries characters along with what they stand on.
//!
//! A character remembers where its floor was, and follows the difference. So it does not matter
//! what moved the floor, nor whether that came before or after the character's own move.

use glam::Vec2;
use rapier2d::math::{Pose, Rotation};

use super::slide::slide;
use super::surroundings::{Kind, Surroundings};
use super::walk::finish_move;
use super::{Character, PlatformOnLeave};
use crate::places::Places;
use crate::{Entity, Store, Transform, TypeKey};

/// Characters may stand on each other in a circle, so a stack is followed only this far down.
const TALLEST_STACK: usize = 64;

/// A character during a step's physics.
pub(crate) struct Rider {
    entity: Entity,
    /// Where it is, and where it was put for the step, if its floor moves.
    lead: Option<(Vec2, Vec2)>,
}

/// Sends each character's body along with its floor for the coming physics step, so that it carries
/// the bodies on its head. Gives the characters, each after the one that it stands on.
pub(crate) fn lead_all(places: &mut Places) -> Vec<Rider> {
    let mut entities: Vec<_> = places.store.entities(TypeKey::of::<Character>()).collect();
    entities.sort_by_cached_key(|it| carriers(places.store, *it).count());
    let mut lead = |entity: Entity| {
        let character = places.store.columns.view::<Character>().get(entity.slot)?;
        let (floor, mut motion) = floor_motion(places, entity, character)?;
        if places.store.placements[floor.slot()].has_body {
            let body = places.physics.state.body(floor.slot);
            let velocity = match body.angvel() {
                0.0 => body.linvel(),
                _ => body.velocity_at_point(feet(places, entity, character)),
            };
            motion += velocity * places.physics.delta();
        }
        let from = places.store.placements[entity.slot()].transform;
        let to = from.moved_by(motion).ok()?.position;
        (to != from.position).then(|| {
            places.set_position(entity.slot, to);
            (from.position, to)
        })
    };
    (entities.into_iter().map(|entity| Rider {
        entity,
        lead: lead(entity),
    }))
    .collect()
}

/// Runs after physics, so that a rider is never drawn a step behind its platform.
pub(crate) fn carry_all(places: &mut Places, riders: &[Rider]) {
    for Rider { entity, lead } in riders {
        if let Some((from, to)) = lead {
            let now = places.store.placements[entity.slot()].transform.position;
            places.set_position(entity.slot, *from + (now - *to));
        }
    }
    let have_ledges_moved = places.physics.state.ledges.measure(places.store);
    for &Rider { entity, lead } in riders {
        let Ok(mut character) = places.store.get::<Character>(entity) else {
            continue;
        };
        // The ledges are measured over this step alone, and so must be what has carried it.
        character.platform_velocity = Vec2::ZERO;
        let mut shift = keep_up_with_floor(places, entity, &mut character);
        if have_ledges_moved {
            let mut near = Surroundings::new(places, entity, &character, shift, 0.0);
            let ledge = near
                .catch_up_with_ledges()
                .filter(|it| character.is_floor(it.normal));
            if ledge.is_some() && !character.is_rising() {
                character.stand_on(places, ledge);
            }
            shift = near.shift;
        }
        character.platform_velocity =
            std::mem::take(&mut character.carried) / places.physics.delta();
        // At the edge of the world it stays behind.
        let has_moved =
            finish_move(places, entity, character, shift).is_ok() && shift != Vec2::ZERO;
        if has_moved || lead.is_some() {
            places.physics.snap_body(places.store, entity.slot);
        }
    }
    if have_ledges_moved {
        places.physics.state.ledges.settle(places.store);
    }
}

/// Parts an entity that has jumped from its floor and from its riders.
pub(crate) fn drop_riders(store: &mut Store, entity: Entity) {
    if !store.placements[entity.slot()].has_body {
        return;
    }
    for (slot, character) in store.columns.view_mut::<Character>().iter_mut() {
        if slot == entity.slot || character.floor == Some(entity) {
            character.floor = None;
            [character.floor_normal, character.floor_velocity] = [Vec2::ZERO; 2];
            [character.carried, character.platform_velocity] = [Vec2::ZERO; 2];
        }
    }
}

/// Has a character, if the entity in a slot is one, take its floor as it is now, without following it there.
pub(crate) fn keep_footing(store: &mut Store, slot: u32) {
    if let Some(character) = store.columns.view_mut::<Character>().into_mut(slot)
        && let Some(floor) = character.floor.filter(|it| store.entities.contains(*it))
    {
        let now = store.placements[floor.slot()].transform;
        (character.floor_position, character.floor_rotation) = (now.position, now.rotation);
    }
}

/// Hears that the entity in a slot has moved with its parent. A floor of the same family has made
/// that move too, and must not carry a character a second time.
pub(crate) fn follow_parent(store: &mut Store, slot: u32) {
    let floor = (store.columns.view::<Character>().get(slot)).and_then(|it| it.floor);
    let root = |slot| store.hierarchy.ancestors(slot).last().unwrap_or(slot);
    if floor.is_some_and(|it| root(it.slot) == root(slot)) {
        keep_footing(store, slot);
    }
}

/// What a character stands on, what that stands on, and so on.
fn carriers(store: &Store, entity: Entity) -> impl Iterator<Item = Entity> {
    let characters = store.columns.view::<Character>();
    let floor = move |it: &Entity| {
        characters
            .get(it.slot)?
            .floor
            .filter(|it| store.contains(*it))
    };
    std::iter::successors(Some(entity), floor)
        .skip(1)
        .take(TALLEST_STACK)
}

/// How far another character has yet to follow its floor, as `viewer` must reckon. Seen at its old
/// place, it would be in the way of a neighbour that has followed the same floor already.
pub(super) fn pending_shift(store: &Store, entity: Entity, viewer: Entity) -> Vec2 {
    let stack = std::iter::once(entity).chain(carriers(store, entity));
    let lag = |it: Entity| {
        let character = store.columns.view::<Character>().get(it.slot)?;
        Some(store.get::<Transform>(character.floor?).ok()?.position - character.floor_position)
    };
    let unshared = stack.take_while(|it| !carriers(store, viewer).any(|own| own == *it));
    unshared.filter_map(lag).sum()
}

/// The character's floor, and how far that has moved under it since it last kept up.
fn floor_motion(places: &Places, entity: Entity, character: &Character) -> Option<(Entity, Vec2)> {
    let floor = (character.floor).filter(|it| places.store.is_active(it.slot))?;
    let now = places.store.get::<Transform>(floor).ok()?;
    let mut motion = now.position - character.floor_position;
    if now.rotation != character.floor_rotation {
        let arm = feet(places, entity, character) - character.floor_position;
        motion += Rotation::new(now.rotation - character.floor_rotation) * arm - arm;
    }
    Some((floor, motion))
}

/// How far the character gets in following its floor.
pub(super) fn keep_up_with_floor(
    places: &mut Places,
    entity: Entity,
    character: &mut Character,
) -> Vec2 {
    let moved = floor_motion(places, entity, character).filter(|it| it.1 != Vec2::ZERO);
    let Some((floor, motion)) = moved else {
        return Vec2::ZERO;
    };
    let mut near = Surroundings::new(places, entity, character, Vec2::ZERO, motion.length());
    let (store, physics) = (&*places.store, &*places.physics);
    let base = carriers(store, entity).last();
    // What rests on it or rides beside it is about to move too, and is not in the way.
    near.retain(|obstacle, gap| {
        let other = obstacle.collider.entity;
        let is_above = gap.normal.dot(character.up()) < -0.1;
        let rides_along = || match obstacle.kind {
            Kind::Firm => false,
            Kind::Character => is_above || carriers(store, other).last() == base,
            Kind::Dynamic => {
                let travel = physics.state.body(other.slot).linvel() * physics.delta();
                is_above || travel.dot(motion) > motion.length_squared() / 2.0
            }
        };
        other != floor && !rides_along()
    });
    near.push(motion);
    character.carried += motion;
    near.shift
}

/// About where the entity touches its floor.
fn feet(places: &Places, entity: Entity, character: &Character) -> Vec2 {
    let normal = character.floor_normal;
    let position = places.store.placements[entity.slot()].transform.position;
    if !character.is_on_floor() {
        return position;
    }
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
    pub(super) fn leave_platform(&mut self, has_dropped: bool) {
        let upward = slide(self.platform_velocity, self.up());
        // A sinking platform would overtake what has dropped through it without its speed.
        self.velocity += match (self.platform_on_leave, has_dropped) {
            (PlatformOnLeave::AddVelocity, _) | (PlatformOnLeave::AddUpwardVelocity, true) => {
                self.platform_velocity
            }
            (PlatformOnLeave::AddUpwardVelocity, false) => upward,
            (PlatformOnLeave::DoNothing, true) => self.platform_velocity - upward,
            (PlatformOnLeave::DoNothing, false) => Vec2::ZERO,
        };
    }
}
