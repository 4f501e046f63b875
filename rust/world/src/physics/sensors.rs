//! Finds what the sensors overlap, and what has crossed them.
//!
//! Rapier has no part in this. It looks at sensors once a step, so it misses what passes between two
//! looks, and it lets either side's mask trigger one.

use std::collections::VecDeque;

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::partitioning::Bvh;
use rapier2d::prelude::{Collider, ColliderSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stand_in::is_stand_in;
use super::{Physics, State, Tag};
use crate::collision::{Layers, Passage, build_tree, search_tree};
use crate::{ComponentRef, Contact, Event, Motion, Phase, Store, Transform};

/// The tree is built anew when it has had this many changes for each leaf.
const CHANGES_PER_BUILD: usize = 8;

/// Where the entities with sensors are, by slot. It follows from the colliders, so snapshots leave
/// it out.
#[derive(Default)]
pub(super) struct SensorIndex {
    areas: FxHashMap<u32, Aabb>,
    /// Those that have no area yet.
    unplaced: FxHashSet<u32>,
    /// It may hold leaves that `areas` has lost.
    tree: Bvh,
    changes: usize,
    /// The bodies that a parent has taken along in the running step, and where they began.
    dragged: Vec<(u32, Pose)>,
}

impl SensorIndex {
    pub fn of(colliders: &ColliderSet) -> Self {
        let sensors = colliders.iter().filter(|(_, it)| it.is_sensor());
        Self {
            unplaced: sensors.map(|(_, it)| Tag::of(it).body).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, slot: u32) {
        self.unplaced.insert(slot);
    }

    pub fn remove(&mut self, slot: u32) {
        self.unplaced.remove(&slot);
        self.areas.remove(&slot);
    }

    fn is_empty(&self) -> bool {
        self.areas.is_empty() && self.unplaced.is_empty()
    }

    /// Makes each area cover its sensors' whole way through the step.
    fn update(&mut self, state: &State, store: &Store, starts: &Starts) {
        let mut changed = std::mem::take(&mut self.unplaced);
        changed.extend(starts.keys().filter(|slot| self.areas.contains_key(slot)));
        self.changes += changed.len();
        let is_worn = self.changes > self.areas.len() * CHANGES_PER_BUILD;
        for slot in changed {
            let sensors = (state.passing(store, starts, slot)).filter(|it| it.is_sensor);
            match (sensors.map(|it| it.passage.bounds())).reduce(|a, b| a.merged(&b)) {
                Some(area) => {
                    self.areas.insert(slot, area);
                    if !is_worn {
                        self.tree.insert(area, slot);
                    }
                }
                None => self.remove(slot),
            }
        }
        if is_worn {
            let leaves = (self.areas.iter()).map(|(slot, area)| (*slot as usize, *area));
            (self.tree, self.changes) = (build_tree(leaves.collect()), 0);
        }
    }
}

/// For each entity that may have moved or changed in a step, by slot, where its body began. For a
/// mounted entity, it is where on its body it began.
pub(crate) type Starts = FxHashMap<u32, Pose>;

/// A collider on its way through a step.
pub(crate) struct Passing<'a> {
    pub component: ComponentRef,
    /// The slot of the entity whose body it is on.
    pub body: u32,
    pub layers: Layers,
    pub is_sensor: bool,
    pub is_one_way: bool,
    pub passage: Passage<'a>,
}

/// What a step found out about a sensor and a collider that were apart before it.
struct Meeting {
    /// When in the step they met.
    fraction: f32,
    contact: Contact,
    is_over: bool,
}

impl State {
    /// The enabled colliders of the entity in a slot, if it has a body.
    pub(super) fn passing<'a>(
        &'a self,
        store: &'a Store,
        starts: &'a Starts,
        slot: u32,
    ) -> impl Iterator<Item = Passing<'a>> + use<'a> {
        let start = starts.get(&slot).copied();
        let body = (self.body_links.get(&slot)).map(|link| &self.bodies[link.handle]);
        body.into_iter().flat_map(move |body| {
            let colliders = body.colliders().iter().map(|it| &self.colliders[*it]);
            let passage = move |collider: &'a Collider| {
                let mut passage = Passage {
                    shape: collider.shape(),
                    local: (collider.position_wrt_parent().copied()).unwrap_or_default(),
                    from: start.unwrap_or(*body.position()),
                    to: *body.position(),
                };
                // One that has moved on its body is followed in the frame of its own entity.
                let owner = Tag::of(collider).slot;
                if let Some(mount) = self.mount(owner)
                    && let Some(old) = starts.get(&owner).filter(|it| **it != mount.pose)
                {
                    passage.local = mount.pose.inv_mul(&passage.local);
                    (passage.from, passage.to) = (passage.from * *old, passage.to * mount.pose);
                }
                passage
            };
            (colliders.filter(|it| it.is_enabled())).map(move |collider| Passing {
                component: Tag::of(collider).component(store),
                body: slot,
                is_one_way: Tag::of(collider).one_way,
                layers: Layers::of(collider),
                is_sensor: collider.is_sensor(),
                passage: passage(collider),
            })
        })
    }
}

