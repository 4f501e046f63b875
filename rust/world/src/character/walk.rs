//! A character's moves, from its component to its new place.

use glam::Vec2;

use super::platform::keep_up_with_floor;
use super::surroundings::{Bump, Surroundings};
use super::{Character, MotionMode, SlideCollision, SlideCollisions};
use crate::declare::MAX_MAGNITUDE;
use crate::places::Places;
use crate::{Collider, Component, Entity, Error, Result, Transform};

/// In its own sizes: how far a character that is stuck in the ground looks for a way out.
const ESCAPE_REACH: f32 = 2.0;

/// Moves by the velocity for one step, sliding along what is in the way, and gives what it met.
pub fn move_and_slide(places: &mut Places, entity: Entity) -> Result<SlideCollisions> {
    let mut character: Character = places.store.get(entity)?;
    let delta = places.physics.delta();
    let start = keep_up_with_floor(places, entity, &mut character);
    let (motion, conveyed) = (character.velocity * delta, character.floor_velocity * delta);
    let run = motion.length() + conveyed.length();
    let reach = run * (1.0 + character.steepest()) + character.snap_length();
    let mut near = get_free(places, entity, &character, start, reach);

    let before = near.shift;
    near.push(conveyed);
    character.carried += conveyed;
    let conveyed = near.shift - before;

    let (old_floor, was_on_floor) = (character.floor, character.is_on_floor());
    let mut slides = Vec::new();
    let floor = match character.motion_mode {
        MotionMode::Grounded => character.walk(&mut near, motion, conveyed, &mut slides),
        MotionMode::Floating => character.float(&mut near, motion, &mut slides),
    };
    character.stand_on(places, floor);
    if floor.is_none() {
        // A platform carries it until it has dropped all the way through, or it would land again.
        character.floor =
            old_floor.filter(|it| !character.is_rising() && near.is_passing_through(*it));
        if character.floor.is_none() && (was_on_floor || old_floor.is_some()) {
            character.leave_platform(!was_on_floor && !character.is_rising());
        }
    }
    character.real_velocity = (near.shift - start - conveyed) / delta + character.platform_velocity;
    finish_move(places, entity, character, near.shift)?;

    let collision = |(bump, motion): (Bump, Vec2)| SlideCollision {
        collider: bump.collider,
        own_collider: bump.own_collider,
        point: bump.point,
        normal: bump.normal,
        travel: motion * bump.fraction,
        remainder: motion * (1.0 - bump.fraction),
        collider_velocity: surface_velocity(places, bump)
            + (places.physics).velocity_at(places.store, bump.collider.entity.slot, bump.point),
    };
    Ok(slides.into_iter().map(collision).collect())
}

/// Gets out of what the character is in at `start`, and finds what it may meet within `reach` then.
fn get_free(
    places: &mut Places,
    entity: Entity,
    character: &Character,
    start: Vec2,
    reach: f32,
) -> Surroundings {
    // The slack spares a second search after the usual small recovery.
    let slack = character.safe_margin * 4.0;
    let mut near = Surroundings::new(places, entity, character, start, reach + slack);
    near.catch_up_with_ledges();
    if near.recover(character) {
        let far = near.size * ESCAPE_REACH;
        let way =
            Surroundings::new(places, entity, character, start, far).way_out(character.up(), far);
        near.shift = way.map_or(near.shift, |way| start + way);
    }
    match near.shift.distance(start) > slack {
        true => Surroundings::new(places, entity, character, near.shift, reach),
        false => near,
    }
}

/// Moves until something is in the way, and gives that entity.
pub fn move_and_collide(
    places: &mut Places,
    entity: Entity,
    motion: Vec2,
    test_only: bool,
) -> Result<Option<Entity>> {
    let mut character: Character = places.store.get(entity)?;
    if !places.store.is_active(entity.slot) {
        return Ok(None);
    }
    let start = keep_up_with_floor(places, entity, &mut character);
    let mut near = get_free(places, entity, &character, start, motion.length());
    let bump = near.advance(motion);
    if !test_only {
        finish_move(places, entity, character, near.shift)?;
    }
    Ok(bump.map(|bump| bump.collider.entity))
}

pub(super) fn apply_floor_snap(places: &mut Places, entity: Entity) -> Result<()> {
    let mut character: Character = places.store.get(entity)?;
    if !places.store.is_active(entity.slot) {
        return Ok(());
    }
    let start = keep_up_with_floor(places, entity, &mut character);
    let mut near = Surroundings::new(places, entity, &character, start, character.snap_length());
    if let Some(floor) = character.snap(&mut near, 0.0, Vec2::ZERO) {
        character.stand_on(places, Some(floor));
    }
    finish_move(places, entity, character, near.shift)
}

/// How fast a conveyor moves where it was met.
fn surface_velocity(places: &Places, bump: Bump) -> Vec2 {
    let origin = places.store.placements[bump.collider.entity.slot()]
        .transform
        .position;
    (places.store.get_at::<Collider>(bump.collider)).map_or(Vec2::ZERO, |it| {
        it.surface_velocity(origin, bump.point, bump.normal)
    })
}

impl Character {
    pub(super) fn stand_on(&mut self, places: &Places, floor: Option<Bump>) {
        self.floor = floor.map(|it| it.collider.entity);
        self.floor_normal = floor.map_or(Vec2::ZERO, |it| it.normal);
        self.floor_velocity = floor.map_or(Vec2::ZERO, |it| surface_velocity(places, it));
    }
}

/// Stores the character and moves its entity, unless that would leave the world's bounds.
pub(super) fn finish_move(
    places: &mut Places,
    entity: Entity,
    mut character: Character,
    shift: Vec2,
) -> Result<()> {
    let transform = places.store.get::<Transform>(entity)?.moved_by(shift)?;
    if let Some(Ok(floor)) = (character.floor).map(|floor| places.store.get::<Transform>(floor)) {
        (character.floor_position, character.floor_rotation) = (floor.position, floor.rotation);
    }
    let Character {
        velocity,
        real_velocity,
        platform_velocity,
        floor_velocity,
        carried,
        ..
    } = &mut character;
    for vector in [
        velocity,
        real_velocity,
        platform_velocity,
        floor_velocity,
        carried,
    ] {
        *vector = vector.clamp(Vec2::splat(-MAX_MAGNITUDE), Vec2::splat(MAX_MAGNITUDE));
    }
    let stored = places.store.columns.view_mut().into_mut(entity.slot);
    *stored.ok_or(Error::Missing(Character::class().name))? = character;
    if shift != Vec2::ZERO {
        places.set_transform(entity.slot, transform);
    }
    Ok(())
}
