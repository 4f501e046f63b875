//! Finds what must stay together, and the cell in which it stands.

use std::cell::OnceCell;
use std::rc::Rc;

use ferrokit_schedule::chunks::Cell;
use ferrokit_world::Entity;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::member::{Life, Member, holders};
use super::place::{Place, inverse};
use super::stream::{Stream, Unit};
use super::{key, live};
use crate::pool;
use crate::runtime::streamed;
use crate::world::habitat::{Filter, Habitat, Keeper};

/// Units that joints or parents bind together. They are never parted.
#[derive(Default)]
pub(super) struct Group {
    pub units: Vec<Unit>,
    /// Parents come first.
    pub members: Vec<Rc<Member>>,
    /// In spawn order.
    pub entities: Vec<Entity>,
    pub cell: Cell,
    /// Whether it holds the target, or is bound to something that is not the streamer's to put away.
    pub is_resident: bool,
    /// Whether it is one member that stays with its chunk.
    pub is_fixture: bool,
}

/// A streamer with what does not change during one frame's work.
pub(super) struct Survey<'a> {
    pub stream: &'a Stream,
    pub habitat: Option<Habitat>,
    pub space: Transform2D,
    /// From the world's coordinates to the grid's.
    to_grid: Transform2D,
    filter: Filter,
    joints: OnceCell<FxHashMap<Entity, Vec<Entity>>>,
}

pub(super) fn is_present(node: &Gd<Node>) -> bool {
    !node.is_queued_for_deletion() && !pool::is_idle(node)
}

impl<'a> Survey<'a> {
    pub fn of(stream: &'a Stream) -> Self {
        let (habitat, space) = (stream.habitat(), stream.space());
        let world = habitat.as_ref().map(Habitat::global_transform);
        Self {
            stream,
            to_grid: inverse(space) * world.unwrap_or(Transform2D::IDENTITY),
            habitat,
            space,
            filter: Filter::of(stream.settings.borrow().entity_filter.as_ref()),
            joints: OnceCell::new(),
        }
    }

    pub fn member(&self, id: InstanceId) -> Option<Rc<Member>> {
        self.stream.members.borrow().get(id)
    }

    fn awake(&self, id: InstanceId) -> Option<Rc<Member>> {
        self.member(id).filter(|it| it.life.get() == Life::Awake)
    }

    /// See [`Habitat::quietly`].
    pub fn quietly(&self, act: impl FnOnce()) {
        match &self.habitat {
            Some(habitat) => habitat.quietly(act),
            None => act(),
        }
    }

    /// Whether an entity is a unit of its own.
    pub fn is_free(&self, entity: Entity) -> bool {
        let is_target = self
            .stream
            .target_entity()
            .is_some_and(|it| it.entity == entity);
        !is_target && (self.habitat.as_ref()).is_some_and(|it| it.is_free(entity, &self.filter))
    }

    /// The cell of a point in the world.
    pub fn cell_in_world(&self, point: Vector2) -> Cell {
        self.stream.cell_of(self.to_grid * point)
    }

    /// The free entities of the cells that pass a test, in spawn order.
    pub fn free_entities(&self, is_in: impl Fn(Cell) -> bool) -> Vec<Entity> {
        let all = self
            .habitat
            .iter()
            .flat_map(|it| it.positions(0, usize::MAX));
        let found = all.filter(|(it, at)| is_in(self.cell_in_world(*at)) && self.is_free(*it));
        found.map(|it| it.0).collect()
    }

    /// The unit that holds a member, unless that is not in the game under the streamer.
    pub fn unit_of(&self, member: &Member) -> Option<Unit> {
        let (mut top, mut node) = (self.awake(member.id)?.id, live(member.id)?);
        while node.instance_id() != self.stream.id {
            is_present(&node).then_some(())?;
            if self
                .awake(node.instance_id())
                .is_some_and(|it| it.is_mobile(&node))
            {
                top = node.instance_id();
            }
            let parent = node.get_parent()?;
            if parent.instance_id() == self.stream.id {
                // What the player carries is the level's, as the player is.
                streamed::streamer_right_above(&node)?;
            }
            node = parent;
        }
        Some(Unit::Node(top))
    }

    /// Whether a member stands where its scene put it. It is its chunk's then, even beyond the border.
    fn is_unmoved(&self, member: &Member, node: &Gd<Node>) -> bool {
        let now = Place::of(node, self.space).map(Place::point);
        let is_near = |(start, now): (Vector2, Vector2)| {
            start.distance_to(now) <= 0.001 + start.length() * 1e-6
        };
        member.is_at_home(node) && member.birth.start.zip(now).is_some_and(is_near)
    }

    /// The cell that a member belongs to, if it is a unit.
    pub fn cell_of_member(&self, member: &Member, node: &Gd<Node>) -> Cell {
        let is_fixed = !member.is_mobile(node) || self.is_unmoved(member, node);
        let own = member.under.get().filter(|_| is_fixed);
        own.or_else(|| Some(self.stream.cell_of(Place::of(node, self.space)?.point())))
            .or(member.under.get())
            .or_else(|| key::cell(member.key()))
            .or_else(|| self.stream.plan.borrow().centre())
            .unwrap_or_default()
    }

