//! The rigid body component, and the impulses and forces that act on it.

use glam::Vec2;
use rapier2d::prelude as rapier;

use super::Physics;
use crate::{Component, ComponentRef, Entity, Error, Result, Store, World};

enumeration! {
    /// What moves a body.
    pub enum BodyType {
        /// Gravity, forces and collisions move it.
        Dynamic = "DYNAMIC",
        /// Only its velocity and writes to its transform move it. It pushes dynamic bodies.
        Kinematic = "KINEMATIC",
        /// It stays where it is put.
        Static = "STATIC",
    }
}

component! {
    /// Lets physics move an entity.
    ///
    /// Its shape comes from the entity's colliders. Without one it falls through everything.
    #[class("KitRigidBody2D")]
    pub struct RigidBody {
        /// What moves the body.
        body_type: BodyType = BodyType::Dynamic,
        /// Its mass, which the colliders share by area and density. An impulse changes its velocity
        /// by impulse / mass.
        #[field(at_least(0.001), unit("kg"))]
        mass: f32 = 1.0,
        /// Takes the mass from the colliders' areas and densities instead of [member mass].
        mass_from_density: bool = false,
        /// Keeps collisions and torques from turning it.
        fixed_rotation: bool = false,
        /// How strongly the world's gravity pulls it.
        #[field(range(-1e3, 1e3))]
        gravity_scale: f32 = 1.0,
        /// Keeps it from passing through other moving bodies at high speed, at some cost. Static
        /// colliders stop a fast body either way.
        continuous: bool = false,
        /// Lets it sleep while at rest, when it costs no time.
        can_sleep: bool = true,
        /// Whether it is asleep. Moving, pushing or hitting it wakes it.
        sleeping: bool = false,
        /// Its velocity.
        #[field(group("Linear"), unit("px/s"))]
        linear_velocity: Vec2 = Vec2::ZERO,
        /// How quickly it slows down by itself: after a second, about `exp(-linear_damp)` of its
        /// speed is left.
        #[field(at_least(0.0))]
        linear_damp: f32 = 0.0,
        /// How fast it turns clockwise.
        #[field(group("Angular"), unit("rad/s"))]
        angular_velocity: f32 = 0.0,
        /// Like [member linear_damp], for turning.
        #[field(at_least(0.0))]
        angular_damp: f32 = 0.0,
    }

    impl {
        /// Changes the velocity by `impulse` / mass, without turning the body. With `wake` off, a
        /// sleeping body ignores it.
        fn apply_central_impulse(impulse: Vec2, wake: bool = true) = central_impulse;
        /// Applies an impulse at `offset` from the entity's position, along the world's axes.
        fn apply_impulse(impulse: Vec2, offset: Vec2 = Vec2::ZERO, wake: bool = true) = impulse;
        /// Applies an impulse at a point of the world.
        fn apply_impulse_at(impulse: Vec2, world_point: Vec2, wake: bool = true) = impulse_at;
        /// Changes the angular velocity by `torque` / inertia.
        fn apply_torque_impulse(torque: f32, wake: bool = true) = torque_impulse;
        /// Pushes the body during the next step, without turning it.
        fn apply_central_force(force: Vec2, wake: bool = true) = central_force;
        /// Pushes the body during the next step, at `offset` from the entity's position.
        fn apply_force(force: Vec2, offset: Vec2 = Vec2::ZERO, wake: bool = true) = force;
        /// Turns the body during the next step.
        fn apply_torque(torque: f32, wake: bool = true) = torque;
        /// The mass that the simulation uses: [member mass], or the one from the densities.
        fn get_effective_mass() -> f32 = effective_mass;
        /// How hard the body is to turn, in kg·px².
        fn get_inertia() -> f32 = inertia;
    }
}

pub(crate) fn central_impulse(
    world: &mut World,
    this: ComponentRef,
    impulse: Vec2,
    wake: bool,
) -> Result<()> {
    world
        .physics
        .push(&mut world.store, this.entity, wake, |body| {
            body.apply_impulse(impulse, true)
        })
}

fn impulse(
    world: &mut World,
    this: ComponentRef,
    impulse: Vec2,
    offset: Vec2,
    wake: bool,
) -> Result<()> {
    let point = world.transform(this.entity)?.position + offset;
    impulse_at(world, this, impulse, point, wake)
}

pub(crate) fn impulse_at(
    world: &mut World,
    this: ComponentRef,
    impulse: Vec2,
    point: Vec2,
    wake: bool,
) -> Result<()> {
    world
        .physics
        .push(&mut world.store, this.entity, wake, |body| {
            body.apply_impulse_at_point(impulse, point, true)
        })
}

