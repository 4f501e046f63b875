//! Keeps continuous bodies from passing through other moving ones.
//!
//! Rapier sweeps a fast body against static colliders. Its sweep against moving ones takes each as
//! standing at the end of its way, and skips the continuous ones. So after each step the two ways of
//! such a pair are compared here, and a body that went too far is put back.
//!
//! Rapier's sweep also knows only turns of less than half a circle, and is lenient with what touches
//! already. So continuous and tumbling bodies are compared with the static colliders too.

use glam::Vec2;
use rapier2d::math::{Pose, Rotation};
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::query::DefaultQueryDispatcher;
use rapier2d::prelude::{
    Collider, ColliderHandle, IntegrationParameters, QueryFilter, RigidBodyHandle,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bounce::PairKey;
use super::joint::unwrapped;
use super::stand_in::is_stand_in;
use super::{State, Tag};
use crate::Store;
use crate::collision::{Convex, build_tree, lands_on, search_tree, up_of};

/// The most steps towards the time at which two pieces meet. Only a fast spin takes more than a few.
const MOST_ADVANCES: usize = 128;

/// How often the pairs are compared, since a body that is put back is in the way of the next.
const MOST_ROUNDS: usize = 8;

/// A pair that touched already is left to Rapier's solver, until it sinks in this many times as deep.
const LENIENCE: f32 = 4.0;

/// A body that is this many times as fast as the other is put back alone. So bullets do not hold up
/// what they hit.
const MUCH_FASTER: f32 = 4.0;

/// A body's way through a step.
#[derive(Clone, Copy)]
struct Way {
    end: Pose,
    /// The centre of mass, in the body's frame.
    centre: Vec2,
    shift: Vec2,
    turn: f32,
}

impl Way {
    fn at(&self, fraction: f32) -> Pose {
        let rest = 1.0 - fraction;
        if self.turn == 0.0 || rest == 0.0 {
            return Pose::from_parts(self.end.translation - self.shift * rest, self.end.rotation);
        }
        let rotation = Rotation::new(-self.turn * rest) * self.end.rotation;
        let centre = self.end * self.centre - self.shift * rest;
        Pose::from_parts(centre - rotation * self.centre, rotation)
    }

    /// Its first part, taken slowly enough to last the step.
    fn until(&self, fraction: f32) -> Self {
        Self {
            end: self.at(fraction),
            shift: self.shift * fraction,
            turn: self.turn * fraction,
            ..*self
        }
    }

    fn standing_at_end(&self) -> Self {
        Self {
            shift: Vec2::ZERO,
            turn: 0.0,
            ..*self
        }
    }

    /// How far the turn moves a point that is this far from the centre, at most.
    fn swing(&self, reach: f32) -> f32 {
        self.turn.abs().min(2.0) * reach
    }
}

/// A collider on its body's way.
#[derive(Clone, Copy)]
struct Traveller<'a> {
    collider: &'a Collider,
    way: Way,
    is_static: bool,
}

impl Traveller<'_> {
    fn pose(&self, fraction: f32) -> Pose {
        self.way.at(fraction) * (self.collider.position_wrt_parent().copied()).unwrap_or_default()
    }

    /// What it passes over, and how far any of its points moves.
    fn extent(&self) -> (Aabb, f32) {
        let last = self.collider.shape().compute_aabb(&self.pose(1.0));
        let centre = self.way.end * self.way.centre;
        let reach = (last.mins - centre).abs().max((last.maxs - centre).abs());
        let swing = self.way.swing(reach.length());
        let area = last.merged(&last.translated(-self.way.shift));
        (area.loosened(swing), self.way.shift.length() + swing)
    }

    /// Its pieces that may meet the other, as they lie at the end.
    fn pieces(&self, other: &Self) -> impl Iterator<Item = Convex> {
        let area = other.extent().0.loosened(self.extent().1);
        Convex::all(self.collider.shape(), self.pose(1.0), &area).into_iter()
    }

    /// Whether it stops what comes from this direction, and was this far away at first.
    fn stops(&self, piece: &Convex, normal: Vec2, fraction: f32, was_inside: bool) -> bool {
        let lands = || lands_on(normal, up_of(self.pose(fraction).rotation)) && !was_inside;
        piece.faces(normal) && (!Tag::of(self.collider).one_way || lands())
    }
}

/// One step's sweeps.
struct Sweeps<'a> {
    state: &'a State,
    store: &'a Store,
    parameters: &'a IntegrationParameters,
    /// The bodies that were put elsewhere, each with the round in which that last happened.
    changed: FxHashMap<RigidBodyHandle, (Way, usize)>,
}

