//! Lets only one of two dynamic bodies give way, when only that one sees the other.
//!
//! Rapier has no such setting for one contact. Its dominance is one number for a whole body, and
//! treats the winner as standing still. So the two do not meet at all. Instead, the body that sees
//! meets a kinematic copy of the other's collider, its stand-in, which moves as the original does.
//! The copy has the original's tag, so its contacts are told as the original's.

use std::collections::{BTreeMap, BTreeSet};

use rapier2d::prelude::{
    ActiveHooks, Collider, ColliderHandle, ContactPair, RigidBody, RigidBodyBuilder,
    RigidBodyHandle, RigidBodySet, RigidBodyType,
};
use serde::{Deserialize, Serialize};

use super::{Physics, State, Tag};
use crate::collision::Layers;
use crate::{ComponentRef, Store};

/// Marks a stand-in's body, above the slot in its user data.
const MARK: u128 = 1 << 32;

/// A collider's handle, in a form that sorts.
type Key = (u32, u32);

fn handle_of((index, generation): Key) -> ColliderHandle {
    ColliderHandle::from_raw_parts(index, generation)
}

#[derive(Clone, Serialize, Deserialize)]
struct StandIn {
    body: RigidBodyHandle,
    collider: ColliderHandle,
    /// Whether the original has been written to since it was copied.
    is_outdated: bool,
    /// The slots of the bodies that a joint keeps from colliding with the original.
    partners: Vec<u32>,
}

/// A world whose dynamic bodies all see each other, or not at all, has only `kinds` in it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct StandIns {
    /// The layers and masks that dynamic bodies have had, or `None` before the first look at them.
    kinds: Option<BTreeSet<(u32, u32)>>,
    /// The colliders that see one of those kinds which does not see them.
    watchers: BTreeSet<Key>,
    by_original: BTreeMap<Key, StandIn>,
}

#[inline]
pub(super) fn is_stand_in(body: &RigidBody) -> bool {
    body.user_data & MARK != 0
}

fn only_first_sees(first: Layers, second: Layers) -> bool {
    first.sees(second) && !second.sees(first)
}

impl StandIns {
    pub fn is_empty(&self) -> bool {
        self.by_original.is_empty()
    }

    /// Whether any body may come to need one.
    pub fn has_watchers(&self) -> bool {
        !self.watchers.is_empty() || !self.is_empty()
    }

    pub fn of(&self, original: ColliderHandle) -> Option<ColliderHandle> {
        Some(self.by_original.get(&original.into_raw_parts())?.collider)
    }

    pub fn outdate(&mut self, original: ColliderHandle) {
        if let Some(stand_in) = self.by_original.get_mut(&original.into_raw_parts()) {
            stand_in.is_outdated = true;
        }
    }

    /// Whether Rapier may let a pair meet that has passed its groups.
    pub fn lets_meet(&self, bodies: &RigidBodySet, pair: [&Collider; 2]) -> bool {
        let (Some(first), Some(second)) = (pair[0].parent(), pair[1].parent()) else {
            return true;
        };
        let (ends, [a, b]) = ([&bodies[first], &bodies[second]], pair.map(Layers::of));
        let Some(side) = ends.iter().position(|it| is_stand_in(it)) else {
            return a.sees(b) == b.sees(a) || !ends.iter().all(|it| it.is_dynamic());
        };
        let (own, other) = (ends[side], ends[1 - side]);
        let original = self
            .by_original
            .get(&((own.user_data >> 96) as u32, (own.user_data >> 64) as u32));
        let slot = other.user_data as u32;
        other.is_dynamic()
            && slot != own.user_data as u32
            && only_first_sees([a, b][1 - side], [a, b][side])
            && original.is_some_and(|it| !it.partners.contains(&slot))
    }
}

impl State {
    /// The layers of a collider that is solid and on a dynamic body.
    fn dynamic_layers(&self, handle: ColliderHandle) -> Option<Layers> {
        let collider = self.colliders.get(handle)?;
        let is_solid = collider.is_enabled() && !collider.is_sensor();
        (is_solid && self.bodies[collider.parent()?].is_dynamic()).then(|| Layers::of(collider))
    }

    /// How many bodies were awake after the last step, without the stand-ins.
    pub fn awake_count(&self) -> usize {
        let stand_ins = self.stand_ins.by_original.values();
        let awake = stand_ins.filter(|it| !self.bodies[it.body].is_sleeping());
        self.awake.len().saturating_sub(awake.count())
    }

    /// Gives each stand-in the place and the velocity of its original.
    pub(super) fn move_stand_ins(&mut self) {
        for (key, stand_in) in &mut self.stand_ins.by_original {
            let Some(handle) = self.colliders[handle_of(*key)].parent() else {
                continue;
            };
            let joints = self.joints.attached_joints(handle);
            let joints = joints.filter(|it| !it.3.data.contacts_enabled);
            let partners = joints.map(|(a, b, ..)| if a == handle { b } else { a });
            stand_in.partners = partners
                .map(|it| self.bodies[it].user_data as u32)
                .collect();

            let (original, copy) = (&self.bodies[handle], &self.bodies[stand_in.body]);
            let (pose, spin) = (*original.position(), original.angvel());
            let velocity = original.velocity_at_point(pose * copy.local_center_of_mass());
            // A write would wake what rests on it.
            if (pose, velocity, spin) != (*copy.position(), copy.linvel(), copy.angvel()) {
                let copy = &mut self.bodies[stand_in.body];
                copy.set_position(pose, true);
                copy.set_linvel(velocity, true);
                copy.set_angvel(spin, true);
            }
        }
    }

