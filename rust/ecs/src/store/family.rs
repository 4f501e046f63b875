//! Parents and children, and enabling, which children inherit.

use crate::matches::EVERYONE;
use crate::{Entity, Error, MAX_DEPTH, Placement, Result, Store};

impl<P: Placement> Store<P> {
    /// The entity's parent.
    pub fn parent(&self, entity: Entity) -> Result<Option<Entity>> {
        let parent = self.hierarchy.parent(self.entities.check(entity)?);
        Ok(parent.map(|slot| self.entities.at(slot)))
    }

    /// The entity's children, in spawn order.
    pub fn children(&self, entity: Entity) -> Result<Vec<Entity>> {
        let slots = self.hierarchy.children(self.entities.check(entity)?);
        let mut children: Vec<_> = slots.map(|slot| self.entities.at(slot)).collect();
        children.sort_unstable_by_key(|it| self.entities.rank(it.slot));
        Ok(children)
    }

    /// The entity, its children, their children and so on. Each generation is in spawn order.
    pub fn subtree(&self, entity: Entity) -> Result<Vec<Entity>> {
        Ok(self.in_generations(self.hierarchy.subtree(self.entities.check(entity)?)))
    }

    /// The first entity with this name in the entity's [`subtree`](Self::subtree), other than itself.
    pub fn find_child(&self, entity: Entity, name: &str) -> Result<Option<Entity>> {
        let mut below = self.subtree(entity)?.into_iter().skip(1);
        Ok(below.find(|it| !name.is_empty() && self.entities.name(it.slot) == name))
    }

    /// The entity's transform relative to its parent. Without a parent, that is its transform.
    #[inline]
    pub fn local_transform(&self, entity: Entity) -> Result<P::Transform> {
        Ok(self.local_at(self.entities.check(entity)?).clone())
    }

    #[inline]
    pub(crate) fn local_at(&self, slot: u32) -> &P::Transform {
        let own = || self.placements[slot as usize].transform();
        self.hierarchy.local(slot).unwrap_or_else(own)
    }

    /// Whether the entity's own switch is on, whatever those of its ancestors are.
    pub fn is_enabled(&self, entity: Entity) -> Result<bool> {
        let slot = self.entities.check(entity)?;
        Ok(!self.hierarchy.disabled.contains(slot))
    }

    /// Whether the entity in a slot and all of its ancestors are enabled.
    #[inline]
    pub fn is_active(&self, slot: u32) -> bool {
        !self.hierarchy.inactive.contains(slot)
    }

    /// Checks that an entity can have new children, with so many `generations` from them down.
    pub fn check_room_below(&self, parent: Entity, generations: usize) -> Result<()> {
        let slot = self.entities.check(parent).map_err(|_| Error::DeadParent)?;
        match self.hierarchy.depth(slot) + generations <= MAX_DEPTH {
            true => Ok(()),
            false => Err(Error::TooDeep),
        }
    }

    /// Checks that an entity can become the child of another.
    pub fn check_parent(&self, entity: Entity, parent: Entity) -> Result<()> {
        let subtree = self.hierarchy.subtree(self.entities.check(entity)?);
        if self.contains(parent) && subtree.contains(&parent.slot) {
            return Err(Error::CircleOfParents);
        }
        let [top, bottom] = [0, subtree.len() - 1].map(|it| self.hierarchy.depth(subtree[it]));
        self.check_room_below(parent, bottom - top + 1)
    }

    /// Gives an entity a parent that was checked, with its transform relative to that, or takes its
    /// parent away. It gives the entities that have thus become active or inactive, parents first.
    pub fn set_parent(
        &mut self,
        entity: Entity,
        parent: Option<(Entity, P::Transform)>,
    ) -> Vec<Entity> {
        self.hierarchy.unlink(entity.slot);
        if let Some((parent, local)) = parent {
            self.hierarchy.link(entity.slot, parent.slot, local);
        }
        (self.hierarchy).count_depths(&self.hierarchy.subtree(entity.slot));
        self.follow_switches(entity.slot)
    }

    /// Turns an entity's own switch on or off. It gives the entities that have thus become active or
    /// inactive, parents first.
    ///
    /// An inactive entity is left out of [`slots`](Self::slots), [`count`](Self::count),
    /// [`View::iter_mut`](crate::View::iter_mut) and queries, and costs them nothing. No record of a
    /// data class moves.
    pub fn set_enabled(&mut self, entity: Entity, is_enabled: bool) -> Vec<Entity> {
        self.hierarchy.disabled.set(entity.slot, !is_enabled);
        self.follow_switches(entity.slot)
    }

    /// Makes an entity active or not, as its switch and its parent say, and then those below it.
    fn follow_switches(&mut self, root: u32) -> Vec<Entity> {
        let is_outdated = |store: &Self, slot: u32| {
            let is_due = !store.hierarchy.disabled.contains(slot)
                && (store.hierarchy.parent(slot)).is_none_or(|it| store.is_active(it));
            is_due != store.is_active(slot)
        };
        let mut changed = Vec::from_iter(is_outdated(self, root).then_some(root));
        let mut visited = 0;
        while let Some(&slot) = changed.get(visited) {
            let is_active = !self.is_active(slot);
            self.hierarchy.inactive.set(slot, !is_active);
            self.hierarchy.edits += 1;
            self.columns.set_active(slot, is_active);
            let sets = self.columns.sets_of(slot).chain([EVERYONE]);
            (self.matches).set_active(self.entities.member(slot), sets, is_active);
            let children = self.hierarchy.children(slot);
            changed.extend(children.filter(|it| is_outdated(self, *it)));
            visited += 1;
        }
        self.in_generations(changed)
    }

    fn in_generations(&self, mut slots: Vec<u32>) -> Vec<Entity> {
        slots.sort_unstable_by_key(|it| (self.hierarchy.depth(*it), self.entities.rank(*it)));
        slots.into_iter().map(|it| self.entities.at(it)).collect()
    }
}
