//! Bounces, which are worked out before Rapier's solver sees the contacts.
//!
//! Rapier first stops everything that collides and then gives each contact point one push. That
//! spins a box that lands flat, and spreads a blow over a row of balls. Here each impact is solved
//! whole, and hands the blow on to the next. Rapier gets bodies that are already parting, so its own
//! restitution stays 0.

mod meeting;
mod solver;

use std::collections::VecDeque;
use std::ops::Range;

use glam::Vec2;
use rapier2d::prelude::{ColliderHandle, ContactPair, IntegrationParameters, RigidBodyHandle};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::meeting::{Intruder, Meeting};
use self::solver::{Limit, Solver};
use super::State;
use super::joint::{Hold, rows_of};

/// The most bodies in one impact. Rapier carries the blow on from there.
const MOST_BODIES: usize = 12;

/// How many impacts may follow from the first ones of a step: this many, and some for each of those.
/// Rapier stops the rest.
const MOST_ECHOES: usize = 256;
const ECHOES_PER_IMPACT: usize = 4;

/// How often one pair may bounce in a step. A ball that is wedged between two walls would never stop.
const MOST_REPEATS: usize = 8;

/// Two colliders, in the order of their [`ContactPair`].
pub(super) type PairKey = [ColliderHandle; 2];

/// What the bounces of a step did to the second collider of a pair.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Blow {
    /// Along the normals.
    pub strength: f32,
    /// With friction.
    pub impulse: Vec2,
}

/// The impacts of one instant, which set each other off.
struct Impacts<'a> {
    parameters: &'a IntegrationParameters,
    /// The pairs that may be struck, each with whether it counts even if nothing bounces there.
    queue: VecDeque<(PairKey, bool)>,
    solver: Solver,
    /// The pairs of the impact that is being solved, each with its rows.
    pairs: Vec<(PairKey, Range<usize>)>,
}

impl Impacts<'_> {
    /// Collects the contacts and joints through which an impact acts at once. A bouncy contact that is
    /// not struck yet is left for an impact of its own, which is how a blow runs along a row of balls.
    fn gather(&mut self, state: &State, struck: &Meeting) {
        self.solver.clear();
        self.pairs.clear();
        self.add_pair(struck);
        let mut joints = SmallVec::<[_; 8]>::new();
        let mut next = 0;
        while let Some(member) = self.solver.members.get(next) {
            next += 1;
            if !member.is_dynamic {
                continue;
            }
            let handle = member.handle;
            for pair in state.pairs_of(handle) {
                let Some(meeting) = Meeting::of(state, self.parameters, pair) else {
                    continue;
                };
                if self.pairs.iter().any(|it| it.0 == meeting.key()) {
                    continue;
                }
                let is_bouncy = meeting.is_bouncy();
                if self.has_room_for(state, meeting.bodies) && (!is_bouncy || meeting.is_struck()) {
                    self.add_pair(&meeting);
                } else if is_bouncy {
                    self.queue.push_back((meeting.key(), false));
                }
            }
            for (first, second, id, joint) in state.joints.attached_joints(handle) {
                if joints.contains(&id) || !self.has_room_for(state, [first, second]) {
                    continue;
                }
                joints.push(id);
                let members = [first, second].map(|it| self.solver.enlist(&state.bodies, it));
                for row in rows_of(joint, &state.bodies) {
                    let (sign, bias, limit) = match row.hold {
                        Hold::Lock => (1.0, 0.0, Limit::Within(f64::MAX)),
                        Hold::Stop if row.impulse != 0.0 => {
                            (row.impulse.signum(), 0.0, Limit::Push { restitution: 0.0 })
                        }
                        Hold::Motor { speed, force } => {
                            let most = f64::from(force) * f64::from(self.parameters.dt);
                            (1.0, -speed, Limit::Within(most))
                        }
                        Hold::Stop | Hold::Spring => continue,
                    };
                    let levers = row.levers.map(|it| it * sign);
                    (self.solver).add(members, row.direction * sign, levers, bias, limit);
                }
            }
        }
    }

    fn has_room_for(&self, state: &State, bodies: [RigidBodyHandle; 2]) -> bool {
        let is_in =
            |it: RigidBodyHandle| !state.bodies[it].is_dynamic() || self.solver.find(it).is_some();
        self.solver.members.len() < MOST_BODIES || bodies.into_iter().all(is_in)
    }

    fn add_pair(&mut self, meeting: &Meeting) {
        let first_row = self.solver.rows.len();
        meeting.add_rows(&mut self.solver);
        (self.pairs).push((meeting.key(), first_row..self.solver.rows.len()));
        if meeting.is_bouncy() {
            self.queue.push_back((meeting.key(), false));
        }
    }

    /// Gives the bodies their new velocities, and notes the blows.
    fn finish(&self, state: &mut State) {
        for member in self.solver.members.iter().filter(|it| it.is_dynamic) {
            if state.bodies[member.handle].is_sleeping() {
                (state.islands).wake_up(&mut state.bodies, member.handle, true);
            }
            let body = &mut state.bodies[member.handle];
            body.set_linvel(member.linear.as_vec2(), false);
            body.set_angvel(member.angular as f32, false);
        }
        for (key, rows) in &self.pairs {
            let blow = state.blows.entry(*key).or_default();
            for row in &self.solver.rows[rows.clone()] {
                if matches!(row.limit, Limit::Push { .. }) {
                    blow.strength += row.total as f32;
                }
                blow.impulse += (row.direction * row.total).as_vec2();
            }
        }
    }
}

