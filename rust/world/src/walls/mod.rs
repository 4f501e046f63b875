//! The solid colliders, as movers and flow fields meet them.
//!
//! A search among the colliders costs many times what it takes to move a bullet. So this keeps a
//! copy of those in the masks that are in use, and a [`Map`] of the open space between them. All of
//! it follows from the physics, so snapshots leave it out, and no result may depend on what it has
//! cached or on the order in which it lists pieces.

mod map;
mod obstacles;
mod piece;

use std::sync::Arc;

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::partitioning::Bvh;
use rapier2d::parry::shape::SharedShape;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use map::Traffic;
pub(crate) use obstacles::{Bump, Obstacles, skin};

use self::map::{Map, NOWHERE, contains};
use self::piece::Piece;
use crate::collision::{Convex, Layers, SlotIndex, build_tree, search_tree};
use crate::physics::{Physics, Starts, Tag};
use crate::{ComponentRef, Motion, PathFollow, Store};

/// A wall joins the maps once it has been found in one place this often. A step looks twice.
const LOOKS_TO_REST: u8 = 60;

/// The maps are dropped when they have this many blocks more than two for each mover.
const SPARE_BLOCKS: usize = 8192;

/// They are also dropped when there are more masks than this.
const MOST_MAPS: usize = 256;

/// A collider that is enabled and no sensor.
struct Wall {
    collider: ComponentRef,
    /// The slot of the entity whose body it is on.
    body: u32,
    /// The slot of the entity that moves it, or else `body`.
    owner: u32,
    has_parent: bool,
    shape: SharedShape,
    pose: Pose,
    bounds: Aabb,
    layer: u32,
    is_one_way: bool,
    /// Whether it is part of the level: static, and not moved by a component.
    is_fixed: bool,
    /// How many more looks it counts as moving. At 0 it is in the maps.
    unrest: u8,
}

impl Wall {
    fn pieces(&self, area: &Aabb, mut visit: impl FnMut(Piece)) {
        let mut visit = |it: Convex| visit(Piece::new(&it, self));
        Convex::pieces(&*self.shape, self.pose, area, &mut visit);
    }

    fn is_same_but_for_shape(&self, other: &Self) -> bool {
        let key = |it: &Self| {
            (
                [it.body, it.owner],
                it.has_parent,
                it.pose,
                it.layer,
                it.is_one_way,
                it.is_fixed,
            )
        };
        key(self) == key(other)
    }

    /// The bounds of the pieces that only one of two walls has. A dug tile changes few of a chunk's.
    fn difference(&self, other: &Self) -> Vec<Aabb> {
        let [own, others] = [self, other].map(|wall| {
            let mut pieces = FxHashMap::<_, Vec<Piece>>::default();
            wall.pieces(&wall.bounds, |it| {
                let key = it.bounds.mins.to_array().map(f32::to_bits);
                pieces.entry(key).or_default().push(it);
            });
            pieces
        });
        let mut changed = Vec::new();
        for (these, those) in [(&own, &others), (&others, &own)] {
            for (key, pieces) in these {
                let twins = those.get(key).map_or(&[][..], |it| it);
                let new = (pieces.iter()).filter(|it| !twins.iter().any(|twin| twin.is_like(it)));
                changed.extend(new.map(|it| it.bounds));
            }
        }
        changed
    }
}

/// The walls by number, and the search among them.
#[derive(Default)]
struct Known {
    walls: Vec<Option<Wall>>,
    /// For the serial of each collider.
    numbers: FxHashMap<u64, u32>,
    unused: Vec<u32>,
    resting: SlotIndex,
    moving: FxHashSet<u32>,
    /// Of the moving ones, once a search has needed it.
    tree: Option<Bvh>,
}

impl Known {
    fn get(&self, number: u32) -> Option<&Wall> {
        self.walls[number as usize].as_ref()
    }

    fn moving(&self) -> impl Iterator<Item = (u32, &Wall)> {
        (self.moving.iter()).filter_map(|it| Some((*it, self.get(*it)?)))
    }