fn torque_impulse(world: &mut World, this: ComponentRef, torque: f32, wake: bool) -> Result<()> {
    world
        .physics
        .push(&mut world.store, this.entity, wake, |body| {
            body.apply_torque_impulse(torque, true)
        })
}

pub(crate) fn central_force(
    world: &mut World,
    this: ComponentRef,
    force: Vec2,
    wake: bool,
) -> Result<()> {
    world
        .physics
        .push(&mut world.store, this.entity, wake, |body| {
            body.add_force(force, true)
        })
}

fn force(
    world: &mut World,
    this: ComponentRef,
    force: Vec2,
    offset: Vec2,
    wake: bool,
) -> Result<()> {
    let point = world.transform(this.entity)?.position + offset;
    world
        .physics
        .push(&mut world.store, this.entity, wake, |body| {
            body.add_force_at_point(force, point, true)
        })
}

pub(crate) fn torque(world: &mut World, this: ComponentRef, torque: f32, wake: bool) -> Result<()> {
    world
        .physics
        .push(&mut world.store, this.entity, wake, |body| {
            body.add_torque(torque, true)
        })
}

fn effective_mass(world: &mut World, this: ComponentRef) -> Result<f32> {
    world.physics.weigh_changed(&world.store);
    Ok(world
        .physics
        .state
        .body(check_body(world, this.entity)?)
        .mass())
}

fn inertia(world: &mut World, this: ComponentRef) -> Result<f32> {
    world.physics.weigh_changed(&world.store);
    let body = world.physics.state.body(check_body(world, this.entity)?);
    Ok(body.mass_properties().local_mprops.principal_inertia())
}

/// The slot of an entity that has a [`RigidBody`].
fn check_body(store: &Store, entity: Entity) -> Result<u32> {
    let slot = store.entities.check(entity)?;
    match store.columns.view::<RigidBody>().get(slot) {
        Some(_) => Ok(slot),
        None => Err(Error::Missing(RigidBody::class().name)),
    }
}

impl Physics {
    fn push(
        &mut self,
        store: &mut Store,
        entity: Entity,
        wake: bool,
        act: impl FnOnce(&mut rapier::RigidBody),
    ) -> Result<()> {
        self.weigh_changed(store);
        let (slot, state) = (check_body(store, entity)?, &mut self.state);
        let handle = state.body_links[&slot].handle;
        let body = &mut state.bodies[handle];
        if !body.is_dynamic() || (body.is_sleeping() && !wake) {
            return Ok(());
        }
        let is_forced =
            |body: &rapier::RigidBody| body.user_force() != Vec2::ZERO || body.user_torque() != 0.0;
        let was_forced = is_forced(body);
        act(body);
        if is_forced(body) && !was_forced {
            state.forced.push(handle);
        }
        self.copy_motion(store, slot);
        Ok(())
    }
}

impl RigidBody {
    /// Passes on everything but the mass. Only what differs wakes the body.
    pub(super) fn configure(&self, body: &mut rapier::RigidBody) {
        let was_sleeping = body.is_sleeping();
        let body_type = match self.body_type {
            BodyType::Dynamic => rapier::RigidBodyType::Dynamic,
            BodyType::Kinematic => rapier::RigidBodyType::KinematicVelocityBased,
            BodyType::Static => rapier::RigidBodyType::Fixed,
        };
        body.set_body_type(body_type, true);
        body.lock_rotations(self.fixed_rotation, true);
        if body.gravity_scale() != self.gravity_scale {
            body.set_gravity_scale(self.gravity_scale, false);
            // Rapier's own wake-up keeps the sleep timer, so the body would doze off before it fell.
            body.wake_up(true);
        }
        body.enable_ccd(self.continuous);
        body.set_linear_damping(self.linear_damp);
        body.set_angular_damping(self.angular_damp);
        body.set_linvel(self.linear_velocity, true);
        body.set_angvel(self.angular_velocity, true);

        if self.can_sleep != (body.activation().angular_threshold >= 0.0) {
            let template = match self.can_sleep {
                true => rapier::RigidBodyActivation::active(),
                false => rapier::RigidBodyActivation::cannot_sleep(),
            };
            body.wake_up(true);
            body.activation_mut().angular_threshold = template.angular_threshold;
            body.activation_mut().normalized_linear_threshold =
                template.normalized_linear_threshold;
        }
        match (was_sleeping, self.sleeping) {
            (false, true) => body.sleep(),
            (true, false) => body.wake_up(true),
            _ => {}
        }
    }
}
