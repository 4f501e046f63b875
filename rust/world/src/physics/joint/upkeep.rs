//! What some joints need from step to step: springs, motors, wide limits, and those that can break.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec2;
use rapier2d::prelude::{
    GenericJoint, ImpulseJoint, ImpulseJointHandle, IntegrationParameters, JointAxis,
    RigidBody as RapierBody, RigidBodySet,
};
use serde::{Deserialize, Serialize};

use super::rows::last_impulse;
use crate::ComponentRef;
use crate::physics::State;

/// Rapier knows an angle only up to whole turns, so it takes an arm that has overshot one limit for
/// one that is at the other. It is given at most this much of the range at a time.
const WIDEST: f32 = 1.5 * PI;

/// Rapier takes a spring with no damping at all for a rigid one, so this much of its own stays.
const KEPT_DAMPING: f32 = 1e-3;

/// A joint that needs upkeep.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Upkeep {
    pub joint: ComponentRef,
    /// 0 if it cannot break.
    pub break_force: f32,
    /// Its mean force in the last step in which it was awake, if it can break.
    pub force: Option<Vec2>,
    is_driven: bool,
    spring_damping: Option<f32>,
    wide_limits: Option<WideLimits>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct WideLimits {
    range: [f32; 2],
    /// After the last step. It may lie a little beyond half a turn.
    angle: f32,
}

/// The angle that differs from `angle` by whole turns, and is closest to `near`.
pub(in crate::physics) fn unwrapped(angle: f32, near: f32) -> f32 {
    angle + ((near - angle) / TAU).round() * TAU
}

fn angle_of(joint: &ImpulseJoint, bodies: &RigidBodySet) -> f32 {
    let first = bodies[joint.body1()].rotation() * joint.data.local_frame1.rotation;
    let second = bodies[joint.body2()].rotation() * joint.data.local_frame2.rotation;
    (first.inverse() * second).angle()
}

impl Upkeep {
    /// That of a joint whose twin has just been given this data, if it needs any.
    pub fn of(
        joint: ComponentRef,
        data: &GenericJoint,
        break_force: f32,
        old: Option<Self>,
    ) -> Option<Self> {
        let limits = data.limits(JointAxis::AngX);
        let old_limits = old.as_ref().and_then(|it| it.wide_limits);
        let spring = data.motor(JointAxis::LinX).filter(|it| it.stiffness > 0.0);
        let it = Self {
            joint,
            break_force,
            force: old.and_then(|it| it.force).filter(|_| break_force > 0.0),
            is_driven: data.motors.iter().any(|it| it.target_vel != 0.0),
            spring_damping: spring.map(|it| it.damping),
            wide_limits: (limits.filter(|it| it.max - it.min > WIDEST)).map(|it| WideLimits {
                range: [it.min, it.max],
                angle: old_limits.map_or(0.0, |it| it.angle),
            }),
        };
        let is_needed = it.is_driven || it.spring_damping.is_some() || it.wide_limits.is_some();
        (is_needed || break_force > 0.0).then_some(it)
    }

    /// A pin's angle, told apart from the one at its other limit.
    fn told_apart(&self, angle: f32) -> f32 {
        let known = self.wide_limits.map(|it| it.angle);
        // A game that has turned the body itself means the angle as it is.
        let is_same = |known: &f32| (unwrapped(angle, *known) - known).abs() < 0.01;
        known.filter(is_same).unwrap_or(angle)
    }
}

impl State {
    fn upkeep_of(&self, joint: ComponentRef) -> Option<&Upkeep> {
        let twin = self.joint_links.twins.get(&joint)?;
        self.joint_links.upkeep.get(&twin.into_raw_parts())
    }

    /// A pin's angle, given one that may be a whole turn off.
    pub(super) fn pin_angle(&self, joint: ComponentRef, angle: f32) -> f32 {
        self.upkeep_of(joint)
            .map_or(angle, |it| it.told_apart(angle))
    }

