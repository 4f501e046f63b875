//! Bounces, which are worked out before Rapier's solver sees the contacts.
//!
//! Rapier first stops everything that collides and then gives each contact point one push. That
//! spins a box that lands flat, and spreads a blow over a row of balls. Here each impact is solved
//! whole, and hands the blow on to the next. Rapier gets bodies that are already parting, so its own
//! restitution stays 0.

mod solver;

use std::collections::VecDeque;
use std::ops::Range;

use glam::Vec2;
use rapier2d::parry::utils::PoseOpt;
use rapier2d::prelude::{
    ColliderHandle, ContactManifold, ContactPair, IntegrationParameters, RigidBodyHandle,
    SolverFlags,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use solver::{Limit, Solver};

use super::State;
use super::joint::{Hold, rows_of};
use super::surface::SurfacePair;

/// The most bodies in one impact. Rapier carries the blow on from there.
const MOST_BODIES: usize = 12;

/// How many impacts may follow from the first ones of a step: this many, and some for each of those.
/// Rapier stops the rest.
const MOST_ECHOES: usize = 256;
const ECHOES_PER_IMPACT: usize = 4;

/// How often one pair may bounce in a step. A ball that is wedged between two walls would never stop.
const MOST_REPEATS: usize = 8;

/// What gravity and forces add to a speed in this many steps is too slow to bounce, so bodies settle.
const SETTLING_STEPS: f32 = 3.0;

/// In metres a second: a slower approach is the solver's noise.
const LEAST_SPEED: f32 = 0.01;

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

/// Where two faces meet.
#[derive(Clone, Copy)]
struct Point {
    /// On each body.
    places: [Vec2; 2],
    distance: f32,
}

/// A manifold's part in an impact.
struct Touch {
    normal: Vec2,
    friction: f32,
    points: SmallVec<[Point; 2]>,
    /// What comes back, if it is struck in this step. If not, it only keeps the two apart.
    restitution: Option<f32>,
}

/// A dynamic body that has flown into another one during the last step.
struct Intruder {
    body: RigidBodyHandle,
    host: RigidBodyHandle,
    way_out: Vec2,
    depth: f32,
}

/// A pair of colliders as they move now.
struct Meeting<'a> {
    state: &'a State,
    parameters: &'a IntegrationParameters,
    pair: &'a ContactPair,
    bodies: [RigidBodyHandle; 2],
    surfaces: SurfacePair<'a>,
}

impl<'a> Meeting<'a> {
    fn of(
        state: &'a State,
        parameters: &'a IntegrationParameters,
        pair: &'a ContactPair,
    ) -> Option<Self> {
        if !pair.has_any_active_contact() {
            return None;
        }
        let colliders = [pair.collider1, pair.collider2].map(|it| &state.colliders[it]);
        let bodies = [colliders[0].parent()?, colliders[1].parent()?];
        let gives_way = colliders[0]
            .solver_groups()
            .test(colliders[1].solver_groups());
        (gives_way && bodies.iter().any(|it| state.bodies[*it].is_dynamic())).then(|| Self {
            state,
            parameters,
            pair,
            bodies,
            surfaces: state.surfaces.pair(colliders),
        })
    }

    fn key(&self) -> PairKey {
        [self.pair.collider1, self.pair.collider2]
    }

    fn touches(&self) -> impl Iterator<Item = Touch> {
        let is_solid = |it: &&ContactManifold| {
            !it.data.solver_contacts.is_empty()
                && (it.data.solver_flags).contains(SolverFlags::COMPUTE_RIGID_IMPULSES)
        };
        (self.pair.manifolds().iter().filter(is_solid)).map(|it| self.touch(it))
    }

    fn is_bouncy(&self) -> bool {
        self.surfaces.restitution(f32::MAX) > 0.0
    }

    fn is_struck(&self) -> bool {
        self.surfaces.is_springy() && self.touches().any(|it| it.restitution.is_some())
    }

    /// The faster of two dynamic bodies, if they overlap.
    fn intruder(&self) -> Option<Intruder> {
        let touch = self.touches().find(|it| it.restitution.is_some())?;
        let [first, second] = self.bodies.map(|it| &self.state.bodies[it]);
        let speeds = [
            first.linvel().dot(touch.normal),
            -second.linvel().dot(touch.normal),
        ];
        let side = usize::from(speeds[1] > speeds[0]);
        let depth = touch
            .points
            .iter()
            .map(|it| -it.distance)
            .fold(0.0, f32::max);
        (first.is_dynamic() && second.is_dynamic()).then(|| Intruder {
            body: self.bodies[side],
            host: self.bodies[1 - side],
            way_out: touch.normal * [-1.0, 1.0][side],
            depth: depth.min(speeds[side] * self.parameters.dt),
        })
    }

