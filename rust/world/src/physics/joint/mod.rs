//! The joint components.

mod link;
mod rows;
mod strain;
mod upkeep;

use std::f32::consts::{FRAC_PI_4, PI};

use glam::Vec2;
use rapier2d::math::{Pose, Rotation};
use rapier2d::prelude::{GenericJoint, JointAxesMask, JointAxis, MotorModel};

pub(super) use link::JointLinks;
pub(crate) use link::{check_partner, check_partner_value};
pub(super) use rows::{Hold, rows_of};
pub(super) use upkeep::unwrapped;

use crate::declare::MAX_MAGNITUDE;
use crate::{AnyComponent, ComponentRef, Entity, Result, Transform, World};

component! {
    /// The base of the joints, which tie an entity to another one or to a point of the world.
    ///
    /// An entity can have several. A joint moves only dynamic bodies: any other entity holds its end
    /// where it is. When [member other] is despawned, the joint is removed.
    #[class("KitJoint2D", abstract_base(), repeatable())]
    pub struct Joint {
        /// The entity at the other end, or null for the world itself.
        other: Option<Entity> = None,
        /// Where the joint is fastened, relative to its entity.
        #[field(unit("px"))]
        anchor: Vec2 = Vec2::ZERO,
        /// Keeps the two entities from colliding with each other.
        disable_collision: bool = true,
        /// The joint breaks when its force in a step is greater than this, unless this is 0. The world
        /// then emits [signal KitWorld2D.joint_broken] and removes it.
        #[field(at_least(0.0), unit("kg·px/s²"))]
        break_force: f32 = 0.0,
        /// Makes the joint hold the two as they are at the next step. That step measures what was left
        /// at zero ([member other_anchor] and [member reference_angle], or a spring's rest length),
        /// and turns this off.
        #[field(group("Rest Pose"))]
        auto_configure: bool = true,
        /// Where the other end is fastened, relative to [member other], or in the world.
        #[field(unit("px"))]
        other_anchor: Vec2 = Vec2::ZERO,
        /// The entity's rotation less the other's at rest. A pin's limits count from there.
        #[field(angle())]
        reference_angle: f32 = 0.0,
    }

    impl {
        /// The force with which it held its entity in the last step, along the world's axes. A sudden
        /// blow is only measured in full while it has a [member break_force].
        fn get_reaction_force() -> Vec2 = reaction_force;
    }
}

component! {
    /// A hinge: the two anchors stay together, and the entity turns around them.
    #[class("KitPinJoint2D")]
    pub struct PinJoint: Joint {
        /// Keeps its angle between the two limits.
        #[field(group("Angular Limit"))]
        angular_limit_enabled: bool = false,
        /// The least angle. Negative angles are counterclockwise.
        #[field(range(-PI, PI), angle())]
        angular_limit_lower: f32 = -FRAC_PI_4,
        /// The greatest angle.
        #[field(range(-PI, PI), angle())]
        angular_limit_upper: f32 = FRAC_PI_4,
        /// Turns the entity, as an axle does a wheel.
        #[field(group("Motor"))]
        motor_enabled: bool = false,
        /// How fast the motor turns it clockwise. At 0 the motor is a brake.
        #[field(unit("rad/s"))]
        motor_target_velocity: f32 = 0.0,
        /// The most torque that the motor has.
        #[field(at_least(0.0), unit("kg·px²/s²"))]
        motor_max_torque: f32 = MAX_MAGNITUDE,
    }

    impl {
        /// How far the entity has turned clockwise from its rest pose, from -PI to PI.
        fn get_angle() -> f32 = angle;
    }
}

component! {
    /// A weld: the two entities move and turn as one.
    #[class("KitFixedJoint2D")]
    pub struct FixedJoint: Joint {}
}

component! {
    /// A rail: the entity moves along one line, and does not turn against the other.
    #[class("KitSliderJoint2D")]
    pub struct SliderJoint: Joint {
        /// The direction of the rail, relative to the entity. A zero vector counts as right.
        axis: Vec2 = Vec2::X,
        /// Keeps its travel between the two limits.
        #[field(group("Limit"))]
        limit_enabled: bool = false,
        /// The least travel along [member axis].
        #[field(unit("px"))]
        limit_lower: f32 = -50.0,
        /// The greatest travel along [member axis].
        #[field(unit("px"))]
        limit_upper: f32 = 50.0,
        /// Drives the entity along the rail, as a piston.
        #[field(group("Motor"))]
        motor_enabled: bool = false,
        /// How fast the motor drives it along [member axis]. At 0 the motor is a brake.
        #[field(unit("px/s"))]
        motor_target_velocity: f32 = 0.0,
        /// The most force that the motor has.
        #[field(at_least(0.0), unit("kg·px/s²"))]
        motor_max_force: f32 = MAX_MAGNITUDE,
    }

    impl {
        /// How far the entity has moved along [member axis] from its rest pose.
        fn get_travel() -> f32 = travel;
    }
}

