//! How one pair of colliders meets, and whether that is a bounce.

use glam::Vec2;
use rapier2d::parry::utils::PoseOpt;
use rapier2d::prelude::{
    ContactManifold, ContactPair, IntegrationParameters, RigidBodyHandle, SolverFlags,
};
use smallvec::SmallVec;

use super::PairKey;
use super::solver::{Limit, Solver};
use crate::physics::State;
use crate::physics::surface::SurfacePair;

/// What gravity and forces add to a speed in this many steps is too slow to bounce, so bodies settle.
const SETTLING_STEPS: f32 = 3.0;

/// In metres a second: a slower approach is the solver's noise.
const LEAST_SPEED: f32 = 0.01;

/// Where two faces meet.
#[derive(Clone, Copy)]
pub(super) struct Point {
    /// On each body.
    places: [Vec2; 2],
    distance: f32,
}

/// A manifold's part in an impact.
pub(super) struct Touch {
    pub normal: Vec2,
    friction: f32,
    pub points: SmallVec<[Point; 2]>,
    /// What comes back, if it is struck in this step. If not, it only keeps the two apart.
    pub restitution: Option<f32>,
}

/// A dynamic body that has flown into another one during the last step.
pub(super) struct Intruder {
    pub body: RigidBodyHandle,
    pub host: RigidBodyHandle,
    pub way_out: Vec2,
    pub depth: f32,
}

/// A pair of colliders as they move now.
pub(super) struct Meeting<'a> {
    state: &'a State,
    pub parameters: &'a IntegrationParameters,
    pair: &'a ContactPair,
    pub bodies: [RigidBodyHandle; 2],
    pub surfaces: SurfacePair<'a>,
}

impl<'a> Meeting<'a> {
    pub fn of(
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

    pub fn key(&self) -> PairKey {
        [self.pair.collider1, self.pair.collider2]
    }

    fn touches(&self) -> impl Iterator<Item = Touch> {
        let is_solid = |it: &&ContactManifold| {
            !it.data.solver_contacts.is_empty()
                && (it.data.solver_flags).contains(SolverFlags::COMPUTE_RIGID_IMPULSES)
        };
        (self.pair.manifolds().iter().filter(is_solid)).map(|it| self.touch(it))
    }

    pub fn is_bouncy(&self) -> bool {
        self.surfaces.restitution(f32::MAX) > 0.0
    }

    pub fn is_struck(&self) -> bool {
        self.surfaces.is_springy() && self.touches().any(|it| it.restitution.is_some())
    }

    /// The faster of two dynamic bodies, if they overlap.
    pub fn intruder(&self) -> Option<Intruder> {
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
    pub fn restitution(&self, points: &[Point], normal: Vec2) -> Option<f32> {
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

    pub fn least_speed(&self, normal: Vec2) -> f32 {
        let [first, second] = self.accelerations(normal);
        let pressing = first.abs().max(second.abs());
        (pressing * self.parameters.dt * SETTLING_STEPS)
            .max(LEAST_SPEED * self.parameters.length_unit)
    }

    pub fn add_rows(&self, solver: &mut Solver) {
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
