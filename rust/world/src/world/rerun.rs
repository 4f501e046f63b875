//! Lets a loaded script run its `on_create` again, without making twice what the save holds already.
//!
//! The script needs that call to find its components again. While it lasts, a timer or a component
//! that the script asks for is the loaded one, and whatever else it adds is surplus. But a script
//! that removes something loaded is replacing that, and keeps what it makes.

use super::World;
use crate::declare::ValueType;
use crate::{ComponentRef, Entity, Script, Template, Timer, TimerId, Value, script};

pub(super) struct Rerun {
    /// Its serial is below those of the entities that are spawned from here on.
    start: ComponentRef,
    last_timer_id: TimerId,
    /// The script's entity as it was loaded: its parent, and its fields that name entities.
    parent: Option<Entity>,
    references: Vec<(ComponentRef, usize, Value)>,
    claimed_timers: Vec<(Entity, TimerId)>,
    claimed_components: Vec<ComponentRef>,
    added: Vec<ComponentRef>,
    has_repeated: bool,
    has_removed: bool,
}

/// What a script did in a rerun.
#[derive(Debug, Default)]
pub struct Repeated {
    /// Whether it spawned, added or started anything, and so may have noted that in its variables.
    pub is_any: bool,
    /// What is to be removed again, oldest first. A transform stands for its entity.
    pub surplus: Vec<ComponentRef>,
}

impl World {
    /// Begins the rerun of a script of this entity.
    pub fn begin_rerun(&mut self, entity: Entity) {
        let mut references = Vec::new();
        for (component, part) in self.parts(entity).into_iter().flatten() {
            let fields = part.class().into_iter().flat_map(|it| it.public_fields());
            for (index, _) in fields.filter(|(_, it)| it.value_type == ValueType::Entity) {
                references.extend(
                    self.field(component, index)
                        .map(|it| (component, index, it)),
                );
            }
        }
        self.rerun = Some(Rerun {
            start: ComponentRef::promise(entity),
            last_timer_id: self.timers.last_id,
            parent: self.parent(entity).ok().flatten(),
            references,
            claimed_timers: Vec::new(),
            claimed_components: Vec::new(),
            added: Vec::new(),
            has_repeated: false,
            has_removed: false,
        });
    }

    /// Whether one is going on. They do not nest.
    pub fn is_rerunning(&self) -> bool {
        self.rerun.is_some()
    }

    /// Ends it. The entity then depends on nothing that is surplus.
    pub fn end_rerun(&mut self) -> Repeated {
        let Some(rerun) = self.rerun.take().filter(|it| !it.has_removed) else {
            return Repeated::default();
        };
        let is_new = Entity::spawned_since(rerun.start);
        let surplus = self.spawned_since(rerun.start);
        // What these refuse, the script has despawned.
        for (component, index, loaded) in rerun.references {
            if matches!(self.field(component, index), Ok(Value::Entity(Some(it))) if is_new(it)) {
                self.set_field(component, index, loaded).ok();
            }
        }
        if matches!(self.parent(rerun.start.entity), Ok(Some(it)) if is_new(it)) {
            self.set_parent(rerun.start.entity, rerun.parent).ok();
        }
        self.timers.last_id = rerun.last_timer_id;
        Repeated {
            is_any: rerun.has_repeated || !surplus.is_empty(),
            surplus: [rerun.added, surplus].concat(),
        }
    }

    /// Runs a native script's `on_create` now, unless it has had it.
    pub fn create_script(&mut self, component: ComponentRef) {
        if self.scripts.require_idle().is_ok() && self.get_at::<Script>(component).is_ok() {
            script::create(self, component);
        }
    }

    /// In a rerun, the loaded component that stands for one that the script adds.
    pub fn claim_component(&mut self, entity: Entity, template: &Template) -> Option<ComponentRef> {
        let rerun = self.rerun.as_ref().filter(|_| self.is_rerun_of(entity))?;
        let parts = self.parts(entity).ok()?.map(|(component, _)| component);
        let is_free = |it: &_| !rerun.claimed_components.contains(it) && !rerun.added.contains(it);
        // What a script adds comes after what its entity was spawned with.
        let found = (parts
            .filter(is_free)
            .filter(|it| self.is_like(*it, template)))
        .last()?;
        let rerun = self.rerun.as_mut()?;
        rerun.has_repeated = true;
        rerun.claimed_components.push(found);
        Some(found)
    }

    /// Notes a component that was added, in case that was in a rerun.
    pub(super) fn note_added(&mut self, component: ComponentRef) {
        if self.is_rerun_of(component.entity)
            && let Some(rerun) = &mut self.rerun
        {
            rerun.has_repeated = true;
            rerun.added.push(component);
        }
    }

    /// Notes that an entity or one of its components goes, in case that is in a rerun.
    #[inline]
    pub(super) fn note_removed(&mut self, leaving: ComponentRef) {
        if self.is_rerun_of(leaving.entity)
            && let Some(rerun) = &mut self.rerun
        {
            rerun.has_removed |= !rerun.added.contains(&leaving);
        }
    }

    /// The transforms of the entities that were spawned since the making of `mark`, oldest first.
    pub fn spawned_since(&self, mark: ComponentRef) -> Vec<ComponentRef> {
        let is_new = Entity::spawned_since(mark);
        let spawned = self.entities.youngest_first().take_while(|it| is_new(*it));
        let mut spawned = Vec::from_iter(spawned.map(Entity::transform));
        spawned.reverse();
        spawned
    }

    /// The id of the loaded timer that stands for this one. If that had ended, it is no timer's.
    pub(super) fn claim_timer(&mut self, script: ComponentRef, timer: &Timer) -> TimerId {
        let Some(rerun) = &mut self.rerun else {
            return TimerId::default();
        };
        let is_it = |(component, it): &(ComponentRef, Timer)| {
            (*component, &it.action) == (script, &timer.action)
                && it.interval.is_some() == timer.interval.is_some()
                && !rerun.claimed_timers.contains(&(script.entity, it.id))
        };
        let found = self.timers.of(script.entity).find(is_it);
        let id = found.map(|(_, it)| it.id).unwrap_or_default();
        rerun.has_repeated = true;
        rerun.claimed_timers.push((script.entity, id));
        id
    }

    /// Whether a rerun is going on, and the entity is from before it.
    #[inline]
    pub(super) fn is_rerun_of(&self, entity: Entity) -> bool {
        (self.rerun.as_ref()).is_some_and(|it| !Entity::spawned_since(it.start)(entity))
    }

    /// The component of `other` that has the type of this one, and its place among those of that type.
    pub fn counterpart(&self, component: ComponentRef, other: Entity) -> Option<ComponentRef> {
        let Some(part) = self.part(component).ok()? else {
            return self.contains(other).then(|| other.transform());
        };
        let key =
            (part.class().map(|it| it.key())).or_else(|| part.hosted()?.types.first().copied())?;
        let index = (self.find_all(component.entity, key).ok()?).position(|it| it == component)?;
        self.find_all(other, key).ok()?.nth(index)
    }
}