impl State {
    /// Bounces what is about to collide, and stops the pairs in `caught` whether they bounce or not.
    /// The contacts must be those of the bodies as they lie now.
    pub(super) fn bounce(&mut self, parameters: &IntegrationParameters, caught: &[PairKey]) {
        let mut impacts = Impacts {
            parameters,
            queue: caught.iter().map(|it| (*it, true)).collect(),
            solver: Solver::default(),
            pairs: Vec::new(),
        };
        let mut intruders = Vec::new();
        if caught.is_empty() {
            for key in self.struck_pairs(parameters) {
                impacts.queue.push_back((key, false));
                intruders.extend(self.meeting(parameters, key).and_then(|it| it.intruder()));
            }
        }
        let mut allowance = MOST_ECHOES + impacts.queue.len() * (1 + ECHOES_PER_IMPACT);
        let mut repeats = FxHashMap::<PairKey, usize>::default();
        while let Some((key, is_caught)) = impacts.queue.pop_front()
            && allowance > 0
        {
            let meeting = self.meeting(parameters, key);
            let Some(meeting) = meeting.filter(|it| is_caught || it.is_struck()) else {
                continue;
            };
            let repeats = repeats.entry(meeting.key()).or_default();
            if *repeats < MOST_REPEATS {
                *repeats += 1;
                impacts.gather(self, &meeting);
                impacts.solver.solve();
                impacts.finish(self);
                allowance -= 1;
            }
        }
        intruders
            .iter()
            .for_each(|it| self.back_off(it, parameters.dt));
    }

