//! How C# names entities, components and objects.

use std::rc::Rc;

use ferrokit_world::{ComponentRef, Entity};
use godot::prelude::*;

use crate::runtime::Misuse;
use crate::world::hosting::{Attachment, Host, WorldId};

record! {
    /// A component of a world, where a transform stands for its entity. All zeros is nothing.
    struct Handle {
        world: u32,
        slot: u32,
        /// The entity's serial, or 0 for a template.
        entity: u64,
        /// The component's serial, or a template's instance id.
        component: u64,
    }
}

impl Handle {
    #[inline]
    pub fn new(world: WorldId, component: ComponentRef) -> Self {
        let [slot, entity, component] = component.to_bits();
        Self {
            world: world.0,
            slot: slot as u32,
            entity,
            component,
        }
    }

    pub fn of_entity(world: WorldId, entity: Option<Entity>) -> Self {
        entity.map_or_else(Self::default, |it| Self::new(world, it.transform()))
    }

    #[inline]
    pub fn is_template(&self) -> bool {
        self.entity == 0
    }

    #[inline]
    pub fn to_component(self) -> ComponentRef {
        ComponentRef::from_bits([self.slot.into(), self.entity, self.component])
    }

    #[inline]
    pub fn to_entity(self) -> Entity {
        self.to_component().entity
    }

    #[inline]
    pub fn host(&self) -> Result<Rc<Host>, Misuse> {
        Host::find(WorldId(self.world))
    }
}

impl From<Attachment> for Handle {
    fn from(attachment: Attachment) -> Self {
        Self::new(attachment.world, attachment.component)
    }
}

/// The object with this instance id.
pub(super) fn object<T: GodotClass>(id: u64) -> Result<Gd<T>, Misuse> {
    let object =
        InstanceId::try_from_i64(id as i64).and_then(|it| Gd::try_from_instance_id(it).ok());
    object.ok_or_else(|| Misuse::new("the object is null or was freed", "Pass one that exists"))
}

/// Like [`object`], for one of any class.
pub(super) fn variant(id: u64) -> Result<Variant, Misuse> {
    object::<Object>(id).map(|it| it.to_variant())
}

/// The instance id of an object, or 0 for anything else.
pub(super) fn id_of(value: &Variant) -> u64 {
    value
        .object_id_unchecked()
        .map_or(0, |id| id.to_i64() as u64)
}
