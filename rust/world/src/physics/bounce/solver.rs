//! Works out the impulses of one impact among a few bodies.
//!
//! It follows Poisson's law: first the impulses that end every approach, and then the share of each
//! that its restitution gives back. Unlike a target speed for each contact, that also holds where a
//! floor or a joint takes part of the blow.

use glam::{DVec2, Vec2};
use rapier2d::prelude::{RigidBody, RigidBodyHandle, RigidBodySet};

/// The most sweeps over the rows in each of the two phases.
const MOST_SWEEPS: usize = 24;

/// A phase ends when no sweep changes a speed by more than this share of what the first one did.
const TOLERANCE: f64 = 1e-3;

/// A body's velocities, and how impulses change them.
pub(super) struct Member {
    pub handle: RigidBodyHandle,
    pub is_dynamic: bool,
    pub linear: DVec2,
    pub angular: f64,
    centre: DVec2,
    inverse_mass: f64,
    inverse_inertia: f64,
}

impl Member {
    fn of(handle: RigidBodyHandle, body: &RigidBody) -> Self {
        let (mass, is_dynamic) = (body.mass_properties(), body.is_dynamic());
        let if_dynamic = |value: f32| if is_dynamic { value.into() } else { 0.0 };
        Self {
            handle,
            is_dynamic,
            linear: body.linvel().as_dvec2(),
            angular: body.angvel().into(),
            centre: body.center_of_mass().as_dvec2(),
            inverse_mass: if_dynamic(mass.effective_inv_mass.x),
            inverse_inertia: if_dynamic(mass.effective_world_inv_inertia),
        }
    }

    fn push(&mut self, direction: DVec2, lever: f64, impulse: f64) {
        self.linear += direction * (impulse * self.inverse_mass);
        self.angular += lever * impulse * self.inverse_inertia;
    }
}

/// Which impulses a row may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limit {
    /// Any up to this size, in either direction.
    Within(f64),
    /// Only ones that push, of which this share comes back.
    Push { restitution: f64 },
    /// Any up to `coefficient` times that of the row with the index `normal`.
    Friction { normal: usize, coefficient: f64 },
}

/// One way in which the second of two bodies can move against the first.
#[derive(Clone, Copy)]
pub(super) struct Row {
    members: [usize; 2],
    pub direction: DVec2,
    levers: [f64; 2],
    /// Added to the speed, which the impulse tries to make zero.
    bias: f64,
    pub limit: Limit,
    /// How much its own impulse changes its speed.
    softness: f64,
    /// Whether the next row is the other point of the same two faces.
    has_twin: bool,
    /// The least impulse of the running phase, if it pushes.
    least: f64,
    impulse: f64,
    /// The impulse of both phases.
    pub total: f64,
}

#[derive(Default)]
pub(super) struct Solver {
    pub members: Vec<Member>,
    pub rows: Vec<Row>,
}

impl Solver {
    pub fn clear(&mut self) {
        self.members.clear();
        self.rows.clear();
    }

    pub fn find(&self, handle: RigidBodyHandle) -> Option<usize> {
        self.members.iter().position(|it| it.handle == handle)
    }

    /// The index of a body, which joins if it has none.
    pub fn enlist(&mut self, bodies: &RigidBodySet, handle: RigidBodyHandle) -> usize {
        self.find(handle).unwrap_or_else(|| {
            self.members.push(Member::of(handle, &bodies[handle]));
            self.members.len() - 1
        })
    }

    /// Adds a row for the motion along `direction` of a point on each body.
    pub fn add_at(
        &mut self,
        members: [usize; 2],
        points: [Vec2; 2],
        direction: Vec2,
        bias: f32,
        limit: Limit,
    ) {
        let lever = |side: usize| {
            let arm = points[side].as_dvec2() - self.members[members[side]].centre;
            arm.perp_dot(direction.as_dvec2()) as f32
        };
        self.add(members, direction, [lever(0), lever(1)], bias, limit);
    }

    pub fn add(
        &mut self,
        members: [usize; 2],
        direction: Vec2,
        levers: [f32; 2],
        bias: f32,
        limit: Limit,
    ) {
        let mut row = Row {
            members,
            direction: direction.as_dvec2(),
            levers: levers.map(f64::from),
            bias: bias.into(),
            limit,
            softness: 0.0,
            has_twin: false,
            least: 0.0,
            impulse: 0.0,
            total: 0.0,
        };
        row.softness = self.coupling(&row, &row);
        self.rows.push(row);
    }

