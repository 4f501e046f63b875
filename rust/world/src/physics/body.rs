//! The rigid body component, and the impulses and forces that act on it.

use glam::Vec2;
use rapier2d::prelude as rapier;

use super::Push;
use super::collider::LONGEST;
use super::force::Load;
use crate::transform::nonzero;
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
    /// Its shape comes from the entity's colliders, and from those of the children that have no body of
    /// their own. Without any it falls through everything.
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
        /// The point around which it turns, relative to the entity. While it is zero, the centre of the
        /// colliders' mass is used, unless [member custom_center_of_mass] is on.
        #[field(range(-LONGEST, LONGEST), unit("px"))]
        center_of_mass: Vec2 = Vec2::ZERO,
        /// Uses [member center_of_mass] even when it is zero.
        custom_center_of_mass: bool = false,
        /// Keeps collisions and torques from turning it.
        fixed_rotation: bool = false,
        /// How strongly the world's gravity pulls it.
        #[field(range(-1e3, 1e3))]
        gravity_scale: f32 = 1.0,
        /// Keeps it and other moving bodies from passing through each other at high speed, at some
        /// cost. One of a pair is enough. Static colliders stop a fast body either way.
        continuous: bool = false,
        /// Lets it sleep while at rest, when it costs no time.
        can_sleep: bool = true,
        /// It falls asleep once no point of it has been faster than this for half a second, if all that
        /// it touches may sleep too.
        #[field(at_least(0.0), unit("px/s"))]
        sleep_threshold: f32 = 2.0,
        /// Whether it is asleep. Moving, pushing or hitting it wakes it.
        sleeping: bool = false,
        /// Its velocity.
        #[field(group("Linear"), unit("px/s"))]
        linear_velocity: Vec2 = Vec2::ZERO,
        /// How quickly it slows down by itself: after a second, about `exp(-linear_damp)` of its
        /// speed is left.
        #[field(at_least(0.0))]
        linear_damp: f32 = 0.0,
        /// Pushes its centre of mass in every step, along the world's axes.
        #[field(unit("kg·px/s²"))]
        constant_force: Vec2 = Vec2::ZERO,
        /// How fast it turns clockwise.
        #[field(group("Angular"), unit("rad/s"))]
        angular_velocity: f32 = 0.0,
        /// Like [member linear_damp], for turning.
        #[field(at_least(0.0))]
        angular_damp: f32 = 0.0,
        /// Turns it clockwise in every step.
        #[field(unit("kg·px²/s²"))]
        constant_torque: f32 = 0.0,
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
        /// The centre of mass that the simulation uses, relative to the entity.
        fn get_effective_center_of_mass() -> Vec2 = effective_center_of_mass;
        /// How hard the body is to turn, in kg·px².
        fn get_inertia() -> f32 = inertia;
    }
}

/// Pushes the body of an entity that must have one.
pub(crate) fn push(world: &mut World, entity: Entity, push: Push) -> Result<()> {
    let slot = check_body(world, entity)?;
    world.with_body(entity, |physics, store| physics.push(store, slot, push));
    Ok(())
}

fn central_impulse(world: &mut World, this: ComponentRef, impulse: Vec2, wake: bool) -> Result<()> {
    push(world, this.entity, Push::impulse(impulse, 0.0, wake))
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

fn impulse_at(
    world: &mut World,
    this: ComponentRef,
    impulse: Vec2,
    point: Vec2,
    wake: bool,
) -> Result<()> {
    push(
        world,
        this.entity,
        Push::impulse(impulse, 0.0, wake).at(point),
    )
}

fn torque_impulse(world: &mut World, this: ComponentRef, torque: f32, wake: bool) -> Result<()> {
    push(world, this.entity, Push::impulse(Vec2::ZERO, torque, wake))
}

fn central_force(world: &mut World, this: ComponentRef, force: Vec2, wake: bool) -> Result<()> {
    push(world, this.entity, Push::force(force, 0.0, wake))
}

fn force(
    world: &mut World,
    this: ComponentRef,
    force: Vec2,
    offset: Vec2,
    wake: bool,
) -> Result<()> {
    let point = world.transform(this.entity)?.position + offset;
    push(world, this.entity, Push::force(force, 0.0, wake).at(point))
}

fn torque(world: &mut World, this: ComponentRef, torque: f32, wake: bool) -> Result<()> {
    push(world, this.entity, Push::force(Vec2::ZERO, torque, wake))
}

fn weighed(world: &mut World, this: ComponentRef) -> Result<rapier::MassProperties> {
    let slot = check_body(world, this.entity)?;
    Ok(world.with_body(this.entity, |physics, store| {
        physics.weigh_changed(store);
        physics.state.body(slot).mass_properties().local_mprops
    }))
}

fn effective_mass(world: &mut World, this: ComponentRef) -> Result<f32> {
    Ok(weighed(world, this)?.mass())
}

fn effective_center_of_mass(world: &mut World, this: ComponentRef) -> Result<Vec2> {
    Ok(weighed(world, this)?.local_com / nonzero(world.transform(this.entity)?.scale))
}

fn inertia(world: &mut World, this: ComponentRef) -> Result<f32> {
    Ok(weighed(world, this)?.principal_inertia())
}

/// The slot of an entity that has a [`RigidBody`].
fn check_body(store: &Store, entity: Entity) -> Result<u32> {
    let slot = store.entities.check(entity)?;
    match store.columns.view::<RigidBody>().get(slot) {
        Some(_) => Ok(slot),
        None => Err(Error::Missing(RigidBody::class().name)),
    }
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Weight {
    pub mass: f32,
    pub is_from_density: bool,
    pub centre: Option<Vec2>,
}

impl RigidBody {
    /// All that decides how its mass is spread, beside its colliders.
    pub(super) fn weight(&self) -> Weight {
        let is_custom = self.custom_center_of_mass || self.center_of_mass != Vec2::ZERO;
        Weight {
            mass: self.mass,
            is_from_density: self.mass_from_density,
            centre: is_custom.then_some(self.center_of_mass),
        }
    }

    /// Passes on everything but the mass. Only what differs wakes the body.
    pub(super) fn configure(&self, body: &mut rapier::RigidBody, pixels_per_meter: f32) {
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
        let constant = Load {
            force: self.constant_force,
            torque: self.constant_torque,
        };
        if body.is_dynamic() && Load::of(body) != constant {
            constant.put_on(body);
            body.wake_up(true);
        }
        body.set_allow_fast_rotation(true);
        body.set_linear_damping(self.linear_damp);
        body.set_angular_damping(self.angular_damp);
        body.set_linvel(self.linear_velocity, true);
        body.set_angvel(self.angular_velocity, true);

        self.configure_sleep(body, pixels_per_meter);
        match (was_sleeping, self.sleeping) {
            (false, true) => body.sleep(),
            (true, false) => body.wake_up(true),
            _ => {}
        }
    }
}
