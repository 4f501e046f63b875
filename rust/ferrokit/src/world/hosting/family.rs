//! Gives entities parents, and spawns children and the families that prefabs describe.

use ferrokit_world::{Component, Entity, Error, Template, Transform, Vec2};

use super::blueprint::Blueprint;
use super::expansion::Descendant;
use super::host::Host;
use super::record_loop;
use crate::runtime::Misuse;

impl Host {
    /// Gives an entity a parent, or takes its parent away.
    pub fn set_parent(&self, entity: Entity, parent: Option<Entity>) -> Result<(), Misuse> {
        if self.world()?.parent(entity)? != parent {
            parent.map_or(Ok(()), |it| self.require_staying(it))?;
        }
        self.changing(|| {
            self.world()?.set_parent(entity, parent)?;
            self.move_nodes()
        })
    }

    /// Switches an entity on or off.
    pub fn set_enabled(&self, entity: Entity, is_enabled: bool) -> Result<(), Misuse> {
        self.changing(|| Ok(self.world()?.set_enabled(entity, is_enabled)?))
    }

    /// Makes an entity a child of `parent`, at `offset` from it.
    pub fn attach_to(&self, entity: Entity, parent: Entity, offset: Vec2) -> Result<(), Misuse> {
        self.world()?.uuid(entity)?;
        self.require_staying(parent)?;
        self.changing(|| {
            self.world()?.attach_to(entity, parent, offset)?;
            self.move_nodes()
        })
    }

    /// Like [`spawn`](Self::spawn), for one child.
    pub fn spawn_child(
        &self,
        parent: Entity,
        blueprint: &Blueprint,
        offset: Vec2,
    ) -> Result<Entity, Misuse> {
        self.world()?.uuid(parent)?;
        self.changing(|| Ok(self.spawn_families(Some(parent), blueprint, &[offset])?[0]))
    }

    /// Spawns an entity with its prefabs' children at each position, or nothing, and then runs their
    /// `_on_create`. It gives the entities at the top.
    pub(super) fn spawn_families(
        &self,
        parent: Option<Entity>,
        blueprint: &Blueprint,
        positions: &[Vec2],
    ) -> Result<Vec<Entity>, Misuse> {
        let size = 1 + blueprint.descendants().len();
        (self.world()?).check_new(&[], size.saturating_mul(positions.len()))?;
        let copies = if blueprint.has_scripts() {
            positions.len()
        } else {
            1
        };
        let build = |_| self.callback(|| Ok((blueprint.build()?, blueprint.build_descendants()?)));
        let families = (0..copies.max(1)).map(build);
        let families = families.collect::<Result<Vec<_>, Misuse>>()?;

        let origin = self.world()?.check_new(&families[0].0, 1)?;
        (positions.iter()).try_for_each(|it| origin.moved_by(*it).map(drop))?;
        self.check_descendants(&families[0].1)?;
        if let Some(parent) = parent {
            self.require_staying(parent)?;
            (self.world()?).check_room_below(parent, blueprint.generations() + 1)?;
        }

        let (mut tops, mut unstarted) = (Vec::new(), Vec::new());
        for (position, (own, below)) in positions.iter().zip(families.iter().cycle()) {
            let top = self.spawn_member(parent, own, *position)?;
            unstarted.extend(self.spawn_built(top, blueprint.descendants(), below)?);
            unstarted.push(top);
            tops.push(top);
        }
        if blueprint.has_scripts() && !self.is_looping() {
            self.start_scripts(&unstarted)?;
        }
        Ok(tops)
    }

    /// Spawns one family at `place`, whatever transform the blueprint has. It gives the entity at the
    /// top, and all of them in the order in which the caller then starts their scripts.
    pub fn spawn_placed(
        &self,
        blueprint: &Blueprint,
        parent: Option<Entity>,
        place: Transform,
    ) -> Result<(Entity, Vec<Entity>), Misuse> {
        let mut templates = self.callback(|| blueprint.build())?;
        templates.retain(|it| it.class() != Some(Transform::class()));
        templates.push(place.into());
        let top = self.spawn_member(parent, &templates, Vec2::ZERO)?;
        let mut unstarted = self.spawn_descendants(top, blueprint).inspect_err(|_| {
            self.discard(top).ok();
        })?;
        unstarted.push(top);
        Ok((top, unstarted))
    }

    /// Spawns the children of a blueprint's prefabs below its entity, or none of them. It gives them
    /// in the order in which the caller then starts their scripts.
    fn spawn_descendants(&self, top: Entity, blueprint: &Blueprint) -> Result<Vec<Entity>, Misuse> {
        let built = self.callback(|| blueprint.build_descendants())?;
        self.check_descendants(&built)?;
        (self.world()?).check_room_below(top, blueprint.generations())?;
        self.spawn_built(top, blueprint.descendants(), &built)
    }

    fn check_descendants(&self, built: &[Vec<Template>]) -> Result<(), Misuse> {
        let world = self.world()?;
        Ok((built.iter()).try_for_each(|it| world.check_new(it, built.len()).map(drop))?)
    }

    /// Gives them with children before their parents, which is the order of `_ready` among nodes.
    fn spawn_built(
        &self,
        top: Entity,
        descendants: &[Descendant],
        built: &[Vec<Template>],
    ) -> Result<Vec<Entity>, Misuse> {
        let (mut line, mut finished) = (vec![top], Vec::with_capacity(built.len()));
        for (descendant, templates) in descendants.iter().zip(built) {
            finished.extend(line.drain(descendant.depth..).rev());
            let entity = self.spawn_member(line.last().copied(), templates, Vec2::ZERO)?;
            self.world()?.set_name(entity, descendant.name())?;
            line.push(entity);
        }
        finished.extend(line.drain(1..).rev());
        Ok(finished)
    }

    fn spawn_member(
        &self,
        parent: Option<Entity>,
        templates: &[Template],
        position: Vec2,
    ) -> Result<Entity, Misuse> {
        Ok(match (parent, self.is_looping()) {
            (None, false) => self.world()?.spawn(templates, position)?,
            (None, true) => record_loop::spawn(self, vec![templates.to_vec()], &[position])?[0],
            (Some(parent), false) => self.world()?.spawn_child(parent, templates, position)?,
            (Some(parent), true) => record_loop::spawn_child(self, parent, templates, position)?,
        })
    }

    /// One that is on its way out takes no new children, or its callbacks could keep it for ever.
    fn require_staying(&self, parent: Entity) -> Result<(), Misuse> {
        match self.is_staying(parent.transform())? {
            true => Ok(()),
            false => Err(Error::DeadParent.into()),
        }
    }
}