    /// Has the last two rows solved as one. One after the other, the two corners of a box that lands
    /// flat would leave it spinning.
    pub fn pair_last_two(&mut self) {
        let first = self.rows.len() - 2;
        self.rows[first].has_twin = true;
    }

    pub fn solve(&mut self) {
        self.relax();
        let mut bounces = false;
        for at in 0..self.rows.len() {
            let row = &mut self.rows[at];
            row.total = std::mem::take(&mut row.impulse);
            if let Limit::Push { restitution } = row.limit {
                row.least = row.total * restitution;
                bounces |= row.least > 0.0;
                self.set_impulse(at, self.rows[at].least);
            }
        }
        if bounces {
            self.relax();
            (self.rows.iter_mut()).for_each(|row| row.total += row.impulse);
        }
    }

    fn relax(&mut self) {
        let mut first_change = 0.0;
        for sweep in 0..MOST_SWEEPS {
            let (mut change, mut at) = (0.0_f64, 0);
            while at < self.rows.len() {
                if self.rows[at].has_twin
                    && let Some([first, second]) = self.solve_twins(at)
                {
                    change = change.max(self.set_impulse(at, first));
                    change = change.max(self.set_impulse(at + 1, second));
                    at += 2;
                } else {
                    change = change.max(self.set_impulse(at, self.solve_row(&self.rows[at])));
                    at += 1;
                }
            }
            if sweep == 0 {
                first_change = change;
            }
            if change <= first_change * TOLERANCE {
                return;
            }
        }
    }

    fn solve_row(&self, row: &Row) -> f64 {
        if row.softness <= 0.0 {
            return row.impulse;
        }
        let wanted = row.impulse - self.speed(row) / row.softness;
        let most = match row.limit {
            Limit::Push { .. } => return wanted.max(row.least),
            Limit::Within(most) => most,
            Limit::Friction {
                normal,
                coefficient,
            } => self.rows[normal].impulse * coefficient,
        };
        wanted.max(-most).min(most)
    }

    /// Tries each choice of which of the two push harder than they must. It gives nothing for two
    /// that act alike, as on a body that cannot turn.
    fn solve_twins(&self, at: usize) -> Option<[f64; 2]> {
        let (a, b) = (&self.rows[at], &self.rows[at + 1]);
        let (aa, ab, bb) = (a.softness, self.coupling(a, b), b.softness);
        let determinant = aa * bb - ab * ab;
        if determinant <= aa * bb * 1e-9 {
            return None;
        }
        // The speeds with the least impulses.
        let (extra_a, extra_b) = (a.impulse - a.least, b.impulse - b.least);
        let speed_a = self.speed(a) - aa * extra_a - ab * extra_b;
        let speed_b = self.speed(b) - ab * extra_a - bb * extra_b;
        let both = [ab * speed_b - bb * speed_a, ab * speed_a - aa * speed_b];
        let [x, y] = if speed_a >= 0.0 && speed_b >= 0.0 {
            [0.0, 0.0]
        } else if speed_a < 0.0 && speed_b - ab * speed_a / aa >= 0.0 {
            [-speed_a / aa, 0.0]
        } else if speed_b < 0.0 && speed_a - ab * speed_b / bb >= 0.0 {
            [0.0, -speed_b / bb]
        } else {
            both.map(|it| (it / determinant).max(0.0))
        };
        Some([a.least + x, b.least + y])
    }

    fn speed(&self, row: &Row) -> f64 {
        let of = |side: usize| {
            let member = &self.members[row.members[side]];
            member.linear.dot(row.direction) + member.angular * row.levers[side]
        };
        of(1) - of(0) + row.bias
    }

    /// How much an impulse in one row changes the speed of another between the same two bodies.
    fn coupling(&self, a: &Row, b: &Row) -> f64 {
        let of = |side: usize| {
            let member = &self.members[a.members[side]];
            member.inverse_mass * a.direction.dot(b.direction)
                + member.inverse_inertia * a.levers[side] * b.levers[side]
        };
        of(0) + of(1)
    }

    /// Gives how much this changes the row's speed.
    fn set_impulse(&mut self, at: usize, impulse: f64) -> f64 {
        let row = &mut self.rows[at];
        let change = impulse - row.impulse;
        if change != 0.0 {
            row.impulse = impulse;
            self.members[row.members[0]].push(row.direction, row.levers[0], -change);
            self.members[row.members[1]].push(row.direction, row.levers[1], change);
        }
        change.abs() * row.softness
    }
}