    /// A joint's force on its own entity.
    pub(super) fn reaction_force(&self, joint: ComponentRef) -> Vec2 {
        let in_last_substep = || {
            let twin = self.joints.get(*self.joint_links.twins.get(&joint)?)?;
            Some(last_impulse(twin, &self.bodies) / self.substep)
        };
        let measured = self.upkeep_of(joint).and_then(|it| it.force);
        measured.or_else(in_last_substep).unwrap_or_default()
    }

    /// Gets the joints ready for one of Rapier's steps. Those that sleep may be woken during it.
    pub(in crate::physics) fn prepare_joints(&mut self, parameters: &IntegrationParameters) {
        for (&(index, generation), upkeep) in &self.joint_links.upkeep {
            let handle = ImpulseJointHandle::from_raw_parts(index, generation);
            let Some(joint) = self.joints.get(handle) else {
                continue;
            };
            let (ends, mut data) = ([joint.body1(), joint.body2()], joint.data);
            if let Some(damping) = upkeep.spring_damping {
                data.motors[0].damping = damping - self.own_damping(joint);
            }
            if let Some(WideLimits { range, .. }) = upkeep.wide_limits {
                let [first, second] = ends.map(|it| self.bodies[it].angvel());
                let ahead = ((second - first) * parameters.dt / 2.0).clamp(-FRAC_PI_2, FRAC_PI_2);
                let middle = upkeep.told_apart(angle_of(joint, &self.bodies)) + ahead;
                let lower = (middle - WIDEST / 2.0).min(range[1] - WIDEST).max(range[0]);
                data.set_limits(JointAxis::AngX, [lower, (lower + WIDEST).min(range[1])]);
            }
            if data != joint.data
                && let Some(joint) = self.joints.get_mut(handle, false)
            {
                joint.data = data;
            }
            // To Rapier a slow or weak motor looks like rest, and it would stall after half a second.
            let is_awake = |it: &RapierBody| it.is_dynamic() && !it.is_sleeping();
            for end in ends.into_iter().filter(|_| upkeep.is_driven) {
                if is_awake(&self.bodies[end]) {
                    self.islands.wake_up(&mut self.bodies, end, true);
                }
            }
        }
    }

    /// Rapier solves a spring implicitly, which damps it by its stiffness times the substep. That is
    /// taken off its damping, but for what a spring needs that is too stiff for the substep.
    fn own_damping(&self, joint: &ImpulseJoint) -> f32 {
        let (data, substep, mut softness) = (&joint.data, self.substep, 0.0);
        let anchors = [data.local_frame1, data.local_frame2].map(|it| it.translation);
        for (handle, anchor) in [joint.body1(), joint.body2()].into_iter().zip(anchors) {
            let body = &self.bodies[handle];
            if body.is_dynamic() {
                let (mass, arm) = (body.mass_properties(), anchor - body.local_center_of_mass());
                let own = mass.effective_inv_mass.x
                    + mass.effective_world_inv_inertia * arm.length_squared();
                softness += own * self.joints.attached_joints(handle).count() as f32;
            }
        }
        (data.motors[0].stiffness * substep * (1.0 - KEPT_DAMPING))
            .min((softness * substep).recip())
    }

    /// Notes where one of Rapier's steps has left the pins with wide limits.
    pub(in crate::physics) fn follow_angles(&mut self) {
        for (&(index, generation), upkeep) in &mut self.joint_links.upkeep {
            let handle = ImpulseJointHandle::from_raw_parts(index, generation);
            if let Some(wide) = &mut upkeep.wide_limits
                && let Some(joint) = self.joints.get(handle)
                && let Some(window) = joint.data.limits(JointAxis::AngX)
            {
                let middle = window.min.midpoint(window.max);
                wide.angle = unwrapped(angle_of(joint, &self.bodies), middle);
            }
        }
    }
}