    /// Visits the walls in `mask` whose bounds pass `near`: either those that move, or the others.
    fn search(
        &mut self,
        is_moving: bool,
        mask: u32,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&Wall),
    ) {
        if is_moving && self.tree.is_none() {
            let leaves = self
                .moving()
                .map(|(number, it)| (number as usize, it.bounds));
            self.tree = Some(build_tree(leaves.collect()));
        }
        let wall = |number: u32| self.walls[number as usize].as_ref();
        let visit = |number| {
            let is_wanted = |it: &&Wall| it.layer & mask != 0 && (it.unrest > 0) == is_moving;
            let found = wall(number).filter(is_wanted).filter(|it| near(&it.bounds));
            found.into_iter().for_each(&mut visit);
        };
        match &self.tree {
            Some(tree) if is_moving => search_tree(tree, &near, visit),
            _ => {
                self.resting.prepare(|number| Some(wall(number)?.bounds));
                self.resting.search(&near, visit);
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Walls {
    /// The layers whose colliders it knows.
    mask: u32,
    /// Whether the physics may have changed in a way that left no trace.
    is_outdated: bool,
    /// Whether no entity had a parent at the last step.
    was_flat: bool,
    known: Known,
    maps: Vec<Map>,
    /// For each slot, the open area that its entity was last in, and the mask that this holds for. A pass
    /// reads these in order, whereas it waits for memory at each look into a map.
    last_open: Vec<(u32, Aabb)>,
    /// Covers what the maps have forgotten during the running look.
    forgotten: Option<Aabb>,
    traffic: Traffic,
    /// Where fixed walls have come or gone, and their layers, since this was last emptied.
    pub changes: Vec<(u32, Aabb)>,
}

impl Walls {
    pub fn is_in_use(&self) -> bool {
        self.mask != 0
    }

    pub fn restore(&mut self) {
        self.is_outdated = true;
    }

    /// Catches up with all that happened since the last step. `mask` holds the layers that this one needs.
    pub fn prepare(&mut self, store: &Store, physics: &Physics, mask: u32) {
        if mask == 0 {
            if self.is_in_use() {
                *self = Self::default();
            }
            return;
        }
        let is_outdated = std::mem::take(&mut self.is_outdated) || mask & !self.mask != 0;
        self.mask |= mask;
        if is_outdated || physics.state.has_removals() {
            self.was_flat = store.hierarchy.is_flat();
            let mut gone = FxHashSet::from_iter(self.known.numbers.keys().copied());
            for slot in physics.state.body_slots() {
                self.look_at(store, physics, slot, |serial| _ = gone.remove(&serial));
            }
            gone.into_iter().for_each(|it| self.replace(it, None));
        } else {
            for slot in physics.stale.members().iter().chain(&self.children(store)) {
                self.look_at(store, physics, *slot, drop);
            }
        }
        let blocks: usize = self.maps.iter().map(Map::block_count).sum();
        if self.maps.len() > MOST_MAPS || blocks > SPARE_BLOCKS + 2 * store.entity_count() {
            self.maps.clear();
        }
        self.finish_look();
    }

    /// Catches up with the step of the physics.
    pub fn follow_step(&mut self, store: &Store, physics: &Physics, starts: &Starts) {
        if self.is_in_use() {
            (starts.keys()).for_each(|slot| self.look_at(store, physics, *slot, drop));
            self.finish_look();
        }
    }

    /// Whether the circle of the entity in a slot is sure to meet nothing in `mask` on its way. This is
    /// all that most movers ask.
    #[inline(always)]
    pub fn is_clear(&mut self, slot: u32, [from, to]: [Vec2; 2], radius: f32, mask: u32) -> bool {
        let reach = radius + 2.0 * skin(from);
        let area = Aabb::new(from.min(to) - reach, from.max(to) + reach);
        let is_in_last = |(known, open): &(u32, Aabb)| (*known == mask) & contains(open, &area);
        (self.last_open.get(slot as usize).is_some_and(is_in_last)
            || self.enter_open_area(slot, from, &area, mask))
            && !(self.traffic).is_near(from, (to - from).abs().max_element() + reach, mask)
    }

    #[inline]
    fn enter_open_area(&mut self, slot: u32, from: Vec2, area: &Aabb, mask: u32) -> bool {
        let map = self.maps.iter().find(|it| it.mask == mask);
        let open = map.map(|it| it.open_area(from));
        let Some(open) = open.filter(|it| contains(it, area)) else {
            return false;
        };
        if slot as usize >= self.last_open.len() {
            self.last_open.resize(slot as usize + 1, (0, NOWHERE));
        }
        self.last_open[slot as usize] = (mask, open);
        true
    }

    /// The walls in `mask`, but for those of the entity in slot `own`.
    #[inline]
    pub fn obstacles(&mut self, mask: u32, own: u32) -> Obstacles<'_> {
        let index = (self.maps.iter().position(|it| it.mask == mask)).unwrap_or_else(|| {
            self.maps.push(Map::new(mask));
            self.maps.len() - 1
        });
        Obstacles::new(&mut self.known, &mut self.maps[index], &self.traffic, own)
    }

    /// The bodies that have or had a parent. The physics does not hear when an ancestor becomes a mover.
    fn children(&mut self, store: &Store) -> FxHashSet<u32> {
        let is_flat = store.hierarchy.is_flat();
        if std::mem::replace(&mut self.was_flat, is_flat) && is_flat {
            return FxHashSet::default();
        }
        let is_child = |it: &&Wall| it.has_parent || store.hierarchy.parent(it.body).is_some();
        (self
            .known
            .walls
            .iter()
            .flatten()
            .filter(is_child)
            .map(|it| it.body))
        .collect()
    }

    /// Brings the walls on a body up to date, and passes the serial of each to `found`.
    fn look_at(&mut self, store: &Store, physics: &Physics, slot: u32, mut found: impl FnMut(u64)) {
        let Some((body, colliders)) = physics.state.body_with_colliders(slot) else {
            return;
        };
        let (owner, has_parent) = (
            owner_of(store, physics, slot),
            store.hierarchy.parent(slot).is_some(),
        );
        let is_fixed = owner.is_none();
        for collider in colliders {
            let (tag, layers) = (Tag::of(collider), Layers::of(collider));
            let is_wall = collider.is_enabled() && !collider.is_sensor() && layers.is_in(self.mask);
            let wall = is_wall.then(|| {
                let local = collider.position_wrt_parent().copied().unwrap_or_default();
                let pose = *body.position() * local;
                let bounds = collider.shape().compute_aabb(&pose);
                let far = bounds.mins.abs().max(bounds.maxs.abs()).max_element();
                Wall {
                    collider: tag.component(store),
                    body: slot,
                    owner: owner.unwrap_or(slot),
                    has_parent,
                    shape: collider.shared_shape().clone(),
                    pose,
                    bounds: bounds.loosened(far * 8.0 * f32::EPSILON),
                    layer: layers.layer,
                    is_one_way: tag.one_way,
                    is_fixed,
                    unrest: if is_fixed { 0 } else { LOOKS_TO_REST },
                }
            });
            found(tag.serial);
            self.replace(tag.serial, wall);
        }
    }

    fn replace(&mut self, serial: u64, mut new: Option<Wall>) {
        let number = self.known.numbers.get(&serial).copied();
        let old = number.and_then(|it| self.known.get(it));
        let areas = match (old, &mut new) {
            (None, None) => return,
            (Some(old), Some(new)) if old.is_same_but_for_shape(new) => {
                if Arc::ptr_eq(&old.shape.0, &new.shape.0) {
                    return;
                }
                new.unrest = old.unrest;
                Some(old.difference(new))
            }
            (Some(old), Some(new)) if old.pose != new.pose => {
                new.unrest = LOOKS_TO_REST;
                None
            }
            _ => None,
        };
        let walls = old.into_iter().chain(&new);
        for wall in walls.take(if areas.is_some() { 1 } else { 2 }) {
            let areas = (areas.as_deref()).unwrap_or(std::slice::from_ref(&wall.bounds));
            if wall.unrest == 0 {
                (areas.iter())
                    .for_each(|it| forget(&mut self.maps, &mut self.forgotten, wall.layer, it));
            }
            if wall.is_fixed {
                (self.changes).extend(areas.iter().map(|it| (wall.layer, *it)));
            }
        }

        let known = &mut self.known;
        let number = number.or_else(|| known.unused.pop()).unwrap_or_else(|| {
            known.walls.push(None);
            known.walls.len() as u32 - 1
        });
        known.moving.remove(&number);
        match &new {
            Some(wall) => {
                known.numbers.insert(serial, number);
                match wall.unrest {
                    0 => known.resting.touch(number),
                    _ => _ = known.moving.insert(number),
                }
            }
            None => {
                known.numbers.remove(&serial);
                known.unused.push(number);
            }
        }
        known.walls[number as usize] = new;
    }

    /// Hands the walls that have come to rest to the maps, and notes where the others are.
    fn finish_look(&mut self) {
        let known = &mut self.known;
        known.moving.retain(|number| {
            let wall = known.walls[*number as usize].as_mut();
            let wall = wall.expect("a moving wall is known");
            wall.unrest -= 1;
            if wall.unrest == 0 {
                forget(
                    &mut self.maps,
                    &mut self.forgotten,
                    wall.layer,
                    &wall.bounds,
                );
                known.resting.touch(*number);
            }
            wall.unrest > 0
        });
        known.tree = None;
        if let Some(area) = self.forgotten.take() {
            let outdated = self
                .last_open
                .iter_mut()
                .filter(|it| it.1.intersects(&area));
            outdated.for_each(|it| it.1 = NOWHERE);
        }
        self.traffic = Traffic::of(known.moving().map(|(_, it)| (it.layer, it.bounds)));
    }
}

/// The slot of the entity that moves the body in a slot, unless that is part of the level.
pub(crate) fn owner_of(store: &Store, physics: &Physics, body: u32) -> Option<u32> {
    if !physics.state.body(body).is_fixed() {
        return Some(body);
    }
    let (motions, follows) = (
        store.columns.view::<Motion>(),
        store.columns.view::<PathFollow>(),
    );
    let mut line = std::iter::once(body).chain(store.hierarchy.ancestors(body));
    line.find(|it| motions.get(*it).is_some() || follows.get(*it).is_some())
}

fn forget(maps: &mut [Map], forgotten: &mut Option<Aabb>, layer: u32, area: &Aabb) {
    *forgotten = Some(forgotten.map_or(*area, |it| it.merged(area)));
    (maps.iter_mut().filter(|it| it.mask & layer != 0)).for_each(|it| it.forget(area));
}
