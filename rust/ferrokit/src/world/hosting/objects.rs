//! One object for each entity and component that a script has asked for, so that `==` works.

use std::hash::Hash;
use std::ops::Deref;

use ferrokit_world::{Class, Component, ComponentRef, Entity, Transform, World};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::despawn_reason::DespawnReason;
use super::handle::{Attachment, ENTITIES, ENTITY_CLASS, EntityHandle, WorldId};
use super::proxies::new_proxy;
use super::value::from_asset;

/// The objects of one living entity, under the handles that they stand for.
pub struct EntityObjects {
    entity: Entity,
    object: Option<Kept>,
    proxies: SmallVec<[(ComponentRef, Kept); 2]>,
}

/// An object with two references. Godot takes a lock whenever a count goes between one and two,
/// which with a single reference it would each time that a script gets the object and drops it.
struct Kept([Variant; 2]);

impl Kept {
    fn new(object: &Variant) -> Self {
        Self([object.clone(), object.clone()])
    }
}

impl Deref for Kept {
    type Target = Variant;

    fn deref(&self) -> &Variant {
        &self.0[0]
    }
}

/// The objects of one world.
pub struct Objects {
    world: WorldId,
    /// By slot. Boxed, since a game asks for the objects of few of its entities.
    living: Vec<Option<Box<EntityObjects>>>,
    dead_entities: Orphans<Entity, Option<DespawnReason>>,
    dead_proxies: Orphans<ComponentRef, ()>,
}

/// Objects whose entity or component is gone. Scripts may still hold them when a restore brings that
/// back. It keeps none of them alive.
struct Orphans<K, V> {
    objects: FxHashMap<K, (InstanceId, V)>,
    /// The size at which it is next cleared of freed objects.
    sweep_at: usize,
}

impl<K: Hash + Eq, V> Orphans<K, V> {
    fn new() -> Self {
        Self {
            objects: FxHashMap::default(),
            sweep_at: 0,
        }
    }

    fn insert(&mut self, key: K, object: &Variant, value: V) {
        if self.objects.len() >= self.sweep_at {
            self.objects
                .retain(|_, (object, _)| object.lookup_validity());
            self.sweep_at = self.objects.len() * 2 + 64;
        }
        (self.objects).extend(object.object_id_unchecked().map(|id| (key, (id, value))));
    }

    fn take(&mut self, key: &K) -> Option<Variant> {
        let object = Gd::<RefCounted>::try_from_instance_id(self.objects.remove(key)?.0);
        object.ok().map(|it| it.to_variant())
    }
}

impl Objects {
    pub fn new(world: WorldId) -> Self {
        Self {
            world,
            living: Vec::new(),
            dead_entities: Orphans::new(),
            dead_proxies: Orphans::new(),
        }
    }

    /// The `KitEntity` of an entity, alive or not.
    #[inline]
    pub fn entity(&mut self, world: &World, entity: Entity) -> Variant {
        let is_alive = world.contains(entity);
        if is_alive && let Some(object) = &self.of_living(entity).object {
            return Variant::clone(object);
        }
        let reason = self.despawn_reason(entity);
        let object = self.dead_entities.take(&entity).unwrap_or_else(|| {
            let handle = EntityHandle {
                world: self.world,
                entity,
                uuid: world.uuid(entity).unwrap_or_default(),
            };
            ENTITIES.create(ENTITY_CLASS, handle)
        });
        match is_alive {
            true => self.of_living(entity).object = Some(Kept::new(&object)),
            false => self.dead_entities.insert(entity, &object, reason),
        }
        object
    }

    /// Why an entity is gone, if it had an object at that time.
    pub fn despawn_reason(&self, entity: Entity) -> Option<DespawnReason> {
        self.dead_entities.objects.get(&entity)?.1
    }

    /// A component's proxy or script object, or null when it is gone.
    #[inline]
    pub fn component(&mut self, world: &World, component: ComponentRef) -> Variant {
        let Ok(part) = world.part(component) else {
            return Variant::nil();
        };
        if let Some(hosted) = part.and_then(|part| part.hosted()) {
            return from_asset(&hosted.object);
        }
        let proxies = &self.of_living(component.entity).proxies;
        if let Some((_, proxy)) = proxies.iter().find(|(it, _)| *it == component) {
            return Variant::clone(proxy);
        }
        let proxy = self.dead_proxies.take(&component).unwrap_or_else(|| {
            let class = part.and_then(|part| part.class());
            let attachment = Attachment {
                world: self.world,
                component,
            };
            new_proxy(class.unwrap_or_else(Transform::class), attachment)
        });
        let mut proxies = std::mem::take(&mut self.of_living(component.entity).proxies);
        // Those of removed components go once they are the greater part, so each costs a constant time.
        let parts = (world.parts(component.entity)).map_or(0, |it| it.size_hint().0);
        if proxies.len() > 2 * parts + 1 {
            proxies.retain(|(it, proxy)| {
                let is_there = world.part(*it).is_ok();
                if !is_there {
                    self.dead_proxies.insert(*it, proxy, ());
                }
                is_there
            });
        }
        proxies.push((component, Kept::new(&proxy)));
        self.of_living(component.entity).proxies = proxies;
        proxy
    }

    /// The proxy of a component that is not there yet. It is that component's own once it is.
    pub fn promised(&mut self, component: ComponentRef, class: &'static Class) -> Variant {
        let world = self.world;
        let known = self.dead_proxies.take(&component);
        let proxy = known.unwrap_or_else(|| new_proxy(class, Attachment { world, component }));
        self.dead_proxies.insert(component, &proxy, ());
        proxy
    }

    /// Gives up the objects of an entity that was despawned. Dropping them can run the game's code,
    /// since an object's metadata may be anything.
    #[must_use]
    pub fn release(&mut self, entity: Entity, reason: DespawnReason) -> Option<EntityObjects> {
        let objects = self.living.get_mut(entity.slot())?.take()?;
        if let Some(object) = &objects.object {
            self.dead_entities
                .insert(objects.entity, object, Some(reason));
        }
        for (component, proxy) in &objects.proxies {
            self.dead_proxies.insert(*component, proxy, ());
        }
        Some(*objects)
    }

    /// Like [`release`](Self::release), for every entity that is no longer in the world.
    #[must_use]
    pub fn release_dead(&mut self, world: &World, reason: DespawnReason) -> Vec<EntityObjects> {
        let entities = self.living.iter().flatten().map(|it| it.entity);
        let dead: Vec<_> = entities.filter(|it| !world.contains(*it)).collect();
        dead.into_iter()
            .filter_map(|it| self.release(it, reason))
            .collect()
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
        objects.get_or_insert_with(|| {
            Box::new(EntityObjects {
                entity,
                object: None,
                proxies: SmallVec::new(),
            })
        })
    }
}