impl<'a> Sweeps<'a> {
    fn way(&self, handle: RigidBodyHandle) -> Way {
        if let Some((way, _)) = self.changed.get(&handle) {
            return *way;
        }
        let (body, delta) = (&self.state.bodies[handle], self.parameters.dt);
        let mut way = Way {
            end: *body.position(),
            centre: body.local_center_of_mass(),
            shift: body.linvel() * delta,
            turn: body.angvel() * delta,
        };
        if body.is_dynamic() && !body.is_sleeping() {
            let start = self.store.placements[body.user_data as usize]
                .transform
                .pose();
            way.shift = body.center_of_mass() - start * way.centre;
            way.turn = unwrapped(
                (way.end.rotation * start.rotation.inverse()).angle(),
                way.turn,
            );
        }
        way
    }

    fn body_of(&self, collider: ColliderHandle) -> RigidBodyHandle {
        (self.state.colliders[collider].parent()).expect("each collider has a body")
    }

    fn traveller(&self, handle: ColliderHandle) -> Traveller<'a> {
        Traveller {
            collider: &self.state.colliders[handle],
            way: self.way(self.body_of(handle)),
            is_static: self.state.bodies[self.body_of(handle)].is_fixed(),
        }
    }

    fn solids(&self, body: RigidBodyHandle) -> impl Iterator<Item = ColliderHandle> + use<'a> {
        let state = self.state;
        let is_solid = |it: &Collider| it.is_enabled() && !it.is_sensor();
        let colliders = state.bodies[body].colliders().iter().copied();
        colliders.filter(move |it| is_solid(&state.colliders[*it]))
    }

    fn stop_each_other(&self, pair: PairKey) -> bool {
        let state = self.state;
        let [a, b] = pair.map(|it| &state.colliders[it]);
        let [first, second] = pair.map(|it| self.body_of(it));
        first != second
            && ![first, second]
                .iter()
                .any(|it| is_stand_in(&state.bodies[*it]))
            && (state.bodies[first].is_dynamic() || state.bodies[second].is_dynamic())
            && [a, b].iter().all(|it| it.is_enabled() && !it.is_sensor())
            && a.collision_groups().test(b.collision_groups())
            && a.solver_groups().test(b.solver_groups())
            && (state.joints.joints_between(first, second)).all(|it| it.1.data.contacts_enabled)
    }

    /// Visits the colliders that Rapier's step has left in an area.
    fn search(&self, area: &Aabb, mut visit: impl FnMut(ColliderHandle)) {
        let state = self.state;
        let pipeline = state.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &state.bodies,
            &state.colliders,
            QueryFilter::default(),
        );
        let near = |bounds: &Aabb| bounds.intersects(area);
        search_tree(pipeline.bvh, near, |leaf| {
            if let Some((_, handle)) = state.colliders.get_unknown_gen(leaf) {
                visit(handle);
            }
        });
    }

    /// The pairs of colliders whose ways come close, of which one is fast and one continuous, or one
    /// tumbles and one is static.
    fn close_pairs(&self, fast: &[RigidBodyHandle], tumbling: &[RigidBodyHandle]) -> Vec<PairKey> {
        let state = self.state;
        let fast = Vec::from_iter(fast.iter().flat_map(|it| self.solids(*it)));
        let areas = fast.iter().map(|it| self.traveller(*it).extent().0);
        let tree = build_tree(areas.enumerate().collect());
        let margin = self.parameters.prediction_distance();
        let mut pairs = Vec::new();
        for slot in &state.continuous {
            let body = state.body_links[slot].handle;
            for own in self.solids(body).filter(|_| !state.bodies[body].is_fixed()) {
                let (area, travel) = self.traveller(own).extent();
                let area = area.loosened(margin);
                let near = |bounds: &Aabb| bounds.intersects(&area);
                search_tree(&tree, near, |at| pairs.push([own, fast[at as usize]]));
                if travel > margin / 2.0 {
                    self.search(&area, |other| pairs.push([own, other]));
                }
            }
        }
        for own in tumbling.iter().flat_map(|it| self.solids(*it)) {
            self.search(&self.traveller(own).extent().0, |other| {
                pairs.extend(self.traveller(other).is_static.then_some([own, other]));
            });
        }
        pairs.retain(|it| self.stop_each_other(*it));
        (pairs.iter_mut()).for_each(|it| it.sort_unstable_by_key(|it| it.into_raw_parts()));
        pairs.sort_unstable_by_key(|it| it.map(ColliderHandle::into_raw_parts));
        pairs.dedup();
        pairs
    }

    /// The fraction of the step after which two colliders have sunk into each other just enough for
    /// Rapier to find their contact.
    fn time_of_impact(&self, pair: [Traveller; 2]) -> Option<f32> {
        let (mut first, others) = (None, Vec::from_iter(pair[1].pieces(&pair[0])));
        for own in pair[0].pieces(&pair[1]) {
            for other in &others {
                let before = first.unwrap_or(1.0);
                first = self.advance(&pair, [&own, other], before).or(first);
            }
        }
        first
    }

    /// Moves two pieces on by as much as cannot close the gap between them, again and again.
    fn advance(&self, pair: &[Traveller; 2], last: [&Convex; 2], before: f32) -> Option<f32> {
        let swing = |side: usize| {
            let way = &pair[side].way;
            way.turn.abs() * last[side].reach_from(way.end * way.centre)
        };
        let (swing, shift) = (swing(0) + swing(1), pair[0].way.shift - pair[1].way.shift);
        let slop = self.parameters.allowed_linear_error();
        let slop = slop.min((last[0].thickness() + last[1].thickness()) / 4.0);
        // A body that slides over the ground sinks in a little, and must not catch on the next piece.
        let on_ground = (0..2).find(|side| pair[1 - side].is_static);
        let least_depth = on_ground.map_or(0.0, |side| last[side].thickness() / 2.0);
        let (mut fraction, mut start) = (0.0, None);
        for round in 1.. {
            let piece = |side: usize| {
                let it = &pair[side];
                Convex::piece(it.collider.shape(), it.pose(fraction), last[side].index)
            };
            let (own, other) = (piece(0)?, piece(1)?);
            let gap = own.gap(Vec2::ZERO, &other);
            let start = *start.get_or_insert(gap.distance);
            let depth = match start < self.parameters.prediction_distance() {
                true => slop * LENIENCE - start.min(0.0),
                false => slop,
            };
            let (left, closing) = (
                gap.distance + depth.max(least_depth),
                swing - shift.dot(gap.normal),
            );
            if closing <= 0.0 {
                break;
            }
            if left <= slop / 4.0 || round == MOST_ADVANCES {
                let was_inside = start < -self.parameters.allowed_linear_error() * LENIENCE;
                let is_stopped = pair[1].stops(&other, gap.normal, fraction, was_inside)
                    && pair[0].stops(&own, -gap.normal, fraction, was_inside);
                return is_stopped.then_some(fraction);
            }
            fraction += left / closing;
            if fraction >= before {
                break;
            }
        }
        None
    }

    /// Puts two dynamic bodies back to where they met.
    fn put_back(&mut self, pair: PairKey, fraction: f32, round: usize) {
        let travellers = pair.map(|it| self.traveller(it));
        let travels = travellers.map(|it| it.extent().1);
        let faster = usize::from(travels[1] > travels[0]);
        if travels[faster] > travels[1 - faster] * MUCH_FASTER {
            let mut alone = travellers;
            alone[1 - faster].way = alone[1 - faster].way.standing_at_end();
            // The slower one must not have come to lie on the start of the other's way.
            let [a, b] = alone.map(|it| (it.collider.shape(), it.pose(0.0)));
            if let Some(own) = self
                .time_of_impact(alone)
                .filter(|_| !Convex::shapes_overlap(a, b))
            {
                let way = travellers[faster].way.until(own);
                self.changed
                    .insert(self.body_of(pair[faster]), (way, round));
                return;
            }
        }
        for (handle, traveller) in pair.into_iter().zip(travellers) {
            let way = traveller.way.until(fraction);
            self.changed.insert(self.body_of(handle), (way, round));
        }
    }

    /// Has a kinematic body take a dynamic one along from where they met, up to what is static.
    fn carry(&mut self, body: RigidBodyHandle, carrier: Way, fraction: f32, round: usize) {
        let mut way = self.way(body).until(fraction);
        let centre = way.end * way.centre;
        let mut ride = way.standing_at_end();
        ride.shift = carrier.end * carrier.at(fraction).inverse_transform_point(centre) - centre;
        ride.end.translation += ride.shift;
        let mut free = 1.0_f32;
        for own in self.solids(body) {
            let rider = Traveller {
                way: ride,
                ..self.traveller(own)
            };
            self.search(&rider.extent().0, |other| {
                if self.state.bodies[self.body_of(other)].is_fixed()
                    && self.stop_each_other([own, other])
                    && let Some(hit) = self.time_of_impact([rider, self.traveller(other)])
                {
                    free = free.min(hit);
                }
            });
        }
        way.end = ride.at(free);
        way.shift += ride.shift * free;
        self.changed.insert(body, (way, round));
    }

    /// Gives the pairs in which a kinematic body has caught a dynamic one.
    fn resolve(&mut self, pairs: &[PairKey]) -> Vec<PairKey> {
        let mut caught = Vec::new();
        for round in 0..MOST_ROUNDS {
            let is_due = |pair: &&PairKey| {
                let changes = pair.map(|it| self.changed.get(&self.body_of(it)));
                round == 0 || changes.iter().flatten().any(|it| it.1 + 1 == round)
            };
            let hit = |sweeps: &Self, pair: PairKey| {
                // A pair that has been put back meets at the very end.
                (sweeps.time_of_impact(pair.map(|it| sweeps.traveller(it))))
                    .filter(|it| *it < 0.999)
            };
            let due = pairs
                .iter()
                .filter(is_due)
                .filter(|it| !caught.contains(*it));
            let mut hits = Vec::from_iter(due.filter_map(|it| Some((hit(self, *it)?, *it))));
            if hits.is_empty() {
                break;
            }
            hits.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, pair) in hits {
                let Some(fraction) = hit(self, pair) else {
                    continue;
                };
                let bodies = pair.map(|it| self.body_of(it));
                match (bodies.iter()).position(|it| !self.state.bodies[*it].is_dynamic()) {
                    None => self.put_back(pair, fraction, round),
                    Some(side) if self.state.bodies[bodies[side]].is_fixed() => {
                        let way = self.way(bodies[1 - side]).until(fraction);
                        self.changed.insert(bodies[1 - side], (way, round));
                    }
                    Some(side) => {
                        self.carry(bodies[1 - side], self.way(bodies[side]), fraction, round);
                        caught.push(pair);
                    }
                }
            }
        }
        caught
    }
}

