//! What Rust code asks of bodies and characters.

use glam::Vec2;

use super::World;
use crate::declare::Rules;
use crate::physics::{Push, body};
use crate::{Character, Component, Entity, Result, SlideCollision, character};

impl World {
    /// Changes the velocity of the entity's body by `impulse` / mass, and wakes it.
    pub fn apply_central_impulse(&mut self, entity: Entity, impulse: Vec2) -> Result<()> {
        Rules::NONE.check("impulse", &impulse)?;
        body::push(self, entity, Push::impulse(impulse, 0.0, true))
    }

    /// Applies an impulse to the entity's body at a point of the world, and wakes it.
    pub fn apply_impulse_at(&mut self, entity: Entity, impulse: Vec2, point: Vec2) -> Result<()> {
        Rules::NONE.check("impulse", &impulse)?;
        Rules::NONE.check("point", &point)?;
        body::push(self, entity, Push::impulse(impulse, 0.0, true).at(point))
    }

    /// Pushes the entity's body during the next step, and wakes it.
    pub fn apply_central_force(&mut self, entity: Entity, force: Vec2) -> Result<()> {
        Rules::NONE.check("force", &force)?;
        body::push(self, entity, Push::force(force, 0.0, true))
    }

    /// Turns the entity's body during the next step, and wakes it.
    pub fn apply_torque(&mut self, entity: Entity, amount: f32) -> Result<()> {
        Rules::NONE.check("torque", &amount)?;
        body::push(self, entity, Push::force(Vec2::ZERO, amount, true))
    }

    /// Pushes the dynamic bodies in `mask` away from a point, and tells how many it reached. The
    /// impulse fades to nothing at `radius`, by the distance to a body's outline.
    pub fn apply_radial_impulse(
        &mut self,
        point: Vec2,
        radius: f32,
        impulse: f32,
        mask: u32,
    ) -> Result<usize> {
        Rules::NONE.check("point", &point)?;
        Rules::NONE.at_least(0.0).check("radius", &radius)?;
        Rules::NONE.check("impulse", &impulse)?;
        Ok((self.physics).explode(&mut self.store, point, radius, impulse, mask))
    }

    /// Forgets the forces and torques for the next step. A host calls it on a tick in which no time
    /// passes, or they would pile up.
    pub fn drop_forces(&mut self) {
        self.physics.drop_forces();
    }

    /// Moves the entity's [`Character`] by its velocity for one
    /// [`delta`](Self::delta), sliding along what is in the way. Tells whether it met anything.
    pub fn move_and_slide(&mut self, entity: Entity) -> Result<bool> {
        let component = self.require(entity, Character::class())?;
        let Character {
            velocity,
            push_force,
            ..
        } = self.get_at(component)?;
        if !self.is_active(entity.slot) {
            return Ok(false);
        }
        let collisions = character::walk::move_and_slide(&mut self.places(), entity)?;
        let has_met = !collisions.is_empty();
        if push_force > 0.0 {
            character::push_bodies(self, entity, velocity, &collisions)?;
        }
        self.edit_steering(entity, |it| it.was_walked = true);
        self.last_moves.set(component, collisions);
        Ok(has_met)
    }

    /// What the last [`move_and_slide`](Self::move_and_slide) of the entity ran into, in that order.
    pub fn slide_collisions(&self, entity: Entity) -> Result<&[SlideCollision]> {
        Ok(self
            .last_moves
            .of(self.require(entity, Character::class())?))
    }

    /// Moves the entity's [`Character`] until something is in the way, and gives
    /// that entity. With `test_only` it stays where it is.
    pub fn move_and_collide(
        &mut self,
        entity: Entity,
        motion: Vec2,
        test_only: bool,
    ) -> Result<Option<Entity>> {
        Rules::NONE.check("motion", &motion)?;
        character::walk::move_and_collide(&mut self.places(), entity, motion, test_only)
    }
}
