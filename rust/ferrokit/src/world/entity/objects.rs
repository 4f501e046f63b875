//! One object for each entity and component that a script has asked for, so that `==` works.

use ferrokit_world::{ComponentRef, Entity};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{CLASS, ENTITIES, EntityHandle};
use crate::runtime::Misuse;
use crate::world::component::{Attachment, new_proxy};
use crate::world::host::Host;
use crate::world::value::from_asset;

/// The objects of one living entity, under the handles that they stand for.
struct Resident {
    entity: Entity,
    object: Option<Variant>,
    proxies: SmallVec<[(ComponentRef, Variant); 2]>,
}

#[derive(Default)]
pub(in crate::world) struct Objects {
    /// By slot.
    residents: Vec<Option<Resident>>,
    /// The objects of dead entities that scripts still hold, in case a restore brings them back.
    departed: FxHashMap<Entity, InstanceId>,
    /// The size at which `departed` is next cleared of freed objects.
    sweep_at: usize,
}

impl Objects {
    #[inline]
    fn resident(&mut self, entity: Entity) -> &mut Resident {
        if self.residents.len() <= entity.slot() {
            self.residents.resize_with(entity.slot() + 1, || None);
        }
        let resident = &mut self.residents[entity.slot()];
        debug_assert!(
            resident.as_ref().is_none_or(|it| it.entity == entity),
            "the dead are evicted"
        );
        resident.get_or_insert_with(|| Resident {
            entity,
            object: None,
            proxies: SmallVec::new(),
        })
    }

    fn evict(&mut self, slot: usize) -> Option<Resident> {
        let resident = self.residents.get_mut(slot)?.take()?;
        if let Some(object) = &resident.object {
            self.remember(resident.entity, object);
        }
        Some(resident)
    }

    fn remember(&mut self, entity: Entity, object: &Variant) {
        if self.departed.len() >= self.sweep_at {
            self.departed.retain(|_, object| object.lookup_validity());
            self.sweep_at = self.departed.len() * 2 + 64;
        }
        self.departed
            .extend(object.object_id_unchecked().map(|id| (entity, id)));
    }
}

impl Host {
    /// The `KitEntity` of an entity, alive or not.
    #[inline]
    pub(in crate::world) fn entity_object(&self, entity: Entity) -> Result<Variant, Misuse> {
        let uuid = self.world()?.uuid(entity).ok();
        let mut objects = self.objects.borrow_mut();
        if uuid.is_some()
            && let Some(object) = &objects.resident(entity).object
        {
            return Ok(object.clone());
        }
        let held = objects
            .departed
            .remove(&entity)
            .and_then(|id| Gd::<RefCounted>::try_from_instance_id(id).ok());
        let handle = EntityHandle {
            world: self.id,
            entity,
            uuid: uuid.unwrap_or_default(),
        };
        let object = held.map_or_else(
            || ENTITIES.create(CLASS, handle),
            |object| object.to_variant(),
        );
        match uuid {
            Some(_) => objects.resident(entity).object = Some(object.clone()),
            None => objects.remember(entity, &object),
        }
        Ok(object)
    }

    /// A component's proxy or script object, or null when it is gone.
    #[inline]
    pub(in crate::world) fn component_object(
        &self,
        component: ComponentRef,
    ) -> Result<Variant, Misuse> {
        let world = self.world()?;
        let Ok(part) = world.part(component) else {
            return Ok(Variant::nil());
        };
        if let Some(hosted) = part.and_then(|part| part.hosted()) {
            return Ok(from_asset(&hosted.object));
        }
        let mut objects = self.objects.borrow_mut();
        let proxies = &mut objects.resident(component.entity).proxies;
        if let Some((_, proxy)) = proxies.iter().find(|(it, _)| *it == component) {
            return Ok(proxy.clone());
        }
        let proxy = new_proxy(
            world.read(component)?.dyn_class(),
            Attachment {
                world: self.id,
                component,
            },
        );
        proxies.retain(|(it, _)| world.part(*it).is_ok());
        proxies.push((component, proxy.clone()));
        Ok(proxy)
    }

    /// Lets go of the objects of an entity that was despawned.
    pub(in crate::world) fn release_objects(&self, entity: Entity) {
        // Dropped after the borrow, since an object's metadata may be anything.
        let _resident = self.objects.borrow_mut().evict(entity.slot());
    }

    /// Lets go of the objects of every entity that a restore undid.
    pub(in crate::world) fn release_dead_objects(&self) -> Result<(), Misuse> {
        let world = self.world()?;
        let objects = self.objects.borrow();
        let residents = objects
            .residents
            .iter()
            .flatten()
            .map(|resident| resident.entity);
        let dead: Vec<_> = residents
            .filter(|entity| !world.contains(*entity))
            .collect();
        drop((world, objects));
        dead.into_iter()
            .for_each(|entity| self.release_objects(entity));
        Ok(())
    }
}
