//! One step of Rapier.

use rapier2d::prelude::{EventHandler, IntegrationParameters, RigidBody as RapierBody};

use super::hooks::{Recorder, Report, Rules};
use super::one_way::OneWay;
use super::outcome::Outcome;
use super::{Physics, RigidBody, Tag, threads};
use crate::{ComponentRef, Contact, Event, Result, Settings, Transform, World};

/// A kinematic body on its way to where its transform was put.
struct Slide {
    slot: u32,
    /// Where it ends up: there, and on by its own velocity.
    end: Transform,
    own: RigidBody,
}

impl World {
    /// Sets how many threads physics uses. 0, the default, picks a number for each step.
    pub fn set_threads(&mut self, threads: i64) -> Result<()> {
        crate::declare::Rules::NONE
            .range(0.0, 64.0)
            .check("threads", &threads)?;
        self.physics.threads = threads as usize;
        Ok(())
    }

    /// The length of the running step, or else of the last one. It is 1/60 s before the first.
    pub fn delta(&self) -> f32 {
        self.physics.state.delta.unwrap_or(1.0 / 60.0)
    }

    /// Announces the length of the coming step, for the characters that move before it.
    pub fn set_delta(&mut self, delta: f32) -> Result<()> {
        self.check_step(delta)?;
        self.physics.state.delta = Some(delta);
        Ok(())
    }

    /// How many bodies the last step simulated.
    pub fn awake_count(&self) -> usize {
        self.physics.state.awake.len()
    }

    pub(crate) fn step_physics(&mut self, delta: f32, listening: bool) {
        let state = &mut self.physics.state;
        if !std::mem::take(&mut state.has_removals) && state.bodies.is_empty() {
            return;
        }
        self.physics.remove_leavers();
        self.link_joints();
        let slides = self.start_slides(delta);
        let recorder = Recorder::default();
        let outcomes = self.physics.step(
            &self.settings,
            delta,
            if listening { &recorder } else { &() },
        );
        self.physics.stale.clear();
        self.copy_back(&outcomes);
        self.end_slides(slides);
        self.queue_events(recorder.into_reports());
    }

    fn start_slides(&mut self, delta: f32) -> Vec<Slide> {
        let mut slides = Vec::new();
        for entity in std::mem::take(&mut self.physics.state.sliding) {
            let Some(link) = self
                .table
                .record(entity)
                .ok()
                .and_then(|record| record.body)
            else {
                continue;
            };
            if !link.is_sliding {
                continue;
            }
            let own = self.body_settings(entity.slot);
            let mut end = self.table.placements[entity.slot()].transform;
            end.carry_to(end.position + own.linear_velocity * delta);
            end.turn_by(own.angular_velocity * delta);

            let steps = self.physics.state.steps + 1;
            let body = &mut self.physics.state.bodies[link.handle];
            self.table.at_mut(entity.slot).body =
                Some(link.after_slide(steps, end.position - body.translation()));
            let pose = end.pose();
            body.set_linvel(
                (pose * body.local_center_of_mass() - body.center_of_mass()) / delta,
                true,
            );
            body.set_angvel(
                (pose.rotation * body.rotation().inverse()).angle() / delta,
                true,
            );
            slides.push(Slide {
                slot: entity.slot,
                end,
                own,
            });
        }
        slides
    }

    fn end_slides(&mut self, slides: Vec<Slide>) {
        for Slide { slot, end, own } in slides {
            *self.table.placements[slot as usize].during(self.frame.tick) = end;
            let handle = self.body_link(slot).handle;
            let body = &mut self.physics.state.bodies[handle];
            body.set_linvel(own.linear_velocity, false);
            body.set_angvel(own.angular_velocity, false);
            self.snap_body(slot);
            self.copy_motion(slot);
        }
    }

    fn queue_events(&mut self, reports: Vec<Report>) {
        let component = |tag: Tag| ComponentRef {
            entity: self.table.entity(tag.slot),
            serial: tag.serial,
        };
        let mut events: Vec<Event> = reports
            .into_iter()
            .map(
                |Report {
                     phase,
                     tags,
                     point,
                     normal,
                     relative_velocity,
                 }| {
                    let [collider, other] = tags.map(component);
                    Event {
                        phase,
                        contact: Contact {
                            collider,
                            other,
                            point,
                            normal,
                            relative_velocity,
                        },
                    }
                },
            )
            .collect();
        // Threads report in any order. The sort is stable, so a pair's own events keep theirs.
        events.sort_by_cached_key(|Event { contact, .. }| {
            let (a, b) = (
                self.table.rank(contact.collider),
                self.table.rank(contact.other),
            );
            (a.max(b), a.min(b))
        });
        self.contacts.pending.extend(events);
    }
}

impl Physics {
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

    fn step(&mut self, settings: &Settings, delta: f32, events: &dyn EventHandler) -> Vec<Outcome> {
        let parameters = IntegrationParameters {
            dt: delta,
            length_unit: settings.pixels_per_meter,
            num_solver_iterations: settings.solver_iterations as usize,
            ..IntegrationParameters::default()
        };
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
                &Rules(OneWay {
                    delta,
                    slack: parameters.prediction_distance(),
                }),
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
