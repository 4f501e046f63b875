//! `KitEntity`, and the node that places one in a scene.

mod class;
mod follower;
mod node;
mod objects;
mod population;
mod tie;

use std::fmt;

use ferrokit_world::{Class, ComponentRef, Entity, Uuid};
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::info::{ParamMetadata, PropertyHint, PropertyHintInfo, PropertyUsageFlags};

pub(super) use class::{add_shortcuts, register};
pub(super) use follower::Followers;
pub use node::KitEntity2D;
pub(super) use objects::Objects;

use super::classdb::{Arguments, Family, object_type, typed_array};
use super::component::detached_proxy;
use super::host::{Host, WorldId};
use crate::runtime::Misuse;

pub(super) const CLASS: &str = "KitEntity";

static ENTITIES: Family<EntityHandle> = Family::new("RefCounted");

/// What a `KitEntity` holds.
#[derive(Debug, Clone, Copy)]
pub(super) struct EntityHandle {
    pub world: WorldId,
    pub entity: Entity,
    /// Kept here so that it can be read after the entity is gone.
    pub uuid: Uuid,
}

/// Follows the engine's `Name:<Class#id>`. The name is left out when it cannot be read.
impl fmt::Display for EntityHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Ok(host) = Host::find(self.world)
            && let Ok(world) = host.world()
            && let Ok(name) = world.name(self.entity)
            && !name.is_empty()
        {
            write!(f, "{name}:")?;
        }
        write!(f, "<{CLASS}#{}>", self.uuid)
    }
}

/// The handle in a value, if that is a `KitEntity`.
pub(super) fn handle_of(value: &Variant) -> Option<EntityHandle> {
    ENTITIES.with(value, |handle| **handle)
}

object_type! {
    /// A `KitEntity` or null, in the signature of a method.
    EntityObject = CLASS
}

/// An `Array[KitEntity]`, in the signature of a method.
pub struct EntityArray(AnyArray);

impl EntityArray {
    pub(super) fn new(host: &Host, entities: &[Entity]) -> Result<Self, Misuse> {
        let objects = entities.iter().map(|entity| host.entity_object(*entity));
        Ok(Self(
            typed_array(CLASS, objects.collect::<Result<Vec<_>, _>>()?).to(),
        ))
    }

    pub(super) fn objects(&self) -> &AnyArray {
        &self.0
    }
}

impl Default for EntityArray {
    fn default() -> Self {
        Self(typed_array(CLASS, []).to())
    }
}

impl GodotConvert for EntityArray {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        let hint = PropertyHintInfo {
            hint: PropertyHint::ARRAY_TYPE,
            hint_string: CLASS.into(),
        };
        GodotShape::Custom {
            variant_type: VariantType::ARRAY,
            var_hint: hint.clone(),
            export_hint: hint,
            class_name: None,
            usage_flags: PropertyUsageFlags::NONE,
            metadata: ParamMetadata::NONE,
        }
    }
}

impl ToGodot for EntityArray {
    type Pass = godot::meta::conv::ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

/// What a refused call gives in place of an entity: one that is not alive.
pub(super) fn no_entity(_: Arguments) -> Variant {
    detached_object(nobody())
}

/// What a refused call gives in place of a component of a declared class: one that is gone.
fn no_component(class: Option<&'static Class>) -> Variant {
    // No object can be of a mere base, such as `KitCollider2D`.
    let is_one = |it: &&'static Class| !it.is_abstract && it.lineage().any(|it| Some(it) == class);
    let concrete = ferrokit_world::declare::classes().into_iter().find(is_one);
    let gone = |class| detached_proxy(class, nobody().transform());
    concrete.map(gone).unwrap_or_default()
}

fn nobody() -> Entity {
    ComponentRef::from_bits(Default::default()).entity
}

/// A `KitEntity` of no world, which holds a handle until a restore finds it one.
pub(super) fn detached_object(entity: Entity) -> Variant {
    ENTITIES.create(
        CLASS,
        EntityHandle {
            world: WorldId::NONE,
            entity,
            uuid: Uuid::nil(),
        },
    )
}