impl Physics {
    /// Hears that a parent or a path has taken the entity in a slot along from `old`, in the running step.
    pub fn note_drag(&mut self, slot: u32, old: Transform) {
        let link = self.state.body_links.get(&slot);
        if link.is_some_and(|it| self.state.bodies[it.handle].is_fixed()) {
            self.sensors.dragged.push((slot, old.pose()));
        } else if let Some(mount) = self.state.mount(slot) {
            self.sensors.dragged.push((slot, mount.pose));
        }
    }

    /// Whether any collider may be a sensor.
    pub fn has_sensors(&self) -> bool {
        !self.sensors.is_empty()
    }

    /// Notes where the bodies are that are about to move. Call it once the movers have advanced.
    pub fn note_starts(&self, store: &Store) -> Starts {
        let (state, mut starts) = (&self.state, Starts::default());
        let awake = state.awake.iter().filter_map(|it| state.bodies.get(*it));
        let awake = awake.filter(|body| !is_stand_in(body));
        starts.extend(awake.map(|body| (body.user_data as u32, *body.position())));
        let motions = store.columns.view::<Motion>();
        for slot in self.stale.members() {
            if let Some(link) = state.body_links.get(slot) {
                let mut pose = *state.bodies[link.handle].position();
                if let Some(motion) = motions.get(*slot).filter(|_| !link.is_sliding) {
                    pose.translation -= motion.velocity * self.delta();
                    pose.rotation *=
                        rapier2d::math::Rotation::new(-motion.angular_velocity * self.delta());
                }
                starts.insert(*slot, pose);
            }
        }
        starts
    }

    /// Brings the overlaps up to date once everything has moved, and adds their events to those of
    /// the solid colliders, if anybody listens.
    pub fn sense(&mut self, store: &Store, starts: &Starts, events: Option<&mut VecDeque<Event>>) {
        if self.sensors.is_empty() {
            return self.state.overlaps.clear();
        }
        self.sensors.update(&self.state, store, starts);

        let mut overlaps = std::mem::take(&mut self.state.overlaps);
        overlaps.retain(|(a, b)| store.part(*a).is_ok() && store.part(*b).is_ok());
        let key =
            |a: ComponentRef, b: ComponentRef| (a.serial.min(b.serial), a.serial.max(b.serial));
        let has_moved =
            |it: &ComponentRef| starts.contains_key(&self.state.body_slot(it.entity.slot));
        let in_doubt = overlaps
            .iter()
            .filter(|(a, b)| has_moved(a) || has_moved(b));
        // For each of them, which side is the sensor, once it is known to go on.
        let mut in_doubt: FxHashMap<_, _> = in_doubt.map(|(a, b)| (key(*a, *b), None)).collect();

        let (mut meetings, is_heard) = (Vec::new(), events.is_some());
        self.visit_near_pairs(store, starts, |physics, sensor, other| {
            let overlaps = sensor.passage.overlaps_at_end(&other.passage);
            if let Some(side) = in_doubt.get_mut(&key(sensor.component, other.component)) {
                *side = overlaps.then_some(sensor.component);
            } else if is_heard {
                meetings.extend(physics.meeting(sensor, other, overlaps));
            } else if overlaps {
                meetings.push(Meeting {
                    fraction: 1.0,
                    contact: Contact::between(sensor.component, other.component),
                    is_over: false,
                });
            }
        });

        let mut ends = Vec::new();
        overlaps.retain_mut(|(a, b)| match in_doubt.get(&key(*a, *b)) {
            Some(None) => {
                ends.push(Event::ended(*a, *b));
                false
            }
            Some(Some(sensor)) if sensor == b => {
                std::mem::swap(a, b);
                true
            }
            _ => true,
        });
        meetings.sort_by_cached_key(|it| {
            [it.contact.collider, it.contact.other].map(|it| store.rank(it))
        });
        let lasting = meetings.iter().filter(|it| !it.is_over);
        overlaps.extend(lasting.map(|it| (it.contact.collider, it.contact.other)));
        self.state.overlaps = overlaps;

        let Some(events) = events else {
            return;
        };
        // A sensor that has turned solid must end its overlap before it starts to touch.
        ends.into_iter().rev().for_each(|it| events.push_front(it));
        meetings.sort_by(|a, b| a.fraction.total_cmp(&b.fraction));
        for Meeting {
            contact, is_over, ..
        } in meetings
        {
            let phase = Phase::Started;
            events.push_back(Event { phase, contact });
            events.extend(is_over.then(|| Event::ended(contact.collider, contact.other)));
        }
    }

