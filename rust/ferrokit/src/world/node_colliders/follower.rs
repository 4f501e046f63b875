//! Keeps the entities of a world's collision objects in line with them.
//!
//! Arrivals, departures and edits of shapes are signalled. For all else, each step surveys the
//! objects that have lately changed, and glances at those that are made to move. The others take
//! turns at being glanced at and surveyed, so that a level of any size costs a bounded time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use ferrokit_world::{ComponentRef, Entity, NodeBody, TypeKey, Uuid};
use godot::classes::{CollisionObject2D, CollisionPolygon2D, CollisionShape2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::followed::Followed;
use super::shape_edits::ShapeEdits;
use super::survey::{Glance, Presence, Survey};
use crate::runtime::Misuse;
use crate::world::hosting::Host;
use crate::world::level::{self, Mirror};

/// How many shapes a step glances at, beyond those that are busy.
const GLANCES: usize = 1024;

/// How many shapes a step surveys, beyond those that are busy.
const SURVEYS: usize = 64;

/// For how many steps an object that has changed is expected to change again.
const LIVELY_STEPS: u64 = 60;

/// What one `KitNodeColliders2D` mirrors.
pub(super) struct Scope {
    pub owner: InstanceId,
    pub parent: Gd<Node>,
    pub ignored_layers: u32,
}

impl Scope {
    /// What is in another viewport belongs to another picture.
    fn holds(&self, node: &Gd<Node>) -> bool {
        self.parent.is_instance_valid()
            && (self.parent == *node || self.parent.is_ancestor_of(node))
            && self.parent.get_viewport() == node.get_viewport()
    }
}

/// Objects by the order in which they came, since the order of writes is part of what a replay repeats.
type Ordered = BTreeMap<u64, InstanceId>;

#[derive(Default)]
struct Follower {
    scopes: Vec<Scope>,
    /// In no certain order.
    objects: Vec<Followed>,
    indices: FxHashMap<InstanceId, usize>,
    /// The objects that the next step surveys.
    due: Ordered,
    /// Those that are lively or kinematic.
    busy: Ordered,
    shape_edits: ShapeEdits,
    next_glance: usize,
    next_survey: usize,
    arrivals: u64,
    steps: u64,
    /// How many objects should have an entity. Any other count of marked entities means that the
    /// game has despawned or spawned one.
    entity_count: usize,
    /// Where the world was at the last step.
    world_was: Transform2D,
    /// How many snapshots have been taken.
    epoch: u64,
    was_restored: bool,
}

/// What is left to do once nothing is borrowed, since it runs the game's code.
#[derive(Default)]
struct Aftermath {
    spare: Vec<ComponentRef>,
    departed: Vec<Uuid>,
    refusals: Vec<Misuse>,
}

impl Aftermath {
    fn finish(self, host: &Host) -> Result<(), Misuse> {
        (self.refusals.iter()).for_each(|it| it.report("KitNodeColliders2D"));
        let released = self
            .departed
            .into_iter()
            .map(|it| Mirror::release(host, it));
        released.fold(Ok(()), Result::and)?;
        level::remove_each(host, self.spare)
    }
}

impl Follower {
    fn of(host: &Host) -> Rc<RefCell<Self>> {
        host.extension()
    }

    fn find(&self, node: InstanceId) -> Option<&Followed> {
        Some(&self.objects[*self.indices.get(&node)?])
    }

    fn scope_of(&self, node: &Gd<Node>) -> Option<InstanceId> {
        let scope = self.scopes.iter().find(|scope| scope.holds(node))?;
        Some(scope.owner)
    }

    fn add(&mut self, host: &Host, node: Gd<CollisionObject2D>) {
        let (id, plain) = (node.instance_id(), node.clone().upcast());
        if let Some(scope) = self.scope_of(&plain).filter(|_| self.find(id).is_none()) {
            self.arrivals += 1;
            self.due.insert(self.arrivals, id);
            self.indices.insert(id, self.objects.len());
            self.objects.push(Followed {
                node,
                scope,
                mirror: Mirror::new(host, &plain),
                survey: Survey::default(),
                glance: None,
                is_fitted: false,
                has_entity: false,
                decides_zone: false,
                order: self.arrivals,
                lively_until: 0,
                changed_in: self.epoch,
                refusal: Ok(()),
            });
        }
    }

    /// Gives the UUID to release.
    fn remove(&mut self, node: InstanceId) -> Option<Uuid> {
        let index = self.indices.remove(&node)?;
        let gone = self.objects.swap_remove(index);
        if let Some(moved) = self.objects.get(index) {
            (self.indices).insert(moved.node.instance_id_unchecked(), index);
        }
        self.entity_count -= usize::from(gone.has_entity);
        self.due.remove(&gone.order);
        self.busy.remove(&gone.order);
        (gone.survey.shapes()).for_each(|shape| self.shape_edits.unwatch(shape));
        Some(gone.mirror.uuid)
    }

    fn mark(&mut self, node: InstanceId) {
        if let Some(order) = self.find(node).map(|it| it.order) {
            self.due.insert(order, node);
        }
    }

    fn mark_each(&mut self, mut is_due: impl FnMut(&mut Followed) -> bool) {
        for object in &mut self.objects {
            if is_due(object) {
                (self.due).insert(object.order, object.node.instance_id_unchecked());
            }
        }
    }

    fn mark_edited(&mut self) {
        let edited = self.shape_edits.take();
        if !edited.is_empty() {
            self.mark_each(|object| {
                let is_edited = object.survey.shapes().any(|it| edited.contains(&it));
                object.is_fitted &= !is_edited;
                is_edited
            });
        }
    }

    /// Marks the busy objects that need it, and those whose turn it is.
    fn mark_in_turn(&mut self) {
        self.steps += 1;
        self.busy.retain(|order, id| {
            let object = &self.objects[self.indices[id]];
            let is_lively = self.steps <= object.lively_until;
            if is_lively || !object.looks_the_same() {
                self.due.insert(*order, *id);
            }
            is_lively || object.survey.presence == Presence::Kinematic
        });
        let surveyed = turns(&self.objects, &mut self.next_survey, SURVEYS);
        let glanced = turns(&self.objects, &mut self.next_glance, GLANCES);
        let due = surveyed.chain(glanced.filter(|it| !it.looks_the_same()));
        (self.due).extend(due.map(|it| (it.order, it.node.instance_id_unchecked())));
    }

    /// Surveys objects, and brings their entities in line.
    fn follow(
        &mut self,
        host: &Host,
        nodes: impl IntoIterator<Item = InstanceId>,
    ) -> Result<Aftermath, Misuse> {
        let mut aftermath = Aftermath::default();
        let (Some(world_node), mut world) = (level::world_node(host)?, host.world()?) else {
            return Ok(aftermath);
        };
        for id in nodes {
            let Some(object) = self.indices.get(&id).map(|at| &mut self.objects[*at]) else {
                continue;
            };
            self.due.remove(&object.order);
            if !object.node.is_instance_valid() || !object.node.is_inside_tree() {
                aftermath.departed.extend(self.remove(id));
                continue;
            }
            let scope = self.scopes.iter().find(|it| it.owner == object.scope);
            let survey = Survey::of(&object.node, scope.map_or(0, |it| it.ignored_layers));
            let is_reshaped = survey != object.survey;
            if is_reshaped {
                survey.shapes().for_each(|it| self.shape_edits.watch(it));
                (object.survey.shapes()).for_each(|it| self.shape_edits.unwatch(it));
                (object.survey, object.is_fitted) = (survey, false);
            }
            if is_reshaped || !object.looks_the_same() {
                object.changed_in = self.epoch;
                let glance = Glance::of(&object.node, &object.survey);
                if std::mem::replace(&mut object.glance, glance).is_some() {
                    object.lively_until = self.steps + LIVELY_STEPS;
                }
                self.busy.insert(object.order, id);
            }
            let (was_fitted, before) = (object.is_fitted, object.state(&world));
            self.entity_count -= usize::from(object.has_entity);
            let outcome = object.fit(&mut world, &world_node, &mut aftermath.spare);
            self.entity_count += usize::from(object.has_entity);
            if !was_fitted || before != object.state(&world) {
                object.changed_in = self.epoch;
            }
            let node = object.node.clone().upcast();
            (aftermath.refusals).extend(object.mirror.judge(&node, outcome));
        }
        Ok(aftermath)
    }

    fn follow_due(&mut self, host: &Host) -> Result<Aftermath, Misuse> {
        self.follow(host, Vec::from_iter(self.due.values().copied()))
    }
}

/// The objects from `next` on, round and round, until they weigh `budget` or all have had a turn.
fn turns<'a>(
    objects: &'a [Followed],
    next: &'a mut usize,
    mut budget: usize,
) -> impl Iterator<Item = &'a Followed> {
    (0..objects.len()).map_while(move |_| {
        let index = Some(*next % objects.len()).filter(|_| budget > 0)?;
        *next = index + 1;
        budget = budget.saturating_sub(objects[index].weight());
        Some(&objects[index])
    })
}

