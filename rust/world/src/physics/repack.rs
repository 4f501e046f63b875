//! Gives Rapier's sets back the room of a crowd that is gone.
//!
//! They never shrink, and a snapshot copies all of their room. So once most of it is empty, what is
//! left moves into new ones.

use rapier2d::prelude::{ColliderHandle, RigidBodyHandle};
use rustc_hash::FxHashMap;

use super::{Physics, State};

/// Room for this many bodies and colliders is not worth a move, which loses the solver's warm start.
const LEAST_ROOM: usize = 2048;

/// The move is due when there is this many times as much room as is used.
const EMPTINESS: usize = 8;

impl State {
    /// Notes how much room there is, before something is removed.
    pub(super) fn note_room(&mut self) {
        self.room = self.room.max(self.bodies.len() + self.colliders.len());
    }

    pub(super) fn is_mostly_empty(&self) -> bool {
        self.room > LEAST_ROOM.max((self.bodies.len() + self.colliders.len()) * EMPTINESS)
    }
}

impl Physics {
    /// Call it just before Rapier's step, which finds the contacts anew.
    pub(super) fn repack(&mut self) {
        self.remove_all_stand_ins();
        let mut old = std::mem::take(&mut self.state);
        // What held a body up may be gone, which only the old contacts know.
        let contacts = old.narrow_phase.contact_pairs();
        for pair in contacts.filter(|it| it.has_any_active_contact()) {
            for handle in [pair.collider1, pair.collider2] {
                if let Some(body) = old.colliders.get(handle).and_then(|it| it.parent()) {
                    old.bodies[body].wake_up(true);
                }
            }
        }

        let mut new = State::default();
        let mut bodies = FxHashMap::<RigidBodyHandle, RigidBodyHandle>::default();
        let mut colliders = FxHashMap::<ColliderHandle, ColliderHandle>::default();
        for (old_handle, body) in old.bodies.iter() {
            let handle = new.bodies.insert(body.clone());
            for own in body.colliders() {
                let copy = old.colliders[*own].clone();
                colliders.insert(
                    *own,
                    new.colliders
                        .insert_with_parent(copy, handle, &mut new.bodies),
                );
            }
            new.bodies[handle].recompute_mass_properties_from_colliders(&new.colliders);
            bodies.insert(old_handle, handle);
        }
        let joints = old.joints.iter().map(|(handle, it)| {
            let (first, second) = (bodies[&it.body1()], bodies[&it.body2()]);
            (handle, new.joints.insert(first, second, it.data, true))
        });
        old.joint_links.renumber(&bodies, &joints.collect());
        (old.body_links.values_mut()).for_each(|link| link.handle = bodies[&link.handle]);
        (old.collider_links.values_mut()).for_each(|handle| *handle = colliders[handle]);
        old.body_links.shrink_to_fit();
        old.mounts.shrink_to_fit();
        old.collider_links.shrink_to_fit();
        old.surfaces.shrink_to_fit();

        let moved = |handle: &RigidBodyHandle| bodies.get(handle).copied();
        let forces = old.forces.iter();
        let state = State {
            awake: old.awake.iter().filter_map(moved).collect(),
            forces: (forces.filter_map(|(body, load)| Some((moved(body)?, *load)))).collect(),
            continuous: old.continuous,
            footprints: old.footprints,
            body_links: old.body_links,
            collider_links: old.collider_links,
            mounts: old.mounts,
            joint_links: old.joint_links,
            surfaces: old.surfaces,
            overlaps: old.overlaps,
            ledges: old.ledges,
            sliding: old.sliding,
            settings: old.settings,
            delta: old.delta,
            steps: old.steps,
            ..new
        };
        self.replace_state(state, &[]);
    }
}