    fn meeting<'a>(
        &'a self,
        parameters: &'a IntegrationParameters,
        [first, second]: PairKey,
    ) -> Option<Meeting<'a>> {
        Meeting::of(
            self,
            parameters,
            self.narrow_phase.contact_pair(first, second)?,
        )
    }

    /// Takes a body back out of the one that it struck, as far as they will not part by themselves.
    /// Rapier would push both, and leave a row of balls behind the other adrift.
    fn back_off(&mut self, it: &Intruder, delta: f32) {
        let parting = self.bodies[it.body].linvel() - self.bodies[it.host].linvel();
        let left = it.depth - parting.dot(it.way_out).max(0.0) * delta;
        if left > 0.0 {
            let body = &mut self.bodies[it.body];
            body.set_translation(body.translation() + it.way_out * left, false);
        }
    }

    /// Looks from the side of the springy colliders or of the awake bodies, whichever are fewer.
    fn struck_pairs(&self, parameters: &IntegrationParameters) -> Vec<PairKey> {
        let mut struck = Vec::new();
        let mut look_at = |pair| {
            let meeting = Meeting::of(self, parameters, pair);
            struck.extend(meeting.filter(Meeting::is_struck).map(|it| it.key()));
        };
        if self.surfaces.count() < self.islands.num_active_bodies() && self.stand_ins.is_empty() {
            for serial in self.surfaces.springy() {
                let pairs = (self.narrow_phase).contact_pairs_with(self.collider_links[&serial]);
                pairs.for_each(&mut look_at);
            }
        } else {
            let awake = self.islands.active_bodies();
            awake.flat_map(|it| self.pairs_of(it)).for_each(look_at);
        }
        struck.sort_unstable_by_key(|it| it.map(ColliderHandle::into_raw_parts));
        struck.dedup();
        struck
    }

    /// How hard a pair has pushed on each other in the last step.
    pub(super) fn impulse_of(&self, pair: &ContactPair) -> f32 {
        let blow = self.blows.get(&[pair.collider1, pair.collider2]);
        solved_blow(pair).strength + blow.map_or(0.0, |it| it.strength)
    }

    /// How hard a pair that has begun to touch at this relative velocity hits. It is told of from a
    /// little way off, so Rapier may not have stopped it yet.
    pub(super) fn impulse_of_impact(
        &self,
        parameters: &IntegrationParameters,
        [first, second]: PairKey,
        approach: Approach,
    ) -> f32 {
        let Some(pair) = self.narrow_phase.contact_pair(first, second) else {
            return approach.impulse;
        };
        let bounces = |it: &Meeting| approach.speed > it.least_speed(approach.normal);
        let meeting = Meeting::of(self, parameters, pair).filter(bounces);
        let restitution = meeting.map_or(0.0, |it| it.surfaces.restitution(approach.speed));
        match self.blows.contains_key(&[pair.collider1, pair.collider2]) {
            true => self.impulse_of(pair),
            false => (self.impulse_of(pair)).max(approach.impulse * (1.0 + restitution)),
        }
    }
}

/// How two bodies came at each other.
#[derive(Clone, Copy, Default)]
pub(super) struct Approach {
    normal: Vec2,
    speed: f32,
    /// What it takes to stop them, if nothing else holds either.
    impulse: f32,
}

impl Approach {
    /// `normal` points from the second body to the first.
    pub fn of(bodies: [&rapier2d::prelude::RigidBody; 2], point: Vec2, normal: Vec2) -> Self {
        let softness = bodies.iter().filter(|it| it.is_dynamic()).map(|body| {
            let (mass, arm) = (body.mass_properties(), point - body.center_of_mass());
            let lever = arm.perp_dot(normal);
            mass.effective_inv_mass.x + mass.effective_world_inv_inertia * lever * lever
        });
        let [first, second] = bodies.map(|it| it.velocity_at_point(point));
        let (speed, softness) = ((second - first).dot(normal).max(0.0), softness.sum::<f32>());
        Self {
            normal,
            speed,
            impulse: if softness > 0.0 {
                speed / softness
            } else {
                0.0
            },
        }
    }
}

/// What Rapier's last step did to the second collider of a pair.
pub(super) fn solved_blow(pair: &ContactPair) -> Blow {
    let mut blow = Blow::default();
    for manifold in pair.manifolds() {
        let normal = manifold.data.normal;
        for contact in &manifold.data.solver_contacts {
            let data = &manifold.points[contact.contact_indices()[0] as usize].data;
            blow.strength += data.impulse;
            blow.impulse += normal * data.impulse + normal.perp() * data.tangent_impulse.x;
        }
    }
    blow
}