component! {
    /// A spring between the two anchors, or a rope.
    #[class("KitSpringJoint2D")]
    pub struct SpringJoint: Joint {
        /// The length at which it neither pulls nor pushes. See [member KitJoint2D.auto_configure].
        #[field(at_least(0.0), unit("px"))]
        rest_length: f32 = 0.0,
        /// Its force for each pixel that it is longer or shorter than that.
        #[field(at_least(0.0), unit("kg/s²"))]
        stiffness: f32 = 20.0,
        /// Its force against each px/s by which its length changes. More ends a bounce sooner.
        #[field(at_least(0.0), unit("kg/s"))]
        damping: f32 = 1.0,
        /// It never gets longer than this, unless this is 0. With no stiffness and no damping, that
        /// makes it a rope.
        #[field(at_least(0.0), unit("px"))]
        max_length: f32 = 0.0,
    }

    impl {
        /// How far apart the two anchors are.
        fn get_length() -> f32 = length;
    }
}

component! {
    /// A wheel on a suspension: the entity turns freely, and rides on a spring along one line.
    ///
    /// Put it on the wheel, with the vehicle as [member KitJoint2D.other].
    #[class("KitWheelJoint2D")]
    pub struct WheelJoint: Joint {
        /// The direction of the suspension, relative to the vehicle. A zero vector counts as down.
        axis: Vec2 = Vec2::Y,
        /// The spring's force for each pixel that the wheel is away from its rest pose.
        #[field(at_least(0.0), unit("kg/s²"))]
        stiffness: f32 = 200.0,
        /// Its force against each px/s of the wheel's travel. More ends a bounce sooner.
        #[field(at_least(0.0), unit("kg/s"))]
        damping: f32 = 10.0,
        /// Keeps its travel between the two limits.
        #[field(group("Limit"))]
        limit_enabled: bool = false,
        /// The least travel along [member axis].
        #[field(unit("px"))]
        limit_lower: f32 = -10.0,
        /// The greatest travel along [member axis].
        #[field(unit("px"))]
        limit_upper: f32 = 10.0,
        /// Turns the wheel.
        #[field(group("Motor"))]
        motor_enabled: bool = false,
        /// How fast the motor turns it clockwise, which drives a car to the right. At 0 the motor is a
        /// brake.
        #[field(unit("rad/s"))]
        motor_target_velocity: f32 = 0.0,
        /// The most torque that the motor has.
        #[field(at_least(0.0), unit("kg·px²/s²"))]
        motor_max_torque: f32 = MAX_MAGNITUDE,
    }

    impl {
        /// How far the wheel has moved along [member axis] from its rest pose.
        fn get_travel() -> f32 = wheel_travel;
    }
}

/// The transforms at a joint's two ends. The world's is the identity.
#[derive(Clone, Copy)]
struct Ends {
    own: Transform,
    other: Transform,
}

impl Ends {
    /// From the other anchor to the entity's.
    fn apart(self, joint: &Joint) -> Vec2 {
        self.own.pose() * (joint.anchor * self.own.scale)
            - self.other.pose() * (joint.other_anchor * self.other.scale)
    }

    fn angle(self, joint: &Joint) -> f32 {
        Rotation::new(self.own.rotation - self.other.rotation - joint.reference_angle).angle()
    }

    fn axis(self, slider: &SliderJoint) -> Vec2 {
        (slider.axis * self.own.scale).normalize_or(Vec2::X)
    }

    fn suspension(self, wheel: &WheelJoint) -> Vec2 {
        (wheel.axis * self.other.scale).normalize_or(Vec2::Y)
    }

    /// Measures what `auto_configure` leaves open.
    fn configure(self, component: &mut dyn AnyComponent) {
        let is_spring = component.cast::<SpringJoint>().is_some();
        let Some(joint) = component.cast_mut::<Joint>().filter(|it| it.auto_configure) else {
            return;
        };
        joint.auto_configure = false;
        if !is_spring && joint.other_anchor == Vec2::ZERO {
            let apart = self.other.pose().rotation.inverse() * self.apart(joint);
            let local = apart / crate::transform::nonzero(self.other.scale);
            joint.other_anchor =
                local.clamp(Vec2::splat(-MAX_MAGNITUDE), Vec2::splat(MAX_MAGNITUDE));
        }
        if !is_spring && joint.reference_angle == 0.0 {
            joint.reference_angle = self.angle(joint);
        }
        if let Some(spring) = component.cast_mut::<SpringJoint>()
            && spring.rest_length == 0.0
        {
            spring.rest_length = self.apart(spring).length().min(MAX_MAGNITUDE);
        }
    }