/// A kinematic body that has caught a dynamic one. The next step gives that its speed, which it must
/// get even if the kinematic one has stopped by then.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Catch {
    pub pair: PairKey,
    carrier: RigidBodyHandle,
    velocities: (Vec2, f32),
}

impl State {
    /// Whether a body looks different when it turns, which a ball on its centre of mass does not.
    pub(super) fn can_tumble(&self, handle: RigidBodyHandle) -> bool {
        let body = &self.bodies[handle];
        let is_round = |it: &Collider| {
            let place = it.position_wrt_parent().map(|it| it.translation);
            it.shape().as_ball().is_some() && place == Some(body.local_center_of_mass())
        };
        body.is_dynamic() && !(body.colliders().iter()).all(|it| is_round(&self.colliders[*it]))
    }

    /// Call it after one of Rapier's steps, while the transforms still hold the old places. Gives
    /// the bodies that it has put elsewhere.
    pub(super) fn sweep_continuous(
        &mut self,
        store: &Store,
        fast: &[RigidBodyHandle],
        tumbling: &[RigidBodyHandle],
        parameters: &IntegrationParameters,
    ) -> Vec<RigidBodyHandle> {
        let mut sweeps = Sweeps {
            state: self,
            store,
            parameters,
            changed: FxHashMap::default(),
        };
        let caught = sweeps.resolve(&sweeps.close_pairs(fast, tumbling));
        let catch = |pair: PairKey| {
            let mut bodies = pair.into_iter().map(|it| sweeps.body_of(it));
            let carrier = bodies.find(|it| self.bodies[*it].is_kinematic())?;
            let body = &self.bodies[carrier];
            Some(Catch {
                pair,
                carrier,
                velocities: (body.linvel(), body.angvel()),
            })
        };
        let catches = caught.into_iter().filter_map(catch).collect();
        let mut changed = Vec::from_iter(sweeps.changed);
        self.catches = catches;
        changed.sort_unstable_by_key(|(handle, _)| handle.into_raw_parts());
        for (handle, (way, _)) in &changed {
            self.islands.wake_up(&mut self.bodies, *handle, true);
            self.bodies[*handle].set_position(way.end, false);
        }
        changed.into_iter().map(|(handle, _)| handle).collect()
    }

    /// Gives each carrier the velocities that it had, and its catch those that it has.
    pub(super) fn swap_velocities<'a>(&mut self, catches: impl Iterator<Item = &'a mut Catch>) {
        for catch in catches {
            if let Some(body) = self
                .bodies
                .get_mut(catch.carrier)
                .filter(|it| it.is_kinematic())
            {
                let (linear, angular) = catch.velocities;
                catch.velocities = (body.linvel(), body.angvel());
                body.set_linvel(linear, false);
                body.set_angvel(angular, false);
            }
        }
    }
}
