//! How fast one entity closes in, and where it wanders.

use std::f32::consts::PI;

use glam::Vec2;
use rapier2d::math::Rotation;

use super::drive::Agent;
use super::{Steering, SteeringMode};

/// In rad/s: about how fast a wanderer turns.
const WANDER_TURN: f32 = 1.2;

/// In seconds: about how long it keeps turning one way.
const WANDER_MEMORY: f32 = 0.6;

/// In rad/s: how fast it turns back toward a target that it has lost sight of.
const HOMEWARD_TURN: f32 = 4.0;

/// In seconds: how long one at the back of a group tries to get closer.
const PATIENCE: f32 = 0.5;

/// The speed from which it can still stop at a target that is this far away.
#[inline]
pub(super) fn arrival_speed(steering: &Steering, distance: f32, delta: f32) -> f32 {
    if steering.arrive_radius == 0.0 {
        return f32::INFINITY;
    }
    let braking = match steering.acceleration {
        0.0 => f32::INFINITY,
        // Less the half of a step's braking by which a speed that changes in steps lags.
        it => (2.0 * it * distance + (it * delta / 2.0).powi(2)).sqrt() - it * delta / 2.0,
    };
    braking.min(distance / delta)
}

/// Tells whether it has stopped getting closer to its goal.
#[inline]
pub(super) fn note_progress(steering: &mut Steering, agent: &Agent, delta: f32) -> bool {
    let gain = (steering.closest - agent.distance) / agent.personal_space;
    // A great loss is a new way, to a goal that has moved.
    if (-4.0..0.5).contains(&gain) {
        steering.stalled_time = (steering.stalled_time + delta).min(PATIENCE);
    } else {
        (steering.closest, steering.stalled_time) = (agent.distance, 0.0);
    }
    steering.stalled_time >= PATIENCE
}

/// The direction in which it wanders on.
pub(super) fn wander(steering: &mut Steering, agent: &Agent, delta: f32) -> Vec2 {
    let mut roll = || {
        steering.dice = steering.dice.wrapping_add(0x9E37_79B9);
        let mixed = (steering.dice ^ steering.dice >> 16).wrapping_mul(0x21F0_AAAD);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x735A_2D97);
        (mixed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    // A wall takes the speed of one that walks into it head-on.
    let is_moving = agent.velocity.length_squared() > 1e-2;
    let heading = match is_moving {
        true => agent.velocity.normalize(),
        false => Rotation::new(roll() * PI) * Vec2::X,
    };
    // The noise grows with the root of the time, so the curves are alike at any length of step.
    let faded = (delta / WANDER_MEMORY).min(1.0);
    let noise = roll() * WANDER_TURN * (3.0 * faded * (2.0 - faded)).sqrt();
    steering.wander_turn = steering.wander_turn * (1.0 - faded) + noise;

    let has_home = steering.mode == SteeringMode::Wander && !steering.target_gone;
    let turn = match has_home && !steering.sees(agent.position, agent.goal) {
        true => {
            let angle = libm::atan2f(
                heading.perp_dot(agent.direction),
                heading.dot(agent.direction),
            );
            angle.clamp(-HOMEWARD_TURN * delta, HOMEWARD_TURN * delta)
        }
        false => steering.wander_turn * delta,
    };
    Rotation::new(turn) * heading
}
