//! One of Rapier's steps, with what Ferrokit does before and after it.
//!
//! Each stage but Rapier's own is skipped by a world that has nothing for it.

use rapier2d::prelude::{EventHandler, IntegrationParameters, RigidBodyHandle};

use super::force::Load;
use super::hooks::{Recorder, Rules};
use super::one_way::OneWay;
use super::outcome::{Outcome, copy_back};
use super::{CONTACT_MARGIN, Physics};
use crate::declare::MAX_MAGNITUDE;
use crate::transform::Frame;
use crate::{Event, Phase, Store, threads};

impl Physics {
    pub(super) fn parameters(&self, delta: f32) -> IntegrationParameters {
        let settings = &self.state.settings;
        IntegrationParameters {
            dt: delta,
            length_unit: settings.pixels_per_meter,
            num_solver_iterations: settings.solver_iterations as usize,
            normalized_prediction_distance: CONTACT_MARGIN,
            normalized_max_linear_velocity: MAX_MAGNITUDE / settings.pixels_per_meter,
            ..IntegrationParameters::default()
        }
    }

    /// Moves the bodies on by a step, or by a part of a long one.
    pub(super) fn advance(
        &mut self,
        store: &mut Store,
        frame: &mut Frame,
        parameters: &IntegrationParameters,
        forces: &[(RigidBodyHandle, Load)],
        listening: bool,
    ) -> Vec<Event> {
        let recorder = Recorder::default();
        let events: &dyn EventHandler = if listening { &recorder } else { &() };
        self.remove_leavers();
        self.state.blows = Default::default();
        self.state.substep = parameters.dt / parameters.num_solver_iterations as f32;

        let zones = self.find_zones(store);
        let can_bounce = self.state.surfaces.has_springy();
        let mut catches = std::mem::take(&mut self.state.catches);
        self.state.swap_velocities(catches.iter_mut());
        let has_watchers = self.state.stand_ins.has_watchers();
        let may_strike = can_bounce || !catches.is_empty();
        self.state.move_stand_ins();
        // A sleeper that is hit must wake before the zones act, or it would miss them for a step.
        if may_strike || has_watchers || zones.holds_a_sleeper(&self.state) {
            self.find_contacts(parameters, events);
        }
        let (mut forgotten, have_stand_ins_changed) = self.cast_stand_ins(store);
        if may_strike && have_stand_ins_changed {
            self.find_contacts(parameters, events);
        }
        if !catches.is_empty() {
            let pairs = Vec::from_iter(catches.iter().map(|it| it.pair));
            self.state.bounce(parameters, &pairs);
            self.state.swap_velocities(catches.iter_mut().rev());
        }
        let (state, mut unloaded) = (&mut self.state, Vec::new());
        state.load(forces, &mut unloaded);
        state.load(&zones.loads(state, parameters.dt), &mut unloaded);
        state.prepare_joints(parameters);
        if can_bounce {
            state.bounce(parameters, &[]);
            state.move_stand_ins();
        }

        let mut outcomes = self.run_rapier(parameters, parameters.dt, events);
        self.stale.clear();
        (self.broken).extend(self.state.strain_joints(store, parameters));
        self.correct(store, parameters, &mut outcomes);
        self.state.follow_angles();
        self.state.unload(unloaded);
        copy_back(store, frame, &outcomes);

        let reports = recorder.into_reports().into_iter();
        let mut events =
            Vec::from_iter(reports.map(|it| it.into_event(store, &self.state, parameters)));
        if has_watchers && listening {
            // A contact that passes from a stand-in to its original goes on.
            let ends = events.extract_if(.., |it| it.phase == Phase::Ended);
            forgotten.extend(ends.map(|it| (it.contact.collider, it.contact.other)));
            events.extend(self.ends_among(store, forgotten));
        }
        events
    }

    /// Puts right what Rapier's step got wrong, and adds the new outcomes of the bodies that this changes.
    fn correct(
        &mut self,
        store: &Store,
        parameters: &IntegrationParameters,
        outcomes: &mut Vec<Outcome>,
    ) {
        let state = &mut self.state;
        let start = |it: &Outcome| &store.placements[it.slot as usize].transform;
        let [mut moved, mut slowed, mut tumbling] = [const { Vec::new() }; 3];
        let mut fast = Vec::new();
        let (can_bounce, has_continuous) =
            (state.surfaces.has_springy(), !state.continuous.is_empty());
        for outcome in outcomes.iter() {
            if outcome.is_drowsy {
                state.check_rest(outcome.handle, parameters);
            }
            if outcome.spins_fast && state.complete_turn(outcome.handle, start(outcome), parameters)
            {
                moved.push(outcome.handle);
            }
            if outcome.spins_fast && state.can_tumble(outcome.handle) {
                tumbling.push(outcome.handle);
            }
            if outcome.is_fast && (can_bounce || has_continuous) {
                fast.push(outcome);
            }
        }
        if has_continuous && !fast.is_empty() || !tumbling.is_empty() {
            let handles =
                Vec::from_iter(fast.iter().filter(|_| has_continuous).map(|it| it.handle));
            moved.extend(state.sweep_continuous(store, &handles, &tumbling, parameters));
        }
        for outcome in fast.into_iter().filter(|_| can_bounce) {
            if state.shorten_fall(outcome.handle, start(outcome), parameters) {
                slowed.push(outcome.handle);
            }
        }
        (moved.iter()).for_each(|it| state.move_colliders(*it, parameters));

        if state.islands.num_active_bodies() == state.awake.len() {
            let changed = moved.into_iter().chain(slowed);
            outcomes.extend(changed.map(|it| Outcome::of(it, &state.bodies[it], parameters)));
        } else {
            let pool = threads::pool(self.threads, state.awake.len());
            outcomes.extend(threads::within(pool, || state.read_outcomes(parameters)));
        }
    }

    /// Brings the contacts up to date, and wakes what they wake. No time passes.
    ///
    /// A real step must follow at once, since only that hands the broad phase its tree back.
    fn find_contacts(&mut self, parameters: &IntegrationParameters, events: &dyn EventHandler) {
        self.run_rapier(parameters, 0.0, events);
    }

    fn run_rapier(
        &mut self,
        parameters: &IntegrationParameters,
        delta: f32,
        events: &dyn EventHandler,
    ) -> Vec<Outcome> {
        let state = &mut self.state;
        let busy = state.awake.len().max(self.stale.members().len());
        threads::within(threads::pool(self.threads, busy), || {
            self.pipeline.step(
                state.settings.gravity,
                &IntegrationParameters {
                    dt: delta,
                    ..*parameters
                },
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
                        delta: parameters.dt,
                        slack: 0.02 * parameters.length_unit,
                    },
                    seams: &state.seams,
                    stand_ins: &state.stand_ins,
                    surfaces: &state.surfaces,
                },
                events,
            );
            match delta > 0.0 {
                true => state.read_outcomes(parameters),
                false => Vec::new(),
            }
        })
    }
}
