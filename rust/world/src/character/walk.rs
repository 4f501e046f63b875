//! How floors, walls and ceilings turn a character's velocity into a move.

use glam::Vec2;
use rapier2d::math::Rotation;

use super::Character;
use super::platform::keep_up_with_floor;
use super::surroundings::{Bump, Surroundings, surroundings};
use crate::declare::MAX_MAGNITUDE;
use crate::places::Places;
use crate::{Component, Entity, Error, Result, Transform};

/// In radians. It lets a slope of exactly `floor_max_angle` be a floor.
const ANGLE_ALLOWANCE: f32 = 0.01;

/// The rise over run of the steepest floor that is followed downhill at any speed.
const STEEPEST_FOLLOWED: f32 = 4.0;

/// In px/s: slower than this is rounding, and no jump.
const LEAST_RISE: f32 = 0.01;

/// Moves by the velocity for one step, sliding along what is in the way. Tells whether it met anything.
pub fn move_and_slide(places: &mut Places, entity: Entity) -> Result<bool> {
    let mut character: Character = places.store.get(entity)?;
    let start = keep_up_with_floor(places, entity, &mut character);
    let motion = character.velocity * places.physics.delta();
    let reach = motion.length() * (1.0 + character.steepest()) + character.snap_length();

    // The slack spares a second search after the usual small recovery.
    let slack = character.safe_margin * 4.0;
    let mut near = surroundings(places, entity, &character, start, reach + slack);
    near.recover(&character);
    if near.shift.distance(start) > slack {
        near = surroundings(places, entity, &character, near.shift, reach);
    }

    let was_on_floor = character.is_on_floor();
    let has_met = character.walk(&mut near, motion);
    if was_on_floor && !character.is_on_floor() {
        character.leave_platform();
    }
    character.real_velocity =
        (near.shift - start) / places.physics.delta() + character.platform_velocity;
    finish_move(places, entity, character, near.shift)?;
    Ok(has_met)
}

/// Moves until something is in the way, and gives that entity.
pub fn move_and_collide(
    places: &mut Places,
    entity: Entity,
    motion: Vec2,
    test_only: bool,
) -> Result<Option<Entity>> {
    let mut character: Character = places.store.get(entity)?;
    let start = keep_up_with_floor(places, entity, &mut character);
    let mut near = surroundings(places, entity, &character, start, motion.length());
    let bump = near.advance(motion);
    if !test_only {
        finish_move(places, entity, character, near.shift)?;
    }
    Ok(bump.map(|bump| bump.entity))
}

pub(super) fn apply_floor_snap(places: &mut Places, entity: Entity) -> Result<()> {
    let mut character: Character = places.store.get(entity)?;
    let start = keep_up_with_floor(places, entity, &mut character);
    let mut near = surroundings(places, entity, &character, start, character.snap_length());
    character.snap(&mut near, 0.0, Vec2::ZERO);
    finish_move(places, entity, character, near.shift)
}

/// Stores the character and moves its entity, unless that would leave the world's bounds.
pub(super) fn finish_move(
    places: &mut Places,
    entity: Entity,
    mut character: Character,
    shift: Vec2,
) -> Result<()> {
    let transform = places.store.get::<Transform>(entity)?.moved_by(shift)?;
    if let Some(Ok(floor)) = character
        .floor
        .map(|floor| places.store.get::<Transform>(floor))
    {
        (character.floor_position, character.floor_rotation) = (floor.position, floor.rotation);
    }
    let Character {
        velocity,
        real_velocity,
        platform_velocity,
        carried,
        ..
    } = &mut character;
    for vector in [velocity, real_velocity, platform_velocity, carried] {
        *vector = vector.clamp(Vec2::splat(-MAX_MAGNITUDE), Vec2::splat(MAX_MAGNITUDE));
    }
    let stored = places.store.columns.view_mut().into_mut(entity.slot);
    *stored.ok_or(Error::Missing(Character::class().name))? = character;
    if shift != Vec2::ZERO {
        places.set_transform(entity.slot, transform);
    }
    Ok(())
}

impl Character {
    pub(super) fn is_floor(&self, normal: Vec2) -> bool {
        let flattest = Rotation::new(self.floor_max_angle + ANGLE_ALLOWANCE).cos();
        normal.dot(self.up()) >= flattest.max(ANGLE_ALLOWANCE)
    }

    /// The rise over run of a floor, or 0 for none.
    pub(super) fn slope(&self, normal: Vec2) -> f32 {
        normal.perp_dot(self.up()).abs() / normal.dot(self.up()).max(ANGLE_ALLOWANCE)
    }

