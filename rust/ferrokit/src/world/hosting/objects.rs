//! One object for each entity and component that a script has asked for, so that `==` works.

use ferrokit_world::{ComponentRef, Entity, World};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::handle::{Attachment, ENTITIES, ENTITY_CLASS, EntityHandle, WorldId, new_proxy};
use super::value::from_asset;
use crate::runtime::Misuse;

/// The objects of one living entity, under the handles that they stand for.
pub struct EntityObjects {
    entity: Entity,
    object: Option<Variant>,
    proxies: SmallVec<[(ComponentRef, Variant); 2]>,
}

/// The objects of one world.
pub struct Objects {
    world: WorldId,
    /// By slot.
    living: Vec<Option<EntityObjects>>,
    /// The objects of dead entities that scripts still hold, in case a restore brings them back.
    dead: FxHashMap<Entity, InstanceId>,
    /// The size at which `dead` is next cleared of freed objects.
    sweep_at: usize,
}

impl Objects {
    pub fn new(world: WorldId) -> Self {
        Self {
            world,
            living: Vec::new(),
            dead: FxHashMap::default(),
            sweep_at: 0,
        }
    }

    /// The `KitEntity` of an entity, alive or not.
    #[inline]
    pub fn entity(&mut self, world: &World, entity: Entity) -> Variant {
        let uuid = world.uuid(entity).ok();
        if uuid.is_some()
            && let Some(object) = &self.of_living(entity).object
        {
            return object.clone();
        }
        let held = self.dead.remove(&entity);
        let held = held.and_then(|id| Gd::<RefCounted>::try_from_instance_id(id).ok());
        let handle = EntityHandle {
            world: self.world,
            entity,
            uuid: uuid.unwrap_or_default(),
        };
        let object = held.map_or_else(
            || ENTITIES.create(ENTITY_CLASS, handle),
            |object| object.to_variant(),
        );
        match uuid {
            Some(_) => self.of_living(entity).object = Some(object.clone()),
            None => self.remember_dead(entity, &object),
        }
        object
    }

    /// A component's proxy or script object, or null when it is gone.
    #[inline]
    pub fn component(&mut self, world: &World, component: ComponentRef) -> Result<Variant, Misuse> {
        let Ok(part) = world.part(component) else {
            return Ok(Variant::nil());
        };
        if let Some(hosted) = part.and_then(|part| part.hosted()) {
            return Ok(from_asset(&hosted.object));
        }
        let attachment = Attachment {
            world: self.world,
            component,
        };
        let proxies = &mut self.of_living(component.entity).proxies;
        if let Some((_, proxy)) = proxies.iter().find(|(it, _)| *it == component) {
            return Ok(proxy.clone());
        }
        let proxy = new_proxy(world.read(component)?.dyn_class(), attachment);
        proxies.retain(|(it, _)| world.part(*it).is_ok());
        proxies.push((component, proxy.clone()));
        Ok(proxy)
    }

    /// Gives up the objects of an entity that was despawned. Dropping them can run the game's code,
    /// since an object's metadata may be anything.
    #[must_use]
    pub fn release(&mut self, entity: Entity) -> Option<EntityObjects> {
        let objects = self.living.get_mut(entity.slot())?.take()?;
        if let Some(object) = &objects.object {
            self.remember_dead(objects.entity, object);
        }
        Some(objects)
    }

    /// Like [`release`](Self::release), for every entity that is no longer in the world.
    #[must_use]
    pub fn release_dead(&mut self, world: &World) -> Vec<EntityObjects> {
        let entities = self.living.iter().flatten().map(|it| it.entity);
        let dead: Vec<_> = entities.filter(|it| !world.contains(*it)).collect();
        dead.into_iter().filter_map(|it| self.release(it)).collect()
    }

    #[inline]
    fn of_living(&mut self, entity: Entity) -> &mut EntityObjects {
        if self.living.len() <= entity.slot() {
            self.living.resize_with(entity.slot() + 1, || None);
        }
        let objects = &mut self.living[entity.slot()];
        debug_assert!(
            objects.as_ref().is_none_or(|it| it.entity == entity),
            "the objects of the dead are released"
        );
        objects.get_or_insert_with(|| EntityObjects {
            entity,
            object: None,
            proxies: SmallVec::new(),
        })
    }

    fn remember_dead(&mut self, entity: Entity, object: &Variant) {
        if self.dead.len() >= self.sweep_at {
            self.dead.retain(|_, object| object.lookup_validity());
            self.sweep_at = self.dead.len() * 2 + 64;
        }
        self.dead
            .extend(object.object_id_unchecked().map(|id| (entity, id)));
    }
}