    /// `None` if the unit is gone.
    pub fn group_of(&self, unit: Unit) -> Option<Group> {
        let first = match unit {
            Unit::Node(id) => self.unit_of(&*self.member(id)?)?,
            Unit::Entity(entity) => self.is_free(entity).then_some(unit)?,
        };
        let mut gathering = Gathering {
            survey: self,
            group: Group::default(),
            known: FxHashSet::default(),
        };
        gathering.add(first);
        let mut next = 0;
        while let Some(unit) = gathering.group.units.get(next).copied() {
            gathering.open(unit);
            next += 1;
        }
        let mut group = gathering.group;
        group.cell = self.cell_of_group(&group)?;
        if let Some(habitat) = &self.habitat {
            group.entities.sort_by_cached_key(|it| habitat.rank(*it));
            group.entities.dedup();
        }
        let sleepless = self.stream.sleepless.borrow();
        group.is_resident |= group.units.iter().any(|it| sleepless.contains(it));
        Some(group)
    }

    /// The same, whichever unit the group was found from.
    fn cell_of_group(&self, group: &Group) -> Option<Cell> {
        let located = |unit: &Unit| match *unit {
            Unit::Node(id) => {
                let (member, node) = (self.member(id)?, live(id)?);
                let has_moved = group.units.len() > 1 && !self.is_unmoved(&member, &node);
                let order = (u8::from(has_moved), id.to_i64());
                Some((order, self.cell_of_member(&member, &node)))
            }
            Unit::Entity(entity) => {
                let habitat = self.habitat.as_ref()?;
                let order = (2, habitat.rank(entity).into());
                Some((order, self.cell_in_world(habitat.position(entity)?)))
            }
        };
        Some(group.units.iter().filter_map(located).min()?.1)
    }
}

struct Gathering<'a> {
    survey: &'a Survey<'a>,
    group: Group,
    known: FxHashSet<Unit>,
}

impl Gathering<'_> {
    fn add(&mut self, unit: Unit) {
        if self.known.insert(unit) {
            self.group.units.push(unit);
        }
    }

    /// Takes in what a unit holds, and adds the units that this is bound to.
    fn open(&mut self, unit: Unit) -> Option<()> {
        let survey = self.survey;
        let id = match unit {
            Unit::Node(id) => id,
            Unit::Entity(entity) => return self.open_entity(entity),
        };
        let (top, node) = (survey.member(id)?, live(id)?);
        if !top.is_mobile(&node) {
            self.group.is_fixture = true;
            self.group.members.push(top);
            return None;
        }
        let target = survey.stream.target();
        self.group.is_resident |= target.is_some_and(|it| it == node || node.is_ancestor_of(&it));
        for member in members_within(survey, &node) {
            let node = live(member.id)?;
            let entity = (survey.habitat.as_ref()).and_then(|it| it.entity_of(&node));
            entity.and_then(|it| self.open_entity(it));
            self.group.members.push(member);
        }
        Some(())
    }

    fn open_entity(&mut self, top: Entity) -> Option<()> {
        let (survey, mut waiting) = (self.survey, vec![top]);
        let habitat = survey.habitat.as_ref()?;
        let joints = survey.joints.get_or_init(|| habitat.joints());
        let target = survey.stream.target_entity().map(|it| it.entity);
        habitat.parent(top).inspect(|it| self.bind(habitat, *it));
        while let Some(entity) = waiting.pop() {
            self.group.is_resident |= Some(entity) == target;
            self.group.entities.push(entity);
            for other in joints.get(&entity).into_iter().flatten() {
                self.bind(habitat, *other);
            }
            for child in habitat.children(entity) {
                match habitat.keeper(child) {
                    Keeper::Nobody if Some(child) != target => waiting.push(child),
                    _ => self.bind(habitat, child),
                }
            }
        }
        Some(())
    }

    /// Adds the unit that holds an entity.
    fn bind(&mut self, habitat: &Habitat, mut entity: Entity) {
        let survey = self.survey;
        let target = survey.stream.target_entity().map(|it| it.entity);
        let unit = loop {
            match (habitat.keeper(entity), habitat.parent(entity)) {
                // A wall is found again by its UUID.
                (Keeper::Mirror, _) => return,
                (Keeper::Node(id), _) => {
                    break survey.member(id).and_then(|it| survey.unit_of(&it));
                }
                (Keeper::Nobody, Some(parent)) if Some(entity) != target => entity = parent,
                (Keeper::Nobody, _) => {
                    break survey.is_free(entity).then_some(Unit::Entity(entity));
                }
            }
        };
        match unit {
            Some(unit) => self.add(unit),
            None => self.group.is_resident = true,
        }
    }
}

/// The members at or under a node that are in the game, parents first.
fn members_within(survey: &Survey, top: &Gd<Node>) -> Vec<Rc<Member>> {
    let (mut found, mut known) = (Vec::new(), FxHashSet::default());
    // The root of an added scene is a member also when only a node under it has a marker.
    for holder in std::iter::once(top.clone()).chain(holders(top)) {
        let up_to_top = |it: &Gd<Node>| it.get_parent().filter(|_| it != top);
        let line = Vec::from_iter(std::iter::successors(Some(holder), up_to_top));
        let present = line.iter().rev().take_while(|it| is_present(it));
        let new = present.map(Gd::instance_id).filter(|it| known.insert(*it));
        found.extend(new.filter_map(|it| survey.awake(it)));
    }
    found
}