    /// The joint in Rapier's terms, whose first body is the other end.
    fn build(self, component: &dyn AnyComponent, joint: &Joint) -> GenericJoint {
        let mut data = GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES);
        let (mut frame, mut at_rest) = (Rotation::IDENTITY, Rotation::new(joint.reference_angle));
        if let Some(pin) = component.cast::<PinJoint>() {
            data.locked_axes = JointAxesMask::LOCKED_REVOLUTE_AXES;
            if pin.angular_limit_enabled {
                limit(
                    &mut data,
                    JointAxis::AngX,
                    pin.angular_limit_lower,
                    pin.angular_limit_upper,
                );
            }
            if pin.motor_enabled {
                drive(
                    &mut data,
                    JointAxis::AngX,
                    pin.motor_target_velocity,
                    pin.motor_max_torque,
                );
            }
        } else if let Some(slider) = component.cast::<SliderJoint>() {
            data.locked_axes = JointAxesMask::LOCKED_PRISMATIC_AXES;
            let axis = self.axis(slider);
            frame = Rotation::from_cos_sin_unchecked(axis.x, axis.y);
            if slider.limit_enabled {
                limit(
                    &mut data,
                    JointAxis::LinX,
                    slider.limit_lower,
                    slider.limit_upper,
                );
            }
            if slider.motor_enabled {
                drive(
                    &mut data,
                    JointAxis::LinX,
                    slider.motor_target_velocity,
                    slider.motor_max_force,
                );
            }
        } else if let Some(spring) = component.cast::<SpringJoint>() {
            data.locked_axes = JointAxesMask::empty();
            data.coupled_axes = JointAxesMask::LIN_AXES;
            pull(
                &mut data,
                spring.rest_length,
                spring.stiffness,
                spring.damping,
            );
            if spring.max_length > 0.0 {
                limit(&mut data, JointAxis::LinX, 0.0, spring.max_length);
            }
        } else if let Some(wheel) = component.cast::<WheelJoint>() {
            data.locked_axes = JointAxesMask::LIN_Y;
            let axis = self.suspension(wheel);
            at_rest = Rotation::from_cos_sin_unchecked(axis.x, axis.y);
            pull(&mut data, 0.0, wheel.stiffness, wheel.damping);
            if wheel.limit_enabled {
                limit(
                    &mut data,
                    JointAxis::LinX,
                    wheel.limit_lower,
                    wheel.limit_upper,
                );
            }
            if wheel.motor_enabled {
                let (velocity, torque) = (wheel.motor_target_velocity, wheel.motor_max_torque);
                drive(&mut data, JointAxis::AngX, velocity, torque);
            }
        }
        data.local_frame1 =
            Pose::from_parts(joint.other_anchor * self.other.scale, at_rest * frame);
        data.local_frame2 = Pose::from_parts(joint.anchor * self.own.scale, frame);
        data.contacts_enabled = !joint.disable_collision;
        data
    }
}

/// The limits are written one at a time, so either may be the lower one for a while.
fn limit(data: &mut GenericJoint, axis: JointAxis, a: f32, b: f32) {
    data.set_limits(axis, [a.min(b), a.max(b)]);
}

/// With no stiffness and no damping, a motor reaches its velocity as fast as its force allows.
fn drive(data: &mut GenericJoint, axis: JointAxis, velocity: f32, max_force: f32) {
    data.set_motor_velocity(axis, velocity, 0.0)
        .set_motor_max_force(axis, max_force);
}

/// To Rapier, a spring with no stiffness and no damping would be a rigid one.
fn pull(data: &mut GenericJoint, length: f32, stiffness: f32, damping: f32) {
    if stiffness > 0.0 || damping > 0.0 {
        data.set_motor_position(JointAxis::LinX, length, stiffness, damping)
            .set_motor_model(JointAxis::LinX, MotorModel::ForceBased);
    }
}

/// A joint as the next step will have it.
fn configured<T: crate::Component>(world: &World, this: ComponentRef) -> Result<(T, Ends)> {
    let (mut joint, ends) = (
        world.get_at::<T>(this)?,
        world.physics.joint_ends(world, this)?,
    );
    ends.configure(&mut joint);
    Ok((joint, ends))
}

fn angle(world: &mut World, this: ComponentRef) -> Result<f32> {
    let (pin, ends) = configured::<PinJoint>(world, this)?;
    let mut angle = ends.angle(&pin);
    // At a limit of half a turn, rounding may put it on the other side.
    if pin.angular_limit_enabled && angle.abs() > PI - 0.01 {
        angle = unwrapped(
            angle,
            pin.angular_limit_lower.midpoint(pin.angular_limit_upper),
        );
    }
    Ok(world.physics.state.pin_angle(this, angle).clamp(-PI, PI))
}

fn reaction_force(world: &mut World, this: ComponentRef) -> Result<Vec2> {
    Ok(world.physics.state.reaction_force(this))
}

fn wheel_travel(world: &mut World, this: ComponentRef) -> Result<f32> {
    let (wheel, ends) = configured::<WheelJoint>(world, this)?;
    let axis = ends.other.pose().rotation * ends.suspension(&wheel);
    Ok(ends.apart(&wheel).dot(axis))
}

fn travel(world: &mut World, this: ComponentRef) -> Result<f32> {
    let (slider, ends) = configured::<SliderJoint>(world, this)?;
    Ok(ends
        .apart(&slider)
        .dot(ends.own.pose().rotation * ends.axis(&slider)))
}

fn length(world: &mut World, this: ComponentRef) -> Result<f32> {
    let (spring, ends) = configured::<SpringJoint>(world, this)?;
    Ok(ends.apart(&spring).length())
}
