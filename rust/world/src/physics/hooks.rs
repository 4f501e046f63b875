//! What Ferrokit decides for Rapier during a step, and what it hears back.

use std::sync::{Mutex, PoisonError};

use glam::Vec2;
use rapier2d::prelude::*;

use super::State;
use super::bounce::{Approach, PairKey};
use super::one_way::OneWay;
use super::seams::Seams;
use super::stand_in::StandIns;
use super::surface::Surfaces;
use super::touching::meeting_place;
use crate::collision::up_of;
use crate::{ComponentRef, Contact, Event, Phase, Store};

/// What a Rapier collider knows of its component. Hooks run on other threads, away from the store.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub slot: u32,
    /// The slot of the entity whose body it is on.
    pub body: u32,
    pub serial: u64,
    pub one_way: bool,
}

impl Tag {
    pub fn of(collider: &Collider) -> Self {
        Self {
            slot: (collider.user_data >> 64) as u32,
            body: (collider.user_data >> 97) as u32,
            serial: collider.user_data as u64,
            one_way: collider.user_data >> 96 & 1 != 0,
        }
    }

    #[inline]
    pub fn component(self, store: &Store) -> ComponentRef {
        ComponentRef::new(store.entities.at(self.slot), self.serial)
    }

    /// A slot needs only 24 bits.
    pub fn pack(self) -> u128 {
        let slots = u128::from(self.body) << 97 | u128::from(self.slot) << 64;
        slots | u128::from(self.one_way) << 96 | u128::from(self.serial)
    }
}

/// One-way platforms and surfaces.
pub(super) struct Rules<'a> {
    pub one_way: OneWay,
    pub seams: &'a Seams,
    pub stand_ins: &'a StandIns,
    pub surfaces: &'a Surfaces,
}

impl PhysicsHooks for Rules<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let pair = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let flies_through = |platform: &Collider, other: &Collider| {
            let point = other.translation();
            let velocity = velocity_at(context.bodies, other, point)
                - velocity_at(context.bodies, platform, point);
            Tag::of(platform).one_way && self.one_way.flies_through(platform, other, velocity)
        };
        let passes = !self.stand_ins.lets_meet(context.bodies, pair)
            || flies_through(pair[0], pair[1])
            || flies_through(pair[1], pair[0]);
        (!passes).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        self.seams.smooth(context);
        let (bodies, colliders) = (context.bodies, context.colliders);
        let [first, second] =
            [context.collider1, context.collider2].map(|handle| &colliders[handle]);
        let Some(manifold) = context.rigid_mut() else {
            return;
        };
        let normal = *manifold.normal;
        let approach = |contact: &SolverContact| {
            let point = contact.anchor1;
            (velocity_at(bodies, first, point) - velocity_at(bodies, second, point)).dot(normal)
        };
        let fastest = manifold
            .solver_contacts
            .iter()
            .map(approach)
            .fold(f32::MIN, f32::max);

        // Of two one-way colliders, the lower one is the platform.
        let up = |collider: &Collider| up_of(collider.rotation());
        let sides = [(first, normal), (second, -normal)].into_iter();
        let platform = sides
            .filter(|(collider, _)| Tag::of(collider).one_way)
            .max_by(|a, b| a.1.dot(up(a.0)).total_cmp(&b.1.dot(up(b.0))));
        if let Some((platform, normal)) = platform {
            self.one_way.judge(manifold, normal, up(platform), fastest);
        }

        self.surfaces.pair([first, second]).rub(bodies, manifold);
    }
}

fn velocity_at(bodies: &RigidBodySet, collider: &Collider, point: Vec2) -> Vec2 {
    collider
        .parent()
        .map_or(Vec2::ZERO, |body| bodies[body].velocity_at_point(point))
}

/// A collision event as Rapier gave it.
pub(super) struct Report {
    pair: PairKey,
    tags: [Tag; 2],
    start: Option<Start>,
}

/// The normal points from the second collider to the first.
struct Start {
    point: Vec2,
    normal: Vec2,
    relative_velocity: Vec2,
    approach: Approach,
}

impl Report {
    /// Call it once Rapier's step is over.
    pub fn into_event(
        self,
        store: &Store,
        state: &State,
        parameters: &IntegrationParameters,
    ) -> Event {
        let [collider, other] = self.tags.map(|tag| tag.component(store));
        let Some(start) = self.start else {
            return Event::ended(collider, other);
        };
        let contact = Contact {
            collider,
            other,
            point: start.point,
            normal: start.normal,
            relative_velocity: start.relative_velocity,
            impulse: state.impulse_of_impact(parameters, self.pair, start.approach),
        };
        let phase = Phase::Started;
        Event { phase, contact }
    }
}

/// Collects the events of one step.
#[derive(Default)]
pub(super) struct Recorder(Mutex<Vec<Report>>);

impl Recorder {
    pub fn into_reports(self) -> Vec<Report> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl EventHandler for Recorder {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        // A removed collider's contacts were ended when it went.
        let (Some(first), Some(second)) = (
            colliders.get(event.collider1()),
            colliders.get(event.collider2()),
        ) else {
            return;
        };
        let start = event.started().then(|| {
            let (point, normal) =
                (pair.and_then(|it| meeting_place(bodies, it))).unwrap_or_default();
            let ends = first.parent().zip(second.parent());
            let approach = ends.map(|(a, b)| Approach::of([&bodies[a], &bodies[b]], point, normal));
            Start {
                point,
                normal,
                relative_velocity: velocity_at(bodies, first, point)
                    - velocity_at(bodies, second, point),
                approach: approach.unwrap_or_default(),
            }
        });
        let report = Report {
            pair: [event.collider1(), event.collider2()],
            tags: [Tag::of(first), Tag::of(second)],
            start,
        };
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(report);
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