/// Runs before each step.
pub(in crate::world) fn follow_all(host: &Host) -> Result<(), Misuse> {
    let (follower, marker) = (Follower::of(host), TypeKey::of::<NodeBody>());
    let marked = host.world()?.count_with_disabled(marker);
    if marked == 0 && follower.borrow().objects.is_empty() {
        return Ok(());
    }
    let frame = level::world_node(host)?.map(|it| it.get_global_transform());
    let frame = frame.unwrap_or_default();
    let (aftermath, in_use) = {
        let mut follower = follower.borrow_mut();
        let is_recounted =
            std::mem::take(&mut follower.was_restored) || marked != follower.entity_count;
        if std::mem::replace(&mut follower.world_was, frame) != frame {
            follower.mark_each(|_| true);
        } else if is_recounted {
            let world = host.world()?;
            follower.mark_each(|it| it.has_entity && it.mirror.entity(&world).is_none());
        }
        follower.mark_edited();
        follower.mark_in_turn();
        let aftermath = follower.follow_due(host)?;
        let in_use = follower.objects.iter().map(|it| it.mirror.uuid);
        (aftermath, is_recounted.then(|| in_use.collect()))
    };
    in_use.map_or(Ok(()), |it| level::remove_strays(host, marker, it))?;
    aftermath.finish(host)
}