    fn touch(&self, manifold: &ContactManifold) -> Touch {
        let (data, bodies) = (&manifold.data, &self.state.bodies);
        let near = data.solver_contacts.iter().map(|contact| {
            let (first, second) = data.solver_contact_world_points(contact, bodies);
            // The arms of a contact that Rapier reuses do not turn with a rolling ball, as these do.
            let arms = &manifold.points[contact.contact_indices()[0] as usize].data;
            let place = |side: usize, arm: Vec2| match &bodies[self.bodies[side]] {
                body if body.is_dynamic() => body.center_of_mass() + arm,
                _ => first.midpoint(second),
            };
            Point {
                places: [place(0, arms.solver_dp1), place(1, arms.solver_dp2)],
                distance: (second - first).dot(data.normal),
            }
        });
        let mut touch = Touch {
            normal: data.normal,
            friction: data.friction,
            points: near.collect(),
            restitution: None,
        };
        if self.surfaces.is_springy() {
            touch.restitution = self.restitution(&touch.points, data.normal);
            // A box that has bounced on one corner may reach the other in the same step.
            if touch.restitution.is_none()
                && let Some(far) = self.far_point(manifold)
            {
                touch.restitution = self.restitution(&[far], data.normal);
                touch.points.extend(touch.restitution.map(|_| far));
            }
        }
        touch
    }

    /// The corner of two faces that Rapier found too far apart to be a contact.
    fn far_point(&self, manifold: &ContactManifold) -> Option<Point> {
        let [near] = &manifold.data.solver_contacts[..] else {
            return None;
        };
        let far = (manifold.points).get(1 - near.contact_indices()[0].min(1) as usize)?;
        let [first, second] = self.key().map(|it| self.state.colliders[it].position());
        let first = manifold.subshape_pos1().prepend_to(first) * far.local_p1;
        let second = manifold.subshape_pos2().prepend_to(second) * far.local_p2;
        let distance = (second - first).dot(manifold.data.normal);
        (distance >= self.parameters.prediction_distance()).then_some(Point {
            places: [first.midpoint(second); 2],
            distance,
        })
    }

    /// How fast the second surface moves against the first by the surfaces' own speeds.
    fn surface_velocity(&self, point: &Point, normal: Vec2) -> Vec2 {
        -(self.surfaces).velocity(&self.state.bodies, point.places[0], normal)
    }

    fn accelerations(&self, normal: Vec2) -> [f32; 2] {
        (self.bodies).map(|it| self.state.acceleration(&self.state.bodies[it]).dot(normal))
    }

    /// The restitution, if one of the points is reached in this step and fast enough to bounce.
    fn restitution(&self, points: &[Point], normal: Vec2) -> Option<f32> {
        // Rapier starts to brake one substep ahead.
        let delta = self.parameters.dt + self.state.substep;
        let [first, second] = self.accelerations(normal);
        let speeds = points.iter().filter_map(|point| {
            let of = |side: usize| {
                self.state.bodies[self.bodies[side]].velocity_at_point(point.places[side])
            };
            let speed = (of(0) - of(1) - self.surface_velocity(point, normal)).dot(normal);
            (point.distance <= (speed + (first - second).max(0.0) * delta) * delta).then_some(speed)
        });
        let speed = speeds.reduce(f32::max)?;
        (speed > self.least_speed(normal)).then(|| self.surfaces.restitution(speed))
    }

    fn least_speed(&self, normal: Vec2) -> f32 {
        let [first, second] = self.accelerations(normal);
        let pressing = first.abs().max(second.abs());
        (pressing * self.parameters.dt * SETTLING_STEPS)
            .max(LEAST_SPEED * self.parameters.length_unit)
    }

    fn add_rows(&self, solver: &mut Solver) {
        let members = self.bodies.map(|it| solver.enlist(&self.state.bodies, it));
        for touch in self.touches() {
            let (normal, first_row) = (touch.normal, solver.rows.len());
            // Rapier's velocities lag half a substep behind its positions. Left as they are, each
            // bounce would lose a little height.
            let [first, second] = self.accelerations(normal);
            let lag =
                (touch.restitution).map_or(0.0, |_| (second - first) * self.state.substep / 2.0);
            let restitution = touch.restitution.unwrap_or_default().into();
            for point in &touch.points {
                let bias = self.surface_velocity(point, normal).dot(normal) + lag;
                let limit = Limit::Push { restitution };
                solver.add_at(members, point.places, normal, bias, limit);
            }
            if touch.points.len() == 2 {
                solver.pair_last_two();
            }
            for (at, point) in touch.points.iter().enumerate() {
                let bias = self.surface_velocity(point, normal).dot(normal.perp());
                let limit = Limit::Friction {
                    normal: first_row + at,
                    coefficient: touch.friction.into(),
                };
                solver.add_at(members, point.places, normal.perp(), bias, limit);
            }
        }
    }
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
