//! The ways in which a joint holds its bodies, as Rapier's solver has them.

use glam::Vec2;
use rapier2d::prelude::{ImpulseJoint, RigidBodySet};
use smallvec::SmallVec;

/// Rapier's index of turning, after the two directions.
const TURN: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hold {
    Lock,
    /// A limit, or a taut rope.
    Stop,
    Motor {
        speed: f32,
        force: f32,
    },
    Spring,
}

/// One way in which a joint's second body can move against its first.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub hold: Hold,
    /// Zero for turning.
    pub direction: Vec2,
    /// What each body's angular velocity adds to its speed along the row.
    pub levers: [f32; 2],
    /// What the second body got in Rapier's last substep.
    pub impulse: f32,
}

/// The locks come first, in Rapier's order.
pub(crate) fn rows_of(joint: &ImpulseJoint, bodies: &RigidBodySet) -> SmallVec<[Row; 4]> {
    let (data, ends) = (
        &joint.data,
        [joint.body1(), joint.body2()].map(|it| &bodies[it]),
    );
    let frame = ends[0].position() * data.local_frame1;
    let anchor = ends[1].position() * data.local_frame2.translation;
    let row = |axis: usize, hold, impulse: f32| {
        let direction = match axis {
            TURN => Vec2::ZERO,
            _ if data.coupled_axes.is_empty() => frame.rotation * Vec2::AXES[axis],
            _ => (anchor - frame.translation).normalize_or_zero(),
        };
        let levers = ends.map(|body| match axis {
            TURN => 1.0,
            _ => (anchor - body.center_of_mass()).perp_dot(direction),
        });
        Row {
            hold,
            direction,
            levers,
            impulse: -impulse,
        }
    };
    let axes = |mask: u8| {
        [TURN, 0, 1]
            .into_iter()
            .filter(move |it| mask >> it & 1 != 0)
    };

    let mut rows = SmallVec::new();
    if data.is_enabled() {
        let locks = axes(data.locked_axes.bits());
        rows.extend(locks.map(|it| row(it, Hold::Lock, joint.impulses[it])));
        let stops = axes(data.limit_axes.bits());
        rows.extend(stops.map(|it| row(it, Hold::Stop, data.limits[it].impulse)));
        rows.extend(axes(data.motor_axes.bits()).map(|axis| {
            let motor = &data.motors[axis];
            let hold = match (motor.stiffness, motor.damping) {
                (0.0, 0.0) => Hold::Motor {
                    speed: motor.target_vel,
                    force: motor.max_force,
                },
                _ => Hold::Spring,
            };
            row(axis, hold, motor.impulse)
        }));
    }
    rows
}

/// The impulse that a joint gave its second body in Rapier's last substep.
///
/// Rapier takes from each lock and stop what the locks before it already hold, and its impulses are
/// those of what is left. So the same is done here.
pub(super) fn last_impulse(joint: &ImpulseJoint, bodies: &RigidBodySet) -> Vec2 {
    let ends = [joint.body1(), joint.body2()].map(|it| &bodies[it]);
    let coupling = |a: &Row, b: &Row| -> f32 {
        let moving = ends.iter().enumerate().filter(|(_, it)| it.is_dynamic());
        let parts = moving.map(|(side, body)| {
            let mass = body.mass_properties();
            mass.effective_inv_mass.x * a.direction.dot(b.direction)
                + mass.effective_world_inv_inertia * a.levers[side] * b.levers[side]
        });
        parts.sum()
    };
    let mut rows = rows_of(joint, bodies);
    for at in 0..rows.len() {
        let (lock, softness) = (rows[at], coupling(&rows[at], &rows[at]));
        if lock.hold != Hold::Lock || softness <= 0.0 {
            continue;
        }
        let later = rows[at + 1..].iter_mut();
        for row in later.filter(|it| matches!(it.hold, Hold::Lock | Hold::Stop)) {
            let share = coupling(row, &lock) / softness;
            row.direction -= lock.direction * share;
            row.levers = [0, 1].map(|side| row.levers[side] - lock.levers[side] * share);
        }
    }
    rows.iter().map(|it| it.direction * it.impulse).sum()
}
