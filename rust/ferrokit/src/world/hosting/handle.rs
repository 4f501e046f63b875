//! What the objects of entities, components and contacts hold, and how they are made and recognised.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ferrokit_world::{AnyComponent, ComponentRef, Contact, Entity, Uuid};
use godot::prelude::*;

use crate::runtime::Misuse;
use crate::world::classdb::{Family, object_type};

pub const ENTITY_CLASS: &str = "KitEntity";
pub const CONTACT_CLASS: &str = "KitContact2D";
pub const BASE_CLASS: &str = "KitComponent";
pub const DATA_CLASS: &str = "KitData";
pub const BEHAVIOUR_CLASS: &str = "KitBehaviour";

pub static ENTITIES: Family<EntityHandle> = Family::new("RefCounted");
pub static CONTACTS: Family<(WorldId, Contact)> = Family::new("RefCounted");
pub static COMPONENTS: Family<ComponentData> = Family::new("Resource");

object_type! {
    /// A `KitEntity` or null, in the signature of a method.
    EntityObject = ENTITY_CLASS
}

impl godot::register::property::SimpleVar for EntityObject {}

object_type! {
    /// A `KitContact2D`, in the signature of a signal.
    ContactObject = CONTACT_CLASS
}

/// Names a world. It is never given twice, so a proxy cannot reach a later world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WorldId(pub u32);

impl WorldId {
    pub const NONE: Self = Self(0);
}

/// What a `KitEntity` holds.
#[derive(Debug, Clone, Copy)]
pub struct EntityHandle {
    pub world: WorldId,
    pub entity: Entity,
    /// Kept here so that it can be read after the entity is gone.
    pub uuid: Uuid,
}

/// The handle in a value, if that is a `KitEntity`.
pub fn handle_of(value: &Variant) -> Option<EntityHandle> {
    ENTITIES.with(value, |handle| **handle)
}

/// An entity that is alive in no world.
pub fn nobody() -> Entity {
    ComponentRef::from_bits(Default::default()).entity
}

/// A `KitEntity` of no world, which holds a handle until a restore finds it one.
pub fn detached_object(entity: Entity) -> Variant {
    ENTITIES.create(
        ENTITY_CLASS,
        EntityHandle {
            world: WorldId::NONE,
            entity,
            uuid: Uuid::nil(),
        },
    )
}

/// The contact in a value, if that is a `KitContact2D`.
pub fn contact_of(value: &Variant) -> Option<(WorldId, Contact)> {
    CONTACTS.with(value, |contact| **contact)
}

/// The component of a world that an object stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Attachment {
    pub world: WorldId,
    pub component: ComponentRef,
}

/// What a `KitComponent` holds. Made by a game, it is a template with values of its own. Made by a
/// world, it is a proxy that holds only a handle.
#[derive(Default)]
pub struct ComponentData {
    pub attachment: OnceLock<Attachment>,
    /// The values of a declared class's template. Loader threads build these.
    pub template: Option<Mutex<Box<dyn AnyComponent>>>,
}

impl ComponentData {
    pub fn template(&self) -> Option<MutexGuard<'_, Box<dyn AnyComponent>>> {
        Some(
            self.template
                .as_ref()?
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    #[inline]
    pub fn attachment(&self) -> Result<Attachment, Misuse> {
        self.attachment
            .get()
            .copied()
            .ok_or_else(|| match self.template {
                Some(_) => Misuse::new(
                    "this is a template, which is in no world",
                    "Use the component that get_component or add_component gives",
                ),
                None => Misuse::new(
                    "this component is on no entity: it is a template, or still in its constructor",
                    "Do this in _on_create, or on the component that get_component gives",
                ),
            })
    }
}

/// Lends the values of a declared class's template.
pub fn with_template<R>(
    value: &Variant,
    act: impl FnOnce(&mut dyn AnyComponent) -> R,
) -> Option<R> {
    COMPONENTS.with(value, |it| Some(act(&mut **it.template()?)))?
}