/// Gives the number that tells which entities change after the snapshot that is being taken.
pub(in crate::world) fn note_snapshot(host: &Host) -> u64 {
    let follower = Follower::of(host);
    follower.borrow_mut().epoch += 1;
    follower.borrow().epoch
}

/// Has the next step look at the entities that the restore may have changed. A snapshot of another
/// world has the `epoch` 0, and so does not vouch for any.
pub(in crate::world) fn note_restore(host: &Host, epoch: u64) {
    let follower = Follower::of(host);
    let mut follower = follower.borrow_mut();
    follower.was_restored = true;
    follower.mark_each(|object| {
        let is_suspect = object.changed_in >= epoch;
        object.is_fitted &= !is_suspect;
        is_suspect
    });
}

/// Follows one object at once, or all of them.
pub(super) fn update(host: &Host, node: Option<InstanceId>) -> Result<(), Misuse> {
    let aftermath = {
        let follower = Follower::of(host);
        let mut follower = follower.borrow_mut();
        follower.mark_edited();
        if node.is_none() {
            follower.mark_each(|_| true);
            follower.follow_due(host)?
        } else {
            follower.follow(host, node)?
        }
    };
    aftermath.finish(host)
}

pub(super) fn entity_of(host: &Host, node: InstanceId) -> Result<Option<Entity>, Misuse> {
    let (follower, world) = (Follower::of(host), host.world()?);
    let follower = follower.borrow();
    Ok(follower.find(node).and_then(|it| it.mirror.entity(&world)))
}

pub(super) fn add_scope(
    host: &Host,
    scope: Scope,
    objects: impl Iterator<Item = Gd<CollisionObject2D>>,
) -> Result<(), Misuse> {
    let aftermath = {
        let follower = Follower::of(host);
        let mut follower = follower.borrow_mut();
        follower.scopes.push(scope);
        objects.for_each(|object| follower.add(host, object));
        follower.follow_due(host)?
    };
    aftermath.finish(host)
}

/// An object that another scope holds too keeps its entity.
pub(super) fn remove_scope(host: &Host, owner: InstanceId) -> Result<(), Misuse> {
    let mut aftermath = Aftermath::default();
    {
        let follower = Follower::of(host);
        let mut follower = follower.borrow_mut();
        follower.scopes.retain(|scope| scope.owner != owner);
        let own = follower.objects.iter().filter(|it| it.scope == owner);
        let own = BTreeMap::from_iter(own.map(|it| (it.order, it.node.clone())));
        for node in own.into_values() {
            let (id, node) = (node.instance_id_unchecked(), Some(node));
            let node = node.filter(|it| it.is_instance_valid());
            match node.and_then(|it| follower.scope_of(&it.upcast())) {
                Some(heir) => {
                    let index = follower.indices[&id];
                    follower.objects[index].scope = heir;
                    follower.mark(id);
                }
                None => aftermath.departed.extend(follower.remove(id)),
            }
        }
    }
    aftermath.finish(host)
}

pub(super) fn set_ignored_layers(host: &Host, owner: InstanceId, layers: u32) {
    let follower = Follower::of(host);
    let mut follower = follower.borrow_mut();
    let scopes = follower.scopes.iter_mut().filter(|it| it.owner == owner);
    scopes.for_each(|scope| scope.ignored_layers = layers);
    follower.mark_each(|object| object.scope == owner);
}

/// A new object waits for the next step, by when the game has put it in its place.
pub(super) fn note_arrival(host: &Host, node: Gd<Node>) {
    match node.try_cast() {
        Ok(object) => Follower::of(host).borrow_mut().add(host, object),
        Err(other) => note_shape(host, &other),
    }
}

pub(super) fn note_departure(host: &Host, node: &Gd<Node>) -> Result<(), Misuse> {
    note_shape(host, node);
    let uuid = Follower::of(host).borrow_mut().remove(node.instance_id());
    uuid.map_or(Ok(()), |uuid| Mirror::release(host, uuid))
}

/// Marks the object of a shape's node that comes or goes.
fn note_shape(host: &Host, node: &Gd<Node>) {
    let is_shape = node.clone().try_cast::<CollisionShape2D>().is_ok()
        || node.clone().try_cast::<CollisionPolygon2D>().is_ok();
    if is_shape && let Some(parent) = node.get_parent() {
        Follower::of(host).borrow_mut().mark(parent.instance_id());
    }
}
