//! One step of Rapier.

use rapier2d::prelude::{EventHandler, IntegrationParameters, RigidBody as RapierBody};
use rustc_hash::FxHashSet;

use super::hooks::{Recorder, Rules};
use super::link::body_settings;
use super::one_way::OneWay;
use super::outcome::{Outcome, copy_back};
use super::{Physics, RigidBody};
use crate::transform::Frame;
use crate::{ComponentRef, Event, Store, Transform, threads};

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
        let slides = self.start_slides(store);
        let recorder = Recorder::default();
        let outcomes = self.solve(if listening { &recorder } else { &() });
        self.stale.clear();
        copy_back(store, frame, &outcomes);
        self.end_slides(store, frame, slides);

        let reports = recorder.into_reports().into_iter();
        let mut events: Vec<_> = reports.map(|it| it.into_event(store)).collect();
        events.extend(self.ends_among(store, forgotten));
        // Threads report in any order. The sort is stable, so a pair's own events keep theirs.
        events.sort_by_cached_key(|Event { contact, .. }| {
            let (a, b) = (store.rank(contact.collider), store.rank(contact.other));
            (a.max(b), a.min(b))
        });
        events
    }

    /// The ends of those contacts that are over, of some that Rapier no longer knows of.
    fn ends_among(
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

    fn end_slides(&mut self, store: &mut Store, frame: &Frame, slides: Vec<Slide>) {
        for Slide { slot, end, own } in slides {
            *store.placements[slot as usize].during(frame.tick) = end;
            let body = self.state.body_mut(slot);
            body.set_linvel(own.linear_velocity, false);
            body.set_angvel(own.angular_velocity, false);
            self.snap_body(store, slot);
            self.copy_motion(store, slot);
        }
    }

    /// To Rapier a slow or weak motor looks like rest, and it would stall after half a second.
    fn keep_motors_awake(&mut self) {
        let state = &mut self.state;
        for (_, joint) in state.joints.iter() {
            if joint.data.motors.iter().any(|it| it.target_vel != 0.0) {
                for end in [joint.body1(), joint.body2()] {
                    let is_awake = |it: &RapierBody| it.is_dynamic() && !it.is_sleeping();
                    if state.bodies.get(end).is_some_and(is_awake) {
                        state.islands.wake_up(&mut state.bodies, end, true);
                    }
                }
            }
        }
    }

    fn solve(&mut self, events: &dyn EventHandler) -> Vec<Outcome> {
        let (settings, delta) = (self.state.settings, self.delta());
        let parameters = IntegrationParameters {
            dt: delta,
            length_unit: settings.pixels_per_meter,
            num_solver_iterations: settings.solver_iterations as usize,
            normalized_prediction_distance: super::CONTACT_MARGIN,
            ..IntegrationParameters::default()
        };
        self.prepare_seams();
        self.keep_motors_awake();
        let state = &mut self.state;
        let busy = state.awake.len().max(self.stale.members().len());
        let outcomes = threads::within(threads::pool(self.threads, busy), || {
            self.pipeline.step(
                settings.gravity,
                &parameters,
                &mut state.islands,
                &mut state.broad_phase,
                &mut state.narrow_phase,
                &mut state.bodies,
                &mut state.colliders,
                &mut state.joints,
                &mut self.multibodies,
                &mut self.soft_bodies,
                &mut self.ccd,
                &Rules {
                    one_way: OneWay {
                        delta,
                        slack: 0.02 * settings.pixels_per_meter,
                    },
                    seams: &state.seams,
                    surfaces: &state.surfaces,
                },
                events,
            );
            state.read_outcomes()
        });
        state.steps += 1;
        for handle in state.forced.drain(..) {
            if let Some(body) = state.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
        outcomes
    }
}