    /// Completes what was noted, if anything was, once everything has moved.
    pub fn finish_starts(&mut self, starts: Option<Starts>) -> Starts {
        let Some(mut starts) = starts else {
            self.sensors.dragged.clear();
            return Starts::default();
        };
        // The first note of each is where it began.
        starts.extend(self.sensors.dragged.drain(..).rev());
        self.add_woken(&mut starts);
        starts
    }

    /// Adds the bodies that nobody expected to move.
    fn add_woken(&self, starts: &mut Starts) {
        let state = &self.state;
        let stale = (self.stale.members().iter()).filter_map(|it| state.body_links.get(it));
        let handles = (state.awake.iter().copied()).chain(stale.map(|link| link.handle));
        for body in (handles.filter_map(|it| state.bodies.get(it))).filter(|it| !is_stand_in(it)) {
            starts.entry(body.user_data as u32).or_insert_with(|| {
                let place = body.translation() - body.linvel() * self.delta();
                Pose::from_parts(place, *body.rotation())
            });
        }
    }

    /// Visits each pair once in which a sensor looks for the other side, one side has moved, and
    /// their ways come close. The sensor comes first. The pairs come in no certain order.
    fn visit_near_pairs(
        &mut self,
        store: &Store,
        starts: &Starts,
        mut visit: impl FnMut(&Self, &Passing, &Passing),
    ) {
        let has_moved = |it: &Passing| starts.contains_key(&it.body);
        // What has moved looks for sensors.
        for slot in starts.keys() {
            for own in self.state.passing(store, starts, *slot) {
                let area = own.passage.bounds();
                let near = |bounds: &Aabb| bounds.intersects(&area);
                search_tree(&self.sensors.tree, near, |found| {
                    if found == *slot {
                        return;
                    }
                    for sensor in self.state.passing(store, starts, found) {
                        let sees = sensor.is_sensor && sensor.layers.sees(own.layers);
                        let is_seen =
                            sensor.is_sensor && own.is_sensor && own.layers.sees(sensor.layers);
                        let is_older = || store.rank(sensor.component) < store.rank(own.component);
                        // Two sensors that have both moved find each other.
                        if !(sees || is_seen)
                            || own.is_sensor && has_moved(&sensor) && !is_older()
                            || !near(&sensor.passage.bounds())
                        {
                            continue;
                        }
                        match sees {
                            true => visit(self, &sensor, &own),
                            false => visit(self, &own, &sensor),
                        }
                    }
                });
            }
        }
        // The sensors that have moved look for the solid colliders that have not.
        let moved = starts
            .keys()
            .filter(|it| self.sensors.areas.contains_key(it));
        for slot in Vec::from_iter(moved) {
            let colliders = self.colliders(store);
            let own = colliders.physics.state.passing(store, starts, *slot);
            for sensor in own.filter(|it| it.is_sensor) {
                let area = sensor.passage.bounds();
                let near = |bounds: &Aabb| bounds.intersects(&area);
                colliders.search(near, |it| {
                    if !it.is_sensor && sensor.layers.sees(it.layers) {
                        let other = Passing {
                            component: it.component,
                            body: colliders.physics.state.body_slot(it.component.entity.slot),
                            is_one_way: it.is_one_way,
                            layers: it.layers,
                            is_sensor: false,
                            passage: Passage::at_rest(it.shape, it.pose),
                        };
                        if !has_moved(&other) && near(&other.passage.bounds()) {
                            visit(colliders.physics, &sensor, &other);
                        }
                    }
                });
            }
        }
    }

    fn meeting(&self, sensor: &Passing, other: &Passing, overlaps: bool) -> Option<Meeting> {
        let fraction = (sensor.passage.first_overlap(&other.passage)).or(overlaps.then_some(1.0))?;
        let (point, normal) = sensor.passage.meeting_place(&other.passage, fraction)?;
        let velocity = |it: &Passing| -> Vec2 {
            let body = self.state.body(it.component.entity.slot);
            match body.is_dynamic() {
                true => body.velocity_at_point(point),
                false => it.passage.travel_at(point, fraction) / self.delta(),
            }
        };
        let contact = Contact {
            point,
            normal,
            relative_velocity: velocity(sensor) - velocity(other),
            ..Contact::between(sensor.component, other.component)
        };
        Some(Meeting {
            fraction,
            contact,
            is_over: !overlaps,
        })
    }
}