    fn add_stand_in(&mut self, original: ColliderHandle) {
        let mut copy = self.colliders[original].clone();
        // Like a static collider, it looks for nothing.
        Layers::of(&copy).give_to(&mut copy, RigidBodyType::Fixed);
        copy.set_active_hooks(copy.active_hooks() | ActiveHooks::FILTER_CONTACT_PAIRS);
        let (key, slot) = (original.into_raw_parts(), Tag::of(&copy).body);
        let data = u128::from(key.0) << 96 | u128::from(key.1) << 64 | MARK | u128::from(slot);
        let body = RigidBodyBuilder::kinematic_velocity_based().pose(*self.body(slot).position());
        let body = self.bodies.insert(body.user_data(data));
        let stand_in = StandIn {
            body,
            collider: (self.colliders).insert_with_parent(copy, body, &mut self.bodies),
            is_outdated: false,
            partners: Vec::new(),
        };
        self.stand_ins.by_original.insert(key, stand_in);
    }
}

impl Physics {
    /// Finds the watchers among the colliders that have changed, and hooks them.
    pub(super) fn find_watchers(&mut self) {
        let state = &mut self.state;
        let links = (self.stale.members().iter()).filter_map(|slot| state.body_links.get(slot));
        let changed = links.flat_map(|link| state.bodies[link.handle].colliders());
        let layered = |handle| Some((handle, state.dynamic_layers(handle)?));
        let all = || Vec::from_iter(state.colliders.iter().filter_map(|it| layered(it.0)));
        let mut colliders = match state.stand_ins.kinds {
            Some(_) => changed.copied().filter_map(layered).collect(),
            None => all(),
        };
        let kinds = colliders.iter().map(|(_, it)| (it.layer, it.mask));
        let known = state.stand_ins.kinds.as_ref();
        let new = BTreeSet::from_iter(kinds.filter(|it| known.is_none_or(|all| !all.contains(it))));
        if known.is_some() && !new.is_empty() {
            colliders = all();
        }
        let kinds = state.stand_ins.kinds.get_or_insert_default();
        kinds.extend(new);
        for (handle, own) in colliders {
            if (kinds.iter()).any(|&(layer, mask)| only_first_sees(own, Layers { layer, mask })) {
                state.stand_ins.watchers.insert(handle.into_raw_parts());
                let hooks = state.colliders[handle].active_hooks();
                if !hooks.contains(ActiveHooks::FILTER_CONTACT_PAIRS) {
                    state.colliders[handle]
                        .set_active_hooks(hooks | ActiveHooks::FILTER_CONTACT_PAIRS);
                }
            }
        }
    }

    /// Gives a stand-in to each collider that a watcher has come close to, and to no other. Rapier's
    /// pairs must be up to date. Gives the contacts that Rapier will not end, and whether any
    /// stand-in came or went.
    pub(super) fn cast_stand_ins(
        &mut self,
        store: &Store,
    ) -> (Vec<(ComponentRef, ComponentRef)>, bool) {
        let (state, mut needed) = (&mut self.state, BTreeSet::new());
        let mut watchers = std::mem::take(&mut state.stand_ins.watchers);
        watchers.retain(|key| {
            let handle = handle_of(*key);
            let Some(own) = state.dynamic_layers(handle) else {
                return false;
            };
            for pair in state.narrow_phase.contact_pairs_with(handle) {
                let other = if pair.collider1 == handle {
                    pair.collider2
                } else {
                    pair.collider1
                };
                if (state.dynamic_layers(other)).is_some_and(|it| only_first_sees(own, it)) {
                    needed.insert(other.into_raw_parts());
                }
            }
            true
        });
        state.stand_ins.watchers = watchers;

        let (mut forgotten, mut spent) = (Vec::new(), Vec::new());
        let component = |it| Some(Tag::of(state.colliders.get(it)?).component(store));
        let sides = |pair: &ContactPair| component(pair.collider1).zip(component(pair.collider2));
        for (key, stand_in) in &state.stand_ins.by_original {
            if stand_in.is_outdated || !needed.remove(key) {
                let pairs = state.narrow_phase.contact_pairs_with(stand_in.collider);
                forgotten.extend(
                    pairs
                        .filter(|it| it.has_any_active_contact())
                        .filter_map(sides),
                );
                spent.push(handle_of(*key));
            }
        }
        let has_changed = !spent.is_empty() || !needed.is_empty();
        spent.into_iter().for_each(|it| self.remove_stand_in(it));
        (needed.iter()).for_each(|key| self.state.add_stand_in(handle_of(*key)));
        self.state.move_stand_ins();
        (forgotten, has_changed)
    }

    /// Removes the stand-in of a collider, if it has one.
    pub(super) fn remove_stand_in(&mut self, original: ColliderHandle) {
        if let Some(it) = (self.state.stand_ins.by_original).remove(&original.into_raw_parts()) {
            self.remove_body(it.body);
        }
    }

    pub(super) fn remove_all_stand_ins(&mut self) {
        while let Some((_, it)) = self.state.stand_ins.by_original.pop_first() {
            self.remove_body(it.body);
        }
    }
}
