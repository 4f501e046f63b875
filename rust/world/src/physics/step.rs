//! One step of the physics.

use rustc_hash::FxHashSet;

use super::link::body_settings;
use super::{Physics, RigidBody};
use crate::transform::Frame;
use crate::{ComponentRef, Event, Store, Transform};

/// In seconds: a longer step is cut into parts. Rapier's contacts would be soft in it, and a body that
/// starts at rest would fall asleep.
const LONGEST_PART: f32 = 1.0 / 29.0;

/// A kinematic body on its way to where its transform was put.
struct Slide {
    slot: u32,
    /// Where it ends up: there, and on by its own velocity.
    end: Transform,
    own: RigidBody,
}

impl Physics {
    /// The length of the running step, or else of the last one. It is 1/60 s before the first.
    pub fn delta(&self) -> f32 {
        self.state.delta.unwrap_or(1.0 / 60.0)
    }

    /// Moves the bodies. Gives the collision events if anybody is `listening`.
    pub fn step(&mut self, store: &mut Store, frame: &mut Frame, listening: bool) -> Vec<Event> {
        self.broken.clear();
        self.follow_materials(store);
        if !std::mem::take(&mut self.state.has_removals) && self.state.bodies.is_empty() {
            return Vec::new();
        }
        self.weigh_changed(store);
        self.remove_leavers();
        self.link_joints(store);
        let mut forgotten = Vec::new();
        if self.state.is_mostly_empty() {
            forgotten.extend(self.touching(store).filter(|_| listening));
            self.repack();
        }
        let (hubs, highest) = self.state.find_hubs();
        if !hubs.is_empty() {
            forgotten.extend(self.touching(store).filter(|_| listening));
            self.raise_hubs(hubs, highest);
        }
        self.find_watchers();
        self.prepare_seams();
        let slides = self.start_slides(store);
        let parts = (self.delta() / LONGEST_PART).ceil();
        let parameters = self.parameters(self.delta() / parts);
        self.refresh_moved(&parameters);
        let (forces, mut events) = (std::mem::take(&mut self.state.forces), Vec::new());
        for _ in 0..parts as usize {
            events.extend(self.advance(store, frame, &parameters, &forces, listening));
        }
        self.state.steps += 1;
        self.end_slides(store, frame, slides);

        events.extend(self.ends_among(store, forgotten));
        // Threads report in any order. The sort is stable, so a pair's own events keep theirs.
        events.sort_by_cached_key(|Event { contact, .. }| {
            let (a, b) = (store.rank(contact.collider), store.rank(contact.other));
            (a.max(b), a.min(b))
        });
        events
    }

    /// The ends of those contacts that are over, of some that Rapier no longer knows of.
    pub(super) fn ends_among(
        &self,
        store: &Store,
        mut pairs: Vec<(ComponentRef, ComponentRef)>,
    ) -> impl Iterator<Item = Event> {
        if !pairs.is_empty() {
            let now: FxHashSet<_> = self.touching(store).collect();
            pairs.retain(|&(a, b)| !now.contains(&(a, b)) && !now.contains(&(b, a)));
        }
        pairs.into_iter().map(|(a, b)| Event::ended(a, b))
    }

    fn start_slides(&mut self, store: &Store) -> Vec<Slide> {
        let (delta, state, mut slides) = (self.delta(), &mut self.state, Vec::new());
        for entity in std::mem::take(&mut state.sliding) {
            let (slot, link) = (entity.slot, state.body_links.get_mut(&entity.slot));
            let Some(link) = link.filter(|it| it.is_sliding && store.contains(entity)) else {
                continue;
            };
            let own = body_settings(store, slot);
            let mut end = store.placements[slot as usize].transform;
            end.carry_to(end.position + own.linear_velocity * delta);
            end.turn_by(own.angular_velocity * delta);

            let (body, pose) = (&mut state.bodies[link.handle], end.pose());
            link.is_sliding = false;
            link.slid = (state.steps + 1, end.position - body.translation());
            let shift = pose * body.local_center_of_mass() - body.center_of_mass();
            body.set_linvel(shift / delta, true);
            body.set_angvel(
                (pose.rotation * body.rotation().inverse()).angle() / delta,
                true,
            );
            slides.push(Slide { slot, end, own });
        }
        slides
    }

    fn end_slides(&mut self, store: &mut Store, frame: &mut Frame, slides: Vec<Slide>) {
        for Slide { slot, end, own } in slides {
            *frame.moving(slot, &mut store.placements[slot as usize]) = end;
            let body = self.state.body_mut(slot);
            body.set_linvel(own.linear_velocity, false);
            body.set_angvel(own.angular_velocity, false);
            self.snap_body(store, slot);
            self.copy_motion(store, slot);
        }
    }
}