    fn steepest(&self) -> f32 {
        let normal = Rotation::new(self.floor_max_angle + ANGLE_ALLOWANCE) * self.up();
        self.slope(normal).min(STEEPEST_FOLLOWED)
    }

    /// Even with no snapping, it looks as far as the floor that it stands on.
    fn snap_length(&self) -> f32 {
        self.floor_snap_length + self.safe_margin
    }

    /// The part of a vector that is neither up nor down.
    fn level(&self, vector: Vec2) -> Vec2 {
        vector - self.up() * vector.dot(self.up())
    }

    fn is_rising(&self) -> bool {
        self.velocity.dot(self.up()) > LEAST_RISE
    }

    fn walk(&mut self, near: &mut Surroundings, wanted: Vec2) -> bool {
        let (start, old_floor) = (near.shift, self.floor_normal);
        let is_walking = self.is_on_floor() && !self.is_rising();
        (self.floor, self.wall, self.ceiling) = (None, None, None);
        [self.floor_normal, self.wall_normal, self.ceiling_normal] = [Vec2::ZERO; 3];

        let mut motion = match is_walking && self.floor_constant_speed {
            true => self.along_floor(wanted, old_floor),
            false => wanted,
        };
        let mut has_met = false;
        for _ in 0..self.max_slides {
            let Some(bump) = near.advance(motion) else {
                break;
            };
            has_met = true;
            motion = self.deflect(motion * (1.0 - bump.fraction), bump, is_walking);
            // Sliding back against its will would make it shiver in a corner.
            if motion.dot(wanted) <= 0.0 {
                break;
            }
        }
        // A slide up a slope may have shot over its top.
        if (is_walking || self.is_on_floor()) && !self.is_rising() {
            let run = self.level(near.shift - start).length();
            let last_floor = if self.is_on_floor() {
                self.floor_normal
            } else {
                old_floor
            };
            self.snap(near, run, last_floor);
        }
        if self.is_on_floor() && !self.is_rising() {
            self.velocity = self.level(self.velocity);
        }
        has_met
    }

    /// Notes what it met, and gives what is left of the move.
    fn deflect(&mut self, rest: Vec2, bump: Bump, is_walking: bool) -> Vec2 {
        let Bump { entity, normal, .. } = bump;
        if self.is_floor(normal) {
            (self.floor, self.floor_normal) = (Some(entity), normal);
            return match self.is_rising() {
                true => slide(rest, normal),
                false => self.along_floor(rest, normal),
            };
        }
        if self.is_floor(-normal) {
            (self.ceiling, self.ceiling_normal) = (Some(entity), normal);
            if !self.slide_on_ceiling && self.is_rising() {
                self.velocity = self.level(self.velocity);
                return slide(self.level(rest), normal);
            }
            self.velocity = slide(self.velocity, normal);
            return slide(rest, normal);
        }
        (self.wall, self.wall_normal) = (Some(entity), normal);
        // A wall that leans back stops it as an upright one would, or it could walk up there.
        let upright = self.level(normal).normalize_or(normal);
        self.velocity = slide(self.velocity, upright);
        let mut rest = slide(rest, upright);
        if is_walking {
            rest = slide(rest, -self.up());
        }
        slide(rest, normal)
    }

    fn along_floor(&self, motion: Vec2, normal: Vec2) -> Vec2 {
        let fall = self.up() * motion.dot(self.up()).min(0.0);
        let stride = motion - fall;
        let mut along = stride.reject_from_normalized(normal);
        if self.floor_constant_speed {
            along = along.normalize_or_zero() * stride.length();
        }
        match self.floor_stop_on_slope {
            true => along,
            false => along + fall.reject_from_normalized(normal),
        }
    }

    /// Goes down to a floor within the snap length, plus what the slope of that floor or the last
    /// one has dropped over `run`.
    fn snap(&mut self, near: &mut Surroundings, run: f32, last_floor: Vec2) {
        let run = if self.floor_snap_length > 0.0 {
            run
        } else {
            0.0
        };
        let reach = self.snap_length() + run * self.steepest();
        let Some(bump) = near.find_floor(-self.up() * reach, self) else {
            return;
        };
        let drop = reach * bump.fraction;
        if drop <= self.snap_length() + run * self.slope(bump.normal).max(self.slope(last_floor)) {
            near.shift -= self.up() * drop;
            (self.floor, self.floor_normal) = (Some(bump.entity), bump.normal);
        }
    }
}

/// A vector without what of it runs into a surface.
pub(super) fn slide(vector: Vec2, normal: Vec2) -> Vec2 {
    vector - normal * vector.dot(normal).min(0.0)
}
